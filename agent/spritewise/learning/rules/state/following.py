"""Turns the frames that a game shows into the learner's own, and its predictions back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spritewise.frames import Action, Category, Frame, Outcome, Transition
from spritewise.frames.frame import CLASS, ID, LAST_TICK, VICTORY, X
from spritewise.learning.base import Prediction, TooLargeError
from spritewise.learning.rules.evidence.history import Change
from spritewise.learning.rules.evidence.tallies import Tallies
from spritewise.learning.rules.state.events import with_likely_events
from spritewise.learning.rules.state.hidden_sprites import HiddenSprites, Row
from spritewise.learning.rules.state.numbering import AsShown, Numbering
from spritewise.learning.rules.state.tracking import History, StateTracker
from spritewise.learning.rules.theory.theory import Theory
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.simulator.compiled import MAX_CELLS, MAX_SPRITES

_CLOCK = LAST_TICK // 2


class Bookmark(NamedTuple):
    """A point in an episode, with all that was tracked up to it."""

    shown: Frame
    frame: Frame
    history: History
    hidden_sprites: Mapping[int, Row]


class Follower:
    """The tracker's frames are renumbered, and have the hidden sprites that have been run into.

    ``shown`` is the newest without those.
    """

    def __init__(self, tracker: StateTracker, numbering: Numbering) -> None:
        self.numbering, self._tracker, self._hidden = numbering, tracker, HiddenSprites()
        tracker.history, self._skipped = (), 0

    def begin(self, frame: Frame, level: int | None, episode: int) -> Frame:
        """Gives the frame as ``shown``."""
        self.shown = frame = self._adopted(frame)
        self._hidden.begin(frame, level)
        self._tracker.begin(self._hidden.added_to(frame), level, episode)
        return frame

    def advance(self, after: Frame, tallies: Tallies, learns: bool) -> tuple[Transition, Change]:
        """Gives the tick as it was shown, and as it is tracked."""
        shown = Transition(self.shown, self._adopted(after))
        self.shown = shown.after
        if learns and len(shown.after.events):
            tallies.hears.reach(0, 1)
        if learns and self._hidden.update(shown, tallies):
            self._tracker.revise(self._hidden.added_to(shown.before))
        self._hidden.unveil(shown)
        after = shown.after if tallies.hears.of(0) else with_likely_events(shown, tallies)
        return shown, self._tracker.advance(self._hidden.added_to(after))

    def bookmark(self) -> Bookmark:
        return Bookmark(self.shown, self._tracker.frame, self._tracker.history, dict(self._hidden.rows))

    def resume(self, bookmark: Bookmark) -> None:
        self.shown, self._tracker.frame, self._tracker.history, hidden = bookmark
        self._hidden.rows = dict(hidden)

    def _adopted(self, frame: Frame) -> Frame:
        """Where no tick ends a game, the clock starts again long before the simulator's would stop."""
        conventions = CONVENTIONS[frame.framework]
        self._skipped = 0 if conventions.times_out else frame.tick // _CLOCK * _CLOCK
        if self._skipped:
            frame = replace(frame, tick=frame.tick - self._skipped)
        if conventions.marks_wins and frame.outcome is Outcome.WON and frame.avatar is not None:
            last = max(frame.sprites[-1, ID], self.shown.sprites[-1, ID] if frame.last_action else 0)
            mark = np.array([(last + 1, VICTORY, Category.STATIC, *frame.avatar[X:])], np.int32)
            frame = replace(frame, sprites=np.concatenate([frame.sprites, mark]))
        return self.renumbered(frame)

    def renumbered(self, frame: Frame) -> Frame:
        if frame.columns * frame.rows > MAX_CELLS or len(frame.sprites) > MAX_SPRITES:
            raise TooLargeError(
                f"The rule learner takes at most {MAX_CELLS:,} cells and {MAX_SPRITES:,} sprites."
            )
        return self.numbering.renumbered(frame)

    def predict_after(self, theory: Theory, actions: Sequence[Action]) -> Prediction:
        """For the sprites that the game shows, in its numbers."""
        prediction, frame = self._tracker.predict_after(theory, actions), self._tracker.frame
        in_game, born = self.numbering.in_game(), prediction.births[:, 0]
        for own, rows in [(own, born == own) for own, kind in in_game.items() if own != kind]:
            born[rows] = in_game[own]
        shown = (
            slice(None) if frame is self.shown else np.isin(frame.sprites[:, ID], self.shown.sprites[:, ID])
        )
        return Prediction(
            prediction.alive[shown], prediction.moves[shown], prediction.births[born != VICTORY]
        )

    def as_shown(self) -> AsShown:
        hidden = {row[CLASS] for row in self._hidden.rows.values()}
        hidden |= {own for kind, own in self.numbering.own.items() if kind == VICTORY}
        return AsShown(self.numbering.in_game(), frozenset(hidden), self._skipped)
