"""The machine: one flat record that holds a game's tables, its state and a step's scratch space.

Kernels pass it as a single pointer. Sprites that cannot change on their own *rest* in the first
``resting`` slots, where a step never visits them and a snapshot spends one bit on each. The others
are *live*, in the slots from there up to ``used``. An action that alters a resting sprite wakes it.
Sets of classes are bit masks. Positions are pixels.
"""

from enum import IntEnum, auto
from typing import Any, NamedTuple, get_origin

import numpy as np

from spritewise.rules.ontology.editions import Conventions
from spritewise.rules.ontology.primitives import (
    DOWN,
    LEFT,
    NOWHERE,
    RIGHT,
    UP,
    Gait,
    Op,
    Traits,
    Trigger,
    Who,
)
from spritewise.rules.simulator.machine.state import GAME_FIELDS, SPRITE_FIELDS, STOCK, record_of

Machine = Any
"""A record of dtype MACHINE."""

MAX_CLASSES = 63
MAX_RULES = 4096
MAX_STEPS = 8 * MAX_RULES
MAX_ENDINGS = 1000
MAX_CELLS = 16_384
MAX_SPRITES = 16_384
MAX_SLOTS = 2 * MAX_SPRITES
"""A sprite that wakes leaves its resting slot empty."""
MAX_LINKS = 16 * MAX_SLOTS
MAX_TIMERS = 16_384
MAX_EVENTS = 256
MAX_FAULTS = 64
PATH_CELLS = 1 << 22

NONE = -1
"""No sprite, class or counter."""

DX = np.array([0, 0, -1, 0, 1, 0])
DY = np.array([0, -1, 0, 1, 0, 0])
OPPOSITE = np.array([NOWHERE, DOWN, RIGHT, UP, LEFT])
LEFTWARD = np.array([NOWHERE, LEFT, DOWN, RIGHT, UP])
DIAGONALS = np.array([[UP, NOWHERE, LEFT], [NOWHERE, NOWHERE, NOWHERE], [RIGHT, NOWHERE, DOWN]])
"""A diagonal mover's facing, by the signs of its step, each plus one."""

PLAYING, LOST, WON = -1, 0, 1

# A sprite's marks, which last until the tick ends.
KILLED = 1
SPENT = 2  # It cannot step.

SPECIAL_COUNTERS = ("health", "peak", "pace", "brood", "phase", "quarry", "quarry_at", "goal")
"""The machine has each one's slot under its name, or NONE. They follow the resources."""
MAX_COUNTERS = MAX_CLASSES + len(SPECIAL_COUNTERS)
HIDDEN_COLUMNS = STOCK + MAX_COUNTERS
ANY_VARIETY = -2
OWN = -2
"""In a step, the counter of the first sprite's class."""


class Divergence(IntEnum):
    """Why the simulator no longer follows the framework. A search plays on, and an engine stops."""

    CROWDED = 1
    SLANTED = auto()
    UNDRIVEN = auto()
    BROKEN = auto()
    ABANDONED = auto()


class CompiledStep(NamedTuple):
    """A ``Step`` with numbers for its names."""

    op: Op
    who: Who
    how: int
    kind: int
    among: int
    counter: int
    facing: int
    low: int
    high: int
    amount: float
    prob: float
    effect: int


class CompiledRule(NamedTuple):
    trigger: Trigger
    first: int
    second: int
    label: int
    """What a shield knows it by."""
    delay: int
    """The ticks until its timer first fires."""
    period: int
    """The ticks from one firing to the next; 0 if there is only one."""
    length: int
    """Its steps follow those of the rule before it."""


def _numbers(record: type, *more: str) -> np.dtype[Any]:
    """A dtype with the fields of a named tuple that are numbers, and some more."""
    kinds = {name: kind for name, kind in record.__annotations__.items() if get_origin(kind) is not tuple}
    return np.dtype([(name, "f8" if kinds.get(name) is float else "i8") for name in (*kinds, *more)])


STEP = _numbers(CompiledStep)
RULE = _numbers(CompiledRule)

STEP_ROWS = ("after_none", "after_up", "after_left", "after_down", "after_right")
"""A step table's rows, at three bits an entry. Above those, each has a bit that is set."""

CONTROL_WORDS, CONTROLS_A_WORD = ("first_controls", "later_controls"), 9
"""The controls of the actions after USE, at four bits each."""

CLASS = _numbers(
    Traits,
    # Lists of classes or counters, at six bits an entry, each with its length.
    *("children", "n_children", "ammos", "n_ammos", "quarries", "n_quarries"),
    *("child", "ammo"),  # the first of those, or NONE
    "offspring",  # all that it makes
    "targets",  # all that it chases or flees
    "hemmed_by",  # the obstacles of its step table
    *STEP_ROWS,
    *CONTROL_WORDS,
    *Gait._fields,
    *("feared", "exit_kind"),  # a class each, or NONE
    "family",  # it cannot be created while one of these exists
    "resource",  # its own counter, if anything can hold it
    "rank",  # its place among the declarations
    "once",  # whether a step spends its tick
    "drifts",  # whether it moves along its facing
    "driven",  # whether the framework updates it, which it does not if it has subclasses
    "first_flags",
    # Set with the rules.
    "waits",  # whether its cooldown matters
    "inert",  # whether an update does nothing
)

ENDING = np.dtype(
    [
        ("classes", "i8"),
        ("twice", "i8"),  # those that two of its names match
        ("thrice", "i8"),
        *((name, "i8") for name in ("test", "limit", "outcome", "variety")),
    ]
)

SPRITE = record_of(
    SPRITE_FIELDS,
    "i4",
    [
        ("touching", "i8"),  # the classes it has overlapped in this tick, where a rule acts on it
        ("last_x", "i4"),  # where it began the tick
        ("last_y", "i4"),
        ("marks", "i4"),
        ("next", "i4"),  # the next resting sprite of its cell, or the next live one of its class
        ("row", "i4"),  # its row in what was loaded, or NONE
        ("seen", "i4"),  # the last query that found it
        ("moved_in", "i4"),  # the last run of a rule that moved it
        ("former", "i4"),  # its y before that, or for a resting slot the one that it woke into
    ],
)

CELL = np.dtype(
    [
        ("resting_classes", "i8"),  # may include classes that have since gone
        ("live_classes", "i8"),
        ("stamp", "i8"),  # the live fields count only while this equals the machine's
        ("first_resting", "i4"),
        ("first_link", "i4"),
    ]
)

LINK = np.dtype([("sprite", "i4"), ("next", "i4")])

HINT = np.dtype(
    [
        ("row", "i4"),  # the sprite as it was loaded
        ("from_x", "i4"),
        ("from_y", "i4"),
        ("x", "i4"),  # where it was seen next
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

BIRTH = np.dtype([("kind", "i4"), ("x", "i4"), ("y", "i4"), ("claimed", "i4"), ("next", "i4")])
"""A sprite that was seen to be born, and the next such sprite of its cell."""
STOP = np.dtype([(name, "i4") for name in ("kind", "x", "y", "row", "id")])
"""A place where a live sprite stood during the contacts of a guided step."""

_NUMBERS = (
    *Conventions._fields,
    *SPECIAL_COUNTERS,
    # Tables. Rules stand in the order: timed, edge, pair.
    *("n_classes", "n_resources", "n_counters", "n_endings", "n_active", "tick_code"),
    *("n_timed_rules", "n_edge_rules", "n_rules"),
    "always",  # whether any rule needs no meeting
    # Sets of classes: those that no frame shows, and those whose facing can matter.
    *("avatar_classes", "unseen", "faced", "stalkers", "updated"),
    "groups",  # the classes that have no behaviour
    # The level. Scenery is hidden, meets nothing and is left out, but counts towards the framework's limit.
    *("block", "per_block", "columns", "rows", "width", "height", "resting", "loaded", "scenery", "sideways"),
    # What follows from the state.
    *("n_present", "resting_hash"),
    # The framework's tallies, which a search skips: kills of sprites already killed, and warnings.
    *("repeated_kills", "warnings"),
    # Chance: the generator, how often it has been needed, and whether hints replace it.
    *("random", "draws", "guided", "n_births"),
    # A guided step's search: the further steps it may try, the avatar's next facing, and its false births.
    *("patience", "seen_facing", "n_spare", "n_stops"),
    # Whether a guided step may leave out what a random mover remembers.
    "forgetful",
    # One step's scratch space.
    *("stamp", "query", "n_links", "n_involved", "n_killed", "n_shields", "touched", "touchers"),
    *("action", "first_made"),  # the tick's action, and the first id that its rules may give
    "repeats",  # this tick's part of ``repeated_kills``, which counts once the tick is over
    "visits",  # the sprites that contacts have looked at, which in a pile is most of a step's time
    "displaced",  # the classes that contacts have moved
    # The class that is being updated, and its sorted targets.
    *("turn", "lined", "n_lined"),
    *("recording", "n_events", "divergence"),
    # The rule that is running: its classes, the overlaps and moves it has caused, and its partners so far.
    *("run", "acting", "against", "met", "moves", "n_joined", "partners"),
)
_BY_CLASS = (
    "step",  # pixels, at this level's block size
    "kin",  # its ancestors, itself and its descendants
    "affected_by",  # the second parties of the rules that act on it
    "meets",  # classes with a rule either way
    "census",  # includes sprites killed in this tick
    "resting_census",
    "buckets",  # the size of the framework's hash table for it
    "active",  # the classes that need updates, in their order
    "newest",  # the head of its list of live sprites
)

MACHINE = record_of(
    GAME_FIELDS,
    "i8",
    [
        *((name, "i8") for name in _NUMBERS),
        ("surprise", "f8"),  # minus the log probability of a guided step's draws
        ("birth_surprise", "f8"),  # the part of it that is for spawning and spreading
        ("parties", "i8", (2,)),  # the first and second sprite of the rule that is running
        *((name, "i8", (MAX_CLASSES,)) for name in _BY_CLASS),
        ("class_start", "i8", (MAX_CLASSES + 1,)),  # resting slots are sorted by class
        ("classes", CLASS, (MAX_CLASSES,)),
        ("resource_class", "i8", (MAX_COUNTERS,)),
        ("resource_cap", "i8", (MAX_COUNTERS,)),
        ("present", "i8", (MAX_SPRITES // 64,)),  # a bit for each resting slot
        ("endings", ENDING, (MAX_ENDINGS,)),
        ("rules", RULE, (MAX_RULES,)),
        ("starts", "i8", (MAX_RULES,)),  # each rule's first step
        ("reaches", "i8", (MAX_RULES,)),  # its guard REACHES, or NONE
        ("steps", STEP, (MAX_STEPS,)),
        ("shields", "i8", (MAX_RULES,)),
        ("timers", "i8", (MAX_TIMERS,)),  # tick << 16 | rule, the next to fire last
        ("sprites", SPRITE, (MAX_SLOTS,)),
        ("stock", "i8", (MAX_SLOTS * MAX_COUNTERS,)),  # n_counters for each slot
        ("cells", CELL, (MAX_CELLS,)),
        ("links", LINK, (MAX_LINKS,)),
        *((name, "i4", (MAX_SLOTS,)) for name in ("involved", "killed", "found", "joined")),
        *((name, "i8", (MAX_SLOTS,)) for name in ("firsts", "seconds", "crowd")),
        ("blocked", "u1", (MAX_CELLS,)),  # the cells that paths go round
        ("path_starts", "i4", (MAX_CELLS,)),  # one more than the cell that a row of paths starts from
        ("paths", "u1", (PATH_CELLS,)),  # the first step towards each cell
        ("first_birth", "i4", (MAX_CELLS,)),
        ("fault_spots", "i4", (2 * MAX_FAULTS,)),
        ("events", "i4", (MAX_EVENTS, 7)),
        ("hints", HINT, (MAX_SLOTS,)),
        ("births", BIRTH, (MAX_SPRITES,)),
        ("stops", STOP, (MAX_SLOTS,)),
    ],
)
