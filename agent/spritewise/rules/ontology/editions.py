"""Where the editions differ in what no one word defines. Differences of a word are in its spec."""

from typing import NamedTuple

from spritewise.frames import Edition


class Conventions(NamedTuple):
    files_by_row: bool
    """Sprites are visited by row and in the order of a hash table, which misses some overlaps.
    Otherwise they are visited in order of creation, and none is missed."""
    least_cooldown: int
    """At 1, a sprite that has stepped or was born in this tick cannot be pushed or carried."""
    scores_at_edge: bool
    keeps_dead_avatar: bool
    """A killed avatar stays for pair rules to meet, and the game runs on without it until it ends."""
    phases_spawners: bool
    """A spawner's rhythm is shifted by the tick of its first update."""
    has_health: bool
    hides_sprites: bool
    parent_decides: bool
    """A class's own behaviour counts only if no ancestor names one."""
    stops_at_faults: bool
    """The framework gives up on an undefined class, and on a sprite that makes its own class in passing."""
    waits: bool = True
    """NIL is an action that plans may use."""
    times_out: bool = True
    """Games may end at a tick, and all do at the last. Otherwise they are only cut off."""
    has_categories: bool = True
    """Otherwise a class's category is a guess, which changes once it has moved or turned."""
    marks_wins: bool = False
    """A win may have any cause, so a learner adds a sprite to its frame. A last reward follows no rule."""
    has_gaits: bool = False
    """Straight movers may go diagonally or each at its own pace, and may send the avatar somewhere."""
    points: int = 1
    """The simulator's whole points to 1 of a frame's score."""


CONVENTIONS = {
    Edition.Y2015: Conventions(True, 0, False, False, False, False, False, False, False),
    Edition.Y2021: Conventions(False, 1, True, True, True, True, True, True, True),
    Edition.ENVIRONMENT: Conventions(
        *(False, 1, True, False, False, False, True, True, False),
        waits=False,
        times_out=False,
        has_categories=False,
        marks_wins=True,
        has_gaits=True,
        points=100,
    ),
}

MOST_SPRITES = 10_001
"""Both frameworks create no sprite beyond this many, by a count that falls at each kill, even of one that is
killed already."""
MOST_WARNINGS = 25
"""With one more in its log, 2021 ends the game with no result."""
