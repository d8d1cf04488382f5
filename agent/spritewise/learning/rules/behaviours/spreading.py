"""Short-lived classes that make a child on each side, as fire does."""

from collections import Counter
from dataclasses import replace

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, sample, spots
from spritewise.learning.rules.evidence.tallies import Tallies, label
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.simulator.compiled import AGE, MAKER, NONE, SINCE

_SIDES = np.array([1, -1, 1 << 32, -1 << 32])


def tally_spreading(tallies: Tallies, change: Change) -> None:
    """Credit the births of known spreaders, and look for new ones. A spreader acts on its second update."""
    rows, born = change.before.rows, change.born
    if len(born) < 2 and not tallies.spreads.kinds():
        return
    young = rows[(rows[:, AGE] <= 1) & (rows[:, SINCE] == NONE) & (rows[:, CATEGORY] >= Category.FROM_AVATAR)]
    if not len(young):
        return
    births, places, sides = spots(born), spots(rows), _SIDES * change.block
    for row in young[sample(young[:, CLASS], CONFIG.spreaders_studied, change.tick)]:
        kind, age = int(row[CLASS]), int(row[AGE])
        around = spots(row[None])[0] + sides
        made = [set(born[births == side, CLASS].tolist()) for side in around]
        for child, count in Counter(child for each in made for child in each).items():
            if count > 1:
                tallies.spreads.add(kind, child, age)
        child, ripe = tallies.spreads.commonest(kind) or (NONE, NONE)
        # A child that is born on something may die at once, and one between two makers may be either's.
        for side, children in zip(around, made, strict=True) if ripe == age else ():
            there = rows[places == side, CLASS].tolist()
            shared = np.isin(spots(young), side + sides).sum() > 1
            if not shared and all(tallies.underfoot.of(other) for other in there):
                tallies.spread_tries.add(kind, int(child in children))
    for kind in tallies.spreads.kinds():
        if (child := spread_by(tallies, kind)) is not None:
            makers = spots(young[young[:, CLASS] == kind])
            born[(born[:, CLASS] == child) & np.isin(births, makers[:, None] + sides), MAKER] = kind


def _rate(tallies: Tallies, kind: int) -> float:
    return tallies.spread_tries.of(kind).get((1,), 0) / max(tallies.spread_tries.total(kind), 1)


def spread_by(tallies: Tallies, kind: int) -> int | None:
    """The class that ``kind`` spreads, unless it has only happened to lie between births."""
    made = tallies.spreads.commonest(kind)
    return made[0] if made and _rate(tallies, kind) > CONFIG.least_spreading else None


def with_spreading(tallies: Tallies, kind: int, flicker: SpriteClass) -> SpriteClass:
    if (child := spread_by(tallies, kind)) is None:
        return flicker
    rate = _rate(tallies, kind)
    return replace(
        flicker,
        behaviour=Behaviour.SPREADER,
        stype=label(child),
        spreadprob=1.0 if rate >= CONFIG.certain_rate else round(rate, 1),
    )
