"""One game of an environment, on either engine. ``step`` and ``start`` give an observation and the info."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spritewise.engines.base import Engine
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame, Outcome
from spritewise.gym.observations import NO_SPRITE, avatar_state, avatar_states
from spritewise.gym.setting import TYPED, Setting
from spritewise.rules.simulator.drawings import BLOCK, COUNT
from spritewise.rules.simulator.machine.reports import ACTIONS, OUTCOME, SCORE, TICK
from spritewise.rules.simulator.orders import LEVEL, ORDER, RESTART, REWARD

Step = tuple[Any, float, bool, bool, dict[str, Any]]
_PLAYING, _WON = int(Outcome.PLAYING), int(Outcome.WON)
_MASKS = ((np.arange(1 << len(Action))[:, None] | 1) >> np.arange(len(Action)) & 1).astype(np.int8)
_MOST_KEPT = 1024
_COPIES_AT_ONCE = 64


def avatar_infos(table: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """For each game of a batch, the arrays of its info."""
    return avatar_states(table) | {"action_mask": _MASKS.take(table[:, ACTIONS], axis=0)}


def _copies(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Endless copies of an array's one row. Making them many at once is several times quicker."""
    return chain.from_iterable(map(rows.repeat, repeat(_COPIES_AT_ONCE), repeat(0)))


class BuiltinPlayer:
    """It makes no Frame unless one is asked for."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self._games = setting, setting.new_batch(1)
        self._edition, self._is_plain = int(setting.game.framework), setting.observation in ("grid", "pixels")
        self._open_views()
        self._frame: Frame | None = None
        self.level: int | None = None
        self.is_playing = False

    def __getstate__(self) -> dict[str, object]:
        views = "_sheet", "_drawn", "_row", "_avatar", "_arrays", "_run"
        return {**vars(self), "_frame": self.frame, **dict.fromkeys(views)}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._open_views()

    def _open_views(self) -> None:
        """Keep views of the game's row and drawing, which are faster to reuse than to make at each step."""
        self._sheet, self._row = self._setting.new_sheet(1), self._games.table[0].data
        self._drawn, self._avatar = self._sheet[0], self._row[ACTIONS:]
        self._arrays: dict[bytes, Iterator[tuple[Any, ...]]] = {}
        """By the avatar's part of the row: the arrays of an info, and those of ``objects``."""
        self._run: Callable[[], int] | None = None

    @property
    def frame(self) -> Frame | None:
        if self._frame is None and self.level is not None:
            self._frame = self._games.frame(0)
        return self._frame

    def start(self, level: int | str, seed: int) -> Step:
        if isinstance(level, str):
            self._setting.add_typed_level(self._games, level)
        self.level = self._row[LEVEL] = TYPED if isinstance(level, str) else level
        self._games.seed(0, seed)
        self._run = self._games.shortcut(self.level, self._sheet)
        return self.step(RESTART)

    def step(self, action: int) -> Step:
        row = self._row
        row[ORDER], self._frame, self.is_playing = action, None, False
        if self._run is None or self._run():
            assert self.level is not None
            self._games.run(self._sheet)
            self._run = self._games.shortcut(self.level, self._sheet)
        key, outcome = self._avatar.tobytes(), row[OUTCOME]
        health, speed, heading, mask, parts = next(self._arrays.get(key) or self._new_arrays(key))
        info = {
            "health": health,
            "speed": speed,
            "heading": heading,
            "framework": self._edition,
            "level": self.level,
            "tick": row[TICK],
            "score": float(row[SCORE]),
            "won": outcome == _WON,
            "action_mask": mask,
        }
        playing = self.is_playing = outcome == _PLAYING
        seen = self._drawn.copy() if self._is_plain else self._observe(parts)
        return seen, float(row[REWARD]), not playing, False, info

    def close(self) -> None:
        self.level, self._frame, self.is_playing, self._run = None, None, False, None
        self._games.close()

    def _new_arrays(self, key: bytes) -> Iterator[tuple[Any, ...]]:
        if len(self._arrays) > _MOST_KEPT:
            self._arrays.clear()
        infos = map(_copies, avatar_infos(self._games.table).values())
        parts = {name: each[0] for name, each in self._setting.objects.of_avatars(self._games).items()}
        return self._arrays.setdefault(key, zip(*infos, repeat(parts)))

    def _observe(self, avatar_parts: dict[str, NDArray[Any]]) -> Any:
        sheet = self._sheet
        if self._setting.is_grid:
            return self._setting.observe_batch(sheet, self._games)[0]
        self._setting.objects.check(count := sheet.item(-1, COUNT))
        sheet[count:-1] = NO_SPRITE
        seen = {
            "sprites": sheet[:-1].copy(),
            "count": sheet[-1:, COUNT].copy(),
            "block": sheet[-1:, BLOCK].copy(),
        }
        for name, each in avatar_parts.items():
            seen[name] = each.copy()
        return seen


class FrameworkPlayer:
    def __init__(self, setting: Setting, engine: Engine) -> None:
        self._setting, self._engine = setting, engine
        self.frame: Frame | None = None
        self.level: int | None = None
        self.is_playing = False

    def __getstate__(self) -> None:
        raise SpritewiseError(
            'A game in the real framework cannot be copied or pickled. Use engine="builtin".'
        )

    def start(self, level: int | str, seed: int) -> Step:
        self.is_playing, game = False, self._setting.game
        if isinstance(level, str):
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "level.txt")).write_text(level, "utf-8")
                frame = self._engine.start(replace(game, levels={TYPED: path}), TYPED, seed)
            self._setting.check_fits(frame.columns, frame.rows)
        else:
            frame = self._engine.start(game, level, seed)
        self.level = TYPED if isinstance(level, str) else level
        self._engine.begin_moves()
        return self._show(frame, frame.score)

    def step(self, action: int) -> Step:
        assert self.frame is not None
        return self._show(self._engine.step(Action(action)).frames[-1], self.frame.score)

    def close(self) -> None:
        self.frame, self.is_playing = None, False
        self._engine.close()

    def _show(self, frame: Frame, score: float) -> Step:
        assert self.level is not None
        self.frame, self.is_playing = frame, not frame.over
        info = {
            **avatar_state(frame),
            "framework": int(frame.framework),
            "level": self.level,
            "tick": frame.tick,
            "score": frame.score,
            "won": frame.outcome is Outcome.WON,
            "action_mask": _MASKS[sum(1 << action for action in frame.actions)].copy(),
        }
        return self._setting.observe(frame, self.level), float(frame.score - score), frame.over, False, info
