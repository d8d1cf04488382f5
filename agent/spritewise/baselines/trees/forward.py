"""Every tree in one array, and the next state assembled from them, compiled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spritewise.baselines.trees.attributes import (
    ATTRIBUTES,
    DESTROYED,
    DX,
    DY,
    GONE,
    HISTORY,
    S_CLASS,
    S_DX,
    S_DY,
    S_STILL,
    S_X,
    S_Y,
    TARGETS,
    Ints,
    describe,
    describe_all,
    nearest_cell,
    stamp,
)
from spritewise.baselines.trees.outcomes import Outcomes
from spritewise.baselines.trees.tree import COLUMN, LABEL, LEAF, VALUE, Tree, walk
from spritewise.frames import Outcome
from spritewise.jit import jit

_NO_CHANGE = 0
"""The root of the tree that always says 0."""
_PLAYING, _LOST = int(Outcome.PLAYING), int(Outcome.LOST)
# Columns of a step of a rollout.
_COLUMN, _ROW, _GAIN, _OUTCOME = range(4)


@dataclass(frozen=True)
class Rollouts:
    """What the model expects of some plans. Steps after an ending repeat its cell and outcome, and gain 0."""

    cells: NDArray[np.int64]
    """Shape (plans, steps, 2): the avatar's (column, row) after each step. It may be off the grid."""
    gains: NDArray[np.float64]
    """Shape (plans, steps): the change of score."""
    outcomes: NDArray[np.int64]
    """Shape (plans, steps): values of Outcome. Losing the avatar without a win counts as a loss."""


class Forest:
    """Nothing predicts new sprites, and a class without trees does not change."""

    def __init__(self, trees: Mapping[int, Sequence[Tree]], outcomes: Outcomes) -> None:
        parts = [Tree.constant(0), outcomes.score_tree, outcomes.ending_tree]
        parts += [tree for three in trees.values() for tree in three]
        starts = np.cumsum([0, *(len(tree.nodes) for tree in parts)])[:-1]
        self._nodes = np.concatenate([tree.nodes for tree in parts])
        self._outcome_roots = starts[1:3].astype(np.int32)
        roots = starts[3:].reshape(-1, TARGETS)
        idle = (self._nodes[roots, COLUMN] == LEAF) & (self._nodes[roots, LABEL] == 0)
        # The last row serves every class that has no row of its own.
        self._roots = np.zeros((max(trees, default=-1) + 2, TARGETS), np.int32)
        self._roots[list(trees)] = np.where(idle, _NO_CHANGE, roots)
        self._outcomes = outcomes
        self._reach = np.zeros((len(self._roots), len(HISTORY)), np.int32)
        """By class, a size past which no test tells the values of each hidden attribute apart."""
        for kind, three in trees.items():
            nodes = np.concatenate([tree.nodes for tree in three])
            for at, column in enumerate(HISTORY):
                self._reach[kind, at] = np.abs(nodes[nodes[:, COLUMN] == column, VALUE]).max(initial=-1) + 1

    def distinguishable(self, state: Ints) -> Ints:
        """The state, with its hidden attributes cut down to what the trees can tell apart."""
        reach = self._reach[np.minimum(state[:, S_CLASS], len(self._reach) - 1)]
        return np.hstack([state[:, :S_DX], state[:, S_DX:].clip(-reach, reach)])

    def changes(self, classes: Ints, rows: Ints) -> Ints:
        """Shape (n, TARGETS): the prediction for each sprite's row of attributes."""
        if len(classes) != len(rows) or rows.shape[1] < ATTRIBUTES:
            raise ValueError("There must be a row of attributes for each sprite.")
        return _predict(self._nodes, self._roots_of(classes), rows)

    def roll_out(self, state: Ints, avatar: int, grid: Ints, unit: int, plans: Ints) -> Rollouts:
        """Play each row of actions in ``plans`` from ``state``. ``grid`` is empty, and gives the size."""
        if not 0 <= avatar < len(state):
            raise ValueError("A rollout needs an avatar.")
        roots = self._roots_of(state[:, S_CLASS])
        active = roots.max(axis=1) != _NO_CHANGE
        active[avatar] = True
        # Sprites that cannot change are drawn once, and cost nothing after that.
        scenery = grid.copy()
        stamp(scenery, state[~active], unit)
        model = (self._nodes, roots[active], self._outcome_roots, self._outcomes.rules, self._outcomes.gains)
        steps = _roll_out(model, state[active], int(active[:avatar].sum()), scenery, unit, plans)
        return Rollouts(
            steps[..., :_GAIN].astype(np.int64), steps[..., _GAIN], steps[..., _OUTCOME].astype(np.int64)
        )

    def step(self, state: Ints, avatar: int, grid: Ints, unit: int, action: int) -> tuple[float, Outcome]:
        """Make ``state`` the next state. Gives the change of score and the outcome as ``Rollouts`` has it."""
        rows, rules = np.zeros((len(state), ATTRIBUTES), np.int32), self._outcomes.rules
        describe_all(rows, state, grid, avatar, action, unit)
        events = np.zeros((1, rules.shape[1] - 1), np.int32)
        _apply(state, self.changes(state[:, S_CLASS], rows), events)
        outcome = Outcome(_ending(self._nodes, self._outcome_roots[1], rules, events))
        lost = outcome is Outcome.PLAYING and state[avatar, S_CLASS] == GONE
        gain = self._outcomes.gains[walk(self._nodes, self._outcome_roots[0], events, 0)]
        return float(gain), Outcome.LOST if lost else outcome

    def _roots_of(self, classes: Ints) -> Ints:
        return self._roots[np.minimum(classes, len(self._roots) - 1)]


@jit("i4[:, ::1](i4[:, ::1], i4[:, ::1], i4[:, ::1])")
def _predict(nodes: Ints, roots: Ints, rows: Ints) -> Ints:
    changes = np.zeros((len(rows), TARGETS), np.int32)
    for i in range(len(rows)):
        changes[i, DESTROYED] = walk(nodes, roots[i, DESTROYED], rows, i)
        if not changes[i, DESTROYED]:
            changes[i, DX], changes[i, DY] = (
                walk(nodes, roots[i, DX], rows, i),
                walk(nodes, roots[i, DY], rows, i),
            )
    return changes


@jit()
def _apply(state: Ints, changes: Ints, events: Ints) -> None:
    """Make ``state`` the next state, and count what was destroyed in the one row of ``events``."""
    events[:] = 0
    for i in range(len(state)):
        if state[i, S_CLASS] != GONE and changes[i, DESTROYED]:
            if 2 * state[i, S_CLASS] + 1 < events.shape[1]:
                events[0, 2 * state[i, S_CLASS] + 1] += 1
            state[i, S_CLASS] = GONE
        state[i, S_DX], state[i, S_DY] = changes[i, DX], changes[i, DY]
        state[i, S_X] += changes[i, DX]
        state[i, S_Y] += changes[i, DY]
        state[i, S_STILL] = 0 if changes[i, DX] or changes[i, DY] else state[i, S_STILL] + 1


@jit()
def _ending(nodes: Ints, root: int, rules: Ints, events: Ints) -> int:
    for rule in range(len(rules)):
        matches = True
        for event in range(events.shape[1]):
            matches &= events[0, event] >= rules[rule, 1 + event]
        if matches:
            return rules[rule, 0]
    return walk(nodes, root, events, 0)


_MODEL = "Tuple((i4[:, ::1], i4[:, ::1], i4[::1], i4[:, ::1], f8[::1]))"


@jit(f"f8[:, :, ::1]({_MODEL}, i4[:, ::1], i8, i4[:, ::1], i8, i4[:, ::1])")
def _roll_out(
    model: tuple, start: Ints, avatar: int, scenery: Ints, unit: int, plans: Ints
) -> NDArray[np.float64]:
    nodes, roots, outcome_roots, rules, gains = model
    steps = np.zeros((plans.shape[0], plans.shape[1], 4))
    rows = np.zeros((len(start), ATTRIBUTES), np.int32)
    events = np.zeros((1, rules.shape[1] - 1), np.int32)
    for plan in range(len(plans)):
        state, outcome = start.copy(), _PLAYING
        for step in range(plans.shape[1]):
            if outcome == _PLAYING:
                grid = scenery.copy()
                stamp(grid, state, unit)
                for i in range(len(state)):
                    describe(rows, state, i, grid, avatar, plans[plan, step], unit)
                _apply(state, _predict(nodes, roots, rows), events)
                steps[plan, step, _GAIN] = gains[walk(nodes, outcome_roots[0], events, 0)]
                outcome = _ending(nodes, outcome_roots[1], rules, events)
                if outcome == _PLAYING and state[avatar, S_CLASS] == GONE:
                    outcome = _LOST
            steps[plan, step, _COLUMN] = nearest_cell(state[avatar, S_X], unit)
            steps[plan, step, _ROW] = nearest_cell(state[avatar, S_Y], unit)
            steps[plan, step, _OUTCOME] = outcome
    return steps
