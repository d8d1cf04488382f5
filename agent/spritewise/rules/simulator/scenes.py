"""Moves a state between a machine and rows of sprites: a Frame's, with their hidden values beside them."""

import numpy as np
from numpy.typing import NDArray

from spritewise.frames.frame import CATEGORY, CLASS, ID, Category, X, Y
from spritewise.rules.simulator.grid import column_at, row_at
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.layout import (
    COUNT,
    FACING,
    FIRED,
    FLAGS,
    HOLDS,
    LASTING,
    NONE,
    PLAYING,
    STOCK,
    WAIT,
    Machine,
)
from spritewise.rules.simulator.sprites import is_present, starting_flags, toggle_resting

Rows = NDArray[np.int32]
_FROM_AVATAR = int(Category.FROM_AVATAR)


@entry
def set_board(m: Machine, block: int, columns: int, rows: int) -> None:
    """Set the level's size, of at most MAX_CELLS cells, and with it each class's step in pixels."""
    m.block, m.columns, m.rows = block, columns, rows
    m.width, m.height = block * columns, block * rows
    m.per_block = (1 << 40) // block + 1
    for kind in range(m.n_classes):
        m.step[kind] = int(m.classes[kind].speed * block)


@kernel
def guess_hidden(m: Machine, rows: Rows, hidden: Rows, r: int) -> None:
    """Give row ``r`` the hidden values of a sprite that was just created."""
    kind = rows[r, CLASS]
    hidden[r, FACING], hidden[r, WAIT], hidden[r, COUNT] = m.classes[kind].facing, 0, 0
    hidden[r, FLAGS] = starting_flags(m, kind) | FIRED * (rows[r, CATEGORY] == _FROM_AVATAR)


@entry
def starting_hidden(m: Machine, rows: Rows, hidden: Rows) -> None:
    for r in range(len(rows)):
        guess_hidden(m, rows, hidden, r)


@kernel
def read_hidden(m: Machine, i: int, hidden: Rows, r: int) -> None:
    s = m.sprites[i]
    hidden[r, FACING], hidden[r, WAIT], hidden[r, COUNT] = s.facing, s.wait, s.count
    hidden[r, FLAGS] = s.flags & LASTING
    for slot in range(m.n_resources if s.flags & HOLDS else 0):
        hidden[r, STOCK + slot] = m.stock[i, slot]


@kernel
def _resting_cell(m: Machine, rows: Rows, r: int) -> int:
    """The cell that row ``r`` can rest in, or NONE: it must fill it, and meet no rule there."""
    kind, x, y = rows[r, CLASS], rows[r, X], rows[r, Y]
    column, row = column_at(m, x), row_at(m, y)
    if not m.classes[kind].inert or x != column * m.block or y != row * m.block:
        return NONE
    cell = row * m.columns + column
    return NONE if m.cells[cell].resting_classes & m.meets[kind] else cell


@entry
def load_scene(m: Machine, rows: Rows, hidden: Rows, tick: int) -> None:
    """Replace the state, with a score of 0. At most MAX_SPRITES rows, of classes that the tables have."""
    for cell in range(m.columns * m.rows):
        m.cells[cell].resting_classes, m.cells[cell].first_resting = 0, NONE
    for kind in range(m.n_classes):
        m.census[kind] = m.resting_census[kind] = 0
    for r in range(len(rows)):
        cell = m.found[r] = _resting_cell(m, rows, r)
        if cell != NONE:
            m.cells[cell].resting_classes |= 1 << rows[r, CLASS]
            m.census[rows[r, CLASS]] += 1
    m.class_start[0] = 0
    for kind in range(m.n_classes):
        m.class_start[kind + 1] = m.class_start[kind] + m.census[kind]
        m.census[kind] = 0
    m.used = m.resting = m.class_start[m.n_classes]
    for w in range(m.resting + 63 >> 6):
        m.present[w] = 0
    m.tick, m.score, m.outcome, m.avatar, m.resting_hash, m.next_id = tick, 0, PLAYING, NONE, 0, 0
    for r in range(len(rows)):
        kind, cell = rows[r, CLASS], m.found[r]
        i = m.used if cell == NONE else m.class_start[kind] + m.resting_census[kind]
        s = m.sprites[i]
        s.id, s.kind, s.row, s.touching = rows[r, ID], kind, r, 0
        s.x = s.last_x = rows[r, X]
        s.y = s.last_y = rows[r, Y]
        s.facing, s.wait, s.count = hidden[r, FACING], hidden[r, WAIT], hidden[r, COUNT]
        s.flags = hidden[r, FLAGS]
        for slot in range(m.n_resources if s.flags & HOLDS else 0):
            m.stock[i, slot] = hidden[r, STOCK + slot]
        m.next_id = max(m.next_id, s.id + 1)
        if cell == NONE:
            m.used += 1
            m.census[kind] += 1
            if m.avatar_classes >> kind & 1:
                m.avatar = i
        else:
            s.next, m.cells[cell].first_resting = m.cells[cell].first_resting, i
            toggle_resting(m, i)


@entry
def read_scene(m: Machine, rows: Rows) -> int:
    """Write the sprites, in no order, into ``m.used`` rows at most. Gives their number."""
    n = 0
    for i in range(m.used):
        if i >= m.resting or is_present(m, i):
            s = m.sprites[i]
            category = m.classes[s.kind].category
            rows[n, ID], rows[n, CLASS], rows[n, X], rows[n, Y] = s.id, s.kind, s.x, s.y
            rows[n, CATEGORY] = min(category, _FROM_AVATAR) if s.flags & FIRED else category
            n += 1
    return n
