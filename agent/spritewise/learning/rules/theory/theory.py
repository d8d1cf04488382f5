"""A guess at a game's rules, as a value that is cheap to edit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from spritewise.frames import Edition
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import PLAYER, number
from spritewise.learning.rules.roles import role_of
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.endings import Cause
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology.primitives import Drive, Op, Traits

Pair = tuple[str, str]
Links = tuple[list[Pair], list[Pair]]
"""The overlaps that would set a clause off, and those that it makes."""
Tweak = tuple[str, str, Any]
"""A class, one of the aspects in ``tweaks.py``, and its value."""
GIVEN = "given"
"""The aspect that is a whole class, as a user gave it. Any other tweak of the class takes its place."""


@dataclass(frozen=True)
class ClassModel:
    """The classes that a theory is about, each with the motion that the tallies find likeliest."""

    classes: tuple[SpriteClass, ...]
    """Every class up to the highest number seen, and then PLAYER and perhaps KIN.
    Unseen classes have no behaviour."""
    parts: Mapping[str, str]
    """For the seen classes, PLAYER and EDGE."""
    resources: tuple[str, ...]
    lenient: int
    """The mask of the straight movers that go more than one way, and so have a facing to be inferred."""
    edition: Edition = Edition.Y2015
    fired: frozenset[str] = frozenset()
    """What only the avatar makes."""
    rivals: Mapping[SpriteClass, float] = field(default_factory=dict, compare=False)
    """Other ways for a class to move, each with the nats by which it fits the tallies worse."""
    given: tuple[Traits, ...] = ()
    """Those of the classes that a user gave."""
    chained: frozenset[Clause] = frozenset()
    """The clauses that act even on what an earlier one has just made."""

    @cached_property
    def traits(self) -> Mapping[str, Traits]:
        return {sprite.name: sprite.traits(self.edition) for sprite in self.classes}

    @cached_property
    def roles(self) -> Mapping[str, str]:
        return {name: role_of(part) for name, part in self.parts.items()}

    @cached_property
    def forms(self) -> list[str]:
        return [sprite.name for sprite in self.classes if sprite.parent == PLAYER]

    @cached_property
    def form_mask(self) -> int:
        return sum(1 << number(name) for name in self.forms)

    @cached_property
    def obstacles(self) -> tuple[str, ...]:
        """What paths go round, if any class finds them."""
        finds = any(
            Drive.SEEK <= traits.drive < Drive.WALK for traits in (*self.traits.values(), *self.given)
        )
        return tuple(name for name, role in self.roles.items() if finds and role == "wall")

    def general(self, name: str) -> str:
        """PLAYER for any form of the avatar."""
        return PLAYER if name in self.forms else name

    def parties(self, each: Clause) -> frozenset[str]:
        if (found := self._parties.get(each.pair)) is None:
            found = self._parties[each.pair] = frozenset(map(self.general, each.pair))
        return found

    @cached_property
    def _parties(self) -> dict[Pair, frozenset[str]]:
        return {}

    def link(self, each: Clause) -> Links:
        if len(self.links) > CONFIG.most_kept:
            self.links.clear()
        needs = [(one, self.general(other)) for one, other in (each.pair, each.pair[::-1])]
        makes = [(kind, self.general(other)) for kind, other in each.products]
        always = each in self.chained or each.does(Op.GO_BACK, Op.UNDO_ALL, Op.FACE)
        links = self.links[each] = [] if always else needs, makes
        return links

    @cached_property
    def links(self) -> dict[Clause, Links]:
        return {}

    def __deepcopy__(self, _: object) -> Self:
        return self


def is_straight(traits: Traits) -> bool:
    """Whether a class goes the way that it faces, if it goes at all."""
    return traits.drive is Drive.STRAIGHT or (traits.drive is Drive.STILL and traits.speed > 0)


@dataclass(frozen=True)
class Theory:
    clauses: tuple[Clause, ...] = ()
    """In running order."""
    tweaks: tuple[Tweak, ...] = ()
    assumed: frozenset[Clause] = field(default=frozenset(), compare=False)
    """The clauses that came from other games or from a family, and have not been edited since."""
    endings: tuple[Cause, ...] = ()
    """The first that holds decides."""

    def __deepcopy__(self, _: object) -> Self:
        return self

    def _having(self, clauses: tuple[Clause, ...]) -> "Theory":
        return Theory(clauses, self.tweaks, self.assumed, self.endings)

    def ending(self, *endings: Cause) -> "Theory":
        return Theory(self.clauses, self.tweaks, self.assumed, endings)

    def of_pair(self, pair: Pair) -> list[Clause]:
        return [each for each in self.clauses if each.pair == pair]

    def without(self, *olds: Clause) -> "Theory":
        return self._having(tuple([each for each in self.clauses if each not in olds]))

    def edited(self, old: Clause, *news: Clause) -> "Theory":
        """Put others in a clause's place. One that has no effect, or is there already, is left out."""
        at, kept = self.clauses.index(old), (each for each in news if each.effects)
        clauses = dict.fromkeys((*self.clauses[:at], *kept, *self.clauses[at + 1 :]))
        return self._having(tuple(clauses))

    def inserting(self, new: Clause, at: int) -> "Theory":
        """Before position ``at``, as far as the order of triggers allows."""
        clauses = self.without(new).clauses if new in self.clauses else self.clauses
        early = sum(each.stage <= min(new.stage, 1) for each in clauses)
        at = early if new.stage <= 1 else max(at, early)
        return self._having((*clauses[:at], new, *clauses[at:]))

    def adding(self, new: Clause, model: ClassModel) -> "Theory":
        """At its usual place. What a meeting does comes before anything that ends the meeting."""
        parties, clauses = model.parties(new), self.clauses
        mates = [each for each in clauses if model.parties(each) == parties and each.stage > 2]
        if mates and new.stage > 3:
            return self.inserting(new, clauses.index(mates[0]))
        at = len(clauses)
        while at and clauses[at - 1].stage > new.stage:
            at -= 1
        if new.stage == 3 and (late := [each for each in mates if each in clauses[at:]]):
            rest = tuple(each for each in clauses[at:] if each not in late)
            return self._having((*clauses[:at], *late, new, *rest))
        return self.inserting(new, at)

    def assuming(self, new: Clause, model: ClassModel) -> "Theory":
        return replace(self.adding(new, model), assumed=self.assumed.intersection(self.clauses) | {new})

    def tweak(self, name: str, aspect: str) -> Any:
        return next((value for *key, value in self.tweaks if key == [name, aspect]), None)

    def tweaked(self, name: str, aspect: str, value: Any) -> "Theory":
        gone = (aspect,) if value is None else (aspect, GIVEN)
        kept = [tweak for tweak in self.tweaks if tweak[0] != name or tweak[1] not in gone]
        tweaks = sorted(kept if value is None else [*kept, (name, aspect, value)], key=lambda each: each[:2])
        return Theory(self.clauses, tuple(tweaks), self.assumed, self.endings)

    def shadowed(self, model: ClassModel) -> list[tuple[Clause, bool]]:
        """Each clause that runs, and whether an earlier one can make its parties meet.

        A clause tells the whole of what a meeting does, so one meeting must not set off both.
        """
        made, found, links = set[Pair](), [], model.links
        for each in self.clauses:
            needs, makes = links.get(each) or model.link(each)
            found.append((each, not made.isdisjoint(needs)) if made else (each, False))
            if makes:
                made.update(makes)
        if writers := self.writers():  # They come before any block can end their meetings.
            at = sum(each.stage <= 0 for each in self.clauses)
            found[at:at] = [(each, False) for each in writers]
        return found

    def writers(self) -> list[Clause]:
        return [*dict.fromkeys([writer for each in self.clauses for writer in each.writers])]
