"""Works out sprites' hidden values from their histories, under whatever rules a machine holds."""

from spritewise.frames.frame import CATEGORY, CLASS, Category
from spritewise.learning.rules.evidence.history import (
    AGE,
    BELIEF,
    FACES,
    HELD,
    MADE,
    SINCE,
    TICK,
    UNSURE,
    Rows,
)
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.layout import (
    COUNT,
    FACING,
    FIRED,
    FLAGS,
    FRESH,
    HOLDS,
    NONE,
    STILL,
    STOCK,
    STRAIGHT,
    UNDRAWN,
    WAIT,
    WALK,
    Machine,
)
from spritewise.rules.simulator.sprites import starting_flags

AS_TRACKED = -1
_FROM_AVATAR = int(Category.FROM_AVATAR)


@entry
def derive_hidden(m: Machine, rows: Rows, facts: Rows, lenient: int, carried: bool, hidden: Rows) -> None:
    """Fill ``hidden`` for a frame.

    Facings are as tracked if ``lenient`` is AS_TRACKED. Otherwise, since tracking followed the theory
    of its day, the ``lenient`` classes may take their next step any way and the rest go their usual way.
    With ``carried``, it already holds the facings that a replay of the tick before has left.
    """
    # The last class is updated first, so these have their first update in the tick of their birth.
    early = 0
    for kind in range(m.n_classes):
        if NONE < m.classes[kind].child < kind and m.classes[kind].drive < WALK:
            early |= 1 << m.classes[kind].child
    for r in range(len(rows)):
        kind, age, since = rows[r, CLASS], rows[r, AGE], rows[r, SINCE]
        traits = m.classes[kind]
        fired = rows[r, CATEGORY] == _FROM_AVATAR
        updates = age + (age != facts[TICK] and (fired or early >> kind & 1 != 0))
        facing = hidden[r, FACING] if carried else rows[r, BELIEF]
        unsure = hidden[r, FLAGS] & UNDRAWN != 0 if carried else rows[r, UNSURE] != 0
        if not carried:
            untold = since == NONE and (age == facts[TICK] or unsure or not facing)
            if traits.facing and (untold or (lenient != AS_TRACKED and not lenient >> kind & 1)):
                facing, unsure = traits.facing, False
            if traits.inert:
                facing = traits.facing or facing * (since == NONE)
            unsure |= (lenient != AS_TRACKED and lenient >> kind & 1 != 0) or (
                since == NONE and traits.drawn != 0
            )
        flags = FIRED * fired | (starting_flags(m, kind) & FRESH) * (updates == 0)
        flags |= UNDRAWN * (unsure and traits.drive == STRAIGHT)
        waited = updates if since == NONE else since
        hidden[r, WAIT] = 0 if traits.drive == STILL else waited % traits.cooldown
        hidden[r, COUNT] = (
            min(updates, 4095) if traits.lifetime != NONE else rows[r, MADE] * (traits.total > 0)
        )
        if traits.drive >= WALK:
            facing, flags = facts[FACES], flags | HOLDS
            hidden[r, WAIT] = min(waited, traits.cooldown - 1)
            for slot in range(m.n_resources):
                hidden[r, STOCK + slot] = facts[HELD + m.resource_class[slot]]
        elif not traits.oriented and not traits.inert:
            facing = 0
        hidden[r, FACING], hidden[r, FLAGS] = facing, flags
