"""The simulator and the guide that every search of one planner shares."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spritewise.frames import Budget, Frame, Outcome
from spritewise.frames.frame import CLASS
from spritewise.planning.budget import Meter
from spritewise.planning.heuristic.analysis import Analysis
from spritewise.planning.heuristic.distances import note_resting
from spritewise.planning.heuristic.estimate import estimate
from spritewise.planning.heuristic.tables import GUIDE
from spritewise.planning.search.futures import play, state_key
from spritewise.rules.model import Rules
from spritewise.rules.simulator import Hidden, World
from spritewise.rules.simulator.compiled import LARGEST_SNAPSHOT, NONE, address_of, new_record, restore, save


@dataclass(frozen=True)
class Scene:
    """A frame with its hidden values."""

    frame: Frame
    hidden: Hidden


class Bench:
    """Holds one scene at a time, and plays lines of actions from it."""

    analysis: Analysis
    meter: Meter
    scene: Scene

    def __init__(self, rules: Rules, seed: int) -> None:
        self.world = World(rules)
        self.machine = self.world.machine
        self.guide = new_record(GUIDE)
        self.guide["estimate_code"] = address_of(estimate, self.machine, self.guide)
        self.guide["refuge"] = NONE
        self.random = random.Random(seed)
        self._words = np.zeros(LARGEST_SNAPSHOT, np.int64)
        self._possible = 0

    def forget(self) -> None:
        """Have the rules analysed anew at the next move."""
        self._possible = 0

    def begin_move(self, scene: Scene, budget: Budget) -> None:
        self.meter = Meter(self.guide, budget)
        self.world.check(scene.frame)
        present = int(np.bitwise_or.reduce(1 << scene.frame.sprites[:, CLASS].astype(np.int64)))
        if present & ~self._possible:
            self.analysis = Analysis(self.machine, present)
            self.analysis.write(self.guide)
            self._possible = self.analysis.possible
        self._load(scene)

    def go_to(self, scene: Scene) -> None:
        """Put the machine into a scene's state."""
        if scene is self.scene:
            restore(self.machine, self._words, 0)
        else:
            self._load(scene)

    def draw_future(self) -> int:
        future = self.guide["future"] = self.random.getrandbits(62)
        return future

    def key(self) -> int:
        return state_key(self.machine, self.guide)

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.machine["outcome"])

    def play(self, actions: Sequence[int], until_key: int = 0, share: float = 1.0) -> int:
        """Play on from the machine's state, within a share of the budget. Gives the number played.

        It also stops when the game ends, or at a state whose key is ``until_key``.
        """
        line, at = np.array(actions, np.int8), 0
        for _ in self.meter.slices(share):
            before, at = at, play(self.machine, self.guide, line, at, until_key)
            if at in (before, len(line)):
                break
        return at

    def play_few(self, actions: Sequence[int]) -> int:
        """As ``play``, for so few actions that it does not matter what is left of the budget."""
        self.meter.lift()
        return play(self.machine, self.guide, np.array(actions, np.int8), 0, 0)

    def _load(self, scene: Scene) -> None:
        machine, guide = self.machine, self.guide
        self.world.load(scene.frame, scene.hidden)
        self.scene = scene
        note_resting(machine, guide)
        save(machine, self._words, 0)
        guide["form"] = NONE if machine["avatar"] == NONE else machine["sprites"][machine["avatar"]]["kind"]
        guide["actions"] = sum(1 << action for action in {0, *scene.frame.actions})
