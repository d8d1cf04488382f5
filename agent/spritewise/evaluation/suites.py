"""Named groups of games, and the games that a user means by ``--games``."""

import os

from spritewise.engines.base import Game
from spritewise.engines.catalog import find_game, own_games
from spritewise.errors import SpritewiseError


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


SETS = (
    _names("aliens boulderdash butterflies chase frogs missilecommand portals sokoban survivezombies zelda"),
    _names("camelRace digdug eggomania firecaster firestorms infection overload pacman seaquest whackamole"),
    _names("bait boloadventures brainman chipschallenge modality painter realportals realsokoban thecitadel")
    + _names("zenpuzzle"),
    _names("boulderchase catapults escape jaws labyrinth lemmings plants plaqueattack roguelike surround"),
    _names("cakybaky chopper crossfire defender enemycitadel lasers sheriff solarfox superman")
    + _names("waitforbreakfast"),
    _names("blacksmoke cookmepasta factorymanager gymkhana hungrybirds iceandfire intersection lasers2")
    + _names("racebet2 tercio"),
)
"""The six competition sets."""

FIRST_TEN = SETS[0]

ALL = tuple(sorted((name for games in SETS for name in games), key=str.lower))

TEST = _names(
    """aliens bait boloadventures brainman butterflies cakybaky camelRace catapults chase chipschallenge
    cookmepasta crossfire defender eggomania enemycitadel escape factorymanager firecaster firestorms frogs
    hungrybirds iceandfire infection intersection jaws labyrinth lasers lasers2 lemmings missilecommand"""
)
"""The half that nothing is tuned on."""

TUNING = tuple(name for name in ALL if name not in TEST)

DETERMINISTIC = _names(
    """bait boloadventures brainman catapults chipschallenge cookmepasta escape factorymanager iceandfire
    labyrinth lasers lasers2 modality painter racebet2 realportals realsokoban sokoban tercio thecitadel
    zenpuzzle"""
)
"""The games in which the seed changes nothing."""

SUITES = {
    "all": ALL,
    "tuning": TUNING,
    "test": TEST,
    "deterministic": DETERMINISTIC,
    **{f"set{number}": games for number, games in enumerate(SETS, start=1)},
}
"""What each word of ``--games`` stands for."""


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
