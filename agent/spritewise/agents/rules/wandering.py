"""Exploration that trusts no rule: it stands on every cell, and uses its tool on every cell."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from spritewise.frames import Action, Category, Frame
from spritewise.frames.frame import CATEGORY, CLASS, X, Y


class Wanderer:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._levels: dict[tuple[int | None, int, int], NDArray[np.int64]] = {}

    def note(self, frame: Frame, level: int | None) -> bool:
        """Take each frame. Gives whether its move reached a cell for the first time."""
        shape = frame.columns, frame.rows
        # The counts have a rim, which stands for what is off the screen.
        if (level, *shape) not in self._levels:
            self._levels[level, *shape] = np.zeros((2, frame.columns + 2, frame.rows + 2), np.int64)
        self._counts = self._levels[level, *shape]
        if frame.avatar is None:
            return False
        (stood, struck), untouched = self._counts, (self._counts == 0).sum()
        (column,), (row,) = _cells(frame, frame.avatar[None])
        shots = frame.sprites[frame.sprites[:, CATEGORY] == Category.FROM_AVATAR.value]
        stood[column, row] += frame.last_action is not Action.USE
        struck[_cells(frame, shots)] += 1
        if frame.last_action is Action.USE and not len(shots):  # It may have gone at once, or not have fired.
            struck[column + frame.facing[0], row + frame.facing[1]] += 1
        return bool((self._counts == 0).sum() < untouched)

    def choose(
        self,
        frame: Frame,
        ways: Mapping[Action, tuple[int, int]],
        obstacles: Sequence[int],
        is_fatal: Callable[[Action], bool],
    ) -> Action:
        """A move towards the nearest of the cells least visited. ``obstacles`` stop or kill the avatar."""
        assert frame.avatar is not None
        stood, struck = self._counts
        (column,), (row,) = _cells(frame, frame.avatar[None])
        free = np.pad(np.ones((frame.columns, frame.rows), np.bool_), 1)
        free[_cells(frame, frame.sprites[np.isin(frame.sprites[:, CLASS], obstacles)])] = False
        ahead = column + frame.facing[0], row + frame.facing[1]
        armed = Action.USE in frame.actions
        free[column, row] = True
        here = np.zeros_like(free)
        here[column, row] = True
        within_reach = binary_dilation(here, iterations=0, mask=free) & ~here
        visits = np.minimum(stood, struck) if armed else stood
        least = visits[within_reach].min(initial=np.iinfo(np.int64).max)
        nearer = within_reach & (visits == least)
        while nearer.any() and not (grown := binary_dilation(nearer, mask=free))[column, row]:
            nearer = grown

        def appeal(action: Action) -> float:
            dx, dy = ways[action]
            wanted = (
                2 * (free[ahead] and struck[ahead] <= least)
                if action is Action.USE
                else nearer[column + dx, row + dy]
            )
            return float(wanted) + self._random.random() * (1 + self._random.random() ** 4)

        return next(
            (each for each in sorted(frame.actions, key=appeal)[::-1] if not is_fatal(each)), Action.NIL
        )


def _cells(frame: Frame, sprites: NDArray[np.int32]) -> tuple[NDArray[np.int32], ...]:
    """The columns and the rows, from 1, in which their centres lie, or the nearest on the screen."""
    cells = (sprites[:, X : Y + 1] + frame.block // 2) // frame.block
    return tuple(cells.clip(0, (frame.columns - 1, frame.rows - 1)).T + 1)
