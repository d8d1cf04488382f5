"""A search of copies for a first win, which needs no rules: return to a rare state, then explore from it.

The method is Go-Explore (Ecoffet et al., 2021). Luck is fixed, so a state is no more than the path to it.
"""

import heapq
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.lines import Kept, affordable, random_lines
from spritewise.agents.rules.agent import share_of
from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.frames.copies import Copies, Result, Route

LUCK = 0


@dataclass
class _Stage:
    """States that count as equally far on in the game."""

    progress: int
    paths: dict[Hashable, bytes] = field(default_factory=dict)
    """The shortest to each cell."""
    queue: list[tuple[int, int, Hashable]] = field(default_factory=list)
    """A heap of the cells, by visits and then by age."""


class _Archive:
    """Visits stages in turn, and the least visited cell of each. Progress earns ``greed`` visits."""

    def __init__(self, greed: float) -> None:
        self.stages: dict[Hashable, _Stage] = {}
        self._greed = greed
        self._queue: list[tuple[float, int, Hashable]] = []

    def add(self, stage: Hashable, cell: Hashable, path: bytes, progress: int) -> _Stage:
        """``progress`` is the stage's, if it is new."""
        if (found := self.stages.get(stage)) is None:
            found = self.stages[stage] = _Stage(progress)
            heapq.heappush(self._queue, (-self._greed * progress, -len(self.stages), stage))
        if (known := found.paths.get(cell)) is None:
            if len(found.paths) < CONFIG.most_cells:
                heapq.heappush(found.queue, (0, -len(found.paths), cell))
                found.paths[cell] = path
        elif len(path) < len(known):
            found.paths[cell] = path
        return found

    def peek(self) -> bytes:
        if not self._queue:
            return b""
        stage = self.stages[self._queue[0][2]]
        return stage.paths[stage.queue[0][2]]

    def choose(self) -> bytes:
        turn, age, name = self._queue[0]
        stage = self.stages[name]
        visits, order, cell = stage.queue[0]
        heapq.heapreplace(stage.queue, (visits + 1, order, cell))
        # A stage that has been searched through soon gives way.
        heapq.heapreplace(self._queue, (turn + 1 + visits, age, name))
        return stage.paths[cell]


class Explorer:
    """Searches a little in each move, from the level's start after ``wait`` ticks of standing still."""

    def __init__(self, copies: Copies, first: Frame, random: np.random.Generator, wait: int = 0) -> None:
        self.wait, self._waited = wait, -1
        self._copies, self._random, self._block = copies, random, first.block
        self._actions: Sequence[Action] = first.actions
        # Three views of the same states, which take turns.
        self._places = _Archive(0)
        self._gains = _Archive(CONFIG.greed)
        self._layouts = _Archive(CONFIG.layout_greed)
        self._turn = self._offers = 0
        self._reached: bytes | None = None
        """The path of ``Kept.FRONTIER``."""
        self._target = b""
        self._there: Result | None = None
        self.steps = 0
        self.win: bytes = b""
        """A line that wins from the level's start, given ``LUCK``."""
        self.has_stalled = False
        """Whether one step of the game has outlasted a move. The search would go back there, so it ends."""

    def work(self, budget: Budget) -> None:
        last = self.steps + affordable(budget)
        while not (self.win or self.has_stalled) and self.steps < last:
            if budget.seconds_left() < CONFIG.least_work / 2:
                return
            if self._waited < self.wait:
                task = self._wait
            else:
                task = self._explore if self._reached == self._target else self._return
            goes_on = task(budget)
            self.has_stalled = budget.seconds_left() < -CONFIG.stall
            if not goes_on:
                return

    def far_line(self) -> bytes:
        """A line to one of the states that it means to go on from. It differs from call to call."""
        self._offers += 1
        return (self._gains, self._layouts)[self._offers % 2].peek()

    def _wait(self, budget: Budget) -> bool:
        done = max(self._waited, 0)
        route = Route(Kept.ROOT if done else Kept.START, Kept.ROOT, LUCK)
        results = self._copies.try_out([bytes(self.wait - done)], budget, route)
        self._waited = done + results[0].steps if results else self._waited
        return bool(results and results[0].outcome is Outcome.PLAYING)

    def _return(self, budget: Budget) -> bool:
        """Go on towards the target. Gives False if the move's time ran out first."""
        done, start = self._reached, Kept.FRONTIER
        if done is None or not self._target.startswith(done):
            done, start = b"", Kept.ROOT
        results = self._copies.try_out([self._target[len(done) :]], budget, Route(start, Kept.FRONTIER, LUCK))
        for self._there in results:
            self.steps += self._there.steps + 1
            self._reached = self._target[: len(done) + self._there.steps]
            if self._there.outcome is not Outcome.PLAYING:
                self._choose_target()
        return bool(results)

    def _explore(self, budget: Budget) -> bool:
        assert self._there is not None
        # The longer the return was, the more lines it has to pay for.
        count = 1 + CONFIG.samples + len(self._target) // CONFIG.depth
        lines = random_lines(self._actions, self._random, count, CONFIG.depth)
        results = self._copies.try_out(
            lines.tolist(),
            share_of(budget, CONFIG.large_share),
            Route(Kept.FRONTIER, luck=LUCK),
            each_step=True,
        )
        starts = [at for at, result in enumerate(results) if result.steps == 1]
        for line, begin, end in zip(lines, starts, [*starts[1:], len(results)], strict=False):
            self._file(self._target + line.tobytes(), results[begin:end])
        self.steps += len(results) + 1
        self._choose_target()
        return bool(results)

    def _file(self, path: bytes, results: list[Result]) -> None:
        assert self._there is not None
        if results[-1].outcome is Outcome.WON:
            self.win = bytes(self.wait) + path[: len(self._target) + len(results)]
            return
        if results[-1].outcome is Outcome.LOST:
            results = results[: -CONFIG.foresight // 2]  # From the last steps there may be no way on.
        before, half = self._there, self._block // 2
        gains = self._gains.stages.get((before.census, before.score))
        progress = gains.progress if gains else 0
        for result in results:
            _, score, steps, x, y, census, layout = result
            so_far = path[: len(self._target) + steps]
            place = (x + half) // self._block, (y + half) // self._block
            progress += -1 if score < before.score else score > before.score or census != before.census
            progress = self._gains.add((census, score), place, so_far, progress).progress
            self._places.add(census, place, so_far, progress)
            self._layouts.add(census, (place, layout), so_far, progress)
            before = result

    def _choose_target(self) -> None:
        self._turn += 1
        archives = (self._places, self._gains, self._layouts)
        self._target = archives[self._turn % len(archives)].choose() if self._places.stages else b""
        if self._there is not None and self._there.outcome is not Outcome.PLAYING:
            self._reached = None
