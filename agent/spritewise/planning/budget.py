"""Deals a move's budget out to compiled code, in slices short enough to stop on time."""

import math
from collections.abc import Iterator
from time import perf_counter

from spritewise.frames import Budget
from spritewise.planning.heuristic.tables import Guide

_SLICE = 20_000
"""Units of work: about half a millisecond."""
_SLOWEST_PACE = 10e6
"""Units of work a second, on a slow machine."""
_MARGIN_SHARE = 0.3
_LARGEST_MARGIN = 0.1
_STEPS_WITHOUT_LIMIT = 1_000_000
_NEVER = 1 << 62


class Meter:
    """One move's budget. With ``Budget.steps`` the clock is never read."""

    def __init__(self, guide: Guide, budget: Budget) -> None:
        self._guide = guide
        guide["steps"] = guide["work"] = 0
        self._steps = budget.steps
        if budget.steps is None and budget.deadline == math.inf:
            self._steps = _STEPS_WITHOUT_LIMIT
        if self._steps is None:
            self._start = perf_counter()
            left = budget.deadline - self._start
            self._seconds = left - min(_MARGIN_SHARE * left, _LARGEST_MARGIN)

    def spent(self) -> float:
        """The share of the budget that is gone."""
        if self._steps is not None:
            return self._guide["steps"] / self._steps if self._steps else math.inf
        return (perf_counter() - self._start) / self._seconds if self._seconds > 0 else math.inf

    @property
    def size(self) -> float:
        """The whole budget, in steps or in seconds."""
        return self._seconds if self._steps is None else self._steps

    def slices(self, until: float = 1.0) -> Iterator[None]:
        """Yield, with the guide's limits set for one slice, until that share of the budget is gone."""
        guide = self._guide
        # Steps are compared as whole numbers: a share may round to more than a limit that is reached.
        limit = _NEVER if self._steps is None else math.ceil(self._steps * until)
        while guide["steps"] < limit and (spent := self.spent()) < until:
            work = _SLICE
            if self._steps is None:
                work = min(work, 1 + int((until - spent) * self._seconds * _SLOWEST_PACE))
            guide["step_limit"], guide["work_limit"] = limit, guide["work"] + work
            yield

    def lift(self) -> None:
        """Allow work that is known to be small, whatever is left."""
        self._guide["step_limit"] = self._guide["work_limit"] = _NEVER
