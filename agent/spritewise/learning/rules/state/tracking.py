"""Follows an episode under the current theory: its newest frames, hidden values and likely future."""

from collections.abc import Sequence

from spritewise.frames import Action, Frame, Transition
from spritewise.learning.base import Prediction
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.replay import Replayer
from spritewise.learning.rules.contacts.theory import Theory
from spritewise.learning.rules.evidence.history import Change, TrackedFrame
from spritewise.learning.rules.state.prediction import most_likely
from spritewise.rules.simulator import Hidden
from spritewise.rules.simulator.state import STOCK

History = tuple[TrackedFrame, ...]
"""The latest frames of an episode, oldest first."""


class StateTracker:
    """Its frames are in the learner's own class numbers."""

    def __init__(self) -> None:
        self.replayer = Replayer()
        self.history: History = ()

    def begin(self, frame: Frame) -> None:
        self.frame, self.history = frame, (TrackedFrame.of(frame),)

    def advance(self, after: Frame) -> Change:
        """Add a frame. ``is_surprised`` and then ``track`` must follow."""
        change = Change(self.history[-1], Transition(self.frame, after))
        # The history starts afresh after a tick that cannot be replayed, so that no case reaches back to it.
        earlier = self.history[1 - CONFIG.longest_history :] if change.is_replayable else ()
        self.frame, self.history = after, (*earlier, change.after)
        return change

    def is_surprised(self, theory: Theory) -> bool:
        """Whether no draw of chance lets the theory produce the newest transition.

        One with too many births to replay within a move is passed over.
        """
        if len(self.history) < 2:
            return False
        self.replayer.install(theory)
        return self.replayer.errors(self.history[-2:], strict=True) > 0

    def track(self) -> None:
        if len(self.history) > 1:
            self.replayer.track(*self.history[-2:])

    def hidden(self, theory: Theory) -> Hidden:
        self._load(theory)
        return Hidden(
            self.replayer.hidden[
                : len(self.frame.sprites), : STOCK + self.replayer.machine["n_counters"]
            ].copy()
        )

    def predict_after(self, theory: Theory, actions: Sequence[Action]) -> Prediction:
        """What becomes of the sprites of the newest frame after these actions."""
        self._load(theory)
        return most_likely(self.replayer.machine, self.frame, actions)

    def _load(self, theory: Theory) -> None:
        self.replayer.install(theory)
        self.replayer.load(self.history[-1])
