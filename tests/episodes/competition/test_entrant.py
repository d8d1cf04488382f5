"""Noticing a change of game, and keeping the model file safe through it."""

import json
from dataclasses import replace

import numpy as np
import pytest

from spritewise.agents.base import Agent, Briefing
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.catalog import find_game
from spritewise.episodes.competition.entrant import Entrant
from spritewise.episodes.competition.game_change import TRIAL_FRAMES, TrackRecord
from spritewise.episodes.files.model_file import read_model
from spritewise.episodes.loop import play_episode
from spritewise.episodes.pace import Pace
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Frame, Transition
from spritewise.learning.base import Prediction
from spritewise.shipped import shipped_path


def frame(x, category=4, actions=(Action.RIGHT,)):
    sprites = np.array([[0, 1, 0, x, 0], [1, 2, category, 0, 10]], np.int32)
    return Frame(0, 10, 9, 9, sprites, actions=actions)


def moves(dx):
    return Prediction(np.ones(2, bool), np.array([[dx, 0], [0, 0]], np.int32), np.zeros((0, 4), np.int32))


def episode(record, steps, predicted=10):
    """Follows an avatar that takes these steps. Returns the frame at which the record objects, or None."""
    record.begin(frame(x := 0))
    for index, step in enumerate(steps, 1):
        if not record.follow(Transition(frame(x), frame(x := x + step)), moves(predicted)):
            return index
    return None


@pytest.fixture
def record():
    trusted = TrackRecord()
    episode(trusted, [10] * 30)
    return TrackRecord.restored(json.loads(json.dumps(trusted.dump())))


def test_another_category_or_action_set_is_another_game(record):
    assert not record.begin(frame(0, category=3))
    assert not record.begin(frame(0, actions=(Action.USE,)))
    assert record.begin(frame(0))


def test_a_class_may_be_both_fired_and_movable():
    record = TrackRecord()
    assert record.begin(frame(0, category=5)) and record.begin(frame(0, category=6))


def test_a_trusted_class_that_keeps_surprising_is_another_game(record):
    assert episode(record, [-10] * 30) == 12


@pytest.mark.parametrize(
    "steps",
    [[3] * 50, [0] * 50, [10, 10, 10, -10] * 30, [10] * TRIAL_FRAMES + [-10] * 200],
    ids=["another block size", "one obstacle", "some surprises", "surprises late on"],
)
def test_the_same_game_is_not_mistaken_for_another(record, steps):
    assert episode(record, steps) is None


def test_a_class_that_was_never_predictable_proves_nothing():
    record = TrackRecord()
    episode(record, [10, 10, -10] * 30)
    assert episode(record, [-10] * 100) is None


def play(entrant, name, level):
    play_episode(BuiltinEngine(), entrant, find_game(name), level, 0, pace=Pace(move_steps=50), max_frames=15)
    entrant.save()


def test_a_model_carries_over_between_runs_and_is_set_aside_for_another_game(tmp_path):
    path = tmp_path / "model.json"
    play(Entrant("scratch", path), "vault", 0)
    entrant = Entrant(model=path)
    entrant.save()
    first = read_model(path)
    play(entrant, "vault", 1)
    vault = read_model(path)
    assert (entrant.name, entrant.restarts) == ("scratch", 0) and vault != first

    entrant = Entrant(model=path)
    play(entrant, "meteors", 0)
    play(entrant, "meteors", 1)
    assert entrant.restarts == 1
    assert read_model(tmp_path / "model.1.json") == vault != read_model(path)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_contradiction_in_mid_episode_shows_the_new_agent_the_whole_episode(monkeypatch):

    made = []

    class Watcher(Agent):
        def __init__(self):
            made.append([])
            self.seen = made[-1]

        def observe(self, transition):
            self.seen.append(transition)

        def act(self, frame, budget):
            return None

    monkeypatch.setattr("spritewise.episodes.competition.entrant.make_agent", lambda *_, **__: Watcher())
    entrant = Entrant("random")
    entrant.begin(frame(0, category=3), Briefing(), Budget())
    alone = [replace(frame(x), sprites=frame(x).sprites[:1]) for x in (0, 10)]
    transitions = [Transition(*alone), Transition(alone[1], frame(20, category=4))]
    entrant.begin(alone[0], Briefing(), Budget())
    for transition in transitions:
        entrant.observe(transition)
    assert made == [transitions[:1], transitions]


def test_an_unusable_model_file_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "model.json"
    with pytest.raises(SpritewiseError, match="no model"):
        Entrant("random", path)
    Entrant("scratch", path).save()
    with pytest.raises(SpritewiseError, match="of agent scratch, not of transfer"):
        Entrant("transfer", path)
    path.write_text("my thesis")
    with pytest.raises(SpritewiseError, match="not a Spritewise model"):
        Entrant("scratch", path)
    assert path.read_text() == "my thesis"


def test_the_patch_only_adds_lines():
    text = shipped_path("gvgai-2015.patch").read_text()
    body = text[text.index("diff --git") :].splitlines()
    assert all(line.startswith(("+", "diff --git", "index ", "--- a/", "@@")) for line in body)
    assert all(line.endswith("@@") for line in body if line.startswith("@@"))
    assert any("public void result(StateObservation" in line for line in body)
