"""The simulator as a ForwardModel. A state is an array that never changes, so a copy only shares it."""

import operator
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Frame, Outcome
from spritewise.frames.forward import ForwardModel, Rollouts, refusal
from spritewise.rules.model import Rules
from spritewise.rules.simulator.kernel import direct, entry, kernel
from spritewise.rules.simulator.machine.chance import mix
from spritewise.rules.simulator.machine.layout import MAX_CLASSES, NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.snapshots import LARGEST_SNAPSHOT, restore_whole, save_whole
from spritewise.rules.simulator.tick.stepping import step
from spritewise.rules.simulator.world import Hidden, World

Words = NDArray[np.int64]
# A state starts with these, and goes on with a snapshot.
_SCORE, _OUTCOME, _SNAPSHOT = range(3)
_OUTCOMES = (Outcome.LOST, Outcome.WON, Outcome.PLAYING)
_SCRAMBLE = 0x2545F4914F6CDD1D
"""Spreads seeds over the generator's states, in a twentieth of the time that numpy takes."""
_NUMBERS = {action: int(action) for action in Action}


@kernel
def shown_score(m: Machine) -> int:
    return max(m.score, 1) if m.outcome == WON else m.score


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
def _advance(m: Machine, state: Words, action: int, out: Words) -> int:
    restore_whole(m, state, _SNAPSHOT)
    if m.outcome == PLAYING:
        play_shown(m, action)
    out[_SCORE], out[_OUTCOME] = shown_score(m), m.outcome
    return save_whole(m, out, _SNAPSHOT)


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
    """The world that a model and all its copies take turns on."""

    def __init__(
        self, rules: Rules, frame: Frame, hidden: Hidden, show: Callable[[Frame], Frame] | None
    ) -> None:
        self._arguments, self.show = (rules, frame, hidden, show), show
        self.world = World(rules)
        self.world.load(frame, hidden)
        self.machine, self.out = (
            self.world.machine,
            np.empty(_SNAPSHOT + 1 + MAX_CLASSES + LARGEST_SNAPSHOT, np.int64),
        )
        self.advance = direct(_advance, self.machine, self.out, 0, self.out)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments


class SimulatedModel(ForwardModel):
    """``show`` turns a frame of the rules into one of the game, where they differ. It must be picklable."""

    __slots__ = ("_bench", "_origin", "_state")

    def __init__(
        self, rules: Rules, frame: Frame, hidden: Hidden, show: Callable[[Frame], Frame] | None = None
    ) -> None:
        self._bench = _Bench(rules, frame, hidden, show)
        self._state = np.concatenate([[round(frame.score), frame.outcome], self._bench.world.snapshot()])
        self._origin: Frame | tuple[Words, int] = show(frame) if show else frame
        """The frame, or the state and the action that it can be made from, events included."""

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin._bench, twin._state, twin._origin = self._bench, self._state, self._origin
        return twin

    def seed(self, seed: int) -> None:
        self._state = self._state.copy()
        self._state[_SNAPSHOT] = operator.index(seed) * _SCRAMBLE % 2**63

    def step(self, action: Action | int) -> None:
        bench, state, number = self._bench, self._state, _NUMBERS.get(action)  # type: ignore[arg-type]
        if number is None:
            raise refusal(action)
        if state[_OUTCOME] == PLAYING:
            self._state = bench.out[: bench.advance(bench.machine, state, number, bench.out)].copy()
            self._origin = state, number

    def _roll_out(self, actions: NDArray[np.int64]) -> Rollouts:
        ends = np.empty((3, len(actions)), np.int64)
        _roll_out(self._bench.machine, self._state, actions, ends)
        return Rollouts(ends[0].astype(np.float64), ends[1] != PLAYING, ends[1] == WON, ends[2])

    @property
    def frame(self) -> Frame:
        if not isinstance(self._origin, Frame):
            world, show, (state, action) = self._bench.world, self._bench.show, self._origin
            world.restore(state[_SNAPSHOT:])
            world.step(Action(action))
            self._origin = show(world.frame()) if show else world.frame()
        return self._origin

    @property
    def score(self) -> float:
        return float(self._state[_SCORE])

    @property
    def outcome(self) -> Outcome:
        return _OUTCOMES[self._state.item(_OUTCOME)]
