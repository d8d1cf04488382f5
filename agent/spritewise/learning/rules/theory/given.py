"""The rules that a user gave, and those of them that frames have overturned."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from spritewise.frames import Edition, Outcome, Transition
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.endings import Cause, Endings, Meeting
from spritewise.learning.rules.evidence.censuses import Censuses, counts_of
from spritewise.learning.rules.evidence.tallies import PLAYER, number
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.theory import GIVEN, ClassModel, Theory
from spritewise.rules.model import TRIGGERS, Ending, SpriteClass
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.primitives import Test, Verdict
from spritewise.rules.simulator.compiled import LEVEL, TICK, TrackedFrame

GivenRule = Clause | SpriteClass | Cause
DEATH = Ending(Termination.SPRITE_COUNTER, (PLAYER,))


class Moment(NamedTuple):
    level: int | None
    tick: int

    @classmethod
    def of(cls, tracked: TrackedFrame) -> "Moment":
        level, tick = tracked.facts[[LEVEL, TICK]].tolist()
        return cls(level - 1 if level else None, tick)


@dataclass
class Given:
    clauses: tuple[Clause, ...] = ()
    classes: tuple[SpriteClass, ...] = ()
    endings: tuple[Cause, ...] = ()
    complete: frozenset[str] = frozenset()
    """The classes of which all the meetings were given. Two of them that have no clause do nothing."""
    kin: tuple[str, ...] = ()
    """The members of KIN, if a given class hunts that group."""
    chains: bool = False
    """Whether a clause acts on what an earlier one has just made, as in VGDL. Learned ones do not."""
    overturned: dict[GivenRule, Moment] = field(default_factory=dict)
    """Each with the start of the transition that contradicted it."""
    ended: Counter[Cause] = field(default_factory=Counter)
    """How many games each ending has accounted for."""
    surprises: deque[int] = field(default_factory=lambda: deque(maxlen=CONFIG.most_kept), compare=False)
    """The keys of the transitions that surprised. A case has less of its past, so it can err by itself."""

    @property
    def rules(self) -> tuple[GivenRule, ...]:
        return *self.clauses, *self.classes, *self.endings

    def stands(self, rule: GivenRule) -> bool:
        return rule in self.rules and rule not in self.overturned

    def theory(self) -> Theory:
        """The one that learning starts from."""
        return Theory(self.clauses, tuple(sorted((each.name, GIVEN, each) for each in self.classes)))

    def within(self, theory: Theory) -> list[Clause | SpriteClass]:
        """The clauses and the classes that a theory has as they were given."""
        held = {*theory.clauses, *(value for _, aspect, value in theory.tweaks if aspect == GIVEN)}
        return [each for each in self.clauses + self.classes if each in held]

    def overruling(self, theory: Theory, model: ClassModel) -> Theory:
        """The theory without its guesses at the pairs that the user has spoken of."""
        if not (self.clauses or self.complete):
            return theory
        ruled, complete = set(map(model.parties, self.clauses)), {*self.complete, *TRIGGERS}
        guesses = [
            each
            for each in theory.assumed.intersection(theory.clauses).difference(self.clauses)
            if model.parties(each) in ruled or model.parties(each) <= complete
        ]
        return theory.without(*guesses) if guesses else theory


class GivenEndings(Endings):
    """The given endings come first, and others are inferred from the games that those leave unexplained."""

    def __init__(self, seen: Censuses, given: Given) -> None:
        super().__init__(seen)
        self._given = given

    def _standing(self) -> list[Cause]:
        return [each for each in self._given.endings if each not in self._given.overturned]

    def tally_at(self, transition: Transition, met: Collection[tuple[int, int]], start: TrackedFrame) -> bool:
        """``tally``, for a transition from ``start``. It overturns the endings that it contradicts."""
        after, standing = transition.after, self._standing()
        # A death may have come before an ending that says nothing of it.
        is_death = after.outcome is Outcome.LOST and after.avatar is None and DEATH not in standing
        overturned = False
        for cause, outcome in self._verdicts([] if is_death else standing, transition, met):
            if outcome is after.outcome:
                self._given.ended[cause] += 1
                return overturned
            self._given.overturned[cause], overturned = Moment.of(start), True
        return self.tally(transition, met) or overturned

    def _verdicts(
        self, causes: list[Cause], transition: Transition, met: Collection[tuple[int, int]]
    ) -> Iterator[tuple[Cause, Outcome]]:
        """Each of ``causes`` that would end the game after a transition, with the outcome."""
        after, vetoed = transition.after, False
        census = counts_of(after) if causes else []
        for cause in causes:
            if isinstance(cause, Meeting):
                if self._is_among(cause, met):
                    yield cause, Outcome.WON if cause.win else Outcome.LOST
                continue
            test, names, limit, verdict, variety = cause.condition(after.framework)
            counts = [after.avatar is not None if name == PLAYER else census[number(name)] for name in names]
            holds = {
                Test.AT_MOST: sum(counts) <= limit,
                Test.EXACTLY: sum(counts) == limit and variety in (None, sum(map(bool, counts))),
                Test.AT_LEAST: sum(counts) >= limit,
                Test.MORE_THAN: sum(counts) > limit,
                Test.TIMEOUT: transition.before.tick >= limit,
            }[test]
            if verdict is Verdict.VETO:
                vetoed = holds
            elif holds and (test is Test.TIMEOUT or not vetoed):
                won = after.score if verdict is Verdict.BY_SCORE else verdict is Verdict.WON
                yield cause, Outcome.WON if won else Outcome.LOST

    def infer(
        self,
        parts: Mapping[str, str],
        win_chance: Callable[[str], float],
        arriving: int | None,
        edition: Edition,
    ) -> tuple[Cause, ...]:
        given = self._standing()
        learned = [each for each in super().infer(parts, win_chance, arriving, edition) if each not in given]
        first = 1 if learned[:1] == [DEATH] else 0
        return *learned[:first], *given, *learned[first:]

    def is_provisional(self, cause: Cause) -> bool:
        return super().is_provisional(cause) and not self._given.stands(cause)

    def evidence(self, cause: Cause) -> int:
        return self._given.ended[cause] if self._given.stands(cause) else super().evidence(cause)
