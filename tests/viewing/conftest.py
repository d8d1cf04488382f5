import pytest

from spritewise import Session
from spritewise.frames import Edition
from tests.rules.simulator.boards import Sketch

LURE = Sketch(
    "c > Resource; x > Door", "c avatar > killSprite scoreChange=1; avatar x > killSprite", "Timeout limit=99"
)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A coin, and then a door that kills."""
    return LURE.save(tmp_path_factory.mktemp("lure"), "wwwwwwwww wA..c..xw wwwwwwwww", Edition.Y2021)


@pytest.fixture(scope="module")
def trace(game):
    return Session(game, engine="builtin", move_steps=500, exclude_sources=["all"]).play(0).trace()
