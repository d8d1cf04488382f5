"""Times the simulator: beside the Java forward model, and as a level grows."""

import statistics
import time
from typing import Any

import numpy as np

from spritewise.engines.base import Game
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.frames import Outcome
from spritewise.rules.model import Level, Rules
from spritewise.rules.simulator import World
from spritewise.rules.simulator.machine import layout
from spritewise.rules.simulator.machine.snapshots import restore, save, snapshot_size
from spritewise.rules.simulator.rollouts import DEPTH, roll_out
from spritewise.rules.vgdl import parse_rules, read_level, read_rules

_STARTS = 10
_PASSES = 3
_STEADY_RUNS, _GAIN = 2, 1.1

_CROWD = """BasicGame square_size=20
    SpriteSet
        mover >
            walker > RandomNPC speed=0.5
            dart > Missile orientation=RIGHT speed=0.25
            hunter > Chaser stype=walker speed=0.25
    InteractionSet
        dart wall > reverseDirection
        mover wall > stepBack
        avatar wall > stepBack
        walker hunter > stepBack
        walker walker > stepBack
"""
_ROOM = 8


def steps_per_second(world: World, level: Level, seconds: float, seed: int) -> float:
    """Steps per second of CPU time in random rollouts, measured as the Java forward model is.

    Rollouts of depth 10 start from ten states along 100 ticks of random play that avoids ending the game,
    and each pays for restoring its state. The result is the median of three passes of ``seconds``.
    """
    world.seed(seed)
    world.start(level)
    machine, generator = world.machine, np.random.default_rng(seed)
    actions = np.array(world.actions(), np.int64)
    starts = []
    for tick in range(_STARTS * DEPTH):
        state = np.empty(snapshot_size(machine), np.int64)
        save(machine, state, 0)
        if tick % DEPTH == 0:
            starts.append(state)
        world.step(world.actions()[generator.integers(len(world.actions()))])
        if machine["outcome"] != Outcome.PLAYING:
            restore(machine, state, 0)
    words, offsets = np.concatenate(starts), np.cumsum([0, *map(len, starts[:-1])])
    roll_out(machine, words, offsets, actions, 1)

    def timed_pass() -> float:
        began, steps = time.thread_time(), 0
        while (spent := time.thread_time() - began) < seconds or not steps:
            steps += roll_out(machine, words, offsets, actions, 10)
        return steps / spent

    return statistics.median(timed_pass() for _ in range(_PASSES))


def beside_java(
    engine: GvgaiEngine | None, game: Game, level: int, seconds: float, seed: int
) -> dict[str, Any]:
    """One game's row. Without an engine, the Java figures are None."""
    rules = read_rules(game.path, game.framework)
    ours = steps_per_second(World(rules), read_level(game.level_path(level), rules), seconds, seed)
    java = _warm_java_rate(engine, game, level, seconds, seed) if engine else None
    return {
        "game": game.name,
        "level": level,
        "steps_per_s": round(ours),
        "java_steps_per_s": round(java) if java else None,
        "ratio": round(ours / java, 1) if java else None,
    }


def _warm_java_rate(engine: GvgaiEngine, game: Game, level: int, seconds: float, seed: int) -> float:
    """Java's best rate. It gains for seconds while its compiler meets a game's code, so wait that out."""
    rates = [engine.forward_model_rate(game, level, seconds, seed) for _ in range(_STEADY_RUNS + 1)]
    while max(rates[-_STEADY_RUNS:]) > _GAIN * max(rates[:-_STEADY_RUNS]):
        rates.append(engine.forward_model_rate(game, level, seconds, seed))
    return max(rates)


def scaling(seconds: float, seed: int, sizes: tuple[int, ...] = (20, 200, 2000)) -> list[dict[str, Any]]:
    """What a step costs in levels with so many movers, all equally crowded."""
    rules = parse_rules(_CROWD)
    world = World(rules)
    return [
        {
            "movers": movers,
            "step_us": 1e6 / steps_per_second(world, _crowd(rules, movers, seed), seconds, seed),
        }
        for movers in sizes
    ]


def _crowd(rules: Rules, movers: int, seed: int) -> Level:
    """A walled square with the avatar, and one mover to every few cells."""
    numbers, side = rules.numbers(), round((movers * _ROOM) ** 0.5) + 2
    side = min(side, int(layout.MAX_CELLS**0.5))
    cells = [(column, row) for row in range(side) for column in range(side)]
    walls = [cell for cell in cells if {0, side - 1} & set(cell)]
    inside = np.random.default_rng(seed).permutation(
        [cell for cell in cells if not {0, side - 1} & set(cell)]
    )
    kinds = ["avatar", *(("walker", "dart", "hunter")[k % 3] for k in range(movers))]
    placed = [
        (numbers[kind], column, row) for kind, (column, row) in zip(kinds, inside.tolist(), strict=False)
    ]
    sprites = [*((numbers["wall"], *cell) for cell in walls), *placed]
    return Level(side, side, tuple(sorted(sprites, key=lambda sprite: sprite[:0:-1])))
