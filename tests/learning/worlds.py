"""Frames for the learners' tests: small text boards, and random play of the built-in games."""

from functools import cache

import numpy as np

from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.catalog import find_game
from spritewise.experiments.papers.recording import record
from spritewise.frames import Action, Budget, Category, Frame
from spritewise.learning.scoring import Tally

WALL, AVATAR, COIN, BAT = range(4)
_CLASSES = {"w": WALL, "A": AVATAR, "o": COIN, "b": BAT}
_CATEGORIES = {WALL: Category.STATIC, AVATAR: Category.AVATAR, COIN: Category.RESOURCE, BAT: Category.NPC}


def frame_of(sprites, block=10, size=(5, 5), **fields):
    """A frame of (id, class, x, y) sprites."""
    rows = [
        (sprite, number, _CATEGORIES.get(number, Category.STATIC), x, y) for sprite, number, x, y in sprites
    ]
    fields.setdefault("actions", (Action.UP, Action.LEFT, Action.DOWN, Action.RIGHT))
    return Frame(
        fields.pop("tick", 0), block, *size, np.array(sorted(rows), np.int32).reshape(-1, 5), **fields
    )


def board(text, block=10, **fields):
    """A frame from rows of w, A, o and b, split by spaces. The avatar's id is 0, and others go by cell."""
    lines = text.split()
    sprites = [
        (0 if mark == "A" else 1 + y * len(line) + x, _CLASSES[mark], x * block, y * block)
        for y, line in enumerate(lines)
        for x, mark in enumerate(line)
        if mark != "."
    ]
    return frame_of(sprites, block, (len(lines[0]), len(lines)), **fields)


@cache
def played(game, level, frames, seed=0):
    return record(BuiltinEngine(), find_game(game), level, frames, seed)


def teach(learner, episodes, fit=True):
    for episode in episodes:
        learner.begin(episode.frames[0])
        for transition in episode.transitions():
            learner.observe(transition)
    if fit:
        learner.fit(Budget())
    return learner


def predictions(learner, episodes):
    """Each transition with the prediction made before it was seen. The learner is left frozen."""
    learner.frozen = True
    for episode in episodes:
        learner.begin(episode.frames[0])
        for transition in episode.transitions():
            yield learner.predict(transition.before, transition.action), transition
            learner.observe(transition)


def scored(learner, episodes):
    tally = Tally()
    for prediction, transition in predictions(learner, episodes):
        tally.add(prediction, transition)
    return tally
