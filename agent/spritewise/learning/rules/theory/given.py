"""The rules that a user gave, and those of them that frames have overturned."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from spritewise.frames import Frame, Outcome
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.censuses import condition_of
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.endings import DEATH, Cause
from spritewise.learning.rules.theory.theory import GIVEN, ClassModel, Theory
from spritewise.rules.model import TRIGGERS, Ending, SpriteClass
from spritewise.rules.ontology.primitives import Test, Verdict
from spritewise.rules.simulator.compiled import LEVEL, TICK, TrackedFrame

GivenRule = Clause | SpriteClass | Cause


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

    @property
    def standing_endings(self) -> list[Cause]:
        return [each for each in self.endings if each not in self.overturned]

    def accounts_for(self, after: Frame, shows: Callable[[Cause], bool], start: TrackedFrame) -> bool:
        """Whether a given ending ends the game as a tick from ``start`` did. Those that it belies go."""
        standing, vetoed = self.standing_endings, False
        # A death may have come before an ending that says nothing of it.
        if after.outcome is Outcome.LOST and after.avatar is None and DEATH not in standing:
            return False
        for cause in standing:
            test, verdict = None, Verdict.WON if cause.win else Verdict.LOST
            if isinstance(cause, Ending):
                test, _, _, verdict, _ = condition_of(cause, after.framework)
            if verdict is Verdict.VETO:
                vetoed = shows(cause)
            elif shows(cause) and (test in (None, Test.TIMEOUT) or not vetoed):
                won = after.score if verdict is Verdict.BY_SCORE else verdict is Verdict.WON
                if after.outcome is (Outcome.WON if won else Outcome.LOST):
                    self.ended[cause] += 1
                    return True
                self.overturned[cause] = Moment.of(start)
        return False
