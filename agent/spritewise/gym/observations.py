"""Frames as arrays of fixed shape, for Gymnasium."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame
from spritewise.frames.frame import CLASS, SPRITE_COLUMNS, X, Y
from spritewise.rules.simulator.batch import Batch
from spritewise.rules.simulator.drawings import BLOCK, COUNT
from spritewise.rules.simulator.machine.reports import FACING, HEALTH, LIMIT, SPEED, STOCK

NO_SPRITE = -1
_FACINGS = (Action.UP, Action.LEFT, Action.DOWN, Action.RIGHT)
_FACING_NUMBERS = np.array(_FACINGS)
_HEADINGS = np.array([action.step for action in Action], np.float32)
_FEWEST_ROWS = 1024
_INT32 = np.iinfo(np.int32)
_FLOAT_LIMIT = float(np.finfo(np.float32).max) / 2


def avatar_state(frame: Frame) -> dict[str, NDArray[Any]]:
    """The avatar's points, their highest so far and their limit; its speed; and its heading."""
    return {
        "health": np.array([frame.health, frame.max_health, frame.health_limit], np.int32),
        "speed": np.array([frame.speed], np.float32),
        "heading": np.array(frame.heading, np.float32),
    }


def avatar_states(table: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """``avatar_state`` for each game of a batch."""
    return {
        "health": table[:, HEALTH : LIMIT + 1].astype(np.int32),
        "speed": table.view(np.float64)[:, SPEED, None].astype(np.float32),
        "heading": _HEADINGS.take(table[:, FACING], axis=0),
    }


class GridView:
    """Shape (classes, rows, columns): 1 where a sprite of that class has its centre.

    A smaller level sits at the top left. Sprites outside the level are left out.
    """

    def __init__(self, first_frames: Sequence[Frame], classes: int) -> None:
        rows, columns = max(f.rows for f in first_frames), max(f.columns for f in first_frames)
        self.space = spaces.Box(0, 1, (classes, rows, columns), np.uint8)

    def __call__(self, frame: Frame) -> NDArray[np.uint8]:
        grid = np.zeros(self.space.shape, np.uint8)
        sprites, half = frame.sprites.T, frame.block // 2
        x, y = (sprites[X] + half) // frame.block, (sprites[Y] + half) // frame.block
        inside = (x.view(np.uint32) < frame.columns) & (y.view(np.uint32) < frame.rows)
        _, rows, columns = grid.shape
        grid.put(((sprites[CLASS] * rows + y) * columns + x)[inside], 1)
        return grid


class FullView:
    """The grid as floats, and then planes that each hold one number of the avatar's all over.

    They are its facing (up, left, down, right), its health, and each of ``resources``.
    """

    def __init__(self, grid: GridView, resources: Sequence[int]) -> None:
        self.grid, self.resources = grid, list(resources)
        classes, rows, columns = grid.space.shape
        planes = classes + len(_FACINGS) + 1 + len(resources)
        self.space = spaces.Box(-_FLOAT_LIMIT, _FLOAT_LIMIT, (planes, rows, columns), np.float32)

    def __call__(self, frame: Frame) -> NDArray[np.float32]:
        facing = next((action for action in _FACINGS if action.step == frame.facing), Action.NIL)
        numbers = [[facing, frame.health, *(frame.resources.get(kind, 0) for kind in self.resources)]]
        return self.of_grids(self.grid(frame)[None], np.array(numbers))[0]

    def of_grids(self, grids: NDArray[np.uint8], numbers: NDArray[np.int64]) -> NDArray[np.float32]:
        """A row of ``numbers`` is a facing, as its action, the health and the resources."""
        planes, classes = np.empty((len(grids), *self.space.shape), np.float32), grids.shape[1]
        planes[:, :classes] = grids
        planes[:, classes:] = np.hstack([numbers[:, :1] == _FACING_NUMBERS, numbers[:, 1:]])[..., None, None]
        return planes


class ObjectView:
    """``Frame.sprites`` padded with NO_SPRITE, with their count, the block size and the avatar's state.

    Under 2021 that includes ``avatar_state``.
    """

    def __init__(self, first_frames: Sequence[Frame], classes: int, max_sprites: int | None) -> None:
        self._classes = classes
        self.rows = max_sprites or max(_FEWEST_ROWS, 4 * max(len(f.sprites) for f in first_frames))
        self.space = spaces.Dict(
            sprites=spaces.Box(_INT32.min, _INT32.max, (self.rows, SPRITE_COLUMNS), np.int32),
            count=spaces.Box(0, self.rows, (1,), np.int32),
            block=spaces.Box(0, _INT32.max, (1,), np.int32),
            facing=spaces.Box(-1, 1, (2,), np.int32),
            resources=spaces.Box(_INT32.min, _INT32.max, (classes,), np.int32),
        )
        if first_frames[0].framework is Edition.Y2021:
            self.space["health"] = spaces.Box(_INT32.min, _INT32.max, (3,), np.int32)
            self.space["speed"] = spaces.Box(-_FLOAT_LIMIT, _FLOAT_LIMIT, (1,), np.float32)
            self.space["heading"] = spaces.Box(-_FLOAT_LIMIT, _FLOAT_LIMIT, (2,), np.float32)

    def __call__(self, frame: Frame) -> dict[str, Any]:
        self.check(count := len(frame.sprites))
        sprites = np.full((self.rows, SPRITE_COLUMNS), NO_SPRITE, np.int32)
        sprites[:count] = frame.sprites
        return {
            "sprites": sprites,
            "count": np.array([count], np.int32),
            "block": np.array([frame.block], np.int32),
            "facing": np.array(frame.facing, np.int32),
            "resources": np.array([frame.resources.get(n, 0) for n in range(self._classes)], np.int32),
            **(avatar_state(frame) if frame.framework is Edition.Y2021 else {}),
        }

    def check(self, count: int) -> None:
        if count > self.rows:
            raise SpritewiseError(f"The game now has {count} sprites. Raise max_sprites from {self.rows}.")

    def new_sheet(self, count: int) -> NDArray[np.int32]:
        """What a ``RowDrawing`` draws in, for so many games."""
        return np.full((count * (self.rows + 1), SPRITE_COLUMNS), NO_SPRITE, np.int32)

    def of_sheet(self, sheet: NDArray[np.int32], count: int) -> dict[str, Any]:
        """The parts that a batch of so many games has drawn."""
        counts, blocks = sheet[-count:, COUNT, None].copy(), sheet[-count:, BLOCK, None].copy()
        self.check(counts.max())
        return {"sprites": sheet[:-count].reshape(count, self.rows, -1), "count": counts, "block": blocks}

    def of_avatars(self, games: Batch) -> dict[str, Any]:
        """The other parts, for each game of a batch."""
        states, resources = avatar_states(games.table), np.zeros((len(games.table), self._classes), np.int32)
        resources[:, games.resources] = games.table[:, STOCK:]
        shown = {"facing": states["heading"].astype(np.int32), "resources": resources}
        return shown | (states if "health" in self.space.spaces else {})
