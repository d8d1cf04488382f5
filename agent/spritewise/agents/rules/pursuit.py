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
            self.goals += [goal for goal in near if goal.aim is best.aim and goal != best][: CONFIG.most_joined]
        self.failures = min(failures.get(goal, 0) for goal in self.goals)
        self._patience = weights.patience + min(self._nearest, weights.patience * CONFIG.margin)
        self._patience *= 2 ** min(self.failures, CONFIG.longest_doubling)
        self._patience *= CONFIG.win_patience if best.aim is Aim.WIN else 1
        # Lasting shows nothing until it ends.
        timeout = isinstance(best.target, Ending) and best.target.kind is Termination.TIMEOUT
        self._is_endless = timeout or best.aim is Aim.LAST
        self._waited = self._spent = 0.0
        self._words = ""

    def words(self, name: Callable[..., str]) -> str:
        """``name`` words some classes of the rules."""
        if not self._words:
            targets = [goal.target for goal in self.goals if goal.target]
            pairs = dict.fromkeys(frozenset(each[:2]) for each in targets if isinstance(each, Rule))
            groups = [*map(sorted, pairs), *(each.classes for each in targets if isinstance(each, Ending))]
            about = [name(*group) for group in groups[:_MOST_NAMED] if group] + ["others"] * (len(groups) > _MOST_NAMED)
            self._words = ": ".join(filter(None, (self.aim.value, ", or ".join(about))))
        return self._words

    @property
    def effort(self) -> float:
        """The share of its patience that has gone on it since the last progress."""
        return 0 if self._is_endless else min((self._spent + CONFIG.rank_every) / self._patience, 1)

    def holds(self, ratings: Ratings) -> bool:
        """Whether no other goal is much better. Coming nearer than ever is progress."""
        value, frames = max(ratings[goal] for goal in self.goals)
        if frames < self._nearest:
            self._nearest, self._waited, self._spent = frames, 0, 0
        return max(value, value * CONFIG.margin) >= next(iter(ratings.values())).value

    def has_failed(self, status: Status, headway: Headway, progressed: bool) -> bool:
        """Count a frame spent on it."""
        if progressed:
            self._waited = self._spent = 0
        self._waited += {Headway.NONE: 1, Headway.BARRED: CONFIG.margin}.get(headway, 0)
        # If arriving keeps changing nothing, the rules mislead.
        self._spent += self._patience * CONFIG.margin if headway is Headway.ARRIVING else 1
        tired = self._waited >= self._patience or self._spent >= CONFIG.plans_fail_after * self._patience
        return not self._is_endless and (tired or status is Status.EXHAUSTED)
