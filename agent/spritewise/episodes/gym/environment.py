"""Any game, on either engine, as a Gymnasium environment."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from PIL import Image

from spritewise.engines.catalog import find_game
from spritewise.episodes.gym.observations import GridView, ObjectView, avatar_state
from spritewise.episodes.loading.engines import AUTO, open_engine
from spritewise.episodes.pictures.painter import BACKGROUND, Painter
from spritewise.episodes.seeds import SEED_LIMIT
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame, Outcome
from spritewise.rules.vgdl import class_names


class GameEnv(gymnasium.Env[Any, Any]):
    """An action is an ``Action``'s value, and the reward is the change in score. No clock runs.

    ``level`` is one level, or several to draw from at each reset; ``options={"level": n}`` picks one of them.
    ``observation`` is ``grid`` or ``objects``. Close the environment: it may own a JVM.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}  # noqa: RUF012 (Gymnasium's own declaration)

    def __init__(
        self,
        game: str | Path,
        level: int | Sequence[int] | None = None,
        engine: str = AUTO,
        observation: str = "grid",
        max_sprites: int | None = None,
        render_mode: str | None = None,
        framework: int | None = None,
    ) -> None:
        if observation not in ("grid", "objects"):
            raise SpritewiseError(f"There is no observation called {observation!r}. Choose grid or objects.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SpritewiseError(f"There is no render mode called {render_mode!r}. Choose rgb_array.")
        self.render_mode = render_mode
        self.game = find_game(game, framework)
        self.levels: list[int] = np.ravel(min(self.game.levels) if level is None else level).tolist()
        if not self.levels:
            raise SpritewiseError("Name at least one level.")
        self.names = class_names(self.game.path)
        """Class names by number, which is also the grid's channel."""
        self.frame: Frame | None = None
        """The newest Frame, in full."""
        with ExitStack() as until_ready:
            self.engine = until_ready.enter_context(open_engine(engine, framework=self.game.framework))
            firsts = [self.engine.start(self.game, number, 0) for number in self.levels]
            classes = max(self.names) + 1
            self._view = (
                GridView(firsts, classes)
                if observation == "grid"
                else ObjectView(firsts, classes, max_sprites)
            )
            self._painter = Painter(self.game)
            until_ready.pop_all()
        widths, heights = zip(*map(self._painter.size, firsts), strict=True)
        self._picture_size = max(widths), max(heights)
        self._level = self.levels[0]
        self.observation_space = self._view.space
        self.action_space = gymnasium.spaces.Discrete(len(Action))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        level = (options or {}).get("level", self.np_random.choice(self.levels))
        if level not in self.levels:
            raise SpritewiseError(f"This environment was made for levels {self.levels}, not for {level}.")
        self._level = int(level)
        self.frame = self.engine.start(self.game, self._level, int(self.np_random.integers(SEED_LIMIT)))
        self.engine.begin_moves()
        return self._view(self.frame), self._info(self.frame)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """An unavailable action is NIL. The framework's tick cap is a loss, so nothing is ever truncated."""
        if self.frame is None or self.frame.over:
            raise ResetNeeded("No episode is under way. Call reset().")
        if not self.action_space.contains(action):
            raise InvalidAction(f"{action!r} is not an action. They run from 0 to {len(Action) - 1}.")
        score = self.frame.score
        frame = self.frame = self.engine.step(Action(int(action))).frames[-1]
        return self._view(frame), float(frame.score - score), frame.over, False, self._info(frame)

    def render(self) -> Any:
        """An RGB array of the same shape on every level, under ``render_mode="rgb_array"``."""
        if self.render_mode is None or self.frame is None:
            return None
        picture = Image.new("RGB", self._picture_size, BACKGROUND)
        picture.paste(self._painter.draw(self.frame, self._level))
        return np.array(picture)

    def close(self) -> None:
        self.frame = None
        self.engine.close()

    def _info(self, frame: Frame) -> dict[str, Any]:
        return {
            **avatar_state(frame),
            "framework": int(frame.framework),
            "level": self._level,
            "tick": frame.tick,
            "score": frame.score,
            "won": frame.outcome is Outcome.WON,
            "action_mask": np.array([a is Action.NIL or a in frame.actions for a in Action], np.int8),
        }
