"""What sprites do on their own in a tick: move, fire, spawn and expire."""

from spritewise.rules.simulator.chance import choose_direction, happens, is_born
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import (
    ANY_DIRECTION,
    CHASE,
    CHASE_OR_FLEE,
    CRUISE,
    DX,
    DY,
    FIRED,
    FLEE,
    FLY,
    FRESH,
    NONE,
    NOWHERE,
    RIGHT,
    SLIDE,
    STILL,
    STRAIGHT,
    TURN,
    UNDRAWN,
    UP,
    USE,
    VEER,
    WALK,
    Machine,
)
from spritewise.rules.simulator.order import note_maker
from spritewise.rules.simulator.pursuit import directions_among, line_up
from spritewise.rules.simulator.sprites import create, held, highest_class, kill, population, set_held


@kernel
def _is_ready(m: Machine, i: int) -> bool:
    return m.sprites[i].wait + 1 >= m.classes[m.sprites[i].kind].cooldown


@kernel
def _advance(m: Machine, i: int, direction: int) -> bool:
    """Spend the sprite's tick: on a step, if it has a direction and its cooldown allows, or on waiting."""
    s = m.sprites[i]
    if not _is_ready(m, i):
        s.wait += 1
        return False
    if direction == NOWHERE:
        return False
    s.x += DX[direction] * m.step[s.kind]
    s.y += DY[direction] * m.step[s.kind]
    s.wait = 0
    return True


@kernel
def _go_straight(m: Machine, i: int) -> None:
    s = m.sprites[i]
    if s.flags & FRESH:
        s.flags &= ~FRESH
        _advance(m, i, NOWHERE)
        return
    if s.flags & UNDRAWN and _is_ready(m, i):
        s.flags &= ~UNDRAWN
        s.facing = choose_direction(m, i, ANY_DIRECTION)
    _advance(m, i, s.facing)


@kernel
def _wander(m: Machine, i: int) -> None:
    _advance(m, i, choose_direction(m, i, ANY_DIRECTION) if _is_ready(m, i) else NOWHERE)


@kernel
def _hunt(m: Machine, kind: int, hunters: int) -> None:
    """Step the sprites of one class, of the first ``hunters`` in ``m.hunters``, to or from their targets."""
    traits = m.classes[kind]
    classes, fleeing, epsilon = traits.targets, traits.drive == FLEE, 0.0
    if traits.drive == CHASE_OR_FLEE:
        lead = population(m, traits.targets) - population(m, traits.threats)
        classes = traits.targets if lead > 0 else traits.threats if lead < 0 else 0
        # A random step can go any way, so a guided one need try nothing else.
        fleeing, epsilon = lead < 0, 1.0 if m.guided and traits.epsilon else traits.epsilon
    targets = line_up(m, classes, kind)
    for k in range(hunters):
        i = m.hunters[k]
        if m.sprites[i].kind == kind:
            allowed = ANY_DIRECTION if happens(m, i, epsilon) else directions_among(m, i, targets, fleeing)
            _advance(m, i, choose_direction(m, i, allowed))


@kernel
def _bear(m: Machine, i: int, x: int, y: int) -> int:
    """Make a child of sprite ``i``, and give its slot or NONE."""
    j = create(m, m.classes[m.sprites[i].kind].child, x, y)
    if j != NONE:
        m.sprites[j].row = m.n_classes if i == m.avatar else m.sprites[i].kind
        if m.recording:
            note_maker(m, j, i)
        if m.guided:
            m.hints[j].owner = m.hints[i].owner
    return j


@kernel
def _spawn(m: Machine, i: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    if traits.cooldown > 1 and m.tick % traits.cooldown:
        return
    j = _bear(m, i, s.x, s.y) if is_born(m, i, traits.child, s.x, s.y, traits.prob) else NONE
    if j == NONE:
        return
    child = m.sprites[j]
    if m.guided and traits.drive == VEER and not (traits.child_facing or child.facing):
        child.flags |= UNDRAWN  # Its maker's turns do not show, so neither does the facing it takes.
    child.facing = traits.child_facing or child.facing or s.facing
    if traits.total:
        s.count += 1
        if s.count >= traits.total:
            kill(m, i)


@kernel
def _veer(m: Machine, i: int) -> None:
    """A random turn or step, then a bomber's spawn and step."""
    s = m.sprites[i]
    direction = choose_direction(m, i, ANY_DIRECTION)
    turns = m.classes[s.kind].turns_first and direction != s.facing
    if turns:
        s.facing = direction
    stepped = not turns and _is_ready(m, i) and _advance(m, i, direction)
    if m.classes[s.kind].child != NONE:
        _spawn(m, i)
    if stepped:
        s.flags &= ~FRESH
    else:
        _go_straight(m, i)


@kernel
def _age(m: Machine, i: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    if s.count > traits.lifetime:
        kill(m, i)
    s.count += 1
    if traits.spreads and s.count == 2 and traits.child != NONE:
        for direction in range(UP, RIGHT + 1):
            x, y = s.x + DX[direction] * m.block, s.y + DY[direction] * m.block
            if is_born(m, i, traits.child, x, y, traits.prob):
                _bear(m, i, x, y)


@kernel
def _fire(m: Machine, i: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    stock = held(m, i, traits.ammo)
    if traits.ammo != NONE and stock <= traits.min_ammo:
        return
    aim = s.facing if traits.drive == TURN else NOWHERE
    j = _bear(m, i, s.x + DX[aim] * m.block, s.y + DY[aim] * m.block)
    if j == NONE:
        return
    shot = m.sprites[j]
    shot.flags |= FIRED
    if aim and m.classes[shot.kind].oriented:
        shot.facing = aim
        shot.flags &= ~UNDRAWN
    if traits.ammo != NONE:
        set_held(m, i, traits.ammo, max(stock - traits.ammo_cost, 0))


@kernel
def _obey(m: Machine, i: int, action: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    direction = NOWHERE if action == USE or (traits.drive == SLIDE and DY[action]) else action
    if traits.drive == CRUISE and direction:
        s.facing = direction
    if traits.drive == FLY or traits.drive == CRUISE:
        _go_straight(m, i)
    elif traits.drive == TURN and traits.turns_first and direction and direction != s.facing:
        s.facing = direction
        _advance(m, i, NOWHERE)
    elif _advance(m, i, direction) and traits.drive == TURN:
        s.facing = direction
    if action == USE:
        _fire(m, i)


@kernel
def _update(m: Machine, i: int) -> None:
    traits = m.classes[m.sprites[i].kind]
    if traits.drive == VEER:
        _veer(m, i)
        return
    if traits.lifetime != NONE:
        _age(m, i)
    elif traits.child != NONE:
        _spawn(m, i)
    if traits.drive == STRAIGHT:
        _go_straight(m, i)
    elif traits.drive != STILL:
        _wander(m, i)


@kernel
def move_all(m: Machine, action: int) -> None:
    """The avatar acts, then every other live sprite.

    The framework updates the last declared class first, so a newborn has its first update at once
    only if its class comes before its maker's. Until then its ``row`` holds the maker's class.
    """
    old = m.used
    for i in range(m.resting, old):
        s = m.sprites[i]
        s.last_x, s.last_y = s.x, s.y
    if m.avatar != NONE:
        _obey(m, m.avatar, action)
    i, hunters, hunting = m.resting, 0, 0
    while i < m.used:
        s = m.sprites[i]
        traits = m.classes[s.kind]
        if not traits.inert and traits.drive < WALK and (i < old or s.kind < s.row):
            if traits.drive >= CHASE and _is_ready(m, i):
                m.hunters[hunters] = i
                hunters += 1
                hunting |= 1 << s.kind
            else:
                _update(m, i)
        i += 1
    # Only hunters look at other sprites, so only they need keep to the framework's order.
    while hunting:
        kind = highest_class(hunting)
        hunting ^= 1 << kind
        _hunt(m, kind, hunters)
