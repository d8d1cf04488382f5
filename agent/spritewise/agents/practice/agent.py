"""The agent that learns a game's rules from copies of the state, while its real avatar keeps safe."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from typing import ParamSpec, TypeVar

import numpy as np

from spritewise.agents.base import Agent, AgentOptions, Briefing, Thought
from spritewise.agents.practice.checks import Script, is_safe, safest
from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.experiments import Experiments
from spritewise.agents.practice.explorer import Explorer
from spritewise.agents.practice.lines import Kept
from spritewise.agents.practice.scouts import Scouts, has_chance, is_off_the_grid
from spritewise.agents.practice.search import LineSearch
from spritewise.agents.rules.agent import RulesAgent, share_of
from spritewise.agents.rules.goals import Aim
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Frame, Outcome, Transition
from spritewise.frames.copies import Route
from spritewise.learning.base import TooLargeError
from spritewise.learning.rules.learner import RuleLearner

P = ParamSpec("P")
T = TypeVar("T")


class Stage(Enum):
    WAIT = "wait, and practise on copies"
    FOLLOW = "follow a line that won on copies"
    PLAN = "plan with the learned rules"
    SEARCH = "search the framework's own model"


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
        self._episodes += 1
        level = self._episodes if briefing.level is None else briefing.level
        copies.try_out([()], Budget(), Route(keep=Kept.START))
        self._scouts, self._search = Scouts(copies), LineSearch(copies, self._random)
        self._explorer = Explorer(copies, frame, self._random)
        self._experiments = Experiments(
            self._trainee, copies, frame, level, lambda: self._explorer.far_line()
        )
        self._script: Script | None = None
        self._taken: set[bytes] = {b""}
        self._failed_checks: tuple[object, int] = (None, 0)
        self._checked_plan: tuple[Action, ...] = ()
        self._waits_until = 0.0 if self._knows_a_win else math.inf
        self._stage = Stage.WAIT

        budget = share_of(budget, CONFIG.opening_share)
        self.is_searching = is_off_the_grid(copies, frame, self._random, budget)
        self._has_chance = has_chance(copies, budget)
        self._scouts.advance(frame, share_of(budget, CONFIG.scouting_share))
        self._learning(
            self._player.begin, frame, Briefing(briefing.level), share_of(budget, self._knows_a_win / 2)
        )
        self._explorer.work(share_of(budget, CONFIG.opening_exploration))
        self._take_wins(frame, budget)
        if not (self._script or self._has_chance or self._scouts.is_still):
            # A line holds only from the tick at which it starts, and that will have passed.
            self._explorer = Explorer(copies, frame, self._random, int(self._last_tick_of_waiting()))
        if not self._script:
            self._learning(self._experiments.work, budget, not self._knows_a_win)
            self._take_wins(frame, budget)

    def observe(self, transition: Transition) -> None:
        if self._script:
            self._script.note(transition.before.tick, transition.action)
        self._learning(self._player.observe, transition)

    def act(self, frame: Frame, budget: Budget) -> Action:
        self._learning_budget = replace(budget, deadline=budget.deadline - CONFIG.learning_margin)
        budget = replace(budget, deadline=budget.deadline - CONFIG.margin)
        if (action := self._follow(frame, budget)) is not None:
            return action
        if frame.tick < self._last_tick_of_waiting() or self._scouts.idling_wins:
            return self._wait(frame, budget)
        self._waits_until, self._script = 0, None
        return self._play(frame, budget)

    def thought(self) -> Thought:
        thought = Thought("") if self.is_searching else self._player.thought()
        return thought if self._stage is Stage.PLAN else thought._replace(goal=self._stage.value)

    def _learning(self, task: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T | None:
        """Do something that needs the learner, unless the game is beyond it."""
        try:
            return None if self.is_searching else task(*arguments, **named)
        except TooLargeError:
            self.is_searching = True
            return None

    @property
    def _knows_a_win(self) -> bool:
        return any(ending.win for ending in self.learner.rules.endings)

    def _last_tick_of_waiting(self) -> float:
        doom = self._scouts.doom
        if self._scouts.is_still:
            return min(self._waits_until, CONFIG.still_wait * doom)
        if doom < CONFIG.near_doom:
            most = 0 if self._has_chance else CONFIG.lively_wait * doom
        else:
            most = (
                min(CONFIG.lively_wait * doom, CONFIG.longest_lively_wait)
                if self._has_chance
                else CONFIG.clockwork_wait * doom
            )
        return min(self._waits_until, int(most))

    def _take_wins(self, frame: Frame, budget: Budget) -> None:
        """Make a script of a line that has newly won, and go on checking it."""
        explored, practised = self._explorer.win, self._experiments.winning_line
        if explored not in self._taken:
            self._experiments.demonstrate(explored)
        for line in {explored, practised} - self._taken:
            self._taken.add(line)
            if self._waits_until and not self._script:
                waited = min(frame.tick, len(line) - len(line.lstrip(bytes([Action.NIL]))))
                self._script = Script(self._copies, frame.tick, line[waited:])
        if self._script:
            self._script.check(budget)
            self._script = None if self._script.has_failed else self._script

    def _follow(self, frame: Frame, budget: Budget) -> Action | None:
        """The next move of a confirmed script, for as long as it is safe."""
        if not (self._script and self._script.is_confirmed):
            return None
        rest = self._script.rest(frame.tick)
        if rest and not self._script.has_failed and is_safe(self._copies, rest, budget):
            self._stage = Stage.FOLLOW
            return Action(rest[0])
        self._script, self._waits_until = None, 0
        return None

    def _wait(self, frame: Frame, budget: Budget) -> Action:
        self._stage, experiments = Stage.WAIT, self._experiments
        action = self._checked(frame, [Action.NIL], budget)
        self._scouts.advance(frame, share_of(budget, CONFIG.scouting_share))
        if not (self._script or self._scouts.idling_wins):
            self._practise(budget, experiment=True)
        self._take_wins(frame, budget)
        if self._script:
            return action
        if experiments.winning_line or (self.is_searching and self._explorer.win):
            self._waits_until = 0
        elif self._explorer.win and not experiments.is_demonstrating:
            encore = CONFIG.still_encore if self._scouts.is_still else CONFIG.lively_encore
            self._waits_until = min(self._waits_until, frame.tick + encore)
        return action

    def _practise(self, budget: Budget, experiment: bool) -> None:
        """The explorer comes last, as it can stop on time."""
        self._learning(self._experiments.work, self._learning_budget, experiment)
        self._learning(self.learner.fit, share_of(budget, CONFIG.fitting_share), thorough=False)
        if experiment:
            self._explorer.work(budget)

    def _play(self, frame: Frame, budget: Budget) -> Action:
        experiments, player = self._experiments, self._player
        if self.is_searching or experiments.misses > CONFIG.most_misses:
            self._stage = Stage.SEARCH
            return self._search.choose(frame, budget)
        self._stage = Stage.PLAN
        if experiments.has_a_lesson and self._scouts.is_still:
            self._practise(budget, experiment=False)
            return Action.NIL
        curious = not self._knows_a_win
        busy = curious or experiments.has_a_lesson or experiments.is_demonstrating
        allowance = share_of(budget, CONFIG.playing_share if busy else CONFIG.full_share)
        action, goal = self._learning(player.act, frame, allowance) or Action.NIL, player.goal
        if goal and goal.aim is Aim.WANDER:
            self._stage = Stage.SEARCH
            return self._search.choose(frame, budget)
        if goal and not goal.trials and not self._is_sound(frame, action, budget):
            return Action.NIL
        action = self._checked(frame, [action, *player.line], budget)
        if busy or not experiments.winning_line:
            self._practise(budget, experiment=True)
            self._take_wins(frame, budget)
        return action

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

    def _checked(self, frame: Frame, line: Sequence[int], budget: Budget) -> Action:
        """The line's first move, unless copies show another to be safer. The loss that it would meet is a lesson."""
        if is_safe(self._copies, line, budget):
            return Action(line[0])
        action = safest(self._copies, frame, Action(line[0]), share_of(budget, CONFIG.escape_share))
        if action != line[0] and not self._experiments.has_a_lesson and budget.seconds_left() > 0:
            self._experiments.set_lesson([frame, *self._copies.play(line[: CONFIG.foresight], budget)])
        return action
