"""The built-in games are learned exactly, whatever other games suggest."""

import random

import pytest

from spritewise.frames import Transition
from spritewise.play.recordings import study
from spritewise.play.session import Session
from spritewise.rules.simulator import Tracker, World
from spritewise.rules.vgdl import read_rules
from spritewise.storage.trace import Trace

GAMES = ["fireflies", "hedgemaze", "meteors", "orchard", "quarry", "vault"]


def random_play(session, level, seed):
    choices, frames = random.Random(seed), [session.engine.start(session.game, level, seed)]
    while not frames[-1].over and len(frames) < 100:
        frames += session.engine.step(choices.choice(frames[-1].actions)).frames
    return frames


@pytest.mark.slow
@pytest.mark.parametrize(("exclude", "seed"), [([], 0), (["all"], 1)], ids=["priors", "no priors"])
@pytest.mark.parametrize("name", GAMES)
def test_the_learned_rules_behave_as_the_true_ones(name, exclude, seed):
    with Session(name, "rules", engine="builtin", move_steps=2000, seed=seed, exclude_sources=exclude) as s:
        s.train(600)
        # A good player never lets some things happen, such as a meteor's landing.
        study(
            s.learner, [Trace(name, level, 9, random_play(s, level, 9)) for level in range(3)], lambda: None
        )
        plays = [s.play(level, max_frames=250).frames for level in (3, 4)]
        clauses = s.learner.clauses
        learned, true, told = s.learner.rules, read_rules(s.game.path), s.explain()
        plays += [random_play(s, level, seed) for level in range(5)]
    assert "Unexplained" not in told
    assert any(ending.win for ending in learned.endings)
    assert not any(each.has_chance for each in clauses)
    for ours, theirs in zip(learned.classes, true.classes, strict=False):
        if ours.speed or ours.prob:
            assert (ours.behaviour, ours.total) == (theirs.behaviour, theirs.total)
            assert ours.prob == pytest.approx(theirs.prob, abs=0.1)
    for frames in plays:
        tracker = Tracker(World(learned), frames[0], patience=200)
        assert [
            t.after.tick for t in map(Transition, frames, frames[1:]) if not tracker.follow(t).possible
        ] == []
