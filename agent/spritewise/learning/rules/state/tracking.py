"""Follows an episode under the current theory: its newest frames, hidden values and likely future."""

from collections.abc import Sequence

import numpy as np

from spritewise.frames import Action, Frame, Transition
from spritewise.frames.frame import CLASS, ID
from spritewise.learning.base import Prediction
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change
from spritewise.learning.rules.evidence.timeline import Timeline
from spritewise.learning.rules.search.replay import Replayer
from spritewise.learning.rules.theory.theory import Theory
from spritewise.rules.simulator import SPARE_ROOM, Hidden, Meetings, Tracker
from spritewise.rules.simulator.compiled import (
    AGE,
    EPISODE,
    LEVEL,
    MEETINGS,
    Machine,
    TrackedFrame,
    commonest_fates,
)

History = tuple[TrackedFrame, ...]
"""The latest frames of an episode, oldest first."""


class StateTracker:
    """Its frames are in the learner's own class numbers.

    A ``Tracker`` carries the hidden values on, as it does for the oracle. Once the rules change or fail to
    produce a tick, it starts again from the sprites' pasts.
    """

    def __init__(self, timeline: Timeline) -> None:
        self.replayer = Replayer(timeline)
        self.history: History = ()
        self._tracker: Tracker | None = None
        self._tracked: tuple[object, ...] = ()
        """The tracked frame and the rules that the tracker's hidden values are for."""

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_tracker": None, "_tracked": ()}

    def begin(self, frame: Frame, level: int | None, episode: int) -> None:
        self.frame, self.history = frame, (TrackedFrame.of(frame),)
        self.history[0].facts[[LEVEL, EPISODE]] = 0 if level is None else level + 1, episode
        self.replayer.begin(frame)

    def revise(self, frame: Frame) -> None:
        """Give the newest frame other sprites. Those that it had keep their pasts; the earlier frames go."""
        old, new = self.history[-1], TrackedFrame.of(frame)
        kept = np.isin(new.rows[:, ID], old.rows[:, ID])
        new.rows[kept], new.rows[~kept, AGE] = old.rows[np.isin(old.rows[:, ID], new.rows[:, ID])], frame.tick
        self.frame, self.history = frame, (TrackedFrame(new.rows, old.facts),)

    def advance(self, after: Frame) -> Change:
        """Add a frame. ``follow`` and then ``track`` must follow."""
        change = Change(self.history[-1], Transition(self.frame, after))
        self._transition, self._counts = change.transition, change.after.rows[:, MEETINGS:].copy()
        self.frame, self.history = after, (*self.history[1 - CONFIG.longest_history :], change.after)
        return change

    def follow(self, theory: Theory) -> tuple[bool, Meetings]:
        """Whether no draw of chance lets the theory produce the newest transition, and who met in it."""
        tracker, (before, after) = (
            self._at(theory, self._transition.before, self.history[-2]),
            self.history[-2:],
        )
        faults = tracker.follow(self._transition, SPARE_ROOM).faults
        meetings = tracker.follower.meetings(self._transition.before.sprites, self._transition.after.sprites)
        after.rows[:, MEETINGS:] = self._counts
        tracker.follower.count_meetings(meetings, after.rows)
        if not len(faults):
            self._values, self._tracked = tracker.hidden.sprites, (after, *self._tracked[1:])
            return False, meetings
        self._tracked = ()
        surprised = self.replayer.judge((before, after), strict=True).errors > 0
        self._values = self.replayer.carried(before, after)[: len(after.rows)].copy()
        return surprised, meetings

    def track(self) -> None:
        self.replayer.track(self.history[-1], self._values)

    def hidden(self, theory: Theory) -> Hidden:
        return self._at(theory, self.frame, self.history[-1]).hidden

    def predict_after(self, theory: Theory, actions: Sequence[Action]) -> Prediction:
        """What becomes of the sprites of the newest frame after these actions."""
        world = self._at(theory, self.frame, self.history[-1]).load()
        return most_likely(world.machine, self.frame, actions)

    def _at(self, theory: Theory, frame: Frame, tracked: TrackedFrame) -> Tracker:
        self.replayer.install(theory)
        self._tracker = tracker = self._tracker or Tracker(self.replayer.world, frame)
        if self._tracked != (wanted := (tracked, theory.clauses, theory.tweaks, self.replayer.class_model)):
            tracker.frame, tracker.hidden, self._tracked = frame, self.replayer.hidden(tracked), wanted
        return tracker


def most_likely(machine: Machine, frame: Frame, actions: Sequence[Action]) -> Prediction:
    """Each sprite's commonest fate after ``actions``. The machine must have just loaded ``frame``."""
    fates = commonest_fates(machine, frame, actions, CONFIG.prediction_samples, CONFIG.predicted_sprites)
    return Prediction(fates.alive, fates.shifts, fates.births[:, CLASS:])
