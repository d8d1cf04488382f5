"""Reads an observation as which classes are in which cells."""

import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from spritewise.engines.environment.config import CONFIG
from spritewise.errors import SpritewiseError

Cell = tuple[int, int]
"""Column and row, or a step in them."""

_TRANSFORM = """\
Spritewise needs a whole view of a grid: a 2-D array of whole numbers, or a stack of 0/1 channels, as in:
    space = gymnasium.spaces.Box(0, most, (rows, columns), int)
    env = gymnasium.wrappers.TransformObservation(env, lambda observation: grid_of(observation), space)"""


class Sight(NamedTuple):
    columns: int
    rows: int
    cells: dict[int, frozenset[Cell]]
    """By class, for those in view."""


@dataclass(frozen=True)
class View:
    env: gymnasium.Env
    read: Callable[[Any], Sight]
    names: Mapping[int, str]
    facings: Mapping[int, Cell] = field(default_factory=dict)
    """The classes whose encoding states a direction."""


def difference(one: Cell, other: Cell) -> Cell:
    return one[0] - other[0], one[1] - other[1]


def is_near(one: Cell, other: Cell) -> bool:
    return max(map(abs, difference(one, other))) <= 1


def view_of(env: gymnasium.Env, channels: str | None = None) -> View:
    """``channels`` is the axis of a stack, ``first`` or ``last``. It is needed unless the grid is square."""
    if channels not in (None, "first", "last"):
        raise SpritewiseError(f"channels is first or last, not {channels!r}.")
    space, minigrid = env.observation_space, sys.modules.get("minigrid.minigrid_env")
    if minigrid and isinstance(env.unwrapped, minigrid.MiniGridEnv) and _is_minigrid_encoding(space):
        return _minigrid_view(env)
    given = env.metadata.get("object_names", {})
    names = dict(given.items() if isinstance(given, Mapping) else enumerate(given))
    names = {int(value) % CONFIG.most_classes: str(name) for value, name in names.items()}
    is_array = isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete)
    shape = (space.shape or ()) if is_array else ()
    if len(shape) == 2:
        return View(env, _read_values, names)
    if len(shape) != 3:
        raise SpritewiseError(f"The environment's observation is {space}.\n{_TRANSFORM}")
    axis = _channel_axis(shape, channels)
    if shape[axis] > CONFIG.most_classes:
        raise SpritewiseError(f"The observation has more than {CONFIG.most_classes:,} channels.")
    names = {number: f"channel {number}" for number in range(shape[axis])} | names
    return View(env, lambda stack: _read_channels(np.moveaxis(_checked(stack, 3), axis, 0)), names)


def _channel_axis(shape: tuple[int, ...], channels: str | None) -> int:
    if channels:
        return 0 if channels == "first" else -1
    if (shape[0] == shape[1]) == (shape[1] == shape[2]):
        raise SpritewiseError(
            f"The observation has shape {shape}. Are its channels on the first axis or the last? Add "
            '@channels=first or @channels=last to its name, or pass Environment(env, channels="first").'
        )
    return -1 if shape[0] == shape[1] else 0


def _checked(observation: Any, dimensions: int) -> NDArray:
    array = np.asarray(observation)
    if array.ndim != dimensions or array.dtype.kind not in "biuf" or not array.size:
        raise SpritewiseError(f"An observation is not of the environment's observation space.\n{_TRANSFORM}")
    return array


def _sight(shape: tuple[int, ...], kinds: NDArray, rows: NDArray, columns: NDArray) -> Sight:
    cells: dict[int, list[Cell]] = {}
    for kind, column, row in zip(kinds.tolist(), columns.tolist(), rows.tolist(), strict=True):
        cells.setdefault(kind, []).append((column, row))
    return Sight(shape[1], shape[0], {kind: frozenset(cells[kind]) for kind in sorted(cells)})


def _check_size(shape: tuple[int, ...]) -> None:
    if shape[0] * shape[1] > CONFIG.most_cells:
        raise SpritewiseError(f"A grid of {shape[1]} by {shape[0]} has over {CONFIG.most_cells:,} cells.")


def _read_values(observation: Any) -> Sight:
    grid, limit = _checked(observation, 2).astype(float), CONFIG.most_classes // 2
    _check_size(grid.shape)
    if len(odd := grid[(grid != grid.round()) | (abs(grid) >= limit)]):
        raise SpritewiseError(
            f"A cell has the value {odd[0]:g}, not a whole number of up to three digits.\n{_TRANSFORM}"
        )
    rows, columns = np.indices(grid.shape).reshape(2, -1)
    return _sight(grid.shape, grid.astype(int).ravel() % CONFIG.most_classes, rows, columns)


def _read_channels(stack: NDArray) -> Sight:
    _check_size(stack.shape[1:])
    if len(odd := stack[(stack != 0) & (stack != 1)]):
        raise SpritewiseError(f"A channel has the value {odd[0]:g}, not 0 or 1.\n{_TRANSFORM}")
    return _sight(stack.shape[1:], *stack.nonzero())


def _is_minigrid_encoding(space: spaces.Space) -> bool:
    """The image has three numbers to a cell, and may be alone or have the mission beside it."""
    image = space.get("image") if isinstance(space, spaces.Dict) else space
    return isinstance(image, spaces.Box) and image.shape[2:] == (3,)


def _minigrid_view(env: gymnasium.Env) -> View:
    """A class is a type, a colour and a state. The array's first axis is the column."""
    from minigrid.core import constants
    from minigrid.wrappers import FullyObsWrapper

    if "FullyObsWrapper" not in str(env):
        logging.getLogger("spritewise").warning("Minigrid's view is partial, so FullyObsWrapper is applied.")
    whole = FullyObsWrapper(env.unwrapped)
    types, colours, directions = constants.OBJECT_TO_IDX, constants.COLOR_TO_IDX, constants.DIR_TO_VEC
    weights = np.array([len(colours) * len(directions), len(directions), 1])

    def number(*code: int) -> int:
        return int(weights @ code)

    def read(_: object) -> Sight:
        image = whole.observation({})["image"].swapaxes(0, 1)
        rows, columns = (image[..., 0] != types["empty"]).nonzero()
        return _sight(image.shape, image[rows, columns] @ weights, rows, columns)

    states = {"door": constants.STATE_TO_IDX}
    names = {
        number(types[name], colours[colour], state): f"{word} {colour} {name}".strip()
        for name in sorted(types.keys() - {"unseen", "empty", "agent"})
        for colour in colours
        for word, state in states.get(name, {"": 0}).items()
    }
    agent = number(types["agent"], colours["red"], 0)
    facings = {agent + state: (int(dx), int(dy)) for state, (dx, dy) in enumerate(directions)}
    return View(env, read, names | {agent: "agent"}, facings)
