"""Real games to compare with: random play, a searching controller's play, and logged play."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from spritewise.engines.base import Engine, Game
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.engines.gvgai.files import read_log
from spritewise.errors import SpritewiseError
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.reader import read_run
from spritewise.frames import Action, Edition, Frame

SEARCHERS = {
    Edition.Y2015: "controllers.sampleMCTS.Agent",
    Edition.Y2021: "tracks.singlePlayer.advanced.sampleMCTS.Agent",
}

Logs = dict[str, list[tuple[int, Path]]]
"""By a game's name, the level and the action log of each episode."""


def random_actions(seed: int, ticks: int, available: Iterable[Action]) -> list[Action]:
    choices = (Action.NIL, *available)
    return [choices[k] for k in np.random.default_rng(seed).integers(len(choices), size=ticks)]


def played(engine: Engine, first: Frame, actions: Iterable[Action]) -> list[Frame]:
    """The frames of an episode that has just started, until it or the actions end."""
    frames = [first]
    engine.begin_moves()
    for action in actions:
        frames += engine.step(action).frames
        if frames[-1].over:
            break
    return frames


def at_random(engine: Engine, game: Game, level: int, seed: int, ticks: int) -> list[Frame]:
    first = engine.start(game, level, seed)
    return played(engine, first, random_actions(seed, ticks, first.actions))


def searched(
    engine: GvgaiEngine, game: Game, level: int, seed: int, ticks: int, think_ms: float
) -> list[Frame]:
    """The framework's sample MCTS chooses the actions, and they are then played again without it.

    Its forward model shares state with the running game: while it searches, logs stop carrying frogs.
    """
    first = engine.start_controller(game, level, seed, SEARCHERS[game.framework], think_ms)
    actions = [frame.last_action for frame in played(engine, first, itertools.repeat(Action.NIL, ticks))[1:]]
    return played(engine, engine.start(game, level, seed), actions)


def logged(engine: Engine, game: Game, level: int, log: Path) -> list[Frame]:
    head, *lines = read_log(log).splitlines()
    actions = (Action.__members__.get(line.removeprefix("ACTION_"), Action.NIL) for line in lines)
    return played(engine, engine.start(game, level, int(head.split()[0])), actions)


def find_logs(folders: Iterable[Path]) -> Logs:
    """The action logs of evaluations. A folder is an evaluation's own, or its ``actions``."""
    logs: Logs = {}
    for folder in folders:
        for game, level, log in _logs_in(folder.resolve().parent if folder.name == paths.ACTIONS else folder):
            logs.setdefault(game, []).append((level, log))
    return logs


def _logs_in(folder: Path) -> Iterator[tuple[str, int, Path]]:
    episodes = [episode for episode in read_run(folder).episodes if episode.get("actions")]
    if not episodes:
        raise SpritewiseError(f"The evaluation in {folder} has no action logs.")
    for episode in episodes:
        log = folder / episode["actions"]
        read_log(log)  # A damaged log is better found now than after minutes of play.
        yield episode["game"], episode["level"], log
