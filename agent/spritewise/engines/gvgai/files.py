"""Prepares a user's files for the framework, which misreads some and names no line when it fails."""

from collections.abc import Iterable
from pathlib import Path

from spritewise.engines.base import Game
from spritewise.errors import SpritewiseError
from spritewise.frames import Action
from spritewise.rules.vgdl import stock_texts
from spritewise.rules.vgdl.checks import Additions
from spritewise.rules.vgdl.source import Source
from spritewise.storage.files import read_whole

_SEEDS = range(-(2**31), 2**31)
_MOST_LOG_BYTES = 2**20
"""The longest episode takes 30 kB."""


def texts(game: Game, level_path: Path, words: Additions, as_is: bool = False) -> tuple[str, str]:
    """The game and the level, for a framework with these words. ``as_is`` removes only a byte-order mark."""
    if as_is:
        return Source.read(game.path).text, Source.read(level_path).text
    return stock_texts(game.path, level_path, game.framework, words)


def checked_seed(seed: int) -> int:
    if int(seed) not in _SEEDS:
        raise SpritewiseError(f"GVG-AI takes seeds from {_SEEDS[0]} to {_SEEDS[-1]}, not {seed}.")
    return int(seed)


def read_log(path: Path, playable: Iterable[Action] = Action) -> str:
    """The log in clean form. The framework would exit on a bad seed, and read a bad action as NIL."""
    content = read_whole(path, _MOST_LOG_BYTES)
    try:
        head, *actions = [line.strip() for line in content.decode("utf-8-sig").strip().splitlines()]
        seed, *result = head.split()
        checked_seed(int(seed))
        if result:
            won, score, ticks = result
            head = f"{seed} {int(won)} {float(score)} {int(ticks)}"
    except ValueError as error:
        raise SpritewiseError(
            f"{path} is not an action log: its first line is not a seed, or a seed, win, score and ticks."
        ) from error
    known = {"ACTION_ESCAPE", *(f"ACTION_{action.name}" for action in playable)}
    for number, action in enumerate(actions, 2):
        if action not in known:
            raise SpritewiseError(f"{path}, line {number}: {action!r} is not an action.")
    return "\n".join([head, *actions]) + "\n"
