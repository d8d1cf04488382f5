"""The paper's attributes of a sprite, and the running state that they are read from.

Lengths are pixels at the block size of the first level seen, the *unit*, so that one set of trees
serves levels of every block size.

The paper does not define its "reference vector", so that is left out. The player's is taken to be the
signed offset to the avatar.
"""

import numpy as np
from numpy.typing import NDArray

from spritewise.baselines.steps import rescale
from spritewise.frames import Action, Category, Frame, Transition
from spritewise.frames.frame import CATEGORY, CLASS, ID, X
from spritewise.jit import jit

Ints = NDArray[np.int32]

# Columns of a state, which has one row for each sprite. A destroyed sprite's class is GONE.
S_CLASS, S_X, S_Y, S_DX, S_DY, S_STILL = range(6)
GONE = -1

# Columns of a row of attributes. Those from ACTION on are categories, not amounts.
ATTRIBUTE_NAMES = (
    *("x", "y", "column", "row", "last dx", "last dy", "ticks unchanged"),
    *("x distance to avatar", "y distance to avatar", "x offset to avatar", "y offset to avatar"),
    *("action", "left neighbour", "right neighbour", "upper neighbour", "lower neighbour"),
)
ATTRIBUTES = len(ATTRIBUTE_NAMES)
DISTANCE, OFFSET, ACTION, NEIGHBOURS = 7, 9, 11, 12
HISTORY = (4, 5, 6)
"""The attributes that one frame does not show."""
# A neighbour is a class number (the highest in the cell), or one of these.
EMPTY, OUTSIDE = -1, -2
_NEIGHBOUR_STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))

# The targets, which follow the attributes in a training row.
DX, DY, DESTROYED = range(3)
TARGETS = 3


class Tracker:
    """Follows an episode, keeping each sprite's last move and how long ago it last changed."""

    def __init__(self) -> None:
        self.unit = 0
        """0 until a frame has been seen."""
        self._history = np.zeros((0, 3), np.int32)
        """The last move in the level's own pixels, and the ticks since a change."""

    def begin(self, frame: Frame) -> None:
        self._history = np.zeros((len(frame.sprites), 3), np.int32)

    def scene(self, frame: Frame) -> tuple[Ints, int]:
        """The state of the newest frame, and the avatar's row in it, or -1."""
        unit = self.unit or frame.block
        state = np.empty((len(frame.sprites), 6), np.int32)
        state[:, S_CLASS] = frame.sprites[:, CLASS]
        state[:, S_X:S_DX] = (frame.sprites[:, X:].astype(np.int64) * unit + frame.block // 2) // frame.block
        state[:, S_DX:S_STILL] = rescale_all(self._history[:, :2], frame.block, unit)
        state[:, S_STILL] = self._history[:, 2]
        avatars = np.flatnonzero(frame.sprites[:, CATEGORY] == Category.AVATAR)
        return state, int(avatars[-1]) if len(avatars) else -1

    def attributes(self, frame: Frame, action: Action) -> Ints:
        """Shape (n, ATTRIBUTES + TARGETS): a row for each sprite of the newest frame, targets 0."""
        state, avatar = self.scene(frame)
        rows = np.zeros((len(state), ATTRIBUTES + TARGETS), np.int32)
        describe_all(rows, state, empty_grid(frame), avatar, int(action), self.unit or frame.block)
        return rows

    def training_rows(self, transition: Transition) -> Ints:
        """The attributes and targets of each sprite of the newest frame, which is ``transition.before``."""
        self.unit = self.unit or transition.before.block
        alive, moves = transition.fates()
        rows = self.attributes(transition.before, transition.action)
        rows[:, ATTRIBUTES : ATTRIBUTES + DESTROYED] = rescale_all(moves, transition.before.block, self.unit)
        rows[:, ATTRIBUTES + DESTROYED] = ~alive
        return rows

    def follow(self, transition: Transition) -> None:
        alive, moves = transition.fates()
        still = np.where(moves[:, 0] | moves[:, 1], 0, self._history[:, 2] + 1)
        survivors = np.searchsorted(transition.after.sprites[:, ID], transition.before.sprites[alive, ID])
        self.begin(transition.after)
        self._history[survivors, :2] = moves[alive]
        self._history[survivors, 2] = still[alive]


def rescale_all(steps: Ints, block: int, new_block: int) -> Ints:
    if block == new_block:
        return steps
    scaled, moving = np.zeros_like(steps), steps != 0
    lengths = steps[moving].tolist()
    known = {length: rescale(length, block, new_block) for length in set(lengths)}
    scaled[moving] = [known[length] for length in lengths]
    return scaled


def empty_grid(frame: Frame) -> Ints:
    """Shape (columns, rows)."""
    return np.full((frame.columns, frame.rows), EMPTY, np.int32)


@jit(inline="always")
def nearest_cell(pixels: int, unit: int) -> int:
    return (pixels + unit // 2) // unit


@jit("void(i4[:, ::1], i4[:, ::1], i8)")
def stamp(grid: Ints, state: Ints, unit: int) -> None:
    """Write each sprite's class into its nearest cell, unless a higher class number is there."""
    for i in range(len(state)):
        column, row = nearest_cell(state[i, S_X], unit), nearest_cell(state[i, S_Y], unit)
        if 0 <= column < grid.shape[0] and 0 <= row < grid.shape[1]:
            grid[column, row] = max(grid[column, row], state[i, S_CLASS])


@jit(inline="always")
def describe(rows: Ints, state: Ints, i: int, grid: Ints, avatar: int, action: int, unit: int) -> None:
    """Write sprite i's attributes into row i."""
    for axis in range(2):
        position = state[i, S_X + axis]
        offset = state[avatar, S_X + axis] - position if avatar >= 0 else 0
        rows[i, axis] = position
        rows[i, 2 + axis] = nearest_cell(position, unit)
        rows[i, 4 + axis] = state[i, S_DX + axis]
        rows[i, DISTANCE + axis] = abs(offset)
        rows[i, OFFSET + axis] = offset
    rows[i, 6] = state[i, S_STILL]
    rows[i, ACTION] = action
    for side, (dx, dy) in enumerate(_NEIGHBOUR_STEPS):
        column, row = rows[i, 2] + dx, rows[i, 3] + dy
        inside = 0 <= column < grid.shape[0] and 0 <= row < grid.shape[1]
        rows[i, NEIGHBOURS + side] = grid[column, row] if inside else OUTSIDE


@jit("void(i4[:, ::1], i4[:, ::1], i4[:, ::1], i8, i8, i8)")
def describe_all(rows: Ints, state: Ints, grid: Ints, avatar: int, action: int, unit: int) -> None:
    stamp(grid, state, unit)
    for i in range(len(state)):
        describe(rows, state, i, grid, avatar, action, unit)
