"""The sprite table: counting, finding, creating, killing and removing sprites, and their resources."""

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from spritewise.rules.simulator.chance import mix, seen_birth
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import (
    FLY,
    FRESH,
    HOLDS,
    KILLED,
    MAX_SPRITES,
    NONE,
    STRAIGHT,
    UNDRAWN,
    VEER,
    Machine,
)


@kernel
def highest_class(classes: int) -> int:
    return 63 - leading_zeros(classes)


@kernel
def population(m: Machine, classes: int) -> int:
    total = 0
    while classes:
        total += m.census[trailing_zeros(classes)]
        classes &= classes - 1
    return total


@kernel
def is_present(m: Machine, i: int) -> bool:
    """Whether resting slot ``i`` still holds its sprite."""
    return m.present[i >> 6] >> (i & 63) & 1 != 0


@kernel
def gather(m: Machine, classes: int) -> int:
    """List the sprites of ``classes`` in ``m.found``, and give their number."""
    n = live = 0
    left = classes
    while left:
        kind = trailing_zeros(left)
        left &= left - 1
        live += m.census[kind] - m.resting_census[kind]
        for i in range(m.class_start[kind], m.class_start[kind + 1]):
            if is_present(m, i):
                m.found[n] = i
                n += 1
    if live == 1 and m.avatar != NONE and classes >> m.sprites[m.avatar].kind & 1:
        m.found[n] = m.avatar
        return n + 1
    for i in range(m.resting, m.used if live else 0):
        if classes >> m.sprites[i].kind & 1:
            m.found[n] = i
            n += 1
    return n


@kernel
def held(m: Machine, i: int, resource: int) -> int:
    return m.stock[i, resource] if resource != NONE and m.sprites[i].flags & HOLDS else 0


@kernel
def set_held(m: Machine, i: int, resource: int, amount: int) -> None:
    if not m.sprites[i].flags & HOLDS:
        m.sprites[i].flags |= HOLDS
        for slot in range(m.n_resources):
            m.stock[i, slot] = 0
    m.stock[i, resource] = amount


@kernel
def copy_stock(m: Machine, source: int, target: int) -> None:
    if m.sprites[source].flags & HOLDS:
        m.sprites[target].flags |= HOLDS
        for slot in range(m.n_resources):
            m.stock[target, slot] = m.stock[source, slot]


@kernel
def fingerprint(m: Machine, i: int) -> int:
    """A hash of all that can affect the sprite's future. Its id cannot."""
    s = m.sprites[i]
    hidden = s.kind | s.facing << 6 | (s.flags & (FRESH | UNDRAWN)) << 9 | s.wait << 11 | s.count << 23
    value = (hidden << 28) + s.x * 16411 + s.y
    if s.flags & HOLDS:
        for slot in range(m.n_resources):
            value += m.stock[i, slot] * mix(slot + 1)
    return mix(value)


@kernel
def starting_flags(m: Machine, kind: int) -> int:
    traits = m.classes[kind]
    pauses = traits.drive == STRAIGHT or traits.drive == VEER or traits.drive >= FLY
    return FRESH * pauses | UNDRAWN * traits.drawn


@kernel
def create(m: Machine, kind: int, x: int, y: int) -> int:
    """Add a live sprite and give its slot, or NONE if a singleton or a full table forbids it."""
    if kind == NONE or population(m, m.classes[kind].family):
        return NONE
    if m.used == MAX_SPRITES:
        m.overflowed = 1
        return NONE
    i = m.used
    s = m.sprites[i]
    s.id, s.kind, s.facing, s.flags = m.next_id, kind, m.classes[kind].facing, starting_flags(m, kind)
    s.x = s.last_x = x
    s.y = s.last_y = y
    s.wait = s.count = s.touching = 0
    m.used += 1
    m.next_id += 1
    m.census[kind] += 1
    if m.guided:
        hint = m.hints[i]
        hint.x, hint.y, hint.owner, hint.digits, hint.bits = x, y, i, 0, 0
        b = seen_birth(m, kind, x, y)
        if b != NONE:
            hint.x, hint.y = m.births[b].x, m.births[b].y
            m.births[b].claimed = 1
    return i


@kernel
def kill(m: Machine, i: int) -> None:
    """Mark a sprite for removal at the end of the tick."""
    if not m.sprites[i].flags & KILLED:
        m.sprites[i].flags |= KILLED
        m.killed[m.n_killed] = i
        m.n_killed += 1


@kernel
def toggle_resting(m: Machine, i: int) -> None:
    """Take the sprite of resting slot ``i`` out of the game, or put it back."""
    change = -1 if is_present(m, i) else 1
    m.present[i >> 6] ^= 1 << (i & 63)
    m.census[m.sprites[i].kind] += change
    m.resting_census[m.sprites[i].kind] += change
    m.resting_hash += change * fingerprint(m, i)


@kernel
def remove_killed(m: Machine) -> None:
    gap = m.used
    for k in range(m.n_killed):
        i = m.killed[k]
        if i >= m.resting:
            gap = min(gap, i)
        else:
            m.sprites[i].flags &= ~KILLED
            if is_present(m, i):
                toggle_resting(m, i)
    m.n_killed = 0
    for i in range(gap, m.used):
        dead = m.sprites[i].flags & KILLED
        if m.avatar == i:
            m.avatar = NONE if dead else gap
        if dead:
            m.census[m.sprites[i].kind] -= 1
        else:
            m.sprites[gap] = m.sprites[i]
            copy_stock(m, i, gap)
            gap += 1
    m.used = gap
