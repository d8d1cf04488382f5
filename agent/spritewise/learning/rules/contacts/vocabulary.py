"""What a rule does, read from its steps, and the words of an edition sorted by what they can explain."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import dropwhile
from typing import Any, NamedTuple

from spritewise.frames import Edition
from spritewise.learning.rules.config import CONFIG
from spritewise.rules.model import EDGE, TIME, Contact
from spritewise.rules.ontology import Effect
from spritewise.rules.ontology.effects import TIMING
from spritewise.rules.ontology.primitives import (
    UNBOUNDED,
    Counter,
    How,
    Op,
    Scope,
    Step,
    Who,
    actions,
    is_birth,
    is_block,
    is_removal,
)

_FORMALITIES = {Op.ALIVE, Op.ORIENTED, Op.FIRST_PARTNER, Op.IS, Op.HAS_ROOM}
_BEYOND_THE_PAIR = {Op.HALT, Op.SET_SPEED, Op.RESTOCK, Op.SCHEDULE}
"""What these change outlasts the tick, and shows in no frame."""
_EXAMPLES: dict[str, Any] = {
    "stype": "a",
    "stype_other": "b",
    "stypeTo": "b",
    "stypeCount": "b",
    "ftype": Effect.KILL_SPRITE.value,
    "resource": "c",
    "heldResource": "b",
    "limit": 1,
    "value": 1,
}


class Gist(NamedTuple):
    """A rule's main branch. Its score is left out, and so are the guards that nearly always hold."""

    deeds: tuple[Step, ...]
    guards: tuple[Step, ...]
    otherwise: tuple[Step, ...]
    """All the steps that follow the main branch's failure."""

    def does(self, *ops: Op) -> bool:
        return any(deed.op in ops for deed in self.deeds)

    def only(self, *ops: Op) -> bool:
        """Whether it does some of these and nothing else, whatever the circumstances."""
        return bool(self.deeds) and not self.guards and all(deed.op in ops for deed in self.deeds)

    def removes(self, who: Who = Who.FIRST) -> bool:
        return any(is_removal(deed) and deed.who is who for deed in self.deeds)

    @property
    def kills(self) -> bool:
        """Whether the first sprite may go, and leave nothing in its place."""
        return self.removes() and not self.does(Op.BECOME)

    @property
    def is_block(self) -> bool:
        return bool(self.deeds) and all(map(is_block, self.deeds))

    @property
    def birth(self) -> Step | None:
        return next((deed for deed in self.deeds if is_birth(deed) and deed.who is not Who.EVERY), None)

    @property
    def change(self) -> Step | None:
        """The step that adds to a counter."""
        return next((deed for deed in self.deeds if deed.op is Op.ADD), None)

    @property
    def drains(self) -> bool:
        """Whether it takes some of a resource from the first sprite."""
        add = self.change
        return bool(add and add.who is Who.FIRST and isinstance(add.counter, str) and add.amount < 0)

    @property
    def stock(self) -> Step | None:
        """The guard that asks for an amount of a resource."""
        return next((g for g in self.guards if g.op is Op.HOLDS and isinstance(g.counter, str)), None)

    @property
    def headcount(self) -> Step | None:
        """The guard that asks for a number of sprites."""
        return next((guard for guard in self.guards if guard.op is Op.COUNTS), None)

    @property
    def wants_little(self) -> bool:
        """Whether it acts when a stock is low."""
        return self.stock is not None and self.stock.high < UNBOUNDED

    @property
    def is_local(self) -> bool:
        return not self.does(*_BEYOND_THE_PAIR)

    @property
    def is_recalled(self) -> bool:
        """Whether a replay can work out what it has left behind."""
        return self.is_local or self.does(Op.SCHEDULE, Op.SET_SPEED)


def _gist(steps: tuple[Step, ...]) -> Gist:
    main = [
        (deed, guards)
        for deed, guards in actions(steps)
        if deed.op is not Op.SCORE and all(guard.op is not Op.ELSE for guard in guards)
    ]
    # A rule that names no resource compares 0, as 2015's only way to make a sprite does.
    guards = (
        guard
        for _, each in main
        for guard in each
        if guard.op not in _FORMALITIES
        and not (guard.op is Op.HOLDS and not guard.counter and guard.low <= 0 <= guard.high)
    )
    otherwise = dropwhile(lambda step: step.op is not Op.ELSE, steps)
    return Gist(tuple(deed for deed, _ in main), tuple(dict.fromkeys(guards)), tuple(otherwise))


@lru_cache(maxsize=20_000)
def gist(contact: Contact, edition: Edition) -> Gist:
    return _gist(contact.steps(edition))


@cache
def gist_of_word(effect: Effect) -> Gist:
    """With examples for its parameters, in the edition that brought it."""
    return _gist(effect.steps(_EXAMPLES, effect.spec.since) if effect.spec.lower else ())


def needs_chance(contact: Contact) -> bool:
    return contact.prob < 1 or gist_of_word(contact.effect).does(Op.TURN_AT_RANDOM)


Words = tuple[Contact, ...]
"""Rules with examples for their parties and parameters, the likeliest first."""


class Vocabulary:
    """Get it from ``vocabulary``. Each list says in brackets which fields ``fill`` must be given."""

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        find = self._find
        self.kills = find(lambda g: g.kills and g.only(Op.REMOVE))
        self.collisions = find(lambda g: g.kills and bool(g.guards) and not g.change)
        """Kills that depend on how the two were moving."""
        self.stock_kills = find(lambda g: g.kills and bool(g.stock), "resource", "limit")
        """(resource, limit)"""
        self.collects = find(
            lambda g: g.kills and not g.guards and any(d.counter is Counter.OWN for d in g.deeds)
        )
        self.keyed_collects = find(lambda g: g.change is not None and bool(g.stock), "heldResource")
        """(the option heldResource)"""
        self.changes = find(lambda g: g.does(Op.ADD) and not g.guards, "resource", "value")
        """(resource, value)"""
        self.health = find(lambda g: g.change is not None and g.change.counter is Counter.HEALTH, "value")
        """(value)"""
        self.transforms = find(
            lambda g: g.birth is not None and g.birth.kind is not None and g.removes() and not g.guards,
            "stype",
        )
        """(stype)"""
        self.random_transforms = find(
            lambda g: g.birth is not None and g.birth.among.scope is Scope.RELATIVES, "stype"
        )
        """(stype)"""
        # The facing is kept, since a use for it may show only when its making is long past.
        self.swaps = find(lambda g: any(d.how & How.AGAINST for d in g.deeds), "stype", "stype_other")
        """(stype, stype_other)"""
        self.far_kills = find(lambda g: g.only(Op.REMOVE) and g.deeds[0].who is Who.EVERY, "stype")
        """(stype)"""
        self.far_transforms = find(
            lambda g: g.only(Op.BECOME) and g.deeds[0].who is Who.EVERY, "stype", "stypeTo"
        )
        """(stype, and the option stypeTo)"""
        self.count_transforms = find(lambda g: g.removes() and bool(g.headcount), "stype", "stypeCount")
        """(stype, and the option stypeCount with geq or leq)"""
        self.delays = find(lambda g: g.does(Op.SCHEDULE), "ftype")
        """(the options ftype and timer, and the parameters of that effect)"""
        self.shields = find(lambda g: g.does(Op.SHIELD), "stype", "ftype")
        """(stype, and the option ftype)"""
        self.speed_settings = find(
            lambda g: g.only(Op.SET_SPEED) and not g.deeds[0].how & How.RELATIVE, "stype", "value"
        )
        """(stype, value)"""
        self.forfeits = find(lambda g: g.does(Op.FORFEIT))
        self.clones = find(lambda g: g.only(Op.CREATE))
        self.spawns = find(lambda g: g.only(Op.CREATE) and g.deeds[0].who is Who.FIRST, "stype")
        """(stype)"""
        self.spawns_beside = find(
            lambda g: g.only(Op.CREATE) and bool(g.deeds[0].facing) != bool(g.deeds[0].how & How.BEHIND),
            "stype",
        )
        """(stype)"""
        self.stock_spawns = find(lambda g: g.does(Op.CREATE) and bool(g.stock), "stype", "resource", "limit")
        """(stype, resource, limit)"""
        self.blocks = find(lambda g: g.is_block)
        self.shoves = find(lambda g: g.does(Op.PUSH, Op.CARRY))
        self.placings = find(lambda g: g.does(Op.PLACE) and not g.does(Op.CARRY))
        self.carries = find(lambda g: g.only(Op.CARRY))
        self.wraps = find(lambda g: g.does(Op.WRAP))
        self.rebounds = find(lambda g: g.does(Op.STEP))
        self.turns = find(lambda g: g.only(Op.TURN_BACK, Op.TURN_AT_RANDOM))
        self.gazes = find(lambda g: g.only(Op.FACE))
        self.teleports = find(lambda g: g.does(Op.TELEPORT))

    def _find(self, wanted: Callable[[Gist], bool], *given: str) -> Words:
        """Of words that come to the same, the likeliest."""
        found: dict[Gist, Contact] = {}
        for each in _examples(self.edition, given):
            found.setdefault(self.gist(each), each)
        return tuple(each for does, each in found.items() if does.is_recalled and wanted(does))

    def gist(self, contact: Contact) -> Gist:
        return gist(contact, self.edition)

    def allows(self, contact: Contact) -> bool:
        """Whether the edition has such a rule."""
        spec = contact.effect.spec
        pairwise = spec.pairwise_since is not None and spec.pairwise_since <= self.edition
        needed = contact.resource is None and _needs(contact.effect, "resource", self.edition)
        if spec.since > self.edition or needed or (pairwise and contact.second in (EDGE, TIME)):
            return False
        return all(
            key not in spec.takes or spec.takes[key].since <= self.edition for key, _ in contact.options
        )

    def fill(self, words: Iterable[Contact], first: str, second: str, **fields: Any) -> list[Contact]:
        """The words as rules of a pair, less those that the edition refuses for it."""
        return list(filter(self.allows, (replace(w, first=first, second=second, **fields) for w in words)))

    def rule(self, words: Words, first: str, second: str, **fields: Any) -> Contact:
        """The likeliest of the words, as a rule of a pair."""
        return replace(words[0], first=first, second=second, **fields)

    def stock_kill(self, first: str, second: str, **fields: Any) -> Contact:
        """A rule that kills the first sprite if it has little (resource, limit)."""
        return self.rule(
            tuple(w for w in self.stock_kills if self.gist(w).wants_little), first, second, **fields
        )

    def plainer(self, contact: Contact) -> Iterator[Contact]:
        """The rule with an option less, and the likeliest word that does the same sort of thing."""
        kept = (*TIMING, *(key for key, taken in contact.effect.spec.takes.items() if taken.needed_in))
        for option in () if contact.delayed_steps(self.edition) else contact.options:
            if option[0] in kept:
                continue
            yield replace(contact, options=tuple(each for each in contact.options if each != option))
        if contact.second == TIME:
            return
        for words in (self.blocks, self.turns, self.shoves):
            if any(word.effect is contact.effect for word in words):
                yield self.rule(words, contact.first, contact.second, score=contact.score)
        if self.gist(contact).headcount and contact.stype:
            yield self.rule(
                self.transforms, contact.first, contact.second, stype=contact.stype, score=contact.score
            )
        if self.gist(contact).kills:
            yield self.rule(self.kills, contact.first, contact.second, score=contact.score)


vocabulary = cache(Vocabulary)


def with_options(contact: Contact, **options: Any) -> Contact:
    return replace(contact, options=tuple(sorted((dict(contact.options) | options).items())))


def _needs(effect: Effect, key: str, edition: Edition) -> bool:
    """Whether a parameter must be given a value that means something. An undefined class means nothing."""
    taken = effect.spec.takes.get(key)
    return taken is not None and edition in taken.needed_in and edition in taken.defined_in


@cache
def _examples(edition: Edition, given: tuple[str, ...]) -> list[Contact]:
    """Each word that takes these parameters and needs no other: plain, and with each of its flags turned."""
    found = []
    for effect in Effect:
        takes = {key: taken for key, taken in effect.spec.takes.items() if taken.since <= edition}
        lacking = any(_needs(effect, key, edition) for key in takes if key not in given)
        if effect.spec.since <= edition and effect.spec.lower and takes.keys() >= set(given) and not lacking:
            flags = [{key: not taken.default} for key, taken in takes.items() if type(taken.default) is bool]
            values = {key: _EXAMPLES[key] for key in given}
            found += [Contact.of("a", "b", effect, values | flag) for flag in ({}, *flags)]
    return sorted(found, key=lambda each: each.effect.spec.cost + CONFIG.option_cost * len(each.options))


@cache
def scoring_options(effect: Effect) -> list[str]:
    """The word's own parameters that are points, besides the score that every rule has."""
    return [
        key
        for key, taken in effect.spec.takes.items()
        if type(taken.default) is int and key != "scoreChange" and effect.spec.lower
        if Step(Op.SCORE, amount=7) in effect.steps({key: 7}, effect.spec.since)
    ]
