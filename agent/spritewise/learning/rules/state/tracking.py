"""Follows an episode under the current theory: its newest frames, hidden values and likely future."""

from collections.abc import Sequence

import numpy as np

from spritewise.frames import Action, Frame, Transition
from spritewise.frames.frame import CLASS, ID
from spritewise.learning.base import Prediction
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.replay import Replayer
from spritewise.learning.rules.contacts.theory import Theory
from spritewise.learning.rules.evidence.history import Change
from spritewise.rules.simulator import Hidden
from spritewise.rules.simulator.compiled import AGE, LEVEL, Machine, TrackedFrame, commonest_fates

History = tuple[TrackedFrame, ...]
"""The latest frames of an episode, oldest first."""


class StateTracker:
    """Its frames are in the learner's own class numbers."""

    def __init__(self) -> None:
        self.replayer = Replayer()
        self.history: History = ()

    def begin(self, frame: Frame, level: int | None) -> None:
        self.frame, self.history = frame, (TrackedFrame.of(frame),)
        self.history[0].facts[LEVEL] = 0 if level is None else level + 1
        self.replayer.begin(frame)

    def revise(self, frame: Frame) -> None:
        """Give the newest frame other sprites. Those that it had keep their pasts; the earlier frames go."""
        old, new = self.history[-1], TrackedFrame.of(frame)
        kept = np.isin(new.rows[:, ID], old.rows[:, ID])
        new.rows[kept], new.rows[~kept, AGE] = old.rows[np.isin(old.rows[:, ID], new.rows[:, ID])], frame.tick
        self.frame, self.history = frame, (TrackedFrame(new.rows, old.facts),)

    def advance(self, after: Frame) -> Change:
        """Add a frame. ``is_surprised`` and then ``track`` must follow."""
        change = Change(self.history[-1], Transition(self.frame, after))
        self.frame, self.history = after, (*self.history[1 - CONFIG.longest_history :], change.after)
        return change

    def is_surprised(self, theory: Theory) -> bool:
        """Whether no draw of chance lets the theory produce the newest transition."""
        self.replayer.install(theory)
        return self.replayer.errors(self.history[-2:], strict=True) > 0

    def track(self) -> None:
        self.replayer.track(*self.history[-2:])

    def hidden(self, theory: Theory) -> Hidden:
        self.replayer.install(theory)
        return self.replayer.hidden(self.history[-1])

    def predict_after(self, theory: Theory, actions: Sequence[Action]) -> Prediction:
        """What becomes of the sprites of the newest frame after these actions."""
        self.replayer.install(theory)
        return most_likely(self.replayer.loaded(self.history[-1]), self.frame, actions)


def most_likely(machine: Machine, frame: Frame, actions: Sequence[Action]) -> Prediction:
    """Each sprite's commonest fate after ``actions``. The machine must have just loaded ``frame``."""
    fates = commonest_fates(machine, frame, actions, CONFIG.prediction_samples, CONFIG.predicted_sprites)
    return Prediction(fates.alive, fates.shifts, fates.births[:, CLASS:])
