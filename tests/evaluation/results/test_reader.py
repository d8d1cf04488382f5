import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spritewise import SpritewiseError
from spritewise.evaluation.report import tables
from spritewise.evaluation.results.reader import read_run
from tests.evaluation.runs import episode, write_run


@pytest.fixture
def run(tmp_path):
    played = [episode("a", phase="train"), episode("a", True, curve=[[4, 3]]), episode("a")]
    return write_run(tmp_path, played, failed=["b"])


def rewritten(run, records):
    (run.folder / "episodes.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return read_run(run.folder)


def test_a_repeated_line_counts_once_and_order_does_not_matter(run):
    again = rewritten(run, [*run.episodes[::-1], *run.episodes])
    assert (len(again.episodes), again.episodes_of("a")) == (3, run.episodes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_read_the_same(run, encoding):
    for path in run.folder.glob("*.json*"):
        path.write_text(path.read_text() + "\n", encoding, newline="\r\n")
    assert read_run(run.folder) == run


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"score": None}, r"line 2, is damaged: .*`null` - at `\$.score`"),
        ({"score": float("nan")}, "line 2, is damaged"),
        ({"score": float("inf")}, "line 2, is damaged"),
        ({"score": 10**400}, "line 2, is damaged"),
        ({"won": "false"}, r"\$.won"),
        ({"moves": -1}, r"\$.moves"),
        ({"phase": "tset"}, r"\$.phase"),
        ({"move_ms": {"p50": 1}}, "p99"),
        ({"version": 99}, "format version 99"),
        ({"agent": "oracle"}, "not one of run.json"),
        ({"game": "c"}, "not one of run.json"),
        ({"episode": 3}, "line 3, is damaged: line 2 says otherwise of episode 3 of a"),
        ({"episode": 4}, "episode 2 of a is missing"),
        ({"seed": 3}, "under two numbers"),
    ],
)
def test_a_wrong_record_is_named(run, change, message):
    with pytest.raises(SpritewiseError, match=message):
        rewritten(run, [run.episodes[0], run.episodes[1] | change, run.episodes[2]])


@pytest.mark.parametrize("kept", [1, 2])
def test_a_file_cut_short_within_a_game_gives_no_false_rate(run, kept):
    with pytest.raises(SpritewiseError, match="does not have 2 test episodes"):
        rewritten(run, run.episodes[:kept])


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(data=st.data())
def test_any_wrong_value_gives_finite_figures_or_a_plain_error(tmp_path_factory, data):
    whole, folder = tmp_path_factory.getbasetemp() / "whole", tmp_path_factory.mktemp("damaged")
    if not whole.exists():
        write_run(whole, [episode("a", True, curve=[[4, 3]])], failed=["b"])
    shutil.copytree(whole, folder, dirs_exist_ok=True)
    path = folder / data.draw(st.sampled_from(["episodes.jsonl", "run.json", "failures.jsonl"]))
    record = json.loads(path.read_text())
    holder, key = data.draw(st.sampled_from(list(places(record))))
    holder[key] = data.draw(st.sampled_from([None, True, "x", -1, 0, 0.5, 1e308, float("nan"), [], {}]))
    path.write_text(json.dumps(record))
    try:
        rows = tables.comparison([read_run(folder)])
    except SpritewiseError as error:
        assert str(folder) in str(error)
    else:
        [(_, group, run, summary)] = rows
        assert json.dumps(tables.summary_record(run, group, summary), allow_nan=False)
