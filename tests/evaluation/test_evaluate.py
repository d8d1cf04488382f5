import base64
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas
import psutil
import pytest
from typer.testing import CliRunner

from spritewise.cli.app import build_app
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.catalog import find_game
from spritewise.evaluation.results.reader import read_run
from spritewise.evaluation.results.writer import open_writer
from spritewise.play.loading.sources import find_sources
from spritewise.play.replays import ActionLog, trace_of_log
from tests.evaluation.runs import eventually, identity, is_gone, listening
from tests.play.corridor import MODULE, RIGHT, WATCHER, write_corridor, write_tall_corridor
from tests.storage import released

QUICK = ("--engine=builtin", "--move-steps=5", "--train-frames=8", "--repeats=1", "--workers=1", "--out=out")
BOTH = ("--games=corridor.txt,tall.txt", "--agent=picky.py:Picky", *QUICK)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, request):
    write_corridor(tmp_path)
    write_tall_corridor(tmp_path)
    (tmp_path / "picky.py").write_text("from picky_part import Picky")
    (tmp_path / "picky_part.py").write_text(f"from {MODULE} import Picky")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for name in ("picky", "picky_part"):
        sys.modules.pop(name, None)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath), prepend=os.pathsep)
    monkeypatch.setenv("FAULT_LOG", str(tmp_path / "faults"))


def evaluate(*arguments):
    return CliRunner().invoke(build_app(), ["evaluate", *arguments], catch_exceptions=False)


def report(*arguments):
    return CliRunner().invoke(build_app(), ["report", "out", "--json", *arguments], catch_exceptions=False)


def episodes():
    return [(e["game"], e["phase"], e["level"]) for e in read_run(Path("out")).episodes]


def protocol_of(game):
    return [(game, "train", 0), (game, "train", 1), (game, "train", 2), (game, "test", 3), (game, "test", 4)]


@pytest.mark.slow
def test_a_run_writes_everything_resumes_and_refuses_other_settings():
    command = ("--games=corridor.txt", f"--agent={WATCHER}", *QUICK, "--json")
    first = evaluate(*command)
    assert first.exit_code == 0, first.stderr
    assert episodes() == protocol_of("corridor")
    table = pandas.read_json("out/episodes.jsonl", lines=True)
    assert (table[table.phase == "train"].moves.sum(), table[table.phase == "test"].won.sum()) == (8, 2)
    assert [Path("out", log).read_text().split()[0] for log in table.actions] == list(map(str, table.seed))
    assert json.loads(Path("out/models/corridor.json").read_text())["learner"] == {"seen": 8 + 6 + 7}
    assert "data:image/gif" in Path("out/report.html").read_text()

    assert evaluate(*command, "--workers=2", "--hang-seconds=9").stdout == first.stdout
    assert "the games differ (tall)" in evaluate(*command, "--games=tall.txt", "--allow-changes").stderr
    assert evaluate(*command).stdout == first.stdout == Path("out/episodes.jsonl").read_text()
    assert "--seed was 0, not 1" in evaluate(*command, "--seed=1").stderr
    Path("corridor_lvl3.txt").write_text("wAGw")
    assert "a change to the game corridor" in evaluate(*command).stderr
    assert first.stdout == Path("out/episodes.jsonl").read_text()


@pytest.mark.slow
def test_a_crash_costs_one_job_which_is_tried_twice_and_is_no_loss(monkeypatch):
    monkeypatch.setenv("FAULT", "exit")
    result = evaluate(*BOTH)
    assert result.exit_code == 1
    assert episodes() == protocol_of("corridor")
    assert len(Path("faults").read_text().split()) == 2
    [failure] = read_run(Path("out")).failures
    assert (failure["game"], failure["reason"]) == ("tall", "Its process ended with status 7.")

    monkeypatch.delenv("FAULT")
    assert evaluate(*BOTH).exit_code == 0
    assert episodes() == protocol_of("corridor") + protocol_of("tall")
    assert not Path("out/failures.jsonl").exists()


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_opens_no_port_and_once_stopped_leaves_no_process_and_resumes(stop):
    command = [sys.executable, "-m", "spritewise", "evaluate", *BOTH]
    with subprocess.Popen(command, env=os.environ | {"FAULT": "hang"}, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(Path("faults").exists)
            children = psutil.Process(process.pid).children(recursive=True)
            sockets = listening(process.pid)
            second = evaluate(*BOTH)
        finally:
            process.send_signal(stop)
    assert sockets == []
    assert "Another evaluation is writing" in second.stderr
    assert children
    eventually(lambda: all(map(is_gone, children)))

    assert "Resuming: 1 of 2" in evaluate(*BOTH).stderr
    assert episodes() == protocol_of("corridor") + protocol_of("tall")


@pytest.mark.slow
def test_changed_code_is_refused_by_name_unless_allowed_and_then_marked_everywhere(monkeypatch):
    monkeypatch.setenv("FAULT", "raise")
    assert "ZeroDivisionError" in evaluate(*BOTH).stderr
    assert json.loads(report().stdout)["changes"] == []
    Path("picky_part.py").write_text(f"from {MODULE} import Watcher as Picky")
    refused = evaluate(*BOTH)
    assert (refused.exit_code, "a change to the agent's file picky_part.py" in refused.stderr) == (1, True)
    assert episodes() == protocol_of("corridor")

    allowed = evaluate(*BOTH, "--allow-changes", "--json")
    assert episodes() == protocol_of("corridor") + protocol_of("tall")
    for result, page in ((allowed, "out/report.html"), (report(), "report.html")):
        marks = [json.loads(line)["changes"] for line in result.stdout.splitlines()]
        assert (
            marks
            == [[{"after": ["corridor"], "what": ["the agent's file picky_part.py"]}]] * len(marks)
            != []
        )
        for text in (result.stderr, Path(page).read_text()):
            assert "Picky (mixed)" in text and "out mixes results. After corridor" in text
    again = evaluate(*BOTH)
    assert (again.exit_code, "(mixed)" in again.stdout) == (0, True)


@pytest.mark.slow
@released.each("*/run")
def test_a_released_folder_opens_whole(path):
    run, lines = read_run(path), (path / "episodes.jsonl").read_text().splitlines()
    assert run.settings == json.loads((path / "run.json").read_text())["settings"]
    assert run.episodes == list(map(json.loads, lines))
    assert {path / episode["actions"] for episode in run.episodes} == {*path.glob("actions/*")}
    for episode in run.episodes:
        log = ActionLog.read(path / episode["actions"])
        last = trace_of_log(log, find_game(episode["game"]), episode["level"], BuiltinEngine()).frames[-1]
        assert (log.seed, last.score, last.tick) == (episode["seed"], episode["score"], episode["ticks"])
    shutil.copytree(path, "out")
    assert json.loads(report().stdout)["episodes"] == sum(e["phase"] == "test" for e in run.episodes)
    page = Path("report.html").read_text()
    assert all(base64.b64encode(gif.read_bytes()).decode() in page for gif in path.glob("replays/*.gif"))
    assert all(f"out/losses/{loss.name}" in page for loss in path.glob("losses/*.html"))


@pytest.mark.slow
@released.each("v1/run")
def test_a_version_1_folder_is_not_taken_for_todays_code(path):
    shutil.copytree(path, "out")
    lines = Path("out/episodes.jsonl").read_text().splitlines()
    assert (json.loads(report().stdout)["episodes"], json.loads(report().stdout)["changes"]) == (4, [])
    command = ("--games=hedgemaze,quarry", *QUICK, "--train-frames=150", "--move-steps=300")
    assert "an earlier release began the run" in evaluate(*command).stderr
    assert "The run is finished" in evaluate(*command, "--allow-changes").stderr
    assert Path("out/run.json").read_bytes() == (path / "run.json").read_bytes()

    first = [line for line in lines if '"game": "hedgemaze"' in line]
    Path("out/episodes.jsonl").write_text("\n".join(first))
    assert "--allow-changes goes on" in evaluate(*command).stderr
    today = read_run(Path("out")).settings | {"code": identity([])["code"]}
    with open_writer(Path("out"), today, allow_changes=True):
        run = read_run(Path("out"))
    assert ([change["after"] for change in run.changes], len(run.episodes)) == ([["hedgemaze"]], len(first))


@pytest.mark.slow
def test_totals_only_names_no_game():
    played = evaluate(*BOTH, "--totals-only", "--json")
    for result, page in ((played, "out/report.html"), (report("--totals-only"), "report.html")):
        totals = json.loads(result.stdout)
        assert (totals["games"], totals["wins"], totals["episodes"]) == (2, 4, 4)
        assert "corridor" not in result.stdout + result.stderr + Path(page).read_text()
        assert "<img" not in Path(page).read_text()


@pytest.mark.slow
def test_a_run_that_only_trains_is_a_source_library():
    assert evaluate("--games=corridor.txt", f"--agent={WATCHER}", *QUICK, "--repeats=0").exit_code == 0
    assert {phase for _, phase, _ in episodes()} == {"train"}
    assert find_sources(WATCHER, "tall", Path("out")) == (Path("out/models/corridor.json"),)


@pytest.mark.slow
def test_a_win_that_did_not_replay_is_flagged_and_fails_the_command():
    command = ("--games=corridor.txt", f"--agent={RIGHT}", *QUICK)
    evaluate(*command)
    path = Path("out/episodes.jsonl")
    path.write_text(path.read_text().replace('"won": true', '"won": true, "confirmed": false', 1))
    result = evaluate(*command)
    assert (result.exit_code, "2 of 2 (1 unconfirmed)" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--games=valt",), "Did you mean vault"),
        (("--games= , ",), "Name at least one game"),
        (("--games=corridor.txt,other/corridor.txt",), "Two games are called corridor"),
        (("--games=other/corridor.txt",), "Tests use levels 3 and 4"),
        (("--games=vault", "--protocol=quick"), "no protocol called quick"),
        (("--games=vault", "--agent=nowhere:Agent"), "no module nowhere"),
        (("--games=vault", "--scheduler=tcp://127.0.0.1:1"), "--workers is for a local cluster"),
        (("--games=vault", "--out=other"), "already has models"),
        (("--games=vault", "--out=corridor.txt"), "it is a file"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(options, message):
    Path("other/models").mkdir(parents=True)
    write_corridor(Path("other"), levels=[0])
    result = evaluate("--agent=random", *QUICK, *options)
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
    assert not Path("out").exists()


@pytest.mark.gvgai
def test_wins_are_confirmed_on_the_stock_engine_and_a_non_learner_skips_training():
    result = evaluate("--games=corridor.txt", f"--agent={RIGHT}", *QUICK, "--engine=gvgai")
    assert result.exit_code == 0, result.stderr
    assert [(e["phase"], e["confirmed"]) for e in read_run(Path("out")).episodes] == [("test", True)] * 2
