"""What sprites do on their own in a tick: move, fire, spawn and expire."""

from spritewise.rules.simulator.chance import choose_direction, happens, is_born
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import (
    ANY_DIRECTION,
    CHASE,
    CHASE_OR_FLEE,
    CRUISE,
    DOWN,
    DX,
    DY,
    FIRED,
    FLEE,
    FLY,
    FRESH,
    LEFT,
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
from spritewise.rules.simulator.sprites import create, gather, held, kill, population, set_held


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
def directions_by(m: Machine, i: int, classes: int, fleeing: bool) -> int:
    """The facings that bring sprite ``i`` nearer to (or further from) the nearest of ``classes``."""
    s = m.sprites[i]
    allowed, nearest = 0, 1 << 40
    for k in range(gather(m, classes)):
        target = m.sprites[m.found[k]]
        dx, dy = target.x - s.x, target.y - s.y
        if abs(dx) + abs(dy) < nearest:
            allowed, nearest = 0, abs(dx) + abs(dy)
        if abs(dx) + abs(dy) == nearest:
            nearer = (dy < 0) << UP | (dx < 0) << LEFT | (dy > 0) << DOWN | (dx > 0) << RIGHT
            allowed |= ANY_DIRECTION ^ nearer if fleeing else nearer
    return allowed or ANY_DIRECTION


@kernel
def _roam(m: Machine, i: int) -> None:
    """A step at random, towards a target or away from it."""
    if not _is_ready(m, i):
        _advance(m, i, NOWHERE)
        return
    traits = m.classes[m.sprites[i].kind]
    classes, fleeing = traits.targets, traits.drive == FLEE
    aims = traits.drive == CHASE or fleeing
    if traits.drive == CHASE_OR_FLEE and not happens(m, i, traits.epsilon):
        lead = population(m, traits.targets) - population(m, traits.threats)
        aims, fleeing = lead != 0, lead < 0
        if fleeing:
            classes = traits.threats
    allowed = directions_by(m, i, classes, fleeing) if aims else ANY_DIRECTION
    _advance(m, i, choose_direction(m, i, allowed))


@kernel
def _spawn(m: Machine, i: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    if m.tick % traits.cooldown or not is_born(m, traits.child, s.x, s.y, traits.prob):
        return
    j = create(m, traits.child, s.x, s.y)
    if j == NONE:
        return
    m.sprites[j].facing = traits.child_facing or m.sprites[j].facing or s.facing
    m.sprites[j].row = s.kind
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
            j = create(m, traits.child, x, y) if is_born(m, traits.child, x, y, traits.prob) else NONE
            if j != NONE:
                m.sprites[j].row = s.kind


@kernel
def _fire(m: Machine, i: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    stock = held(m, i, traits.ammo)
    if traits.ammo != NONE and stock <= traits.min_ammo:
        return
    aim = s.facing if traits.drive == TURN else NOWHERE
    j = create(m, traits.child, s.x + DX[aim] * m.block, s.y + DY[aim] * m.block)
    if j == NONE:
        return
    shot = m.sprites[j]
    shot.flags |= FIRED
    shot.row = m.n_classes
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
        s.flags &= ~FRESH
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
        _roam(m, i)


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
    i = m.resting
    while i < m.used:
        s = m.sprites[i]
        traits = m.classes[s.kind]
        if not traits.inert and traits.drive < WALK and (i < old or s.kind < s.row):
            _update(m, i)
        i += 1
