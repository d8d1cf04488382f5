"""``spritewise setup``: gets the framework."""

from pathlib import Path
from typing import Annotated

import typer

from spritewise.cli.options import Editions, Json
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError


def setup(
    framework: Editions = None,
    jar: Annotated[list[Path] | None, typer.Option(help="A local copy of a published gvgai.jar.")] = None,
    games: Annotated[
        list[Path] | None, typer.Option(help="A local copy of the games, or a checkout that has them.")
    ] = None,
    sprites: Annotated[
        list[Path] | None, typer.Option(help="A local copy of the images, if they are not in that checkout.")
    ] = None,
    json: Json = False,
) -> None:
    """Download the jars, games and sprites of GVG-AI 2015 and 2021 into your cache, and check them.

    Given local copies, it installs only the editions that they belong to. Repeat the options for both.
    """
    from spritewise.engines.catalog import editions_named
    from spritewise.engines.gvgai.build import bridge_classpath, checked_framework
    from spritewise.engines.gvgai.install import has_sprites, install
    from spritewise.engines.gvgai.locations import installed
    from spritewise.engines.gvgai.pins import published

    output = Output(json)
    editions = editions_named(framework)
    done = install([*map(published, editions)], jar or (), games or (), sprites or (), output.progress)
    for pins in done:
        folder, with_sprites = installed(pins.edition, ""), has_sprites(pins)
        output.record(
            {
                "framework": pins.edition,
                "jar": str(folder / "gvgai.jar"),
                "games": str(folder / "games"),
                "sprites": str(folder / "sprites") if with_sprites else None,
            }
        )
        output.line(f"GVG-AI {pins.edition} and its {len(pins.games)} games are in {folder}.")
        if not with_sprites:
            output.say("The games came without sprites, so pictures will show plain shapes.")
    try:
        for pins in done:
            bridge_classpath(checked_framework(pins.edition))
    except SpritewiseError as error:
        raise SpritewiseError(f"The framework is installed, but cannot be played yet. {error}") from error
    output.say("Try: spritewise play zelda")
