"""VGDL's parameters: their spelling, the values they take, and the fields of Rules that hold them."""

import difflib
import re
from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

from spritewise.rules.model import Direction

Value = str | int | float | bool | Direction

LARGEST_NUMBER = 1_000_000
TOP_SPEED = 100


def _whole(least: int, most: int = LARGEST_NUMBER) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,9}(\.0*)?", text) or not least <= float(text) <= most:
            raise ValueError(f"a whole number from {least:,} to {most:,}")
        return int(float(text))

    return convert


def _real(most: int) -> Callable[[str], float]:
    def convert(text: str) -> float:
        if not re.fullmatch(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text) or float(text) > most:
            raise ValueError(f"a number from 0 to {most}, such as 0.5")
        return float(text)

    return convert


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("True or False")
    return text.lower() == "true"


def _direction(text: str) -> Direction:
    if text.upper() not in Direction.__members__:
        raise ValueError("UP, DOWN, LEFT or RIGHT")
    return Direction[text.upper()]


def _class_name(text: str) -> str:
    return text


class Parameter(NamedTuple):
    field: str | None
    """Where Rules holds it; None if it has no effect on play in the 2015 framework."""
    convert: Callable[[str], Value]
    """Raises ValueError with a description of what is allowed."""

    @property
    def names_a_class(self) -> bool:
        return self.convert is _class_name


_count, _signed, _chance = _whole(0), _whole(-LARGEST_NUMBER), _real(1)

GAME_PARAMETERS = {"square_size": Parameter("block", _whole(1, 1000)), "frame_rate": Parameter(None, _count)}
CLASS_PARAMETERS = {
    "speed": Parameter("speed", _real(TOP_SPEED)),
    "cooldown": Parameter("cooldown", _count),
    "orientation": Parameter("orientation", _direction),
    "singleton": Parameter("singleton", _truth),
    "stype": Parameter("stype", _class_name),
    "stype1": Parameter("stype1", _class_name),
    "stype2": Parameter("stype2", _class_name),
    "epsilon": Parameter("epsilon", _chance),
    "prob": Parameter("prob", _chance),
    "spreadprob": Parameter("spreadprob", _chance),
    "total": Parameter("total", _count),
    "spawnorientation": Parameter("spawn_orientation", _direction),
    "limit": Parameter("limit", _signed),
    "value": Parameter("value", _signed),
    "ammo": Parameter("ammo", _class_name),
    "minAmmo": Parameter("min_ammo", _signed),
    "ammoCost": Parameter("ammo_cost", _signed),
    "rotateInPlace": Parameter("rotate_in_place", _truth),
    "portal": Parameter("portal", _truth),
    "invisible": Parameter("invisible", _truth),
    "img": Parameter("img", str),
    "color": Parameter("color", str.upper),
    "shrinkfactor": Parameter("shrinkfactor", _real(100)),
    "physicstype": Parameter(None, str),
}
CONTACT_PARAMETERS = {
    "stype": Parameter("stype", _class_name),
    "stype_other": Parameter("stype_other", _class_name),
    "resource": Parameter("resource", _class_name),
    "value": Parameter("value", _signed),
    "limit": Parameter("limit", _signed),
    "prob": Parameter("prob", _chance),
    "takeOrientation": Parameter("take_orientation", _truth),
    "scoreChange": Parameter("score", _signed),
    "adjustPosition": Parameter(None, _truth),
}
ENDING_PARAMETERS = {
    "stype": Parameter("stype", _class_name),
    "stype1": Parameter("stype1", _class_name),
    "stype2": Parameter("stype2", _class_name),
    "limit": Parameter("limit", _signed),
    "win": Parameter("win", _truth),
}


def spell(value: Value) -> str:
    """A value as VGDL writes it."""
    return value.name if isinstance(value, Direction) else str(value)


def respell(word: str, known: Iterable[str]) -> str:
    """The one known word that differs from ``word`` in case at most, or else ``word`` itself."""
    matches = [other for other in known if other.lower() == word.lower()]
    return matches[0] if len(matches) == 1 else word


def words(kind: type[Enum]) -> list[str]:
    return [member.value for member in kind]


def nearest(word: str, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    return next(iter(difflib.get_close_matches(word, list(known), 1, cutoff)), None)


def slip_for(name: str, known: Iterable[str]) -> str | None:
    """The one known name that ``name`` is a slip of the keyboard for, if there is just one.

    Names with digits are left alone: ``gem3`` beside ``gem2`` is more likely a class since removed.
    """
    near = [
        other
        for other in difflib.get_close_matches(name, list(known), 9, 0.75)
        if abs(len(other) - len(name)) < 2
    ]
    return near[0] if len(near) == 1 and not re.search("[0-9]", name + near[0]) else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to end a message with, or nothing if no known word is near."""
    match = nearest(word, known)
    return f" Did you mean '{match}'?" if match else ""
