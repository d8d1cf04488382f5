"""Whatever a game does, what is learned of it can be told, stored and exported in its edition."""

import json
import random

import pytest

from spritewise.experiments.fidelity.drawn import drawn_game
from spritewise.frames import EDITIONS, Action, Budget, Transition
from spritewise.learning.rules.learner import RuleLearner
from spritewise.rules.simulator import World
from spritewise.rules.vgdl import parse_level, parse_rules, read_level, read_rules


@pytest.mark.slow
@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("seed", range(40, 56))
def test_a_model_of_any_game_is_whole(seed, edition, tmp_path):
    game, learner, dice = drawn_game(seed, edition, tmp_path), RuleLearner(), random.Random(seed)
    world = World(read_rules(game.path, edition), seed)
    world.start(read_level(game.levels[0], world.rules))
    frame = first = world.frame()
    learner.begin(frame, 0)
    while not frame.over and frame.tick < 25 and len(frame.sprites) < 300:
        world.step(dice.choice((Action.NIL, *frame.actions)))
        learner.observe(Transition(frame, frame := world.frame()))
        learner.fit(Budget(steps=1500), thorough=False)
        if not frame.over:
            World(learner.rules).load(learner.frame, learner.hidden())
            assert len(learner.predict(frame, Action.NIL).alive) == len(frame.sprites)
    again = RuleLearner()
    again.restore(json.loads(json.dumps(learner.dump())))
    assert again.clauses == learner.clauses
    if first.avatar is None:  # A level whose avatar is hidden cannot be written.
        return
    text, levels = again.vgdl({})
    exported = parse_rules(text)
    assert exported.framework is edition
    assert parse_level(levels[0], exported).sprites
