"""The agent that is handed the true rules."""

import json

import pytest
from typer.testing import CliRunner

from spritewise.cli.app import build_app
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.catalog import own_games
from spritewise.frames import Edition
from spritewise.play.loading.agents import make_agent
from spritewise.play.loop import play_episode
from spritewise.play.pace import Pace
from tests.rules.simulator.boards import Sketch

HURRIED = Sketch(
    "g > Door; n > RandomNPC",
    "g avatar > killSprite; n wall > stepBack",
    "SpriteCounter stype=g win=True; Timeout limit=7 win=False",
)


@pytest.mark.parametrize("game", own_games(), ids=lambda game: game.name)
def test_wins_a_test_level_of_each_own_game(game):
    agent = make_agent("oracle", game)
    assert play_episode(BuiltinEngine(), agent, game, 3, seed=0, pace=Pace(move_steps=5000)).won


def run(*arguments):
    options = ["--engine=builtin", "--move-steps=1", "--json"]
    result = CliRunner().invoke(build_app(), [*arguments, *options], catch_exceptions=False)
    return json.loads(result.stdout.splitlines()[0]), result.stderr


@pytest.mark.parametrize(
    ("board", "finding", "words"),
    [
        ("wwwwww wA.wgw wwwwww", "unwinnable", "Level 0 cannot be won"),
        ("wwwwwwwww wA.wgwn.w wwwwwwwww", "chance", "a search proves nothing"),
        ("wwwwwwww wA.....w w.wwww.w w....wgw wwwwwwww", "winnable", "can be won, in 7 moves"),
    ],
)
def test_it_tells_a_level_that_cannot_be_won_from_one_that_it_did_not_win(tmp_path, board, finding, words):
    game = HURRIED.save(tmp_path, board, Edition.Y2015)
    record, said = run("play", str(game.path), "--agent=oracle")
    assert record["solvability"]["finding"] == finding and words in said
    assert ("cannot be won" in said) == (finding == "unwinnable")
    assert "solvability" not in run("play", str(game.path), "--agent=random")[0]


@pytest.mark.slow
def test_an_evaluation_says_so_too(tmp_path):
    game = HURRIED.save(tmp_path, "wwwwww wA.wgw wwwwww", Edition.Y2015)
    game.levels[0].rename(tmp_path / "sketch_lvl3.txt")
    options = f"--games={game.path}", "--agent=oracle", "--workers=1", f"--out={tmp_path / 'out'}"
    record, said = run("evaluate", *options)
    assert record["solvability"]["finding"] == "unwinnable" and said.count("Level 3 cannot be won") == 1
