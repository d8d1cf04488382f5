"""Lines of actions to try on the framework's model, and where its states are kept."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from spritewise.agents.practice.config import CONFIG
from spritewise.frames import Action, Budget

UNBOUNDED = 10**9


class Kept(IntEnum):
    START = 0
    EXPERIMENT = 1
    SCOUT = 2
    ROOT = 3
    FRONTIER = 4
    CHECK_START = 5
    CHECK = 6


def affordable(budget: Budget) -> int:
    """How many steps of a copy fit. Under a deadline the copies stop by themselves."""
    return UNBOUNDED if budget.steps is None else budget.steps // CONFIG.steps_an_advance


def random_lines(
    actions: Sequence[Action], random: np.random.Generator, count: int, depth: int
) -> NDArray[np.uint8]:
    """Shape (count, depth). Each line repeats its actions to a degree of its own, so that some get far."""
    drawn = np.array([Action.NIL, *actions, *actions], np.uint8)[
        random.integers(1 + 2 * len(actions), size=(count, depth))
    ]
    persistence = random.uniform(*CONFIG.persistence, (count, 1))
    changes = np.where(random.random((count, depth)) > persistence, np.arange(depth), 0)
    return np.take_along_axis(drawn, np.maximum.accumulate(changes, axis=1), axis=1)
