"""Exploration that trusts no rule, for when the rules leave nothing to try and may be why."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from spritewise.frames import Action, Frame
from spritewise.frames.frame import CLASS, X, Y

_MOST_PLACES = 50_000
_MOMENTUM = 0.6


class Wanderer:
    """Tries each action in each place, and keeps away from where it has often been."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._tries: Counter[tuple[int, ...]] = Counter()
        self._visits: Counter[tuple[int, ...]] = Counter()

    def choose(self, frame: Frame, is_fatal: Callable[[Action], bool]) -> Action:
        avatar = frame.avatar
        if avatar is None:
            return Action.NIL
        if len(self._tries) > _MOST_PLACES:
            self._tries.clear()
            self._visits.clear()
        form, column, row = int(avatar[CLASS]), int(avatar[X]) // frame.block, int(avatar[Y]) // frame.block
        self._visits[column, row] += 1

        def staleness(action: Action) -> float:
            dx, dy = action.step
            tries = self._tries[form, column, row, action]
            habit = _MOMENTUM * (action is frame.last_action and action is not Action.USE)
            return 2 * tries + 0.3 * self._visits[column + dx, row + dy] - habit + 1.5 * self._random.random()

        action = next(
            (each for each in sorted(frame.actions, key=staleness) if not is_fatal(each)), Action.NIL
        )
        self._tries[form, column, row, action] += 1
        return action
