"""What ends a game: a count, a tick or a meeting. Like a guard, it may read what no frame shows."""

from dataclasses import dataclass, replace

from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.rules.model import Ending
from spritewise.rules.ontology import Termination

SOURCE = "source"
"""The hidden class of the sprites that make others out of view. A count may include it."""
DEATH = Ending(Termination.SPRITE_COUNTER, (PLAYER,))


@dataclass(frozen=True)
class Meeting:
    """The game ends when these two meet: that makes a hidden sprite, which an ending counts."""

    first: str
    second: str
    win: bool


Cause = Ending | Meeting


def counts_sources(cause: Cause) -> bool:
    return isinstance(cause, Ending) and SOURCE in cause.classes


def in_view(cause: Cause) -> Cause:
    """The part of it that frames can show."""
    if isinstance(cause, Meeting) or SOURCE not in cause.classes:
        return cause
    return replace(cause, classes=tuple(name for name in cause.classes if name != SOURCE))
