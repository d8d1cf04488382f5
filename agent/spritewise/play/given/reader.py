"""Turns a file of VGDL into what the rule learner starts from."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from spritewise.engines.base import Game
from spritewise.frames import Category
from spritewise.learning.rules.behaviours.infer import heeded
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, number
from spritewise.learning.rules.output.storage import Learned
from spritewise.learning.rules.theory.clauses import Clause, among
from spritewise.learning.rules.theory.endings import DEATH, Cause, Meeting
from spritewise.learning.rules.theory.given import Given
from spritewise.learning.rules.theory.words import clauses_of, has_timers, shields_of
from spritewise.play.given.helpers import Folding, Helper, is_held_back
from spritewise.play.given.names import Names
from spritewise.rules.model import TRIGGERS, Contact, SpriteClass, in_running_order
from spritewise.rules.ontology import Avatar, Termination
from spritewise.rules.ontology.editions import MOST_SPRITES
from spritewise.rules.ontology.parameters import Value, names
from spritewise.rules.ontology.primitives import UNBOUNDED, How, Op, Scope, Spawner, Step, Test, is_birth
from spritewise.rules.vgdl.outline import contact_of
from spritewise.rules.vgdl.reader import checked_rules
from spritewise.rules.vgdl.source import Source

_MOST_REPEATS = 100

_log = logging.getLogger("spritewise")


def read_given(source: Source, game: Game) -> Learned:
    """Raises the file's faults. A rule that the learner has no way to hold is left out, with a warning."""
    return _Reader(source, game).learned()


class _Reader:
    def __init__(self, source: Source, game: Game) -> None:
        self._names = Names(source, game)
        self._outline, self._edition = self._names.outline, game.framework
        self._outline.source.settle()
        self._rules = checked_rules(self._outline)
        self._left_out: dict[int, str] = {}
        self._labels = {self._names.label(name): self._names.category(name) for name in self._names.named}
        self._forms = {name for name, category in self._labels.items() if category is Category.AVATAR}
        self._kin: tuple[str, ...] = ()
        self._classes = {each.name: each for each in self._behaviours()}

    def learned(self) -> Learned:
        matched, labels, source = self._names, self._labels, self._outline.source
        source.settle()
        folding = Folding(self._contacts(), matched.helpers)
        clauses = _each_once(folding.clauses)
        if unfolded := sorted({name for each in clauses for name in each.names} & matched.helpers.keys()):
            for name in unfolded:
                cause = f"the helper class '{name}' is not used as an export uses it."
                source.fault(self._outline.classes[name].line, cause)
            source.settle()
        given = Given(
            clauses,
            tuple(self._classes.values()),
            tuple(dict.fromkeys(self._endings(folding))),
            frozenset({*labels, PLAYER} if self._outline.script.mapping else ()),
            self._kin,
            self._chains(),
        )
        if not given.rules:
            raise source.error(None, "it gives no rule.")
        tallies = Tallies(edition=self._edition)
        for name, category in labels.items():
            tallies.category.add(number(name), int(category), amount=0.5)
        counters = {
            step.counter for each in clauses for step in each.effects + each.guards if not step.among.names
        }
        counters.update(name for each in given.classes for name in each.traits(self._edition).ammunition)
        for name in filter(counters.__contains__, labels):
            tallies.most_held.reach(number(name), 0)
        for line, cause in sorted(self._left_out.items()):
            _log.warning("%s, line %d is left to be learned: %s.", source.name, line, cause)
        return Learned(tallies, theory=given.theory(), numbering=matched.numbering, given=given)

    def _chains(self) -> bool:
        """An export's rules do not, if it has had to hold a sprite back, or its edition has no way to."""
        if has_timers(self._edition):
            return not any(map(is_held_back, self._names.helpers))
        return not any(map(self._names.groups_forms, self._names.declared))

    def _behaviours(self) -> Iterator[SpriteClass]:
        """A group of the game that the file gives no members hands its behaviour to all of its own."""
        matched, parents = self._names, {each.parent for each in self._rules.classes}
        for is_exact, sprite in product((False, True), self._rules.classes):
            line = self._outline.classes[sprite.name].line or 0
            if sprite.name not in matched.declared or not sprite.behaviour:
                continue
            for name in matched.in_game(sprite.name):
                own = matched.label(name)
                if (own == matched.exactly(sprite.name)) != is_exact or (
                    not is_exact and sprite.name in parents
                ):
                    continue
                is_avatar = matched.category(name) is Category.AVATAR
                if isinstance(sprite.behaviour, Avatar) != is_avatar:
                    cause = f"in the game, '{name}' is {'a' if is_avatar else 'no'} form of the avatar."
                    self._outline.source.fault(line, cause)
                elif (parameters := self._parameters(sprite)) is None:
                    self._left_out[line] = "the learner has no way to name that group in a behaviour"
                else:
                    parent = PLAYER if is_avatar else None
                    yield heeded(SpriteClass.of(own, sprite.behaviour, parent, parameters), self._edition)

    def _parameters(self, sprite: SpriteClass) -> dict[str, Value] | None:
        """In the learner's names. Like a learned class, it spells out its speed and its chance of a birth."""
        assert sprite.behaviour is not None
        takes, traits = sprite.behaviour.spec.takes, sprite.traits(self._edition)
        found = {key: v for key, v in sprite.parameters().items() if key in takes and not takes[key].cosmetic}
        for key in [key for key in found if takes[key].names_classes]:
            meant = [
                [one]
                if name in traits.brood and (one := self._names.exactly(name))
                else self._names.members(name)
                for name in names(found.pop(key))
                if name not in self._names.helpers
            ]
            if len(meant) == 1 < len(meant[0]) and traits.quarry and self._is_kin(meant[0]):
                meant = [[KIN]]
            if listed := ",".join(name for each in meant for name in each):
                try:
                    found[key] = takes[key].read(listed)
                except ValueError:
                    return None
        if traits.speed:
            found["speed"] = traits.speed
        if traits.spawner in (Spawner.CLOCK, Spawner.LOTTERY):
            found["prob"] = traits.prob
        return found

    def _is_kin(self, members: list[str]) -> bool:
        """The learner has one group besides the avatar's forms, and the first to be hunted becomes it."""
        if not self._kin and self._forms.isdisjoint(members):
            self._kin = tuple(members)
        return {*members} == {*self._kin}

    def _contacts(self) -> Iterator[Clause]:
        """In running order, for each pair of classes. A shield becomes a guard on the rule that it stops."""
        matched, contacts = self._names, self._rules.contacts
        lines = {contact_of(entry): entry.line for entry in self._outline.script.contacts}
        for contact in in_running_order(contacts):
            if any(step.op is Op.VARIES for step in contact.steps(self._edition)):
                self._left_out[lines[contact]] = f"the learner has no rule like {contact.effect.value}"
                continue
            shields = [
                Step(Op.TOUCHES, how=How.NOT, among=among(member))
                for name in shields_of(contact, contacts, self._edition)
                for member in matched.members(name)
            ]
            for first, second in product(matched.members(contact.first), matched.members(contact.second)):
                for each in self._clauses(contact, first, second):
                    yield each.but(guards=[*each.guards, *shields])

    def _clauses(self, contact: Contact, first: str, second: str) -> Iterator[Clause]:
        # No class of a file has a space in its name, so the first party cannot be taken for one.
        party, worth = " ", self._classes[first].traits(self._edition).value if first in self._classes else 1
        held = contact.resource and self._names.exactly(contact.resource) and contact.resource
        for each in clauses_of(replace(contact, first=party, resource=held), self._edition, worth):
            effects, guards = (
                [self._step(step, party, first) for step in steps] for steps in (each.effects, each.guards)
            )
            effects = [step for step in effects if _does_something(step)]
            yield each.but(first=first, second=second, effects=effects, guards=guards)

    def _step(self, step: Step, party: str, first: str) -> Step:
        def one(name: str | None) -> str | None:
            return first if name == party else name and self._names.exactly(name)

        listed = tuple(dict.fromkeys(each for name in step.among.names for each in self._names.members(name)))
        scope = Scope.FAMILY if step.among.scope is Scope.RELATIVES else step.among.scope
        if step.op is Op.COUNTS:  # Bounds that exclude nothing are left out.
            high = UNBOUNDED if step.high >= MOST_SPRITES - 1 else step.high
            step = step._replace(low=step.low or -UNBOUNDED, high=high)
        return step._replace(
            kind=one(step.kind),
            counter=one(step.counter) if isinstance(step.counter, str) else step.counter,
            among=step.among._replace(scope=scope, names=listed),
        )

    def _endings(self, folding: Folding) -> Iterator[Cause]:
        forms = sorted(self._forms, key=number)
        hidden = {name for name, each in self._classes.items() if each.traits(self._edition).hidden}
        for entry, ending in zip(self._outline.script.endings, self._rules.endings, strict=True):
            counted = tuple(each for name in ending.classes for each in self._names.members(name))
            test = ending.condition(self._edition).test
            if ending.kind is Termination.MULTI_SPRITE_COUNTER and test is Test.EXACTLY and not ending.limit:
                ending, test = replace(ending, kind=Termination.SPRITE_COUNTER), Test.AT_MOST
            if replace(ending, classes=counted) == DEATH:
                yield DEATH
            elif len(counted) == 1 and self._names.helpers.get(counted[0]) is Helper.SIGN:
                yield from (
                    Meeting(*each.pair, ending.win) for sign, each in folding.signs if sign in counted
                )
            elif self._names.helpers.keys() & counted or (
                hidden.intersection(counted) and test is Test.AT_MOST
            ):
                self._left_out[entry.line] = "it counts sprites that no frame shows"
            elif counted or test is Test.TIMEOUT:
                spread = (each for name in counted for each in (forms if name == PLAYER else [name]))
                yield replace(ending, classes=tuple(spread))


def _does_something(step: Step) -> bool:
    """A name that no class has matches nothing."""
    if is_birth(step):
        return step.kind not in (PLAYER, None) or (step.op is Op.BECOME and bool(step.among.names))
    return step.op is not Op.ADD or step.counter is not None


def _each_once(clauses: list[Clause]) -> tuple[Clause, ...]:
    """Clocks first, then the edge. A push or a gain that comes again is repeated."""
    found = []
    for each, times in Counter(clauses).items():
        is_cumulative = each.does(Op.PUSH, Op.ADD) and each.second not in TRIGGERS
        found.append(each.but(repeat=min(times, _MOST_REPEATS)) if is_cumulative else each)
    return tuple(sorted(found, key=lambda each: min(each.stage, 1)))
