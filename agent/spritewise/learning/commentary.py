"""What a learner can say of an episode as it goes, for ``inspect``.

In every text, ``class 3`` stands for that class's name.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, Self

Subjects = frozenset[Hashable]
ENDING = "ending"
"""The topic of a belief about how the game ends."""
_RECENT = 20
"""Ticks. A belief with no meeting to tie it to a surprise is credited to none that is older."""


class Surprise(NamedTuple):
    """A transition that the model could not have produced."""

    sentences: tuple[str, ...]
    topics: Subjects
    """What came out wrong."""
    meetings: Subjects
    """The pairs of classes that met."""


class Statement(str):
    """A belief in a sentence, with what it is about in the terms of a ``Surprise``."""

    topics: Subjects
    meetings: Subjects
    """The pairs that set it off. None, if no meeting does."""
    is_assumed: bool

    def __new__(
        cls,
        text: str,
        topics: Iterable[Hashable] = (),
        meetings: Iterable[Hashable] = (),
        is_assumed: bool = False,
    ) -> Self:
        self = super().__new__(cls, text)
        self.topics, self.meetings, self.is_assumed = frozenset(topics), frozenset(meetings), is_assumed
        return self

    def bears_on(self, surprise: Surprise, ticks_ago: int) -> bool:
        """Whether gaining or dropping it can be the answer to a surprise."""
        applies = self.meetings & surprise.meetings if self.meetings else ticks_ago <= _RECENT
        return bool(applies and self.topics & surprise.topics)


class Statements(ABC):
    """The beliefs of one moment. They are worded only when read, which may be much later."""

    @abstractmethod
    def __iter__(self) -> Iterator[Statement]: ...

    @property
    @abstractmethod
    def doubts(self) -> Iterable[str]:
        """The alternatives that were open, and what was untried."""


class Commentary(ABC):
    """Ask it before the learner does anything else. Its methods are quick enough for a move."""

    moment: object
    """The same object until the learner takes another frame or another model."""

    @abstractmethod
    def beliefs(self, earlier: object = None) -> Statements:
        """Gives ``earlier`` back if that is what it gave before, and still holds."""

    @abstractmethod
    def surprise(self) -> Surprise:
        """Only right after the learner has observed a transition that surprised it."""
