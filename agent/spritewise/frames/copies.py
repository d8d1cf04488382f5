"""The game's own forward model, as the planning track offers it. Only agents labelled so are given it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from spritewise.frames.budget import Budget
from spritewise.frames.frame import Frame, Outcome

PRESENT = -1
"""The state of the newest frame. Kept states have the numbers from 0 that the agent gives them."""


class Result(NamedTuple):
    """How a line of actions ended. The avatar's death is a loss."""

    outcome: Outcome
    score: float
    steps: int
    place: tuple[int, int]
    """The avatar's, in pixels, if the game goes on."""


class Copies(ABC):
    """Plays actions on copies of a state, each with luck of its own. The real game is left as it was.

    A call stops early at the budget's deadline, and gives nothing if the move's time has run out. With
    ``keep``, the last state reached is kept under that number until the episode ends.
    """

    @abstractmethod
    def play(
        self, actions: Sequence[int], budget: Budget, start: int = PRESENT, keep: int | None = None
    ) -> tuple[Frame, ...]:
        """The frame after each action, for as long as the game and the avatar last."""

    @abstractmethod
    def try_out(
        self, lines: Sequence[Sequence[int]], budget: Budget, start: int = PRESENT, keep: int | None = None
    ) -> list[Result]:
        """The result of each line that there was time to begin."""
