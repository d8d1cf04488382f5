"""Small games drawn at random from the specs. They make no sense, and so combine words as no author does."""

import contextlib
import random
from collections.abc import Iterable
from pathlib import Path

from spritewise.engines.base import Game
from spritewise.errors import SpritewiseError
from spritewise.frames import Edition
from spritewise.rules.model import EDGE, TIME
from spritewise.rules.ontology import Avatar, Behaviour, Effect, Termination
from spritewise.rules.ontology.classes import EVERY_CLASS
from spritewise.rules.ontology.parameters import CHANCE, Parameter
from spritewise.rules.ontology.primitives import Drive, Traits
from spritewise.rules.ontology.spec import Word
from spritewise.rules.vgdl import parse_rules

_NAMES = "abcde"
_VALUES = (
    "-1",
    "0",
    "1",
    "1",
    "2",
    "2",
    "3",
    "5",
    "0.25",
    "0.5",
    "0.5",
    "True",
    "False",
    "UP",
    "LEFT",
    "DOWN",
    "RIGHT",
)
_LEFT_ALONE = {"physicstype", "wMult", "hMult", "is_static"}
_TIMING = ("timer", "nextExecution", "repeating")
_COLUMNS, _ROWS = 7, 6


def drawn_game(seed: int, edition: Edition, folder: Path, chancy: bool = False) -> Game:
    """Write the game of a seed, with one level. Unless ``chancy``, no word of it is sure to draw."""
    dice = random.Random(f"{seed} {edition}")
    while True:
        text = _Drawing(dice, edition, chancy).text()
        with contextlib.suppress(SpritewiseError):
            parse_rules(text, framework=edition)
            break
    cells = [dice.choice(f"{_NAMES}w" + "." * 10) for _ in range(_COLUMNS * _ROWS)]
    cells[dice.randrange(len(cells))] = "A"
    name = f"drawn{seed}"
    game = Game(name, folder / f"{name}.txt", {0: folder / f"{name}_lvl0.txt"}, edition)
    game.path.write_text(text)
    game.levels[0].write_text(
        "\n".join("".join(cells[at : at + _COLUMNS]) for at in range(0, len(cells), _COLUMNS))
    )
    return game


class _Drawing:
    def __init__(self, dice: random.Random, edition: Edition, chancy: bool) -> None:
        self._dice, self._edition, self._chancy = dice, edition, chancy
        self._modern = edition >= Edition.Y2021

    def text(self) -> str:
        dice = self._dice
        classes = [f"{name} > {self._call(Behaviour)}" for name in _NAMES]
        classes[:2] = ["group >", *(f"  {line}" for line in classes[:2])]
        classes.insert(dice.choice((3, len(classes))), f"avatar > {self._call(Avatar)}")
        parties = [*_NAMES, "group", "wall", "avatar", "avatar"]
        seconds = [*parties, EDGE, *[TIME] * self._modern]
        pairs = [(dice.choice(parties), dice.choice(seconds)) for _ in range(dice.randint(4, 12))]
        rules = [
            f"{a} {b} > {self._call(Effect)} {self._settings(Effect.ADD_TIMER, _TIMING * (b == TIME), 1)}"
            for a, b in pairs
        ]
        sections = {
            "SpriteSet": classes,
            "LevelMapping": [f"{name} > {name}" for name in _NAMES],
            "InteractionSet": [*rules, "avatar EOS > stepBack"],
            "TerminationSet": [
                self._call(Termination) if dice.random() < 0.3 else "",
                "SpriteCounter stype=avatar",
            ],
        }
        body = "".join(
            f"  {title}\n" + "".join(f"    {line}\n" for line in lines) for title, lines in sections.items()
        )
        return f"BasicGame square_size={dice.choice((10, 20, 33))}{' obs=wall' * self._modern}\n{body}"

    def _call(self, words: Iterable[Word]) -> str:
        word = self._dice.choice(list(filter(self._may_use, words)))
        needed = [key for key, taken in word.spec.takes.items() if taken.needed_in]
        own = [key for key in word.spec.takes if key not in (*needed, *EVERY_CLASS)]
        common = [key for key in word.spec.takes if key in EVERY_CLASS]
        drawn = (
            self._settings(word, keys, chance) for keys, chance in ((needed, 1), (own, 0.4), (common, 0.12))
        )
        return f"{word.value} {' '.join(drawn)}"

    def _may_use(self, word: Word) -> bool:
        if not word.spec.lower or word.spec.since > self._edition:
            return False
        lowered = word.lowered({}, self._edition)
        if isinstance(lowered, Traits):
            return self._chancy or not (lowered.drawn or Drive.WANDER <= lowered.drive < Drive.SEEK)
        return self._chancy or word not in (Effect.FLIP_DIRECTION, Effect.TRANSFORM_TO_RANDOM_CHILD)

    def _settings(self, word: Word, keys: Iterable[str], chance: float) -> str:
        takes = ((key, word.spec.takes[key]) for key in keys if key not in _LEFT_ALONE)
        playing = (
            (key, taken) for key, taken in takes if taken.since <= self._edition and not taken.cosmetic
        )
        return " ".join(
            f"{key}={self._value(key, taken)}" for key, taken in playing if self._dice.random() < chance
        )

    def _value(self, key: str, taken: Parameter) -> str:
        if key == "ftype":
            effect = self._dice.choice(
                (Effect.KILL_SPRITE, Effect.STEP_BACK, Effect.KILL_ALL, Effect.TRANSFORM_TO_ALL)
            )
            return f"{effect.value} stype={_NAMES[0]} stypeTo={_NAMES[-1]}"
        if taken.read is CHANCE.read and not self._chancy:
            return str(taken.default)
        while True:
            value = self._dice.choice((*_NAMES, "group") if taken.names_classes else _VALUES)
            with contextlib.suppress(ValueError):
                taken.read(value)
                return value
