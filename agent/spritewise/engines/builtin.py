"""Plays games on the compiled simulator, with no Java."""

import math
import time

from spritewise.engines.base import Engine, Game, Reply
from spritewise.engines.builtin_copies import WorldCopies
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame
from spritewise.frames.copies import Copies
from spritewise.rules.simulator import World
from spritewise.rules.simulator.machine.layout import Divergence
from spritewise.rules.vgdl import read_level, read_rules
from spritewise.rules.vgdl.source import NotSimulated

_ADVICE = "The real framework may play it: try --engine gvgai."


class BuiltinEngine(Engine):
    """Gives the Frames that the framework would. Its random numbers are its own, so luck differs.

    The game does not run while an answer is awaited. The ticks that a late answer has cost are
    played as NIL when it arrives.
    """

    name, is_trusted = "builtin", True

    def __init__(self) -> None:
        self._world: World | None = None
        self._playing = False
        self._limit_ms = math.inf
        self._shown = 0.0

    def start(self, game: Game, level: int, seed: int, move_ms: float | None = None) -> Frame:
        self._playing = False
        level_path = game.level_path(level)
        try:
            rules = read_rules(game.path, game.framework)
            board = read_level(level_path, rules)
        except NotSimulated as lack:
            raise NotSimulated(f"{lack}\n{_ADVICE}") from None
        world = self._world = self._world or World(rules)
        world.set_rules(rules)
        # A step and a frame now, so that nothing compiles or loads inside a move.
        world.start(board)
        world.step(Action.NIL)
        world.seed(seed)
        world.start(board)
        self._limit_ms = math.inf if move_ms is None else move_ms
        self._playing = True
        self.begin_moves()
        return world.frame()

    def begin_moves(self) -> None:
        self._shown = time.perf_counter()

    def step(self, action: Action) -> Reply:
        taken_ms = (time.perf_counter() - self._shown) * 1000
        if self._world is None or not self._playing:
            raise SpritewiseError("No episode is under way: start one first.")
        late = taken_ms > self._limit_ms
        frames = [self._tick(self._world, Action.NIL if late else Action(action))]
        while (
            self._playing and frames[-1].avatar is not None and taken_ms > self._limit_ms * (len(frames) + 1)
        ):
            frames.append(self._tick(self._world, Action.NIL))
        late_ticks = len(frames) if late else 0
        while self._playing and frames[-1].avatar is None:
            frames.append(self._tick(self._world, Action.NIL))
        self._shown = time.perf_counter()
        return Reply(tuple(frames), late_ticks, taken_ms)

    def copies(self) -> Copies:
        assert self._world is not None
        return WorldCopies(self._world)

    def escape(self) -> float:
        assert self._world is not None
        self._world.step(Action.NIL)
        self._playing = False
        return float(self._world.machine["score"])

    def close(self) -> None:
        self._world, self._playing = None, False

    def _tick(self, world: World, action: Action) -> Frame:
        self._playing = False
        world.step(action)
        if world.unfaithful:
            cause = f"The built-in engine cannot go on: the game {world.unfaithful}."
            framework_fails = world.machine["divergence"] == Divergence.ABANDONED
            raise SpritewiseError(cause if framework_fails else f"{cause} {_ADVICE}")
        frame = world.frame()
        self._playing = not frame.over
        return frame
