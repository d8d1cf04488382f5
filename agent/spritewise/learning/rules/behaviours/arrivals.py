"""Births that nothing in view can have caused. They come from hidden sprites, and no rule is sought."""

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, X, Y
from spritewise.learning.rules.behaviours.motion import starts_early
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, within
from spritewise.learning.rules.evidence.tallies import Tallies
from spritewise.rules.simulator.compiled import MAKER, SINCE, UNSEEN


def is_backdrop(tallies: Tallies, change: Change, kind: int) -> bool:
    """Whether a class covers so much that a hidden maker is likelier to lie on it than it is to be one."""
    before = change.transition.before
    covers = change.census[kind] > CONFIG.backdrop * before.columns * before.rows
    static = tallies.category.commonest(kind) == (Category.STATIC,)
    return static and bool(covers or tallies.underfoot.of(kind) or tallies.rim.total(kind) > CONFIG.walled)


def tally_arrival(tallies: Tallies, change: Change, at: int, attended: bool) -> bool:
    """Mark a birth as an arrival, if nothing stirred near it or its class has arrived on that spot before.

    It is ``attended`` if something in view could have spawned it.
    """
    child = change.born[at]
    kind, spot = int(child[CLASS]), (max(int(child[axis]), 0) for axis in (X, Y))
    key, known = tuple(spot), tallies.arrives.of(kind)
    if key not in known:
        rows = change.after.rows[: change.survivors]
        mobile = (rows[:, SINCE] == 0) | np.isin(rows[:, CATEGORY], (Category.AVATAR, Category.FROM_AVATAR))
        # Those that arrived before it may linger.
        stirred = np.concatenate([rows[mobile & ~np.isin(rows[:, MAKER], UNSEEN)], change.died])
        if attended or within(child[None], stirred, 2 * change.block).any():
            return False
    if key in known or len(known) < CONFIG.most_arrival_spots:
        tallies.arrives.add(kind, *key)
    child[MAKER] = UNSEEN[starts_early(tallies, kind)]
    return True


def arriving(tallies: Tallies) -> int:
    """The mask of the classes that keep arriving: more than once on a spot, and as most of their births."""
    return sum(
        1 << kind
        for kind in tallies.arrives.kinds()
        if max(tallies.arrives.of(kind).values()) > 1
        and tallies.arrives.total(kind) > CONFIG.arriving_share * tallies.births.total(kind)
    )
