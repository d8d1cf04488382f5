"""The actions that move or turn a rule's first sprite ``i``, which is live. ``j`` is the second, or NONE."""

import math
from typing import Any

from spritewise.rules.ontology.primitives import NOWHERE, How
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.chance import choose, heading
from spritewise.rules.simulator.machine.layout import (
    DIAGONALS,
    DX,
    DY,
    LEFTWARD,
    NONE,
    SPENT,
    Divergence,
    Machine,
)
from spritewise.rules.simulator.machine.sprites import (
    face,
    facing_of,
    gather,
    is_oriented,
    set_speed,
    speed_of,
)
from spritewise.rules.simulator.machine.state import MISFILED
from spritewise.rules.simulator.tick.grid import move_to
from spritewise.rules.simulator.tick.steps import may_step, spend_step, stride, turns_instead


@kernel
def go_back(m: Machine, i: int, j: int) -> None:
    """To where it began the tick or, if it moved along one axis, until it is clear of any ``j``."""
    s = m.sprites[i]
    x, y = s.last_x, s.last_y
    if j != NONE and (s.x == x) != (s.y == y):
        way = heading(s.x - x, s.y - y)
        x = m.sprites[j].x - DX[way] * m.block if DX[way] else x
        y = m.sprites[j].y - DY[way] * m.block if DY[way] else y
    move_to(m, i, x, y)


@kernel
def glance(m: Machine, i: int, turns: bool, how: int) -> None:
    """On some axes only, reverse a diagonal mover's course or else undo its step."""
    s, outward = m.sprites[i], how & How.OUTWARD != 0
    in_x = how & How.IN_X != 0 or (outward and not 0 <= s.x < m.width)
    in_y = how & How.IN_Y != 0 or (outward and not 0 <= s.y < m.height)
    if turns:
        dx, dy = DX[s.facing] + DX[LEFTWARD[s.facing]], DY[s.facing] + DY[LEFTWARD[s.facing]]
        s.facing = DIAGONALS[1 + (-dx if in_x else dx), 1 + (-dy if in_y else dy)]
    else:
        move_to(m, i, s.last_x if in_x else s.x, s.last_y if in_y else s.y)


@kernel
def _shove(m: Machine, i: int, dx: int, dy: int, pixels: int) -> None:
    """One step along (dx, dy), if the sprite may take one."""
    s = m.sprites[i]
    traits = m.classes[s.kind]
    pixels = pixels or int(speed_of(m, i))
    if not (pixels and (dx or dy) and may_step(m, i)) or (
        traits.once and not traits.driven and i != m.avatar
    ):
        return
    length = math.sqrt(dx * dx + dy * dy)
    if dx and dy and m.files_by_row:
        pixels = 0  # 2015 rounds the direction before it scales it.
    spend_step(m, i)
    move_to(m, i, s.x + int(dx / length * pixels), s.y + int(dy / length * pixels))


@kernel
def push(m: Machine, i: int, j: int, deflects: bool) -> None:
    other = m.sprites[j]
    dx, dy = other.x - other.last_x, other.y - other.last_y
    if deflects and (dx or dy):
        facing = facing_of(m, j)
        dx, dy = -dx if dx * DX[facing] < 0 else dx, -dy if dy * DY[facing] < 0 else dy
    direction, traits = heading(dx, dy), m.classes[m.sprites[i].kind]
    if dx and dy and m.faced >> m.sprites[i].kind & 1 and (deflects or traits.turns_first):
        m.divergence = Divergence.SLANTED
    if not traits.stationary and (direction or not deflects) and not turns_instead(m, i, direction):
        _shove(m, i, dx, dy, stride(m, j, False) if speed_of(m, j) else stride(m, i, True))
    if deflects:
        face(m, i, direction)


@kernel
def carry(m: Machine, i: int, j: int) -> None:
    other = m.sprites[j]
    _shove(m, i, other.x - other.last_x, other.y - other.last_y, stride(m, j, False))


@kernel
def force_step(m: Machine, i: int, direction: int) -> None:
    s = m.sprites[i]
    traits = m.classes[s.kind]
    s.wait, s.marks = (traits.cooldown - 1) * traits.waits, s.marks & ~SPENT
    if not traits.stationary and not turns_instead(m, i, direction):
        _shove(m, i, DX[direction], DY[direction], stride(m, i, True))


@kernel
def put_on(m: Machine, i: int, j: int, step: Any) -> None:
    s, other = m.sprites[i], m.sprites[j]
    across = step.how & How.IN_LINE
    move_to(
        m, i, s.x if across and DX[s.facing] else other.x, s.y if across and not DX[s.facing] else other.y
    )


@kernel
def wrap(m: Machine, i: int, inset: float) -> None:
    s, facing = m.sprites[i], facing_of(m, i)
    near, x, y, was = int(inset * m.block), s.x, s.y, s.y
    if DX[facing]:
        x = near if DX[facing] > 0 else int(m.width - m.block * (1 + inset))
    elif DY[facing]:
        y = near if DY[facing] > 0 else int(m.height - m.block * (1 + inset))
    spend_step(m, i)
    misfiled = s.flags & MISFILED or abs(y - was) > 2 * m.block
    move_to(m, i, x, y)
    s.flags |= MISFILED * (misfiled != 0 and m.files_by_row != 0)


@kernel
def teleport(m: Machine, i: int, j: int, kind: int) -> bool:
    kind = m.classes[m.sprites[j].kind].exit_kind if kind == NONE else kind
    exits = gather(m, 1 << kind) if kind != NONE else 0
    if exits == 0:
        if kind == NONE:
            m.divergence = Divergence.BROKEN
        return kind == NONE
    chosen = m.found[choose(m, i, exits)]
    for k in range(exits if m.guided else 0):
        other = m.sprites[m.found[k]]
        if other.x == m.hints[i].x and other.y == m.hints[i].y:
            chosen = m.found[k]
    if is_oriented(m, chosen):
        face(m, i, facing_of(m, chosen))
    spend_step(m, i)
    move_to(m, i, m.sprites[chosen].x, m.sprites[chosen].y)
    return True


@kernel
def halt(m: Machine, i: int, j: int, friction: float) -> None:
    s, other, facing = m.sprites[i], m.sprites[j], facing_of(m, i)
    kept = (DY[facing] if abs(s.x - other.x) > abs(s.y - other.y) else DX[facing]) * (1 - friction)
    set_speed(m, i, kept * speed_of(m, i))
    if kept == 0:
        s.facing = NOWHERE
