"""Running tallies of what each class has been seen to do, and the names that classes go by."""

from collections.abc import Iterable
from typing import Any

from spritewise.rules.model import EDGE

Key = tuple[int, ...]

PLAYER = "player"
"""The class that groups all the avatar's forms."""


def label(kind: int) -> str:
    """A class's name in learned rules. Frames show only its number."""
    return f"c{kind}"


def number(name: str) -> int:
    return int(name[1:])


class Notes:
    """Sums by topic, class and key. Every key has few possible values, so the notes stay small."""

    def __init__(self, entries: Iterable[Any] = ()) -> None:
        """Start from nothing, or from a ``dump``."""
        self._sums: dict[str, dict[int, dict[Key, float]]] = {}
        for topic, kind, key, amount in entries:
            self.add(str(topic), int(kind), *map(int, key), amount=float(amount))

    def add(self, topic: str, kind: int, *key: int, amount: float = 1) -> None:
        sums = self._sums.setdefault(topic, {}).setdefault(kind, {})
        sums[key] = sums.get(key, 0) + amount

    def reach(self, topic: str, kind: int, level: float, *key: int) -> None:
        """Keep the highest level seen, in place of a sum."""
        sums = self._sums.setdefault(topic, {}).setdefault(kind, {})
        sums[key] = max(sums.get(key, level), level)

    def of(self, topic: str, kind: int) -> dict[Key, float]:
        return self._sums.get(topic, {}).get(kind, {})

    def total(self, topic: str, kind: int) -> float:
        return sum(self.of(topic, kind).values())

    def commonest(self, topic: str, kind: int) -> Key | None:
        sums = self.of(topic, kind)
        return max(sums, key=sums.__getitem__) if sums else None

    def kinds(self, topic: str) -> list[int]:
        """The classes that have any note on ``topic``."""
        return sorted(self._sums.get(topic, ()))

    def copy(self) -> "Notes":
        twin = Notes()
        twin._sums = {
            topic: {kind: dict(sums) for kind, sums in kinds.items()} for topic, kinds in self._sums.items()
        }
        return twin

    def dump(self) -> list[Any]:
        return [
            [topic, kind, list(key), amount]
            for topic, kinds in self._sums.items()
            for kind, sums in kinds.items()
            for key, amount in sums.items()
        ]


def have_met(notes: Notes, a: int, b: int) -> int:
    """In how many ticks two classes were seen to overlap, or caused an event."""
    return int(max(notes.of("met", a).get((b,), 0), notes.of("met", b).get((a,), 0)))


def kinds_named(notes: Notes, name: str) -> list[int]:
    return notes.kinds("actions") if name == PLAYER else [] if name == EDGE else [number(name)]


def meetings(notes: Notes, first: str, second: str) -> int:
    """Like ``have_met``, for the parties of a rule. A blocked overlap is seen only if it made an event."""
    return sum(have_met(notes, a, b) for a in kinds_named(notes, first) for b in kinds_named(notes, second))
