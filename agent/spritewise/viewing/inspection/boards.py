"""An episode's pictures, as the painter draws them, cut into cells so that each look is stored once."""

import base64
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spritewise.engines.base import Game
from spritewise.errors import SpritewiseError
from spritewise.frames import Category, Frame
from spritewise.frames.frame import CATEGORY
from spritewise.viewing.pictures.painter import BACKGROUND, Painter
from spritewise.viewing.pictures.styles import NamesOnly

_WIDTH, _HEIGHT, _LARGEST_CELL = 900, 640, 56
_MOST_PIXELS = 16_000_000
"""Of all the tiles. Phones refuse a larger image."""
_MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Boards:
    cell: int
    """A tile's side in pixels."""
    sheet: str
    """A PNG of the tiles, row by row, as a data address."""
    changes: NDArray[np.int32]
    """Shape (n, 3), in order: a frame's number, a cell in reading order, and its tile from then on."""


def boards_of(game: Game | NamesOnly, frames: Sequence[Frame], level: int | None) -> Boards:
    """The cells get smaller if there would be too many tiles, as there are when much moves smoothly."""
    block, columns, rows = shape = frames[0].block, frames[0].columns, frames[0].rows
    if min(shape) < 1 or columns * rows > _MOST_CELLS:
        raise SpritewiseError(f"A board of {columns} by {rows} cells of {block} pixels cannot be drawn.")
    if any((frame.block, frame.columns, frame.rows) != shape for frame in frames):
        raise SpritewiseError("The trace's frames differ in size, so they are not of one episode.")
    largest = _LARGEST_CELL
    while True:
        painter = Painter(game, _WIDTH, _HEIGHT, largest)
        cell = painter.cell(frames[0])
        if boards := _cut((painter.draw(_drawable(frame), level) for frame in frames), cell):
            return boards
        largest = cell // 2


def _cut(pictures: Iterable[Image.Image], cell: int) -> Boards | None:
    """None if the tiles are too many. At one pixel to a cell, any number will do."""
    tiles: dict[bytes, int] = {}
    changes, earlier = [], None
    for at, picture in enumerate(pictures):
        rows, columns = picture.height // cell, picture.width // cell
        pixels = np.asarray(picture).reshape(rows, cell, columns, cell * 3)
        changed = np.ones((rows, columns)) if earlier is None else (pixels != earlier).any(axis=1).any(axis=2)
        for row, column in np.argwhere(changed).tolist():
            tile = tiles.setdefault(pixels[row, :, column].tobytes(), len(tiles))
            changes.append((at, row * columns + column, tile))
        if cell > 1 and len(tiles) * cell**2 > _MOST_PIXELS:
            return None
        earlier = pixels
    side = math.isqrt(len(tiles) - 1) + 1
    sheet = np.frombuffer(b"".join(tiles).ljust(3 * (side * cell) ** 2, b"\0"), np.uint8)
    sheet = sheet.reshape(side, side, cell, cell, 3).swapaxes(1, 2).reshape(side * cell, side * cell, 3)
    return Boards(cell, _address(Image.fromarray(sheet)), np.array(changes, np.int32))


def icons_of(game: Game | NamesOnly, categories: dict[int, int]) -> dict[int, str | None]:
    """For each class, given with its category, a picture as a data address. None if it is invisible."""
    painter, icons = Painter(game), {}
    for kind, category in categories.items():
        sprites = np.array([[0, kind, category, 0, 0]], np.int32)
        picture = painter.draw(_drawable(Frame(0, 1, 1, 1, sprites)))
        icons[kind] = _address(picture) if (np.asarray(picture) != BACKGROUND).any() else None
    return icons


def _drawable(frame: Frame) -> Frame:
    """A trace that was made by hand may have categories that the framework lacks."""
    categories = frame.sprites[:, CATEGORY]
    unknown = (categories < 0) | (categories >= len(Category))
    if not unknown.any():
        return frame
    sprites = frame.sprites.copy()
    sprites[unknown, CATEGORY] = Category.MOVABLE
    return replace(frame, sprites=sprites)


def _address(picture: Image.Image) -> str:
    content = io.BytesIO()
    picture.save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
