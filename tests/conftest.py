"""Skips, by name, the tests that need what this machine lacks."""

import shutil

import pytest

from spritewise.engines.catalog import stock_games
from spritewise.engines.gvgai import is_set_up
from spritewise.frames import Edition


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    lacking = {}
    for marker, edition in (("gvgai", Edition.Y2015), ("gvgai2021", Edition.Y2021)):
        if not (is_set_up(edition) and stock_games(edition)):
            lacking[marker] = f"needs the GVG-AI {edition} framework and its games: run `spritewise setup`"
    if not (shutil.which("java") and shutil.which("javac")):
        lacking = dict.fromkeys(("java", "gvgai", "gvgai2021"), "needs a JDK: java and javac on PATH")
    for item in items:
        for marker, reason in lacking.items():
            if item.get_closest_marker(marker):
                item.add_marker(pytest.mark.skip(reason=reason))
