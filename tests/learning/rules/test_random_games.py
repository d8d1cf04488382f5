"""Draws small rule sets, and checks that what is learned from some play predicts other play."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spritewise.frames import Budget, Transition
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence import cases
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.rules.search import scheduler
from spritewise.rules.simulator.compiled import GAP
from spritewise.rules.vgdl import parse_level, parse_rules
from tests.learning.rules.games import episode, examined, game, learned

# A behaviour and its rules, for a class X.
PARTS = [
    ("Immovable", ["avatar X > stepBack"]),
    ("Immovable", ["avatar X > killSprite scoreChange=-1"]),
    ("Immovable", ["X avatar > killSprite scoreChange=2"]),
    ("Immovable", ["X avatar > transformTo stype=stump"]),
    ("Door", ["X avatar > killSprite"]),
    ("Resource limit=50", ["X avatar > collectResource", "X avatar > killSprite"]),
    ("Passive", ["X avatar > bounceForward", "X wall > undoAll", "X X > undoAll"]),
    ("Missile orientation=RIGHT speed=0.5", ["X wall > reverseDirection", "X wall > stepBack"]),
    ("Missile orientation=DOWN cooldown=4", ["X wall > killSprite", "X avatar > killSprite scoreChange=1"]),
]
AVATARS = ["MovingAvatar", "OrientedAvatar", "OrientedAvatar rotateInPlace=False"]
NAMES = ("apple", "berry", "cherry")

games = st.builds(
    lambda parts, avatar: game(
        [
            *(f"{n} > {part[0]}" for n, part in zip(NAMES, parts, strict=True)),
            "stump > Immovable",
            f"avatar > {avatar}",
        ],
        [rule.replace("X", n) for n, part in zip(NAMES, parts, strict=True) for rule in part[1]],
    ),
    st.tuples(*[st.sampled_from(PARTS)] * len(NAMES)),
    st.sampled_from(AVATARS),
)


def board(seed, side):
    cells = [*"Aaabbcc".ljust(side * side, ".")]
    random.Random(seed).shuffle(cells)
    rows = ("w" + "".join(cells[at : at + side]) + "w" for at in range(0, len(cells), side))
    return " ".join(["w" * (side + 2), *rows, "w" * (side + 2)])


@pytest.mark.slow
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(games)
def test_what_is_learned_predicts_new_play_and_exports_as_the_same_game(rules):
    learner = learned(episode(rules, board(seed, 4), 30, seed) for seed in range(14))
    fresh = [episode(rules, board(seed, 6), 30, seed) for seed in range(100, 104)]
    score, _ = examined(learner, fresh)
    assert score.changed_accuracy >= 0.98
    assert score.false_changes <= 0.001

    text, levels = learner.vgdl({}, {99: fresh[0][0]})
    exported = parse_rules(text)
    assert len(parse_level(levels[0], exported).sprites) == 7 + 20
    moves = "".join(".uldrx"[frame.last_action] for frame in fresh[0][1:])
    again = episode(exported, levels[99], moves)
    assert [(f.score, f.sprites[:, 3:].tolist()) for f in again] == [
        (f.score, f.sprites[:, 3:].tolist()) for f in fresh[0]
    ]


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(cases, "CONFIG", CONFIG._replace(most_cases=6))
    monkeypatch.setattr(scheduler, "CONFIG", CONFIG._replace(remembered_rows=2000))
    rules = game(
        ["apple > RandomNPC", "berry > Door", "cherry > Door", "avatar > MovingAvatar"],
        ["apple wall > stepBack"],
    )
    learner, frames = RuleLearner(), episode(rules, board(0, 5), 400)
    learner.begin(frames[0])
    for transition in map(Transition, frames, frames[1:]):
        learner.observe(transition)
        learner.fit(Budget(steps=500))
    assert len(learner.dump()["cases"]) <= 6
    assert sum(len(history[-1].rows) for history in learner._scheduler._past.values()) <= 2000


def test_shots_that_fly_on_for_ever_are_not_studied():
    sprites = ["dart > Missile orientation=RIGHT", "gun > SpawnPoint stype=dart", "avatar > MovingAvatar"]
    learner = learned([episode(game(sprites, []), "www. wAwg www.", "." * 200)])
    kept = [len(tracked["rows"]) // GAP for case in learner.dump()["cases"] for tracked in case["moments"]]
    assert max(kept) < 60
    assert learner.tallies.step.total(2) < 5 * 200
