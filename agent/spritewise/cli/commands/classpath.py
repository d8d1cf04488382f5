"""``spritewise classpath``: what GVG-AI's own runners need to find ``spritewise.Agent``."""

from typing import Annotated

import typer

from spritewise.cli.output import Output


def classpath(
    framework: Annotated[
        bool, typer.Option("--framework", help="Put the framework first, for a complete class path.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Print the Java class path of the bridge, compiling it if need be."""
    from spritewise.engines.gvgai.build import bridge_classpath, checked_framework, join_classpath

    jars = checked_framework()
    text = join_classpath([*(jars if framework else ()), *bridge_classpath(jars)])
    if json:
        Output(json).record({"classpath": text})
    else:
        typer.echo(text)


def register(app: typer.Typer) -> None:
    app.command()(classpath)
