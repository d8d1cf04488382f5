"""The machine: one flat record that holds a game's tables, its state and a step's scratch space.

Kernels pass it as a single pointer. Sprites that cannot change on their own *rest* in the first
``resting`` slots, where a step never visits them and a snapshot spends one bit on each. The others
are *live*, in the slots from there up to ``used``. An effect that alters a resting sprite wakes it.
Sets of classes are bit masks. Positions are pixels.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import typeof_impl

from spritewise.rules.simulator.kernel import index_directly

Machine = Any
"""A record of dtype MACHINE."""

MAX_CLASSES = 63
MAX_RESOURCES = 16
MAX_RULES = 1024
MAX_ENDINGS = 64
MAX_CELLS = 16_384
MAX_SPRITES = 32_768
MAX_LINKS = 8 * MAX_SPRITES
MAX_EVENTS = 256
MAX_FAULTS = 64

NONE = -1
"""No sprite, class or resource."""

# Facings equal the actions that move the same way.
NOWHERE, UP, LEFT, DOWN, RIGHT, USE = range(6)
ANY_DIRECTION = 0b11110
DX = np.array([0, 0, -1, 0, 1, 0])
DY = np.array([0, -1, 0, 1, 0, 0])
OPPOSITE = np.array([NOWHERE, DOWN, RIGHT, UP, LEFT])

PLAYING, LOST, WON = -1, 0, 1

# What moves a class. From WALK on, it is the player.
STILL, STRAIGHT, WANDER, VEER, CHASE, FLEE, CHASE_OR_FLEE, WALK, TURN, SLIDE, FLY, CRUISE = range(12)

# The members of Effect, in order.
(
    STEP_BACK,
    KILL_SPRITE,
    TRANSFORM_TO,
    CHANGE_RESOURCE,
    COLLECT_RESOURCE,
    KILL_IF_HAS_LESS,
    KILL_IF_HAS_MORE,
    KILL_IF_OTHER_HAS_MORE,
    SPAWN_IF_HAS_MORE,
    UNDO_ALL,
    BOUNCE_FORWARD,
    ATTRACT_GAZE,
    REVERSE_DIRECTION,
    FLIP_DIRECTION,
    WRAP_AROUND,
    TURN_AROUND,
    TELEPORT_TO_EXIT,
    KILL_IF_FROM_ABOVE,
    PULL_WITH_IT,
    CLONE_SPRITE,
    TRANSFORM_TO_SINGLETON,
    WALL_STOP,
) = range(22)

# The members of Termination, in order.
AT_MOST, EXACTLY, TIMEOUT = range(3)

# A sprite's flags. The first four outlast a tick.
FRESH = 1  # It has not had its first update.
UNDRAWN = 2  # Its facing is drawn at its next step, which is the first time that it can show.
FIRED = 4  # The avatar made it.
HOLDS = 8  # Its row of ``stock`` is in use.
LASTING = 15
KILLED = 16
CARRIED = 32

CLASS = np.dtype(
    [
        ("speed", "f8"),  # cells a step
        ("prob", "f8"),  # of spawning, or of spreading to each side
        ("epsilon", "f8"),
        ("targets", "i8"),  # what it chases or flees, or a portal's exits
        ("threats", "i8"),  # what CHASE_OR_FLEE flees
        ("family", "i8"),  # it cannot be created while one of these exists
        ("drive", "i4"),
        ("category", "i4"),
        ("cooldown", "i4"),
        ("facing", "i4"),
        ("oriented", "i4"),
        ("drawn", "i4"),  # whether it starts UNDRAWN
        ("turns_first", "i4"),
        ("lifetime", "i4"),  # NONE if it never expires
        ("spreads", "i4"),
        ("child", "i4"),  # what it spawns, spreads or fires
        ("child_facing", "i4"),
        ("total", "i4"),  # 0 for no limit
        ("ammo", "i4"),  # a resource slot
        ("min_ammo", "i4"),
        ("ammo_cost", "i4"),
        ("resource", "i4"),  # its own resource slot, if anything can hold it
        ("value", "i4"),
        ("inert", "i4"),  # whether an update does nothing
    ],
    align=True,
)

RULE = np.dtype(
    [
        ("first", "i8"),
        ("second", "i8"),  # 0 for the screen's edge
        ("prob", "f8"),
        ("effect", "i4"),
        ("score", "i4"),
        ("kind", "i4"),  # stype
        ("other_kind", "i4"),
        ("resource", "i4"),  # a resource slot
        ("value", "i4"),
        ("limit", "i4"),
        ("take_facing", "i4"),
    ],
    align=True,
)

ENDING = np.dtype([("classes", "i8"), ("test", "i4"), ("limit", "i4"), ("outcome", "i4")], align=True)

SPRITE = np.dtype(
    [
        ("touching", "i8"),  # the classes it has overlapped in this tick, where a rule acts on it
        ("seen", "i8"),  # the last query that found it
        ("id", "i4"),
        ("kind", "i4"),  # its class number
        ("x", "i4"),
        ("y", "i4"),
        ("last_x", "i4"),  # where it began the tick
        ("last_y", "i4"),
        ("facing", "i4"),
        ("wait", "i4"),  # ticks since its last step, at most its cooldown
        ("count", "i4"),  # a flicker's age, or what a spawner with a total has made
        ("flags", "i4"),
        ("next", "i4"),  # the next resting sprite of its cell
        ("row", "i4"),  # its row in the Frame that was loaded
    ],
    align=True,
)

CELL = np.dtype(
    [
        ("resting_classes", "i8"),  # may include classes that have since gone
        ("live_classes", "i8"),
        ("stamp", "i8"),  # the live fields count only while this equals the machine's
        ("first_resting", "i4"),
        ("first_link", "i4"),
    ],
    align=True,
)

LINK = np.dtype([("sprite", "i4"), ("next", "i4")])

HINT = np.dtype(
    [
        ("x", "i4"),  # where the sprite was seen next
        ("y", "i4"),
        ("owner", "i4"),  # the slot whose choices it uses: its own, or for a newborn its maker's
        ("drew", "i4"),  # which sorts of draw it has needed
        ("attempt", "i4"),  # a digit for each draw of a direction: how many likelier ones to pass over
        ("flips", "i4"),  # a bit for each draw of a birth: whether to go against what was seen
        ("digits", "i4"),  # what is left of those two in this step
        ("bits", "i4"),
        ("best_attempt", "i4"),
        ("best_flips", "i4"),
    ]
)
"""What steers a sprite's chance in a guided step."""
DREW_DIRECTION, DREW_BIRTH = 1, 2

BIRTH = np.dtype([("kind", "i4"), ("x", "i4"), ("y", "i4"), ("claimed", "i4")])

FAULT = np.dtype([("x", "i4"), ("y", "i4"), ("reach", "i4")])
"""Where a guided step went wrong, and how far away the cause may lie."""

_NUMBERS = (
    # Tables. Edge rules come first among the rules.
    *("n_classes", "n_resources", "n_edge_rules", "n_rules", "n_endings", "avatar_classes", "tick_code"),
    # The level.
    *("block", "per_block", "columns", "rows", "width", "height", "resting"),
    # The state.
    *("tick", "score", "outcome", "next_id", "used", "avatar", "resting_hash"),
    # Chance: the generator, how often it has been needed, and whether hints replace it.
    *("random", "draws", "guided", "n_births"),
    # A guided step's search: the further steps it may try, and what it compares besides the sprites.
    *("patience", "seen_score", "n_faults"),
    # One step's scratch space.
    *("stamp", "query", "n_links", "n_involved", "n_killed", "touched", "touchers"),
    *("recording", "n_events", "overflowed"),
)

MACHINE = np.dtype(
    [
        *((name, "i8") for name in _NUMBERS),
        ("classes", CLASS, (MAX_CLASSES,)),
        ("step", "i8", (MAX_CLASSES,)),  # pixels, at this level's block size
        ("affected_by", "i8", (MAX_CLASSES,)),  # the second parties of the rules that act on a class
        ("meets", "i8", (MAX_CLASSES,)),  # classes with a rule either way
        ("census", "i8", (MAX_CLASSES,)),  # includes sprites killed in this tick
        ("resting_census", "i8", (MAX_CLASSES,)),
        ("class_start", "i8", (MAX_CLASSES + 1,)),  # resting slots are sorted by class
        ("resource_class", "i8", (MAX_RESOURCES,)),
        ("resource_cap", "i8", (MAX_RESOURCES,)),
        ("endings", ENDING, (MAX_ENDINGS,)),
        ("counted_twice", "i8", (MAX_ENDINGS,)),  # the classes that both names of a sum match
        ("rules", RULE, (MAX_RULES,)),
        ("present", "i8", (MAX_SPRITES // 64,)),  # a bit for each resting slot
        ("sprites", SPRITE, (MAX_SPRITES,)),
        ("stock", "i4", (MAX_SPRITES, MAX_RESOURCES)),
        ("cells", CELL, (MAX_CELLS,)),
        ("links", LINK, (MAX_LINKS,)),
        ("involved", "i4", (MAX_SPRITES,)),
        ("killed", "i4", (MAX_SPRITES,)),
        ("firsts", "i8", (MAX_SPRITES,)),
        ("seconds", "i8", (MAX_SPRITES,)),
        ("found", "i4", (MAX_SPRITES,)),
        ("hunters", "i4", (MAX_SPRITES,)),
        ("makers", "i8", (MAX_SPRITES,)),  # for a newborn, its maker's place in the framework's order
        ("seen_stock", "i8", (MAX_RESOURCES,)),
        ("faults", FAULT, (MAX_FAULTS,)),
        ("events", "i4", (MAX_EVENTS, 7)),
        ("hints", HINT, (MAX_SPRITES,)),
        ("births", BIRTH, (MAX_SPRITES,)),
    ],
    align=True,
)

index_directly(MACHINE)

# Columns of the hidden values that go with a Frame's sprites; the resource slots follow from STOCK.
FACING, WAIT, COUNT, FLAGS, STOCK = range(5)
HIDDEN_COLUMNS = STOCK + MAX_RESOURCES


class _Machine(np.ndarray):
    """A record's bytes, with its fields by name. Handing numba the record itself costs 40 µs a call."""

    _numba_type_ = numba.from_dtype(MACHINE)
    _record: np.void

    def __getitem__(self, field: Any) -> Any:
        return self._record[field]

    def __setitem__(self, field: Any, value: Any) -> None:
        self._record[field] = value

    def __deepcopy__(self, _: object) -> Machine:
        twin = new_machine()
        np.copyto(twin.view(np.ndarray), self.view(np.ndarray))
        return twin

    def __repr__(self) -> str:
        return "<machine>"

    __str__ = __repr__


typeof_impl.register(_Machine)(lambda machine, _: machine._numba_type_)


def new_machine() -> Machine:
    """An empty machine. Its pages take up memory only once they are used."""
    from spritewise.rules.simulator.stepping import tick_code  # It imports this module.

    records = np.zeros(1, MACHINE)
    # numba remembers an array's type by its dtype and dimensions, so take some that no real array has.
    machine = records.view(np.uint8).reshape((1,) * 10 + (-1,)).view(_Machine)
    machine._record = records[0]
    machine["tick_code"] = tick_code(machine)
    return machine
