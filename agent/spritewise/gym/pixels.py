"""Draws a batch's games as pictures, inside the compiled call that steps them."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spritewise.engines.base import Game
from spritewise.frames import Action, Category, Frame
from spritewise.frames.frame import CATEGORY, CLASS, LAST_TICK, SPRITE_COLUMNS, X, Y
from spritewise.gym.canvas import Canvas, add_draw, new_canvas, repaint, shrunk
from spritewise.rules.simulator.kernel import copy_bytes, kernel, threaded
from spritewise.rules.simulator.machine.layout import MAX_SLOTS, NONE, Machine
from spritewise.rules.simulator.machine.pasts import Rows
from spritewise.rules.simulator.machine.reports import FACING, HEALTH, PEAK, read_shown
from spritewise.rules.simulator.machine.scenes import is_unseen
from spritewise.rules.simulator.memory import lazy_zeros
from spritewise.rules.simulator.orders import END_GAME, FINE, FIRST_GAME, SKIPPED, Bytes, Words, carry_out
from spritewise.rules.simulator.world import World
from spritewise.viewing.pictures.painter import BACKGROUND, Painter, Stamp

# How a class of some category looks when it faces some way. Its poses are consecutive stamps.
_FIRST_STAMP, _POSES, _DEPTH, _AUTOTILING, _FRAME_TICKS = range(5)
_EMPTY_BAR, _FULL_BAR = range(2)
"""The first stamps."""


class _Scene(NamedTuple):
    looks: NDArray[np.int64]
    """Shape (classes, categories, facings, 5)."""
    rows: Rows
    """Room for ``Frame.sprites``."""
    tiled: Words
    """By cell, the mask of the autotiling classes that fill it."""
    starts: Words
    """By depth, where its next draw goes."""
    canvas: Canvas


@kernel
def _cell_at(m: Machine, x: int, y: int) -> int:
    """The cell that a sprite there fills, or NONE."""
    column, row = x * m.per_block >> 40, y * m.per_block >> 40
    fills = 0 <= x < m.width and 0 <= y < m.height and x == column * m.block and y == row * m.block
    return row * m.columns + column if fills else NONE


@kernel
def _has_tile(m: Machine, scene: _Scene, strays: int, kind: int, x: int, y: int) -> bool:
    """``strays`` counts the autotiling sprites that fill no cell, whose rows ``m.joined`` lists."""
    cell = _cell_at(m, x, y)
    if cell != NONE:
        return scene.tiled[cell] >> kind & 1 != 0
    for k in range(strays):
        n = m.joined[k]
        if scene.rows[n, CLASS] == kind and scene.rows[n, X] == x and scene.rows[n, Y] == y:
            return True
    return False


@kernel
def _list_draws(m: Machine, scene: _Scene, facing: int) -> int:
    """List the sprites as ``Painter`` draws them, from the bottom up. Gives their number."""
    rows, looks, starts, canvas = scene.rows, scene.looks, scene.starts, scene.canvas
    count, strays = read_shown(m, rows), 0
    for cell in range(m.columns * m.rows):
        scene.tiled[cell] = 0
    for depth in range(len(starts)):
        starts[depth] = 0
    for n in range(count):
        kind, category = rows[n, CLASS], rows[n, CATEGORY]
        starts[looks[kind, category, facing, _DEPTH] + 1] += looks[kind, category, facing, _POSES] > 0
        if looks[kind, category, facing, _AUTOTILING]:
            cell = _cell_at(m, rows[n, X], rows[n, Y])
            if cell == NONE:
                m.joined[strays] = n
                strays += 1
            else:
                scene.tiled[cell] |= 1 << kind
    for depth in range(1, len(starts)):
        starts[depth] += starts[depth - 1]
    for n in range(count):
        kind, category, x, y, pose = rows[n, CLASS], rows[n, CATEGORY], rows[n, X], rows[n, Y], 0
        poses, depth = looks[kind, category, facing, _POSES], looks[kind, category, facing, _DEPTH]
        if not poses:
            continue
        if looks[kind, category, facing, _AUTOTILING]:
            for side in range(4):
                shift = (2 * (side & 1) - 1) * m.block
                pose |= (
                    _has_tile(m, scene, strays, kind, x + shift * (side < 2), y + shift * (side > 1)) << side
                )
        elif looks[kind, category, facing, _FRAME_TICKS]:
            pose = m.tick // looks[kind, category, facing, _FRAME_TICKS]
        stamp = looks[kind, category, facing, _FIRST_STAMP] + (pose if pose < poses else pose % poses)
        add_draw(canvas, starts[depth], stamp, x * canvas.cell // m.block, y * canvas.cell // m.block, NONE)
        starts[depth] += 1
    return starts[len(starts) - 1]


@kernel
def _add_health_bar(m: Machine, canvas: Canvas, count: int, health: int, peak: int) -> int:
    if peak <= 0 or is_unseen(m, m.avatar):
        return count
    s, cell = m.sprites[m.avatar], canvas.cell
    left, top = s.x * cell // m.block, s.y * cell // m.block
    add_draw(canvas, count, _EMPTY_BAR, left, top, NONE)
    add_draw(canvas, count + 1, _FULL_BAR, left, top, (cell - 1) * min(health, peak) // peak + 1)
    return count + 1 + (health > 0)


@threaded
def _run_to_pixels(m: Machine, job: Words, table: Words, states: Words, out: Bytes, scene: _Scene) -> int:
    for game in range(job[FIRST_GAME], job[END_GAME]):
        result = carry_out(m, job, table, states, game)
        if result == FINE:
            count = _list_draws(m, scene, table[game, FACING])
            repaint(
                scene.canvas, _add_health_bar(m, scene.canvas, count, table[game, HEALTH], table[game, PEAK])
            )
            copy_bytes(out, game * scene.canvas.result.size, scene.canvas.result)
        elif result != SKIPPED:
            return result
    return FINE


class PixelDrawing:
    """Gives the pictures of ``Painter`` on a board of (columns, rows), stretched to (width, height)."""

    def __init__(self, game: Game, board: tuple[int, int], size: tuple[int, int]) -> None:
        self._game, self._size = game, size
        # Cells are a little larger than they end up, so that pictures only shrink.
        self._cell = max(-(-side // cells) for side, cells in zip(size, board, strict=True))
        self._whole = board[0] * self._cell, board[1] * self._cell
        self._tables: tuple[NDArray[np.int64], list[Stamp]] | None = None

    def __deepcopy__(self, _: object) -> "PixelDrawing":
        return self

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_painter"} | {"_tables": None}

    def of_frame(self, frame: Frame, level: int) -> Bytes:
        """For an engine that gives only frames. A level below 0 is none of the game's."""
        drawn = self._painter.draw(frame, None if level < 0 else level)
        return np.array(shrunk(self._on_board(drawn), self._size)[1])

    def prepare(self, world: World, level: int) -> tuple[Any, Any]:
        looks, stamps = self._tables = self._tables or self._tabulate(world)
        first = world.frame()
        ground = self._on_board(self._painter.ground(first, None if level < 0 else level))
        canvas = new_canvas(ground, self._size, self._cell, (first.rows, first.columns), stamps)
        rows, tiled = (
            lazy_zeros((MAX_SLOTS, SPRITE_COLUMNS), np.int32),
            np.zeros(first.rows * first.columns, np.int64),
        )
        return _run_to_pixels, _Scene(
            looks, rows, tiled, np.zeros(looks[..., _DEPTH].max() + 2, np.int64), canvas
        )

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self._game, *self._whole, self._cell)

    def _on_board(self, drawn: Image.Image) -> Image.Image:
        board = Image.new("RGB", self._whole, BACKGROUND)
        board.paste(drawn)
        return board

    def _tabulate(self, world: World) -> tuple[NDArray[np.int64], list[Stamp]]:
        """Every look that a sprite of these rules can have."""
        painter, traits = self._painter, world.program.traits
        sorts = {
            (kind, category)
            for kind, each in enumerate(traits)
            if not each.hidden
            for category in (each.category, min(each.category, Category.FROM_AVATAR))
        }
        depths = sorted({painter.depth(sort) for sort in sorts})
        looks = np.zeros((len(traits), len(Category), len(Action), 5), np.int64)
        stamps = painter.health_bars(self._cell)
        for kind, category in sorted(sorts):
            style, depth = painter.style(kind), depths.index(painter.depth((kind, category)))
            # The first facing stands for all, unless the class is the avatar's.
            for facing in Action if category is Category.AVATAR else (Action.NIL,):
                poses = painter.poses(kind, category, self._cell, facing.step)
                looks[kind, category, facing:] = (
                    len(stamps),
                    len(poses),
                    depth,
                    style.autotiling,
                    min(style.frame_ticks, LAST_TICK + 1),
                )
                stamps += poses
        return looks, stamps
