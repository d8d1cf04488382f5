"""What was seen of each sprite's past, and the hidden values that follow from it under some rules."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Category, Frame
from spritewise.frames.frame import CATEGORY, CLASS, ID, SPRITE_COLUMNS, X, Y
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import NOWHERE, Drive
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine import state
from spritewise.rules.simulator.machine.layout import MAX_CLASSES, NONE, Machine
from spritewise.rules.simulator.machine.state import (
    AIMED,
    COUNT,
    COURSE,
    FACING,
    FIRED,
    FLAGS,
    FRESH,
    HOLDS,
    LONGEST,
    STOCK,
    UNDECIDED,
    UNDRAWN,
    WAIT,
)

Rows = NDArray[np.int32]
"""Sprites as in a Frame, with any further columns."""
Values = NDArray[np.int64]
"""Hidden values, with at least ``STOCK + n_counters`` columns."""

# Columns of TrackedFrame.rows, after a Frame's own. Only BELIEF and UNSURE depend on any rules.
AGE = 5  # frames since it was first seen
SINCE = 6  # frames since it last moved, or NONE
HEADING = 7  # the direction of that move
MAKER = 8  # the class that spawned it, NONE, or UNSEEN
MADE = 9  # how many sprites were born on it
BELIEF = 10  # its facing, as far as it has been tracked
UNSURE = 11  # whether its next step may go any way
MEETINGS = 12  # up to GAP, for some of the classes that it has met: class << TICK_BITS | the ticks of it
GAP = 15  # the frames between its last two moves, or 0
COLUMNS = 16
TICK_BITS = 16
AVATAR, RIM = MAX_CLASSES - 2, MAX_CLASSES - 1
"""Among the classes that a sprite has met, any form of the avatar, and the edge."""
UNSEEN = MAX_CLASSES
"""Stands for a maker that no frame shows, and whose children have their first update at birth."""

# Entries of TrackedFrame.facts. The avatar's resources follow from HELD, by class.
TICK, BLOCK, WIDTH, HEIGHT, ACTION, SCORE, FACES, OUTCOME, HELD = range(9)
HEALTH = HELD + MAX_CLASSES
LEVEL = HEALTH + 1  # one more than the level's number, or 0 if that is unknown
EPISODE = LEVEL + 1  # the number that its keeper has given to the episode
FACTS = EPISODE + 1

AS_TRACKED = -1
FACINGS = {action.step: int(action) for action in Action if action is not Action.USE}
_FROM_AVATAR = int(Category.FROM_AVATAR)


def points_of(frame: Frame) -> int:
    """Its score as the simulator keeps it."""
    return round(frame.score * CONVENTIONS[frame.framework].points)


def facts_of(frame: Frame) -> Rows:
    """The entries up to HEALTH, which need no past."""
    facts = np.zeros(FACTS, np.int32)
    size = (frame.block, frame.columns, frame.rows)
    facts[:HELD] = (frame.tick, *size, frame.last_action, points_of(frame), 0, frame.outcome)
    facts[FACES], facts[HEALTH] = FACINGS.get(frame.facing, NOWHERE), frame.health
    for kind, amount in frame.resources.items():
        facts[HELD + kind] = amount
    return facts


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    """A Frame with each sprite's past. It is filled in while it is the newest, and never changes again."""

    rows: Rows
    """Shape (n, COLUMNS), sorted by id."""
    facts: Rows
    """Shape (FACTS,). WIDTH and HEIGHT are in cells; ACTION is the one that led here."""

    @classmethod
    def of(cls, frame: Frame) -> Self:
        """A frame in which every sprite is new."""
        rows = np.zeros((len(frame.sprites), COLUMNS), np.int32)
        rows[:, :SPRITE_COLUMNS] = frame.sprites
        rows[:, SINCE] = rows[:, MAKER] = NONE
        return cls(rows, facts_of(frame))

    def __deepcopy__(self, _: object) -> Self:
        return self


@kernel
def _derive(m: Machine, row: Rows, values: Values, tick: int, updates: int, since: int, made: int) -> None:
    """Write the values of a sprite that has had so many ``updates`` before ``tick``, ``since`` of them after
    its last step (NONE if it took none), and has ``made`` so many children. No contact is allowed for."""
    traits = m.classes[row[CLASS]]
    for column in range(STOCK + m.n_counters):
        values[column] = 0
    values[state.ID], values[state.KIND] = row[ID], row[CLASS]
    values[state.X], values[state.Y], values[FACING] = row[X], row[Y], traits.facing
    values[FLAGS] = traits.first_flags * (updates == 0) | FIRED * (row[CATEGORY] == _FROM_AVATAR)
    values[state.AGE], values[COUNT] = min(updates, traits.lifespan), min(made, traits.total)
    waited, idle = updates if since == NONE else since, traits.drive >= Drive.WALK
    if traits.drive == Drive.WANDER and traits.cons:
        # It has no course until it draws its first.
        values[COUNT], values[COURSE] = updates % (traits.cons + 1), UNDECIDED * (updates > traits.cons)
        first_step = max(traits.cons + 1, traits.cooldown) * (since == NONE)
        idle = waited < first_step
        waited -= 0 if idle else first_step
    # A blocked step is not visible in a frame, but it restarts the cooldown.
    values[WAIT] = min(waited, traits.cooldown - 1) if idle else waited % traits.cooldown * traits.waits
    if traits.own_pace and not traits.total:
        values[WAIT] = min(waited, LONGEST - 1)
        values[COUNT] = 0 if since == NONE else min(row[GAP], LONGEST) or traits.cooldown
    if traits.peak_health:
        values[FLAGS] |= HOLDS
        values[STOCK + m.health], values[STOCK + m.peak] = traits.health, traits.peak_health
    spawns = traits.n_children and traits.drive < Drive.WALK
    if m.phase != NONE and spawns and updates and (tick - updates) % traits.cooldown:
        values[FLAGS] |= HOLDS
        values[STOCK + m.phase] = (tick - updates) % traits.cooldown


@kernel
def derive_newborn(m: Machine, row: Rows, values: Values) -> None:
    """Write the values of a sprite that was just created."""
    _derive(m, row, values, 0, 0, NONE, 0)


@entry
def starting_hidden(m: Machine, rows: Rows, hidden: Values) -> None:
    for r in range(len(rows)):
        derive_newborn(m, rows[r], hidden[r])


@entry
def recall_hidden(m: Machine, rows: Rows, facts: Rows, lenient: int, carried: bool, hidden: Values) -> None:
    """Fill ``hidden`` for a tracked frame.

    Facings are as tracked if ``lenient`` is AS_TRACKED. Otherwise, since tracking followed the rules
    of its day, the ``lenient`` classes may take their next step any way and the rest go their usual way.
    With ``carried``, it already holds the facings that a replay of the tick before has left.
    """
    # The last class is updated first, so these have their first update in the tick of their birth.
    early = 0
    for kind in range(m.n_classes):
        if m.classes[kind].drive < Drive.WALK:
            early |= m.classes[kind].offspring & (1 << kind) - 1
    for r in range(len(rows)):
        row, values = rows[r], hidden[r]
        kind, age, since = row[CLASS], row[AGE], row[SINCE]
        traits = m.classes[kind]
        prompt = row[CATEGORY] == _FROM_AVATAR or early >> kind & 1 != 0 or row[MAKER] > kind
        updates = age + (age != facts[TICK] and prompt)
        facing = values[FACING] if carried else row[BELIEF]
        unsure = values[FLAGS] & UNDRAWN != 0 if carried else row[UNSURE] != 0
        _derive(m, row, values, facts[TICK], updates, since, row[MADE])
        if not carried:
            untold = since == NONE and (age == facts[TICK] or unsure or not facing)
            loose = lenient != AS_TRACKED and lenient >> kind & 1 != 0
            if traits.facing and (untold or (lenient != AS_TRACKED and not loose)):
                facing, unsure = traits.facing, False
            if traits.inert:
                facing = traits.facing or facing * (since == NONE)
            unsure |= loose or (since == NONE and traits.drawn != 0)
        flags = values[FLAGS] & (FIRED | FRESH | HOLDS) | UNDRAWN * (
            unsure and traits.drive == Drive.STRAIGHT
        )
        if traits.in_sight or traits.after_none:
            values[COURSE] = row[HEADING]
        elif values[COURSE] and NONE < since <= values[COUNT]:
            values[COURSE] = row[HEADING] or UNDECIDED
        if traits.drive >= Drive.WALK:
            facing, flags = facts[FACES], flags | HOLDS
            for slot in range(m.n_resources):
                values[STOCK + slot] = facts[HELD + m.resource_class[slot]]
            if m.health != NONE:
                values[STOCK + m.health] = facts[HEALTH]
        elif not traits.oriented and not traits.inert:
            facing = 0
        values[FACING], values[FLAGS] = facing, flags | AIMED * (facing != 0 and not traits.oriented)
