"""One contract for the forward model of every agent that has one."""

import copy
import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

from spritewise import Action, Session, SpritewiseError
from spritewise.engines.builtin import BuiltinEngine
from spritewise.frames import Edition
from tests.rules.simulator.boards import Sketch

COINS = Sketch(
    "c > Immovable; g > Door; x > Immovable",
    "c avatar > killSprite scoreChange=2; g avatar > killSprite scoreChange=3; avatar x > killSprite",
    "SpriteCounter stype=g win=True",
)
ROAMER = Sketch("n > RandomNPC", "n wall > stepBack; avatar n > killSprite", "Timeout limit=50 win=True")
R, L = Action.RIGHT, Action.LEFT


@pytest.fixture(scope="module", params=["rules", "trees", "oracle"])
def session(request, tmp_path_factory):
    game = COINS.save(tmp_path_factory.mktemp("coins"), "wwwwwww wxA.cgw wwwwwww", Edition.Y2015)
    with Session(game, request.param, engine="builtin", move_steps=300) as session:
        if session.learns:
            session.train(600)
        yield session


def after(model, actions):
    twin = model.copy()
    for action in actions:
        twin.step(action)
    return twin


@pytest.mark.slow
def test_it_gives_the_frames_score_and_outcome_of_the_game(session):
    engine = BuiltinEngine()
    model = session.forward_model(engine.start(session.game, 0, 0))
    for action in (R, R, R):
        real = engine.step(action).frames[0]
        model.step(action)
        assert model.frame == (
            replace(real, events=real.events[:0]) if session.agent_name == "trees" else real
        )
        assert (model.score, model.over, model.won) == (real.score, real.over, real.over)
    model.step(L)
    assert model.won and model.frame.tick == real.tick


@pytest.mark.parametrize(
    "clone", [lambda m: m.copy(), copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_copy_goes_its_own_way(session, clone):
    model = after(session.forward_model(session.first_frame()), [R, R])
    twin, frame = clone(model), model.frame
    twin.step(R)
    assert twin.won and not model.over and model.frame == frame and model.score == 2


def test_rollouts_end_as_single_steps_do(session):
    model = session.forward_model(session.first_frame())
    lines = np.random.default_rng(0).choice([0, 2, 4, 4, 5], (60, 6))
    ends, twins = model.rollouts(lines), [after(model, line) for line in lines]
    assert list(zip(ends.scores, ends.over, ends.won, strict=True)) == [
        (t.score, t.over, t.won) for t in twins
    ]
    assert ends.steps.tolist() == [t.frame.tick + t.over for t in twins]
    assert 0 < ends.won.sum() < ends.over.sum() < 60
    assert model.rollouts(np.zeros((2, 0), int)).steps.tolist() == [0, 0]


@pytest.mark.parametrize("wrong", [[1, 2], [[6]], [[-1]], [[0.5]]])
def test_what_is_no_action_is_refused(session, wrong):
    model = session.forward_model(session.first_frame())
    with pytest.raises(SpritewiseError, match="from 0 to 5"):
        model.rollouts(wrong)
    with pytest.raises(SpritewiseError, match="from 0 to 5"):
        model.step(9)


def test_it_starts_at_the_newest_frame_or_at_an_earlier_one(session):
    frames = session.play(0, max_frames=2).frames
    assert session.forward_model().frame == frames[-1]
    assert session.forward_model(frames[1]).frame == frames[1]


def test_a_key_is_the_state_whatever_the_way_to_it(session):
    model = session.forward_model(session.first_frame())
    by_key = {}
    for line in itertools.product([Action.NIL, L, R], repeat=4):
        twin = after(model, line)
        frame, ends = twin.frame, twin.rollouts(list(itertools.product([0, L, R], repeat=3)))
        shown = frame.tick, frame.sprites.tolist(), frame.score, frame.outcome, np.array(ends).tolist()
        assert by_key.setdefault(twin.key(), shown) == shown
    assert 5 < len(by_key) < 40
    sooner, later = after(model, [R, 0, 0, 0]), after(model, [0, R, 0, 0])
    later.seed(5)
    assert sooner.frame == later.frame
    assert after(sooner, [0] * 20).key() == after(later, [0] * 20).key()
    assert pickle.loads(pickle.dumps(later)).key() == later.key()
    rested = after(later, [0] * 20)
    assert after(rested, [0]).key() != rested.key()
    assert after(rested, [0]).key(with_tick=False) == rested.key(with_tick=False)
    assert after(rested, [R]).key(with_tick=False) != rested.key(with_tick=False)


@pytest.mark.parametrize(
    ("classes", "cycle"),
    [
        ("n > Missile orientation=UP cooldown=3", 3),
        ("n > SpawnPoint stype=f cooldown=4; f > Flicker limit=1", 4),
    ],
)
def test_a_key_covers_what_no_frame_shows(tmp_path, classes, cycle):
    sketch = Sketch(classes, "n wall > stepBack")
    session = Session(sketch.save(tmp_path, "wwww wAnw wwww", Edition.Y2015), "oracle", engine="builtin")
    models = [after(session.forward_model(), [0] * ticks) for ticks in range(12, 24)]
    keys = [model.key(with_tick=False) for model in models]
    assert len(set(keys)) == cycle > len({model.frame.sprites[:, 1:].tobytes() for model in models})
    assert keys[cycle:] == keys[:-cycle]
    frames = [after(session.forward_model(), [0] * ticks).frame for ticks in range(13)]
    assert session.forward_model(frames).key() == models[0].key()


def test_a_seed_decides_the_luck(tmp_path):
    game = ROAMER.save(tmp_path, "wwwwwww wA....w w.....w w....nw wwwwwww", Edition.Y2021)
    model = Session(game, "oracle", engine="builtin", move_steps=10).forward_model()

    def future(seed):
        (twin := model.copy()).seed(seed)
        return after(twin, [0] * 5).frame.sprites.tobytes()

    assert future(1) == future(1) and len({future(seed) for seed in range(20)}) > 3
    assert len(set(model.rollouts(np.zeros((100, 60), int)).steps)) > 3


def test_an_agent_with_no_such_model_says_which_have_one():
    for agent in ("random", "scratch"):
        with pytest.raises(SpritewiseError, match="rules, trees and oracle"):
            Session("vault", agent, engine="builtin").forward_model()


def test_a_new_model_owes_nothing_to_those_before_it(tmp_path):
    game = ROAMER.save(tmp_path, "wwwwwww wA....w w.....w w....nw wwwwwww", Edition.Y2021)
    session = Session(game, "oracle", engine="builtin", move_steps=10)
    first, line = session.first_frame(), [R, 0, L, 0, R]
    kept = session.forward_model(first)
    frames = [first, *(after(kept, line[:count]).frame for count in range(1, 6))]
    for _ in range(3):
        assert after(session.forward_model(frames), [R, R]).frame.tick == 7
        assert after(Session("vault", "oracle", engine="builtin").forward_model(), [R]).frame.columns != 7
        assert after(session.forward_model(first), line).frame == after(kept, line).frame == frames[-1]
