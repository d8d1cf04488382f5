"""Tells which object of a class is which, from one observation to the next."""

from collections.abc import Mapping, Set

import numpy as np
from scipy.optimize import linear_sum_assignment

from spritewise.engines.environment.config import CONFIG
from spritewise.engines.environment.views import Cell, difference, is_near

_UNMATCHED = 1e6


def match(
    old: Mapping[int, Cell], cells: Set[Cell], steps: Mapping[int, Cell], size: Cell, may_move: bool
) -> dict[int, Cell]:
    """The new cell of each id that has one. ``steps`` are the last that the objects took.

    An object goes at most one cell, which may be round the edge. As many as can be are matched, by the
    least change. A class that has never moved is not taken to where some only came, or only went.
    """
    stayed = {cell: number for number, cell in old.items() if cell in cells}
    kept = {number: cell for cell, number in stayed.items()}
    went, came = len(kept) < len(old), len(kept) < len(cells)
    if not ((went or came) if may_move else (went and came)):
        return kept
    if len(old) == len(cells):
        dx, dy = way = difference(min(cells), min(old.values()))
        shifted = {number: (x + dx, y + dy) for number, (x, y) in old.items()}
        if is_near(way, (0, 0)) and cells == {*shifted.values()}:  # A formation steps as one.
            return shifted
    if may_move and len(old) <= CONFIG.most_matched:
        kept, stayed = {}, {}
    numbers, free = [number for number in old if number not in kept], sorted(cells - stayed.keys())
    if not 0 < len(numbers) * len(free) <= 4 * CONFIG.most_matched**2:
        return kept
    ways = np.array(free) - np.array([old[number] for number in numbers])[:, None]
    last = np.array([steps.get(number, (0, 0)) for number in numbers])[:, None]
    ways = np.where((abs(ways) == np.subtract(size, 1)) & (np.sign(ways) == -last) & (last != 0), last, ways)
    costs = (ways**2).sum(axis=2) + CONFIG.turning * ((ways - last) ** 2).sum(axis=2)
    costs[abs(ways).max(axis=2) > 1] = _UNMATCHED
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return kept | {numbers[one]: free[other] for one, other in pairs if costs[one, other] < _UNMATCHED}
