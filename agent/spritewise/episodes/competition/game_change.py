"""Tells from frames alone that a model is of another game than the one being played."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Category, Frame, Transition
from spritewise.frames.frame import CATEGORY, CLASS, X
from spritewise.learning.base import Prediction

TRIAL_FRAMES = 150
"""Predictions are held against the model for this many frames of an episode. A game cannot change later."""
_AVATAR = -1
"""Stands for all of the avatar's classes."""
_TRUSTED_FRAMES = 20
_TRUSTED_SHARE = 0.9
# The log-likelihood ratio of "another game" (right 40% of the time) to "this game" (right 90% of the time).
_MISS = math.log(0.6 / 0.1)
_HIT = math.log(0.4 / 0.9)
_VERDICT = 20.0
"""About eleven misses in a row."""


class TrackRecord:
    """What one game has shown so far, and how well its model has predicted each class.

    Two things contradict it. Within a game a class keeps its category, and an avatar's class its actions,
    so one frame can be proof. Games that agree on those are told apart by a sequential test: classes that
    the model used to get right keep being mispredicted from the start of an episode.
    """

    def __init__(self) -> None:
        self._categories: dict[int, int] = {}
        self._actions: dict[int, list[int]] = {}
        self._scores: dict[int, list[int]] = {}
        """By class: the frames predicted rightly, and all that were judged."""
        self._evidence: dict[int, float] = {}
        self._missed: set[tuple[int, bytes]] = set()
        self._frames = 0

    @classmethod
    def of_trained_model(cls) -> "TrackRecord":
        """For a model that comes without a record. It is expected to know how its avatar moves."""
        record = cls()
        record._scores[_AVATAR] = [_TRUSTED_FRAMES, _TRUSTED_FRAMES]
        return record

    def begin(self, frame: Frame) -> bool:
        """Start an episode. Returns whether its first frame fits the game; if not, nothing of it is kept."""
        self._evidence = {
            kind: 0.0
            for kind, (right, judged) in self._scores.items()
            if judged >= _TRUSTED_FRAMES and right >= _TRUSTED_SHARE * judged
        }
        self._missed = set()
        self._frames = 0
        return self._admit(frame, frame.sprites)

    def follow(self, transition: Transition, prediction: Prediction | None) -> bool:
        """Returns whether the episode still fits the game, given the model's prediction, if it has one."""
        self._frames += 1
        if not self._admit(transition.after, transition.births()):
            return False
        if prediction is not None:
            self._judge(transition, prediction)
        return self._frames > TRIAL_FRAMES or max(self._evidence.values(), default=0.0) < _VERDICT

    def dump(self) -> dict[str, Any]:
        """Data for JSON, which later frames do not change."""
        return {"categories": {**self._categories}, "actions": {**self._actions}, "scores": {**self._scores}}

    @classmethod
    def restored(cls, data: Mapping[str, Any]) -> "TrackRecord":
        """Malformed data raises AttributeError, KeyError, TypeError or ValueError."""
        record = cls()
        record._categories = {int(kind): int(value) for kind, value in data["categories"].items()}
        record._actions = {int(kind): [*map(int, value)] for kind, value in data["actions"].items()}
        record._scores = {int(kind): [int(a), int(b)] for kind, (a, b) in data["scores"].items()}
        return record

    def _admit(self, frame: Frame, sprites: NDArray[np.int32]) -> bool:
        # The same class is "from the avatar" when fired, and "movable" when it is made any other way.
        seen = {
            kind: Category.MOVABLE.value if category == Category.FROM_AVATAR else category
            for kind, category in sprites[:, [CLASS, CATEGORY]].tolist()
        }
        avatar = frame.avatar
        offered = {} if avatar is None or frame.over else {int(avatar[CLASS]): [*map(int, frame.actions)]}
        if any(self._categories.get(kind, category) != category for kind, category in seen.items()):
            return False
        if any(self._actions.get(kind, actions) != actions for kind, actions in offered.items()):
            return False
        self._categories |= seen
        self._actions |= offered
        return True

    def _judge(self, transition: Transition, prediction: Prediction) -> None:
        sprites = transition.before.sprites
        alive, moves = transition.fates()
        eventful = ~alive | ~prediction.alive | moves.any(axis=1) | prediction.moves.any(axis=1)
        # Only directions count, as a step's pixels change with the level's block size.
        right = (alive == prediction.alive) & (np.sign(moves) == np.sign(prediction.moves)).all(axis=1)
        kinds = np.where(sprites[:, CATEGORY] == Category.AVATAR, _AVATAR, sprites[:, CLASS])
        for kind in set(kinds[eventful].tolist()):
            members = eventful & (kinds == kind)
            hit = 2 * int(right[members].sum()) > members.sum()
            if not hit and self._frames <= TRIAL_FRAMES:
                # Walking into the same unknown obstacle again and again is one surprise, not many.
                situation = (kind, sprites[members, X:].tobytes() + bytes([transition.action]))
                if situation in self._missed:
                    continue
                self._missed.add(situation)
            hits, judged = self._scores.get(kind, (0, 0))
            self._scores[kind] = [hits + int(hit), judged + 1]
            if kind in self._evidence:
                self._evidence[kind] += _HIT if hit else _MISS
