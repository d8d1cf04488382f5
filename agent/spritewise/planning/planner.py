"""The planner that agents use."""

from enum import Enum

from spritewise.frames import Action, Budget, Frame
from spritewise.planning.config import PLAY
from spritewise.planning.context import EMPTY_GAME, Context, Scene, empty_scene
from spritewise.planning.search.best_first import Search
from spritewise.planning.strategies.deterministic import DeterministicStrategy, Status
from spritewise.planning.strategies.stochastic import StochasticStrategy
from spritewise.rules.model import Rules
from spritewise.rules.simulator import Hidden
from spritewise.rules.simulator.compiled import NONE

__all__ = ["Headway", "Planner", "Status"]


class Headway(Enum):
    BARRED = "no path to a win is in sight"
    NONE = "no nearer"
    NEARER = "on a plan that wins, or nearer to a win than ever under these rules"
    ARRIVING = "the move should win"


class Planner:
    """Chooses moves under some rules, carrying its search and its plan from one move to the next.

    The constructor compiles or loads all kernels. Call ``set_rules`` before the first move.
    """

    def __init__(self, seed: int = 0) -> None:
        self.patient = True
        """Whether it may stand still while it searches. If not, it follows its best line so far."""
        self._context = Context(EMPTY_GAME, seed)
        self._search = Search(self._context)
        self._stochastic = StochasticStrategy(self._context, self._search)
        self._warm_up()

    def set_rules(self, rules: Rules) -> None:
        """Plan under other rules from now on. The plan and the search are dropped."""
        self._context.world.set_rules(rules)
        self.reset()

    def reset(self) -> None:
        """Forget the episode."""
        self._context.forget()
        self._stochastic.reset()
        self._deterministic = DeterministicStrategy(self._context, self._search)
        self._driver: DeterministicStrategy | StochasticStrategy = self._deterministic
        self._expected: tuple[int, int] | None = None
        self._chosen: tuple[Scene, Action] | None = None
        self._has_chance = False
        self._surprises = 0.0
        self._retry = 0  # the tick at which the deterministic strategy may search again

    @property
    def status(self) -> Status:
        if self._driver is self._deterministic:
            return self._deterministic.status
        return Status.FOLLOWING if self._stochastic.wins else Status.SEARCHING

    @property
    def headway(self) -> Headway:
        """How the newest move stands towards a win."""
        stochastic = self._driver is self._stochastic
        if self.status is Status.FOLLOWING:
            return Headway.NEARER if self._driver.line else Headway.ARRIVING
        if stochastic and self._stochastic.barred:
            return Headway.BARRED
        return Headway.NEARER if stochastic and self._stochastic.advanced else Headway.NONE

    @property
    def line(self) -> list[int]:
        """The moves left in its best line, which need not win."""
        return list(self._driver.line)

    @property
    def plan(self) -> tuple[Action, ...]:
        """The moves left in the plan that wins; none unless the status is FOLLOWING."""
        return tuple(map(Action, self._driver.line)) if self.status is Status.FOLLOWING else ()

    @property
    def plan_length(self) -> int:
        return len(self.plan)

    def path(self) -> list[tuple[int, int]]:
        """Where the newest move and its line take the avatar, in pixels. Only the start, in a crowd."""
        if self._chosen is None:
            return []
        (scene, action), self._chosen = self._chosen, None
        # A search that runs on from an earlier move leaves its own scene in the context.
        self._context.go_to(scene)
        return self._context.places_along([action, *self._driver.line])

    def prepare(self, frame: Frame, hidden: Hidden, budget: Budget) -> None:
        """Think about a frame without moving, as in the time before an episode's first move."""
        if self._think(Scene(frame, hidden), budget, patient=True):
            self._context.go_to(Scene(frame, hidden))
            self._expected = frame.tick, self._context.key()

    def choose(self, frame: Frame, hidden: Hidden, budget: Budget) -> Action:
        """The move to make in a frame whose hidden values are as in ``Tracker.hidden``.

        It answers with three tenths of the time to spare, and at once while a plan holds.
        """
        scene, context = Scene(frame, hidden), self._context
        if not self._think(scene, budget, self.patient and bool(context.machine["waits"])):
            return Action.NIL
        line = self._driver.line
        action = Action(line.pop(0)) if line else Action.NIL
        action = action if action in frame.actions else Action.NIL
        self._chosen = scene, action
        if not self._has_chance:
            context.go_to(scene)
            context.play_few([action])
            self._expected = frame.tick + 1, context.key()
        return action

    def _think(self, scene: Scene, budget: Budget, patient: bool) -> bool:
        """Bring the driver's line up to date. Gives False if there is no avatar to move."""
        context = self._context
        context.begin_move(scene, budget)
        if scene.frame.over or context.machine["avatar"] == NONE:
            return False
        self._has_chance = self._has_chance or context.analysis.survival_wins
        if not self._has_chance:
            draws = context.machine["draws"]
            surprised = self._expected not in (None, (scene.frame.tick, context.key()))
            self._surprises = self._surprises * PLAY.surprise_decay + surprised
            if surprised or self._driver is not self._deterministic:
                self._deterministic.recover(scene)
            # A long search is useless under rules that keep mispredicting.
            trusted = self._surprises < PLAY.most_surprises or self._deterministic.status is Status.FOLLOWING
            trusted = trusted and scene.frame.tick >= self._retry
            if trusted and self._driver is self._stochastic:
                self._stochastic.yield_search()
            solving = trusted and self._deterministic.think(scene, patient)
            if trusted and not solving:
                self._retry = scene.frame.tick + PLAY.retry_after
            self._has_chance = context.machine["draws"] != draws
            if solving and not self._has_chance:
                self._driver, self._stochastic.line, self._stochastic.wins = self._deterministic, [], False
                return True
        self._driver = self._stochastic
        self._stochastic.think(scene, patient)
        return True

    def _warm_up(self) -> None:
        scene = empty_scene(self._context.world)
        for has_chance in (False, True):
            self.reset()
            self._has_chance = has_chance
            self.choose(scene.frame, scene.hidden, Budget(steps=1000))
            self.path()
        self._stochastic.warm_up()
        self.reset()
