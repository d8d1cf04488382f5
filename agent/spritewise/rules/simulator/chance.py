"""Every random choice of a step.

A machine either draws from its own generator, or is *guided*: then each choice is the one that
best fits the frame that was really seen next, among those that the rules allow.
"""

import numpy as np

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import DOWN, LEFT, NONE, NOWHERE, RIGHT, UP, Machine


@kernel
def mix(value: int) -> int:
    """Scramble 64 bits (the SplitMix64 finaliser)."""
    z = np.uint64(value)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ (z >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def below(m: Machine, bound: int) -> int:
    """A uniform draw from 0 to ``bound`` - 1, for bounds below 2**31."""
    m.random += 0x1E3779B97F4A7C15
    return ((mix(m.random) & 0xFFFFFFFF) * bound) >> 32


@kernel
def heading(dx: int, dy: int) -> int:
    """The facing nearest to a displacement."""
    if abs(dx) > abs(dy):
        return RIGHT if dx > 0 else LEFT
    if dy == 0:
        return NOWHERE
    return DOWN if dy > 0 else UP


@kernel
def happens(m: Machine, i: int, prob: float) -> bool:
    """Whether something with probability ``prob`` happens to sprite ``i``."""
    if prob >= 1 or prob <= 0:
        return prob >= 1
    m.draws += 1
    if m.guided:
        m.hints[i].drew = 1
        return m.hints[i].attempt % 2 == 0
    return below(m, 1 << 30) < prob * (1 << 30)


@kernel
def choose_direction(m: Machine, i: int, allowed: int) -> int:
    """One of the facings whose bits are set in ``allowed``, for sprite ``i``."""
    options = (allowed >> UP & 1) + (allowed >> LEFT & 1) + (allowed >> DOWN & 1) + (allowed >> RIGHT & 1)
    direction, skip = UP, 0
    if options > 1:
        m.draws += 1
        if m.guided:
            hint, sprite = m.hints[i], m.sprites[i]
            hint.drew = 1
            direction = heading(hint.x - sprite.x, hint.y - sprite.y) or sprite.facing or UP
            skip = hint.attempt % options
        else:
            skip = below(m, options)
    while skip or not allowed >> direction & 1:
        skip -= allowed >> direction & 1
        direction = direction % 4 + 1
    return direction


@kernel
def seen_birth(m: Machine, kind: int, x: int, y: int) -> int:
    """The nearest unclaimed birth that a sprite of ``kind`` made at (x, y) could account for, or NONE."""
    best, reach = NONE, m.step[kind] * (m.classes[kind].oriented == 0)
    for b in range(m.n_births):
        birth = m.births[b]
        distance = abs(birth.x - x) + abs(birth.y - y)
        if birth.kind == kind and not birth.claimed and distance <= reach:
            best, reach = b, distance - 1
    return best


@kernel
def is_born(m: Machine, kind: int, x: int, y: int, prob: float) -> bool:
    """Whether a birth with probability ``prob`` takes place."""
    if prob >= 1 or prob <= 0:
        return prob >= 1
    m.draws += 1
    if m.guided:
        return seen_birth(m, kind, x, y) != NONE
    return below(m, 1 << 30) < prob * (1 << 30)
