"""The kinds of engine whose conventions differ: the editions of GVG-AI, and Gymnasium's environments."""

from enum import IntEnum


class Edition(IntEnum):
    """The value is the year by which users name it. Each has all the words of those below it."""

    Y2015 = 2015
    Y2021 = 2021
    ENVIRONMENT = 9999

    @property
    def words(self) -> str:
        return "a Gymnasium environment" if self is Edition.ENVIRONMENT else f"edition {self.value}"


EDITIONS = (Edition.Y2015, Edition.Y2021)
"""Those of GVG-AI."""
