"""A guess at a game's contacts, as a value that is cheap to edit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

from spritewise.frames import Category, Edition
from spritewise.learning.rules.contacts.vocabulary import gist_of_word
from spritewise.learning.rules.roles import role_of
from spritewise.rules.model import EDGE, TIME, Contact, SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.ontology.primitives import Drive, Op, Traits, Trigger

Pair = tuple[str, str]
Tweak = tuple[str, str, Any]
"""A class, one of its fields, and a value that only contacts show: an exit, a cap, a worth, a facing, a
first speed, a group, the hits that it takes, or that it lingers when it has nowhere to go."""
STAMINA, COURSE = "healthPoints", "cons"


@dataclass(frozen=True)
class ClassModel:
    """The classes that a theory of contacts is about."""

    classes: tuple[SpriteClass, ...]
    """Every class up to the highest number seen, and then PLAYER and perhaps KIN.

    Unseen classes have no behaviour."""
    parts: Mapping[str, str]
    """For the seen classes, PLAYER and EDGE."""
    resources: tuple[str, ...]
    lenient: int
    """The mask of the straight movers that go more than one way, and so have a facing to be inferred."""
    edition: Edition = Edition.Y2015

    @cached_property
    def traits(self) -> Mapping[str, Traits]:
        return {sprite.name: sprite.traits(self.edition) for sprite in self.classes}

    @cached_property
    def roles(self) -> Mapping[str, str]:
        return {name: role_of(part) for name, part in self.parts.items()}

    @cached_property
    def obstacles(self) -> tuple[str, ...]:
        """What paths go round, if any class finds them."""
        finds = any(Drive.SEEK <= traits.drive < Drive.WALK for traits in self.traits.values())
        return tuple(name for name, role in self.roles.items() if finds and role == "wall")

    def __deepcopy__(self, _: object) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class Clause:
    """All the rules of one ordered pair, which the framework runs together. Make it with ``clause``."""

    pair: Pair
    contacts: tuple[Contact, ...]
    stage: int
    """Where such rules usually stand: edges, pushes, blocks, then everything else."""
    is_local: bool
    """Whether it needs no timer, and no counter but the avatar's."""

    def __deepcopy__(self, _: object) -> Self:
        return self


def is_straight(traits: Traits) -> bool:
    """Whether a class goes the way that it faces, if it goes at all."""
    return traits.drive is Drive.STRAIGHT or (traits.drive is Drive.STILL and traits.speed > 0)


@lru_cache(maxsize=20_000)
def clause(*contacts: Contact) -> Clause:
    """Equal contacts give the same object, so that clauses compare and hash by identity."""
    lead, does = contacts[0], gist_of_word(contacts[0].effect)
    stage = (
        0 if lead.second in (EDGE, TIME) else 1 if does.does(Op.PUSH, Op.CARRY) else 2 if does.is_block else 3
    )
    is_local = lead.trigger is not Trigger.CLOCK and all(gist_of_word(c.effect).is_local for c in contacts)
    return Clause((lead.first, lead.second), contacts, stage, is_local)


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

    def within(self, allows: Callable[[Contact], bool]) -> "Theory":
        """Without the rules that are not allowed."""
        theory = self
        for each in self.clauses:
            theory = theory.edited(each, filter(allows, each.contacts))
        return theory

    def contacts(self) -> tuple[Contact, ...]:
        return tuple(contact for each in self.clauses for contact in each.contacts)


def with_tweaks(model: ClassModel, tweaks: tuple[Tweak, ...]) -> tuple[SpriteClass, ...]:
    """The classes with the tweaks applied. A class that acts on its own keeps its own values."""
    named = {sprite.name: sprite for sprite in model.classes}
    for name, field, value in tweaks:
        traits = model.traits[name]
        if field == "stype":
            if traits.static and not traits.spawner:
                named[name] = replace(named[name], behaviour=Behaviour.PORTAL, stype=value)
        elif field in (STAMINA, COURSE):
            sprite = named[name]
            takes = sprite.behaviour is not None and field in sprite.behaviour.spec.takes
            if takes and traits.category is not Category.AVATAR and field not in dict(sprite.options):
                named[name] = replace(sprite, options=tuple(sorted((*sprite.options, (field, value)))))
        elif field == "speed":
            named[name] = replace(named[name], speed=value if traits.speed else None)
        elif field == "parent":
            if value in named and not named[name].parent:
                named[name] = replace(named[name], parent=value)
        elif not traits.speed if field == "orientation" else traits.category is Category.RESOURCE:
            named[name] = replace(named[name], **{field: value})
    return tuple(named.values())
