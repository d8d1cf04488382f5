"""Says clauses in VGDL's words. Where no one word will do, helper classes carry a rule from word to word."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from spritewise.frames import Edition
from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.learning.rules.theory.clauses import (
    EVERY,
    FIRST,
    MOTIONS,
    SECOND,
    Clause,
    among,
    clause,
    every,
    is_recall,
)
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import with_tweaks
from spritewise.learning.rules.theory.words import clauses_of, has_timers, variants, words
from spritewise.rules.model import ANYWHERE, EDGE, TIME, Contact, Rules, SpriteClass
from spritewise.rules.ontology import Behaviour, Effect
from spritewise.rules.ontology.parameters import LARGEST_NUMBER, Value
from spritewise.rules.ontology.primitives import (
    UNBOUNDED,
    Among,
    Counter,
    How,
    Op,
    Scope,
    Step,
    Who,
    is_removal,
)

GROUND = "ground"
"""A hidden class in every cell, for rules that need no meeting."""


class _UnsayableError(Exception):
    """The edition has no way to say a clause."""


def _guesses(each: Clause) -> Iterator[dict[str, Value]]:
    """Values for every parameter that a word for this clause could take."""
    values: dict[str, Value] = {}
    for step in each.effects + each.guards:
        bound = step.low if step.low > -UNBOUNDED else step.high
        if step.op is Op.SCORE:
            values["scoreChange"] = int(step.amount)
        elif step.op is Op.COUNTS:
            values |= {"stypeCount": step.among.names[0], "geq" if step.low > -UNBOUNDED else "leq": bound}
        elif step.op is Op.HOLDS:
            values |= {"resource": str(step.counter), "heldResource": str(step.counter), "limit": bound}
        elif step.op is Op.ADD:
            health = step.counter is Counter.HEALTH
            values |= {
                "value": abs(int(step.amount)) if health else int(step.amount),
                "spend": -int(step.amount),
            }
            values |= (
                {"stype": PLAYER}
                if step.who is Who.ONE
                else {}
                if health
                else {"resource": str(step.counter)}
            )
        elif step.who is EVERY and step.op is not Op.UNDO_ALL:
            target, kind = step.among.names[0], step.kind or ""
            values |= {
                "stype": kind if step.op is Op.RESTOCK else target,
                "stypeTo": kind,
                "stype_other": kind,
            }
            values |= {"spawnPoint": target, "value": abs(step.amount)}
        elif step.kind or step.among.names:
            values |= {"stype": step.kind or step.among.names[0], "prob": step.prob}
    yield values
    yield {key: value for key, value in values.items() if key not in ("spend", "value")}


def _essence(each: Clause) -> tuple[object, ...]:
    """Bounds that exclude nothing are left out."""
    guards = [guard._replace(low=max(guard.low, 0), high=min(guard.high, 9999)) for guard in each.guards]
    return each.pair, each.effects, guards


@lru_cache(maxsize=4096)
def spellings(each: Clause, edition: Edition) -> list[Contact]:
    """The likeliest single word that does just what a clause does when it fires, if there is one."""
    worth = next((int(step.amount) for step in each.effects if step.op is Op.ADD), 1)
    paired = each.second not in (EDGE, TIME)
    for word in words(edition):
        takes = {key: taken for key, taken in word.spec.takes.items() if taken.since <= edition}
        if not paired and (word.spec.pairwise_since or edition + 1) <= edition:
            continue
        for told in (each, each.flipped()) if paired and not each.moves else (each,):
            for guess in _guesses(told):
                given = {
                    key: value for key, value in guess.items() if key in takes and value != takes[key].default
                }
                given |= {key: guess[key] for key in ("limit",) if key in takes and key in guess}
                missing = (
                    key for key, taken in takes.items() if edition in taken.needed_in and key not in given
                )
                if any(key != "resource" or edition in takes[key].defined_in for key in missing):
                    continue
                for flags in variants(word, edition):
                    contact = Contact.of(*told.pair, word, given | flags)
                    if [*map(_essence, clauses_of(contact, edition, worth))] == [_essence(told)]:
                        return [contact]
    return []


def _parts(each: Clause) -> list[Clause]:
    """One effect each. A rule stops once its first sprite is gone, so removals come last."""
    scores = [step for step in each.effects if step.op is Op.SCORE]
    steps = sorted(
        (step for step in each.effects if step not in scores),
        key=lambda step: is_removal(step) and step.who <= SECOND,
    )
    moving = [step for step in steps if step.op in MOTIONS]
    parts = [[step] for step in steps if step not in moving] + [moving] * bool(moving)
    sure = next((part for part in parts if part[0].op is not Op.ADD), None)
    if sure is not None:
        sure += scores
    return [each.but(effects=part, guards=()) for part in (parts if sure or not scores else [scores, *parts])]


def words_for(each: Clause, edition: Edition) -> list[tuple[str, str, str]]:
    """The pairs and words that come nearest to a clause, for other games to learn from."""
    plain = each.but(delay=0, period=0, repeat=1)
    found = spellings(plain, edition) or [word for part in _parts(plain) for word in _spelt(part, edition)]
    if each.guards and not spellings(plain, edition):  # A kill that needs something must not be assumed.
        found = [
            replace(word, effect=Effect.KILL_IF_HAS_LESS) if word.effect is Effect.KILL_SPRITE else word
            for word in found
        ]
    return [(word.first, word.second, word.effect.value) for word in found]


def _spelt(part: Clause, edition: Edition) -> list[Contact]:
    """A turn with a block takes two words."""
    return spellings(part, edition) or [
        word
        for step in part.effects
        if part.moves and not any(map(is_removal, part.effects))
        for word in spellings(part.but(effects=[step]), edition)
    ]


class Lifting:
    def __init__(self, model: ClassModel, theory: Theory) -> None:
        self._model, self._edition = model, model.edition
        self._classes = {sprite.name: sprite for sprite in with_tweaks(model, theory.tweaks)}
        self._contacts: list[Contact] = []
        self._first: list[Contact] = []
        self.lacking: list[Clause] = []
        """The clauses that the edition cannot say."""
        shadowed = {
            (name, model.general(other))
            for each, once in theory.shadowed(model)
            if once
            for name, other in (each.pair, each.pair[::-1])
        }
        last: list[Contact] = []
        for each in theory.clauses:
            # What would set off a later rule of the same meeting waits in a helper class until the tick ends.
            waiting = {
                kind
                for kind, other in each.products
                if (kind, model.general(other)) in shadowed and has_timers(model.edition)
            }
            try:
                self._contacts += self._lift(self._deferring(each, waiting, last)) * each.repeat
            except _UnsayableError:
                self.lacking.append(each)
        self._contacts = [*self._first, *self._contacts, *dict.fromkeys(last)]

    def rules(self) -> Rules:
        """All the rules of a pair run together, so a pair that comes again does so under another name."""
        contacts, seen, names, last = list[Contact](), set[tuple[str, str]](), ("", ""), None
        for each in self._contacts:
            if (each.first, each.second) != last:
                names = last = each.first, each.second
                if each.second not in (EDGE, TIME):
                    aliases = (f"{each.second}_{n}" for n in range(2, len(self._contacts) + 2))
                    while names in seen:
                        names = each.first, self._alias(names[1], next(aliases))
                seen.add(names)
            contacts.append(replace(each, second=names[1]))
        return Rules(
            tuple(self._classes.values()),
            tuple(contacts),
            framework=self._edition,
            obstacles=self._model.obstacles,
        )

    def _alias(self, name: str, alias: str) -> str:
        if alias not in self._classes:
            self._classes[alias] = SpriteClass(alias, parent=self._classes[name].parent)
            self._classes[name] = replace(self._classes[name], parent=alias)
        return alias

    def _helper(self, stem: str, behaviour: Behaviour = Behaviour.IMMOVABLE, limit: int | None = None) -> str:
        name = stem if stem == GROUND else f"{stem}{len(self._classes)}"
        hidden = (("hidden", True),) * has_timers(self._edition)
        self._classes.setdefault(
            name, SpriteClass(name, behaviour, limit=limit, invisible=True, options=hidden)
        )
        return name

    def _deferring(self, each: Clause, kinds: set[str], last: list[Contact]) -> Clause:
        effects = []
        for step in each.effects:
            if step.op is Op.BECOME and step.kind in kinds:
                if (waiting := f"next_{step.kind}") not in self._classes:
                    self._classes[waiting] = replace(self._classes[step.kind], name=waiting, singleton=None)
                last += self._lift(
                    clause(waiting, ANYWHERE, [Step(Op.BECOME, how=How.KEEP_FACING, kind=step.kind)])
                )
                step = step._replace(kind=waiting)
            effects.append(step)
        return each.but(effects=effects)

    def _lift(self, each: Clause) -> list[Contact]:
        if each.second == ANYWHERE:
            if not has_timers(self._edition):
                raise _UnsayableError
            each = each.but(second=self._helper(GROUND))
        for guard in filter(is_recall, each.guards):
            return self._with_tokens(each, guard)
        if each.second != TIME:
            for guard in each.guards:
                if guard.op is Op.TOUCHES:
                    return self._with_flag(each, guard)
        if each.counts:
            count = Step(
                Op.ADD,
                how=How.IF_ROOM,
                counter=self._helper("count", Behaviour.RESOURCE, LARGEST_NUMBER),
                amount=1,
            )
            due = Step(Op.HOLDS, counter=count.counter, low=each.period)
            spent = each.but(
                effects=[*each.effects, count._replace(amount=-each.period)],
                guards=[due, *each.guards],
                period=0,
            )
            return [*self._lift(clause(*each.pair, [count])), *self._lift(spent)]
        plain = self._drawing(each.but(delay=0, period=0, repeat=1))
        if not (each.delay and each.guards) and (found := self._spell(plain)):
            return [self._timed(each, word) for word in found]
        if each.guards:
            return self._through_token(each)
        parts = [self._spell(part) for part in self._at_once(plain)]
        if not all(parts):
            raise _UnsayableError
        return [self._timed(each, word) for part in parts for word in part]

    def _spell(self, each: Clause) -> list[Contact]:
        """Also where a word needs a helper, a class's value or a second word."""
        step, found = each.effects[0], _spelt(each, self._edition)
        if found and found[0].effect is Effect.COLLECT_RESOURCE:
            worth = next(int(gain.amount) for gain in each.effects if gain.op is Op.ADD)
            self._classes[found[0].first] = replace(self._classes[found[0].first], value=worth)
        if (
            each.blocks
            and not each.guards
            and (made := [s.kind for s in each.effects if s.op is Op.BECOME and s.who is FIRST])
        ):
            rest = self._lift(each.but(effects=[s for s in each.effects if s.op not in MOTIONS]))
            return rest + self._spell(clause(str(made[0]), each.second, [Step(Op.GO_BACK)]))
        if found or each.guards or len({s.op for s in each.effects} - {Op.SCORE}) > 1:
            return found
        if step.op is Op.SCORE and each.second not in (TIME, EDGE):
            nothing: dict[str, Value] = {
                "resource": self._helper("points", Behaviour.RESOURCE, 1),
                "value": 0,
                "scoreChange": int(step.amount),
            }
            return [Contact.of(*each.pair, Effect.CHANGE_RESOURCE, nothing)]
        for step in each.effects:
            if step.how & How.ALONG:
                turn = clause(str(step.kind), each.pair[1 - step.who], [Step(Op.FACE)])
                return self._spell(each.plus([step._replace(how=0)])) + self._spell(turn)
            if step.op is Op.ADD and step.counter is not Counter.HEALTH and step.how & How.TO_CAP:
                return self._spell(each.but(effects=[step._replace(how=How.IF_ROOM, amount=1)])) * int(
                    step.amount
                )
        return []

    def _drawing(self, each: Clause) -> Clause:
        """The classes that a transformation draws from become a group."""
        for step in (step for step in each.effects if step.op is Op.BECOME and not step.kind):
            members = [self._classes[name] for name in step.among.names]
            if (group := "any_" + "_".join(step.among.names)) not in self._classes:
                if any(sprite.parent for sprite in members):
                    raise _UnsayableError
                self._classes |= {sprite.name: replace(sprite, parent=group) for sprite in members} | {
                    group: SpriteClass(group)
                }
            drawn = step._replace(among=Among(Scope.RELATIVES, (group,)))
            each = each.but(effects=[drawn if other == step else other for other in each.effects])
        return each

    def _at_once(self, each: Clause) -> list[Clause]:
        """Words act in turn, so classes that swap go through a helper."""
        parts, sources = (
            _parts(each),
            {name for step in each.effects if step.who is EVERY for name in step.among.names},
        )
        last: list[Clause] = []
        for at, part in enumerate(parts):
            for step in (
                step
                for step in part.effects
                if step.op is Op.BECOME and step.who is EVERY and step.kind in sources
            ):
                passing = self._helper("passing")
                parts[at] = part.plus([step._replace(kind=passing)])
                last.append(part.but(effects=[step._replace(among=step.among._replace(names=(passing,)))]))
        far = sum(not any(is_removal(step) and step.who <= SECOND for step in part.effects) for part in parts)
        return [*parts[:far], *last, *parts[far:]]

    def _timed(self, each: Clause, word: Contact) -> Contact:
        if each.second != TIME and not each.delay:
            return word
        timing: dict[str, Value] = {
            "timer": each.period or each.delay,
            **({"repeating": True} if each.period else {}),
        }
        if not has_timers(self._edition) or each.delay not in (0, timing["timer"]):
            raise _UnsayableError
        if each.second == TIME:
            return Contact.of(
                *each.pair,
                word.effect,
                word.parameters() | timing | ({"nextExecution": each.delay} if each.delay else {}),
            )
        return Contact.of(
            *each.pair, Effect.ADD_TIMER, word.parameters() | timing | {"ftype": word.effect.value}
        )

    def _with_tokens(self, each: Clause, guard: Step) -> list[Contact]:
        """Each of the avatar's meetings leaves a hidden sprite, and the guard counts those."""
        token = self._helper("token")
        self._first += self._lift(clause(PLAYER, str(guard.counter), [Step(Op.CREATE, kind=token)]))
        test = Step(Op.COUNTS, among=among(token), low=guard.low, high=guard.high)
        reset = [every(token, Op.REMOVE)]
        if each.spends(guard):
            each = each.plus(reset)
        elif len(guard.among.names) > 1:
            self._first += self._lift(clause(PLAYER, guard.among.names[1], reset))
        return self._lift(each.but(guards=[test if other == guard else other for other in each.guards]))

    def _with_flag(self, each: Clause, guard: Step) -> list[Contact]:
        """A resource that is gained and lost within the tick tells what else a sprite is on."""
        flag = Step(Op.ADD, how=How.IF_ROOM, counter=self._helper("flag", Behaviour.RESOURCE, 1), amount=1)
        test = Step(Op.HOLDS, guard.who, counter=flag.counter)
        test = test._replace(high=0) if guard.how & How.NOT else test._replace(low=1)
        gain, loss = (
            clause(each.subjects(guard)[0], guard.among.names[0], [flag._replace(amount=n)]) for n in (1, -1)
        )
        rule = each.but(guards=[test if other == guard else other for other in each.guards])
        return [word for part in (gain, rule, loss) for word in self._lift(part)]

    def _through_token(self, each: Clause) -> list[Contact]:
        """Each guard makes a short-lived token if it holds, and meeting the last token has the effects."""
        relative = each.does(*MOTIONS - {Op.GO_BACK, Op.UNDO_ALL}) or any(
            step.how & (How.ALONG | How.AGAINST) for step in each.effects
        )
        if relative or each.second in (EDGE, TIME):
            raise _UnsayableError
        contacts, token, tokens = list[Contact](), "", list[str]()
        for guard in each.guards:
            holder, other = each.pair[guard.who], token or each.pair[1 - guard.who]
            tokens.append(token := self._helper("token", Behaviour.FLICKER, 0))
            make = Step(Op.CREATE, kind=token, prob=guard.prob)
            if guard.op is Op.HAS_ROOM and isinstance(guard.counter, str):
                guard = Step(
                    Op.HOLDS,
                    counter=guard.counter,
                    high=(self._classes[guard.counter].limit or 0) - int(guard.amount),
                )
            if guard.op is Op.COUNTS:
                tokens.append(probe := self._helper("token", Behaviour.FLICKER, 0))
                gates = [
                    clause(holder, other, [make._replace(kind=probe)]),
                    clause(probe, holder, [Step(Op.BECOME, kind=token)], [guard]),
                ]
            else:
                gates = [
                    clause(holder, other, [make], [guard._replace(who=FIRST)] * (guard.op is not Op.LUCKY))
                ]
            if not all(found := [self._spell(gate) for gate in gates]):
                raise _UnsayableError
            contacts += (word for words_of_gate in found for word in words_of_gate)
        theirs = [step._replace(who=FIRST) for step in each.effects if step.who is SECOND]
        own = [step for step in each.effects if step.who is not SECOND]
        for name, effects in zip(each.pair, (own, theirs), strict=True):
            contacts += self._lift(clause(name, token, effects, (), each.delay)) if effects else ()
        return contacts + [Contact(name, party, Effect.KILL_SPRITE) for name in tokens for party in each.pair]
