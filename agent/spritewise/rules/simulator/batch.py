"""Many games under the same rules, stepped, restarted and drawn by one compiled call."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame
from spritewise.processes import register_after_fork
from spritewise.rules.model import Level, Rules
from spritewise.rules.simulator.kernel import direct
from spritewise.rules.simulator.machine.layout import Machine
from spritewise.rules.simulator.machine.reports import STOCK
from spritewise.rules.simulator.orders import APPLIED, FINE, LEVEL, UNFAITHFUL, Drawing, Words
from spritewise.rules.simulator.world import World, luck_of


class _Job(NamedTuple):
    """One thread's share of one level."""

    run: Any
    machine: Machine
    words: Words
    canvas: Any
    world: World


class Batch:
    """Write levels and orders into ``table``, as ``orders.py`` describes, and ``run`` them.

    The first order of a game must be RESTART.
    """

    def __init__(self, rules: Rules, count: int, drawing: Drawing, threads: int = 1) -> None:
        self._rules, self._drawing = rules, drawing
        self.resources = World(rules).program.resources
        """The class of each column from STOCK on."""
        self.table = np.zeros((count, STOCK + len(self.resources)), np.int64)
        self._states = np.zeros(count * 8, np.int64)
        self._levels: dict[int, Level] = {}
        edges = np.linspace(0, count, min(threads, count) + 1).astype(int).tolist()
        self._parts = list(pairwise(edges))
        self._jobs: dict[tuple[int, int], _Job] = {}
        self._pool: ThreadPoolExecutor | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_jobs": {}, "_pool": None}

    def after_fork(self) -> None:
        self._pool = None  # Its threads stayed in the parent.

    def set_level(self, number: int, level: Level) -> None:
        """No game may be under way on a level of that number."""
        self._levels[number] = level
        self._jobs = {key: job for key, job in self._jobs.items() if key[1] != number}

    def seed(self, game: int, seed: int) -> None:
        """For a game that is about to restart."""
        self._states.reshape(len(self.table), -1)[game, 0] = luck_of(seed)

    def run(self, out: NDArray[Any]) -> None:
        """Carry out the orders. ``out`` gets the drawing of each game that had one."""
        while stopped := self._run_part(0, out) if len(self._parts) == 1 else self._run_parts(out):
            self._recover(stopped)

    def shortcut(self, level: int, out: NDArray[Any]) -> Callable[[], int]:
        """A quicker ``run``, for a batch of one game that is on ``level``.

        If it gives anything but 0, it has done nothing: call ``run``, and get a new one.
        """
        run, machine, words, canvas, _ = self._jobs.get((0, level)) or self._job(0, level, out)
        return partial(run, machine, words, self.table, self._states, out, canvas)

    def frame(self, game: int) -> Frame:
        """It has its events only in a batch of one game, which its world still holds."""
        level = int(self.table[game, LEVEL])
        job = self._jobs.get((0, level))
        world = job.world if job else self._world_at(level)
        if job is None or len(self.table) > 1:
            world.restore(self._states.reshape(len(self.table), -1)[game])
        return world.frame(Action(self.table[game, APPLIED]))

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
        self._jobs, self._pool = {}, None

    def _run_parts(self, out: NDArray[Any]) -> int:
        if self._pool is None:
            self._pool = ThreadPoolExecutor(len(self._parts) - 1, "spritewise-batch")
            register_after_fork(self)
        # Jobs are prepared by this thread alone, as a drawing may share what it has made between them.
        for key in product(range(len(self._parts)), self._levels):
            if key not in self._jobs:
                self._job(*key, out)
        others = [self._pool.submit(self._run_part, part, out) for part in range(1, len(self._parts))]
        try:
            return max(self._run_part(0, out), *(other.result() for other in others))
        except BaseException:
            wait(others)  # No thread may still be writing when the caller gives new orders.
            raise

    def _run_part(self, part: int, out: NDArray[Any]) -> int:
        stopped = FINE
        for level in self._levels:
            run, machine, words, canvas, _ = self._jobs.get((part, level)) or self._job(part, level, out)
            stopped = max(stopped, run(machine, words, self.table, self._states, out, canvas))
        return stopped

    def _world_at(self, level: int) -> World:
        world = World(self._rules)
        world.start(self._levels[level])
        return world

    def _job(self, part: int, level: int, out: NDArray[Any]) -> _Job:
        world = self._world_at(level)
        entry, canvas = self._drawing.prepare(world, level)
        words = np.concatenate([[level, *self._parts[part]], world.snapshot()])
        run = direct(entry, world.machine, words, self.table, self._states, out, canvas)
        return self._jobs.setdefault((part, level), _Job(run, world.machine, words, canvas, world))

    def _recover(self, stopped: int) -> None:
        """The game that stopped a run still has its order, and its state from before."""
        if stopped == UNFAITHFUL:
            what = next(job.world.unfaithful for job in self._jobs.values() if job.world.unfaithful)
            raise SpritewiseError(
                f"The built-in engine cannot go on: the game {what}. Try the real framework."
            )
        states = self._states.reshape(len(self.table), -1)
        self._states = np.pad(states, ((0, 0), (0, states.shape[1] // 2))).ravel()
