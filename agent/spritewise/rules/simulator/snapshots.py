"""A state as a short run of 64-bit words, for search to keep, return to and compare.

A snapshot fits only the machine that made it, until that machine loads another Frame. It leaves
out the random generator, so returning to a state does not repeat its luck.
"""

import numpy as np
from numpy.typing import NDArray

from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.layout import HOLDS, LASTING, MAX_RESOURCES, MAX_SPRITES, Machine
from spritewise.rules.simulator.sprites import fingerprint, toggle_resting

_HEADER = 3
LARGEST_SNAPSHOT = _HEADER + MAX_SPRITES // 64 + MAX_SPRITES * (2 + MAX_RESOURCES)


@entry
def snapshot_size(m: Machine) -> int:
    """The most words that ``save`` would write now."""
    return _HEADER + (m.resting + 63 >> 6) + (m.used - m.resting) * (2 + m.n_resources)


@entry
def save(m: Machine, words: NDArray[np.int64], at: int) -> int:
    """Write the state from ``words[at]`` on, where ``snapshot_size`` words must be free. Gives the end."""
    words[at] = m.tick | (m.outcome + 1) << 14 | m.used << 16 | (m.avatar + 1) << 32
    words[at + 1], words[at + 2] = m.score, m.next_id
    at += _HEADER
    for w in range(m.resting + 63 >> 6):
        words[at] = m.present[w]
        at += 1
    for i in range(m.resting, m.used):
        s = m.sprites[i]
        words[at] = s.x << 32 | s.y & 0xFFFFFFFF
        words[at + 1] = (
            s.kind | s.facing << 6 | (s.flags & LASTING) << 9 | s.wait << 13 | s.count << 25 | s.id << 37
        )
        at += 2
        for slot in range(m.n_resources if s.flags & HOLDS else 0):
            words[at] = m.stock[i, slot]
            at += 1
    return at


@entry
def restore(m: Machine, words: NDArray[np.int64], at: int) -> None:
    """Return to the state that ``save`` wrote at ``words[at]``."""
    head = words[at]
    m.tick, m.outcome = head & 0x3FFF, (head >> 14 & 3) - 1
    m.used, m.avatar = head >> 16 & 0xFFFF, (head >> 32) - 1
    m.score, m.next_id = words[at + 1], words[at + 2]
    at += _HEADER
    for w in range(m.resting + 63 >> 6):
        i = w << 6
        while m.present[w] != words[at]:
            if (m.present[w] ^ words[at]) >> (i & 63) & 1:
                toggle_resting(m, i)
            i += 1
        at += 1
    for kind in range(m.n_classes):
        m.census[kind] = m.resting_census[kind]
    for i in range(m.resting, m.used):
        s, rest = m.sprites[i], words[at + 1]
        s.x, s.y = words[at] >> 32, words[at] << 32 >> 32
        s.kind, s.facing, s.flags = rest & 63, rest >> 6 & 7, rest >> 9 & LASTING
        s.wait, s.count, s.id = rest >> 13 & 0xFFF, rest >> 25 & 0xFFF, rest >> 37
        m.census[s.kind] += 1
        at += 2
        for slot in range(m.n_resources if s.flags & HOLDS else 0):
            m.stock[i, slot] = words[at]
            at += 1


@entry
def state_hash(m: Machine) -> int:
    """Equal for states with the same sprites, whatever their ids, order, tick or score."""
    total = m.resting_hash
    for i in range(m.resting, m.used):
        total += fingerprint(m, i)
    return total
