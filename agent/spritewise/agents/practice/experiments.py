"""Training on copies of the level, a few frames in each move. Dying there is free."""

import time
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from spritewise.agents.base import Briefing
from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.explorer import LUCK
from spritewise.agents.practice.lines import Kept
from spritewise.agents.rules.agent import RulesAgent, share_of
from spritewise.agents.rules.goals import Aim
from spritewise.frames import Budget, Frame, Outcome, Transition
from spritewise.frames.copies import Copies, Route
from spritewise.learning.rules.learner import Bookmark


class Experiments:
    """``trainee`` shares the real player's learner, which is left at the real frame after each call."""

    _place: Bookmark
    _lesson_place: Bookmark

    def __init__(
        self, trainee: RulesAgent, copies: Copies, first: Frame, level: int, starts: Callable[[], bytes]
    ) -> None:
        """``starts`` gives the line to some far state, for when the trainee finds nothing to try."""
        self.starts = starts
        self._trainee, self._learner, self._copies = trainee, trainee.learner, copies
        self._first, self._briefing = first, Briefing(level, training=True, may_give_up=True)
        self._frame: Frame | None = None
        self._actions = b""
        self._lesson: deque[Transition] = deque()
        self._demonstration = b""
        self._overrun, self._aimless, self._episodes = 0.0, 0, 0
        self.frames = 0
        self.winning_line = b""
        """The actions of the first episode that was won."""
        self.misses = float(not self._learner.belief.knows_a_win)
        """The running share of frames in which the avatar did not do as predicted.

        Rules that have yet to win start with the worst.
        """

    @property
    def has_a_lesson(self) -> bool:
        return bool(self._lesson)

    def set_lesson(self, frames: Sequence[Frame]) -> None:
        """Study these, which follow from the real frame that comes first, up to their first surprise."""
        self._lesson = deque(map(Transition, frames, frames[1:]))
        self._lesson_place = self._learner.bookmark()

    def demonstrate(self, line: bytes) -> None:
        """Begin a new episode with a line that the explorer found, and with its luck."""
        self._demonstration, self._frame = line, None

    @property
    def is_demonstrating(self) -> bool:
        return bool(self._demonstration)

    @property
    def is_done(self) -> bool:
        """Whether an episode has been won, and nothing waits to be studied."""
        return bool(self.winning_line) and not (self._lesson or self._demonstration)

    def work(self, budget: Budget) -> None:
        """Study the lesson and the demonstration, and experiment until an episode is won.

        Learning cannot always stop on time, so no frame is begun near the deadline.
        """
        # More frames would only add to the surprises that wait.
        self._learner.fit(share_of(budget, CONFIG.even_share), thorough=False)
        real = self._learner.bookmark()
        turns = np.inf if budget.steps is None else max(budget.steps // CONFIG.steps_a_frame, 1)
        while turns and not self.is_done:
            left = budget.seconds_left() - max(self._overrun, CONFIG.usual_overrun)
            if left < CONFIG.least_work * (1 if self._frame or self._lesson else 2):
                break
            longest = CONFIG.hasty_frame * (1 if self._trainee.is_lively else CONFIG.samples)
            turn = (
                Budget.of_ms(1000 * min(left, longest))
                if budget.steps is None
                else Budget(steps=CONFIG.steps_a_frame)
            )
            if self._lesson:
                self._lesson_place = self._study(turn)
            else:
                self._place = self._experiment(turn)
            turns -= 1
            self._overrun = max(self._overrun, time.perf_counter() - turn.deadline)
        self._overrun *= 1 - CONFIG.forgetting
        self._learner.resume(real)

    def _study(self, budget: Budget) -> Bookmark:
        self._learner.resume(self._lesson_place)
        self._learner.observe(self._lesson.popleft())
        if self._learner.surprised:
            self._lesson.clear()
            self._learner.fit(budget, thorough=False)
        return self._learner.bookmark()

    def _experiment(self, budget: Budget) -> Bookmark:
        if self._aimless >= CONFIG.most_aimless and not self._demonstration:
            self._episodes += 1
            self.demonstrate(self.starts() if self._episodes % 2 else b"")
        if self._frame is None:
            self._trainee.begin(self._first, self._briefing, budget)
            self._frame, self._actions, self._aimless = self._first, b"", 0
            return self._learner.bookmark()
        self._learner.resume(self._place)
        shown = self._demonstration[len(self._actions) :]
        if (action := shown[0] if shown else self._trainee.act(self._frame, budget)) is None:
            self._frame, self._aimless = None, CONFIG.most_aimless
        elif transition := self._advance(action, LUCK if shown else None, budget):
            self._trainee.observe(transition)
            self.misses += CONFIG.forgetting * (self._learner.misplaced_avatar - self.misses)
            goal, won = self._trainee.goal, transition.after.outcome is Outcome.WON
            idles = goal and (
                goal.aim is Aim.WANDER or (goal.aim is Aim.LAST and not self._trainee.is_lively)
            )
            self._aimless += bool(idles and not shown)
            self.winning_line = self._actions if won and not shown else b""
            if len(shown) == 1 or transition.after.over:
                self._demonstration = b""
        return self._learner.bookmark()

    def _advance(self, action: int, luck: int | None, budget: Budget) -> Transition | None:
        """Gives nothing, and ends the episode, if the avatar is gone or the game has grown too slow."""
        allowance = Budget.of_ms(1000 * CONFIG.slowest_step) if budget.steps is None else budget
        before, self._frame = self._frame, None
        assert before is not None
        route = Route(Kept.EXPERIMENT if self._actions else Kept.START, Kept.EXPERIMENT, luck)
        for after in self._copies.play([action], allowance, route):
            if len(after.sprites) > len(self._first.sprites) + CONFIG.flood:
                self._demonstration = b""
                break
            self._frame, self._actions = None if after.over else after, self._actions + bytes([action])
            self.frames += 1
            return Transition(before, after)
        return None
