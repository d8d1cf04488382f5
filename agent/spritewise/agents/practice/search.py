"""The search of copies from the present: it checks each move, and plays where the rules are of no use."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.lines import affordable, random_lines
from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.frames.copies import Copies, Result
from spritewise.frames.frame import X, Y


class LineSearch:
    """It is drawn to score and to new places."""

    def __init__(self, copies: Copies, random: np.random.Generator) -> None:
        self._copies, self._random = copies, random
        self._best = np.zeros(CONFIG.depth, np.uint8)
        self._visits: Counter[tuple[int, int]] = Counter()

    def is_safe(self, line: Sequence[int], budget: Budget) -> bool:
        """Whether no copy loses in the line's first moves. It is taken to go on by standing still."""
        ahead = bytes(line[: CONFIG.foresight]).ljust(CONFIG.foresight // 2, bytes([Action.NIL]))
        lines = [ahead, *[ahead[:1]] * (CONFIG.samples - 1), ahead]
        return all(each.outcome is not Outcome.LOST for each in self._copies.try_out(lines, budget))

    def escape(self, frame: Frame, wanted: Action, budget: Budget) -> Action:
        """The best of short lines that turn once at most; ``wanted``, if that is as good as any."""
        firsts = list(dict.fromkeys((wanted, Action.NIL, *frame.actions)))
        # Going on in the same way comes first, as the likeliest escape.
        pairs = [(first, first) for first in firsts] * 2
        pairs += [(first, then) for then in firsts for first in firsts if then is not first] * 2
        lines = np.array(pairs, np.uint8).repeat((1, CONFIG.samples), axis=1)
        return Action(self._best_of(frame, lines, budget, explores=False)[0])

    def choose(self, frame: Frame, budget: Budget) -> Action:
        """The best of random lines, a third of which start as the best so far did."""
        if frame.avatar is not None:
            self._visits[int(frame.avatar[X]) // frame.block, int(frame.avatar[Y]) // frame.block] += 1
        count = min(max(affordable(budget) // CONFIG.depth, len(Action)), CONFIG.most_lines)
        lines = random_lines(frame.actions, self._random, count, CONFIG.depth)
        lines[:, 0] = np.resize(self._random.permutation(np.array((Action.NIL, *frame.actions))), count)
        kept = self._random.integers(1, CONFIG.depth, count) * (self._random.random(count) < 1 / 3)
        kept[0] = CONFIG.depth - 1
        lines = np.where(np.arange(CONFIG.depth) < kept[:, None], np.roll(self._best, -1), lines)
        self._best = self._best_of(frame, lines, budget, explores=True)
        return Action(self._best[0])

    def _best_of(self, frame: Frame, lines: NDArray[np.uint8], budget: Budget, explores: bool) -> NDArray[np.uint8]:
        """The best line of the best first move, or the first line if there is no time."""
        results = self._copies.try_out(lines.tolist(), budget)
        results = results[:-1] or results  # The last may have been cut short, and would look safe.
        values = np.array([self._value(frame, result, explores) for result in results])
        fatal = np.array([result.outcome is Outcome.LOST and result.steps <= 1 for result in results])
        starts = lines[: len(values), 0]

        def worth(first: int) -> float:
            """No later move can mend a loss at once."""
            own = values[starts == first]
            usual = CONFIG.optimism * own.max() + (1 - CONFIG.optimism) * own.mean()
            return float(usual - 2 * CONFIG.ending * fatal[starts == first].mean())

        first = max(dict.fromkeys(starts.tolist()), key=worth, default=None)
        best: NDArray[np.uint8] = lines[0 if first is None else np.where(starts == first, values, -np.inf).argmax()]
        return best

    def _value(self, frame: Frame, result: Result, explores: bool) -> float:
        gain = (result.score - frame.score) * explores
        if result.outcome is Outcome.PLAYING:
            return gain + explores / (2 + 2 * self._visits[result.x // frame.block, result.y // frame.block])
        soon = 2 - result.steps / CONFIG.depth
        return gain + CONFIG.ending * soon * (1 if result.outcome is Outcome.WON else -1)
