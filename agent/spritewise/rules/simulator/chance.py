"""Every random choice of a step.

A machine either draws from its own generator, or is *guided*: then each choice is the one that
best fits the frame that was really seen next, among those that the rules allow.
"""

import numpy as np

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import (
    DOWN,
    DREW_BIRTH,
    DREW_DIRECTION,
    LEFT,
    NONE,
    NOWHERE,
    RIGHT,
    UP,
    Machine,
)

# For each set of facings: how many it has, and the facings themselves at three bits each.
_SETS = [[facing for facing in (UP, LEFT, DOWN, RIGHT) if bits >> facing & 1] for bits in range(32)]
_OPTIONS = np.array([len(facings) for facings in _SETS])
_FACINGS = np.array([sum(facing << 3 * k for k, facing in enumerate(facings)) for facings in _SETS])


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
def _next_digit(m: Machine, i: int, options: int) -> int:
    """In a guided step, how many of the likelier ``options`` sprite ``i`` passes over in this draw."""
    hint = m.hints[m.hints[i].owner]
    hint.drew |= DREW_DIRECTION
    digit = hint.digits % options
    hint.digits //= options
    return digit


@kernel
def happens(m: Machine, i: int, prob: float) -> bool:
    """Whether something with probability ``prob`` happens to sprite ``i``."""
    if prob >= 1 or prob <= 0:
        return prob >= 1
    m.draws += 1
    if m.guided:
        return _next_digit(m, i, 2) == 0
    return below(m, 1 << 30) < prob * (1 << 30)


@kernel
def choose_direction(m: Machine, i: int, allowed: int) -> int:
    """One of the facings whose bits are set in ``allowed``, for sprite ``i``."""
    options, choice = _OPTIONS[allowed], 0
    if options > 1:
        m.draws += 1
        if m.guided:
            hint, sprite = m.hints[i], m.sprites[i]
            likeliest = heading(hint.x - sprite.x, hint.y - sprite.y) or sprite.facing or UP
            choice = (_OPTIONS[allowed & (1 << likeliest) - 1] + _next_digit(m, i, options)) % options
        else:
            choice = below(m, options)
    return _FACINGS[allowed] >> 3 * choice & 7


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
def is_born(m: Machine, i: int, kind: int, x: int, y: int, prob: float) -> bool:
    """Whether sprite ``i`` gives a birth that has probability ``prob``."""
    if prob >= 1 or prob <= 0:
        return prob >= 1
    m.draws += 1
    if m.guided:
        # A sprite that dies in the tick of its birth is in no frame, so what was seen may mislead.
        hint = m.hints[m.hints[i].owner]
        hint.drew |= DREW_BIRTH
        flipped = hint.bits & 1 != 0
        hint.bits >>= 1
        return (seen_birth(m, kind, x, y) != NONE) != flipped
    return below(m, 1 << 30) < prob * (1 << 30)
