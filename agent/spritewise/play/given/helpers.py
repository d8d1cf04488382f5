"""Undoes what an export does with helper classes, so that each rule is one clause again."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto

from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.learning.rules.theory.clauses import FIRST, MOTIONS, SECOND, Clause, among, clause, is_far
from spritewise.rules.model import ANYWHERE, SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.ontology.primitives import How, Op, Step, is_birth


class Helper(Enum):
    GROUND = auto()  # It is in every cell.
    BLANK = auto()  # It fills a parameter that the framework insists on.
    SIGN = auto()  # A meeting makes it, and an ending counts it.
    COUNT = auto()  # A resource that counts a sprite's meetings.
    FLAG = auto()  # A resource that is held while on something.
    POINTS = auto()  # A resource whose change carries a score.
    TOKEN = auto()  # It is made if a guard holds, and meeting it has the effects.
    TALLY = auto()  # Each of the avatar's meetings with some class leaves one.
    RELAY = auto()  # It stands in for a class until the rule or the tick is over.


_STEMS = {"defeat": Helper.SIGN, "victory": Helper.SIGN, "passing": Helper.RELAY} | {
    each.name.lower(): each
    for each in (Helper.GROUND, Helper.BLANK, Helper.COUNT, Helper.FLAG, Helper.POINTS, Helper.TOKEN)
}


def is_held_back(name: str) -> bool:
    """Whether it stands in for a class until the tick is over."""
    return bool(re.fullmatch(r"next_c\d+", name))


def helper_of(sprite: SpriteClass) -> Helper | None:
    """What a class does for an export, going by its name and by its being unseen."""
    if is_held_back(sprite.name):
        return Helper.RELAY
    is_unseen = sprite.invisible or dict(sprite.options).get("hidden")
    helper = _STEMS.get(sprite.name.rstrip("0123456789")) if is_unseen else None
    return Helper.TALLY if helper is Helper.TOKEN and sprite.behaviour is not Behaviour.FLICKER else helper


class Folding:
    """``clauses`` are the given ones in terms of the game's classes. One that still names a helper was not
    in a shape that exports have."""

    def __init__(self, clauses: Iterable[Clause], helpers: Mapping[str, Helper]) -> None:
        self._helpers = helpers
        self.signs: list[tuple[str, Clause]] = []
        """Each sign, with a meeting that makes it."""
        grounds = {name: ANYWHERE for name, helper in helpers.items() if helper is Helper.GROUND}
        clauses = [each.renamed(grounds) for each in clauses]
        clauses = [each.flipped() if each.first == ANYWHERE else each for each in clauses]
        folded = map(self._unmarked, self._without_marks(self._without_tokens(self._without_relays(clauses))))
        self.clauses = [each for each in folded if each.effects]

    def _is(self, name: object, *sorts: Helper) -> bool:
        return self._helpers.get(str(name)) in sorts

    def _without_relays(self, clauses: list[Clause]) -> list[Clause]:
        ends: dict[str, str] = {}
        kept: list[Clause] = []
        for each in clauses:
            relayed = {
                name: step.kind
                for step in each.effects
                for name in each.subjects(step)
                if step.op is Op.BECOME and step.kind and self._is(name, Helper.RELAY)
            }
            ends |= relayed
            if relayed:
                continue
            # Classes that swap do so in one clause, whose effects all read the same state.
            is_swapping = kept and any(is_far(s) and self._is(s.kind, Helper.RELAY) for s in kept[-1].effects)
            if is_swapping and any(map(is_far, each.effects)) and _trigger(each) is _trigger(kept[-1]):
                each = kept.pop().plus(each.effects)
            kept.append(each)
        return [each.renamed(ends) for each in kept]

    def _without_tokens(self, clauses: list[Clause]) -> list[Clause]:
        """A meeting with a token is the meeting that made it, under the guards that it was made by."""
        origins: dict[str, list[Clause]] = {}
        found: dict[object, Clause] = {}
        for at, each in enumerate(clauses):
            each = each.flipped() if self._is(each.first, Helper.TOKEN) else each
            is_carried = each.second in origins
            for whole in _carried(each, origins[each.second]) if is_carried else [each]:
                gates = [
                    step for step in whole.effects if is_birth(step) and self._is(step.kind, Helper.TOKEN)
                ]
                for gate in gates:
                    luck = [Step(Op.LUCKY, prob=gate.prob)] if gate.prob < 1 else []
                    origins.setdefault(str(gate.kind), []).append(
                        clause(*whole.pair, (), [*whole.guards, *luck])
                    )
                key = (each.second, _trigger(whole)) if is_carried else at
                effects = [step for step in whole.effects if step not in gates]
                found[key] = found[key].plus(effects) if key in found else whole.but(effects=effects)
        return [
            each.flipped()
            if any(step.op in MOTIONS and step.who is SECOND for step in each.effects)
            else each
            for each in found.values()
        ]

    def _without_marks(self, clauses: list[Clause]) -> list[Clause]:
        """Notes the meetings that write a counter, a tally or a sign, and takes those effects out."""
        self._partners: dict[str, str] = {}
        kept = []
        for each in clauses:
            marks = [step for step in each.effects if self._is_mark(each, step)]
            for step in marks:
                if self._is(step.kind, Helper.SIGN):
                    self.signs.append((str(step.kind), each))
                elif step.kind:
                    self._partners[step.kind] = each.second if each.first == PLAYER else each.first
                elif step.amount > 0:
                    self._partners[str(step.counter)] = each.pair[1 - step.who]
            kept.append(each.but(effects=[step for step in each.effects if step not in marks]))
        return kept

    def _is_mark(self, each: Clause, step: Step) -> bool:
        if step.op is Op.CREATE and not (each.guards or each.delay):
            return self._is(step.kind, Helper.SIGN) or (
                self._is(step.kind, Helper.TALLY) and PLAYER in each.pair
            )
        return step.op is Op.ADD and self._is(step.counter, Helper.COUNT, Helper.FLAG, Helper.POINTS)

    def _unmarked(self, each: Clause) -> Clause:
        """The tests of helpers become a period, a touch and a recall."""
        guards, counted = [], None
        for guard in each.guards:
            tallied = guard.among.names[0] if guard.op is Op.COUNTS and guard.among.names else None
            partner = self._partners.get(str(tallied or guard.counter))
            if guard.op is Op.HAS_ROOM and guard.counter in self._helpers:
                continue
            if not partner:
                guards.append(guard)
            elif tallied:
                keeper = SECOND if each.first == PLAYER else FIRST
                guards.append(guard._replace(op=Op.HOLDS, who=keeper, counter=partner, among=among(PLAYER)))
            elif self._is(guard.counter, Helper.FLAG):
                guards.append(Step(Op.TOUCHES, guard.who, How.NOT * (guard.high < 1), among=among(partner)))
            elif guard.low > 0:
                counted = guard
            else:
                guards.append(guard)
        each = each.but(guards=guards, period=counted.low if counted else each.period)
        return each.flipped() if counted and counted.who is SECOND else each


def _trigger(each: Clause) -> Clause:
    return each.but(effects=())


def _carried(each: Clause, origins: list[Clause]) -> Iterator[Clause]:
    """A clause whose second party is a token, for each meeting of its first party that makes the token."""
    effects = [step for step in each.effects if step.who is not SECOND or step.op is not Op.REMOVE]
    each = each.but(effects=effects)
    for origin in (origin for origin in origins if each.first in origin.pair):
        told = each if each.first == origin.first else each.flipped()
        yield told.but(first=origin.first, second=origin.second, guards=(*origin.guards, *told.guards))
