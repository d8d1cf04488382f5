"""Lists who met whom in a guided step, whether or not any rule speaks of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, X, Y
from spritewise.rules.simulator.kernel import entry, kernel, lowest_bit
from spritewise.rules.simulator.machine.cells import column_at, row_at
from spritewise.rules.simulator.machine.layout import MAX_CLASSES, MAX_SLOTS, MAX_SPRITES, NONE, Machine
from spritewise.rules.simulator.machine.pasts import AVATAR, GAP, MEETINGS, RIM, TICK_BITS, Rows
from spritewise.rules.simulator.tracking.following import LATER, START

Masks = NDArray[np.int64]

MAX_PLACES = 2 * MAX_SPRITES + MAX_SLOTS
PLACE_COLUMNS = 6
_KIND, _X, _Y, _WHO, _WHEN, _NEXT = range(PLACE_COLUMNS)
_DURING, _AFTER = 1, 2
"""Bits: the sprite stood there while contacts were resolved, and in the later frame."""
_DEEPEST = 32
"""The places of one cell that are compared. A pile would cost by the pair."""
_NPC = int(Category.NPC)


class Meetings(NamedTuple):
    """Sets of classes, as masks in which RIM stands for the edge."""

    met: Masks
    """By class: what it overlapped during the tick's contacts, blocked steps included."""
    overlaps: Masks
    """By class: what it overlaps in the later frame."""
    partners: Masks
    """Like ``met``, for each sprite of the earlier frame."""
    bore: Masks
    """For each of those: the classes born where it could have spawned them."""
    beneath: Masks
    """For each birth: the classes that could have spawned it there."""
    places: Rows
    """The class, x and y of every sprite, wherever it was in the tick, truly or under the rules."""


@kernel
def _add(m: Machine, places: Rows, n: int, kind: int, x: int, y: int, who: int, when: int) -> int:
    cell = row_at(m, y) * m.columns + column_at(m, x)
    places[n, _KIND], places[n, _X], places[n, _Y], places[n, _WHO], places[n, _WHEN] = kind, x, y, who, when
    places[n, _NEXT], m.first_birth[cell] = m.first_birth[cell], n
    return n + 1


@kernel
def _list_places(m: Machine, before: Rows, after: Rows, work: Rows, places: Rows) -> int:
    """A place names its sprite by its earlier row. Newborns get numbers past those."""
    n = 0
    for cell in range(m.columns * m.rows):
        m.first_birth[cell] = NONE
    for r in range(len(before)):
        later, x, y = work[r, LATER], before[r, X], before[r, Y]
        stays = later != NONE and after[later, X] == x and after[later, Y] == y
        when = _DURING | _AFTER if stays else _DURING * (work[r, START] < m.resting)
        n = _add(m, places, n, before[r, CLASS], x, y, r, when)
        if later != NONE and not stays:
            n = _add(m, places, n, before[r, CLASS], after[later, X], after[later, Y], r, _DURING | _AFTER)
    for k in range(m.n_stops):
        stop = m.stops[k]
        who = stop.row if stop.row != NONE else MAX_SLOTS + stop.id
        n = _add(m, places, n, stop.kind, stop.x, stop.y, who, _DURING * (stop.id < m.first_made))
    for r in range(len(after) - m.n_births, len(after)):
        n = _add(m, places, n, after[r, CLASS], after[r, X], after[r, Y], MAX_SPRITES + r, _AFTER)
    return n


@entry
def list_meetings(m: Machine, before: Rows, after: Rows, work: Rows, places: Rows, masks: Masks) -> int:
    """After a guided step, fill ``masks`` with those of ``Meetings`` in turn. Gives the places' number."""
    n, rows = _list_places(m, before, after, work, places), len(before)
    partners, bore, beneath = 2 * MAX_CLASSES, 2 * MAX_CLASSES + rows, 2 * MAX_CLASSES + 2 * rows
    for k in range(beneath + m.n_births):
        masks[k] = 0
    for p in range(n):
        kind, x, y, who = places[p, _KIND], places[p, _X], places[p, _Y], places[p, _WHO]
        if places[p, _WHEN] & _DURING and x | y | m.width - m.block - x | m.height - m.block - y < 0:
            masks[kind] |= 1 << RIM
            if who < rows:
                masks[partners + who] |= 1 << RIM
        # A roaming child may have taken its first step already.
        birth = p - n + m.n_births
        reach = m.block * (birth >= 0 and after[who - MAX_SPRITES, CATEGORY] == _NPC)
        # A sprite that fills its cell is found by those that do not.
        column, row = column_at(m, x), row_at(m, y)
        wide = reach != 0 or x != column * m.block or y != row * m.block
        for line in range(max(row - wide, 0), min(row + wide + 1, m.rows)):
            for cell in range(max(column - wide, 0), min(column + wide + 1, m.columns)):
                q, depth = m.first_birth[line * m.columns + cell], 0
                while q != NONE and depth < _DEEPEST:
                    other, whom = places[q, _KIND], places[q, _WHO]
                    dx, dy = abs(places[q, _X] - x), abs(places[q, _Y] - y)
                    both = places[p, _WHEN] & places[q, _WHEN] * (whom != who and max(dx, dy) < m.block)
                    if both & _DURING:
                        masks[kind] |= 1 << other
                        masks[other] |= 1 << kind
                        if who < rows:
                            masks[partners + who] |= 1 << other
                        if whom < rows:
                            masks[partners + whom] |= 1 << kind
                    if both & _AFTER:
                        masks[MAX_CLASSES + kind] |= 1 << other
                        masks[MAX_CLASSES + other] |= 1 << kind
                    if birth >= 0 and whom < rows and dx + dy <= reach:
                        masks[beneath + birth] |= 1 << other
                        masks[bore + whom] |= 1 << kind
                    q, depth = places[q, _NEXT], depth + 1
    return n


@entry
def count_meetings(m: Machine, partners: Masks, work: Rows, after: Rows) -> None:
    """Add a tick's meetings to the survivors' pasts. A class met for longest makes way for a new one."""
    for r in range(len(partners)):
        later, classes = work[r, LATER], partners[r]
        if classes & m.avatar_classes:
            classes = classes & ~m.avatar_classes | 1 << AVATAR
        while classes and later != NONE:
            kind, slot = lowest_bit(classes), MEETINGS
            classes &= classes - 1
            for column in range(MEETINGS, GAP):
                count = after[later, column] & (1 << TICK_BITS) - 1
                if not count or after[later, column] >> TICK_BITS == kind:
                    slot = column
                    break
                if count > after[later, slot] & (1 << TICK_BITS) - 1:
                    slot = column
            known = after[later, slot] >> TICK_BITS == kind
            after[later, slot] = (after[later, slot] if known else kind << TICK_BITS) + 1
