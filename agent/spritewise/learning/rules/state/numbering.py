"""The learner's own numbers for a game's classes, which may be numbered past what the simulator holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spritewise.frames import Frame
from spritewise.frames.frame import ACTIVE_CLASS, CLASS, PASSIVE_CLASS
from spritewise.learning.base import TooLargeError
from spritewise.rules.simulator.compiled import MAX_CLASSES

MOST_CLASSES = MAX_CLASSES - 2
"""The simulator's limit, less the group of the avatar's forms and the marker that an agent's goals use."""
_PARTIES = slice(ACTIVE_CLASS, PASSIVE_CLASS + 1)


class Numbering:
    """A class keeps the game's number where that is free, and its own number never changes."""

    def __init__(self, own: Mapping[int, int] = {}) -> None:
        self.own = dict(own)
        """By the game's number, for every class seen."""

    def in_game(self) -> dict[int, int]:
        return {own: kind for kind, own in self.own.items()}

    def renumbered(self, frame: Frame) -> Frame:
        """The frame in the learner's numbers."""
        shown = np.concatenate([frame.sprites[:, CLASS], frame.events[:, _PARTIES].ravel()])
        kinds = sorted({*np.bincount(shown).nonzero()[0].tolist(), *frame.resources})
        self.admit(kinds)
        if all(self.own[kind] == kind for kind in kinds):
            return frame
        return _in_numbers(frame, self.own)

    def admit(self, kinds: list[int]) -> None:
        """Number those of some classes, in rising order, that are new."""
        new = [kind for kind in kinds if kind not in self.own]
        for at, kind in enumerate(new):
            self.own[kind] = self._free_number(kind, len(new) - at)

    def _free_number(self, kind: int, waiting: int) -> int:
        """Classes move in the order of their numbers, so keep that order, and leave gaps for later ones."""
        free = sorted(set(range(MOST_CLASSES)) - {*self.own.values()})
        if not free:
            raise TooLargeError(f"The game shows more classes than the rule learner's {MOST_CLASSES}.")
        low = max((own for other, own in self.own.items() if other < kind), default=-1)
        high = min((own for other, own in self.own.items() if other > kind), default=MOST_CLASSES)
        free = [own for own in free if low < own < high] or free
        return kind if kind in free else free[len(free) // (waiting + 1)]


@dataclass(frozen=True)
class AsShown:
    """Turns a frame of the learned rules into what the game would show."""

    in_game: Mapping[int, int]
    """By the learner's number."""
    hidden: frozenset[int]
    skipped: int = 0
    """The ticks by which the learner's clock is behind."""

    @cached_property
    def _changes_no_sprite(self) -> bool:
        return not (self.hidden or self.skipped) and all(own == kind for own, kind in self.in_game.items())

    def __call__(self, frame: Frame) -> Frame:
        if self._changes_no_sprite and frame.resources.keys() <= self.in_game.keys():
            return frame
        frame = replace(frame, sprites=frame.sprites[~np.isin(frame.sprites[:, CLASS], [*self.hidden])])
        held = {kind: amount for kind, amount in frame.resources.items() if kind in self.in_game}
        return _in_numbers(
            replace(frame, resources=held, tick=frame.tick + self.skipped),
            dict(enumerate(range(MAX_CLASSES))) | dict(self.in_game),
        )


def _in_numbers(frame: Frame, numbers: Mapping[int, int]) -> Frame:
    table = np.zeros(max(numbers) + 1, np.int32)
    table[[*numbers]] = [*numbers.values()]
    sprites, events = frame.sprites.copy(), frame.events.copy()
    sprites[:, CLASS], events[:, _PARTIES] = table[sprites[:, CLASS]], table[events[:, _PARTIES]]
    resources = {numbers[kind]: held for kind, held in frame.resources.items()}
    return replace(frame, sprites=sprites, events=events, resources=resources)
