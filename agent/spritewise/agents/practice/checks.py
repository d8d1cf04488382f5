"""Checks on the framework's model: whether a plan wins, and whether a move is safe."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from spritewise.agents.practice.config import CONFIG
from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.frames.copies import Copies, Result
from spritewise.rules.model import Rules


class PlanCheck:
    """Plays each new plan of a puzzle on a copy, before a wrong one can spoil the real level."""

    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._last: Sequence[Action] = ()
        self._rules: Rules | None = None
        self._failures = 0

    def refutation(self, plan: Sequence[Action], rules: Rules, budget: Budget) -> tuple[Frame, ...]:
        """The plan's frames if it does not win. Rules that keep failing get their way."""
        is_new, self._last = plan != self._last[1:], plan
        self._rules, self._failures = rules, self._failures if rules is self._rules else 0
        if not is_new or len(plan) < CONFIG.shortest_checked_plan or self._failures >= CONFIG.vain_checks:
            return ()
        frames = self._copies.play(plan, budget)
        # A check that was cut short has shown nothing.
        if (
            not frames
            or frames[-1].outcome is Outcome.WON
            or not (frames[-1].over or len(frames) == len(plan))
        ):
            return ()
        self._last, self._failures = (), self._failures + 1
        return frames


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
