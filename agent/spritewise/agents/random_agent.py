"""The floor that every other agent is measured against."""

import random

from spritewise.agents.base import Agent, AgentOptions
from spritewise.frames import Action, Budget, Frame


class RandomAgent(Agent):
    """Picks uniformly among the available actions and NIL."""

    def __init__(self, options: AgentOptions) -> None:
        self._random = random.Random(options.seed)

    def act(self, frame: Frame, budget: Budget) -> Action:
        return self._random.choice((Action.NIL, *frame.actions))
