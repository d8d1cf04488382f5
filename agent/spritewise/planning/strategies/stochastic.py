"""Plays games with chance: rule out risky first moves, then plan through one sampled future."""

import math

import numpy as np

from spritewise.frames import Outcome
from spritewise.planning.config import COST, PLAY, RISK
from spritewise.planning.context import Context, Scene
from spritewise.planning.heuristic.consequences import members
from spritewise.planning.search import beam
from spritewise.planning.search.beam import BEAM, DIES, MAX_HORIZON, MAX_WIDTH, SWEEPING, WINS
from spritewise.planning.search.best_first import Search
from spritewise.planning.strategies import safety
from spritewise.planning.strategies.lookahead import Lookahead
from spritewise.planning.strategies.refuge import Refuge
from spritewise.planning.strategies.safety import TRIALS, danger_distance, try_futures
from spritewise.rules.simulator.compiled import lazy_zeros, new_record, save


class StochasticStrategy:
    """Keeps ``line`` good from move to move, with more effort the longer nothing has improved."""

    def __init__(self, context: Context, search: Search) -> None:
        self._context, self._search = context, search
        self._beam = new_record(BEAM)
        self._trials = new_record(TRIALS)
        self._words = lazy_zeros(max(beam.WORDS, safety.WORDS), np.int64)
        self._refuge = Refuge(context)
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
        self._lookahead = Lookahead(self._context, self._search)
        self._step_cost = 0.0  # in the units of the budget
        self._lowest = math.inf
        self._idle = 0
        self._now = self._nearest = math.inf  # the newest estimate, and the lowest without a route
        self._stalled = self._n_tabu = 0  # moves since that fell, and operators made tabu
        self._rest = 0  # moves until the lookahead may start again
        self._tries = 0  # since the lookahead last found a route
        self._easy = False  # whether a search has gained so much that the game is no puzzle
        self._target = -math.inf  # the estimate that the line must still reach
        self._proposal: tuple[list[int], float] | None = None  # a line and its target
        self._credit = 0.0  # moves for which it may be followed without planning anew

    def warm_up(self) -> None:
        """Compile or load the kernels that a first move may not need."""
        self._refuge.warm_up()
        self._lookahead.warm_up()

    def yield_search(self) -> None:
        """Drop the route, so that the other strategy can use the search and the estimate."""
        self._lookahead.drop_route()

    def think(self, scene: Scene, patient: bool) -> None:
        context, lookahead = self._context, self._lookahead
        if context.analysis.needs_refuge:
            self._refuge.seek(scene)
        self._note_progress(scene)
        self._handle_stalling()
        near = danger_distance(context.machine, context.tables) < PLAY.near
        allowed = self._safest_actions(scene, PLAY.futures if near else 1)
        self._credit -= PLAY.calm_moves if near or context.tables["penalise_revisits"] else 1
        holds = self._adopts_proposal(scene, allowed) or self._holds(scene, allowed)
        if not (holds and self.wins):
            self._start_lookahead(scene, patient)
        if not holds:
            self.wins, self._target, self._credit = False, -math.inf, PLAY.calm_moves
            found = self._steer(scene, allowed, near)
            self.wins = found == WINS and self._always_wins(scene, PLAY.confirmations)
        if self.wins and lookahead.is_running:
            lookahead.drop_route()
        if lookahead.is_running:
            self._look_ahead(scene, allowed)

    def _look_ahead(self, scene: Scene, allowed: int) -> None:
        """Search on. A line that is found is followed while it holds, and after that its route is."""
        context, lookahead = self._context, self._lookahead
        line, target = lookahead.search(scene), self._lowest - PLAY.lookahead_gain / 2
        if not lookahead.is_running and context.analysis.routable:
            self._credit = 0
        if not (line or lookahead.is_running) and self._search.gain >= PLAY.easy_gain:
            self._easy = True
        if lookahead.has_route:
            self._tries, self._lowest = 0, math.inf
            ended = context.outcome is not Outcome.PLAYING
            target = -math.inf if ended else context.estimate() + PLAY.lookahead_gain
        if line and scene is lookahead.scene and allowed >> line[0] & 1:
            self.line, self._target, self._credit = line, target, math.inf
        elif line:
            self._proposal = line, target

    def _adopts_proposal(self, scene: Scene, allowed: int) -> bool:
        """Take a line that was found from an earlier scene, if it holds from this one too."""
        if not self._proposal or self.wins:
            return False
        held = self.line, self._target, self._credit
        (self.line, self._target), self._credit, self._proposal = self._proposal, math.inf, None
        if self._holds(scene, allowed):
            return True
        self.line, self._target, self._credit = held
        return False

    def _note_progress(self, scene: Scene) -> None:
        """Note whether the estimate has improved, and give up a route that is left, done or blocked."""
        context, lookahead = self._context, self._lookahead
        context.go_to(scene)
        now = context.estimate()
        self.advanced, self._record = now < self._record < math.inf, min(now, self._record)
        self.barred = bool(context.tables["barred"]) and not context.tables["n_waypoints"]
        self._idle += 1
        self._rest -= 1
        if context.tables["n_waypoints"]:
            left = context.tables["route_left"]
            done = left == 0 and not lookahead.for_a_win
            if left >= COST.off_route or (lookahead.has_route and (done or self._idle > PLAY.stuck_on_route)):
                lookahead.drop_route()
                self._lowest, now = math.inf, context.estimate()
        self._now = now
        if lookahead.is_running and context.tables["n_waypoints"]:
            return
        if now < self._lowest - PLAY.progress:
            self._lowest, self._idle = now, 0
            if lookahead.is_running:
                lookahead.drop_route()
        elif now > self._lowest + PLAY.setback:
            self._lowest = now

    def _handle_stalling(self) -> None:
        """While the estimate does not improve, penalise visited cells, and later the operator in use.

        Getting along a route is not stalling, but only the estimate without one can show progress.
        """
        context, tables = self._context, self._context.tables
        if context.analysis.survival_wins or (self._lookahead.is_running and tables["n_waypoints"]):
            tables["penalise_revisits"] = 0
            return
        self._stalled += self._idle > 0
        if not tables["n_waypoints"]:
            if self._now < self._nearest - PLAY.progress:
                self._nearest, self._stalled, self._n_tabu = self._now, 0, 0
            elif self._now > self._nearest + PLAY.setback:
                self._nearest = self._now
            if self._stalled >= PLAY.tabu_after * (self._n_tabu + 1):
                self._make_operator_tabu()
        if self._stalled >= PLAY.stalled_after and not tables["penalise_revisits"]:
            tables["visits"] = 0
        tables["penalise_revisits"] = self._stalled >= PLAY.stalled_after

    def _make_operator_tabu(self) -> None:
        """Make the operator in use tabu. If it already is, all have been tried, so clear the list."""
        context = self._context
        tabu, operator = context.tables["tabu"], context.tables["first_operator"]
        if tabu[operator]:
            tabu[:] = 0
        else:
            tabu[operator] = 1
        self._n_tabu += 1
        self._lookahead.drop_route()
        self._lowest = self._nearest = self._record = context.estimate()

    def _start_lookahead(self, scene: Scene, patient: bool) -> None:
        analysis, lookahead = self._context.analysis, self._lookahead
        if (
            lookahead.is_running
            or lookahead.has_route
            or self._rest > 0
            or analysis.survival_wins
            or self._credit == math.inf
        ):
            return
        # Where a move can spoil the game for good, only a whole win shows which moves are safe.
        careful = (
            analysis.irreversible
            and analysis.routable
            and self._tries < PLAY.careful_tries
            and not self._easy
        )
        if careful or self._idle >= PLAY.stuck:
            lookahead.start(scene, -math.inf if careful else self._lowest - PLAY.lookahead_gain, patient)
            self._tries += 1
            self._rest = 0 if careful and patient else PLAY.least_rest + self._idle // PLAY.effort_every

    def _safest_actions(self, scene: Scene, futures: int) -> int:
        """The first actions that lose in the fewest futures, as a mask."""
        context, trials = self._context, self._trials
        machine, tables = context.machine, context.tables
        save(machine, self._words, 0)
        trials["done"], trials["losses"], trials["resamples"] = 0, 0, RISK.resamples * (futures > 1)
        context.draw_future()
        plan = np.array(self.line[: RISK.depth], np.int8)
        actions = [*members(int(tables["actions"]))]
        for total in (futures, PLAY.more_futures * futures):
            for _ in context.budget.slices(PLAY.safety_share):
                if try_futures(machine, tables, trials, self._words, plan, total):
                    break
            losses = trials["losses"].tolist()
            least = min(losses[action] for action in actions)
            if least == 0 and all(not 0 < losses[action] < PLAY.rare * futures for action in actions):
                break
        overdue = max(self._idle - PLAY.stalled_after, 0)
        tolerance = (
            0
            if context.analysis.survival_wins
            else min(overdue * PLAY.risk_tolerance_rate, PLAY.most_risk_tolerance)
        )
        slack = PLAY.slack * least + tolerance * trials["done"] / tables["n_actions"]
        return sum(1 << action for action in actions if losses[action] <= least + slack)

    def _holds(self, scene: Scene, allowed: int) -> bool:
        """Whether the line still does what it was chosen for."""
        context = self._context
        if not (self.line and allowed >> self.line[0] & 1):
            return False
        if self.wins:
            return self._always_wins(scene, PLAY.rechecks)
        if self._credit <= 0:
            return False
        for _ in range(PLAY.rechecks):
            context.go_to(scene)
            context.draw_future()
            context.play(self.line, share=PLAY.recheck_share)
            if context.outcome is Outcome.WON:
                return True
            if context.outcome is Outcome.PLAYING and context.estimate() < self._target:
                return True
        return False

    def _always_wins(self, scene: Scene, futures: int) -> bool:
        context = self._context
        for _ in range(futures):
            context.go_to(scene)
            context.draw_future()
            context.play(self.line)
            if context.outcome is not Outcome.WON:
                return False
        return True

    def _beam_size(self, scene: Scene, near: bool) -> tuple[int, int]:
        """A width and a horizon. A narrow beam that gets there sees more than a wide one cut short."""
        context, running = self._context, self._lookahead.is_running
        idle = 0 if context.analysis.survival_wins or running else self._idle
        effort = min(idle // PLAY.effort_every, PLAY.most_effort)
        width = PLAY.width << effort
        horizon = PLAY.horizon * (1 + bool(context.tables["threats"])) + PLAY.effort_every * effort
        if not self._step_cost:
            return width, horizon
        share = max((PLAY.shared_beam_share if running else PLAY.beam_share) - context.budget.spent(), 0)
        lines = share * context.budget.size / (self._step_cost * (1 + len(scene.frame.actions)))
        slowness = 1 / min(max(context.speed, PLAY.slowest), 1)
        wanted = PLAY.horizon * slowness * PLAY.danger_factor**near
        horizon = max(horizon, int(min(wanted, lines / PLAY.width)))
        width = max(width, PLAY.width * PLAY.danger_factor**near)
        return max(min(width, int(lines / horizon)), PLAY.least_width), horizon

    def _steer(self, scene: Scene, allowed: int, near: bool) -> int:
        """Choose a line by beam search, wider if every line of a narrow one loses."""
        context, b = self._context, self._beam
        survival_wins, budget = context.analysis.survival_wins, context.budget
        width, horizon = self._beam_size(scene, near)
        steps, spent = context.tables["steps"], budget.spent()
        b["first_actions"], b["risk_weight"] = (
            allowed,
            PLAY.risk_weight / (1 + self._idle / PLAY.risk_halved_after * (not survival_wins)),
        )
        if context.analysis.needs_refuge:
            b["risk_weight"] = PLAY.refuge_risk_weight
        context.draw_future()
        result, reached = DIES, 0
        while result == DIES and width <= MAX_WIDTH:
            planned = self.line[:MAX_HORIZON]
            b["width"], b["horizon"], b["n_planned"] = width, horizon, len(planned)
            b["plan"][: len(planned)] = planned
            context.go_to(scene)
            beam.set_root(context.machine, context.tables, b, self._words)
            result = SWEEPING
            for _ in context.budget.slices(PLAY.search_share):
                if (result := beam.sweep(context.machine, context.tables, b, self._words)) != SWEEPING:
                    break
            if b["depth"] > reached or result == WINS:
                self.line, reached = beam.best_line(b), b["depth"]
                if result != DIES and reached > 2 * PLAY.calm_moves:
                    self._target = b["lines"][reached, 0]["estimate"] + (
                        PLAY.survival_slack if survival_wins else 1
                    )
            width *= PLAY.widening
        if context.tables["steps"] > steps:
            self._step_cost = (budget.spent() - spent) * budget.size / (context.tables["steps"] - steps)
        if not self.line or not allowed >> self.line[0] & 1:
            self.line = [(allowed & -allowed).bit_length() - 1]
        return result
