"""``spritewise classpath``: what GVG-AI's own runners need to find ``spritewise.Agent``."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from spritewise.cli import options
from spritewise.cli.output import Output


class Command(TyperCommand):
    """Typer has no option whose value may be left out, so here the year is an argument after a flag."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = (arg.split("=", 1) if arg.startswith("--framework=") else [arg] for arg in args)
        return super().parse_args(ctx, [word for pair in words for word in pair])


def classpath(
    edition: Annotated[
        int | None, typer.Argument(metavar="[2015|2021]", help="By default that of GVGAI_JAR, or else 2015.")
    ] = None,
    framework: Annotated[
        bool, typer.Option("--framework", help="Put the framework first, for a complete class path.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Print the Java class path of the bridge, compiling it if need be."""
    from spritewise.engines.catalog import chosen_edition
    from spritewise.engines.gvgai.build import bridge_classpath, checked_framework, join_classpath
    from spritewise.engines.gvgai.locations import default_edition

    edition = chosen_edition(edition) or default_edition()
    jars = checked_framework(edition)
    text = join_classpath([*(jars if framework else ()), *bridge_classpath(jars)])
    if json:
        Output(json).record({"classpath": text, "framework": edition})
    else:
        typer.echo(text)
