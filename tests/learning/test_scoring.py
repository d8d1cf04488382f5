import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spritewise.frames import Frame, Transition
from spritewise.learning.base import Prediction
from spritewise.learning.scoring import Tally

NO_BIRTHS = np.zeros((0, 4), np.int32)
# Alive, dx and dy; a sprite that dies does not move.
fates = st.just((False, 0, 0)) | st.tuples(st.just(True), st.integers(-1, 1), st.integers(-1, 1))
objects = st.lists(st.tuples(st.integers(0, 30), fates, fates), max_size=12)


def scored(cases):
    """The tally of (class, true fate, predicted fate) cases."""
    before = [(i, number, 4, 0, 0) for i, (number, _, _) in enumerate(cases)]
    after = [(i, number, 4, *fate[1:]) for i, (number, fate, _) in enumerate(cases) if fate[0]]
    frames = [Frame(0, 10, 5, 5, np.array(rows, np.int32).reshape(-1, 5)) for rows in (before, after)]
    guesses = np.array([guess for _, _, guess in cases], np.int32).reshape(-1, 3)
    tally = Tally()
    tally.add(Prediction(guesses[:, 0] == 1, guesses[:, 1:], NO_BIRTHS), Transition(*frames))
    return tally


def test_walls_raise_the_all_object_figure_but_not_the_changed_one():
    still, right, dead = (True, 0, 0), (True, 1, 0), (False, 0, 0)
    walls = [(0, still, still)] * 5 + [(0, still, dead)]
    tally = scored([*walls, (2, right, right), (2, right, (True, 2, 0)), (2, dead, still), (2, dead, dead)])
    assert tally.overall.summary() == {
        "objects": 10,
        "changed": 4,
        "changed_accuracy": 0.5,
        "all_accuracy": 0.7,
        "static_accuracy": 0.6,
        "false_changes": 1 / 6,
    }
    assert tally.by_class[0].changed_accuracy is None
    assert tally.overall.target_accuracy(changed_only=True) == 10 / 12
    assert tally.overall.target_accuracy(changed_only=True, static=True) == 2 / 3
    assert list(json.loads(json.dumps(tally.summary()))["classes"]) == ["0", "2"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(objects, objects)
def test_sums_match_a_plain_count(first, second):
    total = scored(first) + scored(second)
    cases = first + second
    assert total.summary() == scored(cases).summary()
    changed = [fate == guess for _, fate, guess in cases if fate != (True, 0, 0)]
    assert total.overall.changed_accuracy == (sum(changed) / len(changed) if changed else None)


def test_a_prediction_for_another_frame_is_refused():
    one, two = (Frame(0, 10, 5, 5, np.eye(count, 5, dtype=np.int32)[::-1]) for count in (1, 2))
    with pytest.raises(ValueError, match="not for the sprites"):
        Tally().add(Prediction.nothing_changes(one), Transition(two, two))
