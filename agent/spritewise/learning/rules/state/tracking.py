"""Follows an episode under the current theory: its newest moments, hidden values and likely future."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame, Transition
from spritewise.frames.frame import ACTIVE_CLASS, CLASS, PASSIVE_CLASS
from spritewise.learning.base import Prediction
from spritewise.learning.rules.behaviours.infer import MOST_CLASSES
from spritewise.learning.rules.contacts.replay import Replayer
from spritewise.learning.rules.contacts.theory import Theory
from spritewise.learning.rules.evidence.history import Change, Moment, Rows
from spritewise.learning.rules.state.prediction import most_likely
from spritewise.rules.simulator.layout import MAX_CELLS, MAX_SPRITES

Trail = tuple[Moment, ...]
"""The latest moments of an episode, oldest first."""

_LONGEST_TRAIL = 14


def legible(frame: Frame) -> Frame:
    """The frame without the classes that are numbered past the simulator's limit. They go unmodelled."""
    if frame.columns * frame.rows > MAX_CELLS or len(frame.sprites) > MAX_SPRITES:
        raise SpritewiseError(
            f"The rule learner takes at most {MAX_CELLS:,} cells and {MAX_SPRITES:,} sprites."
        )
    kinds = frame.events[:, ACTIVE_CLASS : PASSIVE_CLASS + 1]
    if max(frame.sprites[:, CLASS].max(initial=0), kinds.max(initial=0), *frame.resources) < MOST_CLASSES:
        return frame
    return replace(
        frame,
        sprites=frame.sprites[frame.sprites[:, CLASS] < MOST_CLASSES],
        events=frame.events[(kinds < MOST_CLASSES).all(axis=1)],
        resources={kind: held for kind, held in frame.resources.items() if kind < MOST_CLASSES},
    )


class Follower:
    def __init__(self) -> None:
        self.replayer = Replayer()
        self.trail: Trail = ()

    def begin(self, frame: Frame) -> None:
        self.frame, self.trail = legible(frame), (Moment.of(legible(frame)),)

    def advance(self, after: Frame) -> Change:
        """Add a moment. ``is_surprised`` and then ``track`` must follow."""
        transition = Transition(self.frame, legible(after))
        change = Change(self.trail[-1], transition)
        self.frame, self.trail = transition.after, (*self.trail[1 - _LONGEST_TRAIL :], change.after)
        return change

    def is_surprised(self, theory: Theory) -> bool:
        """Whether no draw of chance lets the theory produce the newest transition."""
        self.replayer.install(theory)
        return self.replayer.errors(self.trail[-2:], strict=True) > 0

    def track(self) -> None:
        self.replayer.track(*self.trail[-2:])

    def hidden(self, theory: Theory) -> Rows:
        self._load(theory)
        return self.replayer.hidden[: len(self.frame.sprites)].copy()

    def foresee(self, theory: Theory, frame: Frame, actions: Sequence[Action]) -> Prediction:
        """What becomes of the sprites of ``frame``, the newest, after these actions."""
        self._load(theory)
        seen = most_likely(self.replayer.machine, self.frame, actions)
        if len(seen.alive) == len(frame.sprites):
            return seen
        whole, modelled = (
            Prediction.nothing_changes(frame),
            np.flatnonzero(frame.sprites[:, CLASS] < MOST_CLASSES),
        )
        whole.alive[modelled], whole.moves[modelled] = seen.alive, seen.moves
        return replace(whole, births=seen.births)

    def _load(self, theory: Theory) -> None:
        self.replayer.install(theory)
        self.replayer.load(self.trail[-1])
