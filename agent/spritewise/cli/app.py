"""The ``spritewise`` command: gathers the commands, and turns faults into one plain message."""

import importlib
import os
import pkgutil
import signal
from types import ModuleType
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from spritewise.cli import benches, commands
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


def _with_commands(app: typer.Typer, package: ModuleType) -> typer.Typer:
    """Each module's function of the same name is a command. A module may parse with its own ``Command``."""
    for found in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{found.name}")
        app.command(cls=getattr(module, "Command", None))(getattr(module, found.name))
    return app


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
    bench = typer.Typer(no_args_is_help=True, help="Measure the figures in the docs.")
    app.add_typer(_with_commands(bench, benches), name="bench")
    return _with_commands(app, commands)


def main() -> None:
    # A timed game has one core. BLAS threads would only fight the JVM for it, and read these on import.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # `kill` and `docker stop` then clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    build_app()(prog_name="spritewise")
