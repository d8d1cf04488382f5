"""Draws one Frame."""

from PIL import Image, ImageDraw

from spritewise.engines.base import Game
from spritewise.frames import Action, Category, Edition, Frame
from spritewise.frames.frame import CLASS, X, Y
from spritewise.viewing.pictures.images import ClassImages, Pose
from spritewise.viewing.pictures.styles import NamesOnly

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


class Painter:
    """Draws the frames of one game within ``width`` by ``height`` pixels, at a whole number to a cell."""

    def __init__(
        self, game: Game | NamesOnly, width: int = 640, height: int = 480, largest_cell: int = 40
    ) -> None:
        self._images = ClassImages(game)
        self._in_declared_order = game.framework is Edition.Y2021 and self._images.has_images
        self._width, self._height, self._largest_cell = width, height, largest_cell
        self._grounds: dict[tuple[int | None, int, int], Image.Image] = {}

    def cell(self, frame: Frame) -> int:
        return max(1, min(self._width // frame.columns, self._height // frame.rows, self._largest_cell))

    def size(self, frame: Frame) -> tuple[int, int]:
        return frame.columns * self.cell(frame), frame.rows * self.cell(frame)

    def draw(self, frame: Frame, level: int | None = None) -> Image.Image:
        """An RGB image of ``size(frame)``. Given the ``level``, its hidden floors are drawn too."""
        image = self._ground(frame, level).copy()
        self._paint(image, frame, frame.sprites[:, CLASS:].tolist())
        if frame.max_health > 0 and frame.avatar is not None:
            cell = self.cell(frame)
            left, top = (int(frame.avatar[axis]) * cell // frame.block for axis in (X, Y))
            pen, bottom = ImageDraw.Draw(image), top + max(1, cell // 8)
            pen.rectangle((left, top, left + cell - 1, bottom), BACKGROUND)
            if frame.health > 0:
                filled = (cell - 1) * min(frame.health, frame.max_health) // frame.max_health
                pen.rectangle((left, top, left + filled, bottom), HEALTH)
        return image

    def _ground(self, frame: Frame, level: int | None) -> Image.Image:
        key = level, *self.size(frame)
        if key not in self._grounds:
            image = self._grounds[key] = Image.new("RGB", self.size(frame), BACKGROUND)
            if level is not None and self._in_declared_order:
                floors, block = self._images.styles.floors(level), frame.block
                self._paint(image, frame, [[n, Category.STATIC, x * block, y * block] for n, x, y in floors])
        return self._grounds[key]

    def _paint(self, image: Image.Image, frame: Frame, sprites: list[list[int]]) -> None:
        """Each sprite is its class, category, x and y."""
        cell, block = self.cell(frame), frame.block
        places = {(number, x, y) for number, _, x, y in sprites}
        for number, category, x, y in sorted(sprites, key=self._depth):
            style, index = self._images.styles[number], 0
            if style.autotiling:
                beside = ((number, x + dx * block, y + dy * block) in places for dx, dy in _SIDES)
                index = sum(found << bit for bit, found in enumerate(beside))
            elif style.frame_ticks:
                index = frame.tick // style.frame_ticks
            direction = _DIRECTIONS.get(frame.facing, "RIGHT") if category == Category.AVATAR else "RIGHT"
            picture = self._images.picture(number, category, cell, Pose(direction, index))
            if picture is not None:
                left = x * cell // block + (round(cell * style.stretch[0]) - picture.width) // 2
                top = y * cell // block + (round(cell * style.stretch[1]) - picture.height) // 2
                image.paste(picture, (left, top), picture)

    def _depth(self, sprite: list[int]) -> tuple[int, int]:
        number, category = sprite[:2]
        if self._in_declared_order:
            return category == Category.AVATAR, self._images.styles[number].line
        return _LAYERS.index(Category(category)), 0
