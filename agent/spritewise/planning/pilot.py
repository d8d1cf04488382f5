"""Plays games with chance: rule out risky first moves, then plan through one sampled future."""

import math

import numpy as np

from spritewise.frames import Outcome
from spritewise.planning import beam
from spritewise.planning.beam import BEAM, DIES, MAX_HORIZON, MAX_WIDTH, SWEEPING, WINS
from spritewise.planning.bench import Bench, Scene
from spritewise.planning.best_first import FOUND
from spritewise.planning.estimate import UNIT, estimate
from spritewise.planning.guide import new_record
from spritewise.planning.hazards import TRIALS, danger_distance, try_futures
from spritewise.planning.search import Search
from spritewise.rules.simulator.snapshots import save

_NEAR = 4.0
_CONFIRMATIONS = 6


class Pilot:
    """Chooses ``line`` anew at each move, with more effort the longer nothing has improved."""

    def __init__(self, bench: Bench, search: Search) -> None:
        self._bench, self._search = bench, search
        self._beam = new_record(BEAM)
        self._trials = new_record(TRIALS)
        self.reset()

    def reset(self) -> None:
        self.line: list[int] = []
        self.wins = False
        """Whether the line won in every future that it was tried in."""
        self._lowest = math.inf
        self._idle = 0
        self._next_search = 12
        self._target = -math.inf

    def think(self, scene: Scene) -> None:
        bench = self._bench
        bench.go_to(scene)
        now = estimate(bench.machine, bench.guide)
        self._note_progress(now)
        allowed = self._safest_actions(scene)
        if self.line and allowed >> self.line[0] & 1 and self._holds(scene):
            return
        self.wins, self._target = False, -math.inf
        result = self._steer(scene, allowed)
        if result == WINS:
            self.wins = self._always_wins(scene)
        elif self._idle >= self._next_search and not bench.analysis.outlasts:
            self._break_out(scene, allowed)

    def _note_progress(self, now: float) -> None:
        self._idle += 1
        if now < self._lowest - 0.25:
            self._lowest, self._idle, self._next_search = now, 0, 12
        elif now > self._lowest + UNIT / 2:
            self._lowest = now

    def _safest_actions(self, scene: Scene) -> int:
        """The first actions that lose in the fewest futures, as a mask."""
        bench, trials = self._bench, self._trials
        machine, guide = bench.machine, bench.guide
        futures = 24 if danger_distance(machine, guide) < _NEAR else 1
        save(machine, trials["words"], 0)
        trials["done"], trials["losses"] = 0, 0
        bench.draw_future()
        plan = np.array(self.line[:8], np.int8)
        actions = [0, *scene.frame.actions]
        for extra in (1, 4):
            for _ in bench.meter.slices(0.35):
                if try_futures(machine, guide, trials, plan, futures * extra):
                    break
            losses = trials["losses"].tolist()
            least = min(losses[action] for action in actions)
            if not any(0 < losses[action] < 0.4 * futures or least for action in actions):
                break
        slack = least * 0.15
        return sum(1 << action for action in actions if losses[action] <= least + slack)

    def _holds(self, scene: Scene) -> bool:
        """Whether the line still does what it was chosen for."""
        bench = self._bench
        if self.wins:
            return self._always_wins(scene, 2)
        if self._target == -math.inf:
            return False
        for _ in range(3):
            bench.go_to(scene)
            bench.draw_future()
            bench.play(self.line, share=0.6)
            if bench.outcome is Outcome.WON:
                return True
            if bench.outcome is Outcome.PLAYING and estimate(bench.machine, bench.guide) < self._target:
                return True
        return False

    def _always_wins(self, scene: Scene, futures: int = _CONFIRMATIONS) -> bool:
        bench = self._bench
        for _ in range(futures):
            bench.go_to(scene)
            bench.draw_future()
            bench.play(self.line)
            if bench.outcome is not Outcome.WON:
                return False
        return True

    def _steer(self, scene: Scene, allowed: int) -> int:
        bench, b = self._bench, self._beam
        effort = 0 if bench.analysis.outlasts else min(self._idle // 8, 2)
        width, horizon = 8 << effort, 16 + 8 * effort + 16 * bool(bench.guide["threats"])
        b["first_actions"], b["caution"] = allowed, 2 / (1 + self._idle / 50 * (not bench.analysis.outlasts))
        bench.draw_future()
        result, reached = SWEEPING, 0
        while width <= MAX_WIDTH:
            planned = self.line[:MAX_HORIZON]
            b["width"], b["horizon"], b["n_planned"] = width, horizon, len(planned)
            b["plan"][: len(planned)] = planned
            bench.go_to(scene)
            beam.aim(bench.machine, b)
            result = SWEEPING
            for _ in bench.meter.slices(0.95):
                if (result := beam.sweep(bench.machine, bench.guide, b)) != SWEEPING:
                    break
            if b["depth"] > reached or result == WINS:
                self.line, reached = beam.best_line(b), b["depth"]
            if result != DIES:
                break
            width *= 4
        if not self.line or not allowed >> self.line[0] & 1:
            self.line = [(allowed & -allowed).bit_length() - 1]
        return result

    def _break_out(self, scene: Scene, allowed: int) -> None:
        """Look far ahead for any line that does better than everything so far."""
        bench = self._bench
        self._next_search = self._idle + 2 + self._idle // 16
        bench.go_to(scene)
        self._search.start(enough=self._lowest - 2)
        if self._search.grow(bench.analysis.last_tick + 1 - scene.frame.tick, share=0.97) == FOUND:
            line = self._search.found_line()
            if line and allowed >> line[0] & 1:
                self.line, self._target = line, self._lowest - 1
