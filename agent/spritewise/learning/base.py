"""The interface that every learner offers."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Frame, Outcome, Transition
from spritewise.frames.forward import ForwardModel
from spritewise.frames.frame import LAST_TICK
from spritewise.learning.commentary import Commentary

MOST_CLASSES = 4096
"""A saved model that speaks of a class number this high is taken to be damaged."""
MOST_CELLS = 2**26
"""The most numbers that a saved model's arrays may unfold into. A game of 63 classes needs far fewer."""
ClassNumber = Annotated[int, msgspec.Meta(ge=0, lt=MOST_CLASSES)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
PositiveCount = Annotated[int, msgspec.Meta(gt=0, lt=2**53)]
MALFORMED = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
    RecursionError,
    msgspec.DecodeError,
)
"""What ``Learner.restore`` may raise on data that is not its own."""


class TooLargeError(SpritewiseError):
    """The game passes a limit of the learner."""


@dataclass(frozen=True)
class Prediction:
    """The most likely next frame, with one entry for each sprite of the frame it was made from."""

    alive: NDArray[np.bool_]
    """Shape (n,): whether the same id is in the next frame."""
    moves: NDArray[np.int32]
    """Shape (n, 2): (dx, dy) in pixels; 0 for a sprite that dies."""
    births: NDArray[np.int32]
    """Shape (m, 4): class, category, x and y (pixels) of each new sprite."""

    @classmethod
    def nothing_changes(cls, frame: Frame) -> "Prediction":
        count = len(frame.sprites)
        return cls(np.ones(count, np.bool_), np.zeros((count, 2), np.int32), np.zeros((0, 4), np.int32))


class EpisodeModel(Protocol):
    """Follows episodes under a model that does not change. The methods are as a frozen Learner's."""

    def begin_level(self, frame: Frame, level: int | None) -> None: ...
    def observe(self, transition: Transition) -> None: ...
    def needs_past(self, frame: Frame) -> bool: ...
    def forward_model(self) -> ForwardModel: ...


class Learner(ABC):
    """A model of one game. It is shown each episode in order: ``begin``, then every transition.

    ``copy.deepcopy`` gives an independent learner at the same point of the same episode.
    """

    frozen: bool = False
    """While set, transitions are followed (for history and hidden values) but teach nothing."""
    surprised: bool | None = None
    """Whether the model could not have produced the newest transition. None if it cannot tell."""

    @abstractmethod
    def begin(self, frame: Frame) -> None:
        """Start following an episode at its first frame."""

    def begin_level(self, frame: Frame, level: int | None) -> None:
        """``begin``, for a learner that can use the level's number."""
        self.begin(frame)

    @abstractmethod
    def observe(self, transition: Transition) -> None:
        """Follow and remember the next transition. This is quick; the slow work belongs to ``fit``."""

    @abstractmethod
    def fit(self, budget: Budget) -> None:
        """Update the model, stopping within ``budget``. With ``Budget()``, finish all outstanding work."""

    def caught_up(self, budget: Budget) -> Self:
        """The model once it has worked on all that it was shown. It is too slow for use in a move."""
        self.fit(budget)
        return self

    @abstractmethod
    def predict(self, frame: Frame, action: Action) -> Prediction:
        """Predict what follows ``frame``, which must be the newest frame shown. Changes nothing."""

    def forward_model(self) -> ForwardModel:
        """What has been learned, as a game that starts at the newest frame shown."""
        raise SpritewiseError(
            "This learner predicts one frame at a time. Agents rules, trees and oracle have a forward model."
        )

    def needs_past(self, frame: Frame) -> bool:
        """Whether the forward model's future may depend on more than ``frame``, the newest one shown."""
        return True

    @abstractmethod
    def dump(self) -> dict[str, Any]:
        """Everything learned, as JSON data."""

    def as_source(self) -> dict[str, Any]:
        """What another game needs of this model, as JSON data that ``restore`` accepts too."""
        return self.dump()

    @abstractmethod
    def restore(self, data: Mapping[str, Any]) -> None:
        """Replace what is known by a ``dump``, so that learning goes on from there.

        Malformed data raises one of ``MALFORMED``, such as KeyError, TypeError or ValueError.
        """

    @abstractmethod
    def explain(self, names: Mapping[int, str]) -> list[str]:
        """The model in plain words, line by line. ``names`` is for display, and may lack any class."""

    @property
    def has_given_rules(self) -> bool:
        """Whether it started from rules that a user gave."""
        return False

    def overturned(self, names: Mapping[int, str]) -> dict[str, str]:
        """The given rules that frames have contradicted, in words, each with where that was."""
        return {}

    def commentary(self) -> Commentary | None:
        """What it can tell ``inspect`` of this moment of the episode, if anything."""
        return None


class PacedLearner(Learner):
    """A learner whose play depends on the time that it was given, and not on who has read its model.

    So a copy does the outstanding work, however long that takes, and is kept until ``_set_backlog`` is
    called.
    """

    _has_backlog = False
    _twin: Self | None = None

    def caught_up(self, budget: Budget) -> Self:
        if self._has_backlog and self._twin is None:
            twin = copy.deepcopy(self)
            twin.frozen = twin._has_backlog = False
            twin._work_off_backlog()
            self._twin = twin
        return self._twin or self

    def _work_off_backlog(self) -> None:
        self.fit(Budget())

    def _set_backlog(self, has_backlog: bool) -> None:
        """Call it on learning from a transition, and with False on being restored."""
        self._has_backlog, self._twin = has_backlog, None


def class_name(number: int, names: Mapping[int, str]) -> str:
    return names.get(number, f"class {number}")


def outcome_of(frame: Frame) -> Outcome:
    """The outcome to learn from. A loss at the framework's last tick says nothing about the sprites."""
    return Outcome.PLAYING if frame.outcome is Outcome.LOST and frame.tick >= LAST_TICK else frame.outcome
