"""The few things that all words are made of. The simulator, the learner and the planner know only these.

rule      = trigger x steps, where a step is a guard or an action with its target
behaviour = drive x spawner x lifespan
ending    = test x verdict
"""

from collections.abc import Iterable, Iterator
from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol, TypeVar

from spritewise.frames import Category

UNBOUNDED = 1 << 60

# Facings equal the actions that move the same way.
NOWHERE, UP, LEFT, DOWN, RIGHT, USE = range(6)
WEAPON_KEYS = (LEFT, UP, RIGHT, DOWN, USE)
"""What fires each weapon of an avatar that has one for each key."""
ANY_DIRECTION = 0b11110


class Trigger(IntEnum):
    OVERLAP = auto()
    ALWAYS = auto()  # In every tick, for each sprite of a class, in its turn among the pair rules.
    EDGE = auto()
    CLOCK = auto()  # A timer that runs from the start, for each sprite of a class.
    DELAY = auto()  # A timer that the rule before it sets. It has no sprites.


class Who(IntEnum):
    FIRST = 0
    SECOND = 1
    EVERY = 2  # Each sprite of ``among``.
    ONE = 3  # The oldest sprite of the last declared class of ``among`` that has any, or else the first.


class Op(IntEnum):
    """A step that fails stops its branch. Any step with a ``prob`` can fail by chance."""

    THEN = auto()  # Starts a branch.
    ELSE = auto()  # Starts a branch that runs only if the one before it stopped.
    # Guards.
    HOLDS = auto()  # Its ``counter`` is from ``low`` to ``high``.
    HAS_ROOM = auto()  # ``amount`` more of its ``counter`` would not pass the cap.
    COUNTS = auto()  # From ``low`` to ``high`` sprites of ``among`` exist.
    VARIES = auto()  # From ``low`` to ``high`` classes of ``among`` have sprites.
    IS = auto()  # Its class is in ``among``.
    ALIVE = auto()  # It is not a dead avatar.
    ORIENTED = auto()
    MOVED = auto()  # It is not where it began the tick.
    HEAD_ON = auto()  # The two moved in opposite directions.
    FALLEN_ON = auto()  # The second began the tick over ``amount`` cells higher, and has come down.
    FIRST_PARTNER = auto()  # The rule has not met this first sprite yet in this tick.
    TOUCHES = auto()  # It overlaps a sprite of ``among``.
    OLD = auto()  # No rule has made it in this tick.
    PRESSED = auto()  # The tick's action is from ``low`` to ``high``.
    # The action is ``low``, and this party faced the other as the tick began, or an empty cell if there is
    # no other. The rule needs no overlap.
    REACHES = auto()
    LUCKY = auto()  # Holds with chance ``prob``.
    # Actions.
    REMOVE = auto()
    BECOME = auto()  # Is replaced by a ``kind``, or else by any of ``among``. Fails if nothing is made.
    CREATE = auto()  # A ``kind`` appears on it, or one cell from it towards ``facing``.
    GO_BACK = auto()  # To where it began the tick.
    UNDO_ALL = auto()  # Every sprite of ``among`` goes back.
    PUSH = auto()  # Steps as the second has, unless it is stationary or turns first.
    CARRY = auto()  # Is moved as the second has moved.
    PLACE = auto()  # Is put on the second.
    TELEPORT = auto()  # To a ``kind``, or else to an exit of the second. Fails if there is none.
    WRAP = auto()  # To ``amount`` cells inside the edge behind it.
    STEP = auto()  # Steps towards ``facing``, whatever its cooldown.
    FACE = auto()  # As the second does.
    TURN_BACK = auto()
    TURN_AT_RANDOM = auto()
    HALT = auto()  # Loses its motion towards the second, and a share ``amount`` of the rest.
    ADD = auto()  # ``amount`` to its ``counter``.
    SET_SPEED = auto()
    RESTOCK = auto()  # A spawner makes ``kind`` from now on.
    SHIELD = auto()  # Its class is spared the rules of one effect with ``kind``, until the tick ends.
    SCHEDULE = auto()  # Sets the timer of the rule that follows.
    FORFEIT = auto()  # The score becomes 0.
    SCORE = auto()


class How(IntEnum):
    """Bits that vary a step."""

    NOT = 1  # A guard holds where it would fail.
    LIVING = 2  # COUNTS leaves out a dead avatar.
    BY_VALUE = 4  # ``amount`` is the value of the first sprite's class.
    TO_CAP = 8  # ADD stops at the cap.
    BELOW_ZERO = 16  # ADD has no floor.
    RELATIVE = 32  # SET_SPEED adds ``amount``, and stops at 0.
    OUTRIGHT = 64  # REMOVE, which the framework cannot do to the avatar.
    FORCED = 128  # BECOME ignores singletons.
    KEEP_FACING = 256  # BECOME keeps the facing, whatever the classes.
    SWAP = 512  # BECOME keeps the facing between oriented classes, and takes the new class's health.
    AGAINST = 1024  # BECOME faces against the second sprite.
    COPY = 2048  # CREATE makes the sprite's own class.
    BEHIND = 4096  # CREATE starts from where the sprite began the tick, if it has moved clear.
    FLUSH = 8192  # GO_BACK only until it is clear of the second.
    DEFLECT = 16384  # PUSH gives its direction as the facing, and goes by the second's facing.
    IN_LINE = 32768  # PLACE only across its facing.
    ALONG = 65536  # BECOME faces as the second sprite does.
    IF_ROOM = 131072  # ADD does nothing if it would pass the cap.
    AT_ONCE = 262144  # A step on EVERY passes over what is gone, and over what its own rule has just made.
    AHEAD = 524288  # CREATE is on the cell that the sprite faces.
    # GO_BACK and TURN_BACK act on one axis only, so that a diagonal mover glances off.
    IN_X = 1048576
    IN_Y = 2097152
    OUTWARD = 4194304  # On each axis on which the sprite is past the edge.


class Counter(Enum):
    """The counters that are not a named resource."""

    OWN = auto()  # The resource that the first sprite is.
    HEALTH = auto()


class Scope(Enum):
    EXACTLY = auto()
    FAMILY = auto()  # With their ancestors and descendants.
    RELATIVES = auto()  # The family without the class itself.
    ALL_BUT = auto()
    RESOURCES = auto()
    AVATARS = auto()  # Of those named, if any are.


class Among(NamedTuple):
    """A set of classes."""

    scope: Scope = Scope.EXACTLY
    names: tuple[str, ...] = ()


class Step(NamedTuple):
    op: Op
    who: Who = Who.FIRST
    how: int = 0
    kind: str | None = None
    among: Among = Among()
    counter: str | Counter | None = None
    """An undefined resource counts as 0."""
    facing: int = NOWHERE
    low: int = -UNBOUNDED
    high: int = UNBOUNDED
    amount: float = 0
    prob: float = 1.0
    effect: str | None = None
    """The word that SHIELD switches off."""


class _HasTarget(Protocol):
    @property
    def op(self) -> Op: ...
    @property
    def who(self) -> Who: ...


_AnyStep = TypeVar("_AnyStep", bound=_HasTarget)


def is_guard(step: _HasTarget) -> bool:
    return Op.ELSE < step.op < Op.REMOVE


def is_removal(step: _HasTarget) -> bool:
    """Whether its target is gone afterwards. What becomes something else is a new sprite."""
    return step.op in (Op.REMOVE, Op.BECOME)


def is_birth(step: _HasTarget) -> bool:
    return step.op in (Op.BECOME, Op.CREATE)


def is_block(step: _HasTarget) -> bool:
    return step.op in (Op.GO_BACK, Op.UNDO_ALL)


def actions(steps: Iterable[_AnyStep]) -> Iterator[tuple[_AnyStep, tuple[_AnyStep, ...]]]:
    """Each action with the guards before it in its branch. An ELSE counts as a guard."""
    guards: tuple[_AnyStep, ...] = ()
    for step in steps:
        if step.op <= Op.ELSE:
            guards = (step,) if step.op == Op.ELSE else ()
        elif is_guard(step):
            guards += (step,)
        else:
            yield step, guards


class Drive(IntEnum):
    """What moves a class. From WALK on, it is the player."""

    STILL = 0
    STRAIGHT = auto()
    WANDER = auto()
    VEER = auto()  # A random step or turn, and straight on if it took no step.
    CHASE = auto()
    FLEE = auto()
    CHASE_OR_FLEE = auto()  # Whichever of its targets and its threats are more numerous.
    SEEK = auto()  # A shortest path to the nearest target.
    STALK = auto()  # A shortest path to one target, until it gets there.
    WALK = auto()
    TURN = auto()  # Walks, and faces the way that it went.
    STAND = auto()
    FLY = auto()  # Straight on, whatever the keys.
    CRUISE = auto()  # Never stops, and turns at once.
    SWERVE = auto()  # Never stops, and turns by right angles only.


class Spawner(IntEnum):
    NONE = 0
    CLOCK = auto()  # All its children, every ``cooldown`` ticks.
    LOTTERY = auto()  # One of them at random, as often.
    SPREAD = auto()  # To each side, on its second update.
    TRAIL = auto()  # On the place that it has left.
    USE = auto()  # The first child that it has ammunition for.
    KEYS = auto()  # A child for each of LEFT, UP, RIGHT, DOWN and USE.


class Control(IntEnum):
    """What a further action does to the avatar itself. The first four steps equal their facings."""

    STAY = 0
    UP = auto()
    LEFT = auto()
    DOWN = auto()
    RIGHT = auto()
    UP_LEFT = auto()
    UP_RIGHT = auto()
    DOWN_LEFT = auto()
    DOWN_RIGHT = auto()
    BACKWARD = auto()
    FORWARD = auto()
    TURN_LEFT = auto()
    TURN_ROUND = auto()
    TURN_RIGHT = auto()


CONTROL_STEPS = ((0, 0), (0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1))
"""Of the controls that need no facing."""


class Controls(NamedTuple):
    """Those of an avatar that is none of VGDL's."""

    actions: int
    """A bit for each available action."""
    further: tuple[Control, ...] = ()
    """For each action after USE."""


class Pick(IntEnum):
    """Which sprites a named target stands for."""

    OWN_FIRST = 0  # Those of the class itself or, if it has none, of its family.
    OWN = auto()
    FAMILY = auto()


class StepTable(NamedTuple):
    """A mover's next step, by its last one and by the sides on which it is hemmed in."""

    obstacles: tuple[str, ...] = ()
    """The classes that hem it in, as the edge does."""
    steps: tuple[tuple[int, ...], ...] = ()
    """By last direction, and by the mask of the closed sides with UP as bit 0. NOWHERE is a random step."""


class Gait(NamedTuple):
    """How an environment's straight mover differs from VGDL's. It also sets off at its first update."""

    own_pace: bool = False
    """Each sprite keeps the last interval between its own steps, though that may change."""
    diagonal: bool = False
    """It goes an eighth of a turn to the left of its facing."""


class Traits(NamedTuple):
    """What a class does on its own."""

    category: Category = Category.MOVABLE
    drive: Drive = Drive.STILL
    static: bool = False
    """It never drifts along its facing."""
    stationary: bool = False
    """It takes no step by choice or by a push."""
    speed: float = 0.0
    """Cells a step."""
    cooldown: int = 0
    facing: int = NOWHERE
    oriented: bool = False
    drawn: bool = False
    """Its facing is drawn at its first update."""
    turns_first: bool = False
    cons: int = 0
    """The further updates for which it keeps a random direction."""
    table: tuple[StepTable, ...] = ()
    """A wanderer may have one, which then steers it."""
    gait: tuple[Gait, ...] = ()
    epsilon: float = 0.0
    """The chance of a random step in place of its own."""
    quarry: tuple[str, ...] = ()
    """What it chases or flees. It picks one of several afresh at each update."""
    threat: tuple[str, ...] = ()
    pick: Pick = Pick.OWN_FIRST
    any_target: bool = False
    """It stalks a random target, not the nearest."""
    in_sight: bool = False
    """It sees only along its last random direction."""
    reach: int = UNBOUNDED
    """How far it sees, in pixels."""
    exit: tuple[str, ...] = ()
    spawner: Spawner = Spawner.NONE
    brood: tuple[str, ...] = ()
    prob: float = 1.0
    child_facing: int = NOWHERE
    total: int = 0
    """It dies once it has made so many; 0 for never."""
    aims: bool = False
    """It fires into the cell ahead, and gives its facing to the shot."""
    ammunition: tuple[str, ...] = ()
    min_ammo: int = 0
    ammo_cost: int = 1
    actions: int = 0
    """A bit for each available action."""
    controls: tuple[Controls, ...] = ()
    """An environment's avatar has one."""
    lifespan: int = 0
    """It dies on this update; 0 for never."""
    value: int = 1
    cap: int = 0
    """The most of it that can be held."""
    health: int = 0
    peak_health: int = 0
    health_limit: int = 0
    hidden: bool = False


class Test(IntEnum):
    AT_MOST = 0
    EXACTLY = auto()
    AT_LEAST = auto()
    MORE_THAN = auto()
    TIMEOUT = auto()


class Verdict(IntEnum):
    """The first two are the outcomes."""

    LOST = 0
    WON = 1
    BY_SCORE = auto()  # Won unless the score is 0.
    VETO = auto()  # No count ends the game while this holds.


class Condition(NamedTuple):
    """An ending: the summed count of some families, or the tick, compared with a limit."""

    test: Test
    families: tuple[str, ...]
    limit: int
    verdict: Verdict
    variety: int | None = None
    """How many classes the sprites must be in."""
