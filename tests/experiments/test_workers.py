import gc
import multiprocessing
import os
import struct
import subprocess
import sys
import threading
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import pytest

from spritewise.errors import SpritewiseError
from spritewise.experiments.workers import run_jobs


def square(number, engine):
    return number**2, os.getpid(), id(engine)


def hang(engine):
    print("hanging", flush=True)
    threading.Event().wait()


def fail(engine):
    raise SpritewiseError("The game broke.")


def die(engine):
    os._exit(9)


def die_replying(engine):
    (pipe,) = (thing for thing in gc.get_objects() if type(thing) is Connection)
    os.write(pipe.fileno(), struct.pack("!i", 1000) + b"the start of a reply")
    os._exit(9)


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) == before


def test_each_job_is_done_once_and_a_worker_keeps_its_engine():
    done = list(run_jobs({str(n): partial(square, n) for n in range(7)}, "builtin", 2))
    assert sorted((key, result[0]) for key, result in done) == [(str(n), n * n) for n in range(7)]
    assert len({result[1:] for _, result in done}) == 2
    assert list(run_jobs({}, "builtin", 2)) == []


@pytest.mark.parametrize(
    ("jobs", "message"),
    [
        ((hang, fail), "The game broke"),
        ((hang, die), "worker process died"),
        ((die, hang), "worker process died"),
        ((hang, die_replying), "worker process died"),
    ],
)
def test_a_fault_in_one_worker_stops_the_others(jobs, message):
    with pytest.raises(SpritewiseError, match=message):
        list(run_jobs(dict(zip("ab", jobs, strict=True)), "builtin", 2))


def test_workers_stop_when_the_results_are_no_longer_wanted():
    results = run_jobs({"hangs": hang, "ends": partial(square, 3)}, "builtin", 2)
    assert next(results)[0] == "ends"
    results.close()


def test_workers_stop_when_their_parent_is_killed():
    code = f"from {__name__} import *; list(run_jobs(dict(a=hang, b=hang), 'builtin', 2))"
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", code], cwd=root, stdout=subprocess.PIPE) as parent:
        try:
            assert parent.stdout.read(len("hanging\n") * 2).count(b"hanging") == 2
        finally:
            parent.kill()
        # The workers share the parent's output, which therefore ends only when they have.
        assert parent.communicate(timeout=60)[0] == b""
