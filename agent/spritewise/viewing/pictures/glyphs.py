"""Spritewise's own small drawings, for games whose images are not at hand.

A glyph is strokes separated by semicolons, on a square of side 16. A stroke is a tone (``main``, ``dark``,
``light``, ``white`` or ``ink``), a shape and its coordinates: ``oval`` and ``box`` take two corners,
``fan`` the corners of a polygon, and ``line`` a path.
"""

from PIL import Image, ImageDraw

Colour = tuple[int, int, int]

_SIDE = 16
_SMOOTHING = 4
_EYES = "white oval 4.2 5 7.4 8.6; white oval 8.6 5 11.8 8.6; ink oval 5.3 6.2 7 8; ink oval 9 6.2 10.7 8"

GLYPHS = {
    "tile": "main box 0.5 0.5 15.5 15.5",
    "wall": "dark fan 0 0 16 0 16 16 0 16; main box 0.4 0.4 15.6 7.4; main box -4 8.4 7.5 15.4; "
    "main box 8.5 8.4 20 15.4",
    "water": "dark fan 0 0 16 0 16 16 0 16; main line 2 6 4 4.6 6 6 8 4.6; "
    "main line 8 12 10 10.6 12 12 14 10.6",
    "soil": "dark fan 0 0 16 0 16 16 0 16; main oval 3 3 5 5; main oval 10 6 12 8; main oval 5 11 7 13",
    "hero": f"dark box 4 12 7 15.5; dark box 9 12 12 15.5; main oval 2 1.5 14 14; {_EYES}; "
    "ink line 6.4 10.4 8 11.2 9.6 10.4",
    "monster": "main oval 2 1.5 14 13; main fan 2 7.5 14 7.5 14 15 11 12.6 8 15 5 12.6 2 15; "
    f"{_EYES}; ink line 4 4.4 7 5.6; ink line 12 4.4 9 5.6",
    "flier": "light oval 1 2 7.5 9; light oval 8.5 2 15 9; main oval 5 4 11 14.5; ink line 5.8 8.5 10.2 8.5; "
    "ink line 6 11.3 10 11.3",
    "ship": "dark fan 1 15 4 8 12 8 15 15 8 12; main fan 8 0.5 12 13.5 4 13.5; white oval 6.7 6 9.3 9.6",
    "bolt": "main oval 5.5 2 10.5 14; white oval 7 4 9 9",
    "sword": "white fan 14.5 1.5 13.6 5 7 11.4 4.6 9 11 2.4; main line 3.4 8 8 12.6; "
    "dark line 5.2 10.8 2.4 13.6",
    "key": "main oval 1 4.5 8 11.5; ink oval 3.2 6.7 5.8 9.3; main line 7.5 8 14.2 8 14.2 11; "
    "main line 11.4 8 11.4 10.4",
    "door": "dark box 2 1 14 16; main box 3.4 2.4 12.6 16; white oval 9.6 8 11.6 10",
    "flag": "white line 4.5 2 4.5 14.5; main fan 5 1.5 14.5 5.2 5 9",
    "crate": "dark box 1.2 1.2 14.8 14.8; main box 2.8 2.8 13.2 13.2; dark line 3 3 13 13; "
    "dark line 13 3 3 13",
    "rock": "dark oval 1 1.5 15 15; main oval 1.4 1.5 13.8 13.4; light oval 4 3.6 7.6 6.2",
    "gem": "main fan 4.5 3 11.5 3 14.5 7 8 14.5 1.5 7; light fan 4.5 3 11.5 3 10.5 7 5.5 7; "
    "dark fan 10.5 7 14.5 7 8 14.5",
    "coin": "dark oval 3 3 13 13; main oval 4 4 12 12; light line 8 6 8 10",
    "dot": "main oval 6 6 10 10",
    "flame": "main fan 8 0.5 10.5 5.5 12.5 3.5 13.6 10 2.4 10 4.5 4 6 6; main oval 2.4 5.5 13.6 15.2; "
    "light oval 5.4 8.5 10.6 14.6",
    "ring": "main oval 1 1 15 15; dark oval 2.6 2.6 13.4 13.4; ink oval 4 4 12 12",
    "tree": "dark box 6.8 10 9.2 16; dark oval 0.5 4 15.5 13.5; main oval 2 0.5 14 11.5; "
    "light oval 5 2.6 8 5",
    "mushroom": "white box 6 8 10 14.6; main oval 1.5 2 14.5 10.4; white oval 4.5 4 7 6.4; "
    "white oval 9.4 5 11.4 7",
    "house": "main box 3 7 13 15; dark fan 8 1 15.4 8 0.6 8; white box 6.6 10 9.4 15",
    "shield": "dark fan 8 1 14 3.5 13 11 8 15.4 3 11 2 3.5; "
    "main fan 8 2.8 12.4 4.6 11.6 10.2 8 13.4 4.4 10.2 3.6 4.6",
    "cloud": "main oval 1 6 9 13; main oval 7 6 15 13; light oval 4 3 12 11",
}


def blend(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (
        round(mine + (theirs - mine) * share) for mine, theirs in zip(colour, other, strict=True)
    )
    return red, green, blue


def draw_glyph(name: str, colour: Colour, size: int) -> Image.Image:
    """The glyph in ``colour``, as a transparent square of ``size`` pixels."""
    ink, white = (16, 18, 28), (250, 250, 252)
    tones = {"main": colour, "dark": blend(colour, ink, 0.42), "light": blend(colour, white, 0.55)}
    tones |= {"ink": ink, "white": white}
    unit = size * _SMOOTHING / _SIDE
    image = Image.new("RGBA", (size * _SMOOTHING,) * 2)
    pen = ImageDraw.Draw(image)
    for stroke in GLYPHS[name].split(";"):
        tone, shape, *numbers = stroke.split()
        points, fill = [float(number) * unit for number in numbers], tones[tone]
        if shape == "oval":
            pen.ellipse(points, fill)
        elif shape == "box":
            pen.rounded_rectangle(points, int(1.2 * unit), fill)
        elif shape == "fan":
            pen.polygon(points, fill)
        else:
            pen.line(points, fill, max(1, round(1.4 * unit)), joint="curve")
    return image.reduce(_SMOOTHING)
