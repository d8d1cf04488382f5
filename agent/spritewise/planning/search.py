"""One best-first search that can be put down at the end of a move and taken up at the next."""

import math

import numpy as np

from spritewise.planning import best_first
from spritewise.planning.bench import Bench, Scene
from spritewise.planning.best_first import FOUND, GROWING, TREE
from spritewise.planning.guide import new_record
from spritewise.planning.novelty import GENERATIONS, MEMORY


class Search:
    _scene: Scene
    _future: int
    root_key: int

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._tree = new_record(TREE)
        self._memory = new_record(MEMORY)
        self._words = np.zeros(best_first.WORDS, np.int64)

    def start(self, enough: float = -math.inf, shuffled: bool = False) -> None:
        """Search from the machine's state for a win, or for an estimate below ``enough``."""
        bench, tree, memory = self._bench, self._tree, self._memory
        if memory["generation"] == GENERATIONS - 1:
            self._memory = memory = new_record(MEMORY)
        memory["generation"] += 1
        self._scene, self._future, self.root_key = bench.scene, bench.draw_future(), bench.key()
        tree["enough"], tree["shuffle"] = enough, self._future * shuffled
        best_first.plant(bench.machine, bench.guide, tree, memory, self._words)

    def grow(self, max_depth: int, share: float = 1.0, stop_at_chance: bool = False) -> int:
        """Search until a share of the budget is gone. Gives GROWING, FOUND, EXHAUSTED or FULL."""
        bench, result = self._bench, GROWING
        bench.go_to(self._scene)
        bench.guide["future"], self._tree["max_depth"] = self._future, max_depth
        draws = bench.machine["draws"]
        for _ in bench.meter.slices(share):
            result = best_first.grow(bench.machine, bench.guide, self._tree, self._memory, self._words)
            if result != GROWING or (stop_at_chance and bench.machine["draws"] != draws):
                break
        return result

    def enrich(self, max_depth: int, share: float) -> None:
        """After a win is found, look for wins that score more until a share of the budget is gone."""
        while self.grow(max_depth, share, stop_at_chance=True) == FOUND:
            pass

    def found_line(self) -> list[int]:
        return best_first.path_to(self._tree, self._tree["found"])

    def best_line(self) -> list[int]:
        """The way to the state with the lowest estimate or, if that is the root, to the last one expanded."""
        tree = self._tree
        return best_first.path_to(tree, tree["best"] or max(tree["nodes"][tree["n_nodes"] - 1]["parent"], 0))

    def richest_line(self) -> list[int]:
        """The way to the state with the highest score."""
        return best_first.path_to(self._tree, self._tree["richest"])
