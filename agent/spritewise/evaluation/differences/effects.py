"""What one tick does, sampled from a forward model, and where two such samples differ."""

import math
from collections import Counter
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from spritewise.frames import Action, Frame, Outcome, Transition
from spritewise.frames.forward import ForwardModel
from spritewise.frames.frame import CLASS, X, Y

REMOVED = "removed"
"""A sprite's fate, if that is not a move in pixels."""


class Sort(IntEnum):
    """The gravest first."""

    OUTCOME = 0
    FATE = 1
    BIRTH = 2
    SCORE = 3
    HOLDING = 4
    HEALTH = 5
    FACING = 6


class Aspect(NamedTuple):
    """One thing that a tick may change."""

    sort: Sort
    kind: int = -1
    """The class of the sprite, of the birth, or of what is held."""
    row: int = -1
    """Of a fate, in the earlier frame."""
    place: tuple[int, int] | None = None
    """Of a fate or a birth, in pixels."""


class Effects(NamedTuple):
    after: Frame
    changes: dict[Aspect, Any]
    """What does not change is left out."""


def effects_of(before: Frame, after: Frame) -> Effects:
    transition, changes = Transition(before, after), dict[Aspect, Any]()
    alive, moves = transition.fates()
    for row in np.flatnonzero(~alive | moves.any(axis=1)).tolist():
        _, kind, _, x, y = before.sprites[row].tolist()
        changes[Aspect(Sort.FATE, kind, row, (x, y))] = tuple(moves[row].tolist()) if alive[row] else REMOVED
    born = transition.births()[:, [CLASS, X, Y]].tolist()
    changes.update(Counter(Aspect(Sort.BIRTH, kind, place=(x, y)) for kind, x, y in born))
    has_avatar = after.avatar is not None
    # Under 2021 a game may run on without its avatar, to a loss.
    if after.over or not has_avatar:
        changes[Aspect(Sort.OUTCOME)] = Outcome.WON if after.outcome is Outcome.WON else Outcome.LOST
    numbers = {Aspect(Sort.SCORE): after.score - before.score}
    if has_avatar and not after.over:
        numbers[Aspect(Sort.HEALTH)] = after.health - before.health
        for kind in {*before.resources, *after.resources}:
            numbers[Aspect(Sort.HOLDING, kind)] = after.resources.get(kind, 0) - before.resources.get(kind, 0)
        if after.facing != before.facing:
            changes[Aspect(Sort.FACING)] = after.facing
    return Effects(after, changes | {aspect: change for aspect, change in numbers.items() if change})


class Sample:
    """The same action from the same state, ``size`` times with other luck."""

    def __init__(self, model: ForwardModel, before: Frame, action: Action, size: int, seed: int) -> None:
        self.size = size
        found: dict[object, Effects] = {}
        times: Counter[object] = Counter()
        for number in range(size):
            twin = model.copy()
            twin.seed(seed + number)
            twin.step(action)
            # The model's key alone would not tell which of two like sprites went where.
            after = twin.frame
            if (key := (twin.key(), after.sprites.tobytes())) not in found:
                found[key] = effects_of(before, after)
            times[key] += 1
        self.distinct = [found[key] for key, _ in times.most_common()]
        """The commonest first."""
        self._changes: dict[Aspect, Counter[Any]] = {}
        for each, effects in found.items():
            for aspect, change in effects.changes.items():
                self._changes.setdefault(aspect, Counter())[change] += times[each]

    @property
    def aspects(self) -> set[Aspect]:
        return set(self._changes)

    def counts(self, aspect: Aspect) -> Counter[Any]:
        """How often it changed in each way. None stands for no change."""
        counts = self._changes.get(aspect, Counter())
        return counts + Counter({None: self.size - counts.total()})

    def births(self) -> Counter[int]:
        """By class, over all the sample."""
        born: Counter[int] = Counter()
        for aspect, counts in self._changes.items():
            if aspect.sort is Sort.BIRTH:
                born[aspect.kind] += sum(number * times for number, times in counts.items())
        return born

    def showing(self, aspect: Aspect, change: Any) -> Effects:
        return next(each for each in self.distinct if each.changes.get(aspect) == change)


class Gap(NamedTuple):
    """What the game does more often than the model, and what the model does more often than the game."""

    aspect: Aspect
    true: Any
    learned: Any
    true_shares: tuple[float, float]
    """Of ``true``, in the game and in the model."""
    learned_shares: tuple[float, float]
    sigmas: float

    @property
    def size(self) -> float:
        return max(abs(game - model) for game, model in (self.true_shares, self.learned_shares))


def sigmas(one: int, other: int, size: float) -> float:
    """How far two counts out of ``size`` each are from having one cause, in standard errors."""
    both = one + other
    variance = both * (1 - both / (2 * size))
    return abs(one - other) / math.sqrt(variance) if variance > 0 else 0.0


def gaps(true: Sample, learned: Sample) -> list[Gap]:
    """Each aspect in which two samples of one size differ at all, the gravest first."""
    found = []
    for aspect in sorted(true.aspects | learned.aspects):
        game, model = true.counts(aspect), learned.counts(aspect)
        if game != model:
            ends = (game - model).most_common(1)[0][0], (model - game).most_common(1)[0][0]
            first, second = ((game[end] / true.size, model[end] / true.size) for end in ends)
            apart = max(sigmas(game[end], model[end], true.size) for end in ends)
            found.append(Gap(aspect, *ends, first, second, apart))
    return found
