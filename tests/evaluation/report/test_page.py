import base64
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from spritewise.cli.app import build_app
from spritewise.evaluation.report.tables import group_summaries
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


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_finds_only_the_pages_own_elements(compared, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}", compared[1].as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert dom.count("<img ") == dom.count('src="data:image/') == 4
    assert "迷路" in dom


def test_a_run_that_goes_beyond_a_named_group_has_a_row_for_it(tmp_path):
    run = write_run(tmp_path, [episode(game, game in FIRST_TEN) for game in (*FIRST_TEN, *OPEN)])
    wins = {group: summary.wins for group, summary in group_summaries(run).items()}
    assert wins == {"all games": 10, "first ten": 10, "open games": 0}
