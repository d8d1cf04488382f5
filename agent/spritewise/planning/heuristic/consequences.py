"""A machine's rules as single consequences: one action each, with its parties and its guards."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from spritewise.rules.ontology.primitives import How, Op, Trigger, Who, actions, is_birth, is_removal
from spritewise.rules.simulator.compiled import NONE, OWN, CompiledStep, Machine, compiled_rules


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def bit(number: int) -> int:
    return 0 if number == NONE else 1 << number


class Consequence(NamedTuple):
    trigger: Trigger
    subject: int
    """The party that it acts on, or the first if it acts on a class."""
    other: int
    step: CompiledStep
    guards: tuple[CompiledStep, ...]

    @property
    def is_local(self) -> bool:
        """Whether it affects the subject."""
        return self.step.who <= Who.SECOND or self.step.op == Op.UNDO_ALL

    @property
    def removes(self) -> int:
        return (self.subject if self.is_local else self.step.among) if is_removal(self.step) else 0

    @property
    def kills(self) -> bool:
        """Whether the subject is removed, and nothing takes its place."""
        return self.step.op == Op.REMOVE and self.is_local

    @property
    def creates(self) -> int:
        if not is_birth(self.step) or self.step.how & How.COPY:
            return 0
        return bit(self.step.kind) or self.step.among

    @property
    def scores(self) -> bool:
        return self.step.op == Op.SCORE and self.step.amount > 0

    @property
    def change(self) -> float:
        """What it adds to a counter; 1 for a pickup's value."""
        return (1 if self.step.how & How.BY_VALUE else self.step.amount) if self.step.op == Op.ADD else 0

    @property
    def own_need(self) -> CompiledStep | None:
        """The guard on a counter of the subject."""
        return self._need(self.step.who == Who.SECOND)

    @property
    def other_need(self) -> CompiledStep | None:
        return self._need(self.step.who != Who.SECOND)

    def counters(self, traits: Sequence[Any]) -> int:
        """The counters that it changes."""
        if self.step.counter != OWN:
            return bit(self.step.counter)
        return reduce(or_, (bit(traits[kind].resource) for kind in members(self.other)), 0)

    def _need(self, second: bool) -> CompiledStep | None:
        return next(
            (each for each in self.guards if each.op == Op.HOLDS and (each.who == Who.SECOND) == second), None
        )


def consequences(machine: Machine) -> Iterator[Consequence]:
    """In running order. What happens only when a step fails, such as a portal with no exit, is left out."""
    for rule, steps in compiled_rules(machine):
        for step, guards in actions(steps):
            parties = (rule.second, rule.first) if step.who == Who.SECOND else (rule.first, rule.second)
            if not (step.op == Op.REMOVE and [each.op for each in guards] == [Op.ELSE]):
                yield Consequence(rule.trigger, *parties, step, guards)
