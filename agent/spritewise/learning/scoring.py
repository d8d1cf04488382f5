"""Scores any learner's predictions against what happened."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Transition
from spritewise.frames.frame import CLASS
from spritewise.learning.base import Prediction

_TARGETS = 3  # alive, dx, dy
_SIDE = _TARGETS + 1


@dataclass(frozen=True)
class Score:
    """How a group of objects was predicted. An object is one sprite on one transition.

    It is *changed* if it died or moved, and *right* if its survival and both pixel moves were all
    predicted. A share is None where there was nothing to take it of.
    """

    counts: NDArray[np.int64]
    """Shape (4, 4): objects, by how many of their targets changed and how many were predicted wrongly."""

    @property
    def objects(self) -> int:
        return int(self.counts.sum())

    @property
    def changed(self) -> int:
        return int(self.counts[1:].sum())

    @property
    def changed_accuracy(self) -> float | None:
        return _share(self.counts[1:, 0].sum(), self.changed)

    @property
    def all_accuracy(self) -> float | None:
        return _share(self.counts[:, 0].sum(), self.objects)

    @property
    def static_accuracy(self) -> float | None:
        """What "nothing changes" scores on all objects. On changed objects it scores 0."""
        return _share(self.counts[0].sum(), self.objects)

    @property
    def false_changes(self) -> float | None:
        """The share of still objects that were predicted to move or die."""
        return _share(self.counts[0, 1:].sum(), self.counts[0].sum())

    def target_accuracy(self, changed_only: bool, static: bool = False) -> float | None:
        """The mean of the three targets' own accuracies; with ``static``, that of "nothing changes"."""
        first = int(changed_only)
        changed, wrong = np.indices(self.counts.shape)
        right = _TARGETS - (changed if static else wrong)
        return _share((right * self.counts)[first:].sum(), _TARGETS * self.counts[first:].sum())

    def summary(self) -> dict[str, Any]:
        return {
            "objects": self.objects,
            "changed": self.changed,
            "changed_accuracy": self.changed_accuracy,
            "all_accuracy": self.all_accuracy,
            "static_accuracy": self.static_accuracy,
            "false_changes": self.false_changes,
        }


class Tally:
    """Running counts of right and wrong predictions, by class. Tallies add up with ``+``."""

    def __init__(self) -> None:
        self._counts = np.zeros((0, _SIDE, _SIDE), np.int64)

    def add(self, prediction: Prediction, transition: Transition) -> None:
        """Count a prediction that was made from ``transition.before``. Births are not scored."""
        alive, moves = transition.fates()
        if prediction.alive.shape != alive.shape or prediction.moves.shape != moves.shape:
            raise ValueError("The prediction is not for the sprites of this transition's first frame.")
        moved, missed = (moves != 0).view(np.int8), (moves != prediction.moves).view(np.int8)
        changed = moved[:, 0] + moved[:, 1] + ~alive
        wrong = missed[:, 0] + missed[:, 1] + (alive != prediction.alive)
        cells = transition.before.sprites[:, CLASS] * _SIDE**2 + (changed * _SIDE + wrong)
        self._grow(int(cells.max(initial=-1)) // _SIDE**2 + 1)
        self._counts += np.bincount(cells, minlength=self._counts.size).reshape(self._counts.shape)

    def __add__(self, other: "Tally") -> "Tally":
        total = Tally()
        for part in (self._counts, other._counts):
            total._grow(len(part))
            total._counts[: len(part)] += part
        return total

    @property
    def overall(self) -> Score:
        """Every object together, so that a class weighs as much as it has objects."""
        return Score(self._counts.sum(axis=0))

    @property
    def by_class(self) -> dict[int, Score]:
        """The classes that had any object, in ascending order."""
        return {number: Score(counts.copy()) for number, counts in enumerate(self._counts) if counts.any()}

    def summary(self) -> dict[str, Any]:
        """JSON data: the overall figures, and under ``classes`` each class's own, keyed by its number."""
        classes = {str(number): score.summary() for number, score in self.by_class.items()}
        return {**self.overall.summary(), "classes": classes}

    def _grow(self, classes: int) -> None:
        if classes > len(self._counts):
            self._counts = np.pad(self._counts, ((0, classes - len(self._counts)), (0, 0), (0, 0)))


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
