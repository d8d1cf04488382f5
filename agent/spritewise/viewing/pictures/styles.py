"""Reads what a game's files say about drawing."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from spritewise.engines.base import Game
from spritewise.frames import Edition
from spritewise.rules.vgdl.outline import Outline
from spritewise.rules.vgdl.source import Source

_LARGEST_STRETCH = 40.0


@dataclass(frozen=True)
class Style:
    """How one class is drawn."""

    name: str = ""
    line: int = 0
    """Where it is declared. The framework draws later classes over earlier ones."""
    img: str = ""
    colour: str = ""
    invisible: bool = False
    autotiling: bool = False
    frame_ticks: int = 0
    """How long each image of an animation shows; 0 if there is none."""
    shrink: float = 1
    stretch: tuple[float, float] = (1, 1)
    """Its width and height in cells."""


@dataclass(frozen=True)
class NamesOnly:
    """Stands for a game whose file is not at hand."""

    names: Mapping[int, str]
    """By number, for every class to be drawn."""
    framework: Edition


class NamedStyles:
    """As ``Styles``, from the names alone."""

    def __init__(self, names: Mapping[int, str]) -> None:
        self._styles = {number: Style(name) for number, name in sorted(names.items())}

    def __getitem__(self, number: int) -> Style:
        return self._styles.get(number, Style())

    def concrete(self) -> dict[int, Style]:
        return self._styles

    def floors(self, level: int) -> Iterator[tuple[int, int, int]]:
        return iter(())


class Styles:
    """The style of each class by number, and the hidden floors that lie under a level."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._outline = Outline(Source.read(game.path))
        classes = self._outline.classes
        self._styles = [_style(name, c.line or 0, c.parameters) for name, c in classes.items()]
        self._floors = {name: number for number, name in enumerate(classes) if self._is_floor(name)}

    def __getitem__(self, number: int) -> Style:
        return self._styles[number] if 0 <= number < len(self._styles) else Style()

    def concrete(self) -> dict[int, Style]:
        """By number, the classes that can have sprites."""
        reachable = self._outline.reachable
        return {
            n: style
            for n, style in enumerate(self._styles)
            if style.name in reachable and not style.invisible
        }

    def floors(self, level: int) -> Iterator[tuple[int, int, int]]:
        """The class, column and row of each hidden sprite that stays where the level put it."""
        for row, line in enumerate(Source.read(self._game.level_path(level)).lines()):
            for column, character in enumerate(line):
                names = self._outline.mapping.get(character, ())
                yield from ((self._floors[name], column, row) for name in names if name in self._floors)

    def _is_floor(self, name: str) -> bool:
        """Frames never say what became of a hidden sprite, so it is drawn only if no rule can change it."""
        classes = self._outline.classes
        if classes[name].word != "Immovable" or not _is_true(classes[name].parameters.get("hidden")):
            return False
        family = [name]
        while parent := classes[family[-1]].parent:
            family.append(parent)
        for rule in self._outline.script.contacts:
            first, *seconds = rule.subjects
            changed = [first]
            if rule.word == "killBoth" or _is_true(rule.parameters.get("killSecond")):
                changed += seconds
            if str(rule.parameters.get("ftype", rule.word)).endswith("All"):
                changed.append(str(rule.parameters.get("stype")))
            if set(changed) & set(family):
                return False
        return True


def _style(name: str, line: int, parameters: Mapping[str, object]) -> Style:
    def size(key: str) -> float:
        return min(_number(parameters.get(key)) or 1, _LARGEST_STRETCH)

    return Style(
        name=name,
        line=line,
        img=str(parameters.get("orientedImg") or parameters.get("img") or "").removesuffix(".png"),
        colour=str(parameters.get("color", "")).upper(),
        invisible=_is_true(parameters.get("invisible")),
        autotiling=_is_true(parameters.get("autotiling")),
        frame_ticks=math.ceil(_number(parameters.get("frameRate"))),
        shrink=min(size("shrinkfactor"), _LARGEST_STRETCH / max(size("wMult"), size("hMult"))),
        stretch=(size("wMult"), size("hMult")),
    )


def _is_true(value: object) -> bool:
    """In a list with a value for each player, the first counts."""
    return str(value).partition(",")[0].lower() == "true"


def _number(value: object) -> float:
    """0 for anything but a finite number above 0."""
    try:
        number = float(str(value))
    except ValueError:
        return 0
    return number if 0 < number < math.inf else 0
