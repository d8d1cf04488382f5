"""Names the meetings that lie behind a change."""

from collections.abc import Mapping

import numpy as np

from spritewise.agents.oracle import TrueModel
from spritewise.evaluation.differences.effects import REMOVED, Aspect, Effects, Sort
from spritewise.frames import Category, Frame, Transition
from spritewise.frames.frame import ACTIVE_CLASS, ACTIVE_ID, CATEGORY, CLASS, ID, PASSIVE_CLASS, X
from spritewise.learning.rules.evidence.timeline import members
from spritewise.rules.model import Rules
from spritewise.rules.ontology.primitives import Trigger
from spritewise.rules.simulator import Hidden, World
from spritewise.rules.simulator.compiled import RIM, compiled_rules

EDGE = -1
"""In place of a class."""
Pair = tuple[int, int]
"""Two classes, in the game's numbers and the higher first."""
Cause = frozenset[Pair]
Place = tuple[int, int]


def pair(one: int, other: int) -> Pair:
    return max(one, other), min(one, other)


def partners_in(mask: int) -> list[int]:
    """The classes of a mask of the simulator's, in which one bit stands for the edge."""
    return [EDGE if kind == RIM else kind for kind in members(int(mask))]


def ruled_pairs(rules: Rules, in_game: Mapping[int, int] | None = None) -> set[Pair]:
    """The pairs that some rule speaks of. ``in_game`` renumbers the classes, and leaves out the others."""
    machine = World(rules).machine
    numbers = {**(in_game or dict(enumerate(range(len(rules.classes))))), EDGE: EDGE}
    found = {
        (kind, other) for kind in range(len(rules.classes)) for other in members(int(machine["meets"][kind]))
    }
    for rule, _ in compiled_rules(machine):
        if rule.trigger == Trigger.EDGE:
            found.update((kind, EDGE) for kind in members(rule.first))
    return {pair(numbers[a], numbers[b]) for a, b in found if a in numbers and b in numbers}


class Meetings:
    """Who met whom in a transition under the true rules, among the pairs that are ``ruled``.

    ``truth`` must be at ``before``, and stays there.
    """

    def __init__(self, truth: TrueModel, before: Frame, after: Frame, ruled: set[Pair]) -> None:
        tracker, self._before = truth.tracker, before
        hidden: Hidden = tracker.hidden
        tracker.follow(Transition(before, after))
        partners = tracker.follower.meetings(before.sprites, after.sprites).partners
        tracker.frame, tracker.hidden = before, hidden
        met = {row: partners_in(partners[row]) for row in np.flatnonzero(partners).tolist()}
        self._by_row = {
            row: {pair(int(before.sprites[row, CLASS]), other) for other in others} & ruled
            for row, others in met.items()
        }
        # Only events tell of hidden sprites, and of a shot that hits in the tick of its birth.
        for event in after.events.tolist():
            rows = np.flatnonzero(before.sprites[:, ID] == event[ACTIVE_ID]).tolist() or self._avatar_rows()
            for row in rows:
                self._by_row.setdefault(row, set()).update(
                    {pair(event[ACTIVE_CLASS], event[PASSIVE_CLASS])} & ruled
                )

    @property
    def pairs(self) -> set[Pair]:
        return set().union(*self._by_row.values())

    def behind(self, aspect: Aspect, is_unasked: bool, *sides: Effects) -> tuple[Cause, Place]:
        """The likely cause of a change on either side, which may be empty, and where to look.

        ``is_unasked`` if the change also comes about when the avatar does nothing.
        """
        sprites, avatars = self._before.sprites, self._avatar_rows()
        if aspect.place is not None:
            rows = [aspect.row] if aspect.sort is Sort.FATE else self._near(aspect.place)
            is_move = aspect.sort is Sort.FATE and all(side.changes.get(aspect) != REMOVED for side in sides)
            # What the avatar touches may remove or make sprites anywhere.
            return self._around(rows) or self._around([] if is_move or is_unasked else avatars), aspect.place
        rows = avatars
        if aspect.sort in (Sort.OUTCOME, Sort.SCORE):
            removed = (each.row for side in sides for each, fate in side.changes.items() if fate == REMOVED)
            rows = sorted({row for row in removed if self._by_row.get(row)}) or avatars
        x, y = sprites[rows[0], X:].tolist()
        return self._around(rows), (x, y)

    def _avatar_rows(self) -> list[int]:
        return np.flatnonzero(self._before.sprites[:, CATEGORY] == Category.AVATAR).tolist()

    def _near(self, place: Place) -> list[int]:
        """The sprites within a cell of a place."""
        distances = np.abs(self._before.sprites[:, X:] - place).sum(axis=1)
        return np.flatnonzero(distances <= self._before.block).tolist()

    def _around(self, rows: list[int]) -> Cause:
        """The meetings of some sprites and of their partners, as when what is pushed meets a wall."""
        sprites, found = self._before.sprites, set[Pair]()
        for row in rows:
            own = self._by_row.get(row, set())
            for other in self._near(tuple(sprites[row, X:])) if own else ():
                theirs = self._by_row.get(other, set())
                found |= theirs if theirs & own else set()
        return frozenset(found)
