"""Decides how each class of a game looks."""

import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from spritewise.engines.base import Game
from spritewise.engines.catalog import own_games
from spritewise.engines.gvgai.locations import sprites_folder
from spritewise.episodes.pictures.glyphs import Colour, draw_glyph
from spritewise.episodes.pictures.styles import Style, Styles
from spritewise.frames import Category

_COLOURS: Mapping[str, Colour] = {
    "RED": (239, 83, 80),
    "GREEN": (76, 187, 107),
    "BLUE": (66, 150, 245),
    "YELLOW": (253, 224, 71),
    "GOLD": (245, 191, 36),
    "ORANGE": (251, 146, 60),
    "PINK": (244, 140, 190),
    "BROWN": (176, 125, 78),
    "GRAY": (140, 148, 165),
    "WHITE": (232, 235, 242),
    "BLACK": (52, 56, 70),
    "DARKBLUE": (58, 84, 190),
    "DARKGRAY": (88, 97, 122),
    "LIGHTBLUE": (135, 206, 250),
    "LIGHTGRAY": (190, 196, 208),
    "LIGHTGREEN": (150, 230, 160),
    "LIGHTORANGE": (253, 190, 130),
    "LIGHTRED": (250, 140, 135),
    "LIGHTYELLOW": (254, 243, 170),
}
_STOCK_BACKDROP = (94, 129, 162)
"""Most of the 2015 images are painted on this colour, which would hide whatever lies under them."""
_SPARE_COLOURS = ("ORANGE", "PINK", "LIGHTGREEN", "LIGHTBLUE", "YELLOW", "RED", "BROWN", "BLUE")

_BY_WORD = (
    ("wall", "DARKGRAY", "wall|base"),
    ("water", "BLUE", "water|marsh|ice$"),
    ("soil", "BROWN", "dirt|soil|log"),
    ("ship", "LIGHTBLUE", "ship"),
    ("hero", "LIGHTBLUE", "avatar|player"),
    ("monster", "RED", "monster|ghost|alien|zombie|virus|crab|enemy"),
    ("flier", "YELLOW", "bee|fly"),
    ("bolt", "YELLOW", "missile|bullet|bomb|shot"),
    ("sword", "GOLD", "sword|shovel"),
    ("key", "GOLD", "key"),
    ("crate", "BROWN", "box|crate|block"),
    ("door", "GREEN", "door|exit|lock|gate"),
    ("flag", "GREEN", "goal|flag"),
    ("rock", "GRAY", "boulder|rock"),
    ("gem", "LIGHTBLUE", "diamond|crystal|gem|mana"),
    ("coin", "GOLD", "coin|gold|honey|pill"),
    ("dot", "WHITE", "pellet"),
    ("flame", "ORANGE", "fire|explosion|hell|lava"),
    ("ring", "BLUE", "hole|portal|pit"),
    ("tree", "GREEN", "forest|tree|flower"),
    ("mushroom", "RED", "mushroom"),
    ("house", "LIGHTGRAY", "city|house"),
    ("shield", "BLUE", "shield"),
    ("cloud", "GRAY", "smoke|cloud"),
)
"""Glyph, usual colour, and the words in an image's or a class's name that call for it, by priority."""

_BY_CATEGORY = {
    Category.AVATAR: "hero",
    Category.RESOURCE: "gem",
    Category.PORTAL: "ring",
    Category.NPC: "monster",
    Category.STATIC: "tile",
    Category.FROM_AVATAR: "bolt",
    Category.MOVABLE: "rock",
}


class Pose(NamedTuple):
    direction: str = "RIGHT"
    image: int = 0
    """Which of its numbered images a class shows: a tile, or a step of an animation, which loops."""


class ClassImages:
    """The framework's own image for a stock game where it is installed, and otherwise a glyph.

    Spritewise's own games always get glyphs, so that they look the same on every machine.
    """

    def __init__(self, game: Game) -> None:
        self.styles = Styles(game)
        is_own = any(own.name == game.name for own in own_games(game.framework))
        folder = sprites_folder(game.framework)
        paths = () if is_own else (*folder.glob("*.png"), *folder.glob("*/*.png"))
        # Many stock games name an image in the wrong case, which their authors' file systems forgave.
        self._images = {path.relative_to(folder).with_suffix("").as_posix().lower(): path for path in paths}
        self.has_images = bool(self._images)
        self._series: dict[tuple[int, str], list[Path]] = {}
        self._pictures: dict[tuple[int, int, int, Path | None], Image.Image] = {}

    def picture(self, number: int, category: int, cell: int, pose: Pose) -> Image.Image | None:
        """The class's transparent image for cells of ``cell`` pixels, or None if it is invisible."""
        style = self.styles[number]
        if style.invisible:
            return None
        if (number, pose.direction) not in self._series:
            self._series[number, pose.direction] = self._find(style, pose.direction)
        series = self._series[number, pose.direction]
        path = series[pose.image % len(series)] if series else None
        key = number, category, cell, path
        if key not in self._pictures:
            # A glyph has a margin of its own, so only an image shrinks.
            stock = _open(path)
            width, height = (max(1, round(cell * s * (style.shrink if stock else 1))) for s in style.stretch)
            image = stock or draw_glyph(*_glyph(style, number, Category(category)), cell)
            self._pictures[key] = image.resize((width, height), Image.Resampling.LANCZOS)
        return self._pictures[key]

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


def _glyph(style: Style, number: int, category: Category) -> tuple[str, Colour]:
    # An avatar's class is often named for what it carries, as in "withkey".
    names = (style.img, "avatar" if category is Category.AVATAR else style.name)
    matches = (entry[:2] for name in names for entry in _BY_WORD if re.search(entry[2], name, re.IGNORECASE))
    glyph, usual = next(matches, (_BY_CATEGORY[category], _SPARE_COLOURS[number % len(_SPARE_COLOURS)]))
    return glyph, _COLOURS.get(style.colour, _COLOURS[usual])
