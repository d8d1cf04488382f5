"""A sprite's single step, and the cooldown that governs it."""

from typing import Any

from spritewise.rules.ontology.primitives import NOWHERE
from spritewise.rules.simulator.kernel import kernel, rare
from spritewise.rules.simulator.machine.chance import keeps_time
from spritewise.rules.simulator.machine.layout import DX, DY, LEFTWARD, NONE, SPENT, Machine
from spritewise.rules.simulator.machine.sprites import face, facing_of, held, is_oriented, speed_of
from spritewise.rules.simulator.machine.state import AIMED, FRESH, LONGEST, MISFILED


@rare
def _count_own_tick(m: Machine, i: int) -> None:
    """It waits for an avatar that has just stepped onto it, so that the two cannot pass each other."""
    s, avatar = m.sprites[i], m.sprites[max(m.avatar, 0)]
    usual = m.classes[s.kind].cooldown
    caught = m.avatar != NONE and avatar.x == s.x and avatar.y == s.y
    if (s.wait + 1 >= (s.count or usual) and not caught) == keeps_time(m, i):
        s.count = s.wait + 1 if s.count else usual
    else:
        s.wait = min(s.wait + 1, LONGEST - 1)
        s.marks |= SPENT


@kernel
def count_tick(m: Machine, i: int, traits: Any) -> None:
    """Begin a sprite's update: it may step unless it is still cooling down."""
    s = m.sprites[i]
    s.marks &= ~SPENT
    if not traits.waits:
        return
    if traits.own_pace and not traits.total:
        _count_own_tick(m, i)
    elif s.wait + 1 < traits.cooldown:
        s.wait += 1
        s.marks |= SPENT


@kernel
def may_step(m: Machine, i: int) -> bool:
    return not m.sprites[i].marks & SPENT


@kernel
def spend_step(m: Machine, i: int) -> None:
    s = m.sprites[i]
    s.wait = 0
    s.marks |= SPENT * m.classes[s.kind].once


@kernel
def stride(m: Machine, i: int, chosen: bool) -> int:
    """The pixels of a step. One that is ``chosen`` goes a whole cell if the sprite has no speed."""
    pixels = m.step[m.sprites[i].kind]
    if pixels and not held(m, i, m.pace):
        return pixels
    speed = speed_of(m, i)
    return m.block if chosen and speed == 0 else int(speed * m.block)


@kernel
def turns_instead(m: Machine, i: int, direction: int) -> bool:
    """Turn a sprite that must face a direction before it can step in that direction."""
    turns = (
        m.classes[m.sprites[i].kind].turns_first != 0 and is_oriented(m, i) and facing_of(m, i) != direction
    )
    if turns:
        face(m, i, direction)
    return turns


@kernel
def _advance(m: Machine, i: int, traits: Any, direction: int, chosen: bool) -> bool:
    s = m.sprites[i]
    pixels = stride(m, i, chosen)
    if direction == NOWHERE or pixels == 0:
        return False
    s.x, s.y = s.x + DX[direction] * pixels, s.y + DY[direction] * pixels
    if traits.diagonal:
        s.x, s.y = s.x + DX[LEFTWARD[direction]] * pixels, s.y + DY[LEFTWARD[direction]] * pixels
    s.flags, s.marks, s.wait = s.flags & ~MISFILED, s.marks | SPENT * traits.once, 0
    return True


@kernel
def drift(m: Machine, i: int, traits: Any) -> None:
    """Move along the facing, except on the first update."""
    s = m.sprites[i]
    if not s.flags & FRESH and may_step(m, i) and (traits.oriented or s.flags & AIMED):
        _advance(m, i, traits, facing_of(m, i), False)


@kernel
def go(m: Machine, i: int, traits: Any, direction: int) -> bool:
    """Take a step of the sprite's own choosing, or turn. Gives whether it stepped."""
    if direction == NOWHERE or traits.stationary or (traits.turns_first and turns_instead(m, i, direction)):
        return False
    return may_step(m, i) and _advance(m, i, traits, direction, True)
