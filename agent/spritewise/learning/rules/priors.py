"""What other games suggest, by role: how classes move, what contacts do, and what wins."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from spritewise.errors import SpritewiseError
from spritewise.frames.storage import read_document
from spritewise.learning.rules.theory import Clause
from spritewise.rules.model import Behaviour, Effect

_E = Effect
# With no other game to go by, a short and plain explanation is the likelier one. In nats.
_PLAIN_COSTS = {
    _E.STEP_BACK: 1.5,
    _E.KILL_SPRITE: 1.5,
    _E.BOUNCE_FORWARD: 2.0,
    _E.TRANSFORM_TO: 2.0,
    _E.CHANGE_RESOURCE: 2.0,
    _E.UNDO_ALL: 2.3,
    _E.REVERSE_DIRECTION: 2.3,
    _E.ATTRACT_GAZE: 2.5,
    _E.CLONE_SPRITE: 3.0,
    _E.FLIP_DIRECTION: 5.5,
}
_RARE_COST = 3.5
_DOUBT = 1.5
"""How many games' worth of weight the plain costs have beside the counts."""
_PARAMETER_FREE = {_E.STEP_BACK, _E.KILL_SPRITE, _E.UNDO_ALL, _E.BOUNCE_FORWARD, _E.REVERSE_DIRECTION}

Effects = tuple[Effect, ...]


def effects_of(each: Clause) -> Effects:
    return tuple(dict.fromkeys(contact.effect for contact in each.contacts))


class Priors:
    """Counts over the ``lessons`` of source games. A game has one vote for each pair of roles."""

    def __init__(self, lessons: Iterable[Mapping[str, Any]] = ()) -> None:
        self._votes: dict[tuple[str, str], dict[Effects, float]] = defaultdict(lambda: defaultdict(float))
        self._steering: Counter[str] = Counter()
        self._wins: Counter[str] = Counter()
        self._chances: Counter[str] = Counter()
        for lesson in lessons:
            sizes = Counter((first, second) for first, second, _ in lesson["contacts"])
            for first, second, effects in lesson["contacts"]:
                self._votes[first, second][tuple(map(Effect, effects))] += 1 / sizes[first, second]
            self._steering.update(set(lesson["steering"]))
            if lesson["won by removing"]:
                self._chances.update(set(lesson["roles"]))
                self._wins.update(set(lesson["won by removing"]))
        self._votes = dict(self._votes)

    def __deepcopy__(self, _: object) -> "Priors":
        return self

    def chance(self, first: str, second: str, effects: Effects) -> float:
        """The probability that a contact between these roles has just these effects."""
        votes = self._votes.get((first, second), {})
        plain = 0.5 * math.exp(-sum(_PLAIN_COSTS.get(effect, _RARE_COST) for effect in effects))
        return (votes.get(effects, 0) + _DOUBT * plain) / (sum(votes.values()) + _DOUBT)

    def cost(self, first: str, second: str, effects: Effects) -> float:
        """In nats, against no rule at all. Bounded, so that one contrary observation beats any prior."""
        odds = self.chance(first, second, ()) / self.chance(first, second, effects)
        return min(max(math.log(odds), -1.0), 5.5 * len(effects))

    def expected(self, first: str, second: str) -> Effects:
        """The effects to assume until the roles are seen to meet."""
        votes = self._votes.get((first, second), {})
        best = max(votes, key=votes.__getitem__, default=())
        return best if self.chance(first, second, best) > 0.5 and set(best) <= _PARAMETER_FREE else ()

    def danger(self, role: str) -> float:
        """The probability that touching a class of this role can kill the avatar."""
        votes = self._votes.get(("player", role), {})
        deadly = sum(count for effects, count in votes.items() if any("KILL" in e.name for e in effects))
        return (deadly + 0.3) / (sum(votes.values()) + 1)

    def steering_odds(self, behaviour: Behaviour) -> float:
        return 0.5 * math.log(self._steering[behaviour.value] + 1)

    def win_chance(self, role: str) -> float:
        """The probability that a game is won by removing the sprites of this role."""
        return (self._wins[role] + 0.3) / (self._chances[role] + 1)


@cache
def read_priors(sources: tuple[Path, ...]) -> Priors:
    """The priors of saved ``rules`` models."""
    lessons = []
    for path in sources:
        try:
            lessons.append(read_document(path, "model", 1)["learner"]["lessons"])
            Priors(lessons[-1:])
        except (KeyError, TypeError, ValueError) as error:
            raise SpritewiseError(f"{path} is not a model of the agent 'rules', or it is damaged.") from error
    return Priors(lessons)
