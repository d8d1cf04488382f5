"""The best theory with all that it rests on, at one moment."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, label, number
from spritewise.learning.rules.evidence.timeline import Timeline, members
from spritewise.learning.rules.evidence.verdicts import Verdicts
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.roles import FIRED
from spritewise.learning.rules.search.families import is_untested
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.endings import Cause, in_view
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.rules.model import Rules
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import Op, is_block


@dataclass(frozen=True, eq=False)
class Evidence:
    rules: Rules
    theory: Theory
    alternatives: Mapping[Cause, Mapping[Cause, float]]
    """For each ending that was learned, the probabilities of those that could stand in its place."""
    model: ClassModel
    tallies: Tallies
    timeline: Timeline
    verdicts: Verdicts
    priors: Priors

    @cached_property
    def causes(self) -> dict[Cause, Cause]:
        """The theory's endings, by the part of each that is in view."""
        return {in_view(cause): cause for cause in self.theory.endings}

    @cached_property
    def _sources(self) -> int:
        return self.verdicts.sources(self.theory)

    def went_on_without(self, mask: int) -> bool:
        """Whether a game has gone on with no sprite of these classes, and none that could still arrive."""
        return not mask & self._sources and self.verdicts.seen.went_on_without(mask)

    @cached_property
    def assumed(self) -> frozenset[Clause]:
        """The clauses that came from other games or from a family, and that have not been seen to act."""
        assumed = self.theory.assumed.intersection(self.theory.clauses)
        return frozenset(each for each in assumed if is_untested(each, self.tallies))

    @cached_property
    def known(self) -> list[Clause]:
        return [each for each in self.theory.clauses if each not in self.assumed]

    @cached_property
    def things(self) -> list[str]:
        """The classes seen, but for the avatar, what it fires, and the mark of a win."""
        seen = [name for name, role in self.model.roles.items() if role not in ("player", "edge", *FIRED)]
        if CONVENTIONS[self.model.edition].marks_wins:
            return [name for name in seen if self.tallies.most.of(number(name))]
        return seen

    @cached_property
    def idle(self) -> set[str]:
        """The things that have yet to show a purpose. Authors seldom add a class for nothing."""
        used = {name for ending in self.rules.endings for name in ending.classes}
        for each in self.known:
            if not all(is_block(step) or step.op is Op.TURN_BACK for step in each.effects):
                used.update(each.pair)
        return {name for name in self.things if self.model.roles[name] not in ("wall", "floor")} - used

    @cached_property
    def is_lively(self) -> bool:
        """Whether anything roams or is spawned."""
        roles = self.model.roles
        return any(roles.get(each.name) in ("creature", "bomber") or each.prob for each in self.rules.classes)

    @property
    def knows_a_win(self) -> bool:
        return any(ending.win for ending in self.rules.endings)

    def moves(self, name: str) -> bool:
        return bool(self.rules.classes[number(name)].speed)

    def lasts(self, name: str) -> bool:
        """Whether it neither expires nor flies off."""
        lifespan = self.rules.classes[number(name)].traits(self.model.edition).lifespan
        return not lifespan and self.model.roles[name] != "missile"

    def times_met(self, first: str, second: str) -> int:
        """A meeting that was undone, and can make no event, shows only in a replay. It counts once."""
        return self._met.get((first, second), 0)

    @cached_property
    def _met(self) -> Counter[tuple[str, str]]:
        met, heard = Counter[tuple[str, str]](), self.players | self.model.fired
        for kind, others in enumerate(self.timeline.ever.tolist()):
            if others and label(kind) not in heard:
                met.update((label(kind), name) for name in map(label, members(others)) if name not in heard)
        for kind, seen in self.tallies.met.by_class.items():
            for (other,), times in seen.items():
                for pair in ((label(kind), label(other)), (label(other), label(kind))):
                    met[pair] = max(met[pair], int(times))
        for (first, second), times in list(met.items()):
            if first in self.players:
                met[PLAYER, second] = met[second, PLAYER] = met[PLAYER, second] + times
        return met

    @cached_property
    def with_avatar(self) -> dict[str, list[Clause]]:
        """By class, the clauses of its meetings with the avatar."""
        found: dict[str, list[Clause]] = {}
        for each in self.theory.clauses:
            for one, other in (each.pair, each.pair[::-1]):
                if self.model.general(one) == PLAYER:
                    found.setdefault(other, []).append(each)
        return found

    def kills(self, each: Clause) -> bool:
        """Whether it can remove the avatar."""
        return not self.players.isdisjoint(each.kills)

    @cached_property
    def players(self) -> frozenset[str]:
        return frozenset((PLAYER, *self.model.forms))
