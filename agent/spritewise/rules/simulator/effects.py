"""What a rule does to its first sprite ``i``. The second sprite ``j`` is NONE at the screen's edge."""

from typing import Any

from spritewise.rules.simulator import layout
from spritewise.rules.simulator.chance import below, happens, heading, is_born
from spritewise.rules.simulator.grid import move_to, place, wake
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import CARRIED, DX, DY, NONE, NOWHERE, OPPOSITE, UNDRAWN, Machine
from spritewise.rules.simulator.sprites import copy_stock, create, gather, held, kill, set_held

ALTERING = sum(
    1 << effect
    for effect in (
        layout.CHANGE_RESOURCE,
        layout.BOUNCE_FORWARD,
        layout.ATTRACT_GAZE,
        layout.REVERSE_DIRECTION,
        layout.FLIP_DIRECTION,
        layout.WRAP_AROUND,
        layout.TURN_AROUND,
        layout.TELEPORT_TO_EXIT,
        layout.PULL_WITH_IT,
        layout.WALL_STOP,
    )
)
"""The effects whose first sprite must be live."""


@kernel
def _is_oriented(m: Machine, i: int) -> bool:
    return m.sprites[i].facing != NOWHERE or m.classes[m.sprites[i].kind].oriented != 0


@kernel
def _last_direction(m: Machine, i: int) -> int:
    s = m.sprites[i]
    return heading(s.x - s.last_x, s.y - s.last_y)


@kernel
def _step_back(m: Machine, i: int) -> None:
    move_to(m, i, m.sprites[i].last_x, m.sprites[i].last_y)


@kernel
def _kill_if(m: Machine, i: int, condition: bool) -> bool:
    if condition:
        kill(m, i)
    return condition


@kernel
def _spawn_on(m: Machine, i: int, kind: int) -> int:
    new = create(m, kind, m.sprites[i].x, m.sprites[i].y)
    if new != NONE:
        place(m, new)
        if m.guided:
            m.hints[new].owner = m.hints[i].owner
    return new


@kernel
def _transform(m: Machine, i: int, kind: int) -> int:
    new = _spawn_on(m, i, kind)
    if new != NONE:
        old, s = m.sprites[i], m.sprites[new]
        s.last_x, s.last_y = old.last_x, old.last_y
        if m.classes[kind].oriented and s.facing == NOWHERE:
            s.facing = old.facing
        copy_stock(m, i, new)
        if m.avatar == i and m.classes[kind].drive >= layout.WALK:
            m.avatar = new
        if m.guided and m.avatar == new:
            m.hints[new] = m.hints[i]
        kill(m, i)
    return new


@kernel
def _transform_to_singleton(m: Machine, rule: Any, i: int, j: int) -> None:
    if rule.kind == NONE:
        return
    for k in range(gather(m, 1 << rule.kind)):
        _transform(m, m.found[k], rule.other_kind)
    new = _transform(m, i, rule.kind)
    if new != NONE and rule.take_facing:
        m.sprites[new].facing = OPPOSITE[m.sprites[j].facing]


@kernel
def _gain(m: Machine, i: int, resource: int, amount: int) -> None:
    """A change that would pass the cap is dropped whole."""
    if i != NONE and resource != NONE and held(m, i, resource) + amount <= m.resource_cap[resource]:
        set_held(m, i, resource, max(held(m, i, resource) + amount, 0))


@kernel
def _spawn_if_has_more(m: Machine, rule: Any, i: int) -> bool:
    s = m.sprites[i]
    if rule.kind == NONE or held(m, i, rule.resource) < rule.limit:
        return False
    if not is_born(m, i, rule.kind, s.x, s.y, rule.prob):
        return False
    _spawn_on(m, i, rule.kind)
    return True


@kernel
def _shove(m: Machine, i: int, direction: int, pixels: int) -> None:
    move_to(m, i, m.sprites[i].x + DX[direction] * pixels, m.sprites[i].y + DY[direction] * pixels)


@kernel
def _bounce_forward(m: Machine, i: int, j: int) -> None:
    _shove(m, i, _last_direction(m, j), m.step[m.sprites[j].kind] or m.step[m.sprites[i].kind] or m.block)


@kernel
def _pull_with_it(m: Machine, i: int, j: int) -> None:
    if not m.sprites[i].flags & CARRIED:
        m.sprites[i].flags |= CARRIED
        _shove(m, i, _last_direction(m, j), m.step[m.sprites[j].kind])


@kernel
def _attract_gaze(m: Machine, i: int, j: int, prob: float) -> None:
    if _is_oriented(m, i) and _is_oriented(m, j) and happens(m, i, prob):
        m.sprites[i].facing = m.sprites[j].facing
        m.sprites[i].flags &= ~UNDRAWN


@kernel
def _wrap_around(m: Machine, i: int) -> None:
    s = m.sprites[i]
    x = s.x if DX[s.facing] == 0 else 0 if DX[s.facing] > 0 else m.width - m.block
    y = s.y if DY[s.facing] == 0 else 0 if DY[s.facing] > 0 else m.height - m.block
    s.wait = 0
    move_to(m, i, x, y)


@kernel
def _turn_around(m: Machine, i: int) -> None:
    s = m.sprites[i]
    s.facing, s.wait = OPPOSITE[s.facing], 0
    move_to(m, i, s.last_x, s.last_y + 2 * (m.step[s.kind] or m.block))


@kernel
def _teleport_to_exit(m: Machine, i: int, j: int) -> None:
    exits = gather(m, m.classes[m.sprites[j].kind].targets)
    if exits == 0:
        kill(m, i)
        return
    m.draws += exits > 1
    chosen = m.sprites[m.found[below(m, exits)]]
    for k in range(exits if m.guided else 0):
        other = m.sprites[m.found[k]]
        if other.x == m.hints[i].x and other.y == m.hints[i].y:
            chosen = other
    s = m.sprites[i]
    s.wait = 0
    if chosen.facing != NOWHERE and _is_oriented(m, i):
        s.facing = chosen.facing
    move_to(m, i, chosen.x, chosen.y)


@kernel
def _wall_stop(m: Machine, i: int) -> None:
    m.sprites[i].facing = NOWHERE
    _step_back(m, i)


@kernel
def _comes_from_above(m: Machine, i: int, j: int) -> bool:
    return m.sprites[j].last_y < m.sprites[i].last_y and m.sprites[j].y > m.sprites[j].last_y


@kernel
def _apply_between(m: Machine, rule: Any, i: int, j: int) -> bool:
    """The effects that need a second sprite."""
    effect = rule.effect
    if effect == layout.KILL_IF_OTHER_HAS_MORE:
        return _kill_if(m, i, held(m, j, rule.resource) >= rule.limit)
    if effect == layout.KILL_IF_FROM_ABOVE:
        _kill_if(m, i, _comes_from_above(m, i, j))
    elif effect == layout.COLLECT_RESOURCE:
        traits = m.classes[m.sprites[i].kind]
        _gain(m, wake(m, j), traits.resource, traits.value)
    elif effect == layout.BOUNCE_FORWARD:
        _bounce_forward(m, i, j)
    elif effect == layout.PULL_WITH_IT:
        _pull_with_it(m, i, j)
    elif effect == layout.ATTRACT_GAZE:
        _attract_gaze(m, i, j, rule.prob)
    elif effect == layout.TELEPORT_TO_EXIT:
        _teleport_to_exit(m, i, j)
    elif effect == layout.TRANSFORM_TO_SINGLETON:
        _transform_to_singleton(m, rule, i, j)
    return True


@kernel
def apply(m: Machine, rule: Any, i: int, j: int) -> bool:
    """Run a rule's effect. Gives whether its score is due."""
    effect, s = rule.effect, m.sprites[i]
    if effect == layout.STEP_BACK:
        _step_back(m, i)
    elif effect == layout.KILL_SPRITE:
        kill(m, i)
    elif effect == layout.TRANSFORM_TO:
        _transform(m, i, rule.kind)
    elif effect == layout.CHANGE_RESOURCE:
        _gain(m, i, rule.resource, rule.value)
    elif effect == layout.KILL_IF_HAS_LESS:
        return _kill_if(m, i, held(m, i, rule.resource) <= rule.limit)
    elif effect == layout.KILL_IF_HAS_MORE:
        return _kill_if(m, i, held(m, i, rule.resource) >= rule.limit)
    elif effect == layout.SPAWN_IF_HAS_MORE:
        return _spawn_if_has_more(m, rule, i)
    elif effect == layout.UNDO_ALL:
        for k in range(m.resting, m.used):
            _step_back(m, k)
    elif effect == layout.REVERSE_DIRECTION:
        s.facing = OPPOSITE[s.facing]
    elif effect == layout.FLIP_DIRECTION:
        s.flags |= UNDRAWN
    elif effect == layout.WRAP_AROUND:
        _wrap_around(m, i)
    elif effect == layout.TURN_AROUND:
        _turn_around(m, i)
    elif effect == layout.CLONE_SPRITE:
        _spawn_on(m, i, s.kind)
    elif effect == layout.WALL_STOP:
        _wall_stop(m, i)
    elif j != NONE:
        return _apply_between(m, rule, i, j)
    return True
