"""Lets pairs of classes that have not met do what their parts usually do."""

from dataclasses import replace

from spritewise.learning.rules.notes import PLAYER, Notes, kinds_named, meetings
from spritewise.learning.rules.priors import Priors, effects_of
from spritewise.learning.rules.roles import role_of
from spritewise.learning.rules.theory import Cast, Clause, Theory, clause
from spritewise.rules.model import EDGE, Contact, Effect

Offers = set[tuple[str, ...]]
"""The pairs, each with its two parts then, on which the priors last had their say.

``twins.py`` keeps its offers here too.
"""


def assume(theory: Theory, cast: Cast, notes: Notes, priors: Priors, offered: Offers) -> Theory:
    """Updates ``offered``. An assumption lasts until a case refutes it, or a party plays another part."""
    parts = {name: part for name, part in cast.parts.items() if part != "player" or name == PLAYER}
    earlier: dict[tuple[str, ...], Offers] = {}
    for key in offered:
        earlier.setdefault(key[:2], set()).add(key)
    for pair in ((a, b) for a in parts for b in parts if a != EDGE):
        now = parts[pair[0]], parts[pair[1]]
        if (*pair, *now) in offered:
            continue
        effects, old, then = priors.expected(*now), theory.find(pair), earlier.get(pair, set())
        refined = (*pair, *map(role_of, now)) in then
        if old and old in theory.assumed and effects != effects_of(old) and not refined:
            theory, old = theory.without(old), None
        offered -= then
        offered.add((*pair, *now))
        if effects and not old and not meetings(notes, *pair):
            new = clause(*(Contact(*pair, effect) for effect in effects))
            theory = replace(theory.adding(new), assumed=theory.assumed | {new})
    return theory


def is_untested(each: Clause, notes: Notes) -> bool:
    """Whether the pair has not met, or the clause kills what has never died: a block may be hiding it."""
    deaths = sum(notes.total("deaths", kind) for kind in kinds_named(notes, each.pair[0]))
    return not meetings(notes, *each.pair) or (each.contacts[0].effect is Effect.KILL_SPRITE and not deaths)
