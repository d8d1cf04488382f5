"""Small games written in place, and random play of them on the simulator."""

import random

from spritewise.frames import Action, Budget, Transition
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.scoring import Tally
from spritewise.rules.simulator import World
from spritewise.rules.vgdl import parse_level, parse_rules

KEYS = dict(zip(".uldrx", Action, strict=True))


def game(sprites, contacts, endings=(), mapping=None, framework=None):
    """Each class that has a behaviour is placed by its initial, unless ``mapping`` says otherwise."""
    names = [line.split()[0] for line in sprites if "Avatar" not in line and not line.startswith(" ")]
    placed = {name[0]: name for name in reversed(names)} | (mapping or {})
    sections = {
        "SpriteSet": sprites,
        "LevelMapping": [f"{key} > {name}" for key, name in placed.items()],
        "InteractionSet": ["avatar wall > stepBack", *contacts],
        "TerminationSet": ["SpriteCounter stype=avatar win=False", *endings],
    }
    lines = [
        line for name, body in sections.items() for line in (f"  {name}", *(f"    {row}" for row in body))
    ]
    return parse_rules("\n".join(["BasicGame", *lines]), framework=framework)


def episode(rules, board, moves, seed=0):
    """The frames of a board (rows split by spaces), under a string of KEYS or so many random moves."""
    world, choices = World(rules, seed), random.Random(seed)
    world.start(parse_level("\n".join(board.split()), rules))
    frames = [world.frame()]
    for key in moves if isinstance(moves, str) else [None] * moves:
        if frames[-1].over:
            break
        world.step(KEYS[key] if key else choices.choice(frames[-1].actions or (Action.NIL,)))
        frames.append(world.frame())
    return frames


def learned(episodes, learner=None):
    learner = learner or RuleLearner()
    for level, frames in enumerate(episodes):
        learner.begin(frames[0], level)
        for transition in map(Transition, frames, frames[1:]):
            learner.observe(transition)
            learner.fit(Budget(), thorough=False)
        learner.fit(Budget())
    return learner


def examined(learner, episodes):
    """The frozen learner's score on the episodes, and how many transitions surprised it."""
    learner.frozen, tally, surprises = True, Tally(), 0
    for frames in episodes:
        learner.begin(frames[0])
        for transition in map(Transition, frames, frames[1:]):
            tally.add(learner.predict(transition.before, transition.action), transition)
            learner.observe(transition)
            surprises += learner.surprised
    learner.frozen = False
    return tally.overall, surprises


def told(learner, rules):
    return "\n".join(learner.explain({number: name for name, number in rules.numbers().items()}))
