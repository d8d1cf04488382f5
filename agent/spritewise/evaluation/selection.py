"""Turns what a user typed for ``--games`` into games."""

import os

from spritewise.engines.base import Game
from spritewise.engines.catalog import find_game, own_games
from spritewise.errors import SpritewiseError
from spritewise.evaluation.suites import SUITES

OWN = "own"


def select_games(text: str) -> list[Game]:
    """The games of a comma-separated list of names, paths, suites and ``own``, in order, each once.

    Two different files with one name are refused, since results are kept by name.
    """
    one_file = os.path.isfile(text)  # noqa: PTH113 (Path.is_file raises on a long list)
    words = [text] if one_file else [word.strip() for word in text.split(",")]
    chosen: dict[str, Game] = {}
    for word in filter(None, words):
        names = SUITES.get(word.lower(), (word,))
        for game in own_games() if word.lower() == OWN else map(find_game, names):
            earlier = chosen.setdefault(game.name.lower(), game)
            if not earlier.path.samefile(game.path):
                raise SpritewiseError(
                    f"Two games are called {game.name}: {earlier.path} and {game.path}. Rename one."
                )
    if not chosen:
        raise SpritewiseError(f"Name at least one game, or one of: {', '.join([*SUITES, OWN])}.")
    return list(chosen.values())
