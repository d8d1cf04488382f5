"""Finds overlaps through a grid of cells, so that a step costs in proportion to what is live."""

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import KILLED, MAX_LINKS, MAX_SPRITES, NONE, Machine
from spritewise.rules.simulator.sprites import copy_stock, is_present, kill, toggle_resting


@kernel
def column_at(m: Machine, x: int) -> int:
    """The column of a pixel; the nearest one for a pixel off the screen."""
    return min(max(x, 0), m.width - 1) * m.per_block >> 40


@kernel
def row_at(m: Machine, y: int) -> int:
    return min(max(y, 0), m.height - 1) * m.per_block >> 40


@kernel
def overlap(m: Machine, i: int, j: int) -> bool:
    a, b = m.sprites[i], m.sprites[j]
    return abs(a.x - b.x) < m.block and abs(a.y - b.y) < m.block


@kernel
def _note(m: Machine, i: int, kind: int) -> None:
    """Note that sprite ``i`` overlaps one of ``kind``, if a rule would act on it for that."""
    s = m.sprites[i]
    if m.affected_by[s.kind] >> kind & 1:
        if not s.touching:
            m.involved[m.n_involved] = i
            m.n_involved += 1
        s.touching |= 1 << kind
        m.touched |= 1 << s.kind
        m.touchers |= 1 << kind


@kernel
def _enter(m: Machine, i: int, cell_number: int, meets: int) -> None:
    cell, kind = m.cells[cell_number], m.sprites[i].kind
    if cell.resting_classes & meets:
        j = cell.first_resting
        while j != NONE:
            if meets >> m.sprites[j].kind & 1 and is_present(m, j):
                _note(m, i, m.sprites[j].kind)
                _note(m, j, kind)
            j = m.sprites[j].next
    if cell.stamp != m.stamp:
        cell.stamp, cell.live_classes, cell.first_link = m.stamp, 0, NONE
    elif cell.live_classes & meets:
        link = cell.first_link
        while link != NONE:
            j = m.links[link].sprite
            if j != i and meets >> m.sprites[j].kind & 1 and overlap(m, i, j):
                _note(m, i, m.sprites[j].kind)
                _note(m, j, kind)
            link = m.links[link].next
    if m.n_links == MAX_LINKS:
        m.overflowed = 1
        return
    m.links[m.n_links].sprite, m.links[m.n_links].next = i, cell.first_link
    cell.first_link = m.n_links
    cell.live_classes |= 1 << kind
    m.n_links += 1


@kernel
def place(m: Machine, i: int) -> None:
    """Enter a live sprite in the cells that it covers now, and note what it overlaps there.

    Entries for where it was earlier in the tick stay behind. They do no harm, since every use of
    an entry checks the true positions.
    """
    s = m.sprites[i]
    meets = m.meets[s.kind]
    if meets:
        left, right = column_at(m, s.x), column_at(m, s.x + m.block - 1)
        for row in range(row_at(m, s.y), row_at(m, s.y + m.block - 1) + 1):
            for column in range(left, right + 1):
                _enter(m, i, row * m.columns + column, meets)


@kernel
def move_to(m: Machine, i: int, x: int, y: int) -> None:
    """Move a live sprite during the contacts of a tick."""
    s = m.sprites[i]
    if s.x != x or s.y != y:
        s.x, s.y = x, y
        place(m, i)


@kernel
def _consider(m: Machine, i: int, j: int, classes: int, n: int) -> int:
    other = m.sprites[j]
    if classes >> other.kind & 1 and j != i and other.seen != m.query and overlap(m, i, j):
        other.seen = m.query
        m.seconds[n] = j
        return n + 1
    return n


@kernel
def overlapping(m: Machine, i: int, classes: int) -> int:
    """List the sprites of ``classes`` that overlap sprite ``i`` in ``m.seconds``, and give their number."""
    s = m.sprites[i]
    m.query += 1
    n = 0
    for row in range(row_at(m, s.y), row_at(m, s.y + m.block - 1) + 1):
        for column in range(column_at(m, s.x), column_at(m, s.x + m.block - 1) + 1):
            cell = m.cells[row * m.columns + column]
            j = cell.first_resting if cell.resting_classes & classes else NONE
            while j != NONE:
                if is_present(m, j):
                    n = _consider(m, i, j, classes, n)
                j = m.sprites[j].next
            link = cell.first_link if cell.stamp == m.stamp and cell.live_classes & classes else NONE
            while link != NONE:
                n = _consider(m, i, m.links[link].sprite, classes, n)
                link = m.links[link].next
    return n


@kernel
def wake(m: Machine, i: int) -> int:
    """Make a sprite live, so that it may be altered. Gives its slot, or NONE if the table is full."""
    if i >= m.resting:
        return i
    if m.used == MAX_SPRITES:
        m.overflowed = 1
        return NONE
    j = m.used
    m.used += 1
    m.sprites[j] = m.sprites[i]
    m.sprites[j].touching = 0
    m.sprites[j].flags &= ~KILLED
    copy_stock(m, i, j)
    if m.guided:
        m.hints[j] = m.hints[i]
    if m.sprites[i].flags & KILLED:
        kill(m, j)
    toggle_resting(m, i)
    m.census[m.sprites[j].kind] += 1
    place(m, j)
    return j
