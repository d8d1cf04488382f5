"""Agents and commands on environments."""

import json
import re

import gymnasium
import minigrid  # noqa: F401 (it registers its environments)
import pytest
from PIL import Image
from typer.testing import CliRunner

from spritewise import Action, Agent, Session, SpritewiseError, read_trace
from spritewise.cli.app import build_app
from tests.engines.environment.worlds import Yard, minigrid_as_values, shuffled

pytestmark = pytest.mark.slow
DOOR_KEY = "MiniGrid-DoorKey-6x6-v0"
ADDRESS = f"gym:minigrid:{DOOR_KEY}"


def run(*words):
    return CliRunner().invoke(build_app(), [*map(str, words)], catch_exceptions=False).stdout


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make(DOOR_KEY),
        lambda: gymnasium.make("MiniGrid-LavaCrossingS9N1-v0"),
        lambda: shuffled(minigrid_as_values(DOOR_KEY), 1),
        lambda: shuffled(minigrid_as_values("MiniGrid-LavaCrossingS9N1-v0"), 2),
        lambda: shuffled(Yard(), 3),
    ],
)
def test_rules_wins_new_seeds_whatever_the_values_and_actions(make):
    with Session(make(), move_steps=500) as session:
        session.train(400)
        assert [session.play(3, max_frames=60).verdict for _ in range(3)] == ["won"] * 3


def test_an_action_that_lost_is_tried_again_once_something_is_gone():
    with Session("gym:minigrid:MiniGrid-RedBlueDoors-6x6-v0", move_steps=500) as session:
        session.train(200)
        assert session.play(3, max_frames=60).won


def test_truncation_teaches_no_ending_and_the_forward_model_scores_fractions():
    with Session(gymnasium.wrappers.TimeLimit(Yard(), 10), move_steps=300) as session:
        session.train(200)
        assert not any("tick" in line for line in session.explain() if "The game is" in line)
        model = session.forward_model(session.first_frame())
        model.step(Action.RIGHT)
        model.step(Action.RIGHT)
        assert model.score == model.frame.score == 0.25


class Spinner(Agent):
    def act(self, frame, budget):
        return frame.actions[0]


@pytest.mark.parametrize("agent", ["random", "scratch", "transfer", "trees", Spinner()])
def test_other_agents_play(agent):
    with Session(ADDRESS, agent, move_steps=50) as session:
        session.train(30)
        assert session.play(max_frames=20).moves == 20


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"agent": "oracle"}, "needs the game's VGDL file"),
        ({"agent": "practice"}, "copies of the state"),
        ({"engine": "builtin"}, "needs a VGDL game"),
        ({"framework": 2021}, "not a game of GVG-AI"),
    ],
)
def test_what_cannot_apply_says_so(options, words):
    with pytest.raises(SpritewiseError, match=words), Session(ADDRESS, **options) as session:
        session.play(max_frames=1)


def test_the_commands_take_an_environment_from_play_to_a_new_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    play = ("play", ADDRESS, "--move-steps", 500, "--level", 3, "--json")
    files = ("--save", "m.json", "--record", "t.npz", "--gif", "p.gif", "--actions", "logs")
    assert json.loads(run(*play, "--train-frames", 400, *files))["won"]
    assert json.loads(run(*play, "--load", "m.json"))["moves"] < 30
    assert "faces yellow key and the action is pickup" in " ".join(run("explain", "m.json").split())
    assert read_trace("t.npz").frames[0].actions == tuple(map(Action, range(6, 13)))
    assert "won" in run("inspect", "t.npz") and Image.open("p.gif").n_frames > 10
    for number, recording in enumerate((["t.npz"], ["logs", "--game", ADDRESS])):
        run("learn", *recording, "--save", f"{number}.json")
        assert "steps forward on forward" in " ".join(run("explain", f"{number}.json").split())
    with pytest.raises(SpritewiseError, match="not on Yard"), Session(Yard()) as session:
        session.load("m.json")
    for option, words in ((["--vgdl", "out"], "GVG-AI cannot play"), (["--against", ADDRESS], "has none")):
        refusal = CliRunner().invoke(build_app(), ["explain", "m.json", *option])
        assert refusal.exit_code == 1 and words in " ".join(refusal.stderr.split())


def test_rules_plays_on_while_the_avatar_is_out_of_view():
    class Foggy(Yard):
        def view(self):
            return self.grid.copy() if self.at == (1, 3) else super().view()

    with Session(Foggy(), move_steps=100) as session:
        episodes = []
        session.train(100, on_episode=episodes.append)
    assert any(frame.avatar is None and not frame.over for each in episodes for frame in each.frames)


def test_a_worker_finds_an_environment_that_the_users_folder_registers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own_worlds.py").write_text(
        "import gymnasium\ngymnasium.register('Own-v0', 'minigrid.envs:EmptyEnv', kwargs={'size': 5})"
    )
    options = ("--agent", "random", "--repeats", 1, "--workers", 1, "--json")
    records = map(json.loads, run("evaluate", "--games", "gym:own_worlds:Own-v0", *options).splitlines())
    assert [record["level"] for record in records if "level" in record] == [3, 4]


def test_an_evaluation_reports_on_it(tmp_path):
    options = ("--train-frames", 300, "--move-steps", 300, "--repeats", 1, "--workers", 1, "--out", tmp_path)
    assert "2 of 2" in run("evaluate", "--games", f"{ADDRESS}@max_steps=100", *options)
    assert "Gymnasium" in (tmp_path / "report.html").read_text()


def test_a_box_of_unknown_content_is_opened_before_a_win_is_planned():
    with Session("gym:minigrid:MiniGrid-ObstructedMaze-2Dlh-v0", move_steps=1000) as session:
        session.train(4700)
        assert len(session.learner.belief.gambles) == 1
        assert sum(session.play(3).won for _ in range(4)) >= 3


def test_each_thing_that_is_put_down_is_the_one_that_was_carried():
    with Session("gym:minigrid:MiniGrid-KeyCorridorS3R1-v0", move_steps=1000) as session:
        session.train(600)
        drops = [line for line in session.explain() if "action is drop" in line]
    assert len(drops) > 1
    for line in drops:
        assert re.search(r"makes (\w+ key) ahead if the player has 1 carried \1 or more", line)
