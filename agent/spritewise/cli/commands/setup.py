"""``spritewise setup``: gets the framework."""

from pathlib import Path
from typing import Annotated

import typer

from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError


def setup(
    jar: Annotated[Path | None, typer.Option(help="A local copy of the published gvgai.jar.")] = None,
    games: Annotated[
        Path | None, typer.Option(help="A local copy of examples/gridphysics, or a checkout that has it.")
    ] = None,
    sprites: Annotated[
        Path | None, typer.Option(help="A local copy of the images, if they are not in that checkout.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Download the GVG-AI 2015 jar, games and sprites into your cache, and check them."""
    from spritewise.engines.gvgai.build import bridge_classpath, checked_framework
    from spritewise.engines.gvgai.install import has_sprites, install
    from spritewise.engines.gvgai.locations import installed
    from spritewise.engines.gvgai.pins import published

    output, pins = Output(json), published()
    install(pins, jar, games, sprites, output.progress)
    with_sprites = has_sprites(pins)
    output.record(
        {
            "jar": str(installed("gvgai.jar")),
            "games": str(installed("games")),
            "sprites": str(installed("sprites")) if with_sprites else None,
        }
    )
    output.line(f"GVG-AI 2015 and its {len(pins.games)} games are in {installed('games').parent}.")
    if not with_sprites:
        output.say("The games came without sprites, so pictures will show coloured squares.")
    try:
        bridge_classpath(checked_framework())
    except SpritewiseError as error:
        raise SpritewiseError(f"The framework is installed, but cannot be played yet. {error}") from error
    output.say("Try: spritewise play zelda")


def register(app: typer.Typer) -> None:
    app.command()(setup)
