"""``spritewise bench``: the figures in the docs. Each benchmark is a module of ``cli.benches``."""

import typer

from spritewise.cli import benches
from spritewise.cli.app import register_all


def register(app: typer.Typer) -> None:
    bench = typer.Typer(no_args_is_help=True, help="Measure the figures in the docs.")
    register_all(bench, benches)
    app.add_typer(bench, name="bench")
