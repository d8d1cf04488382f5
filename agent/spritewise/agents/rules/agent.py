"""The agent that learns a game's rules and plans with them."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spritewise.agents.base import Agent, AgentOptions, Briefing, Thought
from spritewise.agents.rules.candidates import open_goals
from spritewise.agents.rules.config import CONFIG
from spritewise.agents.rules.exploration import Survey, Wanderer
from spritewise.agents.rules.goal_rules import rules_for
from spritewise.agents.rules.goals import Aim, Goal
from spritewise.agents.rules.records import Records
from spritewise.agents.rules.scheduler import GoalScheduler
from spritewise.agents.rules.situation import Situation
from spritewise.agents.rules.thoughts import Beliefs, goal_words
from spritewise.frames import Action, Budget, Category, Frame, Outcome, Transition
from spritewise.frames.frame import CATEGORY, CLASS
from spritewise.learning.rules.behaviours.infer import count_trials
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.rules.priors import read_priors
from spritewise.planning import Headway, Planner, Status
from spritewise.rules.model import Rules


def share_of(budget: Budget, share: float, least_seconds: float = 0) -> Budget:
    """A share of what is left."""
    if budget.steps is not None:
        return replace(budget, steps=int(budget.steps * share))
    left = min(budget.seconds_left(), CONFIG.longest_budget)
    return Budget.of_ms(1000 * max(share * left, min(least_seconds, left)))


class RulesAgent(Agent):
    """In training it goes for what it does not know. In a test it does so only when no known way wins."""

    learner: RuleLearner

    def __init__(self, options: AgentOptions, learner: RuleLearner | None = None) -> None:
        """``learner`` is one to share with another agent."""
        self.learner = learner or RuleLearner(read_priors(options.sources))
        self._planner = Planner(options.seed)
        self._wanderer = Wanderer(options.seed)
        self._survey = Survey()
        self._briefing = Briefing()
        self._scheduler = GoalScheduler(False, Counter())
        self._beliefs = Beliefs(self.learner.rules, (), {})
        self._planned: Rules | None = None
        self._seen: object = None
        self._trials = self._replanning = 0.0
        self._scarcest: dict[int, int] = {}
        self._gained = self._discovered = self._lively = False
        self._known: object = None
        self._dull = self._most_sprites = 0
        self._obstacles: list[int] = []
        # By level.
        self._failures: dict[int | None, Counter[object]] = {}
        self._records: dict[int | None, Records] = {}
        self._effort: Counter[int | None] = Counter()
        self._wins: Counter[int | None] = Counter()
        self._episodes: Counter[int | None] = Counter()

    @property
    def goal(self) -> Goal | None:
        return self._scheduler.goal

    @property
    def plan(self) -> tuple[Action, ...]:
        """The moves after the newest one that should reach the goal."""
        return self._planner.plan if self.goal and self.goal.aim is not Aim.WANDER else ()

    @property
    def line(self) -> list[int]:
        """The moves that it means to make after the newest one, whether or not they reach the goal."""
        return self._planner.line if self.goal and self.goal.aim is not Aim.WANDER else []

    @property
    def is_lively(self) -> bool:
        """Whether anything roams or is spawned, as far as it knows."""
        return self._lively

    def begin(self, frame: Frame, briefing: Briefing, budget: Budget) -> None:
        self._briefing, self._most_sprites = briefing, len(frame.sprites) + CONFIG.flood
        self._survey.begin(briefing)
        self.learner.begin(frame, briefing.level)
        frame = self.learner.frame
        self.learner.fit(
            share_of(budget, CONFIG.training_review_share if briefing.training else CONFIG.learning_share)
        )
        self._episodes[briefing.level] += briefing.training
        boldness = (
            min(1 + CONFIG.boldness_an_episode * (self._episodes[briefing.level] - 1), CONFIG.most_boldness)
            if briefing.training
            else 1
        )
        if briefing.level is None:  # It may be another level than the last.
            self._failures[None], self._records[None] = Counter(), Records(frame)
        self._records.setdefault(briefing.level, Records(frame))
        self._wanderer.note(frame, briefing.level)
        self._scheduler = GoalScheduler(
            briefing.training, self._failures.setdefault(briefing.level, Counter()), boldness
        )
        self._seen = self._planned = None
        self._scarcest = {}
        self._look_around(frame)
        if not self._is_idle():
            share = CONFIG.prepare_share if self._needs_all_the_time() else CONFIG.training_prepare_share
            self._planner.prepare(frame, self.learner.hidden(), share_of(budget, share))

    def observe(self, transition: Transition) -> None:
        self.learner.observe(transition)
        before, after, level = transition.before, self.learner.frame, self._briefing.level
        self._gained |= after.score > before.score
        goal = self._scheduler.goal
        record, new_ground = self._records[level].note(after), self._wanderer.note(after, level)
        if goal is not None and goal.aim is Aim.SURPASS:
            self._gained, self._seen = record, None if record else self._seen
        elif goal is not None and goal.aim is Aim.WANDER:
            self._gained |= new_ground and not self._wins.total()
        elif goal is not None and goal.aim is not Aim.SURVIVE:
            counts = np.bincount(after.sprites[:, CLASS], minlength=len(self.learner.rules.classes)).tolist()
            self._gained |= any(count < self._scarcest.get(kind, 0) for kind, count in enumerate(counts))
            self._scarcest = {k: min(count, self._scarcest.get(k, count)) for k, count in enumerate(counts)}
        if self._briefing.training:
            known = (self.learner.clauses, self.learner.rules.endings)
            self._known, self._dull = known, self._dull + 1 if known == self._known else 0
            self._effort[level] += 1
            self._wins[level] += after.outcome is Outcome.WON
            planned = after.outcome is Outcome.LOST and self._planner.status is Status.FOLLOWING
            if planned and self._trials == count_trials(self.learner.tallies):
                self._scheduler.blame()

    def act(self, frame: Frame, budget: Budget) -> Action | None:
        reserve = min(CONFIG.replanning * self._replanning, budget.seconds_left() / 2)
        spare = replace(budget, deadline=budget.deadline - reserve)
        self.learner.fit(share_of(spare, CONFIG.learning_share), thorough=False)
        frame = self.learner.frame
        if self._briefing.may_give_up and len(frame.sprites) > self._most_sprites:
            return None
        if self._survey.has_seen_enough(self.learner.tallies, frame):
            self._episodes[self._briefing.level] -= 1
            return None
        if (action := self._untried_action(frame)) is not None:
            return action
        if self._survey.is_too_soon_to_move(self.learner.tallies, frame):
            return Action.NIL
        planned = self._planned
        self._look_around(frame)
        if self._planned is not planned and budget.seconds_left() < CONFIG.replanning * self._replanning:
            return Action.NIL  # The planner could not take the new rules in before the deadline.
        if self._is_idle():
            return Action.NIL
        spoiled = self._scheduler.is_stale and not self._lively and frame.tick >= CONFIG.unspoiled
        if self._briefing.may_give_up and (self._scheduler.is_spent or spoiled):
            return None
        assert self._scheduler.goal is not None
        aim = self._scheduler.goal.aim
        if aim is Aim.WANDER:
            action = self._wanderer.choose(frame, self._obstacles, self._is_fatal)
            status, headway = Status.SEARCHING, Headway.NONE
        else:
            self._planner.patient = self._is_in_earnest()
            share = (
                1 if self._needs_all_the_time() else CONFIG.planning_shares.get(aim, CONFIG.planning_share)
            )
            allowance = share_of(budget, share, CONFIG.least_planning)
            action = self._planner.choose(frame, self.learner.hidden(), allowance)
            status, headway = self._planner.status, self._planner.headway
        if self._scheduler.review(status, headway, self._gained, self._discovered, self.learner.surprised):
            self._seen = None
        self._gained = self._discovered = False
        return action

    def thought(self) -> Thought:
        rules, goal = self.learner.rules, self._scheduler.goal
        held = self.learner.commentary().beliefs(self._beliefs.sentences)
        if held is not self._beliefs.sentences:
            self._beliefs = Beliefs(rules, held, self.learner.in_game)
        words = goal_words(goal, rules, self._beliefs.in_game) if goal else ""
        return Thought(words, self._planner.path(), held, held.doubts)

    def choose_level(self, played: Sequence[int], levels: Sequence[int]) -> int:
        """The level that has had least attention, a win counting as a good deal."""
        if (level := self._survey.next_level(levels)) is not None:
            return level
        return min(
            levels,
            key=lambda n: (
                self._effort[n]
                + CONFIG.win_effort * self._wins[n]
                + CONFIG.episode_effort * self._episodes[n]
            ),
        )

    def _is_in_earnest(self) -> bool:
        """Whether the planner may stand and think. In a puzzle, haste may spoil a first win."""
        aim = self._scheduler.goal and self._scheduler.goal.aim
        return not self._briefing.training or aim is Aim.INSIST or (aim is Aim.CLEAR and not self._lively)

    def _needs_all_the_time(self) -> bool:
        """Training saves time where it can, but not in a puzzle that has yet to be won."""
        return self._is_in_earnest() or not (self._lively or self._wins.total())

    def _is_idle(self) -> bool:
        """Whether training has no more to teach. Standing by then costs nothing, and may show a timeout."""
        if not self._briefing.training or not self._wins.total() or (self.goal and self.goal.trials):
            return False
        return self._wins[self._briefing.level] >= CONFIG.wins_to_master or self._dull > CONFIG.dull_after

    def _is_fatal(self, action: Action) -> bool:
        frame = self.learner.shown
        fate = self.learner.predict(frame, action)
        survivors = np.concatenate([frame.sprites[fate.alive, CATEGORY], fate.births[:, CATEGORY - CLASS]])
        return Category.AVATAR not in survivors

    def _untried_action(self, frame: Frame) -> Action | None:
        """Try USE until it has fired something: twice in each form, and again with each new stock.

        In training, then try it with a shot still about, since the rules allow only one until they see two.
        A form that has a facing also pauses after a step, to see whether it goes on by itself.
        """
        tallies, avatar = self.learner.tallies, frame.avatar
        if avatar is None:
            return Action.NIL
        form = int(avatar[CLASS])
        undecided = frame.facing != (0, 0) and not (tallies.drifts.of(form) or tallies.rests.of(form))
        if (
            undecided
            and frame.last_action.step == frame.facing
            and 0 < tallies.obeys.total(form) <= CONFIG.pauses
        ):
            return Action.NIL
        uses = tallies.uses.total(form)
        if tallies.fires.of(form):
            at_leisure = self._briefing.training and not self._survey.glancing
            due = (
                at_leisure
                and not tallies.uses_again.of(form)
                and tallies.fires.total(form) < CONFIG.shots_for_overlap
                and uses < CONFIG.uses_for_overlap
            )
        else:
            misfires = tallies.misfires_with.of(form)
            news = any((kind, held) not in misfires for kind, held in frame.resources.items())
            due = uses < CONFIG.first_uses or (news and uses < CONFIG.most_uses)
        return Action.USE if due and Action.USE in frame.actions else None

    def _look_around(self, frame: Frame) -> None:
        """Choose the goal again if anything that it depends on may have changed."""
        learner = self.learner
        seen = (learner.rules, count_trials(learner.tallies), frame.tick // CONFIG.look_around_every)
        if seen == self._seen:
            return
        began, now = time.thread_time(), Situation(learner, frame, self._briefing.training)
        if self._seen is not None and self._trials != seen[1]:
            self._scheduler.reopen()
            self._discovered = True
        self._seen, self._trials, self._lively = seen, seen[1], now.is_lively
        goal = self._scheduler.pick(open_goals(now, self._records[self._briefing.level]))
        self._obstacles = now.obstacles if goal.aim is Aim.WANDER else []
        if (rules := rules_for(now, goal)) != self._planned:
            self._planned = rules
            self._planner.set_rules(rules)
            self._replanning = time.thread_time() - began
