"""A model of a game that anyone's search can use."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames.frame import Action, Frame, Outcome


class Rollouts(NamedTuple):
    """How each sequence of actions ended. All have shape (sequences,)."""

    scores: NDArray[np.float64]
    over: NDArray[np.bool_]
    won: NDArray[np.bool_]
    steps: NDArray[np.int64]
    """The actions played: fewer than given if the game ended."""


class ForwardModel(ABC):
    """One state of a game under a model. It can be pickled, and does not change as its agent learns on.

    Each copy may be used in a thread of its own.
    """

    __slots__ = ()

    @abstractmethod
    def copy(self) -> Self:
        """An independent copy. It draws the same random numbers too, until either is seeded."""

    @abstractmethod
    def seed(self, seed: int) -> None:
        """Seed the random numbers of the steps to come."""

    @abstractmethod
    def step(self, action: Action | int) -> None:
        """Play one tick. An action that is not available is NIL. Once the game is over, nothing happens."""

    @abstractmethod
    def key(self, with_tick: bool = True) -> Hashable:
        """A key for a transposition table, among the states of one level under one model.

        It covers the score, the outcome and all that a frame does not show, but not luck, sprites' ids, or
        the last action and its events. Without the tick, the time that is left does not count.
        """

    @abstractmethod
    def _roll_out(self, actions: NDArray[np.int64]) -> Rollouts: ...

    def rollouts(self, actions: ArrayLike) -> Rollouts:
        """Play each row of an array (sequences, steps) on a copy of this state, with luck of its own."""
        table = np.asarray(actions)
        whole = table.dtype.kind in "iu" or not table.size
        last = self.action_count - 1
        if table.ndim != 2 or not whole or (table.size and not 0 <= table.min() <= table.max() <= last):
            raise SpritewiseError(f"Rollouts take an array (sequences, steps) of actions from 0 to {last}.")
        return self._roll_out(np.array(table, np.int64, order="C"))

    @property
    @abstractmethod
    def frame(self) -> Frame: ...

    @property
    @abstractmethod
    def score(self) -> float:
        """The frame's score. Like the next three properties, it does not build the frame."""

    @property
    @abstractmethod
    def outcome(self) -> Outcome: ...

    @property
    def over(self) -> bool:
        return self.outcome is not Outcome.PLAYING

    @property
    def won(self) -> bool:
        return self.outcome is Outcome.WON

    @property
    def action_count(self) -> int:
        """Actions run from 0 to one below this. Only an environment can have more than six."""
        return len(Action)

    def _refusal(self, action: object) -> SpritewiseError:
        return SpritewiseError(f"{action!r} is not an action. They run from 0 to {self.action_count - 1}.")

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()
