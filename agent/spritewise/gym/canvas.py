"""A picture and its shrunken copy, of which only the cells that change are painted and shrunk again.

The arithmetic is Pillow's, for ``paste`` with a mask and for ``resize`` with a box filter.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.chance import mix
from spritewise.rules.simulator.machine.layout import MAX_SLOTS, NONE
from spritewise.rules.simulator.memory import lazy_zeros
from spritewise.viewing.pictures.painter import Stamp

Words = NDArray[np.int64]
Bytes = NDArray[np.uint8]

# Columns of ``stamps``, and of ``draws``: where its pixels start, and its rectangle.
_PIXELS, _LEFT, _TOP, _WIDTH, _HEIGHT = range(5)
_STRIDE = 5
"""Of a draw, which may be narrower than its stamp."""
# Columns of a filter: the pixels that one is the mean of, and the weight of each.
_FROM, _TO, _WEIGHT = range(3)
_PRECISION = 22


class Canvas(NamedTuple):
    cell: int
    stamps: Words
    ink: Bytes
    """Shape (n, 4): the pixels of all stamps, row by row."""
    draws: Words
    """Stamps at their places, from the bottom up."""
    shown: Words
    """Shape (rows, columns): a hash of the draws that each cell shows."""
    wanted: Words
    ground: Bytes
    picture: Bytes
    narrowed: Bytes
    """The picture at its own height and the result's width."""
    result: Bytes
    across: Words
    down: Words
    """The filter of each column of the result, and of each row."""
    reach_across: Words
    reach_down: Words
    """By column of cells, and by row: the range of the result's pixels that it bears on."""


def shrunk(picture: Image.Image, size: tuple[int, int]) -> tuple[Image.Image, Image.Image]:
    """At the new width, and then at the new height too. Pillow's own order would depend on the sizes."""
    narrowed = picture.resize((size[0], picture.height), Image.Resampling.BOX)
    return narrowed, narrowed.resize(size, Image.Resampling.BOX)


def new_canvas(
    ground: Image.Image, size: tuple[int, int], cell: int, cells: tuple[int, int], stamps: Sequence[Stamp]
) -> Canvas:
    """It starts with no draws. They are cut off outside ``cells``, which is (rows, columns)."""
    starts = np.cumsum([0, *(stamp.picture.width * stamp.picture.height for stamp in stamps)])
    across, down = _box_filter(ground.width, size[0]), _box_filter(ground.height, size[1])
    narrowed, result = shrunk(ground, size)
    return Canvas(
        cell,
        np.array(
            [(at, s.dx, s.dy, *s.picture.size) for at, s in zip(starts, stamps, strict=False)], np.int64
        ),
        np.concatenate([np.asarray(stamp.picture).reshape(-1, 4) for stamp in stamps]),
        lazy_zeros((MAX_SLOTS + 2, _STRIDE + 1), np.int64),
        np.zeros(cells, np.int64),
        np.zeros(cells, np.int64),
        np.array(ground),
        np.array(ground),
        np.array(narrowed),
        np.array(result),
        across,
        down,
        _ranges(across, cell, cells[1]),
        _ranges(down, cell, cells[0]),
    )


def _box_filter(length: int, new_length: int) -> Words:
    """A row for each pixel of the result, rounded at each step as Pillow rounds."""
    scale = length / new_length
    centres = (np.arange(new_length)[:, None] + 0.5) * scale
    places = np.maximum((centres - scale / 2 + 0.5).astype(np.int64), 0) + np.arange(int(scale) + 2)
    offsets = (places - centres + 0.5) * (1 / scale)
    within = places < np.minimum((centres + scale / 2 + 0.5).astype(np.int64), length)
    taken = within & (offsets > -0.5) & (offsets <= 0.5)
    first, count = places[:, 0] + taken.argmax(axis=1), taken.sum(axis=1)
    weights = (0.5 + 2**_PRECISION / np.maximum(count, 1)).astype(np.int64)
    return np.column_stack([first, first + count, weights])


def _ranges(box: Words, cell: int, cells: int) -> Words:
    edges = np.arange(cells) * cell
    return np.column_stack(
        [np.searchsorted(box[:, _TO], edges, "right"), np.searchsorted(box[:, _FROM], edges + cell)]
    )


@kernel
def add_draw(c: Canvas, at: int, stamp: int, left: int, top: int, width: int) -> None:
    """Make the ``at``-th draw a stamp for a cell with that corner, cut to ``width`` unless that is NONE."""
    draws, stamps = c.draws, c.stamps
    draws[at, _PIXELS], draws[at, _STRIDE] = stamps[stamp, _PIXELS], stamps[stamp, _WIDTH]
    draws[at, _LEFT], draws[at, _TOP] = left + stamps[stamp, _LEFT], top + stamps[stamp, _TOP]
    draws[at, _WIDTH] = stamps[stamp, _WIDTH] if width == NONE else width
    draws[at, _HEIGHT] = stamps[stamp, _HEIGHT]


@kernel
def _blend(c: Canvas, d: int, row: int, column: int) -> None:
    """Paint the part of a draw that lies in a cell."""
    left, top, picture = c.draws[d, _LEFT], c.draws[d, _TOP], c.picture
    right = min(left + c.draws[d, _WIDTH], (column + 1) * c.cell)
    for y in range(max(top, row * c.cell), min(top + c.draws[d, _HEIGHT], (row + 1) * c.cell)):
        line = c.draws[d, _PIXELS] + (y - top) * c.draws[d, _STRIDE] - left
        for x in range(max(left, column * c.cell), right):
            alpha = np.int64(c.ink[line + x, 3])
            for band in range(3 if alpha else 0):
                total = (
                    np.int64(picture[y, x, band]) * (255 - alpha)
                    + np.int64(c.ink[line + x, band]) * alpha
                    + 128
                )
                picture[y, x, band] = (total >> 8) + total >> 8


@kernel
def _visit(c: Canvas, count: int, painting: bool) -> None:
    """Add each draw to the hashes of the cells that it covers, or paint it in those that have changed."""
    rows, columns = c.shown.shape
    per_cell = (1 << 40) // c.cell + 1
    for d in range(count):
        left, top, width = c.draws[d, _LEFT], c.draws[d, _TOP], c.draws[d, _WIDTH]
        right, bottom = min(left + width, columns * c.cell), min(top + c.draws[d, _HEIGHT], rows * c.cell)
        if right <= max(left, 0) or bottom <= max(top, 0):
            continue
        mark = 0 if painting else mix((c.draws[d, _PIXELS] << 20) + width) + (left << 32) + top
        for row in range(max(top, 0) * per_cell >> 40, ((bottom - 1) * per_cell >> 40) + 1):
            for column in range(max(left, 0) * per_cell >> 40, ((right - 1) * per_cell >> 40) + 1):
                if not painting:
                    c.wanted[row, column] = mix(c.wanted[row, column] + mark)
                elif c.wanted[row, column] != c.shown[row, column]:
                    _blend(c, d, row, column)


@kernel
def _mean(total: int, weight: int) -> int:
    return min(total * weight + (1 << _PRECISION - 1) >> _PRECISION, 255)


@kernel
def _shrink(c: Canvas, row: int, column: int) -> None:
    """Bring the result up to date with a cell. Pixels that a later cell shares are done again with that."""
    for x in range(c.reach_across[column, 0], c.reach_across[column, 1]):
        for y in range(row * c.cell, (row + 1) * c.cell):
            for band in range(3):
                total = 0
                for source in range(c.across[x, _FROM], c.across[x, _TO]):
                    total += c.picture[y, source, band]
                c.narrowed[y, x, band] = _mean(total, c.across[x, _WEIGHT])
        for y in range(c.reach_down[row, 0], c.reach_down[row, 1]):
            for band in range(3):
                total = 0
                for source in range(c.down[y, _FROM], c.down[y, _TO]):
                    total += c.narrowed[source, x, band]
                c.result[y, x, band] = _mean(total, c.down[y, _WEIGHT])


@kernel
def repaint(c: Canvas, count: int) -> None:
    """Make ``result`` show the first ``count`` draws."""
    rows, columns = c.shown.shape
    _visit(c, count, False)
    for row in range(rows):
        for column in range(columns):
            for y in range(row * c.cell, (row + (c.wanted[row, column] != c.shown[row, column])) * c.cell):
                for x in range(column * c.cell, (column + 1) * c.cell):
                    for band in range(3):
                        c.picture[y, x, band] = c.ground[y, x, band]
    _visit(c, count, True)
    for row in range(rows):
        for column in range(columns):
            if c.wanted[row, column] != c.shown[row, column]:
                _shrink(c, row, column)
            c.shown[row, column], c.wanted[row, column] = c.wanted[row, column], 0
