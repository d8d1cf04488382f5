"""The planner alone, handed the game's true rules. It learns nothing."""

from collections.abc import Mapping, Sequence

from spritewise.agents.base import Agent, AgentOptions, Briefing, Thought
from spritewise.frames import Action, Budget, Frame, Transition
from spritewise.frames.forward import ForwardModel
from spritewise.planning import Planner
from spritewise.rules.model import Level, Rules
from spritewise.rules.simulator import SimulatedModel, Tracker, World


class OracleAgent(Agent):
    """Shows how well an agent could play if it learned the rules perfectly.

    It is given the levels too, for where their hidden sprites start. Otherwise it sees only Frames, so it
    tracks hidden values such as facings and cooldowns itself.
    """

    def __init__(
        self, options: AgentOptions, rules: Rules, levels: Mapping[int, Level] | None = None
    ) -> None:
        self._levels = levels or {}
        self._planner = Planner(options.seed)
        self._planner.set_rules(rules)
        self._world = World(rules, options.seed)
        # Following one transition now keeps the tracker's compilation out of the first move.
        self._world.start(Level(1, 1, ()))
        empty = self._world.frame()
        self._tracker = Tracker(self._world, empty)
        self._tracker.follow(Transition(empty, empty))

    @property
    def has_true_model(self) -> bool:
        return True

    def begin(self, frame: Frame, briefing: Briefing, budget: Budget) -> None:
        level = None if briefing.level is None else self._levels.get(briefing.level)
        self._tracker = Tracker(self._world, frame, level=level)
        self._planner.reset()
        self._planner.prepare(frame, self._tracker.hidden, budget)

    def observe(self, transition: Transition) -> None:
        self._tracker.follow(transition)

    def forward_model(self, frames: Sequence[Frame] = (), level: int | None = None) -> ForwardModel:
        tracker = self._tracker
        if frames:
            known = self._levels.get(level) if level is not None else None
            tracker = Tracker(World(self._world.rules), frames[0], level=known)
            for transition in map(Transition, frames, frames[1:]):
                tracker.follow(transition)
        return SimulatedModel(self._world.rules, tracker.frame, tracker.hidden)

    def thought(self) -> Thought:
        return Thought(f"win: {self._planner.status.value}", self._planner.path())

    def act(self, frame: Frame, budget: Budget) -> Action:
        return self._planner.choose(frame, self._tracker.hidden, budget)
