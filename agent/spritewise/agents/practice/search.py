"""Choices made on the framework's model alone: how long to wait, which move is safe, and a plain search."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from spritewise.agents.practice.config import CONFIG
from spritewise.frames import Action, Budget, Frame, Outcome, Transition
from spritewise.frames.copies import PRESENT, Copies, Result
from spritewise.frames.frame import LAST_TICK, X, Y

START, EXPERIMENT, SCOUT = range(3)
"""The kept states."""


def affordable(budget: Budget) -> int:
    """How many steps of a copy fit. Under a deadline the copies stop by themselves."""
    return LAST_TICK * CONFIG.most_lines if budget.steps is None else budget.steps // CONFIG.steps_an_advance


class Scouts:
    """Copies that stand still until their game ends, a little further in each move."""

    def __init__(self, copies: Copies) -> None:
        self._copies, self._tick = copies, 0
        self._under_way = False
        self._ends: list[tuple[Outcome, int]] = []

    @property
    def doom(self) -> int:
        """The earliest tick at which standing still has lost."""
        return min((tick for outcome, tick in self._ends if outcome is Outcome.LOST), default=LAST_TICK)

    @property
    def idling_wins(self) -> bool:
        return [outcome for outcome, _ in self._ends] == [Outcome.WON] * CONFIG.scouts

    def advance(self, tick: int, budget: Budget) -> None:
        steps = affordable(budget)
        while len(self._ends) < CONFIG.scouts and steps > 0 and budget.seconds_left() > 0:
            line = [Action.NIL] * min(steps, LAST_TICK + 1)
            results = self._copies.try_out([line], budget, SCOUT if self._under_way else PRESENT, SCOUT)
            if not results:
                return
            self._tick = (self._tick if self._under_way else tick) + results[0].steps
            steps, self._under_way = steps - max(results[0].steps, 1), results[0].outcome is Outcome.PLAYING
            self._ends += [] if self._under_way else [(results[0].outcome, self._tick)]


def risks(copies: Copies, frame: Frame, actions: Sequence[Action], budget: Budget) -> dict[Action, float]:
    """For each action, the share of copies that lose within two more moves under its safest sequel."""
    sequels = (Action.NIL, *(each for each in frame.actions if each is not Action.USE))
    lines = [(first, then, then) for _ in range(CONFIG.risk_samples) for first in actions for then in sequels]
    tried, losses, at_once = Counter[Sequence[Action]](), Counter[Sequence[Action]](), Counter[Action]()
    for line, result in zip(lines, copies.try_out(lines, budget), strict=False):
        tried[line] += 1
        losses[line] += result.outcome is Outcome.LOST
        at_once[line[0]] += result.outcome is Outcome.LOST and result.steps == 1
    return {
        action: min((losses[line] / tried[line] for line in tried if line[0] is action), default=0)
        + at_once[action] / len(sequels)
        for action in actions
    }


def is_off_the_grid(copies: Copies, first: Frame, random: np.random.Generator, budget: Budget) -> bool:
    """Whether random play shows things moving at a slant, or the avatar's speed changing all the time."""
    frames = [first, *copies.play(_random_lines(first, random, 1, CONFIG.probe_moves)[0].tolist(), budget)]
    signs = (
        each.fates()[1].all(axis=1).any() or (each.before.speed != each.after.speed and not each.after.over)
        for each in map(Transition, frames, frames[1:])
    )
    return sum(map(bool, signs)) > CONFIG.slanted_share * CONFIG.probe_moves


def _random_lines(frame: Frame, random: np.random.Generator, count: int, depth: int) -> np.ndarray:
    drawn = random.choice(np.array([Action.NIL, *frame.actions]), (count, depth))
    changes = np.where(random.random((count, depth)) > CONFIG.persistence, np.arange(depth), 0)
    return np.take_along_axis(drawn, np.maximum.accumulate(changes, axis=1), axis=1)


class LineSearch:
    """Tries random lines and variations of the best so far, drawn to score and to new places."""

    def __init__(self, copies: Copies, random: np.random.Generator) -> None:
        self._copies, self._random = copies, random
        self._best = np.zeros(CONFIG.depth, np.int64)
        self._visits: Counter[tuple[int, int]] = Counter()

    def choose(self, frame: Frame, budget: Budget) -> Action:
        if frame.avatar is not None:
            self._visits[int(frame.avatar[X]) // frame.block, int(frame.avatar[Y]) // frame.block] += 1
        count = min(max(affordable(budget) // CONFIG.depth, len(Action)), CONFIG.most_lines)
        lines, firsts = _random_lines(frame, self._random, count, CONFIG.depth), (Action.NIL, *frame.actions)
        lines[:, 0] = np.resize(self._random.permutation(np.array(firsts)), count)
        mutated = self._random.random(count) < CONFIG.mutated_share
        kept = self._random.integers(1, CONFIG.depth, count) * mutated
        kept[0] = CONFIG.depth - 1
        lines = np.where(np.arange(CONFIG.depth) < kept[:, None], np.roll(self._best, -1), lines)
        results = self._copies.try_out(lines.tolist(), budget)
        # The last line may have been cut short, and would look safe.
        values = np.array([self._value(frame, result) for result in results[:-1] or results])
        if not len(values):
            return Action.NIL
        starts = lines[: len(values), 0]
        groups = {first: values[starts == first] for first in np.unique(starts).tolist()}
        first = max(
            groups, key=lambda a: CONFIG.optimism * groups[a].max() + (1 - CONFIG.optimism) * groups[a].mean()
        )
        self._best = lines[np.where(starts == first, values, -np.inf).argmax()]
        return Action(first)

    def _value(self, frame: Frame, result: Result) -> float:
        gain = result.score - frame.score
        if result.outcome is Outcome.PLAYING:
            x, y = result.place
            return gain + CONFIG.novelty / (1 + self._visits[x // frame.block, y // frame.block])
        soon = 2 - result.steps / CONFIG.depth
        return gain + CONFIG.ending * soon * (1 if result.outcome is Outcome.WON else -1)
