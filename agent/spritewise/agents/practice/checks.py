"""Checks on the framework's model: whether a line wins whatever the luck, and whether a move is safe."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.lines import Kept, affordable
from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.frames.copies import Copies, Result, Route


class Script:
    """A line to follow from the tick at which it was made, once it has won on several copies of that state."""

    def __init__(self, copies: Copies, tick: int, line: bytes) -> None:
        self._copies, self._tick, self._line = copies, tick, line
        self._done = self._wins = 0
        self.has_failed = not copies.try_out([()], Budget(), Route(keep=Kept.CHECK_START))

    @property
    def is_confirmed(self) -> bool:
        return self._wins >= CONFIG.confirmations

    def check(self, budget: Budget) -> None:
        """Go on playing it on copies, which can take several moves."""
        steps = affordable(budget)
        while not (self.has_failed or self.is_confirmed) and steps > 0 and budget.seconds_left() > 0:
            route = Route(Kept.CHECK if self._done else Kept.CHECK_START, Kept.CHECK)
            results = self._copies.try_out([self._line[self._done :]], budget, route)
            if not results:
                return
            self._done, steps = self._done + results[0].steps, steps - results[0].steps
            if results[0].outcome is Outcome.WON:
                self._done, self._wins = 0, self._wins + 1
            else:
                self.has_failed = results[0].outcome is Outcome.LOST or self._done == len(self._line)

    def rest(self, tick: int) -> bytes:
        return self._line[tick - self._tick :]

    def note(self, tick: int, action: Action) -> None:
        """Take the move really made. A line waits for an avatar that stood still instead, and for no other."""
        if self.rest(tick)[:1] != bytes([action]):
            self._tick += 1
            self.has_failed |= action is not Action.NIL


def _peril(result: Result) -> float:
    """From 0 for a line that does not lose to 1 for one that loses at once."""
    return CONFIG.later_peril ** (result.steps - 1) if result.outcome is Outcome.LOST else 0


def is_safe(copies: Copies, line: Sequence[int], budget: Budget) -> bool:
    """Whether no copy loses in the line's first moves. It is taken to go on by standing still."""
    ahead = bytes(line[: CONFIG.foresight]).ljust(CONFIG.least_foresight, bytes([Action.NIL]))
    lines = [ahead, *[ahead[:1]] * CONFIG.first_step_samples, ahead]
    return not any(map(_peril, copies.try_out(lines, budget)))


def safest(copies: Copies, frame: Frame, wanted: Action, budget: Budget) -> Action:
    """The move whose safest sequel loses least and latest; ``wanted``, if that is as safe as any."""
    firsts = list(dict.fromkeys((wanted, Action.NIL, *frame.actions)))
    # Going on in the same way comes first, as the likeliest escape.
    pairs = [(first, first) for first in firsts] * 2
    pairs += [(first, then) for then in firsts for first in firsts if then is not first] * 2
    lines = [[first, *[then] * (CONFIG.least_foresight + 1)] for first, then in pairs]
    perils: dict[Action, dict[Action, list[float]]] = {first: defaultdict(list) for first in firsts}
    for (first, then), result in zip(pairs, copies.try_out(lines, budget)[:-1], strict=False):
        perils[first][then].append(_peril(result))

    def risk(first: Action) -> float:
        if not (sequels := perils[first].values()):
            return CONFIG.untried_risk
        return min(map(fmean, sequels)) + fmean(peril == 1 for each in sequels for peril in each)

    return min(firsts, key=risk)
