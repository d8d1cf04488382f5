"""The simulator as a ForwardModel. A state is bytes, which never change, so a copy only shares it."""

import operator
import struct
import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Frame, Outcome
from spritewise.frames.forward import ForwardModel, Rollouts
from spritewise.frames.frame import MOST_ACTIONS
from spritewise.processes import register_after_fork
from spritewise.rules.model import Rules
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.simulator.framing import OUTCOMES
from spritewise.rules.simulator.kernel import direct, entry, kernel
from spritewise.rules.simulator.machine.chance import mix
from spritewise.rules.simulator.machine.keys import timeless_key
from spritewise.rules.simulator.machine.layout import MAX_CLASSES, NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.pasts import points_of
from spritewise.rules.simulator.machine.reports import shown_score
from spritewise.rules.simulator.machine.snapshots import LARGEST_SNAPSHOT, restore_whole, save_whole
from spritewise.rules.simulator.memory import lazy_zeros
from spritewise.rules.simulator.tick.stepping import step
from spritewise.rules.simulator.world import Hidden, World, luck_of

Words = NDArray[np.int64]
# A state's words start with these, and go on with a snapshot.
_SCORE, _OUTCOME, _SNAPSHOT = range(3)
_read_head = struct.Struct("2q").unpack_from
_WORD = struct.Struct("q")
_LUCK_AT = _SNAPSHOT * _WORD.size
"""The offset in bytes of the generator's state, with which a snapshot starts."""
_SCRAMBLE = 0x2545F4914F6CDD1D
"""Spreads seeds over the generator's states, in a twentieth of the time that numpy takes."""
_ACTIONS = tuple(map(Action, range(MOST_ACTIONS)))
_FIRST_LUCK = luck_of(0)


@kernel
def play_shown(m: Machine, action: int) -> int:
    """Step in the framework's order, with events. Gives the action that was applied."""
    if m.avatar == NONE or not m.classes[m.sprites[m.avatar].kind].actions >> action & 1:
        action = 0
    m.recording = 1
    step(m, action)
    m.recording = 0
    return action


@entry
def _advance(m: Machine, state: Words, action: int) -> int:
    """Overwrite the state with the next one, for which it must have room. Gives that one's size in bytes."""
    restore_whole(m, state, _SNAPSHOT)
    if m.outcome == PLAYING:
        play_shown(m, action)
    state[_SCORE], state[_OUTCOME] = shown_score(m), m.outcome
    return save_whole(m, state, _SNAPSHOT) * state.itemsize


@entry
def _key(m: Machine, state: Words, with_tick: int) -> int:
    restore_whole(m, state, _SNAPSHOT)
    return mix(mix(mix(timeless_key(m)) + m.score) + (m.tick * with_tick << 2) + m.outcome)


@entry
def _roll_out(m: Machine, state: Words, actions: Words, ends: Words) -> None:
    for row in range(len(actions)):
        restore_whole(m, state, _SNAPSHOT)
        m.random, steps = mix(m.random + row), 0
        while steps < actions.shape[1] and m.outcome == PLAYING:
            step(m, actions[row, steps])
            steps += 1
        ends[0, row], ends[1, row], ends[2, row] = shown_score(m), m.outcome, steps


class _Bench:
    """A world, with room for its states."""

    def __init__(self, rules: Rules) -> None:
        self.world = World(rules)
        self.words = lazy_zeros(_SNAPSHOT + 1 + MAX_CLASSES + LARGEST_SNAPSHOT, np.int64)
        self.advance = direct(_advance, self.world.machine, self.words, 0)


_spare_benches: deque[_Bench] = deque(maxlen=2)
"""Those of models that are gone. Writing rules into a new machine takes most of the time of a new model."""


def _bench_for(rules: Rules) -> _Bench:
    for _ in range(len(_spare_benches)):
        try:
            bench = _spare_benches.popleft()
        except IndexError:  # Another thread took it.
            break
        if bench.world.rules == rules and bench.world.rules.declared == rules.declared:
            return bench
        _spare_benches.append(bench)
    return _Bench(rules)


class _Workspace:
    """The world that a model and all its copies take turns on, since a world takes megabytes.

    A turn holds ``lock``, and starts by restoring a whole state.
    """

    def __init__(
        self, rules: Rules, frame: Frame, hidden: Hidden, show: Callable[[Frame], Frame] | None
    ) -> None:
        self._arguments, self.show = (rules, frame, hidden, show), show
        bench = _bench_for(rules)
        self.world, self.words, self.advance = bench.world, bench.words, bench.advance
        self.world.load(frame, hidden)
        self.machine, self.points = self.world.machine, CONVENTIONS[rules.framework].points
        actions = max(Action.USE + 1, *(traits.actions.bit_length() for traits in self.world.program.traits))
        self.numbers = {action: action for action in range(actions)}
        self.machine["random"], self.machine["recording"] = _FIRST_LUCK, 0
        weakref.finalize(self, _spare_benches.append, bench)
        self.bytes = self.words.data.cast("B")
        """The bytes of ``words``. Copying a state in and out is faster than making an array for it."""
        self.lock = threading.Lock()
        register_after_fork(self)

    def after_fork(self) -> None:
        self.lock = threading.Lock()  # A thread of the parent may have held the old one.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments


class SimulatedModel(ForwardModel):
    """``show`` turns a frame of the rules into one of the game, where they differ. It must be picklable."""

    __slots__ = ("_origin", "_shared", "_state")

    def __init__(
        self, rules: Rules, frame: Frame, hidden: Hidden, show: Callable[[Frame], Frame] | None = None
    ) -> None:
        self._shared = _Workspace(rules, frame, hidden, show)
        head = np.array([points_of(frame), frame.outcome], np.int64)
        self._state = head.tobytes() + self._shared.world.snapshot().tobytes()
        self._origin: Frame | tuple[bytes, int] = show(frame) if show else frame
        """The frame, or the state and the action that it can be made from, events included."""

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin._shared, twin._state, twin._origin = self._shared, self._state, self._origin
        return twin

    def seed(self, seed: int) -> None:
        luck, state = _WORD.pack(operator.index(seed) * _SCRAMBLE % 2**63), self._state
        self._state = state[:_LUCK_AT] + luck + state[_LUCK_AT + len(luck) :]

    def step(self, action: Action | int) -> None:
        shared, state, number = self._shared, self._state, self._shared.numbers.get(action)
        if number is None:
            raise self._refusal(action)
        if _read_head(state)[_OUTCOME] == PLAYING:
            with shared.lock:
                shared.bytes[: len(state)] = state
                self._state = shared.bytes[: shared.advance(shared.machine, shared.words, number)].tobytes()
            self._origin = state, number

    def key(self, with_tick: bool = True) -> int:
        shared, state = self._shared, self._state
        with shared.lock:
            shared.bytes[: len(state)] = state
            return _key(shared.machine, shared.words, int(with_tick))

    def _roll_out(self, actions: NDArray[np.int64]) -> Rollouts:
        ends = np.empty((3, len(actions)), np.int64)
        with self._shared.lock:
            _roll_out(self._shared.machine, _words(self._state), actions, ends)
        return Rollouts(ends[0] / self._shared.points, ends[1] != PLAYING, ends[1] == WON, ends[2])

    @property
    def frame(self) -> Frame:
        if not isinstance(self._origin, Frame):
            shared, (state, action) = self._shared, self._origin
            with shared.lock:
                shared.bytes[: len(state)] = state
                shared.advance(shared.machine, shared.words, action)
                frame = shared.world.frame(_ACTIONS[shared.machine["action"]])
            self._origin = shared.show(frame) if shared.show else frame
        return self._origin

    @property
    def score(self) -> float:
        return float(_read_head(self._state)[_SCORE] / self._shared.points)

    @property
    def action_count(self) -> int:
        return len(self._shared.numbers)

    @property
    def outcome(self) -> Outcome:
        return OUTCOMES[_read_head(self._state)[_OUTCOME]]


def _words(state: bytes) -> Words:
    """Writable, as numba would compile its entries again for a read-only array."""
    return np.frombuffer(state, np.int64).copy()
