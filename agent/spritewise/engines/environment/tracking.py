"""Follows the objects of an environment: their ids, what a mover hides, and what the avatar carries."""

from collections import Counter
from itertools import count

import numpy as np
from numpy.typing import NDArray

from spritewise.engines.environment.config import CONFIG
from spritewise.engines.environment.matching import match
from spritewise.engines.environment.survey import Step, Survey, avatar_in, difference, is_near, successors
from spritewise.engines.environment.views import Cell, Sight
from spritewise.frames import Category
from spritewise.frames.frame import ID, LOAD, SPRITE_COLUMNS

Objects = dict[int, dict[int, Cell]]
"""By class, and then by id."""


class Tracker:
    """What it finds out about classes and actions outlasts an episode. It begins with the survey's play."""

    facing: Cell

    def __init__(self, survey: Survey) -> None:
        self._survey, self._forms = survey, set(survey.forms)
        self._keys = {action: key for key, action in survey.actions.items()}
        self._categories = {} if survey.shot is None else {survey.shot: Category.FROM_AVATAR}
        self._comes_back: dict[tuple[int, int], bool] = {}
        """For a mover's class and another: whether the other was still there when the mover left."""
        self._takers: set[int] = set()
        """The actions that have taken something which was later put down."""
        for episode in survey.episodes:
            self.begin(episode[0].before)
            for step in episode:
                self.advance(step)

    def begin(self, sight: Sight) -> None:
        self._ids, self.facing = count(), (0, 0)
        self._objects: Objects = {}
        self._steps: dict[int, Cell] = {}
        self._covers: dict[int, int] = {}
        """By the id of a hidden object, the class that came over it."""
        self._eaten: dict[tuple[int, Cell], int] = {}
        """By class and cell, the class that came over one which was taken to be gone."""
        self._carried: list[tuple[int, int]] = []
        """Each thing's class, and the action that took it."""
        self._add_newcomers(self._seen(sight))

    def advance(self, step: Step) -> None:
        old, avatar, (dx, dy) = self._objects, self._avatar(), self.facing
        if avatar and not step.terminated and not avatar_in(step.after, self._forms):
            self._forms.update(sorted(successors(step.before, step.after, avatar))[:1])
        seen = self._seen(step.after)
        self._objects = self._matched(seen, (step.after.columns, step.after.rows))
        self._note_motion(old, avatar)
        gone = [
            (kind, n, cell) for kind in old for n, cell in old[kind].items() if n not in self._objects[kind]
        ]
        if self._survey.is_opaque:
            gone = self._cover(gone, seen, step.reward)
        born = self._add_newcomers(seen)
        if avatar and avatar == self._avatar() and any(self.facing) and not any(self._keys[step.action].step):
            ahead = avatar[0] + dx, avatar[1] + dy
            taken = [kind for kind, _, cell in gone if cell == ahead]
            self._carry(step.action, taken, [kind for kind, cell in born if cell == ahead])

    def sprites(self, with_avatar: bool = True) -> NDArray[np.int32]:
        rows = [
            (number, kind, self._category(kind), column * CONFIG.block, row * CONFIG.block)
            for kind, objects in self._objects.items()
            if with_avatar or kind not in self._forms
            for number, (column, row) in objects.items()
        ]
        table = np.array(rows, np.int32).reshape(-1, SPRITE_COLUMNS)
        return table[table[:, ID].argsort()]

    def resources(self) -> dict[int, int]:
        held = Counter(CONFIG.most_classes + kind for kind, _ in self._carried)
        return {**held, LOAD: held.total()} if held else {}

    def _category(self, kind: int) -> Category:
        return Category.AVATAR if kind in self._forms else self._categories.get(kind, Category.STATIC)

    def _avatar(self) -> Cell | None:
        return next((cell for form in self._forms for cell in self._objects.get(form, {}).values()), None)

    def _seen(self, sight: Sight) -> dict[int, frozenset[Cell]]:
        """Without the background, and with the avatar's facings as one class."""
        facings = self._survey.facings
        seen = {kind: cells for kind, cells in sight.cells.items() if kind != self._survey.background}
        for form in seen.keys() & facings.keys():
            self.facing, seen[min(facings)] = facings[form], seen.pop(form)
        return seen

    def _matched(self, seen: dict[int, frozenset[Cell]], size: Cell) -> Objects:
        objects = {}
        for kind, old in self._objects.items():
            cells, moves = seen.get(kind, frozenset()), kind in self._categories
            if kind in self._forms:
                objects[kind] = dict(zip(old, sorted(cells), strict=False))
                continue
            # What is hidden, and has never moved, is not what appears beside it.
            shown = {n: cell for n, cell in old.items() if moves or n not in self._covers or cell in cells}
            objects[kind] = match(shown, cells, self._steps, size, moves)
        return objects

    def _note_motion(self, old: Objects, avatar: Cell | None) -> None:
        """A class is movable once one has moved, and a creature once one has turned with no push."""
        for kind in (kind for kind in old if kind not in self._forms and old[kind] != self._objects[kind]):
            for number, cell in self._objects[kind].items():
                if any(way := difference(cell, old[kind][number])) and is_near(cell, old[kind][number]):
                    last, self._steps[number] = self._steps.get(number, way), way
                    self._categories.setdefault(kind, Category.MOVABLE)
                    pushed = avatar is not None and is_near(avatar, old[kind][number])
                    if way not in (last, (-last[0], -last[1])) and not pushed and kind != self._survey.shot:
                        self._categories[kind] = Category.NPC

    def _cover(
        self, missing: list[tuple[int, int, Cell]], seen: dict[int, frozenset[Cell]], reward: float
    ) -> list[tuple[int, int, Cell]]:
        """Keep the missing objects that a mover hides, and give the rest.

        Until a mover has been seen to leave one of a class, it is taken to eat one only if that is rewarded.
        """
        movers = {cell: kind for kind in self._categories for cell in self._objects.get(kind, {}).values()}
        movers |= {cell: form for form in self._forms for cell in seen.get(form, ())}
        covers, self._covers, gone = self._covers, {}, []
        for kind, objects in self._objects.items():
            self._comes_back |= {(covers[number], kind): True for number in covers if number in objects}
        for kind, number, cell in missing:
            mover = None if kind in self._forms else movers.get(cell)
            if mover is not None and (number in covers or self._comes_back.get((mover, kind), not reward)):
                self._objects[kind][number], self._covers[number] = cell, mover
                continue
            gone.append((kind, number, cell))
            if mover is not None:
                self._eaten[kind, cell] = mover
            elif number in covers:
                self._comes_back[covers[number], kind] = False
        for kind, cell in [place for place in self._eaten if place[1] not in movers]:
            self._comes_back[self._eaten.pop((kind, cell)), kind] = cell in seen.get(kind, ())
        return gone

    def _add_newcomers(self, seen: dict[int, frozenset[Cell]]) -> list[tuple[int, Cell]]:
        born = []
        for kind, cells in sorted(seen.items()):
            objects = self._objects.setdefault(kind, {})
            for cell in sorted(cells.difference(objects.values())):
                objects[next(self._ids)] = cell
                born.append((kind, cell))
        return born

    def _carry(self, action: int, taken: list[int], put: list[int]) -> None:
        """What an action takes from the cell ahead is carried, until one like it is put there."""
        if taken and not put and (action in self._takers or not self._takers):
            self._carried += [(kind, action) for kind in taken]
        elif not taken and (held := next((each for each in self._carried if each[0] in put), None)):
            self._carried.remove(held)
            self._takers.add(held[1])
