import functools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image
from typer.testing import CliRunner

from spritewise import Outcome, read_trace
from spritewise.cli.app import build_app
from spritewise.engines.catalog import find_game
from spritewise.engines.gvgai import GvgaiEngine
from tests.play.corridor import MODULE, RIGHT, WATCHER, write_corridor

QUICK = ("--engine", "builtin", "--move-steps", "20")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_corridor(tmp_path)
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False)


def play(*arguments):
    return run("play", "corridor.txt", *QUICK, *arguments)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_help_imports_nothing_heavy():
    code = "import sys, spritewise.cli.app as a; a.build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "numba", "sklearn", "distributed", "matplotlib"} & set(loaded.split())


def test_with_no_game_it_trains_and_then_plays_a_new_level():
    result = run("play", *QUICK, "--agent", WATCHER, "--json")
    assert [(record["game"], record["level"]) for record in records(result)] == [("vault", 3)]
    assert "built-in engine" in result.stderr
    assert "Training: level 0" in result.stderr


def test_the_table_shows_each_class_beside_its_baseline():
    lines = [line.split() for line in play("--agent", WATCHER).stdout.splitlines()]
    assert ["avatar", "3", "0.0%", "0.0%", "0.0%"] in lines
    assert ["wall", "0", "-", "100.0%", "100.0%"] in lines


def test_every_file_is_written_and_no_log_replaces_another():
    files = ("--actions", "out", "--record", "out", "--gif", "new/a.gif", "--seed", "5", "--json")
    first, second = records(play("--agent", RIGHT, "--episodes", "2", *files))
    [third] = records(play("--agent", "random", *files))
    assert Path(first["actions"]).read_text() == "5\n" + "ACTION_RIGHT\n" * 3
    assert (second["seed"], third["seed"], len(list(Path("out").iterdir()))) == (6, 5, 6)
    trace = read_trace(Path(first["trace"]))
    assert (trace.frames[-1].outcome, trace.names[2]) == (Outcome.WON, "goal")
    assert Image.open("new/a.gif").n_frames > 1


def test_learning_goes_on_from_a_saved_model_and_is_explained():
    play("--agent", WATCHER, "--save", "model.json")
    play("--agent", WATCHER, "--load", "model.json", "--save", "model.json", "--train-frames", "10")
    assert run("explain", "model.json", "--agent", WATCHER).stdout == "16 transitions of [bold]avatar\n"
    assert "Name it with --agent" in run("explain", "model.json").stderr


def test_another_games_model_is_refused_before_play():
    run("play", "vault", *QUICK, "--agent", WATCHER, "--save", "model.json")
    before = Path("model.json").read_bytes()
    for option in ("--save", "--load"):
        result = play("--agent", WATCHER, option, "model.json")
        assert (result.exit_code, result.stdout, Path("model.json").read_bytes()) == (1, "", before)
        assert "learned on vault" in result.stderr


def test_a_rerun_keeps_the_model_that_it_did_not_load():
    play("--agent", WATCHER, "--train-frames", "30", "--save", "m.json")
    trained = Path("m.json").read_bytes()
    assert play("--agent", WATCHER, "--episodes", "2", "--save", "m.json").exit_code == 0
    assert json.loads(Path("m.json").read_text())["learner"] == {"seen": 6}
    assert {path.name: path.read_bytes() for path in Path().glob("m.*.json")} == {"m.1.json": trained}


@pytest.mark.parametrize(
    "options",
    [
        "--gif y.npz --record y.npz",
        "--save y.npz --record link/y.npz",
        "--record y.npz --actions y.npz",
        "--record y.npz --gif y.npz/a.gif",
        "--save a --actions a/logs",
        "--gif a --record a",
        "--save a --gif a/b.gif",
        "--save /dev/stdout --gif /dev/stdout",
    ],
)
def test_outputs_that_clash_are_refused_before_anything_is_made(options):
    Path("link").symlink_to(".")
    before, result = set(Path().iterdir()), play("--agent", WATCHER, *options.split())
    assert (result.exit_code, "cannot both use" in result.stderr, set(Path().iterdir())) == (1, True, before)


def test_a_numbered_trace_is_replaced_by_neither_picture_nor_model():
    play("--agent", WATCHER, "--episodes", "2", "--record", "y.npz", "--gif", "y-2.npz")
    name = "corridor_level0_seed0"
    play("--agent", WATCHER, "--record", ".", "--save", f"{name}.npz")
    assert [read_trace(path).seed for path in ("y.npz", "y-2.npz", f"{name}.npz")] == [0, 1, 0]
    assert Image.open("y-2-2.npz").format == "GIF"
    assert json.loads(Path(f"{name}-2.npz").read_text())["learner"] == {"seen": 3}


def test_a_pipe_gets_the_model_once():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        play("--agent", WATCHER, "--episodes", "2", "--save", "pipe")
        assert json.loads(reader.read())["learner"] == {"seen": 6}


def test_a_model_chooses_its_built_in_agent():
    play("--agent", "scratch", "--save", "model.json")
    assert records(play("--load", "model.json", "--json"))[0]["agent"] == "scratch"
    assert "avatar" in run("explain", "model.json").stdout
    assert "Only the rules agent" in run("explain", "model.json", "--vgdl", "out").stderr


@pytest.mark.parametrize("name", ["mine:Mine", "elsewhere/other.py:Mine"])
def test_a_users_own_agent_is_found(name):
    Path("elsewhere").mkdir()
    for file in ("mine.py", "elsewhere/other.py"):
        Path(file).write_text(f"from {MODULE} import Right as Mine; print('hello')")
    assert [(r["agent"], r["won"]) for r in records(play("--agent", name, "--json"))] == [(name, True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--level", "9"), "level 9"),
        (("--engine", "unreal"), "no engine called unreal"),
        (("--seed", "-1"), "A seed runs from 0"),
        (("--window",), "needs the real framework"),
        (("--actions", "corridor.txt"), "it is a file"),
        (("--record", "corridor.txt/traces"), "Cannot write"),
        (("--gif", "."), "it is a folder"),
        (("--gif", "same", "--save", "same"), "cannot both"),
        (("--gif", "corridor.txt"), "would replace"),
        (("--save", "corridor_lvl0.txt"), "would replace"),
        (("--save", "model.json"), "has no model"),
        (("--load", "/dev/zero"), "limit of 256 MiB"),
        (("--load", "corridor_lvl0.txt"), "not a Spritewise model"),
        (("--load", "corridor.txt"), "cannot start from"),
    ],
)
def test_a_mistake_is_found_before_play(options, message):
    result = play("--agent", RIGHT, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("fault", "status", "message"), [("raise", 1, "ZeroDivisionError"), ("interrupt", 130, "Interrupted")]
)
def test_a_fault_keeps_what_had_finished(monkeypatch, fault, status, message):
    monkeypatch.setenv("FAULT", fault)
    result = play("--agent", f"{MODULE}:Faulty", "--episodes", "3", "--save", "m", "--gif", "g", "--json")
    assert (result.exit_code, len(records(result))) == (status, 1)
    assert message in result.stderr.splitlines()[-1]
    assert json.loads(Path("m").read_text())["learner"] == {"seen": 3}
    assert Image.open("g").n_frames == 4


@pytest.mark.gvgai
def test_an_action_log_replays_on_the_stock_engine():
    [record] = records(run("play", "aliens", "--agent", "random", "--actions", "logs", "--json"))
    with GvgaiEngine() as engine:
        again = engine.replay(find_game("aliens"), 0, Path(record["actions"]))
    assert record["engine"] == "gvgai"
    assert (again.outcome, again.score, again.ticks) == (record["won"], record["score"], record["ticks"])


@pytest.mark.gvgai
def test_ctrl_c_leaves_no_jvm():
    command = [sys.executable, "-m", "spritewise", "play", "aliens", "--agent=random", "--episodes=9999"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    hear = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, process_group=0, preexec_fn=hear, **pipes) as process:
        assert process.stdout.readline().startswith("Episode 1")
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        _, said = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in said) == (130, False)
    assert children
    assert not any(child.is_running() for child in children)


def test_learned_rules_are_written_as_a_game_that_plays_and_never_over_the_true_one():
    play("--train-frames", "60", "--save", "model.json")
    assert "is not a learned game" in run("explain", "model.json", "--vgdl", ".").stderr
    for _ in range(2):
        [told] = records(run("explain", "model.json", "--vgdl", "learned", "--json"))
    [record] = records(run("play", told["vgdl"], *QUICK, "--agent", "random", "--json"))
    assert (told["agent"], record["game"], record["finished"]) == ("rules", "corridor", True)
    game = Path(told["vgdl"])
    game.write_text(edited := game.read_text().replace("BasicGame", "# Mine\nBasicGame"))
    run("explain", "model.json", "--vgdl", "learned")
    assert [path.read_text() for path in game.parent.glob("corridor.*.txt")] == [edited]
