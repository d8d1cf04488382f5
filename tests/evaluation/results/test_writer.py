import json
from contextlib import suppress

import pytest

from spritewise import SpritewiseError
from spritewise.evaluation.jobs.job import Failed, Finished
from spritewise.evaluation.results import writer
from spritewise.evaluation.results.reader import read_run
from tests.evaluation.runs import episode, identity, numbered

IDENTITY = identity(["a", "a.001"], repeats=0)


def finished(game, count):
    logs = {f"actions/{game}.{number:03}.txt": b"log" for number in range(1, count + 1)}
    return Finished(game, numbered([episode(game, phase="train")] * count), logs)


@pytest.mark.parametrize("writes", range(9))
def test_a_crash_before_any_write_loses_and_doubles_nothing(tmp_path, monkeypatch, writes):
    allowed, write_whole = iter(range(writes)), writer.write_whole

    def attempt(count):
        with writer.open_writer(tmp_path, IDENTITY) as results:
            for result in (finished("a.001", 2), Failed("a", "once"), finished("a", count)):
                if result.game not in results.done:
                    results.add(result)

    with monkeypatch.context() as patch, suppress(StopIteration):
        patch.setattr(writer, "write_whole", lambda *arguments: (next(allowed), write_whole(*arguments)))
        attempt(3)
    attempt(1)
    run = read_run(tmp_path)
    count = 3 if writes >= 8 else 1
    assert [record["game"] for record in run.episodes] == ["a.001"] * 2 + ["a"] * count
    assert (len(list((tmp_path / "actions").iterdir())), run.failures) == (2 + count, [])


def test_a_worker_cannot_write_outside_its_games_files(tmp_path):
    with (
        writer.open_writer(tmp_path, IDENTITY) as results,
        pytest.raises(SpritewiseError, match="not those of"),
    ):
        results.add(Finished("a", [], {"run.json": b""}))


@pytest.mark.parametrize(
    ("line", "message"), [("{", "line 1, is damaged"), ('{"version": 99}', "version 99")]
)
def test_results_that_cannot_be_read_are_left_alone(tmp_path, line, message):
    with writer.open_writer(tmp_path, IDENTITY):
        (tmp_path / "episodes.jsonl").write_text(line)
    with pytest.raises(SpritewiseError, match=message), writer.open_writer(tmp_path, IDENTITY):
        pass
    assert (tmp_path / "episodes.jsonl").read_text() == line


def test_a_change_before_any_result_mixes_nothing(tmp_path):
    for sources in ("old", "new"):
        with writer.open_writer(tmp_path, IDENTITY | {"sources": sources}):
            run = read_run(tmp_path)
    assert (run.settings["sources"], run.changes) == ("new", [])


def test_a_file_saved_by_an_editor_is_resumed_whole(tmp_path):
    with writer.open_writer(tmp_path, IDENTITY) as results:
        results.add(finished("a", 1))
    path = tmp_path / "episodes.jsonl"
    path.write_text(path.read_text() * 2, "utf-16", newline="\r\n")
    with writer.open_writer(tmp_path, IDENTITY) as results:
        results.add(finished("a.001", 1))
    assert [json.loads(line)["game"] for line in path.read_text().splitlines()] == ["a", "a.001"]
