"""What the engine makes of observations, and what it refuses."""

import time

import gymnasium
import numpy as np
import pytest

from spritewise import Action, Category, Environment, Outcome, SpritewiseError, check_engine
from spritewise.engines.catalog import find_game
from spritewise.engines.environment.engine import EnvironmentEngine
from spritewise.engines.environment.matching import match
from spritewise.frames.frame import ACTION_NAMES, CATEGORY, CLASS, ID, LOAD, X
from tests.engines.environment.worlds import BOARD, COIN, MAT, Yard, as_channels, observed, shuffled

UP, LEFT, DOWN, RIGHT = list(Action)[1:5]
VIEWS = {
    "values": lambda: Environment(Yard()),
    "channels first": lambda: Environment(as_channels(Yard(), 0), "first"),
    "channels last": lambda: Environment(as_channels(Yard(), -1), "last"),
    **{f"shuffled {seed}": lambda seed=seed: Environment(shuffled(Yard(), seed)) for seed in range(3)},
}


def play(game, actions, level=0, seed=0):
    engine = EnvironmentEngine()
    return [engine.start(game, level, seed), *(engine.step(action).frames[0] for action in actions)]


def count(frame, kind):
    return int((frame.sprites[:, CLASS] == kind).sum())


@pytest.mark.parametrize("view", VIEWS)
def test_it_finds_the_avatar_and_its_keys_whatever_the_numbers(view):
    frames = play(VIEWS[view](), [RIGHT, DOWN, LEFT, UP, Action.NIL])
    assert [frame.avatar[X:].tolist() for frame in frames] == [
        [10, 10],
        [20, 10],
        [20, 20],
        [10, 20],
        [10, 10],
        [10, 10],
    ]
    assert len({frame.avatar[ID] for frame in frames}) == 1
    assert {len(frame.sprites) for frame in frames} == {sum(mark != " " for row in BOARD for mark in row)}
    assert frames[0].actions == (UP, LEFT, DOWN, RIGHT, Action(6)) and frames[-1].last_action == 6


@pytest.mark.parametrize("view", VIEWS)
def test_the_engine_keeps_the_contract(view):
    check_engine(EnvironmentEngine(), VIEWS[view]())


def test_a_mat_stays_under_the_avatar_and_a_coin_does_not():
    _, _, on_mat, _, on_coin = play(Environment(Yard()), [RIGHT, DOWN, UP, RIGHT])
    assert (count(on_mat, MAT), count(on_coin, COIN), on_coin.score) == (1, 1, 0.25)


def test_a_rewarded_termination_wins_and_any_other_is_a_death():
    won = play(Environment(Yard()), [DOWN, DOWN, RIGHT, RIGHT, RIGHT, RIGHT])[-1]
    lost = play(Environment(Yard()), [DOWN, RIGHT, RIGHT, RIGHT])[-1]
    assert (won.outcome, won.score, lost.outcome, lost.avatar) == (Outcome.WON, 1.25, Outcome.LOST, None)


@pytest.mark.parametrize(("is_success", "outcome"), [(True, Outcome.WON), (False, Outcome.LOST)])
def test_is_success_overrules_the_reward(is_success, outcome):
    class Judged(Yard):
        def step(self, action):
            view, _, over, cut, _ = super().step(action)
            return view, -1 if is_success else 1, over, cut, {"is_success": is_success} if over else {}

    assert play(Environment(Judged()), [DOWN, RIGHT, RIGHT, RIGHT])[-1].outcome is outcome


def test_truncation_cuts_an_episode_off_with_no_outcome():
    engine = EnvironmentEngine()
    engine.start(Environment(gymnasium.wrappers.TimeLimit(Yard(), 20)), 0, 0)
    replies = [engine.step(UP) for _ in range(20)]
    assert [reply.truncated for reply in replies[-2:]] == [False, True] and not replies[-1].frames[0].over


def test_a_late_answer_plays_the_stillest_action():
    engine = EnvironmentEngine()
    first = engine.start(Environment(Yard()), 0, 0, move_ms=1)
    time.sleep(0.005)
    reply = engine.step(RIGHT)
    assert reply.late_moves == 1 and np.array_equal(reply.frames[0].sprites, first.sprites)


def test_test_levels_share_no_seed_with_training_or_the_survey():
    game = Environment(yard := Yard())
    for level in range(3):
        play(game, [], level, 2**31 - 1)
    trained = max(yard.seeds)
    play(game, [], 3, 0)
    assert yard.seeds[-1] > trained


def test_levels_may_differ_in_size():
    game = Environment(Yard((BOARD, ("####", "#Ag#", "####"))))
    assert [play(game, [], seed=seed)[0].columns for seed in (0, 1)] == [7, 4]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("may_move", [False, True])
def test_a_formation_that_steps_as_one_keeps_its_ids(seed, may_move):
    random = np.random.default_rng(seed)
    old = dict(enumerate(map(tuple, (np.argwhere(random.random((6, 6)) < 0.6) + 2).tolist())))
    dx, dy = list(Action)[random.integers(1, 5)].step
    new = {number: (x + dx, y + dy) for number, (x, y) in old.items()}
    assert match(old, set(new.values()), {}, (10, 10), may_move) == new


def test_a_mover_keeps_its_id_round_the_edge():
    assert match({4: (9, 3)}, {(0, 3)}, {4: (1, 0)}, (10, 10), may_move=True) == {4: (0, 3)}


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gymnasium.make("CartPole-v1"), "TransformObservation"),
        (lambda: gymnasium.make("Pendulum-v1"), "Discrete"),
        (lambda: as_channels(Yard(), 0), "first axis or the last"),
        (lambda: observed(Yard(), lambda grid: grid / 4, (5, 7)), "0.5, not a whole number"),
        (lambda: observed(Yard(), lambda grid: np.full((5, 5, 3), 255), (5, 5, 3)), "255, not 0 or 1"),
        (lambda: observed(Yard(), lambda grid: grid * 0, (5, 7)), "no single object answered"),
        (lambda: observed(Yard(), lambda grid: 1 // 0, (5, 7)), "Yard raised ZeroDivisionError"),
        (dict, "not a dict"),
    ],
)
def test_what_it_cannot_take_is_refused_plainly(make, words):
    with pytest.raises(SpritewiseError, match=words):
        play(Environment(make()), [])


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("gym:Nowhere-v0", "gym:MODULE:Nowhere-v0"),
        ("gym:nothing:A-v0", "no module nothing"),
        ("gym:A@b", "key=value"),
    ],
)
def test_a_wrong_address_is_refused_plainly(address, words):
    with pytest.raises(SpritewiseError, match=words):
        find_game(address)


def test_minigrids_key_is_carried_from_pickup_to_drop(caplog):
    game = find_game("gym:minigrid:MiniGrid-DoorKey-5x5-v0")
    assert "FullyObsWrapper is applied" in caplog.text
    engine, random, inner = EnvironmentEngine(), np.random.default_rng(0), game.view.env.unwrapped
    frame, loads = engine.start(game, 0, 1), set()
    assert [game.names[ACTION_NAMES + action] for action in frame.actions[:3]] == ["left", "right", "forward"]
    for action in random.choice(frame.actions, 150):
        frame = engine.step(action).frames[0]
        held = [game.names[kind] for kind in frame.resources]
        assert held == (["carried yellow key", "load"] if inner.carrying else [])
        assert (frame.facing, [*frame.avatar[X:] // frame.block]) == (
            tuple(inner.dir_vec),
            [*inner.agent_pos],
        )
        loads.add(frame.resources.get(LOAD, 0))
    assert loads == {0, 1}


@pytest.mark.parametrize("name", ["Asterix", "Breakout", "Freeway", "SpaceInvaders"])
def test_minatars_player_is_found_through_sticky_actions(name):
    game = find_game(f"gym:MinAtar/{name}-v1")
    (first,) = play(game, [])
    assert first.sprites[first.sprites[:, CATEGORY] == Category.AVATAR, CLASS].tolist() == [0]
    letters = game.view.env.unwrapped.game.env.action_map
    keys = {key: letters[game.view.env.unwrapped.action_set[n]] for key, n in game.survey.actions.items()}
    assert {key.name[0].lower() for key in keys if any(key.step)} == {*keys.values()} - {"n", "f"}
    assert all(key.name[0].lower() == letter for key, letter in keys.items() if any(key.step))


def test_minigrid_gives_the_same_frames_under_its_usual_wrappers():
    from minigrid.wrappers import FullyObsWrapper, ImgObsWrapper, RGBImgObsWrapper

    wrappers = (
        lambda env: env,
        ImgObsWrapper,
        RGBImgObsWrapper,
        lambda env: ImgObsWrapper(FullyObsWrapper(env)),
    )
    games = (Environment(wrap(gymnasium.make("MiniGrid-Empty-5x5-v0"))) for wrap in wrappers)
    plain, *others = (play(game, map(Action, (8, 7, 8))) for game in games)
    assert others == [plain] * 3 and plain[-1].avatar[X:].tolist() == [20, 20]


def test_a_grid_that_changes_its_size_within_an_episode_is_refused():
    game = Environment(yard := Yard())
    engine = EnvironmentEngine()
    engine.start(game, 0, 0)
    yard.grid = yard.grid[:-1]
    with pytest.raises(SpritewiseError, match="changed its size"):
        engine.step(UP)
