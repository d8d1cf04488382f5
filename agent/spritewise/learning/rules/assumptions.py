"""Lets pairs of classes that have not met do what their parts usually do."""

from dataclasses import replace

from spritewise.learning.rules.notes import PLAYER, Notes, kinds_named, meetings
from spritewise.learning.rules.priors import Priors, effects_of
from spritewise.learning.rules.theory import Cast, Clause, Theory, clause
from spritewise.rules.model import EDGE, Contact, Effect

Offers = set[tuple[str, ...]]
"""The pairs, each with its two parts then, for which the priors have had their say."""


def assume(theory: Theory, cast: Cast, notes: Notes, priors: Priors, offered: Offers) -> Theory:
    """Adds to ``offered``. An assumption lasts until a case refutes it, or other parts contradict it."""
    parts = {name: part for name, part in cast.parts.items() if part != "player" or name == PLAYER}
    for each in theory.assumed.intersection(theory.clauses):
        now = [parts[name] for name in each.pair]
        if priors.has_a_say(*now) and priors.expected(*now) != effects_of(each):
            theory = theory.without(each)
            offered -= {key for key in offered if key[:2] == each.pair}
    for first, second in ((a, b) for a in parts for b in parts if a != EDGE):
        if (key := (first, second, parts[first], parts[second])) in offered:
            continue
        offered.add(key)
        effects = priors.expected(*key[2:])
        if effects and not theory.find((first, second)) and not meetings(notes, first, second):
            new = clause(*(Contact(first, second, effect) for effect in effects))
            theory = replace(theory.adding(new), assumed=theory.assumed | {new})
    return theory


def is_untested(each: Clause, notes: Notes) -> bool:
    """Whether the pair has not met, or the clause kills what has never died: a block may be hiding it."""
    deaths = sum(notes.total("deaths", kind) for kind in kinds_named(notes, each.pair[0]))
    return not meetings(notes, *each.pair) or (each.contacts[0].effect is Effect.KILL_SPRITE and not deaths)
