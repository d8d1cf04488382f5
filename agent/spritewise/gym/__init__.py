"""Importing this registers the Gymnasium environments.

gymnasium.make("spritewise.gym:Spritewise/zelda-v0", level=3)
gymnasium.make("spritewise.gym:Spritewise2021/zelda-v0", level=3)
gymnasium.make("spritewise.gym:Spritewise-v0", game="path/to/game.txt")
"""

import re
from typing import Any

import gymnasium

from spritewise.engines.catalog import own_games, stock_games
from spritewise.frames import EDITIONS
from spritewise.gym.environment import GameEnv
from spritewise.gym.vector import GameVectorEnv

__all__ = ["GameEnv", "GameVectorEnv"]

_SPEC: dict[str, Any] = {
    "entry_point": "spritewise.gym:GameEnv",
    "vector_entry_point": "spritewise.gym.making:make_vector",
    # The environment checks the order of calls itself, and these two wrappers would add a tenth to a step.
    "order_enforce": False,
    "disable_env_checker": True,
}

gymnasium.register("Spritewise-v0", **_SPEC)
for _year in (None, *map(int, EDITIONS)):
    for _name in {game.name for game in (*own_games(), *stock_games(_year))}:
        if re.fullmatch(r"[\w.-]+", _name):  # Gymnasium takes no other characters in an id.
            _arguments = {"game": _name, "framework": _year}
            gymnasium.register(f"Spritewise{_year or ''}/{_name}-v0", kwargs=_arguments, **_SPEC)
