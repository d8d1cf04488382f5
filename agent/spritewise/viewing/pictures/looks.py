"""A glyph and a colour for each class, such that no two classes of a game look alike."""

import colorsys
import re
from collections.abc import Mapping

from spritewise.frames import Category
from spritewise.viewing.pictures.glyphs import Colour, blend
from spritewise.viewing.pictures.styles import Style

_GOLDEN = 0.618034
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
    "PURPLE": (168, 110, 240),
}
_COLOUR_WORD = re.compile(
    r"(?:^|(?<=[^A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:red)|(?i:green|blue|yellow|orange|pink|purple|brown|white|black)"
)
"""Red has to begin a word, since many end in it, as "scared" does."""
_SPARE_COLOURS = ("ORANGE", "PINK", "LIGHTGREEN", "LIGHTBLUE", "YELLOW", "RED", "BROWN", "BLUE")

_BY_WORD = (
    ("wall", "DARKGRAY", "wall|base"),
    ("ring", "GREEN", "^open "),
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
    ("tile", "BLACK", "floor|ground"),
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


def own_colour(number: int) -> Colour:
    """Hues by the golden ratio, so that near numbers are far apart."""
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(number * _GOLDEN % 1, 0.65, 0.95))
    return red, green, blue


def mark_colour(number: int, style: Style) -> Colour:
    """That of the dot which tells a class from another with the same image."""
    return _COLOURS.get(_named_colour(style)) or own_colour(number)


def _named_colour(style: Style) -> str:
    found = _COLOUR_WORD.search(style.name)
    return found[0].upper() if found else ""


def _shades(name: str) -> list[Colour]:
    """A colour, and then lighter and darker ones that still go by its name."""
    tints = (("WHITE", 0), ("WHITE", 0.3), ("BLACK", 0.35), ("WHITE", 0.6), ("BLACK", 0.6))
    return [blend(_COLOURS[name], _COLOURS[tint], share) for tint, share in tints] if name else []


class Looks:
    """Each class's glyph and colour. They depend on the styles alone, so are the same in every episode."""

    def __init__(self, styles: Mapping[int, Style]) -> None:
        self._styles, self._colours = styles, dict[int, Colour]()
        taken: set[tuple[str | None, Colour]] = set()
        # A class that is named for a colour has the first claim to it.
        for number, style in sorted(styles.items(), key=lambda item: not _named_colour(item[1])):
            glyph, usual = _by_word(style.img, style.name) or (
                None,
                _SPARE_COLOURS[number % len(_SPARE_COLOURS)],
            )
            # A class that no word fits gets the glyph of its category, which only a frame tells.
            rivals = {glyph, None} if glyph else {None, *_BY_CATEGORY.values()}
            wishes = _shades(_named_colour(style))
            wishes += [_COLOURS[name] for name in (style.colour, usual, *_SPARE_COLOURS) if name in _COLOURS]
            free = (colour for colour in wishes if all((rival, colour) not in taken for rival in rivals))
            self._colours[number] = next(free, own_colour(number))
            taken.add((glyph, self._colours[number]))

    def of(self, number: int, category: Category) -> tuple[str, Colour]:
        style = self._styles.get(number, Style())
        # An avatar's class is often named for what it carries, as in "withkey".
        found = _by_word(style.img, "avatar" if category is Category.AVATAR else style.name)
        return found[0] if found else _BY_CATEGORY[category], self._colours.get(number) or own_colour(number)


def _by_word(*names: str) -> tuple[str, str] | None:
    return next(
        (entry[:2] for name in names for entry in _BY_WORD if re.search(entry[2], name, re.IGNORECASE)), None
    )
