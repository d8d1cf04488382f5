"""Decides which goal to pursue, and when to drop it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from spritewise.agents.rules.config import CONFIG
from spritewise.agents.rules.goals import Aim, Goal, Promise
from spritewise.planning import Headway, Status

_FALLBACKS = (Aim.WIN, Aim.SURVIVE, Aim.WANDER)


class GoalScheduler:
    """One episode's record of what has been tried. A goal that was set aside comes back later."""

    def __init__(self, training: bool, failures: Counter[object], boldness: float = 1) -> None:
        """``failures`` counts the episodes of this level in which each trial, or goal, was set aside.

        ``boldness`` stretches patience.
        """
        self.goal: Goal | None = None
        self._training, self._failures = training, failures
        self._patience = dict(CONFIG.training_patience if training else CONFIG.test_patience)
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
        return self._in_vain >= CONFIG.stale

    def pick(self, goals: Sequence[Goal]) -> Goal:
        """The first goal in the order that is not set aside, or else the one that comes back soonest."""
        self._open = []
        for goal in goals:
            trials = tuple(trial for trial in goal.trials if self._failures[trial] < CONFIG.attempts)
            harmless = not self._wary or goal.aim in (Aim.WIN, Aim.TOUCH, Aim.SURVIVE)
            if (trials or not goal.trials) and (harmless or Goal(Aim.WIN) not in goals):
                self._open.append(replace(goal, trials=trials))
        # It comes before the other goals can spoil a puzzle, and once an episode.
        if self._training and Goal(Aim.WIN) not in goals and not self._drops[Goal(Aim.INSIST).name]:
            hopeful = [
                goal for goal in goals if goal.aim is not Aim.DARE and goal.promise is not Promise.FOREGONE
            ]
            if hard := tuple(
                t for goal in hopeful for t in goal.trials if self._failures[t] >= CONFIG.attempts
            ):
                self._open.append(Goal(Aim.INSIST, hard))
        self.goal = min(
            self._open,
            key=lambda goal: (max(self._back_at.get(goal.name, 0), self._clock), *self._place(goal)),
        )
        return self.goal

    def _place(self, goal: Goal) -> tuple[int, ...]:
        """A favoured goal comes first, and a foregone trial last but for the fallbacks.

        One goal can spoil a level for the others, so guesses that have failed take turns at coming first.
        """
        order = list(self._patience).index(goal.aim)
        if goal.aim is Aim.WIN and not self._training:
            return (-1,)
        if goal.aim in _FALLBACKS and goal.promise is Promise.OPEN:
            return len(Promise), order
        if goal.aim is Aim.DARE and not self._training:
            return Promise.FOREGONE if goal.risk >= CONFIG.risk_ranks else goal.promise, 0, order, goal.risk
        turns = self._failures[goal.name] // CONFIG.attempts
        return min(goal.promise + turns, Promise.FOREGONE), turns, order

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
        # What bars the way may be no more than a stranger that has to be dared.
        daring = any(
            0 < other.risk < CONFIG.risk_ranks and not self._drops[other.name] for other in self._open
        )
        if (goal.trials or daring) and headway is Headway.BARRED:
            self._waited[name] += CONFIG.barred_haste
        elif goal.trials and headway is Headway.ARRIVING:
            # If arriving keeps showing nothing new, the rules mislead.
            self._spent[name] += CONFIG.vain_arrival * self._patience[goal.aim]
        self._surprises += surprised
        if discovered or (gained and not surprised and not goal.trials):
            self._waited[name] = self._spent[name] = 0
        patience = self._patience[goal.aim] * (
            1 if goal.trials and goal.aim is not Aim.INSIST else self._boldness
        )
        if goal.promise is Promise.FAVOURED:
            # Lasting shows nothing until it wins. That guess lapses by itself.
            patience *= math.inf if goal.aim is Aim.SURVIVE else CONFIG.favoured_patience
        if goal.aim is Aim.WIN and self._wary:
            patience *= CONFIG.wary_patience
        hopeless = status is Status.EXHAUSTED and goal.aim is not Aim.SURVIVE
        if (
            not hopeless
            and self._waited[name] < patience
            and self._spent[name] < CONFIG.plans_fail_after * patience
        ):
            return False
        self._waited[name] = self._spent[name] = 0
        self._drops[name] += 1
        self._in_vain += 1
        if goal.aim is Aim.WIN:
            # A search that is merely slow, under rules that hold, must not be spoiled by a rash push.
            self._wary = not (self._training or hopeless or self._surprises > CONFIG.few_surprises)
            self._wary &= self._drops[name] < CONFIG.wary_rounds
            self._surprises = 0
        self._failures.update(goal.trials if self._training and self._drops[name] == 1 else ())
        self._failures[name] += not goal.trials and self._drops[name] == 1
        rest = CONFIG.fallback_rest if goal.aim in _FALLBACKS else CONFIG.rest * 2 ** self._drops[name]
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
            self._back_at[name] = min(
                self._back_at[name], self._clock + CONFIG.reopened_rest * self._drops[name] ** 2
            )
