"""Holds the search to the given rules: one goes only for a surprise that it caused."""

from collections.abc import Iterator
from dataclasses import replace

from spritewise.learning.rules.evidence.cases import Case
from spritewise.learning.rules.evidence.timeline import key_of
from spritewise.learning.rules.search.search import Scored, Search, TheorySearch
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.given import Given, GivenRule, Moment
from spritewise.learning.rules.theory.theory import GIVEN, ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import ARRIVING
from spritewise.rules.model import TIME, SpriteClass
from spritewise.rules.ontology.primitives import Drive


def upheld(
    given: Given, search: TheorySearch, root: Scored, best: Scored, model: ClassModel
) -> Search[Scored]:
    """What to adopt in the place of ``root``: ``best``, with each given rule put back that does no harm.

    The others are overturned in ``given``, unless the result is no better than ``root``.
    """
    if not given.rules:
        return best
    held = given.within(root.theory)
    mended = [case for case in _worse(root, best) if key_of(case.history[-2]) in given.surprises]
    witnesses: dict[GivenRule, list[Case]] = {}
    kept = {*given.within(best.theory)}
    for rule in (each for each in held if each not in kept):
        for theory in _restorations(rule, held, root.theory, best.theory, model):
            trial = yield from search.rescore(theory, best)
            if not (worse := _worse(trial, best)):
                best = trial
                break
        else:
            witnesses[rule] = [case for case in worse if case in mended and _can_tell(case, rule)]
            if len(witnesses[rule]) < 1 + _rests_on_draws(rule, given, model):
                return root
    for block in _forestalled(held, root.theory, best.theory, model):
        against = _worse(root, (yield from search.rescore(root.theory.without(block), root)))
        trial = yield from search.rescore(best.theory.without(block), best)
        if (against := [case for case in against if case in mended]) and not _worse(trial, best):
            best, witnesses[block] = trial, against
    if best.total < root.total:
        for lost, cases in witnesses.items():
            given.overturned[lost] = Moment.of(min((case.history[-2] for case in cases), key=key_of))
        for rule in given.within(best.theory):
            given.overturned.pop(rule, None)
    return best


def _can_tell(case: Case, rule: Clause | SpriteClass) -> bool:
    """In a level's first tick clocks strike in their file's order, and in a theory by their periods."""
    return not (isinstance(rule, Clause) and rule.second == TIME) or Moment.of(case.history[-2]).tick > 0


def _rests_on_draws(rule: Clause | SpriteClass, given: Given, model: ClassModel) -> bool:
    """A replay can miss the draws that would explain a case, so it takes two to overturn such a rule."""
    if isinstance(rule, Clause):
        movers = (each for each in given.classes if each.name == rule.first and rule.moves)
        return rule.has_chance or any(_rests_on_draws(each, given, model) for each in movers)
    traits = rule.traits(model.edition)
    return traits.prob < 1 or Drive.STRAIGHT < traits.drive < Drive.WALK


def _worse(one: Scored, other: Scored) -> list[Case]:
    """The cases in which ``one`` has more errors."""
    return [case for case, cost in one.costs.items() if cost.errors > other.costs[case].errors]


def _restorations(
    rule: Clause | SpriteClass, held: list[Clause | SpriteClass], old: Theory, new: Theory, model: ClassModel
) -> Iterator[Theory]:
    """The ways to put a rule of ``old`` back. In the last, nothing that replaced it can hide its effect."""
    if isinstance(rule, SpriteClass):
        others = tuple(each for each in new.tweaks if each[0] != rule.name or each[1] == ARRIVING)
        yield replace(new, tweaks=others).tweaked(rule.name, GIVEN, rule)
        return
    parties = model.parties(rule)
    heirs = [each for each in new.clauses if each not in old.clauses and model.parties(each) == parties]
    for heir in heirs:  # A meeting that does more than was given contradicts nothing.
        if heir.but(effects=rule.effects) is rule and {*rule.effects} < {*heir.effects}:
            yield new.edited(heir, heir.but(effects={*heir.effects} - {*rule.effects}), rule)
    later = {*old.clauses[old.clauses.index(rule) :], *heirs}
    at = next((at for at, each in enumerate(new.clauses) if each in later), len(new.clauses))
    restored = new.inserting(rule, at)
    if news := [each for each in heirs if each not in held]:
        yield restored.without(*news)
    yield restored


def _forestalled(
    held: list[Clause | SpriteClass], old: Theory, new: Theory, model: ClassModel
) -> list[Clause]:
    """The given blocks whose meetings a new clause ends. One that is wrong would never show again."""
    ended = {model.parties(each) for each in new.clauses if each not in old.clauses and each.removes}
    return [each for each in new.clauses if each.blocks and model.parties(each) in ended and each in held]
