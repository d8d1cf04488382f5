"""Which steps lead to a target round the walls."""

from functools import lru_cache

import numpy as np

from spritewise.frames.frame import CLASS, X, Y
from spritewise.learning.rules.evidence.history import Change
from spritewise.rules.simulator.compiled import DX, DY

Cell = tuple[int, int]


class Routes:
    """For one tick."""

    def __init__(self, change: Change, wall: int) -> None:
        frame, rows = change.transition.before, change.before.rows
        self._block, self._size = frame.block, (frame.columns, frame.rows)
        self._walls = (rows[rows[:, CLASS] == wall, X : Y + 1] // frame.block).astype(np.int32).tobytes()

    def towards(self, x: int, y: int, places: list[list[int]]) -> set[int]:
        """The directions in which the shortest paths from a spot to the nearest of ``places`` start."""
        goals = tuple((px // self._block, py // self._block) for px, py in places)
        steps, column, row = _distances(self._walls, self._size, goals), x // self._block, y // self._block
        here = steps.get((column, row), 0)
        return {way for way in range(1, 5) if steps.get((column + DX[way], row + DY[way]), here) < here}


@lru_cache(maxsize=64)
def _distances(walls: bytes, size: Cell, goals: tuple[Cell, ...]) -> dict[Cell, int]:
    unseen, steps, frontier = set(_open_cells(walls, size)), dict.fromkeys(goals, 0), list(goals)
    unseen.difference_update(goals)
    for column, row in frontier:
        for cell in ((column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1)):
            if cell in unseen:
                unseen.remove(cell)
                steps[cell] = steps[column, row] + 1
                frontier.append(cell)
    return steps


@lru_cache(maxsize=4)
def _open_cells(walls: bytes, size: Cell) -> frozenset[tuple[int, ...]]:
    blocked = map(tuple, np.frombuffer(walls, np.int32).reshape(-1, 2).tolist())
    return frozenset(np.ndindex(size)).difference(blocked)
