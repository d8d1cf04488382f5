"""Decides how each class of a game looks."""

import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from spritewise.engines.base import Domain, Game
from spritewise.engines.catalog import own_games
from spritewise.engines.gvgai.locations import sprites_folder
from spritewise.frames import Category
from spritewise.viewing.pictures.glyphs import draw_glyph
from spritewise.viewing.pictures.looks import Looks, mark_colour
from spritewise.viewing.pictures.styles import NamedStyles, NamesOnly, Style, Styles

_STOCK_BACKDROP = (94, 129, 162)
"""Most of the 2015 images are painted on this colour, which would hide whatever lies under them."""


class Pose(NamedTuple):
    direction: str = "RIGHT"
    image: int = 0
    """Which of its numbered images a class shows: a tile, or a step of an animation, which loops."""


class ClassImages:
    """The framework's own image for a stock game where it is installed, and otherwise a glyph.

    Spritewise's own games always get glyphs, so that they look the same on every machine.
    """

    def __init__(self, game: Game | NamesOnly) -> None:
        if isinstance(game, Domain):
            game = NamesOnly(game.names, game.framework)
        self.styles = Styles(game) if isinstance(game, Game) else NamedStyles(game.names)
        is_stock = isinstance(game, Game) and all(own.name != game.name for own in own_games(game.framework))
        folder = sprites_folder(game.framework)
        paths = (*folder.glob("*.png"), *folder.glob("*/*.png")) if is_stock else ()
        # Many stock games name an image in the wrong case, which their authors' file systems forgave.
        self._images = {path.relative_to(folder).with_suffix("").as_posix().lower(): path for path in paths}
        self.has_images = bool(self._images)
        styles = self.styles.concrete()
        self._looks = Looks(styles)
        files = {number: tuple(self._find(style, "RIGHT")) for number, style in styles.items()}
        self._marked = {
            number for number in files if any(files[n] == files[number] for n in files if n < number)
        }
        """The classes whose image an earlier class has too."""
        self._series: dict[tuple[int, str], list[Path]] = {}
        self._pictures: dict[tuple[int, int, int, Path | None], Image.Image] = {}

    def picture(self, number: int, category: int, cell: int, pose: Pose) -> Image.Image | None:
        """The class's transparent image for cells of ``cell`` pixels, or None if it is invisible."""
        style = self.styles[number]
        if style.invisible:
            return None
        series = self._files(number, pose.direction)
        path = series[pose.image % len(series)] if series else None
        key = number, category, cell, path
        if key not in self._pictures:
            # A glyph has a margin of its own, so only an image shrinks.
            stock = _open(path)
            width, height = (max(1, round(cell * s * (style.shrink if stock else 1))) for s in style.stretch)
            image = stock or draw_glyph(*self._looks.of(number, Category(category)), cell)
            image = self._pictures[key] = image.resize((width, height), Image.Resampling.LANCZOS)
            if stock and number in self._marked:
                ImageDraw.Draw(image).ellipse((0, 0, width * 0.3, height * 0.3), mark_colour(number, style))
        return self._pictures[key]

    def count(self, number: int, direction: str) -> int:
        """How many poses the class has in that direction before they loop."""
        return len(self._files(number, direction)) or 1

    def _files(self, number: int, direction: str) -> list[Path]:
        if (number, direction) not in self._series:
            self._series[number, direction] = self._find(self.styles[number], direction)
        return self._series[number, direction]

    def _find(self, style: Style, direction: str) -> list[Path]:
        """The files NAME_0, NAME_1 and so on, or NAME alone. NAME may end in the direction."""
        base = style.img or style.name * (style.name in ("wall", "avatar"))
        for name in (f"{base}_{direction}".lower(), base.lower()):
            numbered = (f"{name}_{index}" for index in itertools.count())
            series = [*itertools.takewhile(self._images.__contains__, numbered)]
            if name in self._images and not (series and (style.autotiling or style.frame_ticks)):
                series = [name]
            if series:
                return [self._images[each] for each in series]
        return []


def _open(path: Path | None) -> Image.Image | None:
    if path is None:
        return None
    try:
        with Image.open(path) as image:
            pixels = np.array(image.convert("RGBA"))
    except OSError:
        return None
    pixels[(pixels[..., :3] == _STOCK_BACKDROP).all(axis=-1)] = 0
    return Image.fromarray(pixels)
