"""The test that every engine must pass."""

import numpy as np

from spritewise.engines.base import Engine, Game
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame
from spritewise.frames.checks import check_frame


def check_engine(engine: Engine, game: Game, moves: int = 200) -> None:
    """Play each level twice at random, and raise a SpritewiseError that names the first broken promise."""
    for level in game.levels:
        first, again = (_random_episode(engine, game, level, moves) for _ in range(2))
        if first != again:
            raise SpritewiseError(
                f"Engine {engine.name} gave other frames for the same seed and actions, on level {level}. "
                "Seed its chance in start, count ids from the start, and give each frame its own arrays."
            )


def _random_episode(engine: Engine, game: Game, level: int, moves: int) -> list[Frame]:
    def require(holds: object, promise: str) -> None:
        if not holds:
            raise SpritewiseError(f"Engine {engine.name}, level {level}, tick {frames[-1].tick}: {promise}.")

    random, frames = np.random.default_rng(level), [engine.start(game, level, seed=level)]
    check_frame(frames[0], None, engine.name)
    require(frames[0].tick == 0 and not frames[0].over, "start must show tick 0 of a game in play")
    require(frames[0].framework == game.framework, "a frame's framework must be the game's")
    require(frames[0].avatar is not None and frames[0].actions, "the first frame needs an avatar and actions")
    engine.begin_moves()
    while not frames[-1].over and len(frames) <= moves:
        actions = frames[-1].actions or (Action.NIL,)
        action = actions[random.integers(len(actions))]
        reply = engine.step(action)
        require(reply.frames and not reply.late_moves, "with no time limit, a step gives a frame on time")
        for frame in reply.frames:
            check_frame(frame, frames[-1], engine.name)
            require(not np.shares_memory(frame.sprites, frames[-1].sprites), "frames must not share sprites")
            frames.append(frame)
        require(reply.frames[0].last_action == action, "last_action must be the action that was played")
        if reply.truncated:
            break
    return frames
