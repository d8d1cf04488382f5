"""Spritewise learns a game by watching its objects, and plays it.

with spritewise.Session("zelda") as session:
    session.train(1000)
    print(session.play(level=3).won)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spritewise.agents.base import Agent, AgentOptions, Briefing, Thought
    from spritewise.engines.base import Domain, Engine, Game, Reply
    from spritewise.engines.environment.game import Environment
    from spritewise.errors import SpritewiseError
    from spritewise.frames import Action, Budget, Category, Edition, Frame, Outcome, Transition
    from spritewise.frames.forward import ForwardModel
    from spritewise.learning.base import Learner, Prediction
    from spritewise.play.contract import check_engine
    from spritewise.play.episode import Episode
    from spritewise.play.session import Session
    from spritewise.storage.trace import Trace, read_trace, write_trace

__all__ = [
    "Action",
    "Agent",
    "AgentOptions",
    "Briefing",
    "Budget",
    "Category",
    "Domain",
    "Edition",
    "Engine",
    "Environment",
    "Episode",
    "ForwardModel",
    "Frame",
    "Game",
    "Learner",
    "Outcome",
    "Prediction",
    "Reply",
    "Session",
    "SpritewiseError",
    "Thought",
    "Trace",
    "Transition",
    "check_engine",
    "read_trace",
    "write_trace",
]

# Lightest first: a name is imported when first used, so that `spritewise --help` loads none of them.
_HOMES = (
    "errors",
    "frames",
    "frames.forward",
    "storage.trace",
    "learning.base",
    "agents.base",
    "engines.base",
    "play.contract",
    "play.session",
    "engines.environment.game",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in __all__:
            modules = (import_module(f"spritewise.{home}") for home in _HOMES)
            return next(getattr(module, name) for module in modules if hasattr(module, name))
        raise AttributeError(f"module 'spritewise' has no attribute {name!r}")
