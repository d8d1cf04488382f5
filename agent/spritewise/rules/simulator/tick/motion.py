"""What sprites do on their own in a tick: move, fire, spawn and expire."""

import math
from typing import Any

import numpy as np

from spritewise.rules.ontology.primitives import (
    ANY_DIRECTION,
    CONTROL_STEPS,
    NOWHERE,
    RIGHT,
    UP,
    USE,
    WEAPON_KEYS,
    Control,
    Drive,
    Spawner,
)
from spritewise.rules.simulator.kernel import kernel, rare
from spritewise.rules.simulator.machine.chance import choose, choose_direction, is_born, seen_class
from spritewise.rules.simulator.machine.layout import (
    CONTROLS_A_WORD,
    DX,
    DY,
    MAX_CLASSES,
    NONE,
    SPENT,
    Machine,
)
from spritewise.rules.simulator.machine.order import SLOT, sort, turn_in_family
from spritewise.rules.simulator.machine.sprites import (
    create,
    face,
    facing_of,
    held,
    is_aimless,
    is_oriented,
    kill,
    set_held,
)
from spritewise.rules.simulator.machine.state import FIRED, FRESH, UNDRAWN
from spritewise.rules.simulator.tick.steering import steer
from spritewise.rules.simulator.tick.steps import count_tick, drift, go, may_step, spend_step

_WEAPON_OF_KEY = np.array([NONE, *np.argsort(WEAPON_KEYS)])
_CONTROL_STEPS, _FORWARD = np.array(CONTROL_STEPS), int(Control.FORWARD)


@kernel
def _add_to_updates(m: Machine, i: int) -> None:
    """Add a live sprite to its class's update list."""
    s = m.sprites[i]
    s.next, m.newest[s.kind] = m.newest[s.kind], i


@rare
def _create_child(m: Machine, i: int, kind: int, x: int, y: int) -> int:
    """Give the slot of a new child of ``i``, or NONE. It is updated if its class's turn is to come."""
    j = create(m, kind, x, y, False)
    if j != NONE:
        traits = m.classes[kind]
        if traits.rank < m.turn and traits.driven and traits.drive < Drive.WALK:
            if traits.inert:
                m.sprites[j].marks &= ~SPENT
            else:
                _add_to_updates(m, j)
        if m.guided:
            m.hints[j].owner = m.hints[i].owner
        m.lined = NONE
    return j


@kernel
def brood_of(m: Machine, i: int) -> int:
    """What a spawner makes now, as a list of six bits an entry."""
    restocked = held(m, i, m.brood)
    return restocked - 1 if restocked else m.classes[m.sprites[i].kind].children


@kernel
def _spawn(m: Machine, i: int, traits: Any) -> None:
    s = m.sprites[i]
    if traits.cooldown > 1:
        if m.phases_spawners and s.flags & FRESH and m.tick % traits.cooldown:
            set_held(m, i, m.phase, m.tick % traits.cooldown)
        if np.uint32(m.tick + held(m, i, m.phase)) % np.uint32(traits.cooldown):
            return
    brood, count = brood_of(m, i), traits.n_children
    if traits.spawner == Spawner.LOTTERY:
        seen = seen_class(m, (1 << m.n_classes) - 1 if held(m, i, m.brood) else traits.offspring, s.x, s.y)
        m.surprise += math.log(count) * (seen != NONE)
        brood, count = brood >> 6 * choose(m, i, count) if seen == NONE else seen, 1
    if not is_born(m, i, brood & 63, s.x, s.y, traits.prob):
        return
    for k in range(count):
        j = _create_child(m, i, brood >> 6 * k & 63, s.x, s.y)
        if j == NONE:
            continue
        s.count += traits.total > 0
        if traits.child_facing:
            face(m, j, traits.child_facing)
        elif is_aimless(m, j) and m.guided and traits.drive == Drive.VEER and traits.turns_first:
            m.sprites[j].flags |= UNDRAWN  # It takes its spawner's facing, which frames do not show.
        elif is_aimless(m, j):
            face(m, j, facing_of(m, i))


@rare
def _spread(m: Machine, i: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    for direction in range(UP, RIGHT + 1):
        x, y = s.last_x + DX[direction] * m.block, s.last_y + DY[direction] * m.block
        if is_born(m, i, traits.child, x, y, traits.prob):
            _create_child(m, i, traits.child, x, y)


@kernel
def _update(m: Machine, i: int, traits: Any) -> None:
    s = m.sprites[i]
    count_tick(m, i, traits)
    if traits.drive == Drive.VEER:
        surprise = m.surprise
        if not go(m, i, traits, choose_direction(m, i, ANY_DIRECTION)):
            m.surprise = surprise  # No frame shows what it drew.
    if traits.n_children and traits.spawner != Spawner.SPREAD:
        _spawn(m, i, traits)
        if 0 < traits.total <= s.count:
            kill(m, i)
    if traits.drifts:
        drift(m, i, traits)
    s.flags &= ~FRESH
    if traits.lifespan:
        s.age += 1
        if s.age >= traits.lifespan:
            kill(m, i)
        if traits.spawner == Spawner.SPREAD and s.age == 2:
            _spread(m, i)
    if traits.drive == Drive.WANDER or traits.drive > Drive.VEER:
        go(m, i, traits, steer(m, i, traits))


@rare
def _fire(m: Machine, i: int, weapon: int) -> bool:
    """Gives whether there was ammunition for it."""
    s = m.sprites[i]
    traits = m.classes[s.kind]
    ammo = traits.ammos >> 6 * weapon & 63 if weapon < traits.n_ammos else NONE
    if ammo != NONE and held(m, i, ammo) <= traits.min_ammo:
        return False
    aim = s.facing if traits.aims else NOWHERE
    j = _create_child(
        m, i, traits.children >> 6 * weapon & 63, s.x + DX[aim] * m.block, s.y + DY[aim] * m.block
    )
    if j != NONE:
        m.sprites[j].flags |= FIRED
        if traits.aims and is_oriented(m, j):
            face(m, j, aim)
        if ammo != NONE:
            set_held(m, i, ammo, held(m, i, ammo) - traits.ammo_cost)
    return True


@rare
def _control(m: Machine, i: int, action: int) -> int:
    """Apply an action after USE. If that is a step to one side, it is left to be taken, and is given."""
    s, at = m.sprites[i], action - USE - 1
    traits = m.classes[s.kind]
    word = traits.first_controls if at < CONTROLS_A_WORD else traits.later_controls
    control = word >> 4 * (at % CONTROLS_A_WORD) & 15
    if control <= RIGHT:
        return int(control)
    if control == _FORWARD:
        return int(s.facing)
    if control > _FORWARD:
        s.facing = (s.facing - 1 + control - _FORWARD) % RIGHT + 1
    elif may_step(m, i):
        back = control == _FORWARD - 1
        s.x += (-DX[s.facing] if back else _CONTROL_STEPS[control, 0]) * m.block
        s.y += (-DY[s.facing] if back else _CONTROL_STEPS[control, 1]) * m.block
        spend_step(m, i)
    return NOWHERE


@kernel
def _apply_action(m: Machine, i: int, action: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    action = action if traits.actions >> action & 1 else NOWHERE
    count_tick(m, i, traits)
    direction = action if action < USE else NOWHERE if action == USE else _control(m, i, action)
    if traits.drive >= Drive.FLY:
        square = DX[direction] * DX[s.facing] + DY[direction] * DY[s.facing] == 0
        if direction and (traits.drive == Drive.CRUISE or (traits.drive == Drive.SWERVE and square)):
            s.facing = direction
        if traits.drifts:
            drift(m, i, traits)
        s.flags &= ~FRESH
    elif traits.drive != Drive.STAND and go(m, i, traits, direction) and traits.drive == Drive.TURN:
        s.facing = direction
    if traits.spawner == Spawner.TRAIL and max(abs(s.x - s.last_x), abs(s.y - s.last_y)) >= m.block:
        _create_child(m, i, traits.child, s.last_x, s.last_y)
    keyed = traits.spawner == Spawner.KEYS
    for weapon in range(traits.n_children if keyed or action == USE else 0):
        if (not keyed or weapon == _WEAPON_OF_KEY[action]) and _fire(m, i, weapon):
            break


@rare
def _in_order(m: Machine, i: int) -> int:
    """Sort the list of live sprites that starts at ``i`` into the framework's order. Gives its new start."""
    n = 0
    while i != NONE:
        m.firsts[n], i = turn_in_family(m, i), m.sprites[i].next
        n += 1
    sort(m.firsts, n)
    for k in range(n - 1, -1, -1):
        m.sprites[m.firsts[k] & SLOT].next, i = i, m.firsts[k] & SLOT
    return i


@kernel
def move_all(m: Machine, action: int) -> None:
    """The avatar acts, and then the other classes from the last declared to the first."""
    updated = m.updated
    for i in range(m.used - 1, m.resting - 1, -1):
        s = m.sprites[i]
        s.last_x, s.last_y, s.marks = s.x, s.y, 0
        if updated >> s.kind & 1:
            _add_to_updates(m, i)
    m.turn = MAX_CLASSES
    if m.avatar != NONE:
        _apply_action(m, m.avatar, action)
    for k in range(m.n_active):
        kind = m.active[k]
        i = m.newest[kind]
        if i == NONE:
            continue
        m.newest[kind], m.turn, m.lined = NONE, m.classes[kind].rank, NONE
        # A search skips the sort: the order seldom affects more than ids.
        i = _in_order(m, i) if m.recording else i
        while i != NONE:
            _update(m, i, m.classes[kind])
            i = m.sprites[i].next
