"""One observation of a game: what GVG-AI's ``StateObservation`` shows, and no more."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames.edition import Edition

# Columns of Frame.sprites.
ID, CLASS, CATEGORY, X, Y = range(5)
SPRITE_COLUMNS = 5
# Columns of Frame.events. The active side is the avatar, or something it fired (FROM_AVATAR is 1).
FROM_AVATAR, ACTIVE_CLASS, PASSIVE_CLASS, ACTIVE_ID, PASSIVE_ID, EVENT_X, EVENT_Y = range(7)
EVENT_COLUMNS = 7

LAST_TICK = 2000
"""The framework ends an undecided game as a loss after this tick's action."""

MOST_ACTIONS = 24
"""The six that have names, and up to 18 of an environment's own."""
ACTION_NAMES, LOAD, VICTORY = 4064, 4094, 4095
"""From here up no class has a number. In a game's names, these are the key of action 0, the resource that
counts all that an avatar carries, and the sprite by which a learner marks an environment's win."""
PLACES = range(4000, 4005)
"""An environment's classes for its top and bottom rows, left and right columns and starting cell."""


class Action(IntEnum):
    """An environment's actions that are not steps to one side have the numbers after USE."""

    NIL = 0
    UP = 1
    LEFT = 2
    DOWN = 3
    RIGHT = 4
    USE = 5

    @classmethod
    def _missing_(cls, value: object) -> "Action | None":
        if value not in range(MOST_ACTIONS):
            return None
        further = int.__new__(cls, value)  # type: ignore[call-overload]
        further._name_, further._value_ = f"OTHER_{further:d}", int(further)
        return cls._value2member_map_.setdefault(further.value, further)  # type: ignore[return-value]

    def __reduce_ex__(self, _: object) -> tuple[type, tuple[int]]:
        return Action, (self.value,)

    @property
    def step(self) -> tuple[int, int]:
        """The move as (dx, dy), y downwards; (0, 0) for any but the four directions."""
        return ((0, 0), (0, -1), (-1, 0), (0, 1), (1, 0))[self if self < 5 else 0]


@cache
def actions_of(bits: int) -> tuple[Action, ...]:
    """Those of a mask, in ascending order."""
    return tuple(Action(number) for number in range(MOST_ACTIONS) if bits >> number & 1)


class Category(IntEnum):
    AVATAR = 0
    RESOURCE = 1
    PORTAL = 2
    NPC = 3
    STATIC = 4
    FROM_AVATAR = 5
    MOVABLE = 6


class Outcome(IntEnum):
    """The values are the framework's winner keys."""

    PLAYING = -1
    LOST = 0
    WON = 1


def facing_of(heading: tuple[float, float]) -> tuple[int, int]:
    """The sign of each part."""
    dx, dy = heading
    return (dx > 0) - (dx < 0), (dy > 0) - (dy < 0)


@dataclass(frozen=True, eq=False)
class Frame:
    """The game as shown before the action of ``tick``.

    The terminal frame shows the result of the last action and, as in the framework, repeats that
    action's tick. In it a win with a score of 0 or less reads 1, and no action is available.

    Under 2021 a game that no termination ends runs on after the avatar's death. Those frames have no
    avatar and no action, and an agent observes them without being asked for a move.
    """

    tick: int
    block: int
    """The side of a cell, and of every sprite, in pixels."""
    columns: int
    rows: int
    sprites: NDArray[np.int32]
    """Shape (n, SPRITE_COLUMNS), sorted by id, the avatar included. Top-left corners in pixels."""
    score: float = 0.0
    outcome: Outcome = Outcome.PLAYING
    actions: tuple[Action, ...] = ()
    """The available actions, in ascending order. NIL is always allowed, and never listed.

    An environment has no NIL, and plays the action that it has seen do least in its place."""
    last_action: Action = Action.NIL
    """The action that was really applied to reach this frame."""
    facing: tuple[int, int] = (0, 0)
    """The signs of the avatar's heading; (0, 0) if it has no facing or is gone."""
    resources: Mapping[int, int] = field(default_factory=dict)
    """The avatar's count by resource class. Counts of 0 are left out."""
    events: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, EVENT_COLUMNS), np.int32))
    """Shape (m, EVENT_COLUMNS): the events of the tick that led here, sorted by their first three columns.
    An event may name a hidden sprite, which is in no frame."""
    framework: Edition = Edition.Y2015
    """The edition whose rules the game runs under."""
    health: int = 0
    """The avatar's points. This and the two below are 0 under 2015, and once the avatar is gone."""
    max_health: int = 0
    """The most points that it has had."""
    health_limit: int = 0
    """The most points that it can have."""
    speed: float = 0.0
    """The avatar's speed, in cells a step on the grid and pixels a tick under physics; 0 once it is gone."""
    heading: tuple[float, float] = (0.0, 0.0)
    """The avatar's exact orientation. On the grid it equals ``facing``."""

    @property
    def over(self) -> bool:
        return self.outcome is not Outcome.PLAYING

    @property
    def avatar(self) -> NDArray[np.int32] | None:
        """The avatar's row of ``sprites``, or None once it is gone."""
        # numpy compares with a plain number several times faster than with a member of an enum.
        (rows,) = (self.sprites[:, CATEGORY] == Category.AVATAR.value).nonzero()
        return self.sprites[rows[-1]] if len(rows) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and all(
            np.array_equal(mine, theirs) if isinstance(mine, np.ndarray) else mine == theirs
            for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )


@dataclass(frozen=True)
class Transition:
    """Two consecutive frames of one episode."""

    before: Frame
    after: Frame

    @property
    def action(self) -> Action:
        """The action really applied, which is NIL where the agent's answer was late."""
        return self.after.last_action

    def fates(self) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
        """For each sprite of ``before``: whether it survives, and its (dx, dy) in pixels, 0 if it died."""
        old, new = self.before.sprites, self.after.sprites
        moves = np.zeros((len(old), 2), np.int32)
        if not len(new):
            return np.zeros(len(old), np.bool_), moves
        if (new[1:, ID] <= new[:-1, ID]).any():
            raise SpritewiseError("A frame's sprites must be sorted by id, with no id twice.")
        later = new.take(new[:, ID].searchsorted(old[:, ID]), axis=0, mode="clip")
        alive = later[:, ID] == old[:, ID]
        for axis in (0, 1):  # numpy is slow on rows as short as two.
            moves[:, axis] = (later[:, X + axis] - old[:, X + axis]) * alive
        return alive, moves

    def births(self) -> NDArray[np.int32]:
        """The rows of ``after.sprites`` that are new. Ids only ever count up."""
        new = self.after.sprites
        return new[new[:, ID] > self.before.sprites[:, ID].max(initial=-1)]
