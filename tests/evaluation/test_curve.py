"""Wins against training."""

import csv
import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spritewise.cli.app import build_app
from spritewise.evaluation.jobs.job import Finished
from spritewise.evaluation.report import charts, tables, training
from spritewise.evaluation.results.curves import find_curves
from spritewise.evaluation.results.reader import read_points, read_run
from spritewise.evaluation.results.writer import open_writer
from tests.evaluation.runs import episode, identity, numbered
from tests.play.corridor import WATCHER, write_corridor
from tests.storage import released

QUICK = ("--games=corridor.txt", "--engine=builtin", "--move-steps=5", "--repeats=1", "--workers=1")
CURVE = ("evaluate", *QUICK, f"--agent={WATCHER}", "--out=out")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, request):
    write_corridor(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath), prepend=os.pathsep)


def run(*arguments):
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False)


def write_point(folder, frames, wins, agent="rules", **settings):
    place = Path(folder, f"train-{frames}")
    with open_writer(place, identity("abc", agent) | {"train_frames": frames} | settings) as writer:
        for game, won in wins.items():
            writer.add(Finished(game, numbered([episode(game, won)], agent), {}))
    return read_run(place)


@pytest.mark.slow
def test_each_point_is_a_fresh_agent_on_the_same_tests_and_a_curve_resumes():
    first = run(*CURVE, "--train-frames=8,3", "--json")
    assert first.exit_code == 0, first.stderr
    lines = [json.loads(line) for line in first.stdout.splitlines()]
    assert [(line["train_frames"], line["episodes"]) for line in lines] == [(3, 2), (8, 2)]
    assert all(line["win_rate"]["low"] < line["win_rate"]["high"] for line in lines)
    points = read_points(Path("out"))
    for frames, point in zip((3, 8), points, strict=True):
        tested = sum(each["moves"] for each in point.episodes_of("corridor", "test"))
        model = json.loads((point.folder / "models/corridor.json").read_text())
        assert model["learner"] == {"seen": frames + tested}
    assert len({tuple(e["seed"] for e in point.episodes_of("corridor", "test")) for point in points}) == 1
    assert 'id="training"' in Path("out/report.html").read_text()
    assert run(*CURVE, "--train-frames=3,8", "--json").stdout == first.stdout

    for other, message in (
        (("--train-frames=4,5", "--seed=1"), "--seed was 0, not 1"),
        (("--train-frames=4",), "holds a curve"),
        (("--train-frames=4,5", "--out=out/train-3"), "one amount of training"),
    ):
        refused = run(*CURVE, *other)
        assert refused.exit_code == 1 and message in refused.stderr
    with Path("corridor.txt").open("a") as game:
        game.write("\n# edited\n")
    assert "before a change to the game corridor" in run(*CURVE, "--train-frames=0,3").stderr
    assert len(read_points(Path("out"))) == 2
    mixed = run(*CURVE, "--train-frames=0,3", "--allow-changes")
    assert "(mixed)" in mixed.stdout and "differ in the game corridor" in mixed.stdout
    assert len(read_points(Path("out"))) == 3


@pytest.mark.parametrize(
    ("option", "message"),
    [
        *((f"--train-frames={text}", "whole numbers from 0") for text in ("", "3,", "3,x", "-1", "1.5")),
        ("--train-frames=3,000", "Write 3000"),
        ("--repeats=0", "needs test episodes"),
        *((f"--agent={agent}", "never trained") for agent in ("random", "oracle", "practice")),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(option, message):
    result = run(*CURVE, "--train-frames=3,8", option)
    assert result.exit_code == 1 and message in result.stderr
    assert not Path("out").exists()


def test_a_curve_covers_the_games_that_every_point_has():
    runs = [
        write_point("out", 100, {"a": True, "b": True}),
        write_point("out", 0, {"a": False, "b": True, "c": True}),
    ]
    (curve,) = find_curves(runs)
    assert [row[:4] for row in training.rows([curve])] == [
        ["rules", "0", "2", "1 of 2"],
        ["rules", "100", "2", "2 of 2"],
    ]
    assert training.game_rows(curve) == [["a", "0 of 1", "1 of 1"], ["b", "1 of 1", "1 of 1"]]
    assert tables.labels(runs) == ["rules, 100 frames", "rules, 0 frames"]
    (figure,) = charts.wins_against_training([curve], ["rules"]).values()
    *intervals, means = (line.get_xydata().tolist() for line in figure.axes[0].lines)
    assert means == [[0, 0.5], [100, 1]]
    assert intervals == [[[n, p.win_rate.low], [n, p.win_rate.high]] for n, p in curve.points.items()]


def test_runs_that_differ_in_more_than_training_are_no_curve():
    first = write_point("out", 10, {"a": True})
    assert not find_curves([first, write_point("out", 20, {"a": True}, seed=1)])
    assert not find_curves([first, write_point("out", 30, {"a": True}, "trees")])
    assert not find_curves([first, write_point("elsewhere", 40, {"a": True})])


@pytest.mark.slow
def test_a_report_sets_curves_side_by_side_and_names_no_game_among_totals():
    for agent in ("rules", "trees"):
        for frames in (30, 1000, 100):
            write_point(agent, frames, {"a": frames > 30, "b": agent == "rules"}, agent)
    result = run("report", "rules", "trees", "--figures=paper", "--totals-only")
    assert training.TITLE in result.stdout
    with Path("paper/wins-by-training.csv").open() as table:
        rows = [(row["run"], int(row["train_frames"]), int(row["wins"])) for row in csv.DictReader(table)]
    assert rows == [
        (agent, n, (n > 30) + (agent == "rules")) for agent in ("rules", "trees") for n in (30, 100, 1000)
    ]
    assert [path.name for path in Path("paper").glob("*.svg")] == ["wins-by-training.svg"]
    run("report", "rules/train-30", "--figures=paper")
    assert not list(Path("paper").glob("wins-by-training.*"))


@released.each("*/run")
def test_a_released_folder_opens_whole_beside_a_curve(path):
    for frames in (1, 2):
        write_point("out", frames, {"a": True})
    result = run("report", str(path), "out", "--json")
    first = json.loads(result.stdout.splitlines()[0])
    tests = [json.loads(line)["phase"] for line in (path / "episodes.jsonl").read_text().splitlines()]
    assert (first["run"], first["episodes"]) == (str(path), tests.count("test"))
