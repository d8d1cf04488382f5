"""The interface that every agent offers."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Frame, Transition
from spritewise.frames.copies import Copies
from spritewise.frames.forward import ForwardModel
from spritewise.learning.base import EpisodeModel, Learner


@dataclass(frozen=True)
class AgentOptions:
    """What a built-in agent is made from. It says nothing about the game to be played."""

    seed: int = 0
    sources: tuple[Path, ...] = ()
    """Model files of other games to transfer from. The harness has left out the game and its twins."""


@dataclass(frozen=True)
class Briefing:
    """What an agent is told about the episode it is about to play."""

    level: int | None = None
    """The level's number, where it is known."""
    training: bool = False
    """In training the result does not count."""
    may_give_up: bool = False
    frames_left: int | None = None
    """Training frames that remain, where the protocol counts them."""
    copies: Copies | None = None
    """The game's own forward model, for an agent that ``advances_copies``."""


class Thought(NamedTuple):
    """In its texts, ``class 3`` is shown as that class's name."""

    goal: str = ""
    path: Sequence[tuple[int, int]] = ()
    """Where it expects the avatar to be after the move just made and each later one, in pixels."""
    beliefs: Iterable[str] = ()
    """What it believes, in sentences. They are read after the episode, once for each new object given."""
    doubts: Iterable[str] = ()
    """What it is unsure of. They are read in the same way."""


class Agent(ABC):
    """Plays one game, episode after episode. Only ``act`` is required.

    Compile and import in the constructor, which is not timed.
    """

    learner: Learner | None = None
    """The model that is scored, saved and loaded. The agent, not the play loop, feeds it."""
    advances_copies: bool = False
    """Set it to be given ``Briefing.copies``. Every result then says that the agent had the true model."""
    is_human: bool = False
    """A person may take any time over a move, and may stop any episode."""

    @property
    def has_true_model(self) -> bool:
        return self.advances_copies

    @property
    def is_predicting(self) -> bool:
        """Whether its learner is following the episode, so that its predictions can be scored."""
        return self.learner is not None

    @abstractmethod
    def act(self, frame: Frame, budget: Budget) -> Action | None:
        """Choose a move. None gives the episode up where the briefing allows it, and is NIL elsewhere."""

    def begin(self, frame: Frame, briefing: Briefing, budget: Budget) -> None:
        """Prepare for an episode that starts at ``frame``. The budget is the second between episodes."""
        if self.learner is not None:
            self.learner.begin(frame)

    def observe(self, transition: Transition) -> None:
        """See every transition in order, the terminal one too. This counts against the next move."""
        if self.learner is not None:
            self.learner.observe(transition)

    def forward_model(self) -> ForwardModel:
        """Its model of the game, at its newest frame."""
        if self.learner is None:
            raise _no_model()
        return self.learner.forward_model()

    def episode_model(self, learner: Learner | None) -> EpisodeModel:
        """Its model, without its policy. ``learner`` is its own, or a copy of it that has caught up."""
        if learner is None:
            raise _no_model()
        twin = copy.deepcopy(learner)
        twin.frozen = True
        return twin

    def thought(self) -> Thought | None:
        """What lay behind the move just made, for ``inspect``. The time counts against the next move."""
        return None

    def close(self) -> None:  # noqa: B027 (few agents own anything)
        """Release whatever it owns. A Session calls this for an agent that it made."""

    def choose_level(self, played: Sequence[int], levels: Sequence[int]) -> int:
        """Pick the next training level, given those of the training episodes so far."""
        return min(levels, key=list(played).count)


def _no_model() -> SpritewiseError:
    return SpritewiseError("This agent has no model of the game. Agents rules, trees and oracle have one.")
