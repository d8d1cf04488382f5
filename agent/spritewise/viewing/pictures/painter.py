"""Draws one Frame."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from spritewise.engines.base import Game
from spritewise.frames import Action, Category, Edition, Frame
from spritewise.frames.frame import CLASS, PLACES, X, Y
from spritewise.viewing.pictures.images import ClassImages, Pose
from spritewise.viewing.pictures.styles import NamesOnly, Style

BACKGROUND = (22, 25, 37)
HEALTH = (239, 83, 80)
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
_SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))
"""The neighbours that set each bit of a tile's number, from the lowest."""
_DIRECTIONS = {action.step: action.name for action in Action if any(action.step)}


class Stamp(NamedTuple):
    picture: Image.Image
    """RGBA."""
    dx: int = 0
    dy: int = 0
    """From the corner of a sprite's cell to that of its picture."""


class Painter:
    """Draws the frames of one game within ``width`` by ``height`` pixels, at a whole number to a cell."""

    def __init__(
        self, game: Game | NamesOnly, width: int = 640, height: int = 480, largest_cell: int = 40
    ) -> None:
        self._images = ClassImages(game)
        self._in_declared_order = game.framework is Edition.Y2021 and self._images.has_images
        self._width, self._height, self._largest_cell = width, height, largest_cell
        self._grounds: dict[tuple[int | None, int, int], Image.Image] = {}
        self._poses: dict[tuple[int, int, int, str], list[Stamp]] = {}

    def cell(self, frame: Frame) -> int:
        return max(1, min(self._width // frame.columns, self._height // frame.rows, self._largest_cell))

    def size(self, frame: Frame) -> tuple[int, int]:
        return frame.columns * self.cell(frame), frame.rows * self.cell(frame)

    def draw(self, frame: Frame, level: int | None = None) -> Image.Image:
        """An RGB image of ``size(frame)``. Given the ``level``, its hidden floors are drawn too."""
        image = self.ground(frame, level).copy()
        self._paint(image, frame, [row for row in frame.sprites[:, CLASS:].tolist() if row[0] not in PLACES])
        if frame.framework is Edition.ENVIRONMENT and any(frame.facing) and frame.avatar is not None:
            # Such an avatar may turn on the spot, and its glyph looks the same every way.
            cell, (dx, dy) = self.cell(frame), frame.facing
            centre = (frame.avatar[X:] / frame.block + 0.5 + (0.45 * dx, 0.45 * dy)) * cell
            turn = {(0, -1): 0, (-1, 0): 90, (0, 1): 180, (1, 0): 270}[frame.facing]
            ImageDraw.Draw(image).regular_polygon((*centre.tolist(), max(1, cell / 6)), 3, turn, "white")
        if frame.max_health > 0 and frame.avatar is not None:
            cell = self.cell(frame)
            left, top = (int(frame.avatar[axis]) * cell // frame.block for axis in (X, Y))
            empty, full = (stamp.picture for stamp in self.health_bars(cell))
            image.paste(empty, (left, top))
            if frame.health > 0:
                filled = (cell - 1) * min(frame.health, frame.max_health) // frame.max_health
                image.paste(full.crop((0, 0, filled + 1, full.height)), (left, top))
        return image

    def ground(self, frame: Frame, level: int | None) -> Image.Image:
        """What lies under the sprites. It is kept, so draw on a copy."""
        key = level, *self.size(frame)
        if key not in self._grounds:
            image = self._grounds[key] = Image.new("RGB", self.size(frame), BACKGROUND)
            if level is not None and self._in_declared_order:
                floors, block = self._images.styles.floors(level), frame.block
                self._paint(image, frame, [[n, Category.STATIC, x * block, y * block] for n, x, y in floors])
        return self._grounds[key]

    def style(self, number: int) -> Style:
        return self._images.styles[number]

    def depth(self, sprite: Sequence[int]) -> tuple[int, int]:
        """Sorts sprites, each given by its class and category, from the bottom up."""
        number, category = sprite[:2]
        if self._in_declared_order:
            return category == Category.AVATAR, self.style(number).line
        return _LAYERS.index(Category(category)), 0

    def poses(self, number: int, category: int, cell: int, facing: tuple[int, int]) -> list[Stamp]:
        """A class's tiles or the steps of its animation, which loop. There are none if it is invisible."""
        direction = _DIRECTIONS.get(facing, "RIGHT") if category == Category.AVATAR else "RIGHT"
        key = number, category, cell, direction
        if key not in self._poses:
            style, count = self.style(number), self._images.count(number, direction)
            width, height = (round(cell * stretch) for stretch in style.stretch)
            indices = range(count if style.autotiling or style.frame_ticks else 1)
            pictures = (self._images.picture(number, category, cell, Pose(direction, n)) for n in indices)
            self._poses[key] = [
                Stamp(each, (width - each.width) // 2, (height - each.height) // 2)
                for each in pictures
                if each
            ]
        return self._poses[key]

    def health_bars(self, cell: int) -> list[Stamp]:
        """An empty one and a full one."""
        return [
            Stamp(Image.new("RGBA", (cell, max(1, cell // 8) + 1), each)) for each in (BACKGROUND, HEALTH)
        ]

    def _paint(self, image: Image.Image, frame: Frame, sprites: list[list[int]]) -> None:
        """Each sprite is its class, category, x and y."""
        cell, block = self.cell(frame), frame.block
        places = {(number, x, y) for number, _, x, y in sprites}
        for number, category, x, y in sorted(sprites, key=self.depth):
            style, index = self.style(number), 0
            if style.autotiling:
                beside = ((number, x + dx * block, y + dy * block) in places for dx, dy in _SIDES)
                index = sum(found << bit for bit, found in enumerate(beside))
            elif style.frame_ticks:
                index = frame.tick // style.frame_ticks
            if poses := self.poses(number, category, cell, frame.facing):
                picture, dx, dy = poses[index % len(poses)]
                image.paste(picture, (x * cell // block + dx, y * cell // block + dy), picture)
