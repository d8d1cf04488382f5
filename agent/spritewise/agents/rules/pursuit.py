"""The goals in hand, and when they have failed."""

from collections.abc import Mapping

from spritewise.agents.rules.config import CONFIG, Weights
from spritewise.agents.rules.goals import Aim, Goal
from spritewise.planning import Headway, Status
from spritewise.rules.model import Ending, Rule
from spritewise.rules.ontology import Termination


class Pursuit:
    """The best goal, and those of its aim that are about as good. Any one will do."""

    def __init__(self, values: Mapping[Goal, float], weights: Weights, failures: Mapping[Goal, float]) -> None:
        """``values`` are in order, the best first."""
        best = next(iter(values))
        self.aim, self.goals = best.aim, [best]
        if isinstance(best.target, Rule):
            near = (goal for goal, value in values.items() if value * CONFIG.margin > values[best])
            self.goals += [goal for goal in near if goal.aim is best.aim and goal != best][: CONFIG.most_joined]
        self.failures = min(failures.get(goal, 0) for goal in self.goals)
        self._patience = weights.patience * 2 ** min(self.failures, CONFIG.longest_doubling)
        self._patience *= CONFIG.count_patience if isinstance(best.target, Ending) else 1
        # Lasting shows nothing until it ends.
        timeout = isinstance(best.target, Ending) and best.target.kind is Termination.TIMEOUT
        self._endless = timeout or best.aim is Aim.LAST
        self._waited = self._spent = 0.0

    @property
    def trials(self) -> list[Rule]:
        return [goal.target for goal in self.goals if isinstance(goal.target, Rule)]

    @property
    def cleared(self) -> tuple[str, ...]:
        target = self.goals[0].target
        return target.classes if isinstance(target, Ending) else ()

    def holds(self, values: Mapping[Goal, float]) -> bool:
        """Whether its goals are all still open, and no other is much better."""
        if not all(goal in values for goal in self.goals):
            return False
        own = max(values[goal] for goal in self.goals)
        return max(own, own * CONFIG.margin) >= next(iter(values.values()))

    def has_failed(self, status: Status, headway: Headway, progressed: bool) -> bool:
        """Count a frame spent on it."""
        if progressed:
            self._waited = self._spent = 0
        self._waited += {Headway.NONE: 1, Headway.BARRED: CONFIG.margin}.get(headway, 0)
        # If arriving keeps changing nothing, the rules mislead.
        self._spent += self._patience * CONFIG.margin if headway is Headway.ARRIVING else 1
        tired = self._waited >= self._patience or self._spent >= CONFIG.plans_fail_after * self._patience
        return not self._endless and (tired or status is Status.EXHAUSTED)
