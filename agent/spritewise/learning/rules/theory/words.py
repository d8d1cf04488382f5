"""VGDL's effects as clauses. Words remain for priors, stored models and exports."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

from spritewise.frames import Edition
from spritewise.learning.rules.theory.clauses import EVERY, Clause, among, clause
from spritewise.rules.model import TIME, Contact
from spritewise.rules.ontology import Effect
from spritewise.rules.ontology.parameters import Value
from spritewise.rules.ontology.primitives import Counter, How, Op, Scope, Step, Who, actions

_FORMALITIES = (Op.ELSE, Op.ALIVE, Op.ORIENTED, Op.FIRST_PARTNER, Op.IS)
_IMPLIED = How.OUTRIGHT | How.FORCED | How.BELOW_ZERO | How.BY_VALUE


def clauses_of(contact: Contact, edition: Edition, worth: int = 1) -> list[Clause]:
    """A clause for each branch of a rule. ``worth`` is the first party's, as a resource."""
    rule, branches = contact.lowered(edition), dict[tuple[Step, ...], list[Step]]()
    for step, guards in actions(rule.later or rule.steps):
        fallback = step.op is Op.REMOVE and [guard.op for guard in guards] == [Op.ELSE]
        death = any(guard.counter is Counter.HEALTH and guard.op is Op.HOLDS for guard in guards)
        if not (fallback or death or step.among.scope is Scope.AVATARS or step.op is Op.SHIELD):
            kept = tuple(_plain(guard, contact, worth) for guard in guards if _matters(guard, step))
            branches.setdefault(kept, []).append(_plain(step, contact, worth))
    clock = contact.second == TIME
    timing = (max(rule.delay, 0) * bool(rule.later or clock), max(rule.period, 0) * clock)
    return [
        clause(
            contact.first, contact.second, effects, () if _only_fills(effects, guards) else guards, *timing
        )
        for guards, effects in branches.items()
    ]


def shields_of(contact: Contact, contacts: Iterable[Contact], edition: Edition) -> list[str]:
    """The classes on which the first party of a rule is spared it."""
    return [
        each.second
        for each in contacts
        for step in each.steps(edition)
        if step.op is Op.SHIELD
        if (each.first, step.kind, step.effect) == (contact.first, contact.second, contact.effect.value)
    ]


def _matters(guard: Step, step: Step) -> bool:
    """A rule that names no resource compares 0, as 2015's only way to make a sprite does."""
    always = guard.op is Op.HOLDS and not guard.counter and guard.low <= 0 <= guard.high
    roomy = guard.op is Op.HAS_ROOM and guard.amount <= 0 and not guard.how & How.BY_VALUE
    return not (guard.op in _FORMALITIES or always or roomy or guard.among.scope is Scope.AVATARS)


def _only_fills(effects: list[Step], guards: tuple[Step, ...]) -> bool:
    fills = [step.how & How.IF_ROOM for step in effects] == [How.IF_ROOM]
    return fills and [guard.op for guard in guards] == [Op.HAS_ROOM]


def _plain(step: Step, contact: Contact, worth: int) -> Step:
    how = step.how & ~_IMPLIED
    if step.op is Op.ADD and step.counter is not Counter.HEALTH and not how & How.TO_CAP:
        how |= How.IF_ROOM
    elif step.op is Op.ADD and step.amount > 0:
        how |= How.TO_CAP
    if step.op is Op.BECOME and not how & How.AGAINST:
        how &= ~How.SWAP
    named = (
        step.among.names and (step.who > Who.SECOND or step.op is Op.COUNTS) and step.op is not Op.UNDO_ALL
    )
    return step._replace(
        how=how & ~How.COPY,
        kind=contact.first if how & How.COPY else step.kind,
        among=among(*step.among.names)
        if named
        else step.among
        if step.among.names or step.who is EVERY
        else Step(step.op).among,
        counter=contact.first if step.counter is Counter.OWN else step.counter,
        amount=worth if step.how & How.BY_VALUE else step.amount,
    )


def variants(effect: Effect, edition: Edition) -> Iterator[dict[str, Value]]:
    """Every setting of a word's flags, the plainest first."""
    takes = effect.spec.takes
    flags = [key for key, taken in takes.items() if type(taken.default) is bool and taken.since <= edition]
    for turned in sorted(product((False, True), repeat=len(flags)), key=sum):
        yield {key: not takes[key].default for key, turn in zip(flags, turned, strict=True) if turn}


def words(edition: Edition) -> list[Effect]:
    """The likeliest first."""
    played = (effect for effect in Effect if effect.spec.lower and effect.spec.since <= edition)
    return sorted(played, key=lambda effect: effect.spec.cost)


@cache
def example(effect: Effect) -> Clause | None:
    """What a word does between "a" and "b", with something for each parameter that it needs."""
    needed: dict[str, Value] = {key: "c" for key, taken in effect.spec.takes.items() if taken.needed_in}
    found = clauses_of(Contact.of("a", "b", effect, needed), effect.spec.since) if effect.spec.lower else []
    return found[0] if found else None


@cache
def manoeuvres(edition: Edition) -> list[tuple[Step, ...]]:
    """The ways in which an edition's words move or turn a sprite."""
    moving = (effect for effect in words(edition) if (each := example(effect)) and each.moves)
    contacts = (
        Contact.of("a", "b", effect, flags) for effect in moving for flags in variants(effect, edition)
    )
    return list(dict.fromkeys(clauses_of(contact, edition)[0].effects for contact in contacts))


def has_timers(edition: Edition) -> bool:
    """Whether rules can act by a clock, after a delay, from afar, or through a floor that no frame shows."""
    return Effect.ADD_TIMER.spec.since <= edition
