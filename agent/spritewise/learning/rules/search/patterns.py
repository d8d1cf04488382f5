"""Patterns across pairs: each key opens its door, and each box sticks to the block of its colour."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.rules.model import TRIGGERS


class Instance(NamedTuple):
    """All the learned clauses of two classes."""

    clauses: tuple[Clause, ...]
    names: tuple[str, ...]
    """The classes that they name, the parties first."""

    def told_of(self, names: Sequence[str]) -> "Instance":
        renaming = dict(zip(self.names, names, strict=True))
        return Instance(tuple(each.renamed(renaming) for each in self.clauses), tuple(names))

    @property
    def pattern(self) -> tuple[Clause, ...]:
        """The same for instances that differ only in their classes."""
        return self.told_of([str(slot) for slot in range(len(self.names))]).clauses


def instances(theory: Theory) -> list[Instance]:
    """Those that do more than move something."""
    by_pair: dict[frozenset[str], list[Clause]] = {}
    for each in theory.clauses:
        if each not in theory.assumed and each.second not in TRIGGERS and each.first != each.second:
            by_pair.setdefault(frozenset(each.pair), []).append(each)
    return [
        Instance(tuple(clauses), tuple(dict.fromkeys(name for each in clauses for name in each.names)))
        for clauses in by_pair.values()
        if not all(each.moves for each in clauses)
    ]


def beside(theory: Theory, old: Instance, new: Instance) -> Theory:
    """The theory with each clause of ``new`` after its model, in the place of what that pair had."""
    theory = theory.without(*(each for each in theory.clauses if {*each.pair} == {*new.names[:2]}))
    for model, each in zip(old.clauses, new.clauses, strict=True):
        theory = theory.inserting(each, theory.clauses.index(model) + 1)
    return theory


def analogies(
    theory: Theory, roles: Mapping[str, str], pair: Sequence[str], about: Sequence[str]
) -> Iterator[Theory]:
    """A pair may do what another of the same roles does. Further classes stay, or are among ``about``."""
    for old, parties in product(instances(theory), (pair, pair[::-1])):
        alike = (roles.get(a) == roles.get(b) and (a == PLAYER) == (b == PLAYER) for a, b in zip(parties, old.names, strict=False))
        if {*parties} != {*old.names[:2]} and len({*parties}) > 1 and all(alike):
            further = (
                dict.fromkeys([name, *(other for other in about if roles.get(other) == roles.get(name))])
                for name in old.names[2:]
            )
            for names in islice(product(*further), CONFIG.most_clues):
                yield beside(theory, old, old.told_of((*parties, *names)))


def completions(theory: Theory, model: ClassModel) -> Iterator[tuple[Instance, list[Instance]]]:
    """For each pattern that holds twice and varies in two classes: an instance, and the ways in which the
    classes that no instance names could make one more."""
    patterns: dict[tuple[Clause, ...], list[Instance]] = {}
    for each in instances(theory):
        patterns.setdefault(each.pattern, []).append(each)
    used = {name for each in theory.clauses if not each.moves for name in each.pair}
    for alike in patterns.values():
        slots = list(zip(*(each.names for each in alike), strict=True))
        if sum(len({*slot}) > 1 for slot in slots) > 1:
            # One party may have a purpose already, as a key that is picked up has.
            fillers = [_fillers(model, slot) for slot in slots]
            found = (names for names in product(*fillers) if len({*names}) == len(names) and not used >= {*names[:2]})
            yield alike[-1], [alike[-1].told_of(names) for names in islice(found, CONFIG.most_clues)]


def _fillers(model: ClassModel, slot: Sequence[str]) -> list[str]:
    if len({*slot}) == 1:
        return [slot[0]]
    kinds = {(model.roles.get(name), name in model.resources) for name in slot}
    alike = (name for name, role in model.roles.items() if (role, name in model.resources) in kinds)
    return [name for name in alike if name not in (*slot, PLAYER)]
