"""Shortest paths round what blocked them when the level began, with ties broken as the framework does."""

from spritewise.rules.ontology.primitives import DOWN, LEFT, NOWHERE, RIGHT, UP
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.layout import DX, DY, MAX_CELLS, NONE, PATH_CELLS, Machine

_NEIGHBOURS = UP | DOWN << 3 | LEFT << 6 | RIGHT << 9


@kernel
def path_cell(m: Machine, x: int, y: int) -> int:
    """The cell of a top-left corner, or NONE. The product is the framework's, which can fall just short."""
    column, row = int(x * (1.0 / m.block)), int(y * (1.0 / m.block))
    return row * m.columns + column if 0 <= column < m.columns and 0 <= row < m.rows else NONE


@kernel
def _pop(m: Machine, n: int) -> None:
    """Take the top off a binary heap of ``n + 1`` entries in ``m.crowd``, each distance << 16 | cell."""
    last, k = m.crowd[n], 0
    while 2 * k + 1 < n:
        child = 2 * k + 1
        child += child + 1 < n and m.crowd[child] >> 16 > m.crowd[child + 1] >> 16
        if last >> 16 <= m.crowd[child] >> 16:
            break
        m.crowd[k] = m.crowd[child]
        k = child
    m.crowd[k] = last


@kernel
def _explore(m: Machine, start: int, base: int) -> None:
    for cell in range(m.columns * m.rows):
        m.paths[base + cell] = NOWHERE
    m.crowd[0], n = start, 0 if m.blocked[start] else 1
    while n:
        cell, distance = m.crowd[0] & 0xFFFF, m.crowd[0] >> 16
        n -= 1
        _pop(m, n)
        for k in range(2 * m.sideways, 4):
            direction = _NEIGHBOURS >> 3 * k & 7
            column, row = cell % m.columns + DX[direction], cell // m.columns + DY[direction]
            beside = row * m.columns + column
            inside = 0 <= column < m.columns and 0 <= row < m.rows
            if inside and beside != start and not m.blocked[beside] and not m.paths[base + beside]:
                m.paths[base + beside] = direction if cell == start else m.paths[base + cell]
                m.crowd[n] = distance + 1 << 16 | beside
                n += 1


@kernel
def first_step(m: Machine, start: int, goal: int) -> int:
    """The direction in which the path between two cells starts, or NOWHERE if there is none."""
    if start == NONE or goal == NONE:
        return NOWHERE
    cells = m.columns * m.rows
    row = start % min(PATH_CELLS // cells, MAX_CELLS)
    if m.path_starts[row] != start + 1:
        m.path_starts[row] = start + 1
        _explore(m, start, row * cells)
    return int(m.paths[row * cells + goal]) & 7
