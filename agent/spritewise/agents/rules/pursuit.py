"""The goals in hand, and when they have failed."""

from collections.abc import Callable, Mapping

from spritewise.agents.rules.config import CONFIG, Weights
from spritewise.agents.rules.goals import Aim, Goal
from spritewise.agents.rules.ranking import Ratings
from spritewise.planning import Headway, Status
from spritewise.rules.model import Ending, Rule
from spritewise.rules.ontology import Termination

_MOST_NAMED = 4


class Pursuit:
    """The best goal, and those of its aim that are about as good. Any one will do."""

    def __init__(self, ratings: Ratings, weights: Weights, failures: Mapping[Goal, float]) -> None:
        best, (value, self._nearest) = next(iter(ratings.items()))
        self.aim, self.goals = best.aim, [best]
        if isinstance(best.target, Rule):
            near = (goal for goal, rating in ratings.items() if rating.value * CONFIG.margin > value)
            self.goals += [goal for goal in near if goal.aim is best.aim and goal != best][
                : CONFIG.most_joined
            ]
        self.failures = min(failures.get(goal, 0) for goal in self.goals)
        self._patience = weights.patience + min(self._nearest, weights.patience * CONFIG.margin)
        self._patience *= 2 ** min(self.failures, CONFIG.longest_doubling)
        self._patience *= CONFIG.win_patience if best.aim is Aim.WIN else 1
        # Lasting shows nothing until it ends.
        timeout = isinstance(best.target, Ending) and best.target.kind is Termination.TIMEOUT
        self._is_endless = timeout or best.aim is Aim.LAST
        self._waited = self._spent = 0.0
        self._frames, self._words = CONFIG.rank_every, ""

    def words(self, name: Callable[..., str]) -> str:
        """``name`` words some classes of the rules."""
        if not self._words:
            groups = [*dict.fromkeys(tuple(sorted(goal.classes)) for goal in self.goals if goal.classes)]
            about = [name(*group) for group in groups[:_MOST_NAMED]] + ["others"] * (
                len(groups) > _MOST_NAMED
            )
            self._words = ": ".join(filter(None, (self.aim.value, ", or ".join(about))))
        return self._words

    @property
    def effort(self) -> float:
        """How much of a failure it is to drop it now."""
        return 0 if self._is_endless else min(self._frames / (CONFIG.margin * self._patience), 1)

    def holds(self, ratings: Ratings) -> bool:
        """Whether no other goal is much better. Coming nearer than ever is progress."""
        value, frames = max(ratings[goal] for goal in self.goals)
        if frames < self._nearest:
            self._nearest, self._waited, self._spent = frames, 0, 0
        return max(value, value * CONFIG.margin) >= next(iter(ratings.values())).value

    def has_failed(self, status: Status, headway: Headway, progressed: bool) -> bool:
        """Count a frame spent on it."""
        self._frames += 1
        if progressed:
            self._waited = self._spent = 0
        self._waited += {Headway.NONE: 1, Headway.BARRED: CONFIG.margin}.get(headway, 0)
        # If arriving keeps changing nothing, the rules mislead.
        self._spent += self._patience * CONFIG.margin if headway is Headway.ARRIVING else 1
        tired = self._waited >= self._patience or self._spent >= CONFIG.plans_fail_after * self._patience
        return not self._is_endless and (tired or status is Status.EXHAUSTED)
