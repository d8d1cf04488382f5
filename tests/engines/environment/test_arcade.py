"""Environments whose things move by themselves."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from spritewise import Action, Category, Environment, Session
from spritewise.engines.catalog import find_game
from spritewise.engines.environment.engine import EnvironmentEngine
from spritewise.frames.frame import CATEGORY, CLASS, PLACES, X
from tests.engines.environment.worlds import Yard

SIZE = 9
AVATAR, MOVER, MARK = range(3)


class Court(gymnasium.Env):
    """The avatar slides along the last row. ``path(tick)`` gives the movers' cells, as column and row."""

    action_space = spaces.Discrete(3)
    observation_space = spaces.Box(0, 1, (SIZE, SIZE, 3), int)

    def __init__(self, path, has_trail=False):
        self.path, self.has_trail = path, has_trail

    def reset(self, seed=None, options=None):
        self.tick, self.column = 0, SIZE // 2
        return self.view(), {}

    def view(self):
        view = np.zeros(self.observation_space.shape, int)
        view[-1, self.column, AVATAR] = 1
        for x, y in self.path(self.tick):
            view[y, x, MOVER] = 1
        for x, y in self.path(self.tick - 1) if self.has_trail and self.tick else ():
            view[y, x, MARK] = 1
        return view

    def step(self, action):
        self.tick, self.column = self.tick + 1, int(np.clip(self.column + action - 1, 0, SIZE - 1))
        return self.view(), 0, False, self.tick >= 60, {}


def lanes(tick):
    """Each goes round at its own pace."""
    return [((tick // pace + row) % SIZE, row) for row, pace in ((1, 2), (3, 3), (5, 3), (6, 4))]


def formation(tick):
    """Two rows of three, which step down and turn at each side."""
    lap, step = divmod(tick // 2, 7)
    return [((6 - step if lap % 2 else step) + dx, lap + dy) for dx in range(3) for dy in range(2)]


def first_frame(game):
    return EnvironmentEngine().start(game, 0, 0)


def movers(frame):
    return sorted(map(tuple, (frame.sprites[frame.sprites[:, CLASS] == MOVER, X:] // frame.block).tolist()))


def test_a_trail_is_no_object():
    game = Environment(Court(lambda tick: [(tick % SIZE, 2)], has_trail=True))
    engine = EnvironmentEngine()
    engine.start(game, 0, 0)
    assert {*engine.step(Action.LEFT).frames[0].sprites[:, CLASS].tolist()} == {AVATAR, MOVER, *PLACES}


def test_only_an_open_rim_with_movers_has_places():
    assert not {*first_frame(Environment(Yard())).sprites[:, CLASS].tolist()} & {*PLACES}
    walled = find_game("gym:minigrid:MiniGrid-Dynamic-Obstacles-8x8-v0")
    assert not {*first_frame(walled).sprites[:, CLASS].tolist()} & {*PLACES}
    assert Category.NPC in first_frame(walled).sprites[:, CATEGORY]


def test_channels_that_only_mark_a_movers_direction_are_left_out():
    assert find_game("gym:MinAtar/SpaceInvaders-v1").survey.trails == {2, 3}


@pytest.mark.slow
@pytest.mark.parametrize("path", [lanes, formation])
def test_a_saved_model_foresees_the_movers(path, tmp_path):
    with Session(Court(path), move_steps=500) as session:
        session.train(300)
        session.save(tmp_path / "court.json")
    with Session(Court(path), move_steps=500) as session:
        session.load(tmp_path / "court.json")
        frames = []
        session.play(3, max_frames=10, on_frame=frames.append)
        model = session.forward_model(frames)
        for tick in range(11, 35):
            model.step(Action.LEFT)
            assert movers(model.frame) == sorted(path(tick))


@pytest.mark.slow
def test_a_ball_is_learned_to_fly_diagonally_and_bounce():
    with Session("gym:MinAtar/Breakout-v1@sticky_action_prob=0", move_steps=500) as session:
        session.train(1000)
        text = "\n".join(session.explain())
    assert "channel 1 flies diagonally at 1 cell a tick" in text
    assert "When channel 1 meets the edge, it bounces" in text


class PaidDeath(Yard):
    """A coin lies on the trap in one layout, so that dying there is rewarded."""

    observation_space = spaces.Box(0, 1, (5, 7, 7), int)

    def __init__(self):
        super().__init__()
        self.observation_space = PaidDeath.observation_space

    def reset(self, seed=None, options=None):
        self.bait = seed >> 28 == 3
        super().reset(seed)
        self.grid[self.grid == 5] = 0
        return self.view(), {}

    def view(self):
        view = np.stack([self.grid == value for value in range(7)], -1)
        view[..., 0], view[..., 3] = False, view[..., 3] | view[..., 6] & self.bait
        view[(*self.at, 1)] = True
        return view.astype(int)

    def step(self, action):
        _, reward, terminated, *rest = super().step(action)
        self.bait, reward = self.bait and not terminated, reward + 0.25 * (terminated and self.bait)
        return self.view(), reward, terminated, *rest


@pytest.mark.slow
def test_a_death_that_happens_to_score_teaches_no_win(monkeypatch):
    with Session(Environment(PaidDeath(), "last"), move_steps=500) as session:
        session.train(150)
        moves = iter([Action.DOWN, Action.RIGHT, Action.RIGHT, Action.RIGHT])
        monkeypatch.setattr(session.agent, "act", lambda frame, budget: next(moves))
        assert session.play(3).won
        assert not any("is won" in line for line in session.explain())
