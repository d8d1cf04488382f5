import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from spritewise.engines.catalog import find_game
from spritewise.evaluation.jobs import capacity, cluster
from spritewise.evaluation.jobs.job import Failed, Finished, make_jobs
from spritewise.evaluation.jobs.supervisor import supervise
from spritewise.evaluation.settings import Settings
from tests.episodes.corridor import MODULE, write_corridor

QUICK = {"engine": "builtin", "train_frames": 0, "repeats": 1, "move_steps": 1}


@pytest.fixture
def game(tmp_path):
    return find_game(write_corridor(tmp_path))


def test_a_remote_job_needs_none_of_the_clients_files(game, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "travel_helper.py").write_text("MOVE = 4")
    (tmp_path / "traveller.py").write_text(
        "import spritewise, travel_helper\n"
        "class Mine(spritewise.Agent):\n"
        "    def __init__(self, options):\n"
        "        assert [path.read_text() for path in options.sources] == ['another']\n"
        "    def act(self, frame, budget):\n"
        "        return travel_helper.MOVE\n"
    )
    for name in ("another", "corridor"):
        (tmp_path / f"{name}.json").write_text(name)
    settings = Settings(f"{tmp_path}/traveller.py:Mine", sources=str(tmp_path), **QUICK)
    [job] = make_jobs([game], settings, 120, remote=True)
    tmp_path.rename(tmp_path.with_name("moved"))
    result = supervise(job)
    assert isinstance(result, Finished), result
    assert [(record["won"], record["agent"]) for record in result.records] == [(True, settings.agent)] * 2


def test_a_hung_job_is_killed(game, tmp_path, monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    monkeypatch.setenv("FAULT", "hang")
    monkeypatch.setenv("FAULT_LOG", str(tmp_path / "faults"))
    [job] = make_jobs([game], Settings(f"{MODULE}:Faulty", **QUICK), 2, remote=False)
    assert supervise(job) == Failed("corridor", "It hung: no new frame came for 2 seconds.")
    assert not psutil.pid_exists(int(Path(tmp_path / "faults").read_text()))


def test_timed_games_never_outnumber_the_cores(game, monkeypatch):
    playing, crowds = [], []

    def play(job, carry_on):
        playing.append(job)
        time.sleep(0.2)
        crowds.append(len(playing))
        playing.pop()
        return Finished(job.game, [], {})

    monkeypatch.setattr(cluster, "supervise", play)
    monkeypatch.setattr(capacity, "hardware", lambda: capacity.Hardware("one machine", 1, 1))
    jobs = make_jobs([game] * 3, Settings("random", "builtin"), 1, remote=False)
    with cluster.connect(None, 3) as client:
        assert len(list(cluster.run_jobs(client, jobs))) == 3
    assert crowds == [1, 1, 1]


@pytest.mark.parametrize(("losses", "kind"), [(1, Finished), (2, Failed)])
def test_a_job_survives_one_lost_worker_but_not_two(game, monkeypatch, losses, kind):
    starts = []

    def play(job, carry_on):
        starts.append(cluster.get_worker().address)
        if len(starts) <= losses:
            remove = client.cluster.scheduler.remove_worker
            threading.Thread(target=lambda: client.sync(remove, starts[-1], stimulus_id="lost")).start()
            while carry_on(0):
                time.sleep(0.05)
        return Finished(job.game, [], {})

    monkeypatch.setattr(cluster, "supervise", play)
    jobs = make_jobs([game], Settings("random", **QUICK), 1, remote=False)
    with cluster.connect(None, 3) as client:
        [result] = cluster.run_jobs(client, jobs)
    assert (type(result), len(starts)) == (kind, 2), result
