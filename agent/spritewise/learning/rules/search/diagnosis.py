"""Says what a replay got wrong, what changed there, and what was near enough to be the cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spritewise.frames import Action, Category
from spritewise.frames.frame import CATEGORY, CLASS, X, Y
from spritewise.learning.rules.behaviours.actions import rows_ahead
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import classes_in
from spritewise.learning.rules.evidence.tallies import label
from spritewise.learning.rules.evidence.timeline import key_of, members
from spritewise.learning.rules.search.replay import Replayer
from spritewise.rules.ontology.primitives import Counter
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import (
    ACTION,
    BLOCK,
    DETAIL,
    FACES,
    HEIGHT,
    KIND,
    NONE,
    RIM,
    SORT,
    TICK,
    WIDTH,
    Rows,
    TrackedFrame,
)


@dataclass(frozen=True)
class Clue:
    """The first sprite of its class with such a fault. Sets of classes are masks."""

    symptom: Fault
    kind: int
    row: int
    """Its row in the earlier frame, or NONE for a birth."""
    met: int
    """What it overlapped in the tick, RIM included."""
    near: int
    """What came within a step of where it was, went or should have gone."""
    births: tuple[int, ...]
    """The classes born there that the theory did not make, the nearest first."""
    spots: Rows
    """Where it began, truly ended and ended under the theory; for a birth, its place."""
    count: int
    """The sprites of its class with this fault."""


class Diagnosis:
    """Of the replay that ``replayer`` has just made, whose last transition was between these frames."""

    def __init__(self, replayer: Replayer, before: TrackedFrame, after: TrackedFrame) -> None:
        self.before, self.after, self.key = before, after, key_of(before)
        self.tick, self.block = int(before.facts[TICK]), int(before.facts[BLOCK])
        faults, later, self._ends, self.meetings = replayer.replayed(before, after)
        self.dead = later == NONE
        self._true = (
            np.where(self.dead[:, None], before.rows[:, X : Y + 1], after.rows[later, X : Y + 1])
            if len(after.rows)
            else before.rows[:, X : Y + 1]
        )
        self._born = after.rows[(~self.dead).sum() :]
        self._missed = after.rows[faults[faults[:, SORT] == Fault.BORN.value, DETAIL]]
        (mine,) = (before.rows[:, CATEGORY] == Category.AVATAR.value).nonzero()
        self.avatar = int(mine[-1]) if len(mine) else NONE
        """Its row."""
        self.form = int(before.rows[self.avatar, CLASS]) if len(mine) else NONE
        self.action, facing = int(after.facts[ACTION]), Action(before.facts[FACES]).step
        self.cell_ahead = (
            before.rows[self.avatar, X : Y + 1] + np.multiply(facing, self.block)
            if self.action > Action.USE and any(facing)
            else None
        )
        """Where a further action may have acted."""
        rows = [] if self.cell_ahead is None else rows_ahead(before.rows, facing, self.block)
        self.ahead: list[int] = before.rows[rows, CLASS].tolist()
        """The classes there, which count as met."""
        for row, kind in zip(rows, self.ahead, strict=True):
            for one, its_row, other in ((kind, row, self.form), (self.form, self.avatar, kind)):
                self.meetings.met[one] |= 1 << other
                self.meetings.partners[its_row] |= 1 << other

        fates = faults[faults[:, SORT] <= Fault.UNBORN.value]
        _, firsts, counts = np.unique(
            fates[:, SORT] * RIM + fates[:, KIND], return_index=True, return_counts=True
        )
        listed = sorted(
            zip(fates[firsts].tolist(), counts.tolist(), strict=True),
            key=lambda each: each[0][KIND] != self.form,
        )
        self.clues = [self._clue(*fault, count=count) for fault, count in listed[: CONFIG.most_clues]]
        numbers = faults[faults[:, SORT] >= Fault.FACING.value].tolist()
        self.gaps: dict[str | Counter, int] = {
            Counter.HEALTH if sort == Fault.HEALTH else label(kind): gap
            for sort, kind, gap, *_ in numbers
            if sort in (Fault.HEALTH, Fault.HOLDING)
        }
        """For each of the avatar's counters that came out wrong, the true amount less the theory's."""
        self.score_gap = sum(gap for sort, _, gap, *_ in numbers if sort == Fault.SCORE)
        self.facing_wrong = any(sort == Fault.FACING for sort, *_ in numbers)

    def _clue(self, sort: int, kind: int, row: int, x: int, y: int, *, count: int) -> Clue:
        is_birth = sort >= Fault.BORN
        spots = np.array([(x, y)] if is_birth else [(x, y), self._true[row], self._ends[row]])
        met = self.around(spots, self.block) & ~(1 << kind) if is_birth else int(self.meetings.partners[row])
        apart = abs(self._missed[:, None, X : Y + 1] - spots).max(axis=2).min(axis=1)
        nearest = np.argsort(apart, kind="stable")[: (apart <= self.block).sum()]
        births = tuple(dict.fromkeys(self._missed[nearest, CLASS].tolist()))
        if sort == Fault.DIED:  # What the theory has just made there may be the cause.
            made = self._born[abs(self._born[:, X : Y + 1] - spots[-1]).max(axis=1) < self.block]
            met |= sum(1 << each for each in {*made[:, CLASS].tolist()} - {kind, *births})
        return Clue(
            Fault(sort),
            kind,
            NONE if is_birth else row,
            met,
            self.around(spots, 2 * self.block),
            births,
            spots,
            count,
        )

    def around(self, spots: Rows, reach: int) -> int:
        """The classes in line with some spots and nearer than ``reach``, with RIM if the edge is too."""
        places, far = self.meetings.places, (self.before.facts[[WIDTH, HEIGHT]] - 1) * self.block
        dx, dy = (abs(places[:, 1 + axis] - spots[:, axis, None]) for axis in (0, 1))
        close = ((np.minimum(dx, dy) < self.block) & (np.maximum(dx, dy) < reach)).any(axis=0)
        margin = reach - self.block
        at_edge = bool(((spots < margin) | (spots > far - margin)).any())
        return sum(1 << kind for kind in set(places[close, 0].tolist())) | at_edge << RIM

    @cached_property
    def by_avatar(self) -> Clue | None:
        """A clue for the avatar's counters and facing."""
        row = self.before.rows[self.avatar]
        return (
            None
            if self.avatar == NONE
            else self._clue(Fault.MISPLACED, self.form, self.avatar, row[X], row[Y], count=1)
        )

    @cached_property
    def bereft(self) -> set[int]:
        """The classes of which some sprite died."""
        return set(classes_in(self.before.rows[self.dead]))

    @cached_property
    def extinct(self) -> set[int]:
        """The classes of which every sprite died."""
        return self.bereft - set(classes_in(self.before.rows[~self.dead]))

    def is_ahead(self, clue: Clue) -> bool:
        """Whether it is on the cell that a further action faced."""
        return self.cell_ahead is not None and bool((clue.spots[0] == self.cell_ahead).all())

    def died_at(self, clue: Clue) -> list[int]:
        """The classes that died within a step of a birth."""
        died = self.before.rows[self.dead]
        return classes_in(died[abs(died[:, X : Y + 1] - clue.spots[0]).max(axis=1) <= self.block])

    def pairs_met(self) -> Iterator[tuple[int, int]]:
        """Each pair of classes once, in the order of their numbers."""
        for kind in np.flatnonzero(self.meetings.met).tolist():
            yield from ((kind, other) for other in members(int(self.meetings.met[kind])) if other >= kind)

    @property
    def topics(self) -> list[str]:
        """A name for each error that a like error shares: its subject, " by ", and its surroundings."""
        topics = [f"{clue.symptom.name.lower()} {clue.kind} by {_listed(clue.near)}" for clue in self.clues]
        around = _listed(self.by_avatar.met) if self.by_avatar and (self.gaps or self.facing_wrong) else ()
        for counter in self.gaps:
            subject = f"holding {counter[1:]}" if isinstance(counter, str) else f"health {self.form}"
            topics.append(f"{subject} by {around}")
        if self.facing_wrong:
            topics.append(f"facing {self.form} by {around}")
        if self.score_gap or not topics:
            topics.append(f"score {self.score_gap} by {tuple(classes_in(self.before.rows[self.dead]))}")
        return topics


def _listed(mask: int) -> tuple[int, ...]:
    return tuple(members(mask & ~(1 << RIM)))
