"""The agent that learns a game's rules and plans with them."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spritewise.agents.base import Agent, AgentOptions, Briefing, Thought
from spritewise.agents.rules.config import CONFIG, TEST, TRAINING, Weights
from spritewise.agents.rules.goals import Aim, Goal, rules_for
from spritewise.agents.rules.pursuit import Pursuit
from spritewise.agents.rules.ranking import Ranking, feared
from spritewise.agents.rules.wandering import Wanderer
from spritewise.frames import Action, Budget, Frame, Outcome, Transition
from spritewise.learning.rules.belief import Belief
from spritewise.learning.rules.learner import RuleLearner
from spritewise.planning import Headway, Planner, Status
from spritewise.rules.model import Rules
from spritewise.rules.ontology.editions import CONVENTIONS


def share_of(budget: Budget, share: float, least_seconds: float = 0) -> Budget:
    """A share of what is left."""
    if budget.steps is not None:
        return replace(budget, steps=int(budget.steps * share))
    left = min(budget.seconds_left(), CONFIG.longest_budget)
    return Budget.of_ms(1000 * max(share * left, min(least_seconds, left)))


class Level:
    """What training has shown of one level."""

    def __init__(self, first: Frame) -> None:
        self.first, self.wins = first, 0
        self.shown: Frame | None = None
        """``first`` as the game showed it."""
        self.failures: defaultdict[Goal, float] = defaultdict(float)
        self.worth = math.inf
        """The value of its best goal at the start, when that was last ranked."""

    def start(self, first: Frame, shown: Frame) -> None:
        """Where an episode has another layout, a win shows more, and what failed may now work."""
        if self.shown not in (None, shown):
            self.wins = min(self.wins, 1)
            self.failures.update({goal: count * CONFIG.carried for goal, count in self.failures.items()})
        self.first, self.shown = first, shown


class RulesAgent(Agent):
    """It pursues the goal of the highest value, be that a win, a trial or score."""

    learner: RuleLearner

    def __init__(
        self, options: AgentOptions, learner: RuleLearner | None = None, weights: Weights = TEST
    ) -> None:
        """``learner`` is one to share with another agent, and ``weights`` are those of a test."""
        self._test_weights = weights
        self.learner = learner or RuleLearner.from_sources(options.sources)
        self._planner, self._ranking, self._wanderer = (
            Planner(options.seed),
            Ranking(),
            Wanderer(options.seed),
        )
        self._levels: dict[int | None, Level] = {}
        self._unseen: set[int] = set()
        self._beliefs: object = None
        self._replanning = 0.0
        self._mechanisms: set[tuple[str, str]] = set()
        self.goal: Pursuit | None = None
        self.is_lively = False
        """Whether anything roams or is spawned, as far as it knows."""

    @property
    def plan(self) -> tuple[Action, ...]:
        """The moves after the newest one that should reach the goal."""
        return self._planner.plan if self.goal and self.goal.aim is not Aim.WANDER else ()

    @property
    def line(self) -> list[int]:
        """The moves that it means to make after the newest one, whether or not they reach the goal."""
        return self._planner.line if self.goal and self.goal.aim is not Aim.WANDER else []

    def begin(self, frame: Frame, briefing: Briefing, budget: Budget) -> None:
        self._briefing, shown = briefing, frame
        self.learner.begin(frame, briefing.level)
        frame, share = self.learner.frame, CONFIG.training_share if briefing.training else 1
        self.learner.fit(share_of(budget, share * CONFIG.learning_share))
        self._level = Level(frame)
        if briefing.training and briefing.level is not None:
            self._level = self._levels.setdefault(briefing.level, self._level)
            self._level.start(frame, shown)
        self._weights = self._weights_for(self._level) if briefing.training else self._test_weights
        self._unseen.discard(briefing.level)
        ample = briefing.frames_left is None or briefing.frames_left >= CONFIG.least_training
        self._is_glancing = briefing.may_give_up and ample and bool(self._unseen)
        self._failures = self._level.failures.copy()
        self._wanderer.note(frame, briefing.level)
        self._planned: Rules | None = None
        self._ranked: object = None
        self.goal, self._progressed, self._is_fresh, self._stuck_ticks = None, False, True, 0
        if frame.avatar is not None and not self._is_glancing:
            self._rank(self.learner.belief, frame)
            self._planner.prepare(
                frame, self.learner.hidden(), share_of(budget, self._share * share * CONFIG.opening_share)
            )

    def observe(self, transition: Transition) -> None:
        self.learner.observe(transition)
        after, aim = self.learner.frame, self.goal and self.goal.aim
        new_ground = self._wanderer.note(after, self._briefing.level)
        scored = after.score > transition.before.score and not self.learner.surprised
        new_ground &= not self._level.wins
        is_stuck = self.learner.surprised and np.array_equal(
            transition.before.sprites, transition.after.sprites
        )
        self._stuck_ticks = self._stuck_ticks + 1 if is_stuck else 0
        self._progressed = new_ground if aim is Aim.WANDER else scored and aim not in (Aim.TRY, Aim.DARE)
        if after.over:
            self._level.wins += after.outcome is Outcome.WON
            if after.outcome is Outcome.LOST or aim is not Aim.WIN:
                self._fail()

    def act(self, frame: Frame, budget: Budget) -> Action | None:
        action = self._choose(budget)
        if action is not Action.NIL or CONVENTIONS[frame.framework].waits or frame.avatar is None:
            return action
        frame, outlook = self.learner.frame, self._ranking.outlook
        outlook.look(feared(belief := self.learner.belief, self._weights), frame, self.learner.hidden())
        return next((each for each in belief.idle_actions(frame) if not outlook.is_fatal(each)), action)

    def _choose(self, budget: Budget) -> Action | None:
        reserve = min(CONFIG.replanning * self._replanning, budget.seconds_left() / 2)
        spare = replace(budget, deadline=budget.deadline - reserve)
        self.learner.fit(share_of(spare, CONFIG.learning_share), thorough=False)
        frame, belief, briefing = self.learner.frame, self.learner.belief, self._briefing
        if briefing.may_give_up and len(frame.sprites) > len(self._level.first.sprites) + CONFIG.flood:
            return None
        if briefing.may_give_up and self._stuck_ticks >= CONFIG.longest_stuck and self.learner.is_behind:
            self._fail(CONFIG.carried)
            return None  # The learner has far more time between episodes.
        if self._is_glancing and (frame.tick >= CONFIG.longest_glance or belief.has_seen_motion(frame)):
            return None
        if (action := belief.untried_action(frame, briefing.training and not self._is_glancing)) is not None:
            return action
        planned = self._planned
        if not self._rank(belief, frame):
            return None
        if self._planned is not planned and budget.seconds_left() < CONFIG.replanning * self._replanning:
            return Action.NIL  # The planner could not take the new rules in before the deadline.
        return self._pursue(belief, frame, budget)

    def _pursue(self, belief: Belief, frame: Frame, budget: Budget) -> Action:
        assert self.goal is not None
        if self.goal.aim is Aim.WANDER:
            (outlook := self._ranking.outlook).look(
                feared(belief, self._weights), frame, self.learner.hidden()
            )
            action = self._wanderer.choose(frame, belief.ways(frame), outlook.obstacles, outlook.is_fatal)
            status, headway = Status.SEARCHING, Headway.NONE
        else:
            # In a puzzle, haste may spoil the level.
            careful = not self.is_lively and (self.goal.failures > 0 or self.goal.aim in (Aim.WIN, Aim.GUESS))
            self._planner.patient = careful or not self._briefing.training
            allowance = share_of(budget, self._share, CONFIG.least_planning)
            action = self._planner.choose(frame, self.learner.hidden(), allowance)
            status, headway = self._planner.status, self._planner.headway
        if self.goal.has_failed(status, headway, self._progressed):
            # With one life, a search that is merely slow must not make way for a rash move.
            self._fail(1 if self._briefing.training or status is Status.EXHAUSTED else CONFIG.carried)
        if status is Status.EXHAUSTED:
            return Action.NIL
        if headway is Headway.ARRIVING:
            self._ranked = None
        return action

    @property
    def _share(self) -> float:
        """Of a move, for the planner. Training saves time where more search would be of little use."""
        goal, won = self.goal, any(level.wins for level in self._levels.values())
        hard = goal and goal.aim is not Aim.LAST and (goal.failures or not self.is_lively)
        pressing = hard and (not won or (goal and goal.aim is Aim.WIN))
        return 1 if pressing or not self._briefing.training else CONFIG.training_share

    def _fail(self, share: float = 1) -> None:
        for goal in self.goal.goals if self.goal else ():
            self._failures[goal] += share
            self._level.failures[goal] += share * (1 if self._is_fresh else CONFIG.carried)
        self.goal = self._ranked = None
        self._is_fresh = False

    def _rank(self, belief: Belief, frame: Frame) -> bool:
        """Choose the goal again if anything may have changed. Gives False if a new episode is worth more."""
        key = (belief.rules, belief.timeline.ever.tobytes(), frame.tick // CONFIG.rank_every)
        if key == self._ranked:
            return True
        began, self.is_lively = time.thread_time(), belief.is_lively
        if not self._mechanisms.issuperset(mechanisms := belief.mechanisms):
            self._mechanisms |= mechanisms
            for failures in (self._failures, *(level.failures for level in self._levels.values())):
                failures.update({goal: count * CONFIG.carried for goal, count in failures.items()})
        ratings = self._ranking.rate(belief, frame, self._weights, self._failures)
        # A goal that has gone was either reached, and will not be back, or has slipped out of reach.
        if self.goal and (gone := [goal for goal in self.goal.goals if goal not in ratings]):
            self.goal.goals = gone
            self._fail(self.goal.effort)
        elif self.goal and not self.goal.holds(ratings):
            self._fail(self.goal.effort)
        self._ranked = key
        if not self.goal:
            self.goal = Pursuit(ratings, self._weights, self._failures)
            if self._briefing.may_give_up and frame.tick and not self._is_glancing:
                self._appraise(belief, self._level)
                worth = max(level.worth for level in (self._level, *self._levels.values()))
                if worth > CONFIG.margin * ratings[self.goal.goals[0]].value:
                    return False
        guarded = self.goal.aim is Aim.LAST or not (self._briefing.training or belief.knows_a_win)
        losses = belief.wards if guarded and self.is_lively else ()
        rules = feared(belief, self._weights, self.goal.goals)
        if (rules := rules_for(rules, self.goal.goals, losses)) != self._planned:
            self._planned = rules
            self._planner.set_rules(rules)
            self._replanning = time.thread_time() - began
        return True

    def _weights_for(self, level: Level) -> Weights:
        """Each win of a level leaves less for another to show."""
        return TRAINING._replace(known_win=TRAINING.known_win * CONFIG.failure**level.wins)

    def _appraise(self, belief: Belief, level: Level) -> None:
        level.worth = 0
        if level.first.avatar is not None:
            ratings = self._ranking.rate(belief, level.first, self._weights_for(level), level.failures)
            level.worth = max(ratings.values()).value

    def thought(self) -> Thought:
        commentary = self.learner.commentary()
        self._beliefs = held = commentary.beliefs(self._beliefs)
        words = self.goal.words(commentary.name) if self.goal else ""
        return Thought(words, self._planner.path(), held, held.doubts)

    def choose_level(self, played: Sequence[int], levels: Sequence[int]) -> int:
        """One that it has not seen, since levels differ in their classes, or else that of the best goal."""
        belief = self.learner.belief
        self._levels = {n: level for n, level in self._levels.items() if belief.knows_classes_of(level.first)}
        self._unseen = set(levels) - self._levels.keys()
        if self._unseen:
            return min(self._unseen)
        for level in levels:
            self._appraise(belief, self._levels[level])
        return max(levels, key=lambda level: self._levels[level].worth)
