"""The transitions that theories are judged on: those that surprised, and a sample of the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, ID, X, Y
from spritewise.learning.rules.evidence.history import (
    BLOCK,
    SINCE,
    TrackedFrame,
    in_play,
    within,
)
from spritewise.rules.simulator.layout import MAX_CLASSES

MOST_CASES = 300
_MOST_ALIKE = 4
_SCENERY = 40
"""Of a class with more sprites than this, only those near something active are kept."""


@dataclass(frozen=True, eq=False)
class Case:
    """A transition, after as many earlier ones as it takes to show why a sprite faced as it did."""

    history: tuple[TrackedFrame, ...]
    topic: str
    """Cases with the same topic are alike, and only a few of them are kept."""
    close: tuple[int, ...]
    """For each class, the mask of those that it could have touched."""

    @classmethod
    def of(cls, history: Sequence[TrackedFrame], topic: str) -> "Case":
        """Leave out the scenery that nothing came near, which makes a replay quicker."""
        rows = np.concatenate([tracked.rows for tracked in history])
        ids, sightings = np.unique(rows[:, ID], return_counts=True)
        lively = np.isin(rows[:, ID], ids[sightings < len(history)]) | (rows[:, SINCE] >= 0)
        lively |= ~np.isin(rows[:, CATEGORY], (Category.STATIC, Category.RESOURCE, Category.PORTAL))
        lively &= in_play(history[0], rows)
        active = np.unique(rows[lively][:, [ID, CLASS, CATEGORY, X, Y]], axis=0)
        rows = rows[np.unique(rows[:, ID], return_index=True)[1]]
        actors = active[:, ID]
        active = active[np.unique(active[:, CLASS:], axis=0, return_index=True)[1]]  # Missiles can pile up.
        near = within(active, rows, 2 * int(history[0].facts[BLOCK]) + 1)
        census = np.bincount(rows[:, CLASS], minlength=MAX_CLASSES)
        kept = rows[
            near.any(axis=0) | (census[rows[:, CLASS]] <= _SCENERY) | np.isin(rows[:, ID], actors), ID
        ]
        touch = np.zeros((MAX_CLASSES, MAX_CLASSES), np.bool_)
        first, second = np.nonzero(near)
        touch[active[first, CLASS], rows[second, CLASS]] = True
        # A pushed sprite reaches one cell further, and one that lives for less than a tick shows nowhere.
        around = touch[active[active[:, CATEGORY] == Category.AVATAR, CLASS]].any(axis=0)
        touch |= np.outer(around, around)
        touch[census == 0] = True
        close = ((touch | touch.T) << np.arange(MAX_CLASSES)).sum(axis=1).tolist()
        cropped = (
            TrackedFrame(tracked.rows[np.isin(tracked.rows[:, ID], kept)], tracked.facts)
            for tracked in history
        )
        return cls(tuple(cropped), topic, tuple(close))

    def __deepcopy__(self, _: object) -> Self:
        return self


class CaseBase:
    """A bounded set of cases, oldest first, each with the cost of its errors under the current theory."""

    def __init__(self) -> None:
        self.costs: dict[Case, int] = {}

    def add(self, case: Case, cost: int) -> None:
        """Keep a case. To make room, one that nothing explains goes before one that supports a rule."""
        # A transition that is met again under another topic must not get a second vote.
        for twin in [other for other in self.costs if other.history[-1].facts is case.history[-1].facts]:
            del self.costs[twin]
        alike = [other for other in self.costs if other.topic == case.topic]
        if len(alike) < _MOST_ALIKE and len(self.costs) >= MOST_CASES:
            commonest = Counter(other.topic for other in self.costs).most_common(1)[0][0]
            failing = [other for other, old in self.costs.items() if old]
            crowd = [other for other in self.costs if other.topic == commonest]
            del self.costs[(failing if len(failing) > MOST_CASES // 8 else crowd)[0]]
        elif len(alike) >= _MOST_ALIKE:
            del self.costs[next((other for other in alike if self.costs[other]), alike[0])]
        self.costs[case] = cost
