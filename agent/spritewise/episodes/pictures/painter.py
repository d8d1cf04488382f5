"""Draws one Frame."""

from PIL import Image

from spritewise.engines.base import Game
from spritewise.episodes.pictures.looks import Looks
from spritewise.frames import Category, Frame
from spritewise.frames.frame import CATEGORY

BACKGROUND = (22, 25, 37)
_LARGEST_CELL = 40
_LAYERS = (
    Category.STATIC,
    Category.PORTAL,
    Category.RESOURCE,
    Category.MOVABLE,
    Category.NPC,
    Category.FROM_AVATAR,
    Category.AVATAR,
)
"""From the bottom up."""


class Painter:
    """Draws the frames of one game within ``width`` by ``height`` pixels, at a whole number to a cell."""

    def __init__(self, game: Game, width: int = 640, height: int = 480) -> None:
        self._looks = Looks(game)
        self._width, self._height = width, height
        self._pictures: dict[tuple[int, int, int], Image.Image | None] = {}

    def cell(self, frame: Frame) -> int:
        return max(1, min(self._width // frame.columns, self._height // frame.rows, _LARGEST_CELL))

    def size(self, frame: Frame) -> tuple[int, int]:
        return frame.columns * self.cell(frame), frame.rows * self.cell(frame)

    def draw(self, frame: Frame) -> Image.Image:
        """An RGB image of ``size(frame)``."""
        cell = self.cell(frame)
        image = Image.new("RGB", self.size(frame), BACKGROUND)
        for layer in _LAYERS:
            for _, number, category, x, y in frame.sprites[frame.sprites[:, CATEGORY] == layer].tolist():
                key = number, category, cell
                if key not in self._pictures:
                    self._pictures[key] = self._looks.picture(*key)
                if (picture := self._pictures[key]) is not None:
                    image.paste(picture, (x * cell // frame.block, y * cell // frame.block), picture)
        return image
