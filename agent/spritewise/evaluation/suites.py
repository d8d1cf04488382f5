"""Named groups of games, and the games that a user means by ``--games``."""

import os
from collections.abc import Iterable
from pathlib import Path

from spritewise.engines.base import Domain, Game
from spritewise.engines.catalog import (
    chosen_edition,
    find_game,
    games_in,
    is_environment,
    own_games,
    stock_games,
)
from spritewise.errors import SpritewiseError
from spritewise.frames import Edition
from spritewise.shipped import BENCHMARKS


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
"""The 60 games of 2015."""

TEST = _names(
    """aliens bait boloadventures brainman butterflies cakybaky camelRace catapults chase chipschallenge
    cookmepasta crossfire defender eggomania enemycitadel escape factorymanager firecaster firestorms frogs
    hungrybirds iceandfire infection intersection jaws labyrinth lasers lasers2 lemmings missilecommand"""
)
"""One half of the 60. It is no held-out set: the agents were developed on both halves."""

TUNING = tuple(name for name in ALL if name not in TEST)

DETERMINISTIC = _names(
    """bait boloadventures brainman catapults chipschallenge cookmepasta escape factorymanager iceandfire
    labyrinth lasers lasers2 modality painter racebet2 realportals realsokoban sokoban tercio thecitadel
    zenpuzzle"""
)
"""The games in which the seed changes nothing."""

OPEN = _names(
    """avoidgeorge bomber bomberman clusters colourescape deflection eighthpassenger explore
    garbagecollector ghostbuster glow ikaruga mirrors pacoban racebet rivers theshepherd thesnowman
    towerdefense vortex watergame waves wildgunman witnessprotected witnessprotection"""
)
"""Half of the 50 grid games that 2021 adds. Development may study them."""

BLIND = _names(
    """angelsdemons assemblyline beltmanager chainreaction circuit cops defem donkeykong doorkoban
    dungeon fireman freeway grow islands killBillVol1 labyrinthdual link pokemon roadfighter run
    shipwreck slide themole wrapsokoban x-racer"""
)
"""The other half, which is held out: development reads a run's totals only, and takes no priors from it."""

NEW = tuple(sorted(OPEN + BLIND, key=str.lower))

PHYSICS = _names("arkanoid artillery asteroids bird bubble candy jumper lander mario pong ptsp racing")
"""The games of 2021 with continuous physics."""

OWN = "own"


def suites(edition: Edition | None = None) -> dict[str, tuple[str, ...]]:
    """What each word of ``--games`` stands for. ``all`` is the 60, or the 110 if ``edition`` is 2021."""
    return {
        "all": tuple(sorted(ALL + NEW, key=str.lower)) if edition is Edition.Y2021 else ALL,
        "tuning": TUNING,
        "test": TEST,
        "deterministic": DETERMINISTIC,
        **{f"set{number}": games for number, games in enumerate(SETS, start=1)},
        "new": NEW,
        "open": OPEN,
        "blind": BLIND,
        "physics": PHYSICS,
    }


def select_games(text: str, framework: int | None = None) -> list[Game]:
    """The games of a comma-separated list of names, files, folders, suites and ``own``, in order, each once.

    Two different files with one name are refused, since results are kept by name. With no
    ``framework``, the edition is that of ``GVGAI_JAR``, or else each game's own.
    """
    edition = chosen_edition(framework)
    one_path = os.path.exists(text)  # noqa: PTH110 (Path.exists raises on a long list)
    words = [text] if one_path else [word.strip() for word in text.split(",")]
    chosen: dict[str, Game] = {}
    for word in filter(None, words):
        for game in [find_game(word, framework)] if is_environment(word) else _games_meant(word, edition):
            earlier = chosen.setdefault(game.name.lower(), game)
            if isinstance(game, Domain) or isinstance(earlier, Domain):
                if getattr(earlier, "address", None) != getattr(game, "address", None):
                    raise SpritewiseError(f"Two games are called {game.name}. Evaluate them apart.")
            elif not earlier.path.samefile(game.path):
                raise SpritewiseError(
                    f"Two games are called {game.name}: {earlier.path} and {game.path}. Rename one."
                )
    if not chosen:
        raise SpritewiseError(f"Name at least one game, or one of: {', '.join([*suites(edition), OWN])}.")
    return list(chosen.values())


def _games_meant(word: str, edition: Edition | None) -> list[Game]:
    """A suite or a known game wins over a folder of the same name; write ``./NAME`` for the folder."""
    if word.lower() == OWN:
        return own_games(edition)
    if names := suites(edition).get(word.lower()):
        return [find_game(name, edition) for name in names]
    folder = os.path.expanduser(word)  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
        known = {game.name.casefold() for game in (*own_games(edition), *stock_games(edition))}
        if word.casefold() not in known:
            return games_in(Path(folder), edition)
    return [find_game(word, edition)]


def is_held_out(game: Game) -> bool:
    """Whether it is a blind or a sealed game, of which development reads only totals."""
    if isinstance(game, Domain):
        return False
    return game.name in BLIND or game.path.resolve().parent == BENCHMARKS / "sealed"


def refuse_held_out(games: Iterable[Game]) -> None:
    if game := next(filter(is_held_out, games), None):
        kind = "blind" if game.name in BLIND else "sealed"
        raise SpritewiseError(f"{game.name} is a {kind} game, so it is not to be practised on.")
