"""Prepares a user's files for the framework, which misreads some and names no line when it fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spritewise.errors import SpritewiseError
from spritewise.frames import Action
from spritewise.frames.storage import read_whole
from spritewise.rules.vgdl import stock_texts
from spritewise.rules.vgdl.outline import Outline
from spritewise.rules.vgdl.source import Source, VgdlError
from spritewise.rules.vgdl.vocabulary import suggestion

_SEEDS = range(-(2**31), 2**31)
_MOST_LOG_BYTES = 2**20
"""The longest episode takes 30 kB."""


@dataclass(frozen=True)
class Dialect:
    """The VGDL of the framework in use, as that framework lists it."""

    modern: bool
    """Whether it is the 2021 version."""
    words: Mapping[str, Sequence[str]]
    """The names under ``behaviour``, ``effect`` and ``termination``."""

    def texts(self, game_path: Path, level_path: Path, as_is: bool = False) -> tuple[str, str]:
        """The game and the level, to be read by the framework. ``as_is`` removes only a byte-order mark."""
        game = Source.read(game_path)
        if not as_is:
            self._check_words(game)
        # Our cleaning knows the VGDL of 2015, and the language has grown since.
        if as_is or self.modern:
            return game.text, Source.read(level_path).text
        return stock_texts(game_path, level_path)

    def _check_words(self, game: Source) -> None:
        try:
            outline = Outline(game)
        except VgdlError:
            if self.modern:
                return
            raise
        # A class that nothing can create may have any behaviour, and one in chipschallenge does.
        made = [declared for name, declared in outline.classes.items() if name in outline.reachable]
        uses = [
            *(("behaviour", declared.word, declared.line) for declared in made),
            *(("effect", entry.word, entry.line) for entry in outline.script.contacts),
            *(("termination", entry.word, entry.line) for entry in outline.script.endings),
        ]
        for kind, word, line in uses:
            if word is not None and word not in self.words[kind]:
                hint = suggestion(word, self.words[kind])
                raise game.error(line, f"GVG-AI has no {kind} called '{word}'.{hint}")


def checked_seed(seed: int) -> int:
    if int(seed) not in _SEEDS:
        raise SpritewiseError(f"GVG-AI takes seeds from {_SEEDS[0]} to {_SEEDS[-1]}, not {seed}.")
    return int(seed)


def read_log(path: Path) -> str:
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
    known = {"ACTION_ESCAPE", *(f"ACTION_{action.name}" for action in Action)}
    for number, action in enumerate(actions, 2):
        if action not in known:
            raise SpritewiseError(f"{path}, line {number}: {action!r} is not an action.")
    return "\n".join([head, *actions]) + "\n"
