"""The kinds of value that a word's parameters take."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

from spritewise.frames import EDITIONS, Edition


class Direction(Enum):
    """The values are those of the actions that move the same way."""

    UP = 1
    LEFT = 2
    DOWN = 3
    RIGHT = 4


Value = str | int | float | bool | Direction

LARGEST_NUMBER = 1_000_000
LONGEST_LIST = 10
_LARGEST_JAVA_INT = 2**31 - 1


class OutOfRangeError(ValueError):
    """The framework reads the value as it is written, but the simulator has no room for it."""

    def __init__(self, allowed: str, value: Value) -> None:
        super().__init__(allowed)
        self.value = value


@dataclass(frozen=True)
class Parameter:
    read: Callable[[str], Value]
    """Raises ValueError with a description of what is allowed."""
    default: Value | None = None
    since: Edition = Edition.Y2015
    needed_in: tuple[Edition, ...] = ()
    """The editions in which it must be given."""
    defined_in: tuple[Edition, ...] = EDITIONS
    """The editions in which the classes that it names must exist."""
    cosmetic: bool = False
    """It changes how the game is drawn or takes keys, and nothing else. Either edition accepts it."""

    def __call__(self, default: Value) -> Self:
        return replace(self, default=default)

    @property
    def new(self) -> Self:
        """The same, in the 2021 edition only."""
        return replace(self, since=Edition.Y2021)

    @property
    def needed(self) -> Self:
        return replace(self, needed_in=EDITIONS)

    @property
    def names_classes(self) -> bool:
        return self.read in (_class, _classes)


def names(value: Value | None) -> tuple[str, ...]:
    """The classes that a parameter's value lists."""
    return tuple(str(value).split(",")) if value else ()


def spell(value: Value) -> str:
    """A value as VGDL writes it."""
    return value.name if isinstance(value, Direction) else str(value)


def whole(least: int, most: int = LARGEST_NUMBER) -> Parameter:
    def read(text: str) -> int:
        allowed = f"a whole number from {least:,} to {most:,}"
        if not re.fullmatch(r"[+-]?[0-9]+(\.0*)?", text) or abs(float(text)) > _LARGEST_JAVA_INT:
            raise ValueError(allowed)
        if not least <= float(text) <= most:
            raise OutOfRangeError(allowed, int(float(text)))
        return int(float(text))

    return Parameter(read)


def real(most: int, least: int = 0) -> Parameter:
    def read(text: str) -> float:
        number = re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text)
        allowed = f"a number from {least:,} to {most:,}, such as 0.5"
        if not number or math.isinf(float(text)):
            raise ValueError(allowed)
        if not least <= float(text) <= most:
            raise OutOfRangeError(allowed, float(text))
        return float(text)

    return Parameter(read)


def cosmetic(parameter: Parameter) -> Parameter:
    return replace(parameter, cosmetic=True)


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("True or False")
    return text.lower() == "true"


def _direction(text: str) -> Direction:
    for direction in Direction:
        if text.upper() in (direction.name, f"D{direction.name}"):
            return direction
    raise ValueError("UP, DOWN, LEFT or RIGHT")


def _class(text: str) -> str:
    if "," in text:
        raise ValueError("one class")
    return text


def _classes(text: str) -> str:
    if not all(names(text)):
        raise ValueError("classes with a comma and no space between them")
    if len(names(text)) > LONGEST_LIST:
        raise OutOfRangeError(f"up to {LONGEST_LIST} classes", text)
    return text


COUNT, SIGNED = whole(0), whole(-LARGEST_NUMBER)
CHANCE, SPEED, REAL = real(1)(1.0), real(100), real(LARGEST_NUMBER, -LARGEST_NUMBER)
FLAG, DIRECTION, TEXT = Parameter(_truth), Parameter(_direction), Parameter(str)
CLASS, CLASSES = Parameter(_class), Parameter(_classes)
