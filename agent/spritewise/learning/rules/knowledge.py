"""Learned rules together with their evidence, and what they teach about other games."""

from typing import Any

from spritewise.learning.rules.endings import Endings
from spritewise.learning.rules.notes import PLAYER, Notes, kinds_named, label, meetings, number
from spritewise.learning.rules.priors import effects_of
from spritewise.learning.rules.roles import origin
from spritewise.learning.rules.study import Study
from spritewise.learning.rules.theory import Cast, Clause
from spritewise.rules.model import EDGE, Rules, Termination


class Knowledge:
    def __init__(self, rules: Rules, notes: Notes, cast: Cast, endings: Endings, study: Study) -> None:
        self.rules, self.notes, self.endings = rules, notes, endings
        self.roles, self._parts = cast.roles, cast.parts
        theory, replayer, cases = study.theory, study.replayer, list(study.book.costs)
        replayer.install(theory)
        costs = [replayer.errors(case.moments) for case in cases]
        self.cases = len(cases)
        self.unexplained = [case for case, cost in zip(cases, costs, strict=True) if cost]
        """The kept transitions that the rules cannot produce."""
        self.support: dict[Clause, int] = {}
        """For each clause, in running order, how many kept transitions are explained worse without it."""
        for each in theory.clauses:
            replayer.install(theory.without(each))
            self.support[each] = sum(
                replayer.errors(case.moments) > cost for case, cost in zip(cases, costs, strict=True)
            )

    def lessons(self) -> dict[str, Any]:
        """What ``Priors`` counts. It speaks of roles only, and of no rule that was merely assumed."""
        roles, parts = self.roles, self._parts
        forms = {label(kind) for kind in kinds_named(self.notes, PLAYER)}
        effects: dict[tuple[str, ...], list[str]] = {}
        for each, support in self.support.items():
            if support:
                pair = tuple(PLAYER if name in forms else name for name in each.pair)
                effects.setdefault(pair, [effect.value for effect in effects_of(each)])
        names = [name for name in roles if name not in forms and name != EDGE]
        for first, second in ((a, b) for a in names for b in names):
            if (second, first) in effects or meetings(self.notes, first, second):
                effects.setdefault((first, second), [])
        wins = [e for e in self.rules.endings if e.win and e.kind is Termination.SPRITE_COUNTER]
        movers = [sprite for sprite in self.rules.classes if roles.get(sprite.name) in ("creature", "bomber")]
        return {
            "roles": sorted(set(parts.values())),
            "steering": sorted(
                f"{origin(self.notes, number(sprite.name))} {sprite.behaviour.value}"
                for sprite in movers
                if sprite.speed and sprite.behaviour
            ),
            "contacts": sorted(
                [parts[first], parts[second], found] for (first, second), found in effects.items()
            ),
            "won by removing": sorted({parts[name] for ending in wins for name in ending.classes}),
            "won by lasting": any(e.win and e.kind is Termination.TIMEOUT for e in self.rules.endings),
        }
