"""Decides how each class of a game looks."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from spritewise.engines.base import Game
from spritewise.engines.catalog import own_games
from spritewise.engines.gvgai.locations import sprites_folder
from spritewise.episodes.pictures.glyphs import Colour, draw_glyph
from spritewise.errors import SpritewiseError
from spritewise.frames import Category
from spritewise.rules.model import SpriteClass
from spritewise.rules.vgdl import class_names, read_rules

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
"""Most of the framework's images are painted on this colour, which would hide whatever lies under them."""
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


class Looks:
    """The framework's own image for a stock game where it is installed, and otherwise a glyph.

    Spritewise's own games always get glyphs, so that they look the same on every machine.
    """

    def __init__(self, game: Game) -> None:
        try:
            self._classes = dict(enumerate(read_rules(game.path).classes))
        except SpritewiseError:  # The framework plays constructs that Rules cannot hold.
            self._classes = {number: SpriteClass(name) for number, name in class_names(game.path).items()}
        is_own = any(own.name == game.name for own in own_games())
        self._images = (
            {} if is_own else {path.stem: path for path in sprites_folder(game.framework).glob("*.png")}
        )

    def picture(self, number: int, category: int, size: int) -> Image.Image | None:
        """The class's transparent square of ``size`` pixels, or None if the game makes it invisible."""
        sprite = self._classes.get(number, SpriteClass(""))
        if sprite.invisible:
            return None
        image_name = (sprite.img or sprite.name * (sprite.name in ("wall", "avatar"))).removesuffix(".png")
        stock = _open(self._images.get(image_name))
        if stock is None:
            return draw_glyph(*_glyph(sprite, number, Category(category)), size)
        return stock.resize((size, size), Image.Resampling.LANCZOS)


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


def _glyph(sprite: SpriteClass, number: int, category: Category) -> tuple[str, Colour]:
    # An avatar's class is often named for what it carries, as in "withkey".
    names = (sprite.img or "", "avatar" if category is Category.AVATAR else sprite.name)
    matches = (entry[:2] for name in names for entry in _BY_WORD if re.search(entry[2], name, re.IGNORECASE))
    glyph, usual = next(matches, (_BY_CATEGORY[category], _SPARE_COLOURS[number % len(_SPARE_COLOURS)]))
    return glyph, _COLOURS.get((sprite.color or "").upper(), _COLOURS[usual])
