"""How much an agent may think."""

import math
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """A wall-clock deadline or, for runs that repeat exactly on any machine, an amount of search."""

    deadline: float = math.inf
    """When the answer is due, on ``time.perf_counter``. The agent keeps its own safety margin."""
    steps: int | None = None
    """Simulated steps allowed. When set, there is no deadline and the clock must not affect a choice."""

    @classmethod
    def of_ms(cls, milliseconds: float) -> "Budget":
        return cls(deadline=time.perf_counter() + milliseconds / 1000)

    def seconds_left(self) -> float:
        return self.deadline - time.perf_counter()
