"""Scores a theory by running the simulator on what was seen."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from spritewise.learning.rules.config import CONFIG, ERRORS
from spritewise.learning.rules.evidence.tallies import PLAYER, number
from spritewise.learning.rules.evidence.timeline import Numbers, Timeline, key_of, members
from spritewise.learning.rules.theory.assembly import dynamics
from spritewise.learning.rules.theory.clauses import Clause, is_recall
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import arriving
from spritewise.rules.model import ANYWHERE, SpriteClass
from spritewise.rules.ontology.primitives import Step
from spritewise.rules.simulator import Code, Cost, Replay
from spritewise.rules.simulator.compiled import AVATAR, NONE, TrackedFrame


class Replayer(Replay):
    """It holds one theory at a time, and compiles each clause once."""

    class_model: ClassModel

    def __init__(self, timeline: Timeline, class_model: ClassModel | None = None) -> None:
        super().__init__(ERRORS)
        self.timeline = timeline
        self._start(class_model or ClassModel((SpriteClass(PLAYER),), {}, (), 0))

    def __reduce__(self) -> tuple[Any, ...]:
        return Replayer, (self.timeline, self.class_model)

    def set_class_model(self, class_model: ClassModel) -> None:
        """Set the classes that theories run on. A theory must be installed afterwards."""
        if class_model != self.class_model:
            self._start(class_model)
        self.class_model = class_model
        self.timeline.forms = class_model.form_mask

    def _start(self, class_model: ClassModel) -> None:
        self.class_model = class_model
        self._by_layout: dict[object, dict[tuple[Clause, bool], Code]] = {}
        self._structure = self._theory = None  # type: Any
        self._lasting: list[tuple[Clause, int]] = []
        self._recalls: list[tuple[str, Step]] = []

    def install(self, theory: Theory) -> None:
        if theory is self._theory:
            return
        model, structural = self.class_model, tuple([each for each in theory.clauses if each.is_structural])
        if (theory.tweaks, structural) != self._structure:
            self._structure = theory.tweaks, structural
            self.set_rules(dynamics(model, Theory(structural, theory.tweaks)))
            guards = ((each.subjects(one)[0], one) for each in structural for one in each.guards)
            self._recalls = [(subject, guard) for subject, guard in guards if is_recall(guard)]
            counts = [row for each in structural if each.counts for row in self._counts(each)]
            self.arriving, self.counts = arriving(theory.tweaks), np.array(counts, np.int64).reshape(-1, 4)
            if len(self._by_layout) > CONFIG.most_cases:
                self._by_layout.clear()
            self._codes = self._by_layout.setdefault(self.counter_layout, {})
        running = theory.shadowed(model)
        codes = [self._codes.get(key) or self._compile(*key) for key in running]
        self.set_codes(codes)
        lasting = [(each, at) for at, (each, _) in enumerate(running) if each.lasts]
        self._theory = theory
        self._lasting = [(each, sum([code.size for code in codes[:at]])) for each, at in lasting]

    def _counts(self, each: Clause) -> list[tuple[int, ...]]:
        counter = each.first if each.second == ANYWHERE else each.second
        partner = (
            NONE
            if each.second == ANYWHERE
            else AVATAR
            if self.class_model.general(counter) == PLAYER
            else number(counter)
        )
        slot = self.world.program.numbers[counter]
        return [(kind, partner, slot, each.period) for kind in members(self.timeline.mask(each.first))]

    def _compile(self, each: Clause, once: bool) -> Code:
        if len(self._codes) > CONFIG.most_kept:
            self._codes.clear()
        code = self._codes[each, once] = self.compile(each.lowered(once))
        return code

    def firings(self, tracked: TrackedFrame) -> Numbers:
        if not self._lasting:
            return super().firings(tracked)
        key = key_of(tracked)
        fired = sorted((tick, at) for each, at in self._lasting for tick in self.timeline.firings(each, key))
        return np.array(fired, np.int64).reshape(-1, 2)

    def written(self, tracked: TrackedFrame) -> Iterable[tuple[int, int, int]]:
        for subject, guard in self._recalls:
            if times := self.timeline.recalled(guard, key_of(tracked)):
                yield number(subject), number(str(guard.counter)), times

    def judge(self, history: Sequence[TrackedFrame], strict: bool = False) -> Cost:
        """The cost of the last transition. Unless ``strict``, a first facing is whatever fits best."""
        return self.cost(history, None if strict else self.class_model.lenient)
