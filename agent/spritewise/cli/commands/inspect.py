"""``spritewise inspect``: step through an episode in a browser."""

from pathlib import Path
from typing import Annotated

import typer

from spritewise.cli import options
from spritewise.cli.output import Output


def inspect(
    trace: Annotated[Path, typer.Argument(metavar="TRACE", help="A trace from play --record or evaluate.")],
    out: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="The page to write.", show_default="beside the trace")
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="The game's name or file, which gives the page its pictures and the true ending.",
            show_default="found by the trace's name",
        ),
    ] = None,
    json: options.Json = False,
) -> None:
    """Write one page that steps through an episode: why it ended, and what was planned and learned."""
    from spritewise.frames import Edition
    from spritewise.storage.pages import write_page
    from spritewise.storage.trace import read_trace
    from spritewise.viewing.inspection.ending import ending_of
    from spritewise.viewing.inspection.game import game_of
    from spritewise.viewing.inspection.page import KIND, episode_page

    output, episode = Output(json), read_trace(trace)
    out = out or trace.with_suffix(".html")
    played = game_of(episode, trace.parent, game)
    write_page(out, episode_page(episode, played), KIND)
    ending = " ".join(ending_of(episode, played).sentences)
    facts = {"frames": len(episode.frames), "notes": bool(episode.notes), "ending": ending}
    output.record({"page": str(out), **facts, "game_file": played and str(played.path)})
    output.line(ending)
    if played is None and episode.frames[0].framework is not Edition.ENVIRONMENT:
        output.say("The game's file was not found, so pictures and ending are guesses. Name it with --game.")
    output.say(f"The page is {out}")
