"""Nothing is left out in silence: it is learned, or refused."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spritewise.errors import SpritewiseError
from spritewise.frames import Frame
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.rules.state.numbering import MOST_CLASSES, Numbering
from tests.learning.rules.games import episode, examined, game, learned, told

WALKER = "avatar > MovingAvatar"


def showing(kinds):
    return Frame(
        0, 10, 100, 1, np.array([[at, kind, 4, 10 * at, 0] for at, kind in enumerate(kinds)], np.int32)
    )


def test_classes_with_high_numbers_are_learned_predicted_stored_and_named():
    spares = [f"x{n} > Immovable" for n in range(59)]
    rules = game(
        [*spares, "apple > Immovable", "core > Door", WALKER], ["apple avatar > transformTo stype=core"]
    )
    assert rules.numbers()["core"] == 62
    play = episode(rules, "wwwww wAaaw wwwww", "rrl")
    learner = RuleLearner()
    learner.restore(learned([play]).dump())
    assert "When apple meets the player, it becomes core" in told(learner, rules)
    assert "core" in learner.vgdl({62: "core"})[0]
    assert examined(learner, [play])[1] == 0
    learner.begin(play[0])
    assert learner.predict(play[0], play[1].last_action).births[:, 0].tolist() == [62]


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 500), min_size=1, max_size=MOST_CLASSES, unique=True), st.integers(1, 60))
def test_every_class_gets_a_number_of_its_own_and_keeps_it(kinds, first):
    numbering = Numbering()
    early = numbering.renumbered(showing(kinds[:first])).sprites[:, 1].tolist()
    own = numbering.renumbered(showing(kinds)).sprites[:, 1].tolist()
    assert own[:first] == early
    assert len(set(own) & set(range(MOST_CLASSES))) == len(kinds)


def test_classes_that_are_renumbered_keep_their_order():
    own = Numbering().renumbered(showing([0, 1, 7, 70, 90, 300])).sprites[:, 1].tolist()
    assert own[:3] == [0, 1, 7]
    assert own == sorted(own)


def test_too_many_classes_are_refused():
    with pytest.raises(SpritewiseError, match="more classes than"):
        RuleLearner().begin(showing(range(MOST_CLASSES + 1)))


def test_no_resource_is_dropped():
    learner, frame = RuleLearner(), replace(showing([0]), resources=dict.fromkeys(range(2, 22), 1))
    learner.begin(frame)
    assert len(learner.belief.model.resources) == 20


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sprites", "moves", "sentence"),
    [
        (["apple > Missile orientation=RIGHT cooldown=130", WALKER], "." * 400, "every 130 ticks"),
        (
            ["apple > SpawnPoint stype=bud cooldown=300", "bud > Flicker limit=250", WALKER],
            "." * 600,
            "after about 25",
        ),
        (["apple > Immovable", f"{WALKER} cooldown=12"], "r" * 50, "1 cell every 12 ticks"),
    ],
    ids=["cooldown", "lifetime", "the avatar's cooldown"],
)
def test_a_long_time_is_learned(sprites, moves, sentence):
    rules = game(sprites, [])
    assert sentence in told(learned([episode(rules, "wwwwwwww wA.....w w..a...w wwwwwwww", moves)]), rules)


def test_every_level_seen_is_exported():
    play = episode(game([WALKER], []), "wwww wA.w wwww", "r")
    assert len(learned([play] * 25).vgdl({})[1]) == 25
