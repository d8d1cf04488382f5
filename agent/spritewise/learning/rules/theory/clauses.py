"""One learned rule: a trigger, its guards, and all that it does, in the primitives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self
from weakref import WeakValueDictionary

from spritewise.rules.model import ANYWHERE, EDGE, TIME, Rule
from spritewise.rules.ontology.parameters import LARGEST_NUMBER
from spritewise.rules.ontology.primitives import (
    Among,
    Counter,
    How,
    Op,
    Scope,
    Step,
    Who,
    is_birth,
    is_block,
    is_removal,
)

FIRST, SECOND, EVERY = Who.FIRST, Who.SECOND, Who.EVERY
THEN = Step(Op.THEN)
MOTIONS = frozenset(op for op in Op if Op.GO_BACK <= op <= Op.HALT)
_ORDER = {Op.ADD: 1, Op.FORFEIT: 2, Op.SCORE: 2, Op.CREATE: 4, Op.REMOVE: 5, Op.BECOME: 6}
"""Counters change before a sprite hands them on, and what can fail comes late, as it stops the rest."""
_NEEDS = {Op.CARRY: (Step(Op.FIRST_PARTNER),), Op.FACE: (Step(Op.ORIENTED), Step(Op.ORIENTED, SECOND))}
_CLAUSES: WeakValueDictionary[tuple[Any, ...], "Clause"] = WeakValueDictionary()


def among(*names: str) -> Among:
    return Among(Scope.FAMILY, names)


def every(name: str, op: Op, **more: Any) -> Step:
    """An action on all the sprites of a class."""
    return Step(op, EVERY, among=among(name), **more)


def reaching(action: int, who: Who = FIRST) -> Step:
    """``who`` is the avatar."""
    return Step(Op.REACHES, who, low=int(action), high=int(action))


def is_far(step: Step) -> bool:
    return step.who is EVERY and step.op is not Op.UNDO_ALL


def is_recall(guard: Step) -> bool:
    """Whether it tests how often the avatar has met its counter's class, which its subject keeps count of.

    The avatar is the first of ``among``. A second is a class whose meeting starts the count again.
    """
    return guard.op is Op.HOLDS and isinstance(guard.counter, str) and bool(guard.among.names)


def is_wound(step: Step) -> bool:
    return step.op is Op.ADD and step.counter is Counter.HEALTH and step.amount < 0


@dataclass(frozen=True, eq=False)
class Clause:
    """Make it with ``clause``. Equal ones are the same object, so they compare and hash by identity."""

    first: str
    second: str
    effects: tuple[Step, ...]
    guards: tuple[Step, ...]
    delay: int
    """The ticks until its effects follow, or until a clock first fires."""
    period: int
    """The ticks between a clock's firings. Otherwise the first sprite counts the ticks of its trigger, in a
    counter that no frame shows, and the clause fires at every so many."""
    repeat: int
    """How often it runs in a tick. Each run of a push moves one more sprite of a row."""

    def __reduce__(self) -> tuple[Any, ...]:
        return clause, tuple(getattr(self, each.name) for each in fields(self))

    def __deepcopy__(self, _: object) -> Self:
        return self

    def but(self, **changes: Any) -> "Clause":
        return clause(**{each.name: getattr(self, each.name) for each in fields(self)} | changes)

    def plus(self, effects: Iterable[Step]) -> "Clause":
        """With more effects. Amounts add up, and a sprite has one fate."""
        merged = {_slot(step): step for step in self.effects}
        for step in effects:
            old = merged.get(_slot(step))
            adds = old is not None and step.op in (Op.ADD, Op.SCORE)
            merged[_slot(step)] = old._replace(amount=old.amount + step.amount) if old and adds else step
        kept = (step for step in merged.values() if step.amount or step.op not in (Op.ADD, Op.SCORE))
        return self.but(effects=kept)

    def flipped(self) -> "Clause":
        """The same, told of the second party."""
        effects, guards = (map(_flipped, steps) for steps in (self.effects, self.guards))
        return self.but(first=self.second, second=self.first, effects=effects, guards=guards)

    def renamed(self, names: Mapping[str, str]) -> "Clause":
        """The same, told of other classes."""

        def of(step: Step) -> Step:
            counter = names.get(step.counter, step.counter) if isinstance(step.counter, str) else step.counter
            listed = step.among._replace(names=tuple(names.get(name, name) for name in step.among.names))
            return step._replace(
                kind=step.kind and names.get(step.kind, step.kind), counter=counter, among=listed
            )

        first, second = (names.get(name, name) for name in self.pair)
        return self.but(
            first=first, second=second, effects=map(of, self.effects), guards=map(of, self.guards)
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every class that it names, the parties first."""
        named = (name for s in self.effects + self.guards for name in (s.kind, s.counter, *s.among.names))
        return tuple(dict.fromkeys((*self.pair, *(name for name in named if isinstance(name, str)))))

    def subjects(self, step: Step) -> tuple[str, ...]:
        """The classes that a step acts on, or tests."""
        return step.among.names if step.who > SECOND else (self.second if step.who else self.first,)

    def does(self, *ops: Op) -> bool:
        return any(step.op in ops for step in self.effects)

    @cached_property
    def pair(self) -> tuple[str, str]:
        return self.first, self.second

    @cached_property
    def reach(self) -> Step | None:
        """The guard that makes its trigger an action on the cell ahead."""
        return next((guard for guard in self.guards if guard.op is Op.REACHES), None)

    @cached_property
    def removes(self) -> frozenset[str]:
        """The classes that go, or become something else."""
        return frozenset(name for step in filter(is_removal, self.effects) for name in self.subjects(step))

    @cached_property
    def kills(self) -> frozenset[str]:
        """Those that go with nothing in their place."""
        return frozenset(
            name for step in self.effects if step.op is Op.REMOVE for name in self.subjects(step)
        )

    @cached_property
    def makes(self) -> frozenset[str]:
        births = filter(is_birth, self.effects)
        return frozenset(name for step in births for name in ([step.kind] if step.kind else step.among.names))

    @cached_property
    def score(self) -> float:
        return sum(step.amount for step in self.effects if step.op is Op.SCORE)

    @cached_property
    def moves(self) -> bool:
        return self.does(*MOTIONS)

    @cached_property
    def blocks(self) -> bool:
        return any(map(is_block, self.effects))

    @cached_property
    def counts(self) -> bool:
        return bool(self.period) and self.second != TIME

    @cached_property
    def writers(self) -> tuple["Clause", ...]:
        """The clauses that write the hidden counters which its guards read."""
        found = []
        for guard in filter(is_recall, self.guards):
            count = every(self.subjects(guard)[0], Op.ADD, counter=guard.counter, amount=1)
            found.append(clause(guard.among.names[0], str(guard.counter), [count]))
            if len(guard.among.names) > 1 and not self.spends(guard):
                found.append(
                    clause(
                        guard.among.names[0], guard.among.names[1], [count._replace(amount=-LARGEST_NUMBER)]
                    )
                )
        return tuple(found)

    def spends(self, guard: Step) -> bool:
        """Whether its own meeting is what starts a hidden count again."""
        return is_recall(guard) and guard.among.names[1:] == self.subjects(guard)

    @cached_property
    def lasts(self) -> bool:
        """Whether it leaves behind what no frame shows, and only its earlier firings can tell."""
        return self.does(Op.SET_SPEED, Op.RESTOCK) or (self.delay > 0 and self.second != TIME)

    @cached_property
    def has_chance(self) -> bool:
        drawn = any(step.op is Op.BECOME and not step.kind for step in self.effects)
        return (
            drawn or self.does(Op.TURN_AT_RANDOM) or any(step.prob < 1 for step in self.effects + self.guards)
        )

    @cached_property
    def fits_much(self) -> bool:
        """Whether it could account for nearly any change, and so hide the true cause."""
        loose = any(guard.op in (Op.COUNTS, Op.PRESSED) or is_recall(guard) for guard in self.guards)
        return self.has_chance or loose or bool(self.delay or self.period) or any(map(is_far, self.effects))

    @cached_property
    def is_structural(self) -> bool:
        """Whether it needs a counter, or changes how a class is simulated."""
        aims = any(step.how & How.AGAINST for step in self.effects)
        return aims or self.counts or bool(self.writers) or self.does(Op.SET_SPEED, Op.RESTOCK, Op.HALT)

    @cached_property
    def stage(self) -> int:
        """Where such rules stand: clocks, the edge, ages, pushes, blocks, other meetings, and the rest."""
        if self.second == TIME:  # Of clocks that strike together, the one that was set last is first.
            return -self.period - 1
        if self.second in (EDGE, ANYWHERE):
            return 0 if self.second == EDGE else 1 if self.counts else 5
        return 2 if self.does(Op.PUSH, Op.CARRY) else 3 if self.blocks else 4

    @cached_property
    def products(self) -> tuple[tuple[str, str], ...]:
        """Each class that it makes on the spot, with the party that this then lies on."""
        made = (step for step in self.effects if step.op is Op.BECOME and step.who <= SECOND and step.kind)
        return tuple((str(step.kind), self.first if step.who else self.second) for step in made)

    def lowered(self, once: bool = False) -> list[Rule]:
        """With ``once``, it passes over sprites that an earlier rule has just made."""
        steps = [Step(Op.OLD, who) for who in (FIRST, SECOND)[: once + once * (self.second != ANYWHERE)]]
        if self.counts:
            count = Step(Op.ADD, counter=self.first if self.second == ANYWHERE else self.second, amount=1)
            due = Step(Op.HOLDS, counter=count.counter, low=self.period)
            steps += [count, due, count._replace(amount=-self.period)]
        steps += self.guards
        for guard in filter(self.spends, self.guards):
            steps.append(every(guard.among.names[1], Op.ADD, counter=guard.counter, amount=-LARGEST_NUMBER))
        if self.second == TIME:
            return [Rule(*self.pair, (*steps, *self._actions()), (), self.delay, self.period)]
        if self.delay:
            return [Rule(*self.pair, (*steps, Step(Op.SCHEDULE)), tuple(self._actions()), self.delay)]
        return [Rule(*self.pair, (*steps, *self._actions()))] * self.repeat

    def _actions(self) -> list[Step]:
        """A wound kills at no health left, and then scores nothing."""
        wound, steps = next(filter(is_wound, self.effects), None), list[Step]()
        scores = [step for step in self.effects if step.op is Op.SCORE and wound and self.second != TIME]
        for step in (step for step in self.effects if step not in scores):
            if step.who is EVERY and is_removal(step):
                step = step._replace(how=step.how | How.AT_ONCE | How.FORCED)
            elif step.op is Op.BECOME:
                steps.append(Step(Op.ALIVE, step.who))
            steps += [*_NEEDS.get(step.op, ()), step]
        if self.does(Op.TELEPORT) and not self.guards:
            steps += [Step(Op.ELSE), Step(Op.REMOVE)]
        if wound:
            health = Step(Op.HOLDS, wound.who, among=wound.among, counter=Counter.HEALTH)
            steps += [health._replace(low=1), *scores] if scores else []
            steps += [THEN, health._replace(high=0), Step(Op.REMOVE, wound.who, among=wound.among)]
        return steps


def clause(
    first: str,
    second: str,
    effects: Iterable[Step],
    guards: Iterable[Step] = (),
    delay: int = 0,
    period: int = 0,
    repeat: int = 1,
) -> Clause:
    ordered = (
        sorted(effects, key=_place),
        sorted(dict.fromkeys(guards), key=lambda guard: guard.op != Op.COUNTS),
    )
    key = (first, second, *map(tuple, ordered), delay, period, repeat)
    if (found := _CLAUSES.get(key)) is None:
        found = _CLAUSES[key] = Clause(*key)  # type: ignore[arg-type]
    return found


def _place(step: Step) -> tuple[int, int, str]:
    if step.op in MOTIONS:
        return _ORDER[Op.CREATE], 0, "~"
    rank = 0 if step.prob < 1 else 3 if step.who is EVERY else _ORDER.get(step.op, 3)
    return rank, step.who, f"{step.counter}{step.among.names}{step.kind}"


def _slot(step: Step) -> tuple[object, ...]:
    return (
        (step.who, step.among)
        if is_removal(step)
        else (step.op, step.who, step.among, step.counter, step.kind)
    )


def _flipped(step: Step) -> Step:
    partyless = step.who > SECOND or step.op in (Op.SCORE, Op.FORFEIT, Op.COUNTS, Op.PRESSED)
    return step if partyless else step._replace(who=Who(1 - step.who))
