"""The thesis's binary attributes of one sprite on one transition, packed into a row of bytes.

A *variable* is the number of a bit in that row, lowest bit first. It means the same in every game and
at every row width, which is how models of different games are matched by name.

====== ==========================================================================
byte   bits
====== ==========================================================================
0      outputs: moved up, left, down, right; alive
1      inputs: had moved up, left, down, right; the constant; facing forward
2      inputs: the action, one-hot. An environment's further actions share a bit
3      inputs: the edge is on, above, left of, below, right of the sprite
4 + k  inputs: class k is in those five places. The top bit is an output: spawned k
====== ==========================================================================
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Frame, Transition
from spritewise.frames.frame import CLASS, ID, X, Y
from spritewise.jit import jit
from spritewise.learning.base import class_name

Packed = NDArray[np.uint8]
"""Shape (n, width): one row of bytes for each sprite. Missing bytes on the right count as 0."""

UP, LEFT, DOWN, RIGHT, ALIVE = range(5)
BASIC_OUTPUTS = 5
_FATE, _SELF, _ACTION, _EDGE, _FIRST_CLASS = range(5)
_CONSTANT_BIT, _FACING_BIT, _SPAWN_BIT = 4, 5, 7
CONSTANT = 8 * _SELF + _CONSTANT_BIT

_DIRECTIONS = ("up", "left", "down", "right")
_PLACES = ("here", "above", "to the left", "below", "to the right")
_PLACE_STEPS = ((0, 0), (0, -1), (-1, 0), (0, 1), (1, 0))


def spawn_variable(number: int) -> int:
    return 8 * (_FIRST_CLASS + number) + _SPAWN_BIT


def spawned_class(variable: int) -> int:
    return variable // 8 - _FIRST_CLASS


def is_output(variable: int) -> bool:
    return 0 <= variable < BASIC_OUTPUTS or (variable % 8 == _SPAWN_BIT and spawned_class(variable) >= 0)


def only_inputs(rows: Packed) -> Packed:
    inputs = rows & np.uint8(~(1 << _SPAWN_BIT) & 0xFF)
    inputs[:, _FATE] = 0
    return inputs


def describe(variable: int, names: Mapping[int, str]) -> str:
    """A variable in words. A bit that stands for nothing raises IndexError."""
    byte, bit = divmod(variable, 8)
    if byte == _FATE:
        return (*(f"moves {way}" for way in _DIRECTIONS), "survives")[bit]
    if byte == _SELF:
        return (*(f"just moved {way}" for way in _DIRECTIONS), "always", "facing forward")[bit]
    if byte == _ACTION:
        return (*(f"action {action.name}" for action in Action), "a further action")[bit]
    other = "edge" if byte == _EDGE else class_name(byte - _FIRST_CLASS, names)
    return f"spawns {other}" if is_output(variable) else f"{other} {_PLACES[bit]}"


def looking_cell(frame: Frame, sprite: NDArray[np.int32]) -> tuple[int, int]:
    """The bottom-right cell of those that a sprite overlaps, kept inside the grid."""
    return _looking_cell(int(sprite[X]), int(sprite[Y]), frame.block, frame.columns, frame.rows)


def set_action(inputs: Packed, frame: Frame, action: Action) -> None:
    """Make rows of ``frame`` those of another action, in place."""
    forward = action.step == tuple(frame.facing) != (0, 0)
    inputs[:, _ACTION] = 1 << min(action, len(Action))
    inputs[:, _SELF] = inputs[:, _SELF] & np.uint8((1 << _FACING_BIT) - 1) | np.uint8(forward << _FACING_BIT)


class RowEncoder:
    """Follows an episode and turns it into rows.

    With ``noise``, each movement flag flips with that probability, both as the output of one row and as
    the input of the next.
    """

    def __init__(self, noise: float = 0.0, seed: int = 0) -> None:
        self._noise = noise
        self._random = np.random.default_rng(seed)
        self._moved = np.zeros(0, np.uint8)

    def begin(self, frame: Frame) -> None:
        self._moved = np.zeros(len(frame.sprites), np.uint8)

    def inputs(self, frame: Frame, action: Action, classes: int = 0) -> Packed:
        """A row for each sprite of the newest frame, outputs 0, with room for at least ``classes``."""
        sprites = np.array(frame.sprites, np.int32, order="C")
        classes = max(classes, int(sprites[:, CLASS].max(initial=-1)) + 1)
        rows = np.zeros((len(sprites), _FIRST_CLASS + classes), np.uint8)
        _mark_contacts(rows, sprites, frame.block, frame.columns, frame.rows)
        rows[:, _SELF] = self._moved | np.uint8(1 << _CONSTANT_BIT)
        set_action(rows, frame, action)
        return rows

    def follow(self, transition: Transition) -> Packed:
        """Move on to ``transition.after``, and return the whole rows of the sprites of ``before``."""
        before, after = (
            np.array(f.sprites, np.int32, order="C") for f in (transition.before, transition.after)
        )
        rows = self.inputs(transition.before, transition.action, int(after[:, CLASS].max(initial=-1)) + 1)
        flips = np.zeros(len(rows), np.uint8)
        if self._noise:
            flips = np.packbits(self._random.random((len(rows), 4)) < self._noise, 1, "little").ravel()
        self._moved = _mark_outputs(rows, before, after, flips, transition.before.block)
        return rows


@jit("UniTuple(i8, 2)(i8, i8, i8, i8, i8)")
def _looking_cell(x: int, y: int, block: int, columns: int, lines: int) -> tuple[int, int]:
    return min(max(-(-x // block), 0), columns - 1), min(max(-(-y // block), 0), lines - 1)


@jit("void(u1[:, ::1], i4[:, ::1], i8, i8, i8)")
def _mark_contacts(rows: Packed, sprites: NDArray[np.int32], block: int, columns: int, lines: int) -> None:
    # One cell of border all round holds the edge.
    present = np.zeros((columns + 2, lines + 2, rows.shape[1]), np.uint8)
    present[:, :, _EDGE] = 1
    present[1:-1, 1:-1, _EDGE] = 0
    for i in range(len(sprites)):
        x, y = sprites[i, X], sprites[i, Y]
        for column in range(max(x // block, 0), min(-(-x // block) + 1, columns)):
            for line in range(max(y // block, 0), min(-(-y // block) + 1, lines)):
                present[column + 1, line + 1, _FIRST_CLASS + sprites[i, CLASS]] = 1
    for i in range(len(sprites)):
        column, line = _looking_cell(sprites[i, X], sprites[i, Y], block, columns, lines)
        for place, (dx, dy) in enumerate(_PLACE_STEPS):
            for byte in range(_EDGE, rows.shape[1]):
                rows[i, byte] |= present[column + 1 + dx, line + 1 + dy, byte] << place
        rows[i, _FIRST_CLASS + sprites[i, CLASS]] = 0


@jit("u1[::1](u1[:, ::1], i4[:, ::1], i4[:, ::1], u1[::1], i8)")
def _mark_outputs(
    rows: Packed, before: NDArray[np.int32], after: NDArray[np.int32], flips: NDArray[np.uint8], block: int
) -> NDArray[np.uint8]:
    """Fill in the outputs, and return the movement flags of each sprite of ``after``."""
    moved = np.zeros(len(after), np.uint8)
    row_of = np.full(len(after), -1)
    j = 0
    for i in range(len(before)):
        while j < len(after) and after[j, ID] < before[i, ID]:
            j += 1
        if j < len(after) and after[j, ID] == before[i, ID]:
            dx, dy = after[j, X] - before[i, X], after[j, Y] - before[i, Y]
            moved[j] = ((dy < 0) << UP | (dx < 0) << LEFT | (dy > 0) << DOWN | (dx > 0) << RIGHT) ^ flips[i]
            rows[i, _FATE] = moved[j] | 1 << ALIVE
            row_of[j] = i
    for born in range(len(after)):
        if row_of[born] < 0:
            left, top = after[born, X] // block * block, after[born, Y] // block * block
            for j in range(len(after)):
                if row_of[j] >= 0 and abs(after[j, X] - left) < block and abs(after[j, Y] - top) < block:
                    rows[row_of[j], _FIRST_CLASS + after[born, CLASS]] |= 1 << _SPAWN_BIT
    return moved
