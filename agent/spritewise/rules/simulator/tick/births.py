"""The actions that make sprites."""

import math
from typing import Any

from spritewise.rules.ontology.primitives import Drive, How, Spawner
from spritewise.rules.simulator.kernel import kernel, lowest_bit
from spritewise.rules.simulator.machine.chance import choose, is_born, seen_class
from spritewise.rules.simulator.machine.layout import DX, DY, NONE, OPPOSITE, Divergence, Machine
from spritewise.rules.simulator.machine.sprites import (
    create,
    discard,
    face,
    facing_of,
    held,
    is_aimless,
    is_oriented,
    kill,
    set_held,
)
from spritewise.rules.simulator.machine.state import AIMED
from spritewise.rules.simulator.tick.grid import place
from spritewise.rules.simulator.tick.motion import brood_of


@kernel
def _make(m: Machine, maker: int, kind: int, x: int, y: int, forced: bool) -> int:
    new = create(m, kind, x, y, forced)
    if new != NONE:
        place(m, new)
        if m.guided:
            m.hints[new].owner = m.hints[maker].owner
    return new


@kernel
def _check_player(m: Machine, new: int) -> None:
    """Flag a second avatar that does not replace the first, which the framework cannot play."""
    if new != NONE and m.avatar_classes >> m.sprites[new].kind & 1:
        m.divergence = Divergence.BROKEN


@kernel
def spawn(m: Machine, step: Any, i: int) -> bool:
    """Gives False if chance was against it."""
    s = m.sprites[i]
    kind, x, y = s.kind if step.how & How.COPY else step.kind, s.x, s.y
    if step.how & How.BEHIND:
        if max(abs(x - s.last_x), abs(y - s.last_y)) < m.block:
            return True
        x, y = s.last_x, s.last_y
    facing = s.facing if step.how & How.AHEAD else step.facing
    x, y = x + DX[facing] * m.block, y + DY[facing] * m.block
    if not is_born(m, i, kind, x, y, step.prob):
        return False
    _check_player(m, _make(m, i, kind, x, y, False))
    return True


@kernel
def _draw_class(m: Machine, i: int, classes: int) -> int:
    kind, count = seen_class(m, classes, m.sprites[i].x, m.sprites[i].y), 0
    for other in range(m.n_classes):
        count += classes >> other & 1
    if kind != NONE or not classes:
        m.surprise += math.log(max(count, 1))
        return kind
    if m.guided and classes & m.groups:
        return int(lowest_bit(classes & m.groups))
    for _ in range(choose(m, i, count)):
        classes &= classes - 1
    return int(lowest_bit(classes))


@kernel
def become(m: Machine, step: Any, i: int, j: int) -> bool:
    """Replace sprite ``i``. Gives whether a sprite was made: none is if the class drawn is a group."""
    old, how = m.sprites[i], step.how
    kind = step.kind if step.kind != NONE else _draw_class(m, i, step.among)
    if step.kind == NONE and kind != NONE and m.groups >> kind & 1:
        m.warnings += 1
        return False
    new = _make(m, i, kind, old.x, old.y, how & How.FORCED != 0)
    if new == NONE:
        return False
    s = m.sprites[new]
    s.last_x, s.last_y = old.last_x, old.last_y
    if how & How.KEEP_FACING or (
        is_oriented(m, new) and is_oriented(m, i) and (how & How.SWAP or is_aimless(m, new))
    ):
        face(m, new, facing_of(m, i))
    if how & How.ALONG and j != NONE:
        face(m, new, facing_of(m, j))
    if how & How.AGAINST and j != NONE:
        face(m, new, OPPOSITE[facing_of(m, j)])
        s.flags |= AIMED * (m.classes[kind].oriented == 0)
    for counter in range(m.n_resources + (m.health != NONE and not how & How.SWAP)):
        amount = held(m, i, counter) if counter == m.health else max(held(m, i, counter), 0)
        if amount != held(m, new, counter):
            set_held(m, new, counter, amount)
    if m.classes[kind].drive >= Drive.WALK and m.avatar_classes >> old.kind & 1:
        m.avatar = new
        if m.guided:
            m.hints[new] = m.hints[i]
        discard(m, i)
    else:
        _check_player(m, new)
        kill(m, i)
    return True


@kernel
def restock(m: Machine, i: int, kind: int, replaced: int) -> None:
    """Have a spawner make ``kind``: in place of its one class or, if it has several, of ``replaced``."""
    traits, brood = m.classes[m.sprites[i].kind], brood_of(m, i)
    for k in range(traits.n_children):
        if brood >> 6 * k & 63 == replaced if traits.spawner == Spawner.LOTTERY else traits.n_children == 1:
            set_held(m, i, m.brood, (brood & ~(63 << 6 * k) | kind << 6 * k) + 1)
            return
