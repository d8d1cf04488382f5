"""Plays games with chance: rule out risky first moves, then plan through one sampled future."""

import math

import numpy as np

from spritewise.frames import Outcome
from spritewise.planning.context import Bench, Scene
from spritewise.planning.heuristic.estimate import OFF_ROUTE, UNIT, estimate
from spritewise.planning.heuristic.subgoals import HOPELESS
from spritewise.planning.search import beam
from spritewise.planning.search.beam import BEAM, DIES, MAX_HORIZON, MAX_WIDTH, SWEEPING, WINS
from spritewise.planning.search.best_first import Search
from spritewise.planning.strategies import safety
from spritewise.planning.strategies.lookahead import Scout
from spritewise.planning.strategies.refuge import Refuge
from spritewise.planning.strategies.safety import TRIALS, danger_distance, try_futures
from spritewise.rules.simulator.compiled import new_record, save

_NEAR = 4.0
"""Cells. With danger this near, every move is planned anew and tried in many futures."""
_FUTURES = 16
_LEAST_WIDTH = 3
_CALM_MOVES = 5
_CONFIRMATIONS = 6
_MOST_OUTINGS = 6
_CAUTION_UNDER_SIEGE = 0.2
_STUCK = 12
_STUCK_ON_ROUTE = 80


class Pilot:
    """Keeps ``line`` good from move to move, with more effort the longer nothing has improved."""

    def __init__(self, bench: Bench, search: Search) -> None:
        self._bench, self._search = bench, search
        self._beam = new_record(BEAM)
        self._trials = new_record(TRIALS)
        self._words = np.zeros(max(beam.WORDS, safety.WORDS), np.int64)
        self._refuge = Refuge(bench)
        self.reset()

    def reset(self) -> None:
        self._refuge.reset()
        self.line: list[int] = []
        self.wins = False
        """Whether the line won in every future that it was tried in."""
        self.advanced = False
        """Whether the newest frame had the lowest estimate so far."""
        self.barred = False
        """Whether the estimate saw no path to a win from the newest frame."""
        self._record = math.inf
        self._scout = Scout(self._bench, self._search)
        self._step_cost = 0.0  # in the units of the budget
        self._lowest = math.inf
        self._idle = 0
        self._rest = 0  # moves until the scout may set out again
        self._outings = 0  # since the scout last found a route
        self._target = -math.inf  # the estimate that the line must still reach
        self._credit = 0.0  # moves for which it may be followed without planning anew

    def yield_search(self) -> None:
        """Leave the search and the estimate to another's use."""
        self._scout.drop_route()

    def think(self, scene: Scene, patient: bool) -> None:
        bench, scout = self._bench, self._scout
        if bench.analysis.besieged:
            self._refuge.seek(scene)
        self._take_stock(scene)
        near = danger_distance(bench.machine, bench.guide) < _NEAR
        allowed = self._safest_actions(scene, _FUTURES if near else 1)
        self._credit -= _CALM_MOVES if near else 1
        holds = bool(self.line and allowed >> self.line[0] & 1) and self._holds(scene)
        if not (holds and self.wins):
            self._send_scout(scene, patient)
        if not holds:
            self.wins, self._target, self._credit = False, -math.inf, _CALM_MOVES
            self.wins = self._steer(scene, allowed) == WINS and self._always_wins(scene, _CONFIRMATIONS)
        if self.wins and scout.is_out:
            scout.drop_route()
        if scout.is_out:
            line, target = scout.search(scene), self._lowest - 1
            if not scout.is_out and bench.analysis.routable:
                self._credit = 0
                self._outings *= not scout.has_route
                self._lowest = math.inf if scout.has_route else self._lowest
            if line and allowed >> line[0] & 1:
                self.line = line
                if not scout.has_route:
                    self._target, self._credit = target, math.inf

    def _take_stock(self, scene: Scene) -> None:
        """Note whether the estimate has improved, and give up a route that is left, done or blocked."""
        bench, scout = self._bench, self._scout
        bench.go_to(scene)
        now = estimate(bench.machine, bench.guide)
        self.advanced, self._record = now < self._record < math.inf, min(now, self._record)
        self.barred = now >= HOPELESS and not bench.guide["n_marks"]
        self._idle += 1
        self._rest -= 1
        if bench.guide["n_marks"]:
            left = bench.guide["route_left"]
            done = left == 0 and not scout.for_a_win
            if left >= OFF_ROUTE or (scout.has_route and (done or self._idle > _STUCK_ON_ROUTE)):
                scout.drop_route()
                self._lowest, now = math.inf, estimate(bench.machine, bench.guide)
        if scout.is_out:
            return
        if now < self._lowest - 0.25:
            self._lowest, self._idle = now, 0
        elif now > self._lowest + UNIT / 2:
            self._lowest = now

    def _send_scout(self, scene: Scene, patient: bool) -> None:
        analysis, scout = self._bench.analysis, self._scout
        if scout.is_out or scout.has_route or self._rest > 0 or analysis.outlasts or self._credit == math.inf:
            return
        # Where a move can spoil the game for good, only a whole win shows which moves are safe.
        careful = analysis.irreversible and analysis.routable and self._outings < _MOST_OUTINGS
        if careful or self._idle >= _STUCK:
            scout.set_out(scene, -math.inf if careful else self._lowest - 2, patient)
            self._outings += 1
            self._rest = 0 if careful and patient else 2 + self._idle // 8

    def _safest_actions(self, scene: Scene, futures: int) -> int:
        """The first actions that lose in the fewest futures, as a mask."""
        bench, trials = self._bench, self._trials
        machine, guide = bench.machine, bench.guide
        save(machine, self._words, 0)
        trials["done"], trials["losses"], trials["doubts"] = 0, 0, 3 * (futures > 1)
        bench.draw_future()
        plan = np.array(self.line[:8], np.int8)
        actions = [0, *scene.frame.actions]
        for total in (futures, 4 * futures):
            for _ in bench.meter.slices(0.4):
                if try_futures(machine, guide, trials, self._words, plan, total):
                    break
            losses = trials["losses"].tolist()
            least = min(losses[action] for action in actions)
            if least == 0 and all(not 0 < losses[action] < 0.1 * futures for action in actions):
                break
        # Standing clear of every risk never wins, so the bar drops while nothing improves.
        daring = 0 if bench.analysis.outlasts else min(max(self._idle - 2 * _STUCK, 0) / 4000, 0.06)
        slack = 0.15 * least + daring * trials["done"] / len(losses)
        return sum(1 << action for action in actions if losses[action] <= least + slack)

    def _holds(self, scene: Scene) -> bool:
        """Whether the line still does what it was chosen for."""
        bench = self._bench
        if self.wins:
            return self._always_wins(scene, 2)
        for _ in range(2 if self._credit > 0 else 0):
            bench.go_to(scene)
            bench.draw_future()
            bench.play(self.line, share=0.6)
            if bench.outcome is Outcome.WON:
                return True
            if bench.outcome is Outcome.PLAYING and estimate(bench.machine, bench.guide) < self._target:
                return True
        return False

    def _always_wins(self, scene: Scene, futures: int) -> bool:
        bench = self._bench
        for _ in range(futures):
            bench.go_to(scene)
            bench.draw_future()
            bench.play(self.line)
            if bench.outcome is not Outcome.WON:
                return False
        return True

    def _steer(self, scene: Scene, allowed: int) -> int:
        """Choose a line by beam search, wider if every line of a narrow one loses."""
        bench, b = self._bench, self._beam
        outlasts = bench.analysis.outlasts
        effort = 0 if outlasts or self._scout.is_out else min(self._idle // 8, 2)
        width, horizon = 8 << effort, 16 + 8 * effort + 16 * bool(bench.guide["threats"])
        # A narrow beam that reaches its horizon sees more than a wide one that is cut short.
        meter, actions = bench.meter, 1 + len(scene.frame.actions)
        share = (0.5 if self._scout.is_out else 0.9) - meter.spent()
        if self._step_cost:
            affordable = max(share, 0) * meter.size / (self._step_cost * horizon * actions)
            width = max(min(width, int(affordable)), _LEAST_WIDTH)
        steps, spent = bench.guide["steps"], meter.spent()
        b["first_actions"], b["caution"] = allowed, 2 if outlasts else 2 / (1 + self._idle / 50)
        if bench.analysis.besieged:  # A refuge has chasers close by, behind its wall.
            b["caution"] = _CAUTION_UNDER_SIEGE
        bench.draw_future()
        result, reached = DIES, 0
        while result == DIES and width <= MAX_WIDTH:
            planned = self.line[:MAX_HORIZON]
            b["width"], b["horizon"], b["n_planned"] = width, horizon, len(planned)
            b["plan"][: len(planned)] = planned
            bench.go_to(scene)
            beam.aim(bench.machine, b, self._words)
            result = SWEEPING
            for _ in bench.meter.slices(0.95):
                if (result := beam.sweep(bench.machine, bench.guide, b, self._words)) != SWEEPING:
                    break
            if b["depth"] > reached or result == WINS:
                self.line, reached = beam.best_line(b), b["depth"]
                if result != DIES and reached > 2 * _CALM_MOVES:
                    self._target = b["lines"][reached, 0]["estimate"] + (UNIT if outlasts else 1)
            width *= 4
        if bench.guide["steps"] > steps:
            self._step_cost = (meter.spent() - spent) * meter.size / (bench.guide["steps"] - steps)
        if not self.line or not allowed >> self.line[0] & 1:
            self.line = [(allowed & -allowed).bit_length() - 1]
        return result
