"""Replays tracked frames under rules that keep changing, and says how far they were from what was seen."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Frame
from spritewise.frames.frame import CLASS, X, Y
from spritewise.rules.model import Rule, Rules
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.machine import layout, state
from spritewise.rules.simulator.machine.layout import MAX_CLASSES, MAX_SPRITES, NONE, Machine
from spritewise.rules.simulator.machine.pasts import (
    AS_TRACKED,
    BELIEF,
    HEIGHT,
    MADE,
    SCORE,
    UNSURE,
    Rows,
    TrackedFrame,
    Values,
    recall_hidden,
)
from spritewise.rules.simulator.machine.program import Code, install
from spritewise.rules.simulator.machine.scenes import load_scene, set_board
from spritewise.rules.simulator.memory import lazy_zeros
from spritewise.rules.simulator.tracking.comparison import KIND, SORT, Fault
from spritewise.rules.simulator.tracking.follower import Follower
from spritewise.rules.simulator.tracking.following import END, LATER
from spritewise.rules.simulator.tracking.meetings import Meetings
from spritewise.rules.simulator.tracking.recall import Table, recall_counts, recall_firings
from spritewise.rules.simulator.world import Hidden, World, paths_of


class ErrorCosts(NamedTuple):
    """What each sort of error in a replay weighs, in nats."""

    avatar_fate: float
    fate: float
    missed_birth: float
    false_birth: float
    counter: float
    """One of the avatar's resources, or its health."""
    facing: float
    score: float
    arrival: float
    """A birth of a class that has a source out of view. It is a draw, and no error."""
    crowding: float
    """What the rules wrongly do to one class costs this power of its count."""
    wholesale: float
    """A change that they miss costs at most this share more, to however many of a class it happened."""


_AVATAR_FATE, _FATE, _MISSED_BIRTH, _FALSE_BIRTH, _COUNTER, _FACING, _SCORE = range(7)
_ARRIVAL, _CROWDING, _WHOLESALE = range(7, 10)
_VISITS_A_REPLAY = 4000
"""Contacts look at so many sprites in about the time that a small replay takes in all."""
_NOTHING = np.zeros((0, 4), np.int64)
SPARE_ROOM = 16
"""Rules that may be wrong make at most so many more sprites than the later frame has."""


class Cost(NamedTuple):
    """Of a transition under some rules, in nats."""

    errors: float = 0.0
    draws: float = 0.0
    """Minus the log probability of the luck that they needed."""


class Replayed(NamedTuple):
    """What the rules made of a transition."""

    faults: Rows
    """As ``comparison.py`` describes, less the arrivals."""
    later: Rows
    """For each earlier row: its row in the later frame, or NONE."""
    ends: Rows
    """For each earlier row: the x and y that the rules gave it, or where it began if they removed it."""
    meetings: Meetings


class Replay:
    """A world whose rules can be changed quickly. It starts each transition from the sprites' pasts."""

    def __init__(self, costs: ErrorCosts) -> None:
        self.replays = 0
        """The transitions replayed so far. One in a crowd counts as several, by its work."""
        self.arriving = 0
        """The mask of the classes that have a source out of view."""
        self.counts: Table = _NOTHING
        """The sprites' counts of their meetings, as ``recall_counts`` takes them."""
        self.world, self._costs = World(Rules(())), np.array(costs, float)
        self._machine, self._most_drawn = self.world.machine, costs.arrival
        self._follower = Follower(self._machine)
        # An avatar that is killed under 2021 is carried after the frame's sprites.
        self._hidden, self._carried = lazy_zeros((2, 2 * MAX_SPRITES, layout.HIDDEN_COLUMNS), np.int64)
        self._faults = np.zeros((0, 0), np.int32)
        # So that no move waits for them to compile.
        recall_counts(self._machine, self._faults, 0, _NOTHING, self._hidden)
        recall_firings(self._machine, self._faults, _NOTHING, self._hidden)
        self._first: Frame | None = None
        self._paths: dict[str, Any] | None = None

    def set_rules(self, rules: Rules) -> None:
        self.world.set_rules(rules)
        self._program, self._paths = self.world.program, None

    def firings(self, tracked: TrackedFrame) -> Table:
        """The earlier firings that still bear on a frame, as ``recall_firings`` takes them."""
        return _NOTHING

    def written(self, tracked: TrackedFrame) -> Iterable[tuple[int, int, int]]:
        """What earlier ticks have added to hidden counters: a class, the counter's class, and the amount."""
        return ()

    @property
    def counter_layout(self) -> object:
        """Equal for rules that keep resources and health in the same counters."""
        return tuple(self._program.resources), int(self._machine["health"])

    def compile(self, rules: Iterable[Rule]) -> Code:
        """Any that set a speed or a brood, or that need a new counter, must have been in ``set_rules``.

        The code serves while the classes keep their names, families, categories and ``counter_layout``.
        """
        return self._program.compile(rules)

    def set_codes(self, codes: Iterable[Code]) -> None:
        """Replace the rules by these, which are in running order."""
        install(self._machine, codes)

    def cost(self, history: Sequence[TrackedFrame], lenient: int | None = None) -> Cost:
        """The errors are those of the last transition under the luckiest draws. Earlier ones carry facings.

        Facings are as tracked, unless ``lenient`` is given: a mask of the classes whose first facing is
        whatever fits best. The others then go their usual way.
        """
        follower, machine, draws = self._follower, self._machine.fields, 0.0
        machine["forgetful"] = 1
        for at in range(len(history) - 1):
            before, after = history[at], history[at + 1]
            if at:
                draws += self._draws()
                self.carried(history[at - 1], before)
            self._load(before, AS_TRACKED if lenient is None else lenient, at > 0)
            self.world.limit_births(len(before.rows) + len(after.rows) + SPARE_ROOM)
            follower.step(before.rows, after.rows, after.facts)
            self.replays += 1 + int(machine["visits"]) // _VISITS_A_REPLAY
        seen = before.rows, after.rows, after.facts
        errors = self._errors(*seen)
        # A sprite that dies in the tick of its birth is in no frame, but may take another with it.
        if errors and (maker := follower.unseen_maker(before.rows)) != NONE:
            for _ in ("with that birth", "without it again"):
                follower.flip_unseen_birth(*seen, maker)
                if not self._errors(*seen):
                    errors = 0
                    break
        machine["forgetful"] = 0
        return Cost(errors, draws + self._draws())

    def _draws(self) -> float:
        """Missed births cost little more for being many, so drawn ones must not either."""
        machine = self._machine.fields
        births = float(machine["birth_surprise"])
        return float(machine["surprise"]) - births + self._most_drawn * math.tanh(births / self._most_drawn)

    def _errors(self, before: Rows, after: Rows, facts: Rows) -> float:
        faults = self._faults = self._follower.faults(before, after, facts)
        return _weigh(self._machine, faults, self.arriving, self._costs) if len(faults) else 0

    @property
    def faults(self) -> Rows:
        """Those of the last transition that ``cost`` replayed, less the births that come from out of view."""
        faults = self._faults
        is_arrival = self.arriving >> faults[:, KIND].astype(int) & 1 != 0
        return faults[~(is_arrival & (faults[:, SORT] == Fault.BORN.value))]

    def replayed(self, before: TrackedFrame, after: TrackedFrame) -> Replayed:
        """The last transition that ``cost`` replayed, which was between these frames."""
        sprites = self._machine["sprites"]
        later, end = self._follower.work[: len(before.rows), [LATER, END]].T
        ends, kept = before.rows[:, X : Y + 1].copy(), end[end != NONE]
        ends[end != NONE] = np.stack([sprites["x"][kept], sprites["y"][kept]], axis=1)
        meetings = Meetings._make(np.array(each) for each in self._follower.meetings(before.rows, after.rows))
        return Replayed(self.faults, later, ends, meetings)

    def track(self, after: TrackedFrame, values: Values) -> None:
        """Write the facings and the counts of a frame's hidden ``values`` into it."""
        hidden, rows = values[: len(after.rows)], after.rows
        facing = hidden[:, state.FACING]
        unsure = hidden[:, state.FLAGS] & state.UNDRAWN != 0
        oriented = self._machine["classes"]["oriented"][rows[:, CLASS]] != 0
        trusted = (facing != 0) & (oriented | (rows[:, BELIEF] == 0))
        rows[trusted, BELIEF] = facing[trusted]
        # A child that died at its birth is in no frame, but counts towards its spawner's total.
        spent = hidden[:, state.COUNT] * (self._machine["classes"]["total"][rows[:, CLASS]] > 0)
        rows[:, MADE] = np.maximum(rows[:, MADE], spent)
        rows[:, UNSURE] = unsure & ((rows[:, BELIEF] == 0) | trusted)

    def begin(self, first: Frame) -> None:
        """Give the first frame of the level that ``hidden`` is about."""
        self._first, self._paths = first, None

    def hidden(self, tracked: TrackedFrame) -> Hidden:
        """The hidden values that follow from a frame's past."""
        self._load(tracked)
        values = self._hidden[: len(tracked.rows), : state.STOCK + self._machine["n_counters"]].copy()
        return Hidden(values, self.world.program.slots, self.world.timers(), **self._load_paths())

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
        machine, rows = self._machine, tracked.rows
        tick, block, columns, lines = tracked.facts[: HEIGHT + 1].tolist()
        set_board(machine, block, columns, lines)
        recall_hidden(machine, rows, tracked.facts, lenient, carried, self._hidden)
        if len(self.counts):
            recall_counts(machine, rows, tick, self.counts, self._hidden)
        for kind, counter, amount in self.written(tracked):
            (holders,) = (rows[:, CLASS] == kind).nonzero()
            self._hidden[holders, state.STOCK + machine["classes"]["resource"][counter]] = amount
            self._hidden[holders, state.FLAGS] |= state.HOLDS
        load_scene(machine, self._hidden, len(rows), tick)
        machine.fields["scenery"], machine.fields["score"] = 0, tracked.facts[SCORE]
        if len(firings := self.firings(tracked)):
            recall_firings(machine, rows, firings, self._hidden)

    def carried(self, before: TrackedFrame, after: TrackedFrame) -> Values:
        """The hidden values that the last replay, which was between these frames, has left."""
        self._follower.carry(before.rows, after.rows, self._hidden, self._carried)
        self._hidden, self._carried = self._carried, self._hidden
        return self._hidden


@entry
def _weigh(m: Machine, faults: Rows, arriving: int, costs: NDArray[np.float64]) -> float:
    """Gives the cost of the errors, and adds that of the arrivals to the draws."""
    cost = 0.0
    for k in range(Fault.NO_AVATAR.value * MAX_CLASSES):
        m.firsts[k] = 0
    for k in range(len(faults)):
        sort, kind = faults[k, SORT], faults[k, KIND]
        if sort == Fault.BORN.value and arriving >> kind & 1:
            m.surprise += costs[_ARRIVAL]
            m.birth_surprise += costs[_ARRIVAL]
        elif sort <= Fault.UNBORN.value:
            m.firsts[sort * MAX_CLASSES + kind] += 1
        elif sort == Fault.NO_AVATAR.value:
            cost += costs[_AVATAR_FATE]
        elif sort == Fault.FACING.value:
            cost += costs[_FACING]
        else:
            cost += costs[_SCORE if sort == Fault.SCORE.value else _COUNTER]
    for kind in range(m.n_classes):
        fate = costs[_AVATAR_FATE if m.avatar_classes >> kind & 1 else _FATE]
        wrong = m.firsts[kind] + m.firsts[Fault.LIVED.value * MAX_CLASSES + kind]
        died, born = m.firsts[MAX_CLASSES + kind], m.firsts[Fault.BORN.value * MAX_CLASSES + kind]
        unborn = m.firsts[Fault.UNBORN.value * MAX_CLASSES + kind]
        if wrong or unborn:
            cost += fate * wrong ** costs[_CROWDING] + costs[_FALSE_BIRTH] * unborn ** costs[_CROWDING]
        if died:
            cost += fate * (1 + costs[_WHOLESALE] * (1 - 1 / died))
        if born:
            cost += costs[_MISSED_BIRTH] * (1 + costs[_WHOLESALE] * (1 - 1 / born))
    return cost
