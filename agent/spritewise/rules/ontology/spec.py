"""The shape of a word's definition."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from types import SimpleNamespace
from functools import cache
from typing import Any, Generic, Self, TypeVar

from spritewise.frames import Edition
from spritewise.rules.ontology.parameters import Parameter, Value

Lowered = TypeVar("Lowered")
Takes = dict[str, Any]
"""Parameters by their VGDL names, to be passed as keywords."""
Given = Any
"""A word's parameters as attributes, spelt as in VGDL, with ``modern`` for the 2021 edition."""


@dataclass(frozen=True)
class Spec(Generic[Lowered]):
    word: str
    sentence: str
    """What ``explain`` says of it. Parameters stand in braces, and "[key:text]" shows only if that is set."""
    lower: Callable[[Given], Lowered] | None
    """None for continuous physics, which only the real framework plays."""
    takes: Mapping[str, Parameter]
    since: Edition = Edition.Y2015
    cost: float = 3.5
    """How unlikely it is before any evidence, in nats."""
    pairwise_since: Edition | None = None
    """From this edition on, the effect does not work without a second sprite."""

    def given(self, parameters: Mapping[str, Value], edition: Edition) -> Given:
        """The parameters that the word heeds in an edition, with its defaults for the rest."""
        values = {
            key: parameters.get(key, taken.default) if taken.since <= edition else taken.default
            for key, taken in self.takes.items()
        }
        return SimpleNamespace(**values, modern=edition >= Edition.Y2021, edition=edition)


class Word(Enum):
    """A registry of specs. A member's value is its VGDL word."""

    spec: Spec[Any]
    _value_: str

    def __new__(cls, spec: Spec[Any]) -> Self:
        member = object.__new__(cls)
        member._value_, member.spec = spec.word, spec
        return member

    @classmethod
    @cache
    def words(cls) -> dict[str, Self]:
        return {member.value: member for member in cls}

    def lowered(self, parameters: Mapping[str, Value], edition: Edition) -> Any:
        assert self.spec.lower is not None, f"{self.value} has no lowering."
        return self.spec.lower(self.spec.given(parameters, edition))
