"""The simulator and the heuristic's tables that every search of one planner shares."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.frames.frame import ID, X
from spritewise.planning.budget import MoveBudget
from spritewise.planning.heuristic.analysis import Analysis
from spritewise.planning.heuristic.estimate import estimate
from spritewise.planning.heuristic.paths import note_resting
from spritewise.planning.heuristic.tables import TABLES
from spritewise.planning.search.futures import play, state_key, trace_avatar
from spritewise.rules.model import Level, Rules, SpriteClass
from spritewise.rules.ontology import Avatar, Behaviour
from spritewise.rules.simulator import Hidden, World
from spritewise.rules.simulator.compiled import (
    LARGEST_SNAPSHOT,
    NONE,
    address_of,
    lazy_zeros,
    new_record,
    restore,
    save,
)

EMPTY_GAME = Rules((SpriteClass("wall", Behaviour.IMMOVABLE), SpriteClass("avatar", Avatar.MOVING)))
"""For compiling the kernels before there are any rules."""


@dataclass(frozen=True)
class Scene:
    """A frame with its hidden values."""

    frame: Frame
    hidden: Hidden

    def with_avatar_at(self, cell: int) -> "Scene":
        """The same scene with the avatar, which it must have, moved to ``cell``."""
        frame, sprites = self.frame, self.frame.sprites.copy()
        assert frame.avatar is not None
        row, column = divmod(cell, frame.columns)
        sprites[sprites[:, ID] == frame.avatar[ID], X:] = column * frame.block, row * frame.block
        return Scene(replace(frame, sprites=sprites), self.hidden)


def empty_scene(world: World) -> Scene:
    """An avatar alone, in a world of ``EMPTY_GAME``."""
    world.start(Level(3, 1, ((1, 0, 0),)))
    return Scene(frame := world.frame(), world.starting_hidden(frame))


class Context:
    """Holds one scene at a time, and plays lines of actions from it."""

    analysis: Analysis
    budget: MoveBudget
    scene: Scene

    def __init__(self, rules: Rules, seed: int) -> None:
        self.world = World(rules)
        self.machine = self.world.machine
        self.tables = new_record(TABLES)
        self.tables["estimate_code"] = address_of(estimate, self.machine, self.tables)
        self.tables["refuge"] = NONE
        self.random = random.Random(seed)
        self._words = lazy_zeros(LARGEST_SNAPSHOT, np.int64)
        self._possible = 0

    def forget(self) -> None:
        """Have the rules analysed anew at the next move."""
        self._possible = 0

    def begin_move(self, scene: Scene, budget: Budget) -> None:
        self.budget = MoveBudget(self.tables, budget)
        self._load(scene)
        kinds = np.flatnonzero(self.machine["census"][: self.machine["n_classes"]]).tolist()
        present = sum(1 << kind for kind in kinds)
        if present & ~self._possible:
            self.analysis = Analysis(self.machine, present, self.tables)
            self._possible = self.analysis.possible

    def go_to(self, scene: Scene) -> None:
        """Put the machine into a scene's state."""
        if scene is self.scene:
            restore(self.machine, self._words, 0)
        else:
            self._load(scene)

    def draw_future(self) -> int:
        future = self.tables["future"] = self.random.getrandbits(62)
        return future

    def key(self) -> int:
        return state_key(self.machine, self.tables)

    def estimate(self) -> float:
        """The estimate of the machine's state, in which the game must not be over."""
        return estimate(self.machine, self.tables)

    @property
    def speed(self) -> float:
        """The cells a tick at which the avatar's class moves, in the scene."""
        traits = self.machine["classes"][self.tables["form"]]
        return float(traits["speed"] / traits["cooldown"]) or 1.0

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.machine["outcome"])

    def play(self, actions: Sequence[int], until_key: int = 0, share: float = 1.0) -> int:
        """Play on from the machine's state, within a share of the budget. Gives the number played.

        It also stops when the game ends, or at a state whose key is ``until_key``.
        """
        line, at = np.array(actions, np.int8), 0
        for _ in self.budget.slices(share):
            before, at = at, play(self.machine, self.tables, line, at, until_key)
            if at in (before, len(line)):
                break
        return at

    def play_few(self, actions: Sequence[int]) -> int:
        """As ``play``, for a few actions, whatever is left of the budget."""
        self.budget.lift()
        return play(self.machine, self.tables, np.array(actions, np.int8), 0, 0)

    def places_along(self, actions: Sequence[int]) -> list[tuple[int, int]]:
        """The avatar's place after each action from the machine's state, within a small limit of work."""
        places = np.zeros((len(actions), 2), np.int64)
        count = trace_avatar(self.machine, self.tables, np.array(actions, np.int8), places)
        return [(x, y) for x, y in places[:count].tolist()]

    def _load(self, scene: Scene) -> None:
        machine, tables = self.machine, self.tables
        self.world.load(scene.frame, scene.hidden)
        self.scene = scene
        note_resting(machine, tables)
        save(machine, self._words, 0)
        tables["form"] = NONE if machine["avatar"] == NONE else machine["sprites"][machine["avatar"]]["kind"]
        tables["actions"] = sum(1 << action for action in scene.frame.actions) | machine["waits"]
        tables["n_actions"] = max((Action.USE, *scene.frame.actions)) + 1
