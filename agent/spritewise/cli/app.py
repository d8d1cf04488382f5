"""The ``spritewise`` command: gathers the commands, and turns faults into one plain message."""

import importlib
import os
import pkgutil
import signal
from types import ModuleType
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from spritewise.cli import commands
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError

INTERRUPTED = 130


class _PlainFaults(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except SpritewiseError as error:
            if os.environ.get("SPRITEWISE_TRACEBACK"):
                raise
            Output().say(f"Error: {error}")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            Output().say("Interrupted. What had finished is kept.")
            raise typer.Exit(INTERRUPTED) from None


def register_all(app: typer.Typer, package: ModuleType) -> None:
    """Call ``register(app)`` of each module in ``package`` that has one, in order of name."""
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        module = importlib.import_module(found.name)
        if hasattr(module, "register"):
            module.register(app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"spritewise {version('spritewise')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Learn a video game by watching its objects, and play it. Start with: spritewise play"""


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_PlainFaults,
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    register_all(app, commands)
    return app


def main() -> None:
    # A timed game has one core. BLAS threads would only fight the JVM for it, and read these on import.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # `kill` and `docker stop` then clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    build_app()(prog_name="spritewise")
