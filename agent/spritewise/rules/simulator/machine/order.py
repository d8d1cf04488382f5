"""The order in which the framework visits sprites, where it shows in ids, events or play.

A *turn* is a number that sorts sprites in that order, and ends in the sprite's slot.
"""

import numpy as np
from numpy.typing import NDArray

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.layout import Machine

SLOT_BITS = 15
SLOT = (1 << SLOT_BITS) - 1
FIRST_BUCKETS = 256
"""2015 keeps each class in a hash table keyed by id, which doubles when it is three quarters full."""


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
def turn_in_family(m: Machine, i: int) -> int:
    """By class, and then by the sprite's place in its class."""
    s = m.sprites[i]
    place = (s.id & m.buckets[s.kind] - 1) << 19 | s.id & 0x7FFFF if m.files_by_row else s.id
    return (m.classes[s.kind].rank << 33 | place) << SLOT_BITS | i


@kernel
def band_at(m: Machine, y: int) -> int:
    """The row that 2015 files a sprite under, which rounds towards 0 off the screen."""
    return y * m.per_block >> 40 if y >= 0 else -(-y * m.per_block >> 40)


@kernel
def filed_band(m: Machine, i: int) -> int:
    """Sprites are filed when a rule starts to run."""
    s = m.sprites[i]
    return band_at(m, s.former if s.moved_in == m.run else s.y)


@kernel
def turn_in_rule(m: Machine, i: int) -> int:
    band = min(max(filed_band(m, i) + 64, 0), 255) if m.files_by_row else 0
    return band << 54 | turn_in_family(m, i)
