"""Plays games without chance: search for a whole win, then follow it."""

from enum import Enum

from spritewise.frames import Action, Outcome
from spritewise.planning.context import Bench, Scene
from spritewise.planning.search.best_first import EXHAUSTED, FOUND, FULL, Search

_FIRST_WAIT = 16
_LONGEST_CYCLE = 128
_LEAST_WAIT = 4
_FEW = 32
_FOR_SCORE = 0.1
"""The share of one budget that goes into making a winning plan score more."""


class Status(Enum):
    SEARCHING = "searching"
    FOLLOWING = "following"
    """It holds a plan that wins."""
    EXHAUSTED = "exhausted"
    """Under these rules, no win can be reached from here."""


class Solver:
    """Keeps one search going from move to move.

    The search starts from a state that lies ahead, and ``line`` leads there: by waiting or, if the
    solver is not patient, by the best moves of the search before.
    """

    def __init__(self, bench: Bench, search: Search) -> None:
        self._bench, self._search = bench, search
        self.status = Status.SEARCHING
        self.line: list[int] = []
        self._searching = False
        self._wait = 0
        self._restarts = 0
        self._settled = False

    def recover(self, scene: Scene) -> None:
        """After a surprise, keep the plan if it still wins, and otherwise start again."""
        bench = self._bench
        if self.status is Status.FOLLOWING:
            bench.go_to(scene)
            bench.play(self.line, share=0.5)
            if bench.outcome is Outcome.WON:
                return
        self.status, self.line, self._wait = Status.SEARCHING, [], 0
        self._searching = self._settled = False

    def think(self, scene: Scene, patient: bool) -> bool:
        """Search on. Gives False if the game leaves no time to stand and think."""
        if self.status is Status.FOLLOWING and not self.line:
            self.recover(scene)
        if self.status is not Status.SEARCHING or self._settled:
            return True
        if not self._searching:
            self._bench.go_to(scene)
            self._start()
        elif not self.line and patient and not self._wait_for_root(scene):
            return False
        if self.status is Status.FOLLOWING:
            return True
        ticks_left = self._bench.analysis.last_tick + 1 - scene.frame.tick - len(self.line)
        result = self._search.grow(ticks_left, share=0.95, stop_at_chance=True)
        if result == FOUND:
            if patient and self._bench.analysis.scores:
                self._search.enrich(ticks_left, min(self._bench.meter.spent() + _FOR_SCORE, 0.95))
            self.status, self.line = Status.FOLLOWING, self.line + self._search.found_line()
        elif result == EXHAUSTED and not self.line:
            self.status, self.line = Status.EXHAUSTED, self._search.richest_line()
        elif result == EXHAUSTED:
            self.line, self._searching, self._wait = [], False, 0
        elif ticks_left <= len(richest := self._search.richest_line()) + 1:
            self.line, self._settled = self.line + richest, True
        elif not patient and not self.line:
            self._start_after(scene, self._search.best_line())
        elif result == FULL:
            self._restarts += 1
            self._start_after(scene, self.line)
        return True

    def _start(self) -> None:
        self._search.start(shuffled=self._restarts > 0)
        self._searching = True

    def _start_after(self, scene: Scene, line: list[int]) -> None:
        bench = self._bench
        bench.go_to(scene)
        played = bench.play_few(line[:_FEW])
        self.line = line[: played + bench.play(line[_FEW:])]
        self._searching = bench.outcome is Outcome.PLAYING
        if self._searching:
            self._start()

    def _wait_for_root(self, scene: Scene) -> bool:
        """Wait for the search's root to come round again or, if it does not, start from a later state."""
        bench = self._bench
        bench.go_to(scene)
        wait = max(2 * self._wait, _FIRST_WAIT)
        safe = bench.play([Action.NIL] * max(2 * wait, _LONGEST_CYCLE), self._search.root_key, share=0.5)
        if bench.outcome is Outcome.PLAYING and bench.key() == self._search.root_key:
            self.line = [Action.NIL] * safe
            return True
        if bench.outcome is Outcome.WON:
            self.status, self.line = Status.FOLLOWING, [Action.NIL] * safe
            return True
        self._wait = min(wait, safe // 4 if bench.outcome is Outcome.LOST else safe)
        if bench.outcome is Outcome.LOST and self._wait < _LEAST_WAIT:
            self._searching = False
            return False
        self._start_after(scene, [Action.NIL] * self._wait)
        return self._searching
