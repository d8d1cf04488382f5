"""Says, before any play, that a game's motion is beyond the built-in learners."""

from spritewise.engines.base import Domain, Game
from spritewise.play.loading.agents import LEARNERS
from spritewise.rules.vgdl.physics import has_physics


def physics_warning(game: Game, agent: str) -> str | None:
    """None unless ``agent`` is a built-in learner, and some sprite of ``game`` has continuous physics."""
    if agent in LEARNERS and not isinstance(game, Domain) and has_physics(game.path, game.framework):
        return f"Agent {agent} cannot learn {game.name}: the game has continuous physics, not a grid."
    return None
