"""The editions of GVG-AI."""

from enum import IntEnum


class Edition(IntEnum):
    """The value is the year by which users name it."""

    Y2015 = 2015
    Y2021 = 2021
