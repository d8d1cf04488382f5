"""Importing this registers the Gymnasium environments.

gymnasium.make("spritewise.gym:Spritewise/zelda-v0", level=3)
gymnasium.make("spritewise.gym:Spritewise2021/zelda-v0", level=3)
gymnasium.make("spritewise.gym:Spritewise-v0", game="path/to/game.txt")
"""

import re

import gymnasium

from spritewise.engines.catalog import own_games, stock_games
from spritewise.episodes.gym.environment import GameEnv
from spritewise.frames import Edition

__all__ = ["GameEnv"]

_ENTRY_POINT = "spritewise.gym:GameEnv"

gymnasium.register("Spritewise-v0", _ENTRY_POINT)
for _year in (None, *map(int, Edition)):
    for _name in {game.name for game in (*own_games(), *stock_games(_year))}:
        if re.fullmatch(r"[\w.-]+", _name):  # Gymnasium takes no other characters in an id.
            _arguments = {"game": _name, "framework": _year}
            gymnasium.register(f"Spritewise{_year or ''}/{_name}-v0", _ENTRY_POINT, kwargs=_arguments)
