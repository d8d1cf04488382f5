"""Guesses at pairs of classes that have not met: what their parts usually do, or what their twins do.

Twins are the classes of one game that differ only in direction. Still classes of one role are twins too,
but only as to what blocks them and what they block.
"""

from collections.abc import Iterator
from dataclasses import replace

from spritewise.learning.rules.contacts.theory import ClassModel, Clause, Pair, Theory, clause
from spritewise.learning.rules.contacts.vocabulary import gist_of_word, vocabulary
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, kinds_named, meetings
from spritewise.learning.rules.priors import Priors, effects_of
from spritewise.learning.rules.roles import role_of
from spritewise.rules.model import EDGE, TIME, Contact
from spritewise.rules.ontology.primitives import Drive, Op

Offers = set[tuple[str, ...]]
"""The pairs, each with its two parts then, on which the priors last had their say.

``assume_of_twins`` keeps its offers here too.
"""


def assume(
    theory: Theory, class_model: ClassModel, tallies: Tallies, priors: Priors, offered: Offers
) -> Theory:
    """Updates ``offered``. An assumption lasts until a case refutes it, or a party plays another part."""
    parts = {name: part for name, part in class_model.parts.items() if part != "player" or name == PLAYER}
    words = vocabulary(class_model.edition)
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
        contacts = [Contact(*pair, effect) for effect in effects]
        if effects and not old and not meetings(tallies, *pair) and all(map(words.allows, contacts)):
            new = clause(*contacts)
            theory = replace(theory.adding(new), assumed=theory.assumed | {new})
    return theory


def is_untested(each: Clause, tallies: Tallies) -> bool:
    """Whether the pair has not met, or the clause kills what has never died: a block may be hiding it."""
    deaths = sum(tallies.deaths.total(kind) for kind in kinds_named(tallies, each.pair[0]))
    kills = gist_of_word(each.contacts[0].effect).only(Op.REMOVE)
    return not meetings(tallies, *each.pair) or (kills and not deaths)


def assume_of_twins(theory: Theory, class_model: ClassModel, tallies: Tallies, offered: Offers) -> Theory:
    """Give each pair that has not met the rules on which the twins of one party agree.

    This overrides what other games suggest. ``offered`` is updated, so that a refuted guess stays out.
    """
    for model, new in list(_guesses(theory, class_model, tallies)):
        key, old = _offer(new), theory.find(new.pair)
        if key not in offered and (old is None or old in theory.assumed):
            offered.add(key)
            theory = theory.without(old) if old else theory
            theory = theory.adding(new, theory.clauses.index(model) + 1)
            theory = replace(theory, assumed=theory.assumed | {new})
    return theory


def is_borrowed(each: Clause, tallies: Tallies, offered: Offers) -> bool:
    """Whether a clause is a twin's, and has yet to be put to the test."""
    return _offer(each) in offered and not meetings(tallies, *each.pair)


def _offer(each: Clause) -> tuple[str, ...]:
    return "as a twin", *each.pair, *(f"{c.effect.value} {c.score} {c.limit}" for c in each.contacts)


def _families(class_model: ClassModel) -> dict[str, list[str]]:
    families: dict[object, list[str]] = {}
    for sprite in class_model.classes:
        traits = class_model.traits[sprite.name]
        if sprite.speed and traits.drive in (Drive.STRAIGHT, Drive.FLY) and not traits.drawn:
            shape = (traits.spawner, traits.speed, traits.cooldown, class_model.roles[sprite.name])
            families.setdefault(shape, []).append(sprite.name)
    return {name: family for family in families.values() if len(family) > 1 for name in family}


def _fellows(class_model: ClassModel) -> dict[str, list[str]]:
    roles = class_model.roles
    still = [name for name, role in roles.items() if role in ("block", "item", "door")]
    return {name: [other for other in still if roles[other] == roles[name]] for name in still}


def _guesses(theory: Theory, class_model: ClassModel, tallies: Tallies) -> Iterator[tuple[Clause, Clause]]:
    """Each learned clause of a twin, with that clause as it would be for a pair that is untried."""
    twins, fellows = _families(class_model), _fellows(class_model)
    learned = {each.pair: each for each in theory.clauses if each not in theory.assumed}
    for model in learned.values():
        # What a twin turns into or makes is often its own, unless it is the avatar's next form.
        if model.pair[1] in (EDGE, TIME) or any(
            c.stype and class_model.parts.get(c.stype) != PLAYER for c in model.contacts
        ):
            continue
        blocks = len(model.contacts) == 1 and gist_of_word(model.contacts[0].effect).is_block
        pushed = class_model.roles.get(model.pair[0]) == "block"
        families = (
            fellows | twins
            if blocks and pushed and class_model.roles.get(model.pair[1]) != "player"
            else twins
        )
        for side, name in enumerate(model.pair):
            other = model.pair[1 - side]
            family = families.get(name, [])
            pairs = [(other, twin) if side else (twin, other) for twin in family if other not in family]
            tried = [pair for pair in pairs if pair in learned or meetings(tallies, *pair)]
            if all(theory.find(pair) is _for_pair(model, pair) for pair in tried):
                yield from ((model, _for_pair(model, pair)) for pair in pairs if pair not in tried)


def _for_pair(model: Clause, pair: Pair) -> Clause:
    return clause(*(replace(contact, first=pair[0], second=pair[1]) for contact in model.contacts))
