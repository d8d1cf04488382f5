"""Small pictures of a level, for the figures."""

import numpy as np
from matplotlib.axes import Axes

from spritewise.experiments.papers.study import Record
from spritewise.frames import Category, Frame
from spritewise.frames.frame import CATEGORY, CLASS, X

_WALL = 0
_MARKERS = {"start": ("o", "tab:blue"), "exits": ("*", "tab:green"), "others": ("x", "tab:red")}


def level_of(frame: Frame) -> Record:
    """What ``draw_level`` needs of a first frame, as JSON data."""
    cells = frame.sprites[:, X:] // frame.block
    kinds = {
        "walls": frame.sprites[:, CLASS] == _WALL,
        "start": frame.sprites[:, CATEGORY] == Category.AVATAR,
        "exits": frame.sprites[:, CATEGORY] == Category.PORTAL,
    }
    kinds["others"] = ~np.any(list(kinds.values()), axis=0)
    return {
        "size": [frame.columns, frame.rows],
        **{kind: cells[rows].tolist() for kind, rows in kinds.items()},
    }


def draw_level(axes: Axes, level: Record, title: str) -> None:
    """Walls in grey, a dot for the start, stars for exits and crosses for the rest. A unit is a cell."""
    columns, rows = level["size"]
    walls = np.zeros((rows, columns))
    for column, row in level["walls"]:
        walls[row, column] = 1
    axes.imshow(walls, cmap="Greys", vmin=0, vmax=2.2)
    for kind, (marker, colour) in _MARKERS.items():
        axes.scatter(*np.reshape(level[kind], (-1, 2)).T, marker=marker, color=colour, zorder=3)
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, fontsize="medium")
