"""Slow work cut into slices, so that it can be spread over moves."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

from spritewise.frames import Budget

T = TypeVar("T")
Job = Generator[None, None, T]
"""Work that yields after each short slice, and returns its result."""


@dataclass(frozen=True)
class PacingConfig:
    steps_per_slice: int = 100
    """What a slice counts for in ``Budget.steps``, so that a move of 2,000 steps holds 20 slices."""
    slice_seconds: float = 0.001
    """Slices are cut to take less, so one that starts with this much left ends in time."""


CONFIG = PacingConfig()


def finish(job: Job[T]) -> T:
    """Run a job to its end without a pause."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            return end.value


def part_of(budget: Budget, share: float, steps_if_unlimited: int) -> Budget:
    """A share of what is left of ``budget``. The result always has a limit."""
    if budget.steps is not None:
        return Budget(steps=math.ceil(budget.steps * share))
    if math.isinf(budget.deadline):
        return Budget(steps=math.ceil(steps_if_unlimited * share))
    return Budget.of_ms(1000 * share * budget.seconds_left())


class JobRunner:
    """Holds the job under way. A copy holds none, so a job must change nothing before its last slice."""

    def __init__(self, slice_seconds: float = CONFIG.slice_seconds) -> None:
        """No slice is started with less than ``slice_seconds`` left."""
        self._slice_seconds = slice_seconds
        self._job: Job[None] | None = None

    def work(self, budget: Budget, next_job: Callable[[], Job[None] | None]) -> None:
        """Run slices until the budget is spent or ``next_job`` has no more to give."""
        spent = 0
        while budget.seconds_left() > self._slice_seconds if budget.steps is None else spent < budget.steps:
            self._job = self._job or next_job()
            if self._job is None:
                return
            spent += CONFIG.steps_per_slice
            try:
                next(self._job)
            except StopIteration:
                self._job = None

    def __reduce__(self) -> tuple[Any, ...]:
        return JobRunner, (self._slice_seconds,)
