"""Idioms of several rules, proposed whole because no part of one explains anything alone.

In a *guard*, refuges top up a small stock that a hazard drains, and running out is fatal. In a
*shelter*, such as a raft, the stock is gained and spent within one tick, so no frame shows it.
An edition that has shields needs none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import permutations, product

from spritewise.frames import Category
from spritewise.learning.rules.contacts.diagnosis import Diagnosis
from spritewise.learning.rules.contacts.theory import ClassModel, Theory, clause
from spritewise.learning.rules.contacts.vocabulary import Vocabulary, vocabulary, with_options
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, have_met, label
from spritewise.learning.rules.state.numbering import MOST_CLASSES
from spritewise.rules.model import Contact
from spritewise.rules.ontology.effects import TIMING
from spritewise.rules.ontology.primitives import Op


def collecting(
    theory: Theory, words: Vocabulary, resource: str, gap: int, most: int, keys: Sequence[str]
) -> Iterator[Theory]:
    """One rule that picks a thing up if there is room, in the place of a gain and a removal.

    It may need one of the resources of ``keys``.
    """
    score = worth = 0
    value = next((value for name, field, value in theory.tweaks if (name, field) == (resource, "value")), 1)
    for each in filter(None, map(theory.find, [(PLAYER, resource), (resource, PLAYER)])):
        gone = [c for c in each.contacts if c.first == resource and words.gist(c).kills]
        worth += value * any(words.gist(c).change for c in gone)
        gone += (c for c in each.contacts if c.resource == resource and not words.gist(c).guards)
        score, worth = score + sum(c.score for c in gone), worth + sum(c.value for c in gone if c.resource)
        theory = theory.edited(each, (c for c in each.contacts if c not in gone))
    keyed = [with_options(word, heldResource=key) for word in words.keyed_collects[:1] for key in keys]
    for collect in words.fill((*words.collects, *keyed), resource, PLAYER, score=score):
        old = theory.find((resource, PLAYER))
        new = theory.edited(old, (*old.contacts, collect)) if old else theory.adding(clause(collect))
        for amount in (worth + gap, worth):
            valued = new.tweaked(resource, "value", amount if amount > 1 else None)
            yield from (valued, valued.tweaked(resource, "limit", most))


def with_clocks(rule: Contact, tick: int) -> Iterator[Contact]:
    """The rule on each clock that fires at ``tick``: from the start, or after a first wait."""
    for period in (n for n in range(1, max(tick, 1) + 1) if tick % n == 0):
        for wait in ({}, {"nextExecution": period}) if tick else ({},):
            options = {key: value for key, value in rule.options if key not in TIMING}
            options |= {"timer": period, "repeating": True, **wait}
            yield replace(rule, options=tuple(sorted(options.items())))


def guards(
    theory: Theory, words: Vocabulary, resource: str, names: Sequence[str], near: Sequence[str]
) -> Iterator[Theory]:
    """``names`` are those that the avatar goes by now, and ``near`` the classes about it."""
    drains = [
        each
        for each in theory.clauses
        if each.pair[0] in names
        and any(c.resource == resource and words.gist(c).drains for c in each.contacts)
    ]

    def fatal(drain: Contact) -> tuple[Contact, Contact]:
        return words.stock_kill(drain.first, drain.second, resource=resource, limit=0), drain

    for (refuge, hazard), full, who in product(permutations(near, 2), (1, 2), names):
        # Of two classes that had always been together, the wrong one may have been taken for the hazard.
        mistaken = [each.pair[1] for each in drains if each.pair[1] not in (refuge, hazard)]
        for refuges in ([refuge], *[[refuge, *mistaken]] * bool(mistaken)):
            guarded = theory.tweaked(resource, "limit", full)
            for name in refuges:
                gain = words.rule(words.changes, who, name, resource=resource, value=full)
                guarded = _with(guarded, words, names, gain)
            drain = words.rule(words.changes, who, hazard, resource=resource, value=-1)
            yield _with(guarded, words, names, *fatal(drain))
    # The drain may be known already, and some of the refuges.
    for each in drains:
        if each.pair[1] in near and len(each.contacts) == 1:
            yield _with(theory, words, each.pair[:1], *fatal(each.contacts[0]))


def _with(theory: Theory, words: Vocabulary, names: Sequence[str], *contacts: Contact) -> Theory:
    """Make these the avatar's rules for one class, though it still rides what carried it.

    A refuge comes before the hazards, and a hazard last of all.
    """
    first, second, resource = contacts[0].first, contacts[0].second, contacts[0].resource
    olds = [old for name in names if (old := theory.find((name, second)))]
    rides = any(words.gist(contact).does(Op.PUSH, Op.CARRY) for old in olds for contact in old.contacts)
    rest = reduce(Theory.without, olds, theory)
    drains = [
        at
        for at, each in enumerate(rest.clauses)
        if each.contacts[0].resource == resource and words.gist(each.contacts[0]).wants_little
    ]
    at = drains[0] if drains and contacts[-1].value > 0 else len(rest.clauses)
    return rest.adding(clause(*contacts, *[words.rule(words.carries, first, second)] * rides), at)


SHELTER = MOST_CLASSES - 1
_FULL = 2


def suspect_shelter(tallies: Tallies, class_model: ClassModel, found: Diagnosis) -> None:
    """Posit the stock, if the avatar's fate is unexplained where it has been on both a mover and ground."""
    if vocabulary(class_model.edition).shields or tallies.most_held.kinds() or tallies.category.of(SHELTER):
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
