"""The interface that every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame
from spritewise.frames.copies import Copies

GYM = "gym"
GYM_PREFIX = f"{GYM}:"


@dataclass(frozen=True)
class Game:
    """A VGDL file and the level files beside it."""

    name: str
    path: Path
    levels: Mapping[int, Path]
    framework: Edition = Edition.Y2015
    """The edition under whose rules every engine plays it."""

    def check_level(self, level: int) -> None:
        """A number that the game lacks is refused, with the ones it has."""
        if level not in self.levels:
            numbers = ", ".join(map(str, sorted(self.levels)))
            raise SpritewiseError(f"{self.name} has no level {level}. Its levels are {numbers}.")

    def level_path(self, level: int) -> Path:
        self.check_level(level)
        return self.levels[level]


class Domain(Game):
    """A game with no file, which only its engine can play. ``names`` are its classes', for display."""

    address: str | None = None
    """The text by which another process can find it."""

    def __init__(
        self, name: str, names: Mapping[int, str] = {}, levels: int = 5, framework: Edition = Edition.Y2015
    ) -> None:
        self._names = dict(names)
        vars(self).update(name=name, levels=dict.fromkeys(range(levels)), framework=framework)

    @property
    def names(self) -> Mapping[int, str]:
        return self._names

    @property
    def signature(self) -> str:
        """What tells its models and traces from those of another."""
        return self.name

    @property
    def path(self) -> Path:
        raise SpritewiseError(f"This needs the true rules, in a VGDL file, and {self.name} has none.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    __eq__, __hash__ = object.__eq__, object.__hash__


@dataclass(frozen=True)
class Reply:
    """What followed an answer."""

    frames: tuple[Frame, ...]
    """Every frame since the one answered, oldest first: one, unless ticks passed during a late answer or
    the game ran on to its end without an avatar."""
    late_moves: int = 0
    """How many of those ticks were played as NIL because no answer had come."""
    move_ms: float = 0.0
    """The wall time from showing the frame to receiving the answer, as the engine measured it."""
    truncated: bool = False
    """The episode is cut off here, although the game has not ended."""


class Engine(ABC):
    """Runs one episode at a time. Use it as a context manager: it may own a JVM.

    Only ``start`` and ``step`` are required. ``check_engine`` tests them.
    """

    name: str = "own"
    is_trusted: bool = False
    """Otherwise each of its frames is checked before an agent sees it."""

    @abstractmethod
    def start(self, game: Game, level: int, seed: int, move_ms: float | None = None) -> Frame:
        """Abandon any episode under way, and show frame 0 of a new one.

        No clock runs until ``begin_moves``. With ``move_ms`` None, no answer is ever late.
        """

    def begin_moves(self) -> None:  # noqa: B027 (an engine need keep no clock)
        """Start the clock for the first move. Call it once after ``start``, when the agent is ready."""

    @abstractmethod
    def step(self, action: Action) -> Reply:
        """Answer the newest frame. The clock for the next move is running when this returns."""

    def copies(self) -> Copies:
        """The forward model of the episode under way."""
        raise SpritewiseError("The agent needs copies of the state, and this engine gives none.")

    def escape(self) -> float:
        """Abandon a 2021 episode as ESCAPE does, which plays one more tick as NIL. Returns the score then."""
        return self.step(Action.NIL).frames[0].score

    def close(self) -> None:  # noqa: B027 (an engine need own nothing)
        """Release everything. Closing twice is harmless."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
