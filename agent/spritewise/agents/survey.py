"""A first look: at each training level before settling on one, and at new classes before moving."""

from collections.abc import Sequence

import numpy as np

from spritewise.agents.base import Briefing
from spritewise.frames import Category, Frame
from spritewise.frames.frame import CATEGORY, CLASS
from spritewise.learning.rules.notes import Notes

_FIRST_STEP = 2
"""The tick by which a sprite with no cooldown has shown that it moves."""
_SHORTEST, _LONGEST = 3, 9
_LEAST_TRAINING = 100  # frames


class Survey:
    """Levels differ in their classes, and a few frames of each show how most of them move."""

    def __init__(self) -> None:
        self._unseen: list[int] = []
        self._seen: set[int | None] = set()
        self.glancing = False
        """Whether this level will be left soon for an unseen one."""

    def next_level(self, levels: Sequence[int]) -> int | None:
        """A level that has not been seen yet."""
        self._unseen = [level for level in levels if level not in self._seen]
        return min(self._unseen, default=None)

    def begin(self, briefing: Briefing) -> None:
        self._seen.add(briefing.level)
        ample = briefing.frames_left is None or briefing.frames_left >= _LEAST_TRAINING
        self.glancing = briefing.may_give_up and ample and not self._seen.issuperset(self._unseen)

    def has_seen_enough(self, notes: Notes, frame: Frame) -> bool:
        """Whether to leave this level for an unseen one. Creatures are given time to take two steps."""
        if not self.glancing or frame.tick < _SHORTEST:
            return False
        creatures = set(frame.sprites[frame.sprites[:, CATEGORY] == Category.NPC, CLASS].tolist())
        return frame.tick >= _LONGEST or all(notes.total("gap", kind) >= 2 for kind in creatures)

    def is_too_soon_to_move(self, notes: Notes, frame: Frame) -> bool:
        """Whether a new class could be a crate or a lorry, for all that has been seen of it."""
        if frame.tick >= _FIRST_STEP:
            return False
        counts = np.bincount(frame.sprites[frame.sprites[:, CATEGORY] == Category.MOVABLE, CLASS]).tolist()
        return any(notes.total("exposure", kind) < _FIRST_STEP * count for kind, count in enumerate(counts))
