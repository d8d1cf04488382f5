"""Rules that are too uncertain to hold, and that a plan may have to fear or to count on."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from spritewise.learning.rules.config import CONFIG, DOUBTS
from spritewise.learning.rules.doubts.evidence import Evidence
from spritewise.learning.rules.doubts.meetings import danger, protections
from spritewise.learning.rules.evidence.tallies import PLAYER, is_shown, number
from spritewise.learning.rules.search.families import guesses
from spritewise.learning.rules.search.patterns import completions
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.rules.model import Rule
from spritewise.rules.ontology.primitives import Among, Op, Scope, Step, Who

_GOES = Step(Op.REMOVE)


class Supposition(NamedTuple):
    rule: Rule
    chance: float


def hazards(known: Evidence) -> Iterator[Supposition]:
    """The ways in which the avatar may die, beyond those of the rules."""
    for name in known.things:
        clauses = known.with_avatar.get(name, [])
        if any(map(known.kills, clauses)) or not is_shown(known.tallies, number(name)):
            continue
        if risk := danger(known, name):
            yield Supposition(Rule(PLAYER, name, (_GOES,)), risk)
        # What a moving thing drains is taken to be vital.
        drains = (step for each in clauses for step in each.effects if step.op is Op.ADD and step.amount < 0)
        needs = [(step.counter, 1) for step in drains if isinstance(step.counter, str) and known.moves(name)]
        for resource, most in (*needs, *((resource, 0) for resource in protections(known, name))):
            lack = Step(Op.HOLDS, counter=resource, high=most)
            yield Supposition(Rule(PLAYER, name, (lack, _GOES)), DOUBTS.moving_danger)
    for each in filter(known.kills, _for_other_forms(known)):
        yield from (Supposition(rule, DOUBTS.otherwise) for rule in each.lowered())


def snags(known: Evidence) -> Iterator[Rule]:
    """Blocks that keep a plan from relying on a meeting that has never been seen."""
    for each in _for_other_forms(known):
        if each.blocks:
            yield from each.lowered()
    pushed = [
        each.first for each in known.theory.clauses if each.does(Op.PUSH) and each.first in known.things
    ]
    ruled = {known.model.parties(each) for each in known.theory.clauses}
    for tool, name in product(dict.fromkeys(pushed), known.things):
        still = (
            known.model.roles[name] != "floor"
            and not known.moves(name)
            and known.tallies.rim.of(number(name))
        )
        if still and not known.times_met(tool, name) and frozenset((tool, name)) not in ruled:
            yield Rule(tool, name, (Step(Op.UNDO_ALL, Who.EVERY, among=Among(Scope.ALL_BUT)),))


def _for_other_forms(known: Evidence) -> Iterator[Clause]:
    """What is known of one form, told of each that has not met the same class."""
    for each in known.known:
        for side, form, other in (("first", *each.pair), ("second", *each.pair[::-1])):
            if form in known.model.forms and other in known.things and not (each.delay or each.period):
                untried = (form for form in known.model.forms if not known.times_met(form, other))
                yield from (each.but(**{side: form}) for form in untried)


def hopes(known: Evidence, tools: Collection[str], obstacles: Collection[str]) -> Iterator[Supposition]:
    """What holds of one form, relative or pair may hold of another.

    A tool may clear an obstacle, and be used up. What is pushed onto a thing may fill it, or be taken in.
    """
    theory, model = known.theory, known.model
    copies = [each for each in _for_other_forms(known) if each.makes & known.players - {*each.pair}]
    copies += (each for *_, news in guesses(theory, model, known.tallies, boldly=True) for each in news)
    copies += (each for _, ways in completions(theory, model) for way in ways for each in way.clauses)
    for each in dict.fromkeys(copies):
        has_state = each.delay or each.period or each.is_structural
        if not (each in theory.clauses or each.blocks or has_state or known.kills(each)):
            yield from (Supposition(rule, DOUBTS.otherwise) for rule in each.lowered())
    parts, roles = known.model.parts, known.model.roles
    ruled = {known.model.parties(each) for each in known.known}
    for tool, name in product(tools, known.things):
        fixed = roles[name] in ("item", "terrain", "door")
        if tool not in roles or not fixed or known.times_met(tool, name) or frozenset((tool, name)) in ruled:
            continue
        if name in obstacles:
            yield Supposition(Rule(name, tool, (_GOES, Step(Op.REMOVE, Who.SECOND))), CONFIG.unknown)
        elif roles[tool] == "block":
            for victim, other in ((name, tool), (tool, name)):
                if (chance := known.priors.removal_chance(parts[victim], parts[other])) > CONFIG.likely:
                    yield Supposition(Rule(victim, other, (_GOES,)), chance)
