"""Skips, by name, the tests that need what this machine lacks."""

import shutil

import pytest

from spritewise.engines.catalog import stock_games
from spritewise.engines.gvgai import is_set_up


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    lacking = {}
    if not (is_set_up() and stock_games()):
        lacking["gvgai"] = "needs the GVG-AI framework and its games: run `spritewise setup`"
    if not (shutil.which("java") and shutil.which("javac")):
        lacking["java"] = lacking["gvgai"] = "needs a JDK: java and javac on PATH"
    for item in items:
        for marker, reason in lacking.items():
            if item.get_closest_marker(marker):
                item.add_marker(pytest.mark.skip(reason=reason))
