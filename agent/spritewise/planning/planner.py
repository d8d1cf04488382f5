"""The planner that agents use."""

from enum import Enum

from spritewise.frames import Action, Budget, Frame
from spritewise.planning.context import Bench, Scene
from spritewise.planning.search.best_first import Search
from spritewise.planning.strategies.deterministic import Solver, Status
from spritewise.planning.strategies.refuge import Refuge
from spritewise.planning.strategies.stochastic import Pilot
from spritewise.rules.model import Level, Rules, SpriteClass
from spritewise.rules.ontology import Avatar, Behaviour
from spritewise.rules.simulator import Hidden
from spritewise.rules.simulator.compiled import NONE

__all__ = ["Headway", "Planner", "Status"]

_EMPTY_GAME = Rules((SpriteClass("wall", Behaviour.IMMOVABLE), SpriteClass("avatar", Avatar.MOVING)))
_MOST_DOUBT = 3.0
_DOUBT_KEPT = 0.9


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
        self._bench = Bench(_EMPTY_GAME, seed)
        self._search = Search(self._bench)
        self._pilot = Pilot(self._bench, self._search)
        self._warm_up()

    def set_rules(self, rules: Rules) -> None:
        """Plan under other rules from now on. The plan and the search are dropped."""
        self._bench.world.set_rules(rules)
        self.reset()

    def reset(self) -> None:
        """Forget the episode."""
        self._bench.forget()
        self._pilot.reset()
        self._solver = Solver(self._bench, self._search)
        self._driver: Solver | Pilot = self._solver
        self._expected: tuple[int, int] | None = None
        self._chancy = False
        self._doubt = 0.0

    @property
    def status(self) -> Status:
        if self._driver is self._solver:
            return self._solver.status
        return Status.FOLLOWING if self._pilot.wins else Status.SEARCHING

    @property
    def headway(self) -> Headway:
        """How the newest move stands towards a win."""
        piloting = self._driver is self._pilot
        if self.status is Status.FOLLOWING:
            return Headway.NEARER if self._driver.line else Headway.ARRIVING
        if piloting and self._pilot.barred:
            return Headway.BARRED
        return Headway.NEARER if piloting and self._pilot.advanced else Headway.NONE

    @property
    def plan_length(self) -> int:
        """The moves left in the plan that wins; 0 unless the status is FOLLOWING."""
        return len(self._driver.line) if self.status is Status.FOLLOWING else 0

    def prepare(self, frame: Frame, hidden: Hidden, budget: Budget) -> None:
        """Think about a frame without moving, as in the time before an episode's first move."""
        if self._think(Scene(frame, hidden), budget, patient=True):
            self._bench.go_to(Scene(frame, hidden))
            self._expected = frame.tick, self._bench.key()

    def choose(self, frame: Frame, hidden: Hidden, budget: Budget) -> Action:
        """The move to make in a frame whose hidden values are as in ``Tracker.hidden``.

        It answers with three tenths of the time to spare, and at once while a plan holds.
        """
        scene, bench = Scene(frame, hidden), self._bench
        if not self._think(scene, budget, self.patient):
            return Action.NIL
        line = self._driver.line
        action = Action(line.pop(0)) if line else Action.NIL
        action = action if action in frame.actions else Action.NIL
        if not self._chancy:
            bench.go_to(scene)
            bench.play_few([action])
            self._expected = frame.tick + 1, bench.key()
        return action

    def _think(self, scene: Scene, budget: Budget, patient: bool) -> bool:
        """Bring the driver's line up to date. Gives False if there is no avatar to move."""
        bench = self._bench
        bench.begin_move(scene, budget)
        if scene.frame.over or bench.machine["avatar"] == NONE:
            return False
        self._chancy = self._chancy or bench.analysis.outlasts
        if not self._chancy:
            draws = bench.machine["draws"]
            surprised = self._expected not in (None, (scene.frame.tick, bench.key()))
            self._doubt = self._doubt * _DOUBT_KEPT + surprised
            if surprised or self._driver is not self._solver:
                self._solver.recover(scene)
            # Rules that keep being wrong are no better for a long search than dice.
            trusted = self._doubt < _MOST_DOUBT or self._solver.status is Status.FOLLOWING
            if trusted and self._driver is self._pilot:
                self._pilot.yield_search()
            solving = trusted and self._solver.think(scene, patient)
            self._chancy = bench.machine["draws"] != draws
            if solving and not self._chancy:
                self._driver, self._pilot.line, self._pilot.wins = self._solver, [], False
                return True
        if self._driver is self._solver:
            self._driver = self._pilot
        self._pilot.think(scene, patient)
        return True

    def _warm_up(self) -> None:
        world = self._bench.world
        world.start(Level(3, 1, ((1, 0, 0),)))
        frame = world.frame()
        hidden = world.starting_hidden(frame)
        for chancy in (False, True):
            self.reset()
            self._chancy = chancy
            self.choose(frame, hidden, Budget(steps=1000))
        self._bench.begin_move(scene := Scene(frame, hidden), Budget(steps=1000))
        Refuge(self._bench).seek(scene)
        self.reset()
