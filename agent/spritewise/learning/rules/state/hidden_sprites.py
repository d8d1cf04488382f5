"""Hidden sprites that the avatar has run into. Put into the frames, they are learned about like any other."""

from dataclasses import replace

import numpy as np

from spritewise.frames import Category, Frame, Transition
from spritewise.frames.frame import CLASS, FROM_AVATAR, ID, PASSIVE_CLASS, PASSIVE_ID, X, Y
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import Tallies, is_shown
from spritewise.learning.rules.state.events import cell_entered
from spritewise.rules.ontology.editions import CONVENTIONS

Row = tuple[int, int, int, int, int]
"""As in a Frame."""


class HiddenSprites:
    """Each is taken to stand still, on the cell that the avatar was entering when an event named it."""

    def __init__(self) -> None:
        self._by_level: dict[int, dict[int, Row]] = {}
        self.rows: dict[int, Row] = {}
        """By id, those of the episode under way."""
        self._heard: set[tuple[int, int]] = set()
        self._roaming: set[int] = set()

    def begin(self, first: Frame, level: int | None) -> None:
        """What was found in a level before is there again, unless it was born during play."""
        ids = set(first.sprites[:, ID].tolist())
        known = {} if level is None else self._by_level.get(level, {})
        self.rows = {sprite: row for sprite, row in known.items() if sprite < max(ids) and sprite not in ids}
        if level is not None:
            self._by_level[level] = self.rows

    def added_to(self, frame: Frame) -> Frame:
        if not self.rows:
            return frame
        sprites = np.concatenate([frame.sprites, np.array([*self.rows.values()], np.int32)])
        return replace(frame, sprites=sprites[np.argsort(sprites[:, ID])])

    def update(self, transition: Transition, tallies: Tallies) -> bool:
        """Take a transition as it was shown. Gives whether that changes the sprites of its first frame."""
        before, after = transition.before, transition.after
        if not CONVENTIONS[after.framework].hides_sprites or (avatar := before.avatar) is None:
            return False
        old, block, form = dict(self.rows), before.block, int(avatar[CLASS])
        events = after.events[after.events[:, FROM_AVATAR] == 0]
        for kind, sprite in events[:, [PASSIVE_CLASS, PASSIVE_ID]].tolist():
            newborn = sprite > before.sprites[-1, ID]
            if newborn or kind in self._roaming or is_shown(tallies, kind) or sprite in before.sprites[:, ID]:
                continue
            self._heard.add((form, kind))
            x, y = cell_entered(transition)
            known = self.rows.get(sprite)
            if known and max(abs(known[X] - x), abs(known[Y] - y)) > 2 * block:
                self._roaming.add(kind)
            elif not known and len(self.rows) < CONFIG.most_hidden:
                self.rows[sprite] = sprite, kind, int(Category.STATIC), x, y
        # What makes no event where it did is gone.
        there = after.avatar
        for sprite, (_, kind, _, x, y) in list(self.rows.items()):
            beneath = there is not None and max(abs(there[X] - x), abs(there[Y] - y)) < block
            silent = beneath and (form, kind) in self._heard and kind not in events[:, PASSIVE_CLASS]
            if silent or kind in self._roaming:
                del self.rows[sprite]
        return self.rows != old
