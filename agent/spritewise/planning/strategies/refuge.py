"""Finds where to wait out a crowd of chasers, which closes in too slowly for a beam to see."""

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Outcome
from spritewise.planning.context import Bench, Scene
from spritewise.planning.heuristic.distances import BARRIER, look_around, survey
from spritewise.planning.heuristic.tables import Guide
from spritewise.rules.simulator.compiled import (
    LARGEST_SNAPSHOT,
    MAX_CELLS,
    NONE,
    Machine,
    entry,
    held,
    restore,
    save,
)

_SHARE = 0.25
_WAIT = 300  # ticks
_CANDIDATES = 30
_LIFE = 25.0
"""What each unit of a vital stock that is left is worth, in ticks."""
_LOYALTY = 20.0


@entry
def _walks(m: Machine, g: Guide, lengths: NDArray[np.int32]) -> None:
    """The avatar's distance to each cell, or BARRIER if it cannot walk there and stay."""
    look_around(m, g)
    base = survey(m, g, m.avatar)
    for cell in range(m.columns * m.rows):
        lengths[cell] = min(g.distances[base + cell], BARRIER)
    for i in range(m.used):
        s = m.sprites[i]
        if g.shut >> s.kind & 1:
            lengths[min(max(s.y // m.block * m.columns + s.x // m.block, 0), len(lengths) - 1)] = BARRIER


@entry
def _lives(m: Machine, g: Guide) -> int:
    total = 0
    for resource in range(m.n_resources):
        total += held(m, m.avatar, resource) * (g.reserves >> resource & 1)
    return total


class Refuge:
    """Stands the avatar on one cell after another, in one future, and has the estimate steer to the best.

    A round of such waits starts from one scene, and takes several moves.
    """

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._words = np.zeros(LARGEST_SNAPSHOT, np.int64)
        self._lengths = np.zeros(MAX_CELLS, np.int32)
        self.reset()

    def reset(self) -> None:
        self._bench.guide["refuge"] = NONE
        self._cells: list[int] = []

    def seek(self, scene: Scene) -> None:
        """Use a share of the move."""
        if not self._cells:
            self._start_round(scene)
        while self._cells and self._wait():
            pass
        if not self._cells and self._worth:
            self._bench.guide["refuge"] = max(self._worth, key=self._worth.__getitem__)

    def _start_round(self, scene: Scene) -> None:
        bench, frame = self._bench, scene.frame
        bench.go_to(scene)
        _walks(bench.machine, bench.guide, self._lengths)
        within_reach = np.flatnonzero(self._lengths[: frame.columns * frame.rows] < BARRIER).tolist()
        self._cells = bench.random.sample(within_reach, min(_CANDIDATES, len(within_reach)))
        self._cells += {int(bench.guide["refuge"])}.intersection(within_reach).difference(self._cells)
        self._scene, self._future, self._waited = scene, bench.draw_future(), 0
        self._worth: dict[int, float] = {}

    def _wait(self) -> bool:
        """Go on with the wait in the last of the cells. Gives whether it has ended."""
        bench, cell, frame = self._bench, self._cells[-1], self._scene.frame
        machine, guide = bench.machine, bench.guide
        bench.go_to(self._scene)
        guide["future"] = self._future
        if self._waited:
            restore(machine, self._words, 0)
        else:
            avatar = machine["sprites"][machine["avatar"]]
            avatar["y"], avatar["x"] = (frame.block * part for part in divmod(cell, frame.columns))
        self._waited += bench.play([Action.NIL] * (_WAIT - self._waited), share=_SHARE)
        if bench.outcome is Outcome.PLAYING and self._waited < _WAIT:
            save(machine, self._words, 0)
            return False
        lasted = self._waited if bench.outcome is Outcome.LOST else _WAIT + _LIFE * _lives(machine, guide)
        self._worth[cell] = lasted - self._lengths[cell] + _LOYALTY * (cell == guide["refuge"])
        self._cells.pop()
        self._waited = 0
        return True
