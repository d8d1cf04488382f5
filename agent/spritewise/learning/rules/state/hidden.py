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
from spritewise.rules.ontology.primitives import Drive
from spritewise.rules.simulator import state
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.layout import NONE, Machine
from spritewise.rules.simulator.scenes import Values, guess_hidden
from spritewise.rules.simulator.state import (
    AIMED,
    COUNT,
    FACING,
    FIRED,
    FLAGS,
    FRESH,
    HOLDS,
    STOCK,
    UNDRAWN,
    WAIT,
)

AS_TRACKED = -1
_FROM_AVATAR = int(Category.FROM_AVATAR)


@entry
def derive_hidden(m: Machine, rows: Rows, facts: Rows, lenient: int, carried: bool, hidden: Values) -> None:
    """Fill ``hidden`` for a frame.

    Facings are as tracked if ``lenient`` is AS_TRACKED. Otherwise, since tracking followed the theory
    of its day, the ``lenient`` classes may take their next step any way and the rest go their usual way.
    With ``carried``, it already holds the facings that a replay of the tick before has left.
    """
    # The last class is updated first, so these have their first update in the tick of their birth.
    early = 0
    for kind in range(m.n_classes):
        if NONE < m.classes[kind].child < kind and m.classes[kind].drive < Drive.WALK:
            early |= 1 << m.classes[kind].child
    for r in range(len(rows)):
        kind, age, since = rows[r, CLASS], rows[r, AGE], rows[r, SINCE]
        traits = m.classes[kind]
        fired = rows[r, CATEGORY] == _FROM_AVATAR
        updates = age + (age != facts[TICK] and (fired or early >> kind & 1 != 0))
        facing = hidden[r, FACING] if carried else rows[r, BELIEF]
        unsure = hidden[r, FLAGS] & UNDRAWN != 0 if carried else rows[r, UNSURE] != 0
        guess_hidden(m, rows, r, hidden, r)
        if not carried:
            untold = since == NONE and (age == facts[TICK] or unsure or not facing)
            if traits.facing and (untold or (lenient != AS_TRACKED and not lenient >> kind & 1)):
                facing, unsure = traits.facing, False
            if traits.inert:
                facing = traits.facing or facing * (since == NONE)
            unsure |= (lenient != AS_TRACKED and lenient >> kind & 1 != 0) or (
                since == NONE and traits.drawn != 0
            )
        flags = FIRED * fired | (traits.first_flags & FRESH) * (updates == 0)
        flags |= UNDRAWN * (unsure and traits.drive == Drive.STRAIGHT)
        waited = updates if since == NONE else since
        hidden[r, WAIT] = waited % traits.cooldown * traits.waits
        hidden[r, state.AGE] = min(updates, traits.lifespan)
        hidden[r, COUNT] = min(rows[r, MADE], traits.total)
        if traits.drive >= Drive.WALK:
            facing, flags = facts[FACES], flags | HOLDS
            hidden[r, WAIT] = min(waited, traits.cooldown - 1)
            for slot in range(m.n_resources):
                hidden[r, STOCK + slot] = facts[HELD + m.resource_class[slot]]
        elif not traits.oriented and not traits.inert:
            facing = 0
        flags |= AIMED * (facing != 0 and not traits.oriented)
        hidden[r, FACING], hidden[r, FLAGS] = facing, flags
