"""Hidden sprites that the avatar or a shot has run into. In the frames, they are learned like any other."""

from dataclasses import replace

import numpy as np

from spritewise.frames import Category, Frame, Transition
from spritewise.frames.frame import CATEGORY, CLASS, ID, PASSIVE_CLASS, PASSIVE_ID, X, Y
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import Tallies, is_shown
from spritewise.learning.rules.state.events import cell_entered
from spritewise.rules.ontology.editions import CONVENTIONS

Cell = tuple[int | None, int, int]
"""A level, and a place in pixels."""
Row = tuple[int, int, int, int, int]
"""As in a Frame."""


class HiddenSprites:
    """Each is taken to stand on the cell that the avatar or its shot was entering when an event named it."""

    def __init__(self) -> None:
        self._by_level: dict[int, dict[int, Row]] = {}
        self.rows: dict[int, Row] = {}
        """By id, those of the episode under way."""
        self._heard: set[tuple[int, int]] = set()
        self._loose: set[int] = set()
        """The classes that have no place: they move, or are the floor."""
        # The cells that the avatar and its shots have been in, and those where each has met each class.
        self._visited: tuple[set[Cell], set[Cell]] = set(), set()
        self._met: dict[tuple[int, int], set[Cell]] = {}

    def begin(self, first: Frame, level: int | None) -> None:
        """What was found in a level before is there again, unless it was born during play."""
        ids = set(first.sprites[:, ID].tolist())
        self._level = level
        self._found = {} if level is None else self._by_level.setdefault(level, {})
        placed = (row for row in self._found.values() if row[ID] < max(ids) and row[CLASS] not in self._loose)
        self.rows = {row[ID]: row for row in placed if row[ID] not in ids}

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
        old, block, form, there = dict(self.rows), before.block, int(avatar[CLASS]), after.avatar
        for category, x, y in after.sprites[
            after.sprites[:, CATEGORY] % Category.FROM_AVATAR.value == 0, CATEGORY:
        ][: CONFIG.few].tolist():
            self._visited[category > 0].add((self._level, round(x / block) * block, round(y / block) * block))
        for fired, _, kind, _, sprite, x, y in after.events.tolist():
            if (
                kind in self._loose
                or is_shown(tallies, kind)
                or sprite > before.sprites[-1, ID]
                or sprite in before.sprites[:, ID]
            ):
                continue
            x, y = (round(x / block) * block, round(y / block) * block) if fired else cell_entered(transition)
            known = self.rows.get(sprite)
            if not fired:
                self._heard.add((form, kind))
            if fired or (there is not None and max(abs(there[X] - x), abs(there[Y] - y)) < block):
                self._met.setdefault((fired, kind), set()).add((self._level, x, y))
            met, visited = len(self._met.get((fired, kind), ())), self._visited[fired]
            visited.add((self._level, x, y))
            roams = known and max(abs(known[X] - x), abs(known[Y] - y)) > 2 * block
            is_everywhere = 2 * met > len(visited)
            if roams or (met >= CONFIG.few and is_everywhere):
                self._loose.add(kind)
            elif not (known or is_everywhere) and len(self.rows) < CONFIG.most_compared:
                self.rows[sprite] = self._found[sprite] = sprite, kind, int(Category.STATIC), x, y
        # What makes no event where it did is gone.
        for sprite, (_, kind, _, x, y) in list(self.rows.items()):
            beneath = there is not None and max(abs(there[X] - x), abs(there[Y] - y)) < block
            silent = beneath and (form, kind) in self._heard and kind not in after.events[:, PASSIVE_CLASS]
            if silent or kind in self._loose:
                del self.rows[sprite]
        return self.rows != old

    def unveil(self, transition: Transition) -> None:
        """A sprite that an event has named is taken to have become what was born in its place."""
        if self.rows:
            for sprite in self.rows.keys() & transition.after.events[:, PASSIVE_ID].tolist():
                births = transition.births()
                if (
                    (
                        births[~np.isin(births[:, CATEGORY], (Category.AVATAR, Category.FROM_AVATAR)), X:]
                        == self.rows[sprite][X:]
                    )
                    .all(axis=1)
                    .any()
                ):
                    del self.rows[sprite]
