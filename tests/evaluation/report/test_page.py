import base64
import json
import re
from xml.etree import ElementTree

import pandas
import pytest
from typer.testing import CliRunner

from spritewise.cli.app import build_app
from spritewise.engines.catalog import find_game
from spritewise.errors import SpritewiseError
from spritewise.evaluation import batch
from spritewise.evaluation.jobs.cluster import Cluster
from spritewise.evaluation.jobs.job import Finished
from spritewise.evaluation.report.charts import all_charts, saved
from spritewise.evaluation.report.paired import compare, pairings
from spritewise.evaluation.report.tables import game_summaries, group_summaries
from spritewise.evaluation.results.writer import open_writer
from spritewise.evaluation.settings import Settings
from spritewise.evaluation.suites import FIRST_TEN, OPEN
from tests.evaluation.runs import episode, identity, numbered, write_run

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
        ElementTree.fromstring(base64.b64decode(data))
        for data in re.findall(r'src="[^"]+xml;base64,([^"]+)', page)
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


@pytest.mark.browser
def test_on_a_narrow_screen_charts_keep_the_size_of_their_text(compared, tab):
    tab.set_viewport_size({"width": 480, "height": 800})
    tab.goto(compared[1].as_uri())
    scales = tab.eval_on_selector_all(".chart", "all => all.map(chart => chart.width / chart.naturalWidth)")
    assert len(scales) == 4 and min(scales) > 0.95
    assert tab.evaluate("document.documentElement.scrollWidth") == 480


def report(folder, *arguments):
    runs = [str(folder / name) for name in ("one", "two")]
    return CliRunner().invoke(build_app(), ["report", *runs, f"--out={folder}/q.html", *arguments])


def test_runs_are_compared_by_the_episodes_that_they_share(tmp_path):
    games = "abcdefgh"
    write_run(tmp_path / "one", [episode(game, game == "a") for game in games])
    write_run(tmp_path / "two", [episode(game, game != "h") for game in games + "z"], agent="rules")
    row = json.loads(report(tmp_path, "--json").stdout.splitlines()[1])["paired"]
    # Six games went one way and none the other, which two of the 64 sign patterns do.
    assert [row[key] for key in ("games", "pairs", "gained", "lost", "p")] == [
        8,
        8,
        6,
        0,
        pytest.approx(2 / 64),
    ]
    assert row["gain"]["mean"] == 0.75 and row["gain"]["low"] > 0
    assert row["verdict"] == "rules is better than random: its win rate is 75.0 points higher over 8 games."
    assert "only one of them has test episodes of z" in (tmp_path / "q.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("games", "interval", "verdict"),
    [
        ("abc", "-100.0 (-100.0 to +41.5)", "Whether rules or random is better cannot be told from 3 games."),
        ("abcdef", "-100.0 (-100.0 to -8.1)", "random is better than rules"),
    ],
)
def test_a_sentence_says_which_run_is_better(tmp_path, games, interval, verdict):
    write_run(tmp_path / "one", [episode(game, True) for game in games])
    write_run(tmp_path / "two", [episode(game) for game in games], agent="rules")
    for text in (report(tmp_path).stdout, (tmp_path / "q.html").read_text("utf-8")):
        assert interval in text and verdict in text


@pytest.mark.parametrize(
    ("game", "settings", "seed", "reason"),
    [
        ("b", {}, 1, "they have no game in common"),
        ("a", {"games": {"a": "edited"}}, 1, "they played different files of a"),
        ("a", {"seed": 5}, 2, "one had --seed 5 and the other --seed 0"),
        ("a", {}, 2, "they played other levels or seeds of a"),
    ],
)
def test_a_sentence_says_why_runs_cannot_be_paired(tmp_path, game, settings, seed, reason):
    write_run(tmp_path / "one", [episode("a")])
    with open_writer(tmp_path / "two", identity([game], "rules") | settings) as writer:
        writer.add(Finished(game, [numbered([episode(game)], "rules")[0] | {"seed": seed}], {}))
    words, result = (
        f"rules cannot be paired with random: {reason}.",
        report(tmp_path, "--json", "--totals-only"),
    )
    assert json.loads(result.stdout.splitlines()[1])["unpaired"] == words
    assert words in result.stderr and words in (tmp_path / "q.html").read_text("utf-8")


def test_a_run_without_tests_cannot_be_paired(tmp_path):
    runs = [write_run(tmp_path / "one", [episode("a")]), write_run(tmp_path / "two", [], "rules", ["a"])]
    assert pairings(runs)[0].words.endswith(": rules has no test episodes.")


def test_plain_wins_by_game_can_be_compared():
    found = compare(
        "new", {"a": {0: True, 1: True}, "b": {0: True}}, "old", {"a": {0: False, 1: True, 2: True}}
    )
    assert (found.games, found.pairs, found.gained, found.lost, found.gain.mean) == (1, 2, 1, 0, 0.5)
    assert compare("new", {"a": {0: True}}, "old", {"a": {1: True}}) is None


def test_a_report_replaces_only_an_unedited_report(tmp_path):
    for name in ("one", "two"):
        write_run(tmp_path / name, [episode("a")])
    assert report(tmp_path, "--totals-only").exit_code == report(tmp_path, "--totals-only").exit_code == 0
    page = tmp_path / "q.html"
    for mine in (page.read_bytes().replace(b"Overall", b"Mine"), b"<title>Spritewise: my notes</title>"):
        page.write_bytes(mine)
        assert "would replace" in report(tmp_path).stderr and page.read_bytes() == mine


def test_an_evaluation_refuses_an_edited_report_before_it_plays(tmp_path):
    game, settings = find_game("vault"), Settings("random", "builtin")
    with open_writer(tmp_path, settings.identity([game])):
        (tmp_path / "report.html").write_text("mine")
    with pytest.raises(SpritewiseError, match="would replace"):
        batch.evaluate([game], settings, tmp_path, Cluster(1))
    assert (tmp_path / "report.html").read_text() == "mine" and not (tmp_path / "episodes.jsonl").exists()


def test_figures_are_those_of_the_last_report_alone_and_an_edit_is_never_lost(tmp_path):
    for name in ("one", "two"):
        write_run(tmp_path / name, [episode("a")])
    folder = tmp_path / "f"
    assert report(tmp_path, f"--figures={folder}").exit_code == 0
    (folder / "notes.txt").write_text("mine")
    written = (folder / "games.tex").read_bytes()
    (folder / "games.tex").write_bytes(written + b"% mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for arguments in ([], ["--totals-only"]):
        assert "would replace games.tex" in report(tmp_path, f"--figures={folder}", *arguments).stderr
        assert {path: path.read_bytes() for path in folder.iterdir()} == before
    (folder / "games.tex").write_bytes(written.replace(b"\n", b"\r\n"))
    assert "wins.svg" in report(tmp_path, f"--figures={folder}", "--totals-only").stderr
    left = {path.name for path in folder.glob("[!.]*")}
    assert left == {"notes.txt", "overall.csv", "overall.tex", "paired.csv", "paired.tex"}


@pytest.mark.slow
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
