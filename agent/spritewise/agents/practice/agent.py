"""Agent ``rules``, training on copies of the state while its real avatar keeps safe."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum

import numpy as np

from spritewise.agents.base import Agent, AgentOptions, Briefing, Thought
from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.experiments import Experiments
from spritewise.agents.practice.explorer import Explorer
from spritewise.agents.practice.lines import Kept
from spritewise.agents.practice.scouts import Scouts, is_off_the_grid
from spritewise.agents.practice.script import PlanCheck, Script
from spritewise.agents.practice.search import LineSearch
from spritewise.agents.rules.agent import RulesAgent, share_of
from spritewise.agents.rules.config import TEST
from spritewise.agents.rules.goals import Aim, Goal
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Frame, Transition
from spritewise.frames.copies import Route
from spritewise.learning.base import TooLargeError
from spritewise.learning.rules.learner import RuleLearner


class Stage(Enum):
    WAIT = "wait, and practise on copies"
    FOLLOW = "follow a line that won on copies"
    PLAN = "plan with the learned rules"
    SEARCH = "search the framework's own model"


class PracticeAgent(Agent):
    """Each move is made in one ``Stage``, and the time that it leaves goes on practice."""

    advances_copies = True
    learner: RuleLearner

    def __init__(self, options: AgentOptions) -> None:
        # What can be tried on a copy is not worth a real move.
        self._player = RulesAgent(options, weights=TEST._replace(news=0))
        self.learner = self._player.learner
        self._trainee = RulesAgent(replace(options, seed=options.seed + 1), self.learner)
        self._random = np.random.default_rng(options.seed)
        self._episodes = 0
        self.is_searching = False
        """Whether the game is beyond the learner."""

    @property
    def is_predicting(self) -> bool:
        return not self.is_searching

    def begin(self, frame: Frame, briefing: Briefing, budget: Budget) -> None:
        if briefing.copies is None:
            raise SpritewiseError(
                "Agent practice needs copies of the state, which only the planning track has."
            )
        self._copies, self._first = (copies := briefing.copies), frame
        self._episodes += 1
        level = self._episodes if briefing.level is None else briefing.level
        copies.try_out([()], Budget(), Route(keep=Kept.START))
        self._scouts, self._search = Scouts(copies), LineSearch(copies, self._random)
        self._explorer, self._plan_check = Explorer(copies, frame, self._random), PlanCheck(copies)
        self._experiments = Experiments(self._trainee, copies, frame, level, self._explorer.far_line)
        self._script: Script | None = None
        self._taken: set[bytes] = {b""}
        knows_a_win = self.learner.belief.knows_a_win
        self.stage, self._waits_until = Stage.WAIT, 0.0 if knows_a_win else math.inf

        budget = share_of(budget, CONFIG.large_share)
        self.is_searching = is_off_the_grid(copies, frame, self._random, budget)
        self._scouts.advance(frame, share_of(budget, CONFIG.scouting_share))
        self._scouts.look_for_chance(share_of(budget, CONFIG.scouting_share))
        if not self.is_searching:
            with self._learning():
                opening = share_of(budget, CONFIG.even_share * knows_a_win)
                self._player.begin(frame, Briefing(briefing.level), opening)
        # Most first wins that the explorer finds at all, it finds at once.
        self._explorer.work(share_of(budget, CONFIG.even_share if self._scouts.patience else 0))
        self._take_wins(frame, budget)
        if not knows_a_win:
            self._practise(frame, budget)

    def observe(self, transition: Transition) -> None:
        if self._script:
            self._script.note(transition.before.tick, transition.action)
        if not self.is_searching:
            with self._learning():
                self._player.observe(transition)

    def act(self, frame: Frame, budget: Budget) -> Action:
        budget = replace(budget, deadline=budget.deadline - CONFIG.margin)
        self.stage, line = self._choose(frame, budget)
        if self.stage is Stage.FOLLOW:
            return Action(line[0])
        if self.stage is Stage.SEARCH:
            share = CONFIG.even_share if self._is_practising else 1
            action = self._search.choose(frame, share_of(budget, share))
        else:
            action = self._checked(frame, line, budget)
        self._practise(frame, budget)
        return action

    def thought(self) -> Thought:
        thought = Thought("") if self.is_searching else self._player.thought()
        return thought if self.stage is Stage.PLAN else thought._replace(goal=self.stage.value, path=())

    def _choose(self, frame: Frame, budget: Budget) -> tuple[Stage, Sequence[int]]:
        """The first stage that applies, with its line."""
        if self._script and self._script.is_confirmed:
            if (rest := self._script.rest(frame.tick)) and self._search.is_safe(rest, budget):
                return Stage.FOLLOW, rest
            self._waits_until = 0
        if frame.tick < min(self._waits_until, self._scouts.patience) or self._scouts.idling_wins:
            return Stage.WAIT, [Action.NIL]
        self._waits_until, self._script = 0, None
        if self._experiments.has_a_lesson and self._scouts.is_still and not self.is_searching:
            return Stage.WAIT, [Action.NIL]
        if not self.is_searching and self._experiments.misses <= CONFIG.most_misses:
            with self._learning():
                if line := self._plan(frame, budget):
                    return Stage.PLAN, line
        return Stage.SEARCH, []

    def _plan(self, frame: Frame, budget: Budget) -> Sequence[int]:
        """Nothing if the rules offer no goal. A plan that fails on a copy is a lesson, and waits for it."""
        player = self._player
        is_urgent = self._is_practising and not self.learner.belief.knows_a_win
        action = player.act(frame, share_of(budget, CONFIG.even_share if is_urgent else CONFIG.large_share))
        if action is None or (player.goal and player.goal.goals[0] in (Goal(Aim.WANDER), Goal(Aim.LAST))):
            return []
        means_to_win = player.goal and player.goal.aim in (Aim.WIN, Aim.GUESS) and not player.is_lively
        plan = (action, *player.plan) if means_to_win else ()
        if frames := self._plan_check.refutation(plan, self.learner.rules, budget):
            self._experiments.set_lesson([frame, *frames])
            return [Action.NIL]
        return [action, *player.line]

    def _checked(self, frame: Frame, line: Sequence[int], budget: Budget) -> Action:
        """The line's first move, unless copies show another to be safer. Its loss is then a lesson."""
        if self._search.is_safe(line, budget):
            return Action(line[0])
        action = self._search.escape(frame, Action(line[0]), share_of(budget, CONFIG.large_share))
        if action != line[0] and not self._experiments.has_a_lesson and budget.seconds_left() > 0:
            self._experiments.set_lesson([frame, *self._copies.play(line[: CONFIG.foresight], budget)])
        return action

    @property
    def _is_practising(self) -> bool:
        return not (self.is_searching or self._experiments.is_done)

    def _practise(self, frame: Frame, budget: Budget) -> None:
        scouts, experiments = self._scouts, self._experiments
        if self._waits_until or scouts.idling_wins:
            scouts.advance(frame, share_of(budget, CONFIG.scouting_share))
            # Where things move by themselves, a line is sure to hold only from its own first tick.
            start = 0 if scouts.is_still or scouts.has_chance else scouts.patience
            if start != self._explorer.wait and not (self._explorer.win or self._explorer.has_stalled):
                self._explorer = Explorer(self._copies, self._first, self._random, start)
                experiments.starts = self._explorer.far_line
        if not (self._script or scouts.idling_wins):
            if not self.is_searching:
                with self._learning():
                    experiments.work(budget)
            if not experiments.winning_line:  # The end of a move goes to work that can stop on time.
                self._explorer.work(budget)
        self._take_wins(frame, budget)
        if not self._script and (experiments.winning_line or (self.is_searching and self._explorer.win)):
            self._waits_until = 0
        elif not self._script and self._explorer.win and not experiments.is_demonstrating:
            encore = CONFIG.near_doom if scouts.is_still else CONFIG.encore
            self._waits_until = min(self._waits_until, frame.tick + encore)

    def _take_wins(self, frame: Frame, budget: Budget) -> None:
        """Make a script of a line that has newly won, and go on checking it."""
        explored, practised = self._explorer.win, self._experiments.winning_line
        if explored not in self._taken:
            self._experiments.demonstrate(explored)
        for line in sorted({explored, practised} - self._taken, key=len):
            self._taken.add(line)
            if (self._waits_until or not frame.tick) and not self._script:
                self._script = Script(self._copies, line, frame.tick, self._scouts.is_still)
        if self._script:
            self._script.check(budget)
            self._script = None if self._script.has_failed else self._script

    @contextmanager
    def _learning(self) -> Iterator[None]:
        try:
            yield
        except TooLargeError:
            self.is_searching = True
