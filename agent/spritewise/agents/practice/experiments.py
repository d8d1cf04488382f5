"""Training on copies of the level, a few frames in each move. Dying there is free."""

import time
from collections import deque
from collections.abc import Sequence

import numpy as np

from spritewise.agents.base import Briefing
from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.search import EXPERIMENT, START
from spritewise.agents.rules.agent import RulesAgent
from spritewise.frames import Action, Budget, Category, Frame, Outcome, Transition
from spritewise.frames.copies import Copies
from spritewise.frames.frame import CATEGORY
from spritewise.learning.rules.learner import Bookmark


class Experiments:
    """``trainee`` shares the real player's learner, which is left at the real frame after each call."""

    def __init__(self, trainee: RulesAgent, copies: Copies, first: Frame, level: int) -> None:
        self._trainee, self._learner, self._copies = trainee, trainee.learner, copies
        self._first, self._briefing = first, Briefing(level, training=True, may_give_up=True)
        self._frame: Frame | None = None
        self._actions: list[Action] = []
        self._place = self._lesson_place = self._learner.bookmark()
        self._lesson: deque[Transition] = deque()
        self._overrun = 0.0
        self.frames = 0
        self.winning_line: list[Action] = []
        """The actions of the first episode that was won."""
        self.misses = 0.0
        """The running share of frames in which the avatar did not do as predicted."""
        copies.try_out([()], Budget(), keep=START)

    @property
    def has_a_lesson(self) -> bool:
        return bool(self._lesson)

    def set_lesson(self, frames: Sequence[Frame]) -> None:
        """Study these, which follow from the real frame that comes first, up to their first surprise."""
        self._lesson, self._lesson_place = (
            deque(map(Transition, frames, frames[1:])),
            self._learner.bookmark(),
        )

    def work(self, budget: Budget, experiment: bool) -> None:
        """Study the lesson, and then, if asked to, experiment until an episode is won."""
        real = self._learner.bookmark()
        turns = np.inf if budget.steps is None else max(budget.steps // CONFIG.steps_a_frame, 1)
        while turns and (self._lesson or (experiment and not self.winning_line)):
            least = CONFIG.least_frame if self._frame or self._lesson else CONFIG.least_opening
            if (left := budget.seconds_left() - self._overrun) < least:
                break
            allowed = min(left, CONFIG.hasty_frame if self._trainee.is_lively else CONFIG.longest_frame)
            turn = (
                Budget.of_ms(1000 * allowed) if budget.steps is None else Budget(steps=CONFIG.steps_a_frame)
            )
            if self._lesson:
                self._lesson_place = self._study(turn)
            else:
                self._place = self._experiment(turn)
            turns -= 1
            self._overrun = max(self._overrun, time.perf_counter() - turn.deadline)
        self._overrun *= CONFIG.overrun_kept
        self._learner.resume(real)

    def _study(self, budget: Budget) -> Bookmark:
        self._learner.resume(self._lesson_place)
        self._learner.observe(self._lesson.popleft())
        if self._learner.surprised:
            self._lesson.clear()
            self._learner.fit(budget, thorough=False)
        return self._learner.bookmark()

    def _experiment(self, budget: Budget) -> Bookmark:
        before, self._frame = self._frame, None
        if before is None:
            self._trainee.begin(self._first, self._briefing, budget)
            self._frame, self._actions = self._first, []
            return self._learner.bookmark()
        self._learner.resume(self._place)
        action = self._trainee.act(before, budget)
        start = EXPERIMENT if self._actions else START
        for after in () if action is None else self._copies.play([action], Budget(), start, EXPERIMENT):
            transition, self.frames = Transition(before, after), self.frames + 1
            if self.frames % CONFIG.judged_every == 0:
                self._judge(transition)
            self._trainee.observe(transition)
            self._actions.append(transition.action)
            self._frame = None if after.over else after
            self.winning_line = self._actions if after.outcome is Outcome.WON else []
        return self._learner.bookmark()

    def _judge(self, transition: Transition) -> None:
        own = transition.before.sprites[:, CATEGORY] == Category.AVATAR
        predicted = self._learner.predict(transition.before, transition.action).moves[own]
        self.misses += CONFIG.miss_weight * ((predicted != transition.fates()[1][own]).any() - self.misses)
