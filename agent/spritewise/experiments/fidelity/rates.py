"""Tests whether chance is as kind in the simulator as in the framework.

Each real episode of random play is played again several times on the simulator, with the same keys.
If the simulator is true, the real episode is then just one more draw among its copies.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Frame
from spritewise.frames.frame import CLASS, ID
from spritewise.rules.model import Level
from spritewise.rules.simulator import World
from spritewise.rules.simulator.rollouts import play_out

COPIES = 20
SIGNIFICANCE = 0.001
"""For each game, after allowing for its number of measures: one false alarm in 25 runs of 39 games."""
_SHUFFLES = 100_000


@dataclass(frozen=True)
class Rate:
    measure: str
    real: float
    simulated: float
    """Means over episodes."""
    p: float
    """The chance of so wide a gap, if the two are alike."""


class Rates:
    """The score, the length and each class's births, in the episodes of one game."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._groups: list[NDArray[np.float64]] = []

    def add(self, level: Level, frames: Sequence[Frame], actions: Sequence[Action], seed: int) -> None:
        """Take a real episode, and all the actions drawn for it, even if it ended before they did."""
        world, classes = self._world, len(self._world.rules.classes)
        seen = np.concatenate([frame.sprites for frame in frames])
        born = seen[np.unique(seen[:, ID], return_index=True)[1]][len(frames[0].sprites) :]
        group = [[frames[-1].score, len(frames) - 1, *np.bincount(born[:, CLASS], minlength=classes)]]
        world.seed(seed)
        for _ in range(COPIES):
            world.start(level)
            ticks, births = play_out(world, actions)
            group.append([world.frame().score, ticks, *births])
        self._groups.append(np.array(group, np.float64))

    def compare(self) -> list[Rate]:
        """One permutation test for each measure that is ever seen."""
        groups = np.array(self._groups)
        names = ["score", "ticks", *(f"births of {kind.name}" for kind in self._world.rules.classes)]
        centred = groups - groups.mean(axis=1, keepdims=True)
        generator = np.random.default_rng(0)
        shuffled = np.zeros((_SHUFFLES, len(names)))
        for group in centred:
            shuffled += group[generator.integers(COPIES + 1, size=_SHUFFLES)]
        as_wide = np.abs(shuffled) >= np.abs(centred[:, 0].sum(axis=0)) - 1e-9
        chances = (as_wide.sum(axis=0) + 1) / (_SHUFFLES + 1)
        return [
            Rate(name, float(groups[:, 0, k].mean()), float(groups[:, 1:, k].mean()), float(chances[k]))
            for k, name in enumerate(names)
            if groups[:, :, k].any() or k < 2
        ]


def disagreeing(rates: Sequence[Rate]) -> list[Rate]:
    return [rate for rate in rates if rate.p * len(rates) < SIGNIFICANCE]
