"""Lets a mover do what its twins do: the classes of this game that differ from it only in direction."""

from collections.abc import Iterator
from dataclasses import replace

from spritewise.learning.rules.assumptions import Offers
from spritewise.learning.rules.notes import PLAYER, Notes, meetings
from spritewise.learning.rules.theory import Cast, Clause, Pair, Theory, clause
from spritewise.rules.model import EDGE, Behaviour

_STRAIGHT = (Behaviour.MISSILE, Behaviour.BOMBER, Behaviour.MISSILE_AVATAR)


def assume_of_twins(theory: Theory, cast: Cast, notes: Notes, offered: Offers) -> Theory:
    """Give each pair that has not met the rules on which the twins of one party agree.

    This overrides what other games suggest. ``offered`` is updated, so that a refuted guess stays out.
    """
    for model, new in list(_guesses(theory, cast, notes)):
        key, old = _offer(new), theory.find(new.pair)
        if key not in offered and (old is None or old in theory.assumed):
            offered.add(key)
            theory = theory.without(old) if old else theory
            theory = theory.adding(new, theory.clauses.index(model) + 1)
            theory = replace(theory, assumed=theory.assumed | {new})
    return theory


def is_borrowed(each: Clause, notes: Notes, offered: Offers) -> bool:
    """Whether a clause is a twin's, and has yet to be put to the test."""
    return _offer(each) in offered and not meetings(notes, *each.pair)


def _offer(each: Clause) -> tuple[str, ...]:
    return "as a twin", *each.pair, *(f"{c.effect.value} {c.score} {c.limit}" for c in each.contacts)


def _families(cast: Cast) -> dict[str, list[str]]:
    families: dict[object, list[str]] = {}
    for sprite in cast.classes:
        if sprite.speed and sprite.behaviour in _STRAIGHT:
            shape = (sprite.behaviour, sprite.speed, sprite.cooldown, cast.roles[sprite.name])
            families.setdefault(shape, []).append(sprite.name)
    return {name: family for family in families.values() if len(family) > 1 for name in family}


def _guesses(theory: Theory, cast: Cast, notes: Notes) -> Iterator[tuple[Clause, Clause]]:
    """Each learned clause of a twin, with that clause as it would be for a pair that is untried."""
    families = _families(cast)
    learned = {each.pair: each for each in theory.clauses if each not in theory.assumed}
    for model in learned.values():
        # What a twin turns into or makes is often its own, unless it is the avatar's next form.
        if EDGE in model.pair or any(c.stype and cast.parts.get(c.stype) != PLAYER for c in model.contacts):
            continue
        for side, name in enumerate(model.pair):
            other = model.pair[1 - side]
            family = families.get(name, [])
            pairs = [(other, twin) if side else (twin, other) for twin in family if other not in family]
            tried = [pair for pair in pairs if pair in learned or meetings(notes, *pair)]
            if all(theory.find(pair) is _for_pair(model, pair) for pair in tried):
                yield from ((model, _for_pair(model, pair)) for pair in pairs if pair not in tried)


def _for_pair(model: Clause, pair: Pair) -> Clause:
    return clause(*(replace(contact, first=pair[0], second=pair[1]) for contact in model.contacts))
