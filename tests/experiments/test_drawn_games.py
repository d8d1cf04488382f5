"""Games drawn from the specs are written back whole, and play on the simulator as on the jar."""

import pytest

from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.errors import SpritewiseError
from spritewise.experiments.fidelity.drawn import drawn_game
from spritewise.experiments.fidelity.games import played, random_actions
from spritewise.frames import EDITIONS, Edition
from spritewise.rules.vgdl import parse_rules, read_rules, write_rules

SEEDS = range(60)


@pytest.mark.slow
@pytest.mark.parametrize("edition", EDITIONS)
def test_a_drawn_game_is_written_back_whole(edition, tmp_path):
    for seed in SEEDS:
        rules = read_rules(drawn_game(seed, edition, tmp_path, chancy=True).path, edition)
        assert parse_rules(write_rules(rules), framework=edition) == rules


def certain_frames(game, seed):
    """The built-in engine's frames of random play, until it draws, refuses to go on, or grows crowded."""
    with BuiltinEngine() as engine:
        frames = [engine.start(game, 0, seed)]
        drawn = engine._world.machine["draws"]
        for action in random_actions(seed, 20, frames[0].actions):
            try:
                more = engine.step(action).frames
            except SpritewiseError:
                break
            if engine._world.machine["draws"] > drawn:
                break
            frames += more
            if frames[-1].over or len(frames[-1].sprites) > 70:
                break
    return frames


@pytest.mark.slow
@pytest.mark.parametrize(
    "edition",
    [
        pytest.param(Edition.Y2015, marks=pytest.mark.gvgai),
        pytest.param(Edition.Y2021, marks=pytest.mark.gvgai2021),
    ],
)
def test_a_drawn_game_plays_as_on_the_jar(edition, tmp_path):
    compared = 0
    with GvgaiEngine(framework=edition) as jar:
        for seed in SEEDS:
            game = drawn_game(seed, edition, tmp_path)
            ours = certain_frames(game, seed)
            assert played(jar, jar.start(game, 0, seed), [frame.last_action for frame in ours[1:]]) == ours, (
                seed
            )
            compared += len(ours)
    assert compared > 10 * len(SEEDS)
