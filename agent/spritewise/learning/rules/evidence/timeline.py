"""What met, what was there and what changed, in every recent tick.

Cases are few. These counts hold a clause against all the frames, without a replay.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.frames.frame import CLASS, PASSIVE_CLASS
from spritewise.learning.rules.behaviours.actions import classes_ahead
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, classes_in
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.theory.clauses import FIRST, SECOND, Clause, among, clause, is_recall
from spritewise.rules.model import ANYWHERE, EDGE, TIME
from spritewise.rules.ontology.primitives import USE, Counter, How, Op, Step, Who, is_birth, is_removal
from spritewise.rules.simulator.compiled import (
    ACTION,
    EPISODE,
    HEALTH,
    HELD,
    MAX_CLASSES,
    RIM,
    SCORE,
    TICK,
    TrackedFrame,
    lazy_zeros,
)

Ticks = NDArray[np.bool_]
"""One entry for each tick of a timeline."""
Numbers = NDArray[np.int64]

# Columns of ``states``, which are as before the tick. A census comes first, by class.
STOCKS, VITALITY, PRESSED, STATE_COLUMNS = (
    MAX_CLASSES,
    2 * MAX_CLASSES,
    2 * MAX_CLASSES + 1,
    2 * MAX_CLASSES + 2,
)
# Columns of ``changes``. All but the first are masks of classes.
KEY, BORN, DIED, GAINED, SPENT, CHANGE_COLUMNS = range(6)
HEALTH_BIT, SCORE_BIT = MAX_CLASSES - 2, MAX_CLASSES - 1
"""In GAINED and SPENT."""
TICK_BITS = 12
LARGEST = 255
"""Larger numbers in ``states`` are stored as this."""


def key_of(tracked: TrackedFrame) -> int:
    """It names the tick that follows a frame. Those of one episode are consecutive."""
    return int(tracked.facts[EPISODE]) << TICK_BITS | int(tracked.facts[TICK])


class Record(NamedTuple):
    """The ticks in which a clause's effects followed its trigger, and those in which they did not."""

    hits: Ticks
    misses: Ticks


class Timeline:
    """When it is full, the older half goes."""

    def __init__(self) -> None:
        self.length = 0
        self.forms = 0
        """The mask of the avatar's forms."""
        self.ever = np.zeros(MAX_CLASSES, np.int64)
        """By class, all that it has met."""
        self._tables = [
            lazy_zeros((CONFIG.longest_timeline, columns), dtype)
            for columns, dtype in (
                (MAX_CLASSES, np.int64),
                (STATE_COLUMNS, np.uint8),
                (CHANGE_COLUMNS, np.int64),
            )
        ]
        self._cut()

    def __getstate__(self) -> tuple[int, list[NDArray[Any]]]:
        return self.forms, [self.met, self.states, self.changes]

    def __setstate__(self, state: tuple[int, list[NDArray[Any]]]) -> None:
        Timeline.__init__(self)
        self.forms, self.length = state[0], len(state[1][0])
        for table, rows in zip(self._tables, state[1], strict=True):
            table[: self.length] = rows
        self._cut()
        self.ever |= np.bitwise_or.reduce(self.met, axis=0)

    def add(self, change: Change, met: Numbers) -> Numbers:
        """Take one tick, and what each class met in it. Gives what each has met for the first time.

        With a further action the avatar meets what it faces, or itself if that is nothing.
        """
        if self.length == CONFIG.longest_timeline:
            self.length //= 2
            for table in self._tables:
                table[: self.length] = table[self.length :]
        meetings, state, changes = (table[self.length] for table in self._tables)
        before, after = change.before.facts, change.after.facts
        meetings[:] = met
        for _, active, passive in change.transition.after.events[:, : PASSIVE_CLASS + 1].tolist():
            # A class that is made and used up within the tick is no cause, but a means.
            if change.census[passive] or met[passive]:
                meetings[active] |= 1 << passive
                meetings[passive] |= 1 << active
        if change.avatar is not None and after[ACTION] > USE:
            for kind in classes_ahead(change.transition.before):
                meetings[change.avatar[CLASS]] |= 1 << kind
                meetings[kind] |= 1 << int(change.avatar[CLASS])
        state[:STOCKS] = np.minimum(change.census, LARGEST)
        state[STOCKS:PRESSED], state[PRESSED] = (
            np.minimum(before[HELD : HEALTH + 1].view(np.uint32), LARGEST),
            after[ACTION],
        )
        moved = [0, 0]
        for entry in (before != after)[SCORE : HEALTH + 1].nonzero()[0].tolist():
            bit = {SCORE: SCORE_BIT, HEALTH: HEALTH_BIT}.get(at := SCORE + entry, at - HELD)
            if bit >= 0 and (change.next_avatar is not None or at == SCORE):
                moved[bool(after[at] < before[at])] |= 1 << bit
        born, died = (sum(1 << kind for kind in classes_in(rows)) for rows in (change.born, change.died))
        changes[:] = key_of(change.before), born, died, *moved
        novel = meetings & ~self.ever
        self.ever |= meetings
        self.length += 1
        self._cut()
        return novel

    def _cut(self) -> None:
        self.met, self.states, self.changes = (table[: self.length] for table in self._tables)
        self._order: tuple[Numbers, Numbers] | None = None
        self._fired: dict[Clause, list[int]] = {}
        self._records: dict[Clause, Record] = {}

    def find(self, keys: Any) -> Numbers:
        """The places of some keys, or -1. Where copies of a state have played a tick too, the latest."""
        if self._order is None:
            order = np.argsort(self.changes[:, KEY], kind="stable")
            self._order = np.append(order, -1), np.append(self.changes[order, KEY], -1)
        order, known = self._order
        at = np.searchsorted(known[:-1], keys, "right") - 1
        return np.where(known[at] == keys, order[at], -1)

    def mask(self, *names: str) -> int:
        return sum(
            {
                self.forms if name == PLAYER else 1 << RIM if name == EDGE else 1 << number(name)
                for name in names
            }
        )

    def count(self, *names: str) -> Numbers:
        """By tick, the sprites of some classes."""
        kinds = members(self.mask(*names))
        return self.states[:, kinds[0]] if len(kinds) == 1 else self.states[:, kinds].sum(axis=1)

    def meeting(self, first: str, second: str) -> Ticks:
        found, mask = np.zeros(self.length, np.bool_), self.mask(second)
        for kind in members(self.mask(first)):
            found |= self.met[:, kind] & mask != 0
        return found

    def could_fire(self, each: Clause) -> bool:
        """Whether its parties have ever met."""
        mask = 0 if each.second in (TIME, ANYWHERE) else self.mask(each.second)
        return any(self.ever[kind] & mask for kind in members(self.mask(each.first)))

    def fired(self, each: Clause) -> Ticks:
        """When its trigger and its guards held, as far as classes and counts can tell."""
        found = self.count(each.first) > 0 if each.second in (TIME, ANYWHERE) else self.meeting(*each.pair)
        if each.reach and each.second == ANYWHERE:
            found = self.meeting(each.first, each.first)
        if each.second == TIME:
            since = (self.changes[:, KEY] & (1 << TICK_BITS) - 1) - each.delay
            found &= (since >= 0) & (since % each.period == 0) if each.period else since == 0
        for guard in each.guards:
            if guard.op is Op.TOUCHES:
                found &= self.meeting(each.subjects(guard)[0], guard.among.names[0]) != bool(
                    guard.how & How.NOT
                )
            elif (values := self._tested(guard)) is not None:
                found &= (max(guard.low, 0) <= values) & (values <= min(guard.high, LARGEST))
        return found

    def _tested(self, guard: Step) -> Numbers | None:
        if guard.op is Op.COUNTS:
            return self.count(*guard.among.names)
        if is_recall(guard):
            return self._times_met(str(guard.counter), *guard.among.names[1:])
        if guard.op is Op.HOLDS:
            return self.states[
                :, VITALITY if guard.counter is Counter.HEALTH else STOCKS + number(str(guard.counter))
            ]
        return self.states[:, PRESSED] if guard.op in (Op.PRESSED, Op.REACHES) else None

    def _times_met(self, name: str, *since: str) -> Numbers:
        """By tick, in how many ticks the avatar has met a class by its end.

        The count starts with the episode, and again after each meeting with ``since``.
        """
        met = self.meeting(PLAYER, name)
        totals, starts = met.cumsum(), np.diff(self.changes[:, KEY], prepend=-2) != 1
        for other in since:
            starts[1:] |= self.meeting(PLAYER, other)[:-1]
        return np.minimum(totals - np.maximum.accumulate((totals - met) * starts), LARGEST)

    def recalled(self, guard: Step, key: int) -> int:
        """The hidden count that a guard reads, before a tick."""
        met, *resets = (
            self.firings(clause(PLAYER, str(name), ()), key)
            for name in (guard.counter, *guard.among.names[1:])
        )
        return sum(tick > max(resets[0], default=-1) for tick in met) if resets else len(met)

    def recalls(self, each: Clause, who: Who, names: Iterable[str], at: int, holds: bool) -> Iterator[Step]:
        """Like ``guards``, for those on the avatar's earlier meetings that tell every hit from every miss."""
        hits, misses = self.record(each)
        if not (hits.any() and misses.any()) or each.delay or at < 0:
            return
        for name in names:
            for since, times in self._counts(name, hits, misses):
                guard = Step(Op.HOLDS, who, among=among(PLAYER, *since), counter=name)
                if times[hits].min() > times[misses].max():
                    guard = guard._replace(low=int(times[hits].min()) if times[misses].any() else 1)
                elif times[hits].max() < times[misses].min() and not since:
                    guard = guard._replace(high=int(times[hits].max()))
                else:
                    continue
                if (guard.low <= times[at] <= guard.high) == holds and (
                    guard.low == 1 or not each.spends(guard)
                ):
                    yield guard

    def _counts(self, name: str, hits: Ticks, misses: Ticks) -> Iterator[tuple[tuple[str, ...], Numbers]]:
        """The count of a class, and that since each class which may have reset it before a late miss."""
        yield (), (times := self._times_met(name))
        late = np.flatnonzero(misses & (times >= max(times[hits].min(), 1)))
        if len(late) > 1 and times[hits].all():
            last = np.flatnonzero(self.meeting(PLAYER, name)[: late[-1] + 1])[-1]
            between = int(np.bitwise_or.reduce(self.met[last : late[-1], members(self.forms)], axis=None))
            for other in map(label, members(between & ~self.mask(name, EDGE, PLAYER))[: CONFIG.most_clues]):
                yield (other,), self._times_met(name, other)

    def firings(self, each: Clause, key: int) -> list[int]:
        """The earlier ticks of a key's episode in which a clause fired, back to its delay if it has one."""
        if (keys := self._fired.get(each)) is None:
            keys = self._fired[each] = sorted(set(self.changes[self.fired(each), KEY].tolist()))
        start = key >> TICK_BITS << TICK_BITS
        since = max(key - each.delay, start) if each.delay else start
        return [fired - start for fired in keys[bisect_left(keys, since) : bisect_left(keys, key)]]

    def record(self, each: Clause) -> Record:
        """A delayed clause's is of the ticks in which its effects were due. Motion leaves no record."""
        if each not in self._records:
            due = self.fired(each)
            if each.delay and each.second != TIME:
                later, due = (
                    self.find(self.changes[due, KEY] + each.delay),
                    np.zeros(self.length + 1, np.bool_),
                )
                due[later] = True
            at = np.flatnonzero(due[: self.length])
            shown, lacking = np.zeros((2, len(at)), np.bool_)
            for step in () if each.counts else each.effects:
                if (outcome := self._outcome(each, step, at)) is not None:
                    shown |= outcome[0] & outcome[1]
                    lacking |= outcome[0] & ~outcome[1]
            record = self._records[each] = Record(*np.zeros((2, self.length), np.bool_))
            record.hits[at], record.misses[at] = shown & ~lacking, lacking
        return self._records[each]

    def _outcome(self, each: Clause, step: Step, at: NDArray[np.intp]) -> tuple[Any, Any] | None:
        """In some ticks: whether an effect could show, and whether it did."""
        changes = self.changes[at]
        if step.op in (Op.ADD, Op.SCORE):
            stock = isinstance(step.counter, str)
            bit = number(str(step.counter)) if stock else HEALTH_BIT if step.op is Op.ADD else SCORE_BIT
            seen = changes[:, GAINED if step.amount > 0 else SPENT] >> bit & 1 != 0
            held = self.states[:, STOCKS + bit if stock else VITALITY]
            room = held[at] < held.max(initial=0) if step.amount > 0 else held[at] > 0
            return (seen | room if step.op is Op.ADD else len(each.effects) == 1), seen
        if not (is_removal(step) or is_birth(step)):
            return None
        seen = np.ones(len(at), np.bool_)
        if is_removal(step):
            seen &= changes[:, DIED] & self.mask(*each.subjects(step)) != 0
        if is_birth(step):
            seen &= changes[:, BORN] & self.mask(*([step.kind] if step.kind else step.among.names)) != 0
        # What is born and removed within a tick is in no frame.
        return self.count(*each.subjects(step))[at] > 0 if is_removal(step) else True, seen

    def guards(self, each: Clause, at: int, holds: bool) -> Iterator[Step]:
        """The guards that best tell a clause's hits from its misses, and that at a place hold, or do not.

        Where several limits do as well, the limit is the clause's price, or else the nearest to a hit.
        """
        hits, misses = (np.flatnonzero(ticks)[-CONFIG.most_compared :] for ticks in self.record(each))
        if not (len(hits) and len(misses)) or (each.delay and each.second != TIME) or at < 0:
            return
        rows = self.states[np.concatenate([hits, misses])]
        columns = np.flatnonzero((rows != rows[0]).any(axis=0))
        cells = rows[:, columns] + np.arange(len(columns)) * (LARGEST + 1)
        good, bad = (
            np.bincount(part.ravel(), minlength=len(columns) * (LARGEST + 1)).reshape(-1, LARGEST + 1)
            for part in (cells[: len(hits)], cells[len(hits) :])
        )
        worth, here, limits = (
            good * len(misses) - bad * len(hits),
            self.states[at, columns, None],
            np.arange(LARGEST + 1),
        )
        found: list[tuple[float, Step]] = []
        for bound, kept, passes in (
            ("high", worth.cumsum(axis=1), here <= limits),
            ("low", worth[:, ::-1].cumsum(axis=1)[:, ::-1], here >= limits),
        ):
            gains = np.where((passes == holds) & (good > 0), kept, 0)
            best = gains.argmax(axis=1)
            for k in np.flatnonzero(gains.max(axis=1, initial=0) > 0).tolist():
                if guard := self._guard(each, int(columns[k])):
                    price = next((-int(s.amount) for s in each.effects if s.counter == guard.counter), 0)
                    fits = bound == "low" and 0 < price <= LARGEST and kept[k, price] == kept[k, best[k]]
                    limit = price if fits and passes[k, price] == holds else int(best[k])
                    # A stock is likelier than a count that goes with it.
                    gain = gains[k, best[k]] + (guard.op is Op.HOLDS) / 2 + (limit <= 1) / 4
                    bounds = ("low", "high") if guard.op is Op.PRESSED else (bound,)
                    found.append((gain, guard._replace(**dict.fromkeys(bounds, limit))))  # type: ignore[arg-type]
        yield from self._used_up(rows[: len(hits), :STOCKS], rows[len(hits) :, :STOCKS], at, holds)
        yield from (guard for _, guard in sorted(found, key=lambda pair: -pair[0])[: CONFIG.most_guards])

    def _used_up(self, hits: Numbers, misses: Numbers, at: int, holds: bool) -> Iterator[Step]:
        """The fewest classes that were all gone at every hit, and at no miss."""
        kinds, left = list[int](), misses[:, ~hits.any(axis=0)] > 0
        absent = np.flatnonzero(~hits.any(axis=0))
        while left.any() and len(kinds) < CONFIG.few:
            kinds.append(int(absent[best := left.sum(axis=0).argmax()]))
            left = left[~left[:, best]]
        if len(kinds) > 1 and not len(left) and self.states[at, kinds].any() != holds:
            yield Step(Op.COUNTS, among=among(*map(label, sorted(kinds))), high=0)

    def _guard(self, each: Clause, column: int) -> Step | None:
        if column < STOCKS:
            return None if self.forms >> column & 1 else Step(Op.COUNTS, among=among(label(column)))
        own = [name not in (TIME, ANYWHERE) and bool(self.mask(name) & self.forms) for name in each.pair]
        if not any(own):
            return None
        counter = Counter.HEALTH if column == VITALITY else label(column - STOCKS)
        return (
            Step(Op.PRESSED)
            if column == PRESSED
            else Step(Op.HOLDS, FIRST if own[0] else SECOND, counter=counter)
        )


def members(mask: int) -> list[int]:
    kinds = []
    while mask:
        kinds.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return kinds
