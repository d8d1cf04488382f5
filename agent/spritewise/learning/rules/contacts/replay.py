"""Scores a theory by running the simulator on what was seen."""

from collections.abc import Sequence
from typing import Self

from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.theory import ClassModel, Clause, Theory, Tweak, with_tweaks
from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.rules.model import Rules, SpriteClass
from spritewise.rules.simulator import Code, Replay
from spritewise.rules.simulator.compiled import TrackedFrame


class Replayer(Replay):
    """It holds one theory at a time, and compiles each clause once."""

    def __init__(self) -> None:
        super().__init__(CONFIG.error_costs)
        self._start(ClassModel((SpriteClass(PLAYER),), {}, (), 0))

    def __deepcopy__(self, _: object) -> Self:
        twin = type(self)()
        twin.set_class_model(self.class_model)
        return twin

    def set_class_model(self, class_model: ClassModel) -> None:
        """Set the behaviours that theories run on. A theory must be installed afterwards."""
        if class_model != self.class_model:
            self._start(class_model)

    def _start(self, class_model: ClassModel) -> None:
        self.class_model = class_model
        self._codes: dict[Clause, Code] = {}
        self._tweaks: tuple[Tweak, ...] | None = None
        self._theory: Theory | None = None

    def install(self, theory: Theory) -> None:
        if theory is self._theory:
            return
        model, whole = self.class_model, not all(each.is_local for each in theory.clauses)
        if whole or theory.tweaks != self._tweaks:
            contacts = theory.contacts() if whole else ()
            classes = with_tweaks(model, theory.tweaks)
            counters = self.counters
            self.set_rules(
                Rules(classes, contacts, framework=model.edition, obstacles=model.obstacles), model.resources
            )
            if self.counters != counters:
                self._codes.clear()
            self._tweaks = None if whole else theory.tweaks
        if not whole:
            self.set_contacts([self._codes.get(each) or self._compile(each) for each in theory.clauses])
        self._theory = theory

    def _compile(self, each: Clause) -> Code:
        if len(self._codes) > CONFIG.most_codes:
            self._codes.clear()
        code = self._codes[each] = self.compile(each.contacts)
        return code

    def errors(self, history: Sequence[TrackedFrame], strict: bool = False) -> int:
        """The cost of the last transition. Unless ``strict``, a first facing is whatever fits best."""
        return self.cost(history, None if strict else self.class_model.lenient)
