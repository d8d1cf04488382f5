"""The order in which the framework visits sprites, where it shows in ids, events or play.

It keeps each class in a hash table keyed by id.
"""

import numpy as np
from numpy.typing import NDArray

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import MAX_CLASSES, Machine

SLOT = 0xFFFF
"""The bits of a sort key that hold a sprite's slot."""
_BUCKETS = 256


@kernel
def sort(keys: NDArray[np.int64], n: int) -> None:
    """A Shell sort of the first ``n`` keys, since nothing may be allocated here."""
    gap = n
    while gap > 1:
        gap = gap // 3 | 1
        for end in range(gap, n):
            key, k = keys[end], end
            while k >= gap and keys[k - gap] > key:
                keys[k] = keys[k - gap]
                k -= gap
            keys[k] = key


@kernel
def place_in_class(m: Machine, i: int) -> int:
    """A number of 33 bits that sorts the sprites of one class."""
    s = m.sprites[i]
    return (s.id & _BUCKETS - 1) << 20 | s.id & 0xFFFFF


@kernel
def note_maker(m: Machine, newborn: int, maker: int) -> None:
    """The avatar acts first, and then the classes from the last declared to the first."""
    turn = 0 if maker == m.avatar else MAX_CLASSES - m.sprites[maker].kind
    m.makers[newborn] = turn << 33 | place_in_class(m, maker)


@kernel
def renumber_births(m: Machine, first: int) -> None:
    """Give the sprites from slot ``first`` on the ids that they would have got in the framework."""
    n = m.used - first
    for k in range(n):
        m.firsts[k] = m.makers[first + k] << 16 | first + k
    sort(m.firsts, n)
    for k in range(n):
        m.sprites[m.firsts[k] & SLOT].id = m.next_id - n + k
