"""``spritewise classpath``: what GVG-AI's own runners need to find ``spritewise.Agent``."""

from typing import Annotated

import typer

from spritewise.cli.output import Output


def classpath(
    edition: Annotated[
        int | None, typer.Argument(metavar="[2015|2021]", help="By default that of GVGAI_JAR, or else 2015.")
    ] = None,
    framework: Annotated[
        bool, typer.Option("--framework", help="Put the framework first, for a complete class path.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Print the Java class path of the bridge, compiling it if need be."""
    from spritewise.engines.catalog import chosen_edition
    from spritewise.engines.gvgai.build import bridge_classpath, checked_framework, join_classpath

    jars = checked_framework(chosen_edition(edition))
    text = join_classpath([*(jars if framework else ()), *bridge_classpath(jars)])
    if json:
        Output(json).record({"classpath": text})
    else:
        typer.echo(text)


def register(app: typer.Typer) -> None:
    app.command()(classpath)
