"""A Frame with each sprite's history beside it, and the digest of one tick's changes."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Category, Frame, Transition
from spritewise.frames.frame import CATEGORY, CLASS, SPRITE_COLUMNS, X, Y
from spritewise.learning.rules.config import CONFIG
from spritewise.rules.ontology.primitives import DOWN, LEFT, NOWHERE, RIGHT, UP
from spritewise.rules.simulator.compiled import MAX_CLASSES, NONE

# Columns of TrackedFrame.rows, after a Frame's own. Only the last two depend on any theory.
AGE = 5  # frames since it was first seen
SINCE = 6  # frames since it last moved, or NONE
HEADING = 7  # the direction of that move
MAKER = 8  # the class that spawned it, or NONE
MADE = 9  # how many sprites it has spawned
BELIEF = 10  # its facing, as far as it has been tracked
UNSURE = 11  # whether its next step may go any way
COLUMNS = 12

# Entries of TrackedFrame.facts. The avatar's resources follow from HELD, by class.
TICK, BLOCK, WIDTH, HEIGHT, ACTION, SCORE, FACES, OUTCOME, HELD = range(9)

_HEADINGS = np.array([[NOWHERE, LEFT, NOWHERE], [UP, NOWHERE, DOWN], [NOWHERE, RIGHT, NOWHERE]], np.int32)

Rows = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    """It is filled in while it is the newest, and never changes afterwards."""

    rows: Rows
    """Shape (n, COLUMNS), sorted by id."""
    facts: Rows
    """Shape (HELD + MAX_CLASSES,). WIDTH and HEIGHT are in cells; ACTION is the one that led here."""

    @classmethod
    def of(cls, frame: Frame) -> "TrackedFrame":
        """A frame in which every sprite is new."""
        rows = np.zeros((len(frame.sprites), COLUMNS), np.int32)
        rows[:, :SPRITE_COLUMNS] = frame.sprites
        rows[:, SINCE] = rows[:, MAKER] = NONE
        facts = np.zeros(HELD + MAX_CLASSES, np.int32)
        size = (frame.block, frame.columns, frame.rows)
        facts[:HELD] = (frame.tick, *size, frame.last_action, round(frame.score), 0, frame.outcome)
        facts[FACES] = direction_of(*frame.facing)
        for kind, amount in frame.resources.items():
            facts[HELD + kind] = amount
        return cls(rows, facts)

    def __deepcopy__(self, _: object) -> Self:
        return self


def direction_of(dx: int, dy: int) -> int:
    """The facing along a displacement; NOWHERE if it is nil or slanted."""
    return int(_HEADINGS[(dx > 0) - (dx < 0) + 1, (dy > 0) - (dy < 0) + 1])


def within(first: Rows, second: Rows, reach: int) -> NDArray[np.bool_]:
    """Shape (len(first), len(second)): whether two rows are less than ``reach`` apart on both axes."""
    near: NDArray[np.bool_] = abs(first[:, X, None] - second[:, X]) < reach
    near &= abs(first[:, Y, None] - second[:, Y]) < reach
    return near


def classes_in(rows: Rows) -> list[int]:
    """The distinct classes, ascending."""
    return list(np.flatnonzero(np.bincount(rows[:, CLASS])).tolist())


def distinct(*columns: NDArray[Any]) -> list[tuple[Any, ...]]:
    """Each distinct combination of natural numbers in the columns, ascending, followed by its count."""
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


def in_play(tracked: TrackedFrame, rows: Rows) -> NDArray[np.bool_]:
    """Which rows are within two cells of the screen, or the avatar's.

    Shots that no rule removes fly on for ever, by the thousand, and have nothing more to teach.
    """
    block, columns, lines = tracked.facts[BLOCK : HEIGHT + 1].tolist()
    x, y = rows[:, X] // block, rows[:, Y] // block
    near: NDArray[np.bool_] = (x >= -2) & (x <= columns + 1) & (y >= -2) & (y <= lines + 1)
    return near | (rows[:, CATEGORY] == Category.AVATAR)


class Change:
    """What one transition changed. Building it also builds the next tracked frame."""

    def __init__(self, before: TrackedFrame, transition: Transition) -> None:
        self.transition = transition
        self.before, self.after = before, TrackedFrame.of(transition.after)
        self.block, self.tick = transition.before.block, transition.before.tick
        self.alive, self.moves = transition.fates()
        # Ids only count up, so the survivors come first, in their old order.
        self.later = np.cumsum(self.alive) - 1
        self.survivors = int(self.later[-1]) + 1 if len(self.later) else 0
        self.moved = np.flatnonzero(self.moves[:, 0] | self.moves[:, 1])
        self.died = before.rows[~self.alive]
        self.born = self.after.rows[self.survivors :]
        self.headings = _HEADINGS[tuple(np.sign(self.moves[self.moved]).T + 1)]
        self.census = np.bincount(before.rows[:, CLASS], minlength=MAX_CLASSES)
        self.avatar, self.next_avatar = _avatar(before), _avatar(self.after)
        self._carry_history()
        telling = np.flatnonzero(in_play(before, before.rows[self.moved]))
        telling = telling[sample(before.rows[self.moved[telling], CLASS], CONFIG.most_movers, self.tick)]
        self.moved, self.headings = self.moved[telling], self.headings[telling]

    def affordable(self, comparisons: int) -> int:
        """How many sprites can each be compared with all the others, within so many comparisons."""
        return max(comparisons // max(len(self.before.rows), len(self.after.rows), 1), CONFIG.fewest_compared)

    @property
    def is_replayable(self) -> bool:
        """Whether a replay is quick. It holds each birth against the other births, deaths and spawners."""
        return len(self.born) * max(len(self.before.rows), len(self.after.rows)) <= CONFIG.replay_comparisons

    def _carry_history(self) -> None:
        rows = self.after.rows
        kept = rows[: self.survivors]
        kept[:, AGE:] = self.before.rows[self.alive, AGE:]
        kept[:, AGE] += 1
        kept[:, SINCE] += kept[:, SINCE] != NONE
        movers = self.later[self.moved]
        rows[movers, SINCE] = rows[movers, UNSURE] = 0
        rows[movers, HEADING] = rows[movers, BELIEF] = self.headings
        self.born[self.born[:, CATEGORY] == Category.FROM_AVATAR, BELIEF] = self.before.facts[FACES]


def _avatar(tracked: TrackedFrame) -> Rows | None:
    rows = np.flatnonzero(tracked.rows[:, CATEGORY] == Category.AVATAR)
    return tracked.rows[rows[-1]] if len(rows) else None
