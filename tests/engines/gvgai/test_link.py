"""A real JVM and real Py4J, without the framework."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from py4j.protocol import Py4JAuthenticationError

from spritewise.engines.gvgai.jvm import Jvm
from spritewise.engines.gvgai.link import Link, LinkLostError, unpack
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame, Outcome
from spritewise.frames.frame import X
from tests.engines.gvgai.toy import MAIN, ends, toy_classpath

pytestmark = pytest.mark.java


@pytest.fixture(scope="module")
def jvm():
    running = Jvm(toy_classpath(), [MAIN])
    yield running
    running.close()


@pytest.fixture(scope="module")
def link(jvm):
    with jvm.linked() as linked:
        yield linked


def start(link, ticks, walls=2, move_ms=-1.0):
    link.call("play", ticks, walls, float(move_ms))
    frame = link.next_episode()
    link.begin()
    return frame


def test_every_field_arrives(link):
    frame = start(link, 1)
    assert frame == Frame(
        tick=0,
        block=10,
        columns=30,
        rows=20,
        sprites=np.array([[0, 1, 0, 0, 0], [1, 0, 4, 10, 10], [2, 0, 4, 20, 10]]),
        score=-2.5,
        actions=(Action.LEFT, Action.RIGHT),
        facing=(-1, 0),
        heading=(-0.6, 0),
        speed=0.25,
        framework=Edition.Y2021,
        health=3,
        max_health=4,
        health_limit=50000,
        resources={5: 3},
        events=np.array([[0, 1, 0, 0, 1, -10, 0], [1, 2, 0, 9, 1, 10, 10]]),
    )
    for array in (frame.sprites, frame.events):
        assert array.dtype == np.int32 and array.flags.writeable and array.flags.c_contiguous
    assert link.answer(Action.NIL).frames[0].outcome is Outcome.WON


_NUMBERS = st.integers(-40, 40) | st.sampled_from([-(2**31), -32769, -32768, 32767, 32768, 2**31 - 1])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(_NUMBERS, min_size=5, max_size=5), max_size=12))
def test_sprites_arrive_once_each_in_order_of_id(link, rows):
    frame = unpack(link.call("echo", " ".join(str(number) for row in rows for number in row)))
    assert frame.sprites.tolist() == sorted({row[0]: row for row in reversed(rows)}.values())


def test_a_crowded_frame_arrives_whole(link):
    assert len(start(link, 1, walls=9000).sprites) == 9001
    assert link.answer(Action.UP).frames[0].sprites[-1].tolist() == [9000, 0, 4, 90000, 10]


def test_a_late_answer_is_never_applied(link):
    start(link, 100_000, move_ms=100)
    time.sleep(0.35)
    reply = link.answer(Action.RIGHT)
    assert reply.late_moves == len(reply.frames) >= 1
    assert reply.move_ms >= 350
    assert [frame.tick for frame in reply.frames] == [*range(1, len(reply.frames) + 1)]
    assert {frame.last_action for frame in reply.frames} == {Action.NIL}
    frames = [*reply.frames, *link.answer(Action.UP).frames]
    assert Action.RIGHT not in {frame.last_action for frame in frames}


def test_answers_around_the_deadline_are_applied_to_their_own_tick_or_counted(link):
    random = np.random.default_rng(0)
    frames, late, answers = [start(link, 300, move_ms=2)], 0, {}
    while not frames[-1].over:
        answers[len(frames)] = action = Action(random.integers(1, 6))
        time.sleep(random.uniform(0, 0.003))
        reply = link.answer(action)
        frames += reply.frames
        late += reply.late_moves
    applied = [frame.last_action for frame in frames]
    assert len(frames) == 301
    assert all(action in (Action.NIL, answers.get(index)) for index, action in enumerate(applied))
    assert applied[1:].count(Action.NIL) == late > 0
    assert frames[-1].avatar[X] == sum(applied)


def test_the_end_is_delivered_after_a_late_answer(link):
    start(link, 3, move_ms=5)
    time.sleep(0.5)
    reply = link.answer(Action.RIGHT)
    while not reply.frames[-1].over:
        time.sleep(0.05)
        reply = link.answer(Action.RIGHT)
    assert reply.frames[-1].avatar[X] == 0


def test_it_listens_on_loopback_and_wants_the_token(jvm):
    sockets = psutil.Process(jvm.pid).net_connections()
    (address,) = [found.laddr for found in sockets if found.status == psutil.CONN_LISTEN]
    assert address.ip in ("127.0.0.1", "::ffff:127.0.0.1")
    with pytest.raises((LinkLostError, Py4JAuthenticationError)):
        Link(f"{address.port} wrong").call("echo", "")


def test_a_death_shows_the_last_output():
    jvm = Jvm(toy_classpath(), [MAIN])
    with pytest.raises(SpritewiseError, match=r"exit status 7(?s:.*)famous last words"), jvm.linked() as link:
        link.call("crash")
    assert not jvm.running


def test_a_jvm_that_cannot_start_says_why():
    with pytest.raises(SpritewiseError, match=r"did not start(?s:.*)no\.Such"):
        Jvm(toy_classpath(), ["no.Such"])


def test_ctrl_c_in_a_call_closes_the_jvm(capfd):
    jvm = Jvm(toy_classpath(), [MAIN])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), jvm.linked() as link:
            threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
            link.next_episode()
    finally:
        signal.signal(signal.SIGINT, previous)
    assert ends(jvm.pid, 0)
    assert capfd.readouterr().err == ""


def test_the_jvm_exits_when_python_is_killed():
    script = (
        "from spritewise.engines.gvgai.jvm import Jvm; import sys\n"
        f"jvm = Jvm(sys.argv[1:], [{MAIN!r}]); print(jvm.pid, flush=True); input()"
    )
    command = [sys.executable, "-c", script, *map(os.fspath, toy_classpath())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        pid = int(python.stdout.readline())
        assert not ends(pid, 0)
        python.kill()
    assert ends(pid)


def test_four_first_runs_at_once_share_one_build(tmp_path, monkeypatch):
    monkeypatch.setenv("SPRITEWISE_CACHE", str(tmp_path / "with space"))

    def run(action):
        jvm = Jvm(toy_classpath(), [MAIN])
        with jvm.linked() as link:
            start(link, 1)
            frame = link.answer(action).frames[0]
        jvm.close()
        return frame.avatar[X]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, [1, 2, 3, 4])) == [1, 2, 3, 4]
    assert len(list((tmp_path / "with space" / "bridge").iterdir())) == 1
