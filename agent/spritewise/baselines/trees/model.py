"""The trees as a ForwardModel."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spritewise.baselines.trees.attributes import GONE, S_CLASS, S_DX, S_X, Ints, empty_grid
from spritewise.baselines.trees.forward import Forest
from spritewise.frames import Action, Frame, Outcome
from spritewise.frames.forward import ForwardModel, Rollouts
from spritewise.frames.frame import LAST_TICK, X


class TreeModel(ForwardModel):
    """The trees know no chance, births, events, facing or resources: those of the first frame stay."""

    def __init__(self, forest: Forest, frame: Frame, state: Ints, avatar: int, unit: int) -> None:
        self._forest, self._first, self._start, self._avatar = forest, frame, state, avatar
        self._unit, self._state = unit or frame.block, state
        self._tick, self._score, self._outcome = frame.tick, frame.score, frame.outcome
        self._action: Action | None = None
        if avatar < 0 and not frame.over:
            self._outcome = Outcome.LOST

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def seed(self, seed: int) -> None:
        pass

    @property
    def action_count(self) -> int:
        return max((Action.USE, *self._first.actions)) + 1

    def step(self, action: Action | int) -> None:
        if action not in range(self.action_count):
            raise self._refusal(action)
        if self.over:
            return
        self._action = Action(action) if action in self._first.actions else Action.NIL
        self._state, grid = self._state.copy(), empty_grid(self._first)
        gain, self._outcome = self._forest.step(
            self._state, self._avatar, grid, self._unit, int(self._action)
        )
        self._score += gain
        if not self.over and self._tick >= LAST_TICK:
            self._outcome = Outcome.LOST
        self._tick += not self.over

    def key(self, with_tick: bool = True) -> Hashable:
        living = self._state[self._state[:, S_CLASS] != GONE]
        rows = self._forest.distinguishable(living)
        return rows[np.lexsort(rows.T)].tobytes(), self._score, self._outcome, self._tick * with_tick

    def _roll_out(self, actions: NDArray[np.int64]) -> Rollouts:
        count, plans = len(actions), actions[:, : (LAST_TICK + 1 - self._tick) * (not self.over)]
        outcomes, gains = np.full((count, 1), int(self._outcome)), np.zeros((count, 1))
        if plans.size:
            allowed = np.where(np.isin(plans, self._first.actions), plans, Action.NIL).astype(np.int32)
            ends = self._forest.roll_out(
                self._state, self._avatar, empty_grid(self._first), self._unit, allowed
            )
            outcomes, gains = np.hstack([outcomes, ends.outcomes]), ends.gains
        steps = (outcomes[:, :-1] == Outcome.PLAYING).sum(axis=1)
        won, scores = outcomes[:, -1] == Outcome.WON, self._score + gains.sum(axis=1)
        over = (outcomes[:, -1] != Outcome.PLAYING) | (self._tick + steps > LAST_TICK)
        return Rollouts(np.where(won & (scores <= 0), 1.0, scores), over, won, steps)

    @property
    def frame(self) -> Frame:
        first = self._first
        if self._action is None:
            return first
        sprites, moves = first.sprites.copy(), (self._state - self._start)[:, S_X:S_DX].astype(np.int64)
        sprites[:, X:] += (moves * first.block + self._unit // 2) // self._unit
        return replace(
            first,
            tick=self._tick,
            sprites=sprites[self._state[:, S_CLASS] != GONE],
            score=self.score,
            outcome=self._outcome,
            actions=() if self.over else first.actions,
            last_action=self._action,
            events=first.events[:0],
        )

    @property
    def score(self) -> float:
        return 1.0 if self.won and self._score <= 0 else self._score

    @property
    def outcome(self) -> Outcome:
        return self._outcome
