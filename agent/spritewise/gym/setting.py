"""What a single and a vector environment share: the game, its levels and how they are observed."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from PIL import Image

from spritewise.engines.base import Engine, Game
from spritewise.errors import SpritewiseError
from spritewise.frames import Frame
from spritewise.gym.arguments import check_count, is_whole
from spritewise.gym.observations import FullView, GridView, ObjectView
from spritewise.gym.pixels import PixelDrawing
from spritewise.rules.simulator.batch import Batch
from spritewise.rules.simulator.drawings import GridDrawing, RowDrawing
from spritewise.rules.simulator.machine.reports import FACING, HEALTH, STOCK
from spritewise.rules.simulator.orders import Drawing
from spritewise.rules.vgdl import class_names, parse_level, read_level, read_rules, resource_names
from spritewise.viewing.pictures.painter import BACKGROUND, Painter

OBSERVATIONS = ("grid", "full", "objects", "pixels")
TYPED = -1
"""The number of a level that was given as text."""
_MOST_PIXELS = 4096


class Setting:
    """The arguments are those of ``GameEnv``."""

    def __init__(
        self,
        game: Game,
        level: int | Sequence[int] | None,
        engine: Engine,
        observation: str,
        max_sprites: int | None,
        size: int | tuple[int, int],
    ) -> None:
        if observation not in OBSERVATIONS:
            raise SpritewiseError(
                f"There is no observation called {observation!r}. Choose {', '.join(OBSERVATIONS)}."
            )
        sides = np.ravel(size)
        if (
            len(sides) not in (1, 2)
            or sides.dtype.kind not in "iu"
            or not 0 < sides.min() <= sides.max() <= _MOST_PIXELS
        ):
            raise SpritewiseError(
                f"size is a side, or a height and a width, from 1 to {_MOST_PIXELS} pixels."
            )
        self.game, self.observation, self._size = game, observation, (int(sides[-1]), int(sides[0]))
        self.levels: list[int] = np.ravel(min(game.levels) if level is None else level).tolist()
        if not self.levels or not all(map(is_whole, self.levels)):
            raise SpritewiseError(f"level is a level's number, or a list of at least one, not {level!r}.")
        if max_sprites is not None:
            check_count("max_sprites", max_sprites)
        self.names = class_names(game.path)
        self._firsts = [engine.start(game, number, 0) for number in self.levels]
        self.grid = GridView(self._firsts, max(self.names) + 1)
        held = resource_names(game.path) if observation == "full" else ()
        self.full = FullView(self.grid, [number for number, name in self.names.items() if name in held])
        self.objects = ObjectView(self._firsts, max(self.names) + 1, max_sprites)
        pixels = spaces.Box(0, 255, (*self._size[::-1], 3), np.uint8)
        self.space: Any = dict(
            zip(OBSERVATIONS, (self.grid.space, self.full.space, self.objects.space, pixels), strict=True)
        )[observation]
        self.is_grid = observation in ("grid", "full")
        self._pixels = PixelDrawing(game, self.grid.space.shape[:0:-1], self._size)  # type: ignore[arg-type]

    def __deepcopy__(self, _: object) -> "Setting":
        return self

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if not isinstance(value, Painter)}

    def observe(self, frame: Frame, level: int) -> Any:
        if self.observation == "pixels":
            return self._pixels.of_frame(frame, level)
        return {"grid": self.grid, "full": self.full, "objects": self.objects}[self.observation](frame)  # type: ignore[operator]

    def picture(self, frame: Frame, level: int) -> Image.Image:
        """Of the same size on every level."""
        widths, heights = zip(*map(self._painter.size, self._firsts), strict=True)
        picture = Image.new("RGB", (max(widths), max(heights)), BACKGROUND)
        drawn = self._painter.draw(frame, None if level == TYPED else level)
        drawn.thumbnail(picture.size)
        picture.paste(drawn)
        return picture

    def chosen_level(self, options: Mapping[str, Any] | None, *others: str) -> int | str | None:
        """The number or the text that the options of a reset ask for. ``others`` are further known ones."""
        if unknown := sorted({*map(str, options or ())} - {"level", *others}):
            raise SpritewiseError(
                f"reset has no option {unknown[0]!r}. It takes {' and '.join(['level', *others])}."
            )
        level = (options or {}).get("level")
        if level is not None and not isinstance(level, str) and level not in self.levels:
            raise SpritewiseError(f"This environment was made for levels {self.levels}, not for {level}.")
        return level if level is None or isinstance(level, str) else int(level)

    def check_fits(self, columns: int, rows: int) -> None:
        """The observation's shape was fixed by the environment's own levels."""
        _, most_rows, most_columns = self.grid.space.shape
        if self.observation != "objects" and (columns > most_columns or rows > most_rows):
            raise SpritewiseError(
                f"The level is {columns} by {rows} cells, "
                f"and this environment takes {most_columns} by {most_rows}."
            )

    def new_batch(self, count: int, threads: int = 1) -> Batch:
        drawings: dict[str, Drawing] = {"objects": RowDrawing(self.objects.rows), "pixels": self._pixels}
        games = Batch(self._rules, count, drawings.get(self.observation) or GridDrawing(self.grid), threads)
        for number in self.levels:
            games.set_level(number, read_level(self.game.levels[number], self._rules))
        return games

    def add_typed_level(self, games: Batch, text: str) -> None:
        level = parse_level(text, self._rules)
        self.check_fits(level.columns, level.rows)
        games.set_level(TYPED, level)

    def new_sheet(self, count: int) -> NDArray[Any]:
        """What a batch of so many games draws in."""
        if self.observation == "objects":
            return self.objects.new_sheet(count)
        return np.empty((count, *(self.grid.space if self.is_grid else self.space).shape), np.uint8)

    def observe_batch(self, sheet: NDArray[Any], games: Batch) -> Any:
        """The observations of a batch that has just drawn in ``sheet``, which they may use."""
        if self.observation == "objects":
            return self.objects.of_sheet(sheet, len(games.table)) | self.objects.of_avatars(games)
        return self._with_planes(sheet, games) if self.observation == "full" else sheet

    def _with_planes(self, grids: NDArray[np.uint8], games: Batch) -> NDArray[np.float32]:
        """The ``full`` observations of a batch. A resource that no rule uses is never held."""
        columns = {kind: STOCK + slot for slot, kind in enumerate(games.resources)}
        numbers = games.table[:, [FACING, HEALTH, *(columns.get(kind, 0) for kind in self.full.resources)]]
        numbers[:, 2:] *= np.array([kind in columns for kind in self.full.resources], np.bool_)
        return self.full.of_grids(grids, numbers)

    @cached_property
    def _rules(self) -> Any:
        return read_rules(self.game.path, self.game.framework)

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self.game)
