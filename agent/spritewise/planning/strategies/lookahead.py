"""Looks far ahead in a game with chance, for when steering by the estimate is not enough."""

import math

from spritewise.planning.context import Bench, Scene
from spritewise.planning.search.best_first import FOUND, GROWING, Search
from spritewise.planning.strategies.route import extend_route

_FIRST_ALLOWANCE = 8
_SHARE_OF_TIME_LEFT = 6


class Scout:
    """Runs a best-first search through one sampled future, over several moves, and makes a route of it."""

    def __init__(self, bench: Bench, search: Search) -> None:
        self._bench, self._search = bench, search
        self._moves_left = 0
        self._allowance = _FIRST_ALLOWANCE
        self._searches = 0
        self.for_a_win = False
        self.drop_route()

    @property
    def is_out(self) -> bool:
        return self._moves_left > 0

    @property
    def has_route(self) -> bool:
        return bool(self._bench.guide["n_marks"]) and not self.is_out

    def drop_route(self) -> None:
        self._bench.guide["n_marks"] = self._moves_left = 0

    def set_out(self, scene: Scene, enough: float, patient: bool) -> None:
        """Search from here for a win, or for an estimate below ``enough``.

        Meanwhile a patient avatar's route is to stay where it is, and to leave things as they are.
        """
        bench = self._bench
        self.drop_route()
        bench.go_to(scene)
        self._search.start(enough, shuffled=self._searches % 2 == 1)
        self._searches += 1
        self._scene, self.for_a_win, self._moves_left = scene, enough == -math.inf, 1
        if bench.analysis.routable and patient:
            ticks_left = bench.analysis.last_tick - scene.frame.tick
            self._moves_left = max(min(self._allowance, ticks_left // _SHARE_OF_TIME_LEFT), 1)
            extend_route(bench.machine, bench.guide)

    def search(self, scene: Scene) -> list[int]:
        """Use the rest of the move. Gives the line that it found, if that starts from ``scene``."""
        bench, guide = self._bench, self._bench.guide
        marks, guide["n_marks"] = guide["n_marks"], 0
        result = self._search.grow(bench.analysis.last_tick + 1 - scene.frame.tick, share=0.9)
        self._moves_left -= 1
        if result == GROWING and self.is_out:
            guide["n_marks"] = marks
            return []
        self._moves_left = 0
        if result != FOUND:
            self._allowance *= 2 if result == GROWING else 1
            return []
        line = self._search.found_line()
        if bench.analysis.routable:
            bench.go_to(self._scene)
            guide["routing"] = 1
            bench.play(line)
            guide["routing"] = 0
        return line if scene is self._scene else []
