import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas
import psutil
import pytest
from typer.testing import CliRunner

from spritewise.cli.app import build_app
from spritewise.evaluation.results.reader import read_run
from tests.episodes.corridor import MODULE, RIGHT, WATCHER, write_corridor, write_tall_corridor

QUICK = ("--engine=builtin", "--move-steps=5", "--train-frames=8", "--repeats=1", "--workers=1", "--out=out")
BOTH = ("--games=corridor.txt,tall.txt", f"--agent={MODULE}:Picky", *QUICK)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, request):
    write_corridor(tmp_path)
    write_tall_corridor(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    monkeypatch.setenv("FAULT_LOG", str(tmp_path / "faults"))


def evaluate(*arguments):
    return CliRunner().invoke(build_app(), ["evaluate", *arguments], catch_exceptions=False)


def episodes():
    return [(e["game"], e["phase"], e["level"]) for e in read_run(Path("out")).episodes]


def protocol_of(game):
    return [(game, "train", 0), (game, "train", 1), (game, "train", 2), (game, "test", 3), (game, "test", 4)]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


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

    assert evaluate(*command).stdout == first.stdout == Path("out/episodes.jsonl").read_text()
    assert "--seed was 0, not 1" in evaluate(*command, "--seed=1").stderr
    Path("corridor_lvl3.txt").write_text("wAGw")
    assert "the games differ (corridor)" in evaluate(*command).stderr
    assert first.stdout == Path("out/episodes.jsonl").read_text()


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


def test_after_kill_9_no_process_is_left_and_each_episode_is_recorded_once():
    command = [sys.executable, "-m", "spritewise", "evaluate", *BOTH]
    with subprocess.Popen(command, env=os.environ | {"FAULT": "hang"}, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(Path("faults").exists)
            running = psutil.Process(process.pid)
            children = running.children(recursive=True)
            listening = {c.laddr.ip for c in running.net_connections() if c.status == psutil.CONN_LISTEN}
            second = evaluate(*BOTH)
        finally:
            process.kill()
    assert listening == {"127.0.0.1"}
    assert "Another evaluation is writing" in second.stderr
    assert children
    eventually(lambda: all(map(is_gone, children)))

    assert "Resuming: 1 of 2" in evaluate(*BOTH).stderr
    assert episodes() == protocol_of("corridor") + protocol_of("tall")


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
