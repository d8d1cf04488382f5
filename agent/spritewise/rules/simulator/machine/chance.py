"""Every random choice of a step.

A machine either draws from its own generator, or is *guided*: then each choice is the one that
best fits the frame that was really seen next, among those that the rules allow, and ``surprise`` adds up
how unlikely those choices were.
"""

import math

import numpy as np

from spritewise.rules.ontology.primitives import DOWN, LEFT, NOWHERE, RIGHT, UP
from spritewise.rules.simulator.kernel import kernel, lowest_bit
from spritewise.rules.simulator.machine.cells import column_at, row_at
from spritewise.rules.simulator.machine.layout import DREW_BIRTH, DREW_DIRECTION, NONE, Machine
from spritewise.rules.simulator.machine.state import UNDECIDED

# For each set of facings: how many it has, and the facings themselves at three bits each.
_SETS = [[facing for facing in (UP, LEFT, DOWN, RIGHT) if bits >> facing & 1] for bits in range(32)]
_OPTIONS = np.array([len(facings) for facings in _SETS])
_FACINGS = np.array([sum(facing << 3 * k for k, facing in enumerate(facings)) for facings in _SETS])
_PUNCTUAL = 0.98
"""The share of ticks in which a mover with its own pace does as that pace says."""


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
def _paid_for(m: Machine, happened: bool, prob: float) -> bool:
    m.surprise -= math.log(prob if happened else 1 - prob)
    return happened


@kernel
def happens(m: Machine, i: int, prob: float) -> bool:
    """Whether something with probability ``prob`` happens to sprite ``i``."""
    if prob >= 1 or prob <= 0:
        return prob >= 1
    m.draws += 1
    if m.guided:
        return _paid_for(m, _next_digit(m, i, 2) == 0, prob)
    return below(m, 1 << 30) < prob * (1 << 30)


@kernel
def keeps_time(m: Machine, i: int) -> bool:
    """Whether sprite ``i`` keeps to its pace in this tick. Only a guided step may find that it did not."""
    return not m.guided or _paid_for(m, _next_digit(m, i, 2) == 0, _PUNCTUAL)


@kernel
def choose(m: Machine, i: int, options: int) -> int:
    """A number below ``options``, for sprite ``i``."""
    if options < 2:
        return 0
    m.draws += 1
    if m.guided:
        m.surprise += math.log(options)
        return _next_digit(m, i, options)
    return below(m, options)


@kernel
def choose_direction(m: Machine, i: int, allowed: int) -> int:
    """One of the facings whose bits are set in ``allowed``, for sprite ``i``."""
    options, choice = _OPTIONS[allowed], 0
    if options > 1:
        m.draws += 1
        if m.guided:
            m.surprise += math.log(options)
            hint, sprite = m.hints[i], m.sprites[i]
            likeliest = (
                heading(hint.x - sprite.x, hint.y - sprite.y)
                or sprite.course % UNDECIDED
                or sprite.facing
                or UP
            )
            choice = (_OPTIONS[allowed & (1 << likeliest) - 1] + _next_digit(m, i, options)) % options
        else:
            choice = below(m, options)
    return _FACINGS[allowed] >> 3 * choice & 7


@kernel
def nearest_birth(m: Machine, kind: int, x: int, y: int, reach: int) -> int:
    """The nearest unclaimed birth of ``kind`` in reach, or NONE. With no kind, any that is elsewhere."""
    best = NONE
    left, right = column_at(m, x - reach), column_at(m, x + reach)
    for row in range(row_at(m, y - reach), row_at(m, y + reach) + 1 if m.n_births else 0):
        for cell in range(row * m.columns + left, row * m.columns + right + 1):
            b = m.first_birth[cell]
            while b != NONE:
                birth = m.births[b]
                distance = abs(birth.x - x) + abs(birth.y - y)
                fits = distance > 0 if kind == NONE else birth.kind == kind and not birth.claimed
                if fits and (distance < reach or (distance == reach and (best == NONE or b < best))):
                    best, reach = b, distance
                b = birth.next
    return best


@kernel
def seen_birth(m: Machine, kind: int, x: int, y: int) -> int:
    """The nearest unclaimed birth that a sprite of ``kind`` made at (x, y) could account for, or NONE."""
    return nearest_birth(m, kind, x, y, m.step[kind] * (m.classes[kind].drifts == 0))


@kernel
def is_born(m: Machine, i: int, kind: int, x: int, y: int, prob: float) -> bool:
    """Whether sprite ``i`` gives a birth that has probability ``prob``."""
    if prob >= 1 or prob <= 0:
        return prob >= 1
    m.draws += 1
    if m.guided:
        # A sprite that dies in the tick of its birth is in no frame, so an unseen birth may be real.
        hint = m.hints[m.hints[i].owner]
        hint.drew |= DREW_BIRTH
        flipped = hint.bits & 1 != 0
        hint.bits >>= 1
        born = (kind != NONE and seen_birth(m, kind, x, y) != NONE) != flipped
        m.birth_surprise -= math.log(prob if born else 1 - prob)
        return _paid_for(m, born, prob)
    return below(m, 1 << 30) < prob * (1 << 30)


@kernel
def seen_class(m: Machine, classes: int, x: int, y: int) -> int:
    """In a guided step, one of ``classes`` that was seen to be born at (x, y). Otherwise NONE."""
    while m.guided and classes:
        kind = lowest_bit(classes)
        if seen_birth(m, kind, x, y) != NONE:
            return kind
        classes &= classes - 1
    return NONE
