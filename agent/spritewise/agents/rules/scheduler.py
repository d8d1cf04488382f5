"""Decides which goal to pursue, and when to drop it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from spritewise.agents.rules.goals import Aim, Goal, Promise
from spritewise.planning import Headway, Status
from spritewise.rules.model import Contact

# The aims in order of preference, each with its patience: the frames that it may take with neither a
# plan nor any progress before it is set aside.
_IN_TRAINING = {
    Aim.INSIST: 120,
    Aim.TOUCH: 20,
    Aim.USE: 20,
    Aim.DARE: 20,
    Aim.CLEAR: 80,
    Aim.WIN: 120,
    Aim.WANDER: 50,
}
_IN_A_TEST = {
    Aim.WIN: 300,
    Aim.TOUCH: 40,
    Aim.USE: 40,
    Aim.CLEAR: 200,
    Aim.DARE: 40,
    Aim.SURVIVE: 100,
    Aim.WANDER: 100,
}
_FALLBACKS = (Aim.WIN, Aim.SURVIVE, Aim.WANDER)
_ATTEMPTS = 2
_STALE = 4
_BARRED_HASTE = 5
_FAVOURED_PATIENCE = 2
_FEW_SURPRISES = 10
_WARY_ROUNDS, _WARY_PATIENCE = 2, 3
_PLANS_FAIL_AFTER = 5
"""Times its patience, even with a plan: wrong rules can promise a win for ever."""


class GoalScheduler:
    """One episode's record of what has been tried. A goal that was set aside comes back later."""

    def __init__(self, training: bool, failures: Counter[Contact], boldness: float = 1) -> None:
        """``failures`` counts the trials ever set aside on this level. ``boldness`` stretches patience."""
        self.goal: Goal | None = None
        self._training, self._failures = training, failures
        self._patience = _IN_TRAINING if training else _IN_A_TEST
        self._boldness = boldness
        self._drops: Counter[object] = Counter()
        self._back_at: dict[object, int] = {}
        self._waited: Counter[object] = Counter()
        self._spent: Counter[object] = Counter()
        self._open: list[Goal] = []
        self._clock = self._surprises = self._in_vain = 0
        self._wary = False

    @property
    def is_spent(self) -> bool:
        """Whether every open goal has been set aside at least once."""
        return all(self._drops[goal.name] for goal in self._open)

    @property
    def is_stale(self) -> bool:
        """Whether several goals have been set aside since the last discovery, as in a spoiled puzzle."""
        return self._in_vain >= _STALE

    def pick(self, goals: Sequence[Goal]) -> Goal:
        """The first goal in the order that is not set aside, or else the one that comes back soonest."""
        self._open = []
        for goal in goals:
            trials = tuple(trial for trial in goal.trials if self._failures[trial] < _ATTEMPTS)
            harmless = not self._wary or goal.aim in (Aim.WIN, Aim.TOUCH, Aim.SURVIVE)
            if (trials or not goal.trials) and (harmless or Goal(Aim.WIN) not in goals):
                self._open.append(replace(goal, trials=trials))
        # It comes before the other goals can spoil a puzzle, and once an episode.
        if self._training and Goal(Aim.WIN) not in goals and not self._drops[Goal(Aim.INSIST).name]:
            hopeful = [
                goal for goal in goals if goal.aim is not Aim.DARE and goal.promise is not Promise.FOREGONE
            ]
            if hard := tuple(t for goal in hopeful for t in goal.trials if self._failures[t] >= _ATTEMPTS):
                self._open.append(Goal(Aim.INSIST, hard))
        self.goal = min(
            self._open,
            key=lambda goal: (max(self._back_at.get(goal.name, 0), self._clock), *self._place(goal)),
        )
        return self.goal

    def _place(self, goal: Goal) -> tuple[int, int]:
        """A favoured goal comes first, and a foregone trial last but for the fallbacks."""
        last = goal.aim in _FALLBACKS and goal.promise is Promise.OPEN
        if goal.aim is Aim.WIN and not self._training:
            return -1, 0
        return len(Promise) if last else goal.promise, list(self._patience).index(goal.aim)

    def review(
        self, status: Status, headway: Headway, gained: bool, discovered: bool, surprised: bool
    ) -> bool:
        """Count a frame spent on the goal. Gives whether it has now been set aside.

        ``gained`` is for a gain in score or a class made scarcer, ``discovered`` for a first contact.
        """
        assert self.goal is not None
        goal, name = self.goal, self.goal.name
        self._clock += 1
        self._waited[name] += headway in (Headway.NONE, Headway.BARRED)
        self._spent[name] += 1
        if goal.trials and headway is Headway.BARRED:
            self._waited[name] += _BARRED_HASTE
        elif goal.trials and headway is Headway.ARRIVING:
            # If arriving keeps showing nothing new, the rules mislead.
            self._spent[name] += 2 * self._patience[goal.aim]
        self._surprises += surprised
        if discovered or (gained and not surprised and not goal.trials):
            self._waited[name] = self._spent[name] = 0
        patience = self._patience[goal.aim] * (
            1 if goal.trials and goal.aim is not Aim.INSIST else self._boldness
        )
        if goal.promise is Promise.FAVOURED:
            # Lasting shows nothing until it wins. That guess lapses by itself.
            patience *= math.inf if goal.aim is Aim.SURVIVE else _FAVOURED_PATIENCE
        if goal.aim is Aim.WIN and self._wary:  # The same search again gets no further in the same time.
            patience *= _WARY_PATIENCE
        hopeless = status is Status.EXHAUSTED and goal.aim is not Aim.SURVIVE
        if (
            not hopeless
            and self._waited[name] < patience
            and self._spent[name] < _PLANS_FAIL_AFTER * patience
        ):
            return False
        self._waited[name] = self._spent[name] = 0
        self._drops[name] += 1
        self._in_vain += 1
        if goal.aim is Aim.WIN:
            # A search that is merely slow, under rules that hold, must not be spoiled by a rash push.
            self._wary = not (self._training or hopeless or self._surprises > _FEW_SURPRISES)
            self._wary &= self._drops[name] < _WARY_ROUNDS
            self._surprises = 0
        self._failures.update(goal.trials if self._training and self._drops[name] == 1 else ())
        rest = 30 if goal.aim in _FALLBACKS else 100 * 2 ** self._drops[name]
        self._back_at[name] = self._clock + rest
        self.goal = None
        return True

    def blame(self) -> None:
        """A plan for the goal has ended in a loss that taught nothing."""
        self._failures.update(self.goal.trials if self.goal else ())

    def reopen(self) -> None:
        """Something new was learned, so what failed before may work now."""
        self._in_vain = 0
        for name in self._drops:
            self._back_at[name] = min(self._back_at[name], self._clock + 10 * self._drops[name] ** 2)
