"""What games went on from, and what they ended at: the evidence for endings."""

import math
from collections.abc import Collection
from dataclasses import astuple, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from msgspec import Struct

from spritewise.frames import Edition, Frame, Outcome, Transition
from spritewise.frames.frame import CLASS, LAST_TICK
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.theory.endings import SOURCE, Cause, Meeting
from spritewise.rules.model import Ending
from spritewise.rules.ontology.primitives import Test
from spritewise.rules.simulator.compiled import MAX_CLASSES

Pairs = tuple[tuple[int, int], ...]
State = tuple[int, int]
"""The masks of the classes that have any sprite, and of those that have exactly one."""
condition_of = lru_cache(CONFIG.most_kept)(Ending.condition)


def counts_of(frame: Frame) -> list[int]:
    return list(np.bincount(frame.sprites[:, CLASS], minlength=MAX_CLASSES).tolist())


def _nonzero_counts(frame: Frame) -> Pairs:
    return tuple([each for each in enumerate(np.bincount(frame.sprites[:, CLASS]).tolist()) if each[1]])


@lru_cache(1)
def _state_of(counts: Pairs) -> State:
    return sum(1 << kind for kind, _ in counts), sum(1 << kind for kind, count in counts if count == 1)


def mask_of(ending: Ending, forms: int) -> int:
    """The classes in view that it counts."""
    return sum(forms if name == PLAYER else 1 << number(name) for name in ending.classes if name != SOURCE)


def party(kind: int, forms: int) -> str:
    return PLAYER if forms >> kind & 1 else label(kind)


def _is_among(meeting: Meeting, pairs: Collection[tuple[int, int]], forms: int) -> bool:
    return any({meeting.first, meeting.second} == {party(a, forms), party(b, forms)} for a, b in pairs)


@dataclass(frozen=True)
class Census:
    """What a tick left. Sets of classes are masks."""

    won: bool
    tick: int
    earlier: int
    """The classes present before it. Only a census that ended a game has them."""
    present: int
    single: int
    avatar_lives: bool
    counts: Pairs = ()
    """Classes with their sprites. One that is kept has only those that the tick changed."""
    met: Pairs = ()
    """The classes that met in it."""

    @classmethod
    def of(cls, transition: Transition, met: Pairs) -> "Census":
        after = transition.after
        present, single = _state_of(counts := _nonzero_counts(after))
        won, lives = after.outcome is Outcome.WON, after.avatar is not None
        return cls(won, transition.before.tick, 0, present, single, lives, counts, met)

    @cached_property
    def _exact(self) -> dict[int, int]:
        return dict(self.counts)

    def _bounds(self, name: str) -> tuple[float, float]:
        """The fewest and the most sprites that a class may have had in view."""
        if name in (PLAYER, SOURCE):
            return (name == PLAYER and self.avatar_lives,) * 2
        if (kind := number(name)) in self._exact:
            return (self._exact[kind],) * 2
        return (2, math.inf) if (self.present & ~self.single) >> kind & 1 else (self.single >> kind & 1,) * 2

    def shows(self, cause: Cause, forms: int, edition: Edition) -> bool:
        """Whether all that is in view of an ending's condition is known to hold."""
        if isinstance(cause, Meeting):
            return _is_among(cause, self.met, forms)
        test, names, limit, _, variety = condition_of(cause, edition)
        if test is Test.TIMEOUT:
            return self.tick >= limit
        lows, highs = zip(*map(self._bounds, names), strict=True)
        if test is Test.EXACTLY:
            return sum(lows) == sum(highs) == limit and variety in (None, sum(map(bool, lows)))
        return sum(highs) <= limit if test is Test.AT_MOST else sum(lows) >= limit + (test is Test.MORE_THAN)


class StoredCensuses(Struct, omit_defaults=True):
    states: list[State]
    finals: list[tuple[int, int, int, int, int, int, int]]
    """The first fields of a ``Census``, and how often it was seen."""
    latest: int
    details: list[tuple[Pairs, Pairs]] = []
    """The other fields of each."""
    ranges: list[tuple[int, int, int]] = []
    met: list[tuple[int, int]] = []


class Censuses:
    def __init__(self, stored: StoredCensuses | None = None) -> None:
        stored = stored or StoredCensuses([], [], -1)
        details = stored.details or [((), ())] * len(stored.finals)
        self.finals = {
            Census(bool(f[0]), *f[1:5], bool(f[5]), *more): f[6]
            for f, more in zip(stored.finals, details, strict=True)
        }
        """Those that ended a game, each with how often."""
        # The rest is of the ticks that games went on from.
        self.states = dict.fromkeys(stored.states)
        self.latest = stored.latest
        self.ranges = {kind: (fewest, most) for kind, fewest, most in stored.ranges}
        """For each class, the fewest and the most sprites, while it had any."""
        self.met = set(stored.met)
        self._counted: Pairs = ()

    def dump(self) -> StoredCensuses:
        finals: list[Any] = [(*map(int, astuple(final)[:6]), count) for final, count in self.finals.items()]
        details = [(final.counts, final.met) for final in self.finals]
        return StoredCensuses(
            list(self.states),
            finals,
            self.latest,
            details if any(map(any, details)) else [],
            [(kind, *each) for kind, each in self.ranges.items()],
            sorted(self.met),
        )

    def add_final(self, census: Census, before: Frame) -> None:
        old, new = dict(_nonzero_counts(before)), dict(census.counts)
        final = replace(
            census,
            # A tick that some game went on from is no timeout, so those need not be told apart.
            tick=census.tick if census.tick > self.latest else 1,
            earlier=sum(1 << kind for kind in old),
            counts=tuple((k, new.get(k, 0)) for k in sorted(old | new) if old.get(k) != new.get(k)),
            met=tuple(sorted(set(census.met) - self.met)),
        )
        if final.tick < LAST_TICK or final.won:
            self.finals[final] = self.finals.get(final, 0) + 1
        if len(self.finals) > CONFIG.most_cases:
            del self.finals[min(self.finals, key=lambda old: (old.won, old.avatar_lives))]

    def add_state(self, census: Census, telling: bool) -> None:
        """A ``telling`` state is kept even if there are many already."""
        self.latest = max(self.latest, census.tick)
        if telling or len(self.states) < CONFIG.most_kept:
            self.states[census.present, census.single] = None
        if census.counts != self._counted:
            self._counted = census.counts
            for kind, count in census.counts:
                fewest, most = self.ranges.get(kind, (count, count))
                self.ranges[kind] = min(fewest, count), max(most, count)
        self.met.update(census.met, ((b, a) for a, b in census.met))

    def went_on_without(self, mask: int) -> bool:
        return any(not present & mask for present, _ in self.states)

    def went_on_from(self, cause: Cause, forms: int, edition: Edition) -> bool:
        """Whether a game may have gone on from a tick that showed an ending of the sorts that are learned."""
        if isinstance(cause, Meeting):
            return _is_among(cause, self.met, forms)
        test, names, limit, *_ = condition_of(cause, edition)
        if test is Test.TIMEOUT:
            return self.latest >= limit
        if not (mask := mask_of(cause, forms)):
            return False
        if test is Test.EXACTLY and limit == len(names):
            return any(single & mask == mask for _, single in self.states)
        fewest, most = self.ranges.get(mask.bit_length() - 1, (0, 0))  # Early models have no ranges.
        if test is Test.AT_MOST:
            return self.went_on_without(mask) or (limit > 0 and fewest <= limit)
        return most >= limit or (not most and any(present & mask for present, _ in self.states))
