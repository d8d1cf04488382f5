"""The agent that learns a game's rules from copies of the state, while its real avatar keeps safe."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from spritewise.agents.base import Agent, AgentOptions, Briefing, Thought
from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.experiments import Experiments
from spritewise.agents.practice.search import LineSearch, Scouts, is_off_the_grid, risks
from spritewise.agents.rules.agent import RulesAgent, share_of
from spritewise.agents.rules.goals import Aim
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Frame, Outcome, Transition
from spritewise.learning.base import TooLargeError
from spritewise.learning.rules.learner import RuleLearner


class PracticeAgent(Agent):
    """It waits while it can and practises, then follows a line that won on copies, or plays as ``rules``.

    Where the rules cannot be learned it searches the framework's model instead.
    """

    advances_copies = True
    learner: RuleLearner

    def __init__(self, options: AgentOptions) -> None:
        self._player = RulesAgent(options)
        self.learner = self._player.learner
        self._trainee = RulesAgent(replace(options, seed=options.seed + 1), self.learner)
        self._random = np.random.default_rng(options.seed)
        self._episodes = 0
        self.is_searching = False
        """Whether it has given up learning in this episode."""

    @property
    def is_predicting(self) -> bool:
        return not self.is_searching

    def begin(self, frame: Frame, briefing: Briefing, budget: Budget) -> None:
        if briefing.copies is None:
            raise SpritewiseError(
                "Agent practice needs copies of the state, which only the planning track has."
            )
        self._copies = copies = briefing.copies
        self._scouts, self._search = Scouts(copies), LineSearch(copies, self._random)
        self._script: deque[Action] = deque()
        self._failed_checks: tuple[object, int] = (None, 0)
        self._checked_plan: tuple[Action, ...] = ()
        self._episodes += 1
        budget = share_of(budget, CONFIG.opening_share)
        self.is_searching = is_off_the_grid(copies, frame, self._random, budget)
        if self.is_searching:
            return
        with self._within_the_learners_limits():
            self._waiting = not self._knows_a_win
            self._scouts.advance(frame.tick, share_of(budget, CONFIG.scouting_share))
            self._player.begin(frame, Briefing(briefing.level), share_of(budget, not self._waiting))
            level = self._episodes if briefing.level is None else briefing.level
            self._experiments = Experiments(self._trainee, copies, frame, level)
            self._experiments.work(budget, self._waiting)

    def observe(self, transition: Transition) -> None:
        if self._script and self._script.popleft() is not transition.action:
            self._script.clear()
        if not self.is_searching:
            with self._within_the_learners_limits():
                self._player.observe(transition)

    def act(self, frame: Frame, budget: Budget) -> Action:
        thinking = replace(budget, deadline=budget.deadline - CONFIG.margin)
        if not self.is_searching:
            with self._within_the_learners_limits():
                action = self._choose(frame, thinking)
                self.is_searching = self._experiments.misses > CONFIG.most_misses
                return self._safest(frame, action, share_of(budget, 0.5))
        return self._search.choose(frame, thinking)

    def thought(self) -> Thought:
        if self.is_searching:
            return Thought("search the framework's own model")
        thought = self._player.thought()
        waiting = "wait, and practise on copies" if self._waiting else thought.goal
        return thought._replace(goal="follow a line that won on copies" if self._script else waiting)

    @contextmanager
    def _within_the_learners_limits(self) -> Iterator[None]:
        try:
            yield
        except TooLargeError:
            self.is_searching = True

    @property
    def _knows_a_win(self) -> bool:
        return any(ending.win for ending in self.learner.rules.endings)

    def _choose(self, frame: Frame, budget: Budget) -> Action:
        experiments = self._experiments
        if self._waiting:
            self._scouts.advance(frame.tick, share_of(budget, CONFIG.scouting_share))
            if experiments.winning_line and self._wins(experiments.winning_line, budget):
                self._script = deque(experiments.winning_line)
            self._waiting = not experiments.winning_line and frame.tick < self._last_tick_of_waiting()
        if self._script:
            return self._script[0]
        if (
            self._waiting
            or self._scouts.idling_wins
            or (experiments.has_a_lesson and not self._player.is_lively)
        ):
            experiments.work(budget, self._waiting and not self._scouts.idling_wins)
            return Action.NIL
        if experiments.has_a_lesson or not self._knows_a_win:
            experiments.work(share_of(budget, CONFIG.experiment_share), not self._knows_a_win)
        action, goal = self._player.act(frame, budget) or Action.NIL, self._player.goal
        if goal and goal.aim is Aim.WANDER:
            return self._search.choose(frame, budget)
        return action if not goal or goal.trials or self._is_sound(frame, action, budget) else Action.NIL

    def _last_tick_of_waiting(self) -> float:
        if self._trainee.is_lively:
            return min(CONFIG.lively_wait * self._scouts.doom, CONFIG.longest_lively_wait)
        return CONFIG.still_wait * self._scouts.doom

    def _wins(self, line: list[Action], budget: Budget) -> bool:
        results = self._copies.try_out([line] * CONFIG.confirmations, budget)
        ended = [
            each.outcome for each in results if each.outcome is not Outcome.PLAYING or each.steps == len(line)
        ]
        return set(ended) == {Outcome.WON}

    def _is_sound(self, frame: Frame, action: Action, budget: Budget) -> bool:
        """Check a new plan of a puzzle on a copy. One that does not win there becomes the lesson."""
        plan, last = (action, *self._player.plan), self._checked_plan
        self._checked_plan, (rules, failures) = plan, self._failed_checks
        failures *= rules is self.learner.rules
        new = plan != last[1:] and len(plan) >= CONFIG.shortest_checked_plan
        if not new or self._player.is_lively or failures >= CONFIG.vain_checks:
            return True
        frames = self._copies.play(plan, budget)
        if not frames or frames[-1].outcome is Outcome.WON:
            return True
        # A check that was cut short has shown nothing.
        if len(frames) < len(plan) and not frames[-1].over:
            return True
        self._experiments.set_lesson([frame, *frames])
        self._failed_checks, self._checked_plan = (self.learner.rules, failures + 1), ()
        return False

    def _safest(self, frame: Frame, action: Action, budget: Budget) -> Action:
        """The move, unless copies show another to be safer. A death that it would have met is a lesson."""
        risk = risks(self._copies, frame, [action], budget)[action]
        if not risk:
            return action
        others = [each for each in (Action.NIL, *frame.actions) if each is not action]
        found = {action: risk} | risks(self._copies, frame, others, budget)
        safest = min(found, key=found.__getitem__)
        if safest is not action and not self._experiments.has_a_lesson:
            self._experiments.set_lesson([frame, *self._copies.play([action] * 3, budget)])
        return safest
