"""What compiled code draws is what is drawn from a Frame."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from PIL import Image

from spritewise.frames import Edition
from spritewise.gym import GameEnv, GameVectorEnv
from spritewise.gym.canvas import _box_filter
from spritewise.viewing.pictures import images
from tests.rules.simulator.boards import Sketch

BUSY = Sketch(
    "t > Immovable img=tile autotiling=True; m > Missile img=tile autotiling=True orientation=LEFT speed=0.3;"
    "n > RandomNPC img=spin frameRate=2 speed=0.5 shrinkfactor=1.7; i > Immovable invisible=True;"
    "f > Immovable hidden=True img=spin; c > Resource; s > Missile speed=0.7 img=spin;"
    "avatar > ShootAvatar stype=s orientedImg=hero healthPoints=9 speed=0.5",
    "avatar n > subtractHealthPoints; c avatar > collectResource; t s > killSprite; n EOS > stepBack",
    mapping="A > f avatar",
)


@pytest.fixture
def busy(tmp_path, monkeypatch):
    """A game of every sort of image, with sprites that leave the board."""
    random, names = np.random.default_rng(0), [f"tile_{n}" for n in range(16)]
    for name in (*names, "spin_0", "spin_1", "spin_2", "hero_UP", "hero_LEFT", "hero"):
        Image.fromarray(random.integers(256, size=(9, 9, 4), dtype=np.uint8)).save(tmp_path / f"{name}.png")
    monkeypatch.setattr(images, "sprites_folder", lambda _: tmp_path)
    (tmp_path / "sketch_lvl1.txt").write_text("tAn\nttc")
    return BUSY.save(tmp_path, "tt.mm.w t.ncA.w ttfin.m", Edition.Y2021).path


def check_play(env, steps):
    seen, info = env.reset(seed=0)
    for number, action in enumerate(np.random.default_rng(0).integers(6, size=steps).tolist()):
        assert data_equivalence(seen, env._setting.observe(env.frame, info["level"]), exact=True)
        seen, _, over, _, info = env.step(action)
        if over or number % 40 == 39:
            seen, info = env.reset()


@pytest.mark.parametrize("size", [84, (50, 131), (200, 9), 1])
def test_pixels_are_the_painters(busy, size):
    check_play(GameEnv(busy, [0, 1], "builtin", "pixels", size=size, framework=2021), 200)


@pytest.mark.parametrize("observation", ["pixels", "objects"])
@pytest.mark.parametrize("game", ["vault", "meteors", "orchard"])
def test_own_games_are_drawn_as_their_frames_are(game, observation):
    check_play(GameEnv(game, [0, 3], "builtin", observation), 120)


@pytest.mark.gvgai2021
@pytest.mark.parametrize("game", ["zelda", "pacman", "jaws"])
def test_so_are_the_frameworks_images(game):
    check_play(GameEnv(game, [0, 3], "builtin", "pixels", framework=2021), 60)


@pytest.mark.parametrize("observation", ["pixels", "objects"])
def test_games_that_share_a_call_do_not_show_in_each_other(busy, observation):
    options = {"game": busy, "level": [0, 1], "observation": observation, "framework": 2021}
    envs = GameVectorEnv(7, threads=2, **options)
    envs.reset(seed=0)
    for actions in np.random.default_rng(0).integers(6, size=(30, 7)):
        seen, *_, infos = envs.step(actions)
        for game, level in enumerate(infos["level"].tolist()):
            one = seen[game] if observation == "pixels" else {key: each[game] for key, each in seen.items()}
            assert data_equivalence(one, envs._setting.observe(envs._games.frame(game), level), exact=True)


@pytest.mark.parametrize("observation", ["pixels", "objects"])
def test_an_observation_is_the_callers_own_and_a_copy_draws_on(busy, observation):
    env = GameEnv(busy, 0, "builtin", observation, framework=2021)
    first, _ = env.reset(seed=0)
    kept, twins = copy.deepcopy(first), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    later = env.step(5)[0]
    assert data_equivalence(first, kept, exact=True) and not data_equivalence(first, later, exact=True)
    assert all(data_equivalence(twin.step(5)[0], later, exact=True) for twin in twins)


def test_an_info_is_the_callers_own(busy):
    env = GameEnv(busy, 0, "builtin", framework=2021)
    for _ in range(200):
        info = env.reset(seed=0)[1]
        assert info["action_mask"].all() and info["health"][0] == 9
        info["action_mask"][:] = info["health"][:] = 0


def test_the_filter_takes_the_pixels_that_pillow_does():
    for length in range(1, 70):
        for shrunk in range(1, length + 1):
            weights = Image.fromarray(np.eye(length, dtype=np.float32)).resize(
                (shrunk, length), Image.Resampling.BOX
            )
            box, places = _box_filter(length, shrunk), np.arange(length)
            assert np.array_equal((box[:, :1] <= places) & (places < box[:, 1:2]), np.array(weights).T > 0)
