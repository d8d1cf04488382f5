"""Finds games: Spritewise's own, the framework's, and any VGDL file."""

import difflib
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from spritewise.engines.base import GYM_PREFIX, Game
from spritewise.engines.gvgai.locations import SETUP_HINT, installed, own_edition, own_game_folders
from spritewise.engines.gvgai.pins import published
from spritewise.errors import SpritewiseError
from spritewise.frames import EDITIONS, Edition

_OWN = Path(__file__).with_name("games")
_LEVEL = re.compile(r"(.+)_lvl(\d+)", re.IGNORECASE | re.ASCII)


def own_games(framework: int | None = None) -> list[Game]:
    """The games that ship with Spritewise, by name. Both editions read them."""
    return _games_in([_OWN], chosen_edition(framework) or Edition.Y2015)


def stock_games(framework: int | None = None) -> list[Game]:
    """The games of ``GVGAI_GAMES`` or of the installed edition, by name. Empty if there are neither.

    With no edition chosen, they are the games of 2015 and those that only 2021 has.
    """
    edition = chosen_edition(framework)
    if folders := own_game_folders():
        return [_under(game, edition) for game in _games_in(folders)]
    if edition:
        return _games_in([installed(edition, "games")], edition)
    both = (*stock_games(Edition.Y2021), *stock_games(Edition.Y2015))
    return _by_name({game.name: game for game in both}.values())


def games_in(folder: Path, framework: int | None = None) -> list[Game]:
    """Every game of a folder, by name. Levels without their game's file are refused."""
    games = _games_in([folder.absolute()])
    if orphans := sorted(_levels_in(folder).keys() - {game.name.casefold() for game in games}):
        raise SpritewiseError(f"{folder} has levels of {orphans[0]}, but no {orphans[0]}.txt.")
    if not games:
        raise SpritewiseError(f"There is no game in {folder}. One is NAME.txt with NAME_lvl0.txt.")
    return [_under(game, chosen_edition(framework)) for game in games]


def chosen_edition(framework: int | None) -> Edition | None:
    """The edition of that year or, with None, that of ``GVGAI_JAR``. None leaves it to each game."""
    if framework is None:
        return own_edition()
    if str(framework) not in map(str, EDITIONS):
        raise SpritewiseError(f"There is no framework {framework}. Choose 2015 or 2021.")
    return Edition(int(framework))


def editions_named(framework: int | None) -> list[Edition]:
    """The edition of that year or, with None, both."""
    return [edition for edition in EDITIONS if framework is None or edition == chosen_edition(framework)]


def find_game(name_or_path: str | Path, framework: int | None = None) -> Game:
    """The game of that name, in any letter case, or in that file, with its ``NAME_lvlN.txt`` beside it.

    A known name wins over a file of the same name in the working folder; write ``./NAME`` for the file.
    With no ``framework`` and no ``GVGAI_JAR``, it is a 2015 game if 2015 has it or can read it.
    ``gym:ID`` is a Gymnasium environment.
    """
    text = str(name_or_path)
    if is_environment(name_or_path):
        if framework not in (None, Edition.ENVIRONMENT):
            raise SpritewiseError(f"{text} is a Gymnasium environment, not a game of GVG-AI {framework}.")
        from spritewise.engines.environment.game import NamedEnvironment

        return NamedEnvironment(text.strip())
    if framework == Edition.ENVIRONMENT:
        raise SpritewiseError(f"{text} is not a Gymnasium environment, which is named as {GYM_PREFIX}ID.")
    edition = chosen_edition(framework)
    is_path = isinstance(name_or_path, Path) or "/" in text or os.sep in text
    stock = [] if is_path else stock_games(edition)
    known = {} if is_path else {game.name.casefold(): game for game in (*own_games(edition), *stock)}
    name = text.strip().casefold()
    if name in known:
        return known[name]
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    for file in (f"{path}", f"{path}.txt"):
        if os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return _under(_game_at(Path(file).absolute()), edition)
    if is_path:
        raise SpritewiseError(
            f"{path} is a folder. Name the game's VGDL file in it."
            if os.path.isdir(path)  # noqa: PTH112
            else f"There is no game file {path}."
        )
    for other in EDITIONS:
        if name in map(str.casefold, published(other).games) and not own_game_folders():
            advice = "Use --framework 2021." if edition and other > edition else SETUP_HINT
            raise SpritewiseError(f"{text} is a game of GVG-AI {max(other, edition or other)}. {advice}")
    nearest = difflib.get_close_matches(name.removesuffix(".txt"), known, n=1)
    hint = f"Did you mean {known[nearest[0]].name}? " if nearest else ""
    where = "`spritewise games` lists them." if stock else "`spritewise setup` gets GVG-AI's games."
    raise SpritewiseError(f"There is no game called {text!r}. {hint}{where}")


def is_environment(name: str | Path) -> bool:
    return isinstance(name, str) and name.strip().lower().startswith(GYM_PREFIX)


def _levels_in(folder: Path) -> dict[str, dict[int, Path]]:
    """Level files by the case-folded name of their game, then by number."""
    levels: dict[str, dict[int, Path]] = {}
    # In reverse, so that NAME_lvl1 wins over NAME_lvl01, and lower case over upper.
    for path in sorted(folder.glob("*.[tT][xX][tT]"), reverse=True):
        if match := _LEVEL.fullmatch(path.stem):
            levels.setdefault(match[1].casefold(), {}).setdefault(int(match[2]), path)
    return {name: dict(sorted(files.items())) for name, files in levels.items()}


def _games_in(folders: Iterable[Path], edition: Edition = Edition.Y2015) -> list[Game]:
    games = []
    for folder in folders:
        levels = _levels_in(folder)
        files = [path for path in folder.glob("*.[tT][xX][tT]") if path.stem.casefold() in levels]
        games += [Game(path.stem, path, levels[path.stem.casefold()], edition) for path in files]
    return _by_name(games)


def _by_name(games: Iterable[Game]) -> list[Game]:
    return sorted(games, key=lambda game: game.name.casefold())


def _under(game: Game, edition: Edition | None) -> Game:
    """A user's game under that edition or, with None, the one that its file calls for."""
    return replace(game, framework=edition or _written_for(game.path))


def _written_for(path: Path) -> Edition:
    from spritewise.rules.vgdl import edition_of

    if path.resolve().parent == installed(Edition.Y2021, "games").resolve():
        return Edition.Y2021
    try:
        return edition_of(path)
    except SpritewiseError:  # Playing it will say what is wrong, and a list of games must not fail on it.
        return Edition.Y2015


def _game_at(path: Path) -> Game:
    if levels := _levels_in(path.parent).get(path.stem.casefold()):
        return Game(path.stem, path, levels)
    if match := _LEVEL.fullmatch(path.stem):
        raise SpritewiseError(
            f"{path} is a level. Name the game's file, {match[1]}.txt, and choose level {match[2]}."
        )
    raise SpritewiseError(f"{path} has no levels. Put them beside it as {path.stem}_lvl0.txt and so on.")
