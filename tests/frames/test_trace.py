import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spritewise import Action, Frame, Outcome, SpritewiseError, Trace, read_trace, write_trace

small = st.integers(-2, 2)


@st.composite
def frames(draw):
    sprites = draw(st.dictionaries(st.integers(0, 5), st.tuples(*[st.integers(0, 1)] * 2, small, small)))
    events = draw(st.lists(st.tuples(*[small] * 7), max_size=2))
    return Frame(
        tick=draw(st.integers(0, 2000)),
        block=draw(st.integers(2, 200)),
        columns=4,
        rows=3,
        sprites=np.array([(id_, *rest) for id_, rest in sorted(sprites.items())], np.int32).reshape(-1, 5),
        score=draw(st.floats(-9, 9)),
        outcome=draw(st.sampled_from(Outcome)),
        actions=tuple(sorted(draw(st.sets(st.sampled_from(list(Action)[1:]))))),
        last_action=draw(st.sampled_from(Action)),
        facing=draw(st.tuples(small, small)),
        resources=draw(st.dictionaries(st.integers(0, 9), st.integers(1, 9), max_size=2)),
        events=np.array(events, np.int32).reshape(-1, 7),
    )


def crowd(length):
    sprites = np.random.default_rng(0).integers(0, 800, (500, 5)).astype(np.int32)
    sprites[:, 0] = np.arange(500)
    return Trace("crowd", 0, 0, tuple(Frame(tick, 20, 40, 40, sprites) for tick in range(length)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(frames(), min_size=1, max_size=6), st.text())
def test_what_was_written_is_read(tmp_path_factory, shown, name):
    path = tmp_path_factory.getbasetemp() / "trace.npz"
    trace = Trace(name, 3, 7, tuple(shown), {0: name}, "builtin")
    write_trace(path, trace)
    assert read_trace(path) == trace


def test_still_sprites_are_stored_once(tmp_path):
    write_trace(tmp_path / "short", crowd(1))
    write_trace(tmp_path / "long", crowd(200))
    assert (tmp_path / "long").stat().st_size < 1.5 * (tmp_path / "short").stat().st_size


@pytest.mark.parametrize("keep", [0, 3, 200, -10])
def test_a_cut_off_file_is_refused(tmp_path, keep):
    path = tmp_path / "trace.npz"
    write_trace(path, crowd(2))
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(SpritewiseError, match="damaged"):
        read_trace(path)


def test_a_later_version_is_refused(tmp_path):
    np.savez(tmp_path / "new.npz", header=json.dumps({"format": "spritewise-trace", "version": 2}))
    with pytest.raises(SpritewiseError, match="version 2"):
        read_trace(tmp_path / "new.npz")
