"""What is noted of an episode."""

import pickle
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from spritewise import Action, Agent, Session, SpritewiseError, Thought, read_trace, write_trace
from spritewise.engines.base import Reply
from spritewise.engines.builtin import BuiltinEngine
from spritewise.frames import Budget, Edition
from spritewise.learning.rules.learner import RuleLearner
from tests.viewing.conftest import LURE

COIN = "When c meets the player, it is destroyed, scoring +1"


class Walker(Agent):
    """It walks right, and studies only every so many ticks."""

    def __init__(self, every=1):
        self.learner, self._every, self._held = RuleLearner(), every, None

    def act(self, frame, budget):
        if frame.tick % self._every == 0:
            self.learner.fit(Budget())
        return Action.RIGHT

    def thought(self):
        self._held = self.learner.commentary().beliefs(self._held)
        return Thought("walk", [(1, 1)], self._held, self._held.doubts)


def session(folder, agent, board="wA..c.......xw", sketch=LURE, engine="builtin"):
    wall = "w" * len(board)
    return Session(
        sketch.save(folder, f"{wall} {board} {wall}", Edition.Y2021), agent, engine=engine, move_steps=500
    )


def doubts_at(trace, at):
    return next(note.doubts for note in trace.notes[at::-1] if note.doubts is not None)


def test_a_trace_keeps_the_agent_its_goal_its_path_and_its_rules(tmp_path):
    trace = session(tmp_path, "rules").play().trace()
    write_trace(tmp_path / "t.npz", trace)
    stored = read_trace(tmp_path / "t.npz")
    assert stored.notes == trace.notes and np.array_equal(stored.predictions, trace.predictions)
    note = trace.notes[next(at for at, each in enumerate(trace.transitions()) if each.after.score)]
    assert note.goal and note.path[0] == (80, 20) and stored.agent == "rules"
    held = trace.notes[0].held
    assert (
        held["When the player meets wall, it is blocked"]
        and not held["The game is lost when the player is gone"]
    )


def test_a_rule_is_credited_to_the_surprise_that_taught_it(tmp_path):
    notes = session(tmp_path, Walker(every=8)).play().trace().notes
    assert "The score was 1 more than the rules said" in notes[2].surprises
    assert COIN in notes[7].learned and notes[7].taught_by[COIN] == 2


def test_a_later_surprise_about_something_else_gets_no_credit(tmp_path):
    sketch = replace(
        LURE,
        classes=f"{LURE.classes}; d > Immovable",
        rules=f"{LURE.rules}; d avatar > killSprite scoreChange=3",
    )
    notes = session(tmp_path, Walker(every=8), "wA..c.d.....xw", sketch).play().trace().notes
    assert notes[4].surprised and notes[7].taught_by[COIN] == 2
    assert [tick for text, tick in notes[7].taught_by.items() if "+3" in text] == [4]


def test_a_doubt_is_open_until_its_contact_has_been_tried(tmp_path):
    trace = session(tmp_path, Walker()).play().trace()
    before, after = (
        next(each for each in doubts_at(trace, at) if "Untried" in each).split() for at in (2, 3)
    )
    assert "c" in before and "c" not in after and "x" in after


def test_what_a_death_taught_is_found_after_the_episode(tmp_path):
    notes = session(tmp_path, Walker()).play().trace().notes
    assert notes[-1].reviewed and "avatar vanished, though the rules kept it" in notes[-1].surprises
    assert notes[-1].taught_by["When the player meets x, it is destroyed"] == len(notes) - 1


def test_a_timeout_teaches_an_ending(tmp_path):
    notes = (
        session(tmp_path, Walker(), "wA.w", replace(LURE, endings="Timeout limit=20")).play().trace().notes
    )
    assert notes[-1].taught_by["The game is lost at tick 20"] == 20


def test_no_later_episode_is_credited_to_an_earlier_one(tmp_path):
    played = session(tmp_path, Walker())
    first = played.play()
    copied = pickle.loads(pickle.dumps(first))
    played.play()
    last = first.trace().notes[-1]
    assert not last.reviewed and not last.learned and first.trace().notes == copied.trace().notes


def test_a_late_answer_leaves_no_path(tmp_path):
    class LateOnce(BuiltinEngine):
        answers = 0

        def step(self, action):
            self.answers += 1
            return (
                Reply(super().step(Action.NIL).frames, 1, 50.0) if self.answers == 2 else super().step(action)
            )

    notes = session(tmp_path, Walker(), engine=LateOnce()).play(max_frames=3).trace().notes
    assert [(note.late, bool(note.path)) for note in notes] == [(False, True), (True, False), (False, True)]


def test_plain_sentences_serve_as_beliefs_and_doubts(tmp_path):
    class Talker(Agent):
        def act(self, frame, budget):
            self.tick = frame.tick
            return Action.NIL

        def thought(self):
            return Thought(beliefs=["class 0 is firm"] if self.tick else [], doubts=["why?"])

    first, second = session(tmp_path, Talker()).play(max_frames=2).trace().notes
    assert (first.learned, first.doubts, second.learned, second.doubts) == (
        ("wall is firm",),
        ("why?",),
        (),
        None,
    )


def test_a_lesson_of_a_later_tick_is_refused(tmp_path):
    trace = session(tmp_path, "random").play(max_frames=1).trace()
    notes = (msgspec.structs.replace(trace.notes[0], taught_by={"a rule": 1}),)
    write_trace(tmp_path / "t.npz", replace(trace, notes=notes))
    with pytest.raises(SpritewiseError, match="damaged"):
        read_trace(tmp_path / "t.npz")


@pytest.mark.parametrize("name", ["vault", "fireflies"])
def test_taking_notes_changes_no_move(name, monkeypatch):
    def actions(finish):
        played = Session(name, engine="builtin", move_steps=300)
        return [finish(played.play(level, max_frames=60)) for level in (3, 4)]

    noted = actions(lambda episode: tuple(frame.last_action for frame in episode.trace().frames[1:]))
    monkeypatch.setattr("spritewise.agents.rules.agent.RulesAgent.thought", lambda _: None)
    monkeypatch.setattr(RuleLearner, "commentary", lambda _: None)
    assert actions(lambda episode: episode.actions) == noted
