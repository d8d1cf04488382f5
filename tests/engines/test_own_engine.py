"""An engine that a user writes."""

from dataclasses import replace

import numpy as np
import pytest

from spritewise import (
    Action,
    Category,
    Domain,
    Engine,
    Frame,
    Outcome,
    Reply,
    Session,
    SpritewiseError,
    check_engine,
)
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.catalog import find_game
from spritewise.frames import Transition

LANE = Domain("lane", {0: "flag", 1: "walker"})


class Lane(Engine):
    def __init__(self, spoil=lambda frame: frame):
        self.spoil = spoil

    def start(self, game, level, seed, move_ms=None):
        self.x, self.tick, self.flag = 0, 0, 3 + level
        return self.frame(Action.NIL)

    def step(self, action):
        self.x = max(0, self.x + action.step[0])
        self.tick += self.x < self.flag
        return Reply((self.spoil(self.frame(action)),))

    def frame(self, action):
        won = self.x == self.flag
        rows = [(0, 0, Category.PORTAL, 10 * self.flag, 0), (1, 1, Category.AVATAR, 10 * self.x, 0)][won:]
        outcome, actions = (Outcome.WON, ()) if won else (Outcome.PLAYING, (Action.LEFT, Action.RIGHT))
        return Frame(self.tick, 10, 9, 1, np.array(rows, np.int32), float(won), outcome, actions, action)


def with_sprites(change):
    return lambda frame: replace(frame, sprites=change(frame.sprites))


def test_good_engines_pass():
    check_engine(Lane(), LANE)
    check_engine(BuiltinEngine(), find_game("vault"))


@pytest.mark.slow
def test_rules_learns_to_win_on_it(tmp_path):
    with Session(LANE, engine=Lane(), move_steps=300) as session:
        session.train(100)
        assert session.play(4).won and "flag" in " ".join(session.explain())
        session.load(session.save(tmp_path / "lane.json"))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (with_sprites(lambda rows: rows[::-1]), "sorted by id"),
        (with_sprites(lambda rows: rows.astype(float)), "int32"),
        (with_sprites(lambda rows: rows + np.int32([0, 1, 0, 0, 0])), "changed its class"),
        (lambda frame: replace(frame, tick=0), "Ticks count up"),
        (lambda frame: replace(frame, actions=(2, 4)), "must be an Action"),
        (lambda frame: replace(frame, score=float("nan")), "finite"),
        (lambda frame: None, "where a Frame was due"),
    ],
)
def test_a_bad_frame_is_refused_by_the_contract_and_in_play(spoil, words):
    with pytest.raises(SpritewiseError, match=words):
        check_engine(Lane(spoil), LANE)
    with pytest.raises(SpritewiseError, match=words), Session(LANE, "random", engine=Lane(spoil)) as session:
        session.play()


def test_unseeded_chance_fails_the_contract():
    draws = iter(range(10**6))
    with pytest.raises(SpritewiseError, match="same seed"):
        check_engine(Lane(lambda frame: replace(frame, score=next(draws))), LANE)


def test_unsorted_rows_are_refused_by_any_learner():
    frame = Lane().start(LANE, 0, 0)
    with pytest.raises(SpritewiseError, match="sorted by id"):
        Transition(frame, replace(frame, sprites=frame.sprites[::-1])).fates()
