"""Moves a state between a machine and rows: a Frame's sprites, or the hidden values that go with them.

A row of hidden values is a sprite's whole state: the fields of ``state.py``, and then its counters.
"""

from spritewise.frames import frame
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine.cells import column_at, row_at
from spritewise.rules.simulator.machine.layout import NONE, PLAYING, Machine
from spritewise.rules.simulator.machine.order import FIRST_BUCKETS
from spritewise.rules.simulator.machine.pasts import Rows, Values
from spritewise.rules.simulator.machine.sprites import held, is_present, toggle_resting
from spritewise.rules.simulator.machine.state import DEAD, FIRED, HOLDS, KIND, STOCK, X, Y
from spritewise.rules.simulator.machine.timers import start_clocks

_FROM_AVATAR = int(frame.Category.FROM_AVATAR)


@entry
def set_board(m: Machine, block: int, columns: int, rows: int) -> None:
    """Set the level's size, of at most MAX_CELLS cells, and with it each class's step in pixels."""
    m.block, m.columns, m.rows = block, columns, rows
    m.width, m.height = block * columns, block * rows
    m.per_block = (1 << 40) // block + 1
    for kind in range(m.n_classes):
        m.step[kind] = int(m.classes[kind].speed * block)


@kernel
def read_hidden(m: Machine, i: int, hidden: Values, at: int) -> None:
    for field in range(STOCK):
        hidden[at, field] = m.sprites[i].values[field]
    for slot in range(m.n_counters):
        hidden[at, STOCK + slot] = held(m, i, slot)


@kernel
def is_unseen(m: Machine, i: int) -> bool:
    return m.unseen >> m.sprites[i].kind & 1 != 0 or m.sprites[i].flags & DEAD != 0


@kernel
def _resting_cell(m: Machine, kind: int, x: int, y: int) -> int:
    """The cell that a sprite can rest in, or NONE: it must fill it, and meet no rule there."""
    column, row = column_at(m, x), row_at(m, y)
    if not m.classes[kind].inert or x != column * m.block or y != row * m.block:
        return NONE
    cell = row * m.columns + column
    return NONE if m.cells[cell].resting_classes & m.meets[kind] else cell


@entry
def load_scene(m: Machine, hidden: Values, count: int, tick: int) -> None:
    """Replace the state by the first ``count`` rows, with a score of 0 and only the level's own timers.

    There are at most MAX_SPRITES of them, of classes that the tables have.
    """
    for cell in range(m.columns * m.rows):
        m.cells[cell].resting_classes, m.cells[cell].first_resting = 0, NONE
    for kind in range(m.n_classes):
        m.census[kind] = m.resting_census[kind] = 0
    for r in range(count):
        cell = m.found[r] = _resting_cell(m, hidden[r, KIND], hidden[r, X], hidden[r, Y])
        if cell != NONE:
            m.cells[cell].resting_classes |= 1 << hidden[r, KIND]
            m.census[hidden[r, KIND]] += 1
    m.class_start[0] = 0
    for kind in range(m.n_classes):
        m.class_start[kind + 1] = m.class_start[kind] + m.census[kind]
        m.census[kind] = 0
    m.used = m.resting = m.class_start[m.n_classes]
    for w in range(m.resting + 63 >> 6):
        m.present[w] = 0
    m.tick, m.outcome, m.avatar, m.loaded = tick, PLAYING, NONE, count
    m.score = m.resting_hash = m.n_present = m.next_id = m.any_dead = m.vetoed = m.repeated_kills = (
        m.warnings
    ) = 0
    start_clocks(m)
    for r in range(count):
        kind, cell = hidden[r, KIND], m.found[r]
        i = m.used if cell == NONE else m.class_start[kind] + m.resting_census[kind]
        s = m.sprites[i]
        for field in range(STOCK):
            s.values[field] = hidden[r, field]
        for slot in range(m.n_counters if s.flags & HOLDS else 0):
            m.stock[i * m.n_counters + slot] = hidden[r, STOCK + slot]
        s.last_x, s.last_y, s.row, s.touching, s.marks, s.moved_in = s.x, s.y, r, 0, 0, NONE
        m.next_id = max(m.next_id, s.id + 1)
        m.any_dead |= s.flags & DEAD != 0
        if cell == NONE:
            m.used += 1
            m.census[kind] += 1
            if m.avatar_classes >> kind & 1 and not s.flags & DEAD:
                m.avatar = i
        else:
            s.next, m.cells[cell].first_resting = m.cells[cell].first_resting, i
            toggle_resting(m, i)
    for kind in range(m.n_classes):
        m.buckets[kind] = FIRST_BUCKETS
        while 4 * m.census[kind] >= 3 * m.buckets[kind]:
            m.buckets[kind] *= 2


@kernel
def read_sprite(m: Machine, i: int, rows: Rows, n: int) -> None:
    """Write a sprite as a row of a Frame."""
    s = m.sprites[i]
    category = m.classes[s.kind].category
    rows[n, frame.ID], rows[n, frame.CLASS], rows[n, frame.X], rows[n, frame.Y] = s.id, s.kind, s.x, s.y
    rows[n, frame.CATEGORY] = min(category, _FROM_AVATAR) if s.flags & FIRED else category


@entry
def read_scene(m: Machine, rows: Rows) -> int:
    """Write the sprites that a Frame shows, in no order, into ``m.used`` rows at most. Gives their number."""
    n = 0
    for i in range(m.used):
        if (i >= m.resting or is_present(m, i)) and not is_unseen(m, i):
            read_sprite(m, i, rows, n)
            n += 1
    return n
