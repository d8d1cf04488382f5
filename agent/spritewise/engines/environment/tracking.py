"""Follows the objects of an environment: their ids, what a mover hides, and what the avatar carries."""

from collections import Counter, defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray

from spritewise.engines.environment.config import CONFIG
from spritewise.engines.environment.matching import match
from spritewise.engines.environment.survey import Step, Survey, avatar_in, successors
from spritewise.engines.environment.views import Cell, Sight, difference, is_near
from spritewise.frames import Category
from spritewise.frames.frame import ID, LOAD, PLACES, SPRITE_COLUMNS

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
        self._trails = set(survey.trails)
        """They are left out of the frames."""
        self._trodden: defaultdict[int, Counter[bool]] = defaultdict(Counter)
        """By trail, the steps on it that did and did not bring a reward or an end."""
        self._strays: defaultdict[int, Counter[bool]] = defaultdict(Counter)
        """By class, the later steps of its objects that did and did not leave the axis of their first."""
        for episode in survey.episodes:
            self.begin(episode[0].before)
            for step in episode:
                self.advance(step)

    def begin(self, sight: Sight) -> None:
        self._places = self._places_of(sight)
        self._ids, self.facing = count(len(self._places)), (0, 0)
        self._objects: Objects = {}
        self._steps: dict[int, Cell] = {}
        self._first_steps: dict[int, Cell] = {}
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
        if self._trails:
            self._heed_trails(step)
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
        table = np.array(self._places + rows, np.int32).reshape(-1, SPRITE_COLUMNS)
        return table[table[:, ID].argsort()]

    def resources(self) -> dict[int, int]:
        held = Counter(CONFIG.most_classes + kind for kind, _ in self._carried)
        return {**held, LOAD: held.total()} if held else {}

    def _places_of(self, sight: Sight) -> list[tuple[int, ...]]:
        """The rows of the rim's four sides and of the avatar's cell, where movers have no wall round them.

        What happens in such a place has then an object to be put down to.
        """
        right, bottom = sight.columns - 1, sight.rows - 1
        sides = [[(x, y) for x in range(right + 1)] for y in (0, bottom)]
        sides += [[(x, y) for y in range(bottom + 1)] for x in (0, right)]
        filled = frozenset().union(
            *(cells for kind, cells in sight.cells.items() if kind != self._survey.background)
        )
        if not self._survey.has_movers or all(map(filled.issuperset, sides)):
            return []
        sides.append([cell for form in self._forms for cell in sight.cells.get(form, ())])
        places = ((kind, cell) for kind, cells in zip(PLACES, sides, strict=True) for cell in cells)
        return [
            (number, kind, Category.STATIC, x * CONFIG.block, y * CONFIG.block)
            for number, (kind, (x, y)) in enumerate(places)
        ]

    def _heed_trails(self, step: Step) -> None:
        """A trail is an object after all if the avatar usually scores or ends the game on meeting it."""
        if found := avatar_in(step.after, self._forms):
            sights = (sight.cells.items() for sight in (step.before, step.after))
            met = {kind for sight in sights for kind, cells in sight if found[1] in cells}
            if len(met := met - self._forms - {self._survey.background}) == 1 and met <= self._trails:
                (outcomes := self._trodden[min(met)])[bool(step.reward or step.terminated)] += 1
                if outcomes[True] > outcomes[False] + 1:
                    self._trails -= met

    def _category(self, kind: int) -> Category:
        return Category.AVATAR if kind in self._forms else self._categories.get(kind, Category.STATIC)

    def _avatar(self) -> Cell | None:
        return next((cell for form in self._forms for cell in self._objects.get(form, {}).values()), None)

    def _seen(self, sight: Sight) -> dict[int, frozenset[Cell]]:
        """Without the background and trails, and with the avatar's facings as one class."""
        facings, unseen = self._survey.facings, {self._survey.background, *self._trails}
        seen = {kind: cells for kind, cells in sight.cells.items() if kind not in unseen}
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
        """A class is movable once one has moved, and a creature if they often turn aside of themselves."""
        for kind in (kind for kind in old if kind not in self._forms and old[kind] != self._objects[kind]):
            ways = {
                number: difference(cell, old[kind][number]) for number, cell in self._objects[kind].items()
            }
            in_formation = len(ways) > CONFIG.least_steps and len({*ways.values()}) == 1
            for number, way in ways.items():
                if any(way) and is_near(way, (0, 0)):
                    is_first, self._steps[number] = number not in self._steps, way
                    dx, dy = self._first_steps.setdefault(number, way)
                    self._categories.setdefault(kind, Category.MOVABLE)
                    pushed = avatar is not None and is_near(avatar, old[kind][number])
                    if not (is_first or pushed or kind == self._survey.shot):
                        strays = self._strays[kind]
                        strays[not in_formation and way not in ((dx, dy), (-dx, -dy))] += 1
                        is_straight = strays[False] >= CONFIG.usual * strays.total()
                        self._categories[kind] = Category.MOVABLE if is_straight else Category.NPC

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
