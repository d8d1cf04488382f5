import json
from functools import partial
from types import SimpleNamespace

import pytest

from spritewise.errors import SpritewiseError
from spritewise.experiments.papers.study import Report, Setup, Study

SETUP = Setup("builtin")


def experiment(calls, fail_at=None):
    def job(key, engine):
        if key == fail_at:
            raise KeyboardInterrupt
        calls.append(key)
        return [{"key": key}]

    return SimpleNamespace(
        jobs=lambda setup: {key: partial(job, key) for key in "abc"},
        report=lambda setup, data: Report(data, []),
    )


def test_an_interrupted_run_resumes_and_does_each_job_once(tmp_path):
    calls = []
    with pytest.raises(KeyboardInterrupt):
        list(Study("toy", experiment(calls, fail_at="b"), SETUP, tmp_path).run(1))
    study = Study("toy", experiment(calls), SETUP, tmp_path)
    assert list(study.run(1)) == ["b", "c"]
    study.write_report()
    assert calls == [json.loads(line)["key"] for line in (tmp_path / "data.jsonl").read_text().splitlines()]
    assert calls == ["a", "b", "c"]


def test_other_settings_and_other_files_are_left_alone(tmp_path):
    Study("toy", experiment([]), SETUP, tmp_path / "run")
    with pytest.raises(SpritewiseError, match=r"other settings \(seed 0\)"):
        Study("toy", experiment([]), Setup("builtin", seed=1), tmp_path / "run")
    with pytest.raises(SpritewiseError, match="already holds other files"):
        Study("toy", experiment([]), SETUP, tmp_path)


def test_only_a_full_run_on_the_framework_is_comparable():
    assert Setup("gvgai").caveat is None
    assert all(setup.caveat for setup in (SETUP, Setup("gvgai", quick=True), Setup("gvgai", tuning=True)))
