"""A plain search of the framework's model from the present, for when the learned rules are of no use."""

from collections import Counter

import numpy as np

from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.lines import affordable, random_lines
from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.frames.copies import Copies, Result
from spritewise.frames.frame import X, Y


class LineSearch:
    """Tries random lines and variations of the best so far, drawn to score and to new places."""

    def __init__(self, copies: Copies, random: np.random.Generator) -> None:
        self._copies, self._random = copies, random
        self._best = np.zeros(CONFIG.depth, np.uint8)
        self._visits: Counter[tuple[int, int]] = Counter()

    def choose(self, frame: Frame, budget: Budget) -> Action:
        if frame.avatar is not None:
            self._visits[int(frame.avatar[X]) // frame.block, int(frame.avatar[Y]) // frame.block] += 1
        count = min(max(affordable(budget) // CONFIG.depth, len(Action)), CONFIG.most_lines)
        firsts = (Action.NIL, *frame.actions)
        lines = random_lines(frame.actions, self._random, count, CONFIG.depth)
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
            return gain + CONFIG.novelty / (
                1 + self._visits[result.x // frame.block, result.y // frame.block]
            )
        soon = 2 - result.steps / CONFIG.depth
        return gain + CONFIG.ending * soon * (1 if result.outcome is Outcome.WON else -1)
