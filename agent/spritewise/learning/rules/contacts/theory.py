"""A guess at a game's contacts, as a value that is cheap to edit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

from spritewise.learning.rules.roles import role_of
from spritewise.rules.model import EDGE, Contact, SpriteClass
from spritewise.rules.ontology import Behaviour, Effect

Pair = tuple[str, str]
Tweak = tuple[str, str, Any]
"""A class, one of its fields, and a value that only contacts can reveal: an exit, a cap or a facing."""

PUSHES = (Effect.BOUNCE_FORWARD, Effect.PULL_WITH_IT)
_BLOCKS = (Effect.STEP_BACK, Effect.UNDO_ALL)


@dataclass(frozen=True)
class ClassModel:
    """The classes that a theory of contacts is about."""

    classes: tuple[SpriteClass, ...]
    """Every class up to the highest number seen, and then PLAYER. Unseen classes have no behaviour."""
    parts: Mapping[str, str]
    """For the seen classes, PLAYER and EDGE."""
    resources: tuple[str, ...]
    lenient: int
    """The mask of the straight movers that go more than one way, and so have a facing to be inferred."""

    @cached_property
    def roles(self) -> Mapping[str, str]:
        return {name: role_of(part) for name, part in self.parts.items()}

    def __deepcopy__(self, _: object) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class Clause:
    """All the rules of one ordered pair, which the framework runs together. Make it with ``clause``."""

    pair: Pair
    contacts: tuple[Contact, ...]
    stage: int
    """Where such rules usually stand: edges, pushes, blocks, then everything else."""

    def __deepcopy__(self, _: object) -> Self:
        return self


def needs_chance(contact: Contact) -> bool:
    """Whether applying it takes a random draw."""
    return contact.prob < 1 or contact.effect is Effect.FLIP_DIRECTION


@lru_cache(maxsize=20_000)
def clause(*contacts: Contact) -> Clause:
    """Equal contacts give the same object, so that clauses compare and hash by identity."""
    lead = contacts[0]
    stage = 0 if lead.second == EDGE else 1 if lead.effect in PUSHES else 2 if lead.effect in _BLOCKS else 3
    return Clause((lead.first, lead.second), contacts, stage)


@dataclass(frozen=True)
class Theory:
    clauses: tuple[Clause, ...] = ()
    """In running order, edges first, one at most for a pair."""
    tweaks: tuple[Tweak, ...] = ()
    assumed: frozenset[Clause] = frozenset()
    """The clauses that came from other games and have not been edited since."""

    def find(self, pair: Pair) -> Clause | None:
        return next((old for old in self.clauses if old.pair == pair), None)

    def without(self, old: Clause) -> "Theory":
        return Theory(tuple(other for other in self.clauses if other is not old), self.tweaks, self.assumed)

    def edited(self, old: Clause, contacts: Iterable[Contact]) -> "Theory":
        """Give a pair other rules, in the same place."""
        if not (contacts := tuple(contacts)):
            return self.without(old)
        at = self.clauses.index(old)
        return Theory(
            (*self.clauses[:at], clause(*contacts), *self.clauses[at + 1 :]), self.tweaks, self.assumed
        )

    def adding(self, new: Clause, at: int | None = None) -> "Theory":
        """Insert a clause for a pair that has none: before position ``at``, or at its usual place."""
        clauses = self.clauses
        if at is None or not new.stage:
            at = len(clauses)
            while at and clauses[at - 1].stage > new.stage:
                at -= 1
        while new.stage and at < len(clauses) and not clauses[at].stage:
            at += 1
        return Theory((*clauses[:at], new, *clauses[at:]), self.tweaks, self.assumed)

    def tweaked(self, name: str, field: str, value: Any) -> "Theory":
        kept = [tweak for tweak in self.tweaks if tweak[:2] != (name, field)]
        return Theory(
            self.clauses, tuple(kept if value is None else [*kept, (name, field, value)]), self.assumed
        )

    def contacts(self) -> tuple[Contact, ...]:
        return tuple(contact for each in self.clauses for contact in each.contacts)


def with_tweaks(classes: tuple[SpriteClass, ...], tweaks: tuple[Tweak, ...]) -> tuple[SpriteClass, ...]:
    """The classes with the tweaks applied. A class that acts on its own keeps its own values."""
    named = {sprite.name: sprite for sprite in classes}
    for name, field, value in tweaks:
        sprite = named[name]
        if field == "stype" and sprite.behaviour in (Behaviour.DOOR, Behaviour.IMMOVABLE):
            named[name] = replace(sprite, behaviour=Behaviour.PORTAL, stype=value)
        elif field != "stype" and not sprite.speed:
            named[name] = replace(sprite, **{field: value})
    return tuple(named.values())
