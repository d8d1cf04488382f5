"""The interface that every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame
from spritewise.frames.copies import Copies


@dataclass(frozen=True)
class Game:
    """A VGDL file and the level files beside it."""

    name: str
    path: Path
    levels: Mapping[int, Path]
    framework: Edition = Edition.Y2015
    """The edition under whose rules every engine plays it."""

    def level_path(self, level: int) -> Path:
        """The level's file. A number that the game lacks is refused, with the ones it has."""
        if level not in self.levels:
            numbers = ", ".join(map(str, sorted(self.levels)))
            raise SpritewiseError(f"{self.name} has no level {level}. Its levels are {numbers}.")
        return self.levels[level]


@dataclass(frozen=True)
class Reply:
    """What followed an answer."""

    frames: tuple[Frame, ...]
    """Every frame since the one answered, oldest first: one, unless ticks passed during a late answer or
    the game ran on to its end without an avatar."""
    late_moves: int
    """How many of those ticks were played as NIL because no answer had come."""
    move_ms: float
    """The wall time from showing the frame to receiving the answer, as the engine measured it."""


class Engine(ABC):
    """Runs one episode at a time. Use it as a context manager: it may own a JVM."""

    name: str

    @abstractmethod
    def start(self, game: Game, level: int, seed: int, move_ms: float | None = None) -> Frame:
        """Abandon any episode under way, and show frame 0 of a new one.

        No clock runs until ``begin_moves``. With ``move_ms`` None, no answer is ever late.
        """

    @abstractmethod
    def begin_moves(self) -> None:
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

    @abstractmethod
    def close(self) -> None:
        """Release everything. Closing twice is harmless."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
