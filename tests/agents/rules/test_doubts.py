"""With one life, the agent plans for what it is unsure of."""

from dataclasses import replace

import pytest

from spritewise.frames import Edition
from spritewise.play.session import Session
from tests.rules.simulator.boards import Sketch

pytestmark = pytest.mark.slow
EXIT, TIMED = "g avatar > killSprite", "SpriteCounter stype=g win=True; Timeout limit=100"
PUSH = "b avatar > bounceForward; b wall g > undoAll"


def tried(sketch, training, test, folder):
    """The test episode, after training on other boards."""
    game, levels = sketch.save(folder, test, Edition.Y2021), {}
    for number, board in enumerate(training):
        levels[number] = folder / f"training{number}.txt"
        levels[number].write_text(board.replace(" ", "\n"))
    session = Session(replace(game, levels=levels | {3: game.levels[0]}), engine="builtin", move_steps=1000)
    session.train(200)
    return session.play(3)


def test_it_probes_a_stranger_with_a_crate_before_its_life(tmp_path):
    rules = f"{EXIT}; {PUSH}; b x > killBoth; avatar x > killSprite"
    sketch = Sketch("g > Door; b > Passive; x > Immovable", rules, TIMED)
    training = ["wwwwwww wA....w w.b..gw w.....w wwwwwww"]
    assert tried(sketch, training, "wwwwwwww wA..w..w w...x.gw w.b.w..w w...w..w wwwwwwww", tmp_path).won


def test_it_probes_with_the_tool_that_the_win_can_spare(tmp_path):
    rules = f"{EXIT}; {PUSH}; i avatar > bounceForward; i wall g > undoAll; p b > killBoth; i p > killSprite"
    rules += "; x i > killBoth; b x > killSprite; avatar p x > killSprite"
    sketch = Sketch("g > Door; b > Passive; i > Passive; p > Immovable; x > Immovable", rules, TIMED)
    training = ["wwwwwwww wA..w..w w.b.p.gw w.i.w..w w...w..w wwwwwwww"]
    board = "wwwwwwwwwww wA..w..w..w w.b.x..p.gw w.i.w..w..w w...w..w..w wwwwwwwwwww"
    assert tried(sketch, training, board, tmp_path).won


def test_it_plays_a_line_that_wins_under_each_ending_that_fits(tmp_path):
    rules = f"{PUSH}; g b > transformTo stype=y killSecond=True".replace("b wall g", "b wall")
    sketch = Sketch("g > Immovable; b > Passive; y > Immovable", rules, TIMED)
    episode = tried(sketch, ["wwwwww wAb.gw wwwwww"], "wwwwwww wAb..gw w.b..gw wwwwwww", tmp_path)
    assert episode.won and episode.moves < 20


def test_with_no_win_in_sight_it_scores(tmp_path):
    rules = "x avatar > transformTo stype=y scoreChange=1; y z > transformTo stype=x"
    sketch = Sketch(
        "x > Immovable; y > Immovable; z > Missile orientation=RIGHT",
        f"{rules}; z wall > reverseDirection",
        "Timeout limit=60",
    )
    assert (
        tried(sketch, ["wwwwww wz.x.w wA...w wwwwww"], "wwwwwww w...A.w wz..x.w wwwwwww", tmp_path).score >= 5
    )


def test_training_lasts_long_enough_to_see_that_lasting_wins(tmp_path):
    sketch = Sketch(
        "n > RandomNPC cooldown=4", "n wall > stepBack; avatar n > killSprite", "Timeout limit=300 win=True"
    )
    game, episodes = sketch.save(tmp_path, "wwwwwww wA....w w.....w w....nw wwwwwww", Edition.Y2021), []
    Session(game, engine="builtin", move_steps=300).train(500, on_episode=episodes.append)
    assert any(episode.won for episode in episodes)
