"""Finds games: Spritewise's own, the framework's, and any VGDL file."""

import difflib
import os
import re
from pathlib import Path

from spritewise.engines.base import Game
from spritewise.engines.gvgai.locations import games_folder
from spritewise.errors import SpritewiseError

_LEVEL = re.compile(r"(.+)_lvl(\d+)", re.IGNORECASE | re.ASCII)


def own_games() -> list[Game]:
    """The games that ship with Spritewise, by name."""
    return _games_in(Path(__file__).with_name("games"))


def stock_games() -> list[Game]:
    """The games of ``GVGAI_GAMES`` or of the installed framework, by name. Empty if there are neither."""
    folder = games_folder()
    return _games_in(folder) if folder else []


def find_game(name_or_path: str | Path) -> Game:
    """The game of that name, in any letter case, or in that file, with its ``NAME_lvlN.txt`` beside it.

    A known name wins over a file of the same name in the working folder; write ``./NAME`` for the file.
    """
    text = str(name_or_path)
    is_path = isinstance(name_or_path, Path) or "/" in text or os.sep in text
    known = {} if is_path else {game.name.casefold(): game for game in (*own_games(), *stock_games())}
    name = text.strip().casefold()
    if name in known:
        return known[name]
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    for file in (f"{path}", f"{path}.txt"):
        if os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return _game_at(Path(file).absolute())
    if is_path:
        raise SpritewiseError(
            f"{path} is a folder. Name the game's VGDL file in it."
            if os.path.isdir(path)  # noqa: PTH112
            else f"There is no game file {path}."
        )
    nearest = difflib.get_close_matches(name.removesuffix(".txt"), known, n=1)
    hint = f"Did you mean {known[nearest[0]].name}? " if nearest else ""
    where = "`spritewise games` lists them." if games_folder() else "`spritewise setup` gets GVG-AI's games."
    raise SpritewiseError(f"There is no game called {text!r}. {hint}{where}")


def _levels_in(folder: Path) -> dict[str, dict[int, Path]]:
    """Level files by the case-folded name of their game, then by number."""
    levels: dict[str, dict[int, Path]] = {}
    # In reverse, so that NAME_lvl1 wins over NAME_lvl01, and lower case over upper.
    for path in sorted(folder.glob("*.[tT][xX][tT]"), reverse=True):
        if match := _LEVEL.fullmatch(path.stem):
            levels.setdefault(match[1].casefold(), {}).setdefault(int(match[2]), path)
    return {name: dict(sorted(files.items())) for name, files in levels.items()}


def _games_in(folder: Path) -> list[Game]:
    levels = _levels_in(folder)
    files = [path for path in folder.glob("*.[tT][xX][tT]") if path.stem.casefold() in levels]
    games = [Game(path.stem, path, levels[path.stem.casefold()]) for path in files]
    return sorted(games, key=lambda game: game.name.casefold())


def _game_at(path: Path) -> Game:
    if levels := _levels_in(path.parent).get(path.stem.casefold()):
        return Game(path.stem, path, levels)
    if match := _LEVEL.fullmatch(path.stem):
        raise SpritewiseError(
            f"{path} is a level. Name the game's file, {match[1]}.txt, and choose level {match[2]}."
        )
    raise SpritewiseError(f"{path} has no levels. Put them beside it as {path.stem}_lvl0.txt and so on.")
