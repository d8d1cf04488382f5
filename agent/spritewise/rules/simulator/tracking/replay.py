"""Replays tracked frames under rules that keep changing, and says how far they were from what was seen."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Frame
from spritewise.frames.frame import CLASS, X, Y
from spritewise.rules.model import Contact, Rules
from spritewise.rules.ontology.editions import MOST_SPRITES
from spritewise.rules.ontology.primitives import Drive
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.machine import layout, state
from spritewise.rules.simulator.machine.layout import MAX_SPRITES, NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.pasts import (
    ACTION,
    AS_TRACKED,
    BELIEF,
    FACES,
    HEALTH,
    HEIGHT,
    HELD,
    MADE,
    MAKER,
    MET,
    OUTCOME,
    SCORE,
    TOUCHED,
    UNSEEN,
    UNSURE,
    Rows,
    TrackedFrame,
    recall_hidden,
    recall_speeds,
)
from spritewise.rules.simulator.machine.program import Code, Program, install
from spritewise.rules.simulator.machine.scenes import load_scene, set_board
from spritewise.rules.simulator.machine.snapshots import LARGEST_SNAPSHOT, restore, save
from spritewise.rules.simulator.machine.sprites import held
from spritewise.rules.simulator.machine.timers import recall_timers
from spritewise.rules.simulator.tick.stepping import new_machine
from spritewise.rules.simulator.tracking.following import (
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
from spritewise.rules.simulator.world import Hidden, paths_of


class ErrorCosts(NamedTuple):
    """What each sort of error in a replay weighs."""

    avatar_fate: float
    fate: float
    missed_birth: float
    false_birth: float
    counter: float
    """One of the avatar's resources, or its health."""
    facing: float
    score: float
    crowding: float
    """The errors of one class cost this power of their count."""


_AVATAR_FATE, _FATE, _MISSED_BIRTH, _FALSE_BIRTH, _COUNTER, _FACING, _SCORE, _CROWDING = range(8)
_SPARE_ROOM = 16
"""A replay makes at most so many more sprites than the later frame has."""


class Replayed(NamedTuple):
    """What the rules made of a transition. A *place* is a class, an x and a y."""

    later: Rows
    """For each earlier row: its row in the later frame, or NONE."""
    kept: NDArray[np.bool_]
    """For each earlier row: whether the rules kept it."""
    ends: Rows
    """For each earlier row: the x and y that the rules gave it, or where it began if they removed it."""
    active: Rows
    """The places of the sprites that were not at rest afterwards."""
    missed: Rows
    """The later rows whose births the rules did not give."""
    spare: Rows
    """The places of the births that did not really happen."""
    score: int
    """In all, not the gain."""
    facing: int | None
    """The avatar's. None if the rules removed it, and then the next two are empty too."""
    resources: dict[int, int]
    health: int


class Replay:
    """A machine that holds one set of rules at a time."""

    def __init__(self, costs: ErrorCosts) -> None:
        self.replays = 0
        """The transitions replayed so far."""
        self._costs, self._machine = np.array(costs, float), new_machine()
        self._work = np.zeros((MAX_SPRITES, WORK_COLUMNS), np.int32)
        # An avatar that is killed under 2021 is carried after the frame's sprites.
        self._hidden, self._carried = np.zeros((2, 2 * MAX_SPRITES, layout.HIDDEN_COLUMNS), np.int64)
        self._words = np.zeros(LARGEST_SNAPSHOT, np.int64)
        self._spare = 0
        self._machine["forgetful"] = 1
        recall_timers(self._machine, np.zeros(1, np.int32))  # So that no move waits for it to compile.
        self._first: Frame | None = None
        self._paths: dict[str, Any] | None = None

    def set_rules(self, rules: Rules, resources: Iterable[str]) -> None:
        """``resources`` are all that the avatar may hold."""
        self._program = Program(rules, resources)
        self._program.write(self._machine)
        self._paths = None
        self._delays = any(contact.delayed_steps(rules.framework) for contact in rules.contacts)
        self._speeds = self._program.speed_settings()

    @property
    def counter_layout(self) -> object:
        """Equal for rules that keep resources and health in the same counters."""
        return self._program.resources, int(self._machine["health"])

    def compile(self, contacts: Iterable[Contact]) -> Code:
        """The rules of one pair, or of a class at the edge. Any that set a speed, a brood or a timer must
        have been in ``set_rules``.

        The code serves while the classes keep their names, families, categories and ``counter_layout``.
        """
        return self._program.compile(contacts)

    def set_contacts(self, codes: Iterable[Code]) -> None:
        """Replace the contacts by these, which are in running order."""
        install(self._machine, codes)

    def cost(self, history: Sequence[TrackedFrame], lenient: int | None = None) -> int:
        """Of the errors in the last transition, under the luckiest draws. Earlier ones only carry facings.

        Facings are as tracked, unless ``lenient`` is given: a mask of the classes whose first facing is
        whatever fits best. The others then go their usual way.
        """
        machine, work = self._machine, self._work
        for at in range(len(history) - 1):
            before, after = history[at], history[at + 1]
            if at:
                self._carry(history[at - 1], before)
            self._load(before, AS_TRACKED if lenient is None else lenient, at > 0)
            # Wrong rules can breed without bound, and piles are slow. The framework's own limit stops them.
            machine["scenery"] = max(MOST_SPRITES - len(before.rows) - len(after.rows) - _SPARE_ROOM, 0)
            action = int(after.facts[ACTION])
            self._spare = guided_step(machine, action, before.rows, after.rows, work, self._words)
            self.replays += 1
        seen = before.rows, after.rows, after.facts
        if not (cost := _cost(machine, *seen, work, self._spare, self._costs)):
            return 0
        # A sprite that dies in the tick of its birth is in no frame, but may take another with it.
        maker = _unseen_maker(machine, before.rows, work)
        for _ in ("with that birth", "without it again"):
            spare = _flip_birth(machine, maker, action, before.rows, after.rows, work, self._words)
            if spare == NONE:
                break
            self._spare = spare
            if not _cost(machine, *seen, work, spare, self._costs):
                return 0
        return cost

    def replayed(self, before: TrackedFrame, after: TrackedFrame) -> Replayed:
        """The last transition that ``cost`` replayed, which was between these frames."""
        machine, new = self._machine, len(after.rows) - self._machine["n_births"]
        sprites, avatar = machine["sprites"][: machine["used"]], machine["avatar"]
        places = np.stack([sprites["kind"], sprites["x"], sprites["y"]], axis=1)
        later, end = self._work[: len(before.rows), [LATER, END]].T
        ends = before.rows[:, X : Y + 1].copy()
        ends[end != NONE] = places[end[end != NONE], 1:]
        born = after.rows[new:]
        count = machine["n_counters"] * (avatar != NONE)
        stock = machine["stock"][avatar * count : (avatar + 1) * count].tolist()
        return Replayed(
            later,
            end != NONE,
            ends,
            places[machine["resting"] :],
            born[(self._work[new : len(after.rows), SOURCE] == NONE) & ~np.isin(born[:, MAKER], UNSEEN)],
            places[machine["found"][: self._spare]],
            int(machine["score"]),
            None if avatar == NONE else int(sprites[avatar]["facing"]),
            dict(zip(self._program.resources, stock, strict=False)),
            stock[machine["health"]] if stock and machine["health"] != NONE else 0,
        )

    def draws(self, before: TrackedFrame) -> tuple[int, int, int]:
        """The draws that contacts can call for, in the last replay: the straight movers that drew a
        direction, the sprites that are no spawners and drew for a birth, and the most that can have won."""
        drew = self._machine["hints"]["drew"][self._work[: len(before.rows), START]]
        traits = self._machine["classes"][["drive", "child"]][before.rows[:, CLASS]]
        turned = (drew & layout.DREW_DIRECTION != 0) & (traits["drive"] == Drive.STRAIGHT)
        tries = int(((drew & layout.DREW_BIRTH != 0) & (traits["child"] == NONE)).sum())
        return int(turned.sum()), tries, min(tries, int(self._machine["n_births"]))

    def track(self, before: TrackedFrame, after: TrackedFrame) -> None:
        """After a replay as tracked, write the facings and spawn counts that it left into ``after``."""
        self._carry(before, after)
        hidden, rows = self._hidden[: len(after.rows)], after.rows
        counted = self._machine["classes"]["total"][rows[:, CLASS]] > 0
        rows[counted, MADE] = np.maximum(rows[counted, MADE], hidden[counted, state.COUNT])
        facing = hidden[:, state.FACING]
        unsure = hidden[:, state.FLAGS] & state.UNDRAWN != 0
        oriented = self._machine["classes"]["oriented"][rows[:, CLASS]] != 0
        trusted = (facing != 0) & (oriented | (rows[:, BELIEF] == 0))
        rows[trusted, BELIEF] = facing[trusted]
        rows[:, UNSURE] = unsure & ((rows[:, BELIEF] == 0) | trusted)

    def begin(self, first: Frame) -> None:
        """Give the first frame of the level that ``hidden`` and ``loaded`` are about."""
        self._first, self._paths = first, None

    def hidden(self, tracked: TrackedFrame) -> Hidden:
        self._load(tracked)
        values = self._hidden[: len(tracked.rows), : state.STOCK + self._machine["n_counters"]].copy()
        return Hidden(values, met=tracked.facts[MET:TOUCHED] if self._delays else None, **self._load_paths())

    def loaded(self, tracked: TrackedFrame) -> Machine:
        """The machine in the state of ``tracked``, until the next call of any method."""
        self._load(tracked)
        self._load_paths()
        return self._machine

    def _load_paths(self) -> dict[str, Any]:
        if self._paths is None:
            self._paths = paths_of(self._program, self._first) if self._first else {}
            if self._paths:
                self._machine["blocked"][: len(self._paths["blocked"])] = self._paths["blocked"]
                self._machine["sideways"], self._machine["path_starts"] = (
                    self._paths["numbers"]["sideways"],
                    0,
                )
        return self._paths

    def _load(self, tracked: TrackedFrame, lenient: int = AS_TRACKED, carried: bool = False) -> None:
        tick, block, columns, rows = tracked.facts[: HEIGHT + 1].tolist()
        set_board(self._machine, block, columns, rows)
        self._machine["scenery"] = 0
        recall_hidden(self._machine, tracked.rows, tracked.facts, lenient, carried, self._hidden)
        if self._speeds:
            recall_speeds(self._speeds, tracked, int(self._machine["pace"]), self._hidden)
        load_scene(self._machine, self._hidden, len(tracked.rows), tick)
        self._machine["score"] = tracked.facts[SCORE]
        if self._delays:
            recall_timers(self._machine, tracked.facts[MET:TOUCHED])

    def _carry(self, before: TrackedFrame, after: TrackedFrame) -> None:
        carry_hidden(self._machine, before.rows, after.rows, self._work, self._hidden, self._carried)
        self._hidden, self._carried = self._carried, self._hidden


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
    """Repeat a guided step with a maker's draw reversed. Gives its false births, or NONE with no maker.

    A maker that is spent too early is taken to have had such births before.
    """
    if maker == NONE:
        return NONE
    row = m.hints[maker].row
    total = m.classes[before[row, CLASS]].total
    if total and work[row, LATER] == NONE:
        restore(m, words, 0)
        m.sprites[maker].count = total - 1
        save(m, words, 0)
    else:
        m.hints[maker].flips ^= 1
    m.guided = 1
    try_again(m, action, before, work, words)
    m.guided = 0
    return match_births(m, after, work)


@entry
def _cost(
    m: Machine,
    before: Rows,
    after: Rows,
    new: Rows,
    work: Rows,
    spare: int,
    costs: NDArray[np.float64],
) -> int:
    cost = costs[_FALSE_BIRTH] * spare ** costs[_CROWDING]
    for kind in range(2 * m.n_classes):
        m.firsts[kind] = 0
    for r in range(len(before)):
        m.firsts[before[r, CLASS]] += is_wrong(m, after, work, r)
    for r in range(len(after) - m.n_births, len(after)):
        m.firsts[m.n_classes + after[r, CLASS]] += (
            work[r, SOURCE] == NONE and UNSEEN[0] < after[r, MAKER] < UNSEEN[1]
        )
    for kind in range(m.n_classes):
        if m.firsts[kind]:
            fate = _AVATAR_FATE if m.avatar_classes >> kind & 1 else _FATE
            cost += costs[fate] * m.firsts[kind] ** costs[_CROWDING]
        if m.firsts[m.n_classes + kind]:
            cost += costs[_MISSED_BIRTH] * m.firsts[m.n_classes + kind] ** costs[_CROWDING]
    # The framework rewrites a winning score of 0 or less to 1.
    rewritten = new[OUTCOME] == WON and new[SCORE] == 1 >= m.score
    cost += costs[_SCORE] * (m.score != new[SCORE] and not rewritten)
    playing = False
    for r in range(len(after) if new[OUTCOME] == PLAYING else 0):
        playing |= m.avatar_classes >> after[r, CLASS] & 1 != 0
    if playing and m.avatar == NONE:
        cost += costs[_AVATAR_FATE]
    elif playing:
        cost += costs[_FACING] * (m.sprites[m.avatar].facing != new[FACES])
        cost += costs[_COUNTER] * (m.has_health and held(m, m.avatar, m.health) != new[HEALTH])
        for slot in range(m.n_resources):
            cost += costs[_COUNTER] * (held(m, m.avatar, slot) != new[HELD + m.resource_class[slot]])
    return int(cost)
