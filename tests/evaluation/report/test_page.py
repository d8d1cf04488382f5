import base64
import json
import re
from xml.etree import ElementTree

import pandas
import pytest
from typer.testing import CliRunner

from spritewise.cli.app import build_app
from spritewise.evaluation.report.charts import all_charts, saved
from spritewise.evaluation.report.tables import game_summaries, group_summaries
from spritewise.evaluation.suites import FIRST_TEN, OPEN
from tests.evaluation.runs import episode, write_run

ODD = "<img src=x onerror=alert(1)>$\\x$ 迷路 [red]"


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    write_run(folder / "one", [episode(ODD, True, curve=[[4, 3]]), episode("b")], agent=ODD, failed=["<b>c"])
    write_run(folder / "two", [episode("b", True)], agent="oracle")
    arguments = [
        "report",
        *(str(folder / name) for name in ("one", "two")),
        f"--out={folder}/p.html",
        "--json",
    ]
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False), folder / "p.html"


def test_runs_on_different_games_also_meet_on_those_in_common(compared):
    rows = [json.loads(line) for line in compared[0].stdout.splitlines()]
    assert [(row["group"], row["games"], row["win_rate"]["mean"]) for row in rows] == [
        ("all games", 2, 0.5),
        ("all games", 1, 1),
        ("games in common", 1, 0),
        ("games in common", 1, 1),
    ]


def test_the_page_is_self_contained_and_names_stay_text(compared):
    result, path = compared
    page = path.read_text("utf-8")
    assert ODD in result.stderr
    assert not re.search(r"<img src=x|<b>|https?://|<script", page)
    assert "&lt;b&gt;c broke" in page
    assert "oracle (true rules)" in page
    charts = [
        ElementTree.fromstring(base64.b64decode(data)) for data in re.findall(r'xml;base64,([^"]+)', page)
    ]
    assert len(charts) == 4
    assert "40 ms" in "".join(charts[-1].itertext())
    assert ODD[:20] in "".join(charts[0].itertext())


def test_a_run_with_no_results_yet_has_a_page(tmp_path):
    write_run(tmp_path, [], failed=["a"])
    CliRunner().invoke(build_app(), ["report", str(tmp_path), f"--out={tmp_path}/p"], catch_exceptions=False)
    assert "0 of 1" in (tmp_path / "p").read_text("utf-8")


@pytest.mark.browser
def test_a_browser_finds_only_the_pages_own_elements(compared, tab):
    tab.goto(compared[1].as_uri())
    assert tab.locator("img").count() == tab.locator('img[src^="data:image/"]').count() == 4
    assert ODD in tab.inner_text("#paired")


def report(folder, *arguments):
    runs = [str(folder / name) for name in ("one", "two")]
    return CliRunner().invoke(build_app(), ["report", *runs, f"--out={folder}/q.html", *arguments])


def test_runs_are_compared_by_the_episodes_that_they_share(tmp_path):
    games = "abcdefgh"
    write_run(tmp_path / "one", [episode(game, game == "a") for game in games])
    write_run(tmp_path / "two", [episode(game, game != "h") for game in games + "z"], agent="rules")
    row = json.loads(report(tmp_path, "--json").stdout.splitlines()[1])["paired"]
    # Six games went one way and none the other, which two of the 64 sign patterns do.
    assert [row[key] for key in ("games", "pairs", "gained", "lost", "p")] == [8, 8, 6, 0, 2 / 64]
    assert row["gain"]["mean"] == 0.75


@pytest.mark.parametrize("kind", ["svg", "pdf"])
def test_files_for_a_paper_hold_the_figures_and_keep_names_as_text(tmp_path, kind):
    write_run(tmp_path / "one", [episode("=1+1", True, curve=[[4, 3]]), episode("a_b&\\c")], agent="_mine")
    write_run(tmp_path / "two", [episode("=1+1"), episode("a_b&\\c")])
    assert report(tmp_path, f"--figures={tmp_path}/f", f"--format={kind}").exit_code == 0
    games = pandas.read_csv(tmp_path / "f/games.csv")
    assert games.game.tolist()[:2] == ["'=1+1", "a_b&\\c"] and games.win_rate.tolist() == [1, 0, 0, 0]
    assert r"a\_b\&\textbackslash{}c & 0 of 1" in (tmp_path / "f/games.tex").read_text()
    assert pandas.read_csv(tmp_path / "f/paired.csv").gain.tolist() == [-0.5]
    chart = (tmp_path / f"f/wins.{kind}").read_bytes()
    assert b">_mine<" in chart if kind == "svg" else chart.startswith(b"%PDF")


def test_figures_replace_no_file_of_the_users(tmp_path):
    for name in ("one", "two"):
        write_run(tmp_path / name, [episode("a")])
    (tmp_path / "overall.tex").write_text("mine")
    assert "would replace" in report(tmp_path, f"--figures={tmp_path}").stderr
    assert (tmp_path / "overall.tex").read_text() == "mine"


def test_a_run_with_no_clock_has_no_limit_drawn(tmp_path):
    run = write_run(tmp_path, [episode("a")])
    run.settings["move_steps"] = 100
    assert b"40 ms" not in saved(all_charts([run], ["a"], [game_summaries(run)])["times"], "svg")


def test_a_run_that_goes_beyond_a_named_group_has_a_row_for_it(tmp_path):
    run = write_run(tmp_path, [episode(game, game in FIRST_TEN) for game in (*FIRST_TEN, *OPEN)])
    wins = {group: summary.wins for group, summary in group_summaries(run).items()}
    assert wins == {"all games": 10, "first ten": 10, "open games": 0}
