"""Finds the game that a trace is of."""

from contextlib import suppress
from pathlib import Path

from spritewise.engines.base import Game
from spritewise.engines.catalog import find_game
from spritewise.errors import SpritewiseError
from spritewise.frames import Edition
from spritewise.play.game_identity import checksum_of
from spritewise.rules.vgdl import class_names
from spritewise.storage.trace import Trace


def game_of(trace: Trace, folder: Path, named: str | None = None) -> Game | None:
    """The game ``named``, which is refused if it is another. Otherwise a known game of the trace's name,
    or a file of that name here or in ``folder``, if one fits."""
    edition = trace.frames[0].framework
    if edition is Edition.ENVIRONMENT:
        return None
    if named is not None:
        game = find_game(named, edition)
        if not _fits(trace, game):
            raise SpritewiseError(f"The trace is not of {game.path}, or that has been edited since.")
        return game
    for place in (trace.game, Path(trace.game), folder / trace.game):  # With an edition, none is imported.
        with suppress(SpritewiseError):
            if _fits(trace, game := find_game(place, edition)):
                return game
    return None


def _fits(trace: Trace, game: Game) -> bool:
    if trace.checksum:
        return trace.checksum == checksum_of(game)
    return trace.names.items() <= class_names(game.path).items()
