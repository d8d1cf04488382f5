"""The Rules value: what a game's sprites do, what their contacts cause, and how it ends.

Enum values are the VGDL words. Classes refer to each other by name, and a name that no class has
matches nothing (an undefined resource counts as 0).
"""

from dataclasses import dataclass
from enum import Enum

EDGE = "EOS"
"""Stands for the edge of the screen as the second party of a contact."""


class Behaviour(Enum):
    IMMOVABLE = "Immovable"
    DOOR = "Door"
    PASSIVE = "Passive"
    RESOURCE = "Resource"
    PORTAL = "Portal"
    MISSILE = "Missile"
    RANDOM_MISSILE = "RandomMissile"
    FLICKER = "Flicker"
    ORIENTED_FLICKER = "OrientedFlicker"
    SPREADER = "Spreader"
    SPAWN_POINT = "SpawnPoint"
    BOMBER = "Bomber"
    RANDOM_BOMBER = "RandomBomber"
    RANDOM_NPC = "RandomNPC"
    CHASER = "Chaser"
    FLEEING = "Fleeing"
    RANDOM_ALT_CHASER = "RandomAltChaser"
    MOVING_AVATAR = "MovingAvatar"
    ORIENTED_AVATAR = "OrientedAvatar"
    SHOOT_AVATAR = "ShootAvatar"
    FLAK_AVATAR = "FlakAvatar"
    MISSILE_AVATAR = "MissileAvatar"
    ONGOING_AVATAR = "OngoingAvatar"

    @property
    def is_avatar(self) -> bool:
        return self.value.endswith("Avatar")


class Effect(Enum):
    STEP_BACK = "stepBack"
    KILL_SPRITE = "killSprite"
    TRANSFORM_TO = "transformTo"
    CHANGE_RESOURCE = "changeResource"
    COLLECT_RESOURCE = "collectResource"
    KILL_IF_HAS_LESS = "killIfHasLess"
    KILL_IF_HAS_MORE = "killIfHasMore"
    KILL_IF_OTHER_HAS_MORE = "killIfOtherHasMore"
    SPAWN_IF_HAS_MORE = "spawnIfHasMore"
    UNDO_ALL = "undoAll"
    BOUNCE_FORWARD = "bounceForward"
    ATTRACT_GAZE = "attractGaze"
    REVERSE_DIRECTION = "reverseDirection"
    FLIP_DIRECTION = "flipDirection"
    WRAP_AROUND = "wrapAround"
    TURN_AROUND = "turnAround"
    TELEPORT_TO_EXIT = "teleportToExit"
    KILL_IF_FROM_ABOVE = "killIfFromAbove"
    PULL_WITH_IT = "pullWithIt"
    CLONE_SPRITE = "cloneSprite"
    TRANSFORM_TO_SINGLETON = "transformToSingleton"
    WALL_STOP = "wallStop"


class Termination(Enum):
    SPRITE_COUNTER = "SpriteCounter"
    MULTI_SPRITE_COUNTER = "MultiSpriteCounter"
    TIMEOUT = "Timeout"


class Direction(Enum):
    """The values are those of the actions that move the same way."""

    UP = 1
    LEFT = 2
    DOWN = 3
    RIGHT = 4


@dataclass(frozen=True)
class SpriteClass:
    """One class, with everything it inherits written out. None means the behaviour's own default."""

    name: str
    behaviour: Behaviour | None = None
    """None for a class that only groups others."""
    parent: str | None = None
    speed: float | None = None
    """Cells a step."""
    cooldown: int | None = None
    orientation: Direction | None = None
    singleton: bool | None = None
    stype: str | None = None
    """What it spawns, fires, chases or flees, or a portal's exit."""
    stype1: str | None = None
    stype2: str | None = None
    epsilon: float | None = None
    prob: float | None = None
    spreadprob: float | None = None
    total: int | None = None
    spawn_orientation: Direction | None = None
    limit: int | None = None
    """A flicker's lifetime, or the most of a resource that can be held."""
    value: int | None = None
    ammo: str | None = None
    min_ammo: int | None = None
    ammo_cost: int | None = None
    rotate_in_place: bool | None = None
    portal: bool | None = None
    invisible: bool | None = None
    img: str | None = None
    color: str | None = None
    shrinkfactor: float | None = None


@dataclass(frozen=True)
class Contact:
    """What happens to a sprite of ``first`` that overlaps one of ``second``, or leaves the screen."""

    first: str
    second: str
    effect: Effect
    score: int = 0
    stype: str | None = None
    stype_other: str | None = None
    resource: str | None = None
    value: int = 1
    limit: int = 0
    prob: float = 1.0
    take_orientation: bool = False


@dataclass(frozen=True)
class Ending:
    """Ends the game: on a count of ``classes`` (at most, or for the multi counter exactly, ``limit``),
    or at tick ``limit``."""

    kind: Termination
    classes: tuple[str, ...] = ()
    limit: int = 0
    win: bool = False


@dataclass(frozen=True)
class Rules:
    classes: tuple[SpriteClass, ...]
    """A class's index is its number in Frames: ``wall`` is 0 and ``avatar`` is 1, declared or not."""
    contacts: tuple[Contact, ...] = ()
    """In file order."""
    endings: tuple[Ending, ...] = ()
    """In file order; the first that holds decides."""
    mapping: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each level character with the classes it places, the defaults for ``w`` and ``A`` included."""
    block: int | None = None
    """A cell's side in pixels, where the game fixes it."""

    def numbers(self) -> dict[str, int]:
        return {sprite.name: number for number, sprite in enumerate(self.classes)}


@dataclass(frozen=True)
class Level:
    columns: int
    rows: int
    sprites: tuple[tuple[int, int, int], ...]
    """(class number, column, row), in the order that gives the sprites their ids."""

    def block(self, rules: Rules) -> int:
        """A cell's side in pixels."""
        return rules.block or max(2, 800 // max(self.columns, self.rows))
