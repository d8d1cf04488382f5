"""The whole check of one game."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from spritewise.engines.base import Game
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.experiments.fidelity import games
from spritewise.experiments.fidelity.comparison import Agreement
from spritewise.experiments.fidelity.rates import Rates, disagreeing
from spritewise.rules.simulator import World
from spritewise.rules.vgdl import read_level, read_rules


@dataclass(frozen=True)
class Plan:
    """The fields are the options of ``bench fidelity``."""

    ticks: int
    think_ms: float
    samples: int
    seed: int
    logs: games.Logs = field(default_factory=dict)


def check_game(engine: GvgaiEngine, game: Game, plan: Plan, advance: Callable[[], None]) -> dict[str, Any]:
    """One row of results. ``advance`` is called after each level."""
    rules = read_rules(game.path, game.framework)
    world, agreement = World(rules, plan.seed), Agreement()
    rates = Rates(world)
    for number, path in game.levels.items():
        level, label = read_level(path, rules), f"{game.name} level {number}"
        seed = plan.seed + number * (plan.samples + 1)
        agreement.add(
            world, level, games.at_random(engine, game, number, seed, plan.ticks), f"{label}, random"
        )
        if plan.think_ms:
            frames = games.searched(engine, game, number, seed, plan.ticks, plan.think_ms)
            agreement.add(world, level, frames, f"{label}, MCTS")
        for log in (log for played_on, log in plan.logs.get(game.name, ()) if played_on == number):
            agreement.add(world, level, games.logged(engine, game, number, log), f"{label}, {log.name}")
        for sample in range(seed + 1, seed + 1 + plan.samples * bool(agreement.chance_episodes)):
            first = engine.start(game, number, sample)
            actions = games.random_actions(sample, plan.ticks, first.actions)
            rates.add(level, games.played(engine, first, actions), actions, sample)
        advance()
    compared = rates.compare() if agreement.chance_episodes and plan.samples else []
    agreement.mismatches += [
        f"{game.name}, {rate.measure}: {rate.real:.2f} real, {rate.simulated:.2f} simulated, p={rate.p:.1g}"
        for rate in disagreeing(compared)
    ]
    return {
        "game": game.name,
        "deterministic": not agreement.chance_episodes,
        **asdict(agreement),
        "rates": [asdict(rate) for rate in compared],
        "rates_agree": not disagreeing(compared) if compared else None,
    }
