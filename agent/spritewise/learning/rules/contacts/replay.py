"""Scores a theory by running the simulator on what was seen."""

from collections.abc import Sequence
from typing import Self

from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.theory import ClassModel, Clause, Theory, Tweak, with_tweaks
from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.rules.model import TIME, Rules, SpriteClass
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
        self._frame: tuple[tuple[Tweak, ...], list[Clause]] | None = None
        self._layout: object = None
        self._theory: Theory | None = None

    def install(self, theory: Theory) -> None:
        if theory is self._theory:
            return
        # Only tweaks, and the clauses that need timers or counters, bear on more than their own code.
        lasting = [each for each in theory.clauses if not each.is_local]
        if (theory.tweaks, lasting) != self._frame:
            model, self._frame = self.class_model, (theory.tweaks, lasting)
            classes = with_tweaks(model, theory.tweaks)
            contacts = tuple(contact for each in lasting for contact in each.contacts)
            self.set_rules(
                Rules(classes, contacts, framework=model.edition, obstacles=model.obstacles), model.resources
            )
            if self._layout != (layout := (self.counter_layout, [sprite.parent for sprite in classes])):
                self._codes, self._layout = {}, layout
        clauses = sorted(theory.clauses, key=lambda each: each.pair[1] != TIME) if lasting else theory.clauses
        self.set_contacts([self._codes.get(each) or self._compile(each) for each in clauses])
        self._theory = theory

    def _compile(self, each: Clause) -> Code:
        if len(self._codes) > CONFIG.most_codes:
            self._codes.clear()
        code = self._codes[each] = self.compile(each.contacts)
        return code

    def errors(self, history: Sequence[TrackedFrame], strict: bool = False) -> int:
        """The cost of the last transition. Unless ``strict``, a first facing is whatever fits best."""
        return self.cost(history, None if strict else self.class_model.lenient)
