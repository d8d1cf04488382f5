"""Scores a theory by running the simulator on what was seen."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spritewise.frames.frame import CLASS, X, Y
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.theory import ClassModel, Clause, Theory, Tweak, with_tweaks
from spritewise.learning.rules.evidence.history import (
    ACTION,
    BELIEF,
    FACES,
    HEIGHT,
    HELD,
    MADE,
    OUTCOME,
    SCORE,
    UNSURE,
    Rows,
    TrackedFrame,
)
from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.learning.rules.state.hidden import AS_TRACKED, derive_hidden
from spritewise.rules.model import Rules, SpriteClass
from spritewise.rules.ontology.primitives import Drive
from spritewise.rules.simulator import layout, state
from spritewise.rules.simulator.following import (
    END,
    LATER,
    SOURCE,
    START,
    WORK_COLUMNS,
    carry_hidden,
    guided_step,
    is_wrong,
    match_births,
    try_again,
)
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.layout import MAX_SPRITES, NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.program import Code, Program, install
from spritewise.rules.simulator.scenes import load_scene, set_board
from spritewise.rules.simulator.snapshots import LARGEST_SNAPSHOT
from spritewise.rules.simulator.sprites import held
from spritewise.rules.simulator.tick import new_machine

# Compiled code can read plain constants only.
_AVATAR_FATE, _FATE, _MISSED_BIRTH, _FALSE_BIRTH, _RESOURCE, _FACING, _SCORE = CONFIG.error_costs
_CROWDING = CONFIG.crowding


class Replayer:
    """A machine that holds one theory at a time, and replays runs of frames under it."""

    def __init__(self) -> None:
        self.machine = new_machine()
        self.work = np.zeros((MAX_SPRITES, WORK_COLUMNS), np.int32)
        self.hidden = np.zeros((MAX_SPRITES, layout.HIDDEN_COLUMNS), np.int64)
        self.false_births = 0
        self.replays = 0
        self._carried = np.zeros_like(self.hidden)
        self._words = np.zeros(LARGEST_SNAPSHOT, np.int64)
        self._class_model: ClassModel | None = None
        self.set_class_model(ClassModel((SpriteClass(PLAYER),), {}, (), 0))

    def __deepcopy__(self, _: object) -> Self:
        twin = type(self)()
        twin.set_class_model(self.class_model)
        return twin

    @property
    def class_model(self) -> ClassModel:
        assert self._class_model is not None
        return self._class_model

    def set_class_model(self, class_model: ClassModel) -> None:
        """Set the behaviours that theories run on. A theory must be installed afterwards."""
        if class_model == self._class_model:
            return
        self._class_model = class_model
        self._rows: dict[Clause, Code] = {}
        self._tweaks: tuple[Tweak, ...] | None = None
        self._theory: Theory | None = None

    def install(self, theory: Theory) -> None:
        if theory is self._theory:
            return
        if theory.tweaks != self._tweaks:
            classes = with_tweaks(self.class_model.classes, theory.tweaks)
            self._program = Program(Rules(classes), self.class_model.resources)
            self._program.write(self.machine)
            self._tweaks = theory.tweaks
        install(self.machine, [self._rows.get(each) or self._compile(each) for each in theory.clauses])
        self._theory = theory

    def _compile(self, each: Clause) -> Code:
        if len(self._rows) > 20_000:
            self._rows.clear()
        code = self._rows[each] = self._program.compile(each.contacts)
        return code

    def errors(self, history: Sequence[TrackedFrame], strict: bool = False) -> int:
        """The cost of the errors in the last transition. Earlier ones only carry facings forward.

        Unless ``strict``, a sprite's facing at the start is whatever fits best.
        """
        lenient = AS_TRACKED if strict else self.class_model.lenient
        for at in range(len(history) - 1):
            before, after = history[at], history[at + 1]
            if at:
                self._carry(history[at - 1], before)
            self.load(before, lenient, at > 0)
            self.false_births = guided_step(
                self.machine, int(after.facts[ACTION]), before.rows, after.rows, self.work, self._words
            )
            self.replays += 1
        cost = self._cost(before, after)
        if not cost:
            return 0
        # A sprite that dies in the tick of its birth is in no frame, but may take another with it.
        maker, action = _unseen_maker(self.machine, before.rows, self.work), int(after.facts[ACTION])
        for _ in ("with that birth", "without it again"):
            spare = _flip_birth(self.machine, maker, action, before.rows, after.rows, self.work, self._words)
            if spare == NONE:
                break
            self.false_births = spare
            if not self._cost(before, after):
                return 0
        return cost

    def _cost(self, before: TrackedFrame, after: TrackedFrame) -> int:
        return _cost(
            self.machine, before.rows, before.facts, after.rows, after.facts, self.work, self.false_births
        )

    def draws(self, tracked: TrackedFrame) -> tuple[int, int]:
        """In the last replay, which began at ``tracked``: how many straight movers drew a direction, and how
        many sprites that are no spawners drew a birth. Those are the draws that contacts can call for."""
        drew = self.machine["hints"]["drew"][self.work[: len(tracked.rows), START]]
        traits = self.machine["classes"][["drive", "child"]][tracked.rows[:, CLASS]]
        turned = (drew & layout.DREW_DIRECTION != 0) & (traits["drive"] == Drive.STRAIGHT)
        return int(turned.sum()), int(((drew & layout.DREW_BIRTH != 0) & (traits["child"] == NONE)).sum())

    def load(self, tracked: TrackedFrame, lenient: int = AS_TRACKED, carried: bool = False) -> None:
        """Put the machine in the state of ``tracked``, whose hidden values are left in ``hidden``."""
        tick, block, columns, rows = tracked.facts[: HEIGHT + 1].tolist()
        set_board(self.machine, block, columns, rows)
        derive_hidden(self.machine, tracked.rows, tracked.facts, lenient, carried, self.hidden)
        load_scene(self.machine, self.hidden, len(tracked.rows), tick)

    def track(self, before: TrackedFrame, after: TrackedFrame) -> None:
        """After a strict replay, write the facings and spawn counts that it left into ``after``."""
        self._carry(before, after)
        hidden, rows = self.hidden[: len(after.rows)], after.rows
        counted = self.machine["classes"]["total"][rows[:, CLASS]] > 0
        rows[counted, MADE] = np.maximum(rows[counted, MADE], hidden[counted, state.COUNT])
        facing = hidden[:, state.FACING]
        unsure = hidden[:, state.FLAGS] & state.UNDRAWN != 0
        oriented = self.machine["classes"]["oriented"][rows[:, CLASS]] != 0
        trusted = (facing != 0) & (oriented | (rows[:, BELIEF] == 0))
        rows[trusted, BELIEF] = facing[trusted]
        rows[:, UNSURE] = unsure & ((rows[:, BELIEF] == 0) | trusted)

    def _carry(self, before: TrackedFrame, after: TrackedFrame) -> None:
        carry_hidden(self.machine, before.rows, after.rows, self.work, self.hidden, self._carried)
        self.hidden, self._carried = self._carried, self.hidden


@entry
def _unseen_maker(m: Machine, before: Rows, work: Rows) -> int:
    """The slot of the nearest spawner that drew for a birth beside the first unexplained death, or NONE."""
    maker, reach = NONE, 2 * m.block
    for dead in range(len(before)):
        if work[dead, LATER] == NONE and work[dead, END] != NONE:
            for r in range(len(before)):
                distance = max(abs(before[r, X] - before[dead, X]), abs(before[r, Y] - before[dead, Y]))
                spawns = m.classes[before[r, CLASS]].child != NONE
                if spawns and distance < reach and m.hints[work[r, START]].drew & layout.DREW_BIRTH:
                    maker, reach = work[r, START], distance
            break
    return maker


@entry
def _flip_birth(
    m: Machine, maker: int, action: int, before: Rows, after: Rows, work: Rows, words: NDArray[np.int64]
) -> int:
    """Repeat a guided step with a maker's draw reversed. Gives its false births, or NONE with no maker."""
    if maker == NONE:
        return NONE
    m.hints[maker].flips ^= 1
    m.guided = 1
    try_again(m, action, before, work, words)
    m.guided = 0
    return match_births(m, after, work)


@entry
def _cost(m: Machine, before: Rows, old: Rows, after: Rows, new: Rows, work: Rows, false_births: int) -> int:
    cost = _FALSE_BIRTH * false_births**_CROWDING
    for kind in range(2 * m.n_classes):
        m.firsts[kind] = 0
    for r in range(len(before)):
        m.firsts[before[r, CLASS]] += is_wrong(m, after, work, r)
    for r in range(len(after) - m.n_births, len(after)):
        m.firsts[m.n_classes + after[r, CLASS]] += work[r, SOURCE] == NONE
    for kind in range(m.n_classes):
        if m.firsts[kind]:
            cost += (_AVATAR_FATE if m.avatar_classes >> kind & 1 else _FATE) * m.firsts[kind] ** _CROWDING
        if m.firsts[m.n_classes + kind]:
            cost += _MISSED_BIRTH * m.firsts[m.n_classes + kind] ** _CROWDING
    # The framework rewrites a winning score of 0 or less to 1.
    if m.score != new[SCORE] - old[SCORE] and not (
        new[OUTCOME] == WON and new[SCORE] == 1 >= old[SCORE] + m.score
    ):
        cost += _SCORE
    if m.avatar == NONE and new[OUTCOME] == PLAYING:
        cost += _AVATAR_FATE
    elif new[OUTCOME] == PLAYING:
        cost += _FACING * (m.sprites[m.avatar].facing != new[FACES])
        for slot in range(m.n_resources):
            cost += _RESOURCE * (held(m, m.avatar, slot) != new[HELD + m.resource_class[slot]])
    return int(cost)
