"""Decides which goal to pursue, and when to drop it."""

from collections import Counter
from collections.abc import Sequence

from spritewise.agents.goals import Aim, Goal
from spritewise.planning import Status

_TRAINING_ORDER = (Aim.TOUCH, Aim.USE, Aim.DARE, Aim.WIN, Aim.CLEAR, Aim.SURVIVE)
_TEST_ORDER = (Aim.WIN, Aim.TOUCH, Aim.USE, Aim.CLEAR, Aim.DARE, Aim.SURVIVE)
# Frames without a plan or any progress before a goal is set aside.
_TRAINING_PATIENCE = {Aim.TOUCH: 20, Aim.USE: 20, Aim.DARE: 20, Aim.WIN: 120, Aim.CLEAR: 80, Aim.SURVIVE: 40}
_TEST_PATIENCE = {Aim.TOUCH: 40, Aim.USE: 40, Aim.DARE: 40, Aim.WIN: 300, Aim.CLEAR: 200, Aim.SURVIVE: 100}
_PLANS_FAIL_AFTER = 5
"""Times its patience, even with a plan: wrong rules can promise a win for ever."""


class Agenda:
    """One episode's record of what has been tried. A goal that was set aside comes back later."""

    def __init__(self, training: bool, boldness: float = 1) -> None:
        """``boldness`` stretches the patience."""
        self.goal: Goal | None = None
        self._order = _TRAINING_ORDER if training else _TEST_ORDER
        self._patience = _TRAINING_PATIENCE if training else _TEST_PATIENCE
        self._boldness = boldness
        self._drops: Counter[object] = Counter()
        self._back_at: dict[object, int] = {}
        self._clock = self._waited = self._planned = 0

    def is_spent(self, goals: Sequence[Goal]) -> bool:
        """Whether every goal has been set aside at least once since the last discovery."""
        return all(self._drops[goal.name] for goal in goals)

    def pick(self, goals: Sequence[Goal]) -> Goal:
        """The first goal in the order that is not set aside, or else the one that comes back soonest."""
        goal = min(
            goals,
            key=lambda goal: (max(self._back_at.get(goal.name, 0), self._clock), self._order.index(goal.aim)),
        )
        if self.goal is None or goal.name != self.goal.name:
            self._waited = self._planned = 0
        self.goal = goal
        return goal

    def review(self, status: Status, progress: bool) -> bool:
        """Count a frame spent on the goal. Gives whether it has now been set aside."""
        assert self.goal is not None
        self._clock += 1
        self._waited = 0 if progress else self._waited + (status is not Status.FOLLOWING)
        self._planned = 0 if progress else self._planned + 1
        name = self.goal.name
        patience = self._patience[self.goal.aim] * self._boldness
        hopeless = status is Status.EXHAUSTED and self.goal.aim is not Aim.SURVIVE
        if not hopeless and self._waited < patience and self._planned < _PLANS_FAIL_AFTER * patience:
            return False
        self._drops[name] += 1
        rest = 30 if self.goal.aim in (Aim.WIN, Aim.SURVIVE) else 100 * 2 ** self._drops[name]
        self._back_at[name] = self._clock + rest
        self.goal = None
        return True

    def reopen(self) -> None:
        """Something new was learned, so what failed before may work now."""
        for name in self._drops:
            self._back_at[name] = min(self._back_at[name], self._clock + 10 * self._drops[name] ** 2)
