"""Idioms of several rules, proposed whole because no part of one explains anything alone.

In a *guard*, refuges top up a small stock that a hazard drains, and running out is fatal. In a
*shelter*, such as a raft, the stock is gained and spent within one tick, so no frame shows it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import permutations, product

from spritewise.frames import Category
from spritewise.learning.rules.contacts.diagnosis import Diagnosis
from spritewise.learning.rules.contacts.theory import PUSHES, ClassModel, Theory, clause
from spritewise.learning.rules.evidence.tallies import Tallies, have_met, label
from spritewise.learning.rules.state.numbering import MOST_CLASSES
from spritewise.rules.model import Contact
from spritewise.rules.ontology import Effect


def guards(theory: Theory, resource: str, names: Sequence[str], near: Sequence[str]) -> Iterator[Theory]:
    """``names`` are those that the avatar goes by now, and ``near`` the classes about it."""
    drains = [
        each
        for each in theory.clauses
        if each.pair[0] in names and any(c.resource == resource and c.value < 0 for c in each.contacts)
    ]
    for (refuge, hazard), full, who in product(permutations(near, 2), (1, 2), names):
        # Of two classes that had always been together, the wrong one may have been taken for the hazard.
        mistaken = [each.pair[1] for each in drains if each.pair[1] not in (refuge, hazard)]
        for refuges in ([refuge], *[[refuge, *mistaken]] * bool(mistaken)):
            guarded = theory.tweaked(resource, "limit", full)
            for name in refuges:
                guarded = _with(
                    guarded, names, Contact(who, name, Effect.CHANGE_RESOURCE, resource=resource, value=full)
                )
            yield _with(
                guarded,
                names,
                *_fatal(Contact(who, hazard, Effect.CHANGE_RESOURCE, resource=resource, value=-1)),
            )
    # The drain may be known already, and some of the refuges.
    for each in drains:
        if each.pair[1] in near and len(each.contacts) == 1:
            yield _with(theory, each.pair[:1], *_fatal(each.contacts[0]))


def _fatal(drain: Contact) -> tuple[Contact, Contact]:
    return replace(drain, effect=Effect.KILL_IF_HAS_LESS, value=1, score=0), drain


def _with(theory: Theory, names: Sequence[str], *contacts: Contact) -> Theory:
    """Make these the avatar's rules for one class, though it still rides what carried it.

    A refuge comes before the hazards, and a hazard last of all.
    """
    first, second, resource = contacts[0].first, contacts[0].second, contacts[0].resource
    olds = [old for name in names if (old := theory.find((name, second)))]
    rides = any(contact.effect in PUSHES for old in olds for contact in old.contacts)
    rest = reduce(Theory.without, olds, theory)
    drains = [
        at
        for at, each in enumerate(rest.clauses)
        if each.contacts[0].effect is Effect.KILL_IF_HAS_LESS and each.contacts[0].resource == resource
    ]
    at = drains[0] if drains and contacts[-1].value > 0 else len(rest.clauses)
    return rest.adding(clause(*contacts, *[Contact(first, second, Effect.PULL_WITH_IT)] * rides), at)


SHELTER = MOST_CLASSES - 1
_FULL = 2


def suspect_shelter(tallies: Tallies, class_model: ClassModel, found: Diagnosis) -> None:
    """Posit the stock, if the avatar's fate is unexplained where it has been on both a mover and ground."""
    if tallies.most_held.kinds() or tallies.category.of(SHELTER):
        return
    for clue in found.clues:
        met = {
            class_model.roles.get(label(kind)) for kind in clue.near if have_met(tallies, found.form, kind)
        }
        if clue.kind == found.form and "missile" in met and met & {"terrain", "floor"}:
            tallies.category.add(SHELTER, int(Category.RESOURCE), amount=0.5)
            tallies.posited.add(SHELTER)
            tallies.most_held.reach(SHELTER, _FULL)
            return
