"""The digest of one tick's changes, which carries each sprite's past into the next tracked frame."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Category, Transition
from spritewise.frames.frame import CATEGORY, CLASS, X, Y
from spritewise.learning.rules.config import CONFIG
from spritewise.rules.ontology.primitives import DOWN, LEFT, NOWHERE, RIGHT, UP
from spritewise.rules.simulator.compiled import (
    AGE,
    BELIEF,
    BLOCK,
    FACES,
    GAP,
    HEADING,
    HEIGHT,
    LEVEL,
    MAKER,
    MAX_CLASSES,
    NONE,
    SINCE,
    UNSURE,
    Rows,
    TrackedFrame,
)

_HEADINGS = np.array([[NOWHERE, LEFT, NOWHERE], [UP, NOWHERE, DOWN], [NOWHERE, RIGHT, NOWHERE]], np.int32)


def direction_of(dx: int, dy: int) -> int:
    """The facing along a displacement; NOWHERE if it is nil or slanted."""
    return int(_HEADINGS[(dx > 0) - (dx < 0) + 1, (dy > 0) - (dy < 0) + 1])


def within(first: Rows, second: Rows, reach: int) -> NDArray[np.bool_]:
    """Shape (len(first), len(second)): whether two rows are less than ``reach`` apart on both axes."""
    near: NDArray[np.bool_] = abs(first[:, X, None] - second[:, X]) < reach
    near &= abs(first[:, Y, None] - second[:, Y]) < reach
    return near


def spots(rows: Rows) -> NDArray[np.int64]:
    """Each position as one number: x << 32, plus y."""
    return (rows[:, X].astype(np.int64) << 32) + rows[:, Y]


def classes_in(rows: Rows) -> list[int]:
    """The distinct classes, ascending."""
    return list(np.bincount(rows[:, CLASS]).nonzero()[0].tolist()) if len(rows) else []


def distinct(*columns: NDArray[Any]) -> list[tuple[Any, ...]]:
    """Each distinct combination of natural numbers in the columns, ascending, followed by its count."""
    if not len(columns[0]):
        return []
    if len(columns[0]) < 50:  # Setting numpy to work costs more.
        counts = Counter(zip(*(column.tolist() for column in columns), strict=True))
        return [(*key, counts[key]) for key in sorted(counts)]
    sizes = [int(column.max()) + 1 for column in columns]
    codes, sums = np.unique(np.ravel_multi_index(columns, sizes), return_counts=True)
    return list(zip(*(each.tolist() for each in (*np.unravel_index(codes, sizes), sums)), strict=True))


def sample(kinds: Rows, most: int, tick: int) -> NDArray[np.intp]:
    """At most ``most`` ascending indices, shared evenly between the classes. Each tick picks others."""
    if len(kinds) <= most:
        return np.arange(len(kinds))
    order, counts = np.argsort(kinds.astype(np.int8), kind="stable"), np.bincount(kinds)
    counts, turn = counts[counts > 0, None], np.arange(most)
    picks = counts.cumsum()[:, None] - counts + (turn + tick * most) % counts
    # With more classes than places, the classes take turns too.
    picks, valid = np.roll(picks, tick, axis=0), np.roll(turn < counts, tick, axis=0)
    return np.sort(order[picks.T[valid.T][:most]])


def updates(rows: Rows, tick: int) -> Rows:
    """How many updates each sprite has had. One whose maker has a later class has its first at birth."""
    return rows[:, AGE] + ((rows[:, AGE] != tick) & (rows[:, MAKER] > rows[:, CLASS]))


def in_play(tracked: TrackedFrame, rows: Rows) -> NDArray[np.bool_]:
    """Which rows are within two cells of the screen, or the avatar's.

    Shots that no rule removes fly on for ever, by the thousand, and have nothing more to teach.
    """
    block, columns, lines = tracked.facts[BLOCK : HEIGHT + 1].tolist()
    x, y = rows[:, X] // block, rows[:, Y] // block
    near: NDArray[np.bool_] = (x >= -2) & (x <= columns + 1) & (y >= -2) & (y <= lines + 1)
    return near | (rows[:, CATEGORY] == Category.AVATAR.value)


def is_piled(rows: Rows) -> bool:
    """Whether a class that has just had a birth has a deep pile, on which a wrong rule can take seconds."""
    if len(rows) <= CONFIG.deepest_pile or rows[-1, AGE]:
        return False
    movers = rows[np.isin(rows[:, CATEGORY], (Category.NPC, Category.FROM_AVATAR, Category.MOVABLE))]
    movers = movers[np.isin(movers[:, CLASS], movers[movers[:, AGE] == 0, CLASS])]
    places = np.sort(spots(movers))
    return bool((places[CONFIG.deepest_pile :] == places[: -CONFIG.deepest_pile]).any())


class Change:
    """What one transition changed. Building it also builds the next tracked frame."""

    def __init__(self, before: TrackedFrame, transition: Transition) -> None:
        self.transition = transition
        self.before, self.after = before, TrackedFrame.of(transition.after)
        self.block, self.tick = transition.before.block, transition.before.tick
        self.alive, self.moves = transition.fates()
        # Ids only count up, so the survivors come first, in their old order.
        self.later = self.alive.cumsum() - 1
        self.survivors = int(self.later[-1]) + 1 if len(self.later) else 0
        (self.moved,) = (self.moves[:, 0] | self.moves[:, 1]).nonzero()
        self.died = before.rows.compress(~self.alive, axis=0)
        self.born = self.after.rows[self.survivors :]
        ways = np.sign(self.moves[self.moved]) + 1
        self.headings = _HEADINGS[ways[:, 0], ways[:, 1]]
        self.census = np.bincount(before.rows[:, CLASS], minlength=MAX_CLASSES)
        self.avatar, self.next_avatar = _avatar(before), _avatar(self.after)
        self._carry_history()
        self.after.facts[LEVEL:] = before.facts[LEVEL:]
        if len(self.moved):
            (telling,) = in_play(before, before.rows[self.moved]).nonzero()
            telling = telling[sample(before.rows[self.moved[telling], CLASS], CONFIG.most_movers, self.tick)]
            self.moved, self.headings = self.moved[telling], self.headings[telling]

    def _carry_history(self) -> None:
        rows = self.after.rows
        kept = rows[: self.survivors]
        kept[:, AGE:] = self.before.rows.compress(self.alive, axis=0)[:, AGE:]
        kept[:, AGE] += 1
        kept[:, SINCE] += kept[:, SINCE] != NONE
        movers = self.later[self.moved]
        rows[movers, GAP] = np.maximum(rows[movers, SINCE], 0)
        rows[movers, SINCE] = rows[movers, UNSURE] = 0
        rows[movers, HEADING] = rows[movers, BELIEF] = self.headings
        if len(born := self.born):
            born[born[:, CATEGORY] == Category.FROM_AVATAR.value, BELIEF] = self.before.facts[FACES]


def _avatar(tracked: TrackedFrame) -> Rows | None:
    (rows,) = (tracked.rows[:, CATEGORY] == Category.AVATAR.value).nonzero()
    return tracked.rows[rows[-1]] if len(rows) else None
