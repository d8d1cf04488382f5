"""Any game, on either engine, as a Gymnasium environment."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded

from spritewise.frames import Action, Frame
from spritewise.gym.arguments import check_render_mode, chosen_game, refuse_unknown
from spritewise.gym.players import BuiltinPlayer, FrameworkPlayer, Step
from spritewise.gym.setting import Setting
from spritewise.play.loading.engines import AUTO, BUILTIN, open_engine
from spritewise.play.seeds import SEED_LIMIT

_COUNT = len(Action)


def draw_episode(random: np.random.Generator, levels: Sequence[int]) -> tuple[int, int]:
    """A level and a seed."""
    return levels[int(random.integers(len(levels)))], int(random.integers(SEED_LIMIT))


class GameEnv(gymnasium.Env[Any, Any]):
    """An action is an ``Action``'s value, and the reward is the change in score. No clock runs.

    ``level`` is one level, or several to draw from at each reset. ``options={"level": n}`` picks one of them,
    and a text in place of n is a level of its own. ``observation`` is ``grid``, ``full``, ``objects`` or
    ``pixels``, of ``size``. Close the environment: it may own a JVM.
    """

    metadata = {"render_modes": ["rgb_array", "human"], "render_fps": 25}  # noqa: RUF012 (as Gymnasium has it)

    def __init__(
        self,
        game: str | Path | None = None,
        level: int | Sequence[int] | None = None,
        engine: str = AUTO,
        observation: str = "grid",
        max_sprites: int | None = None,
        render_mode: str | None = None,
        framework: int | None = None,
        size: int | tuple[int, int] = 84,
        **unknown: object,
    ) -> None:
        refuse_unknown(unknown, GameEnv)
        check_render_mode(render_mode, self.metadata["render_modes"])
        self.render_mode, self.game = render_mode, chosen_game(game, framework)
        with ExitStack() as until_ready:
            self.engine = until_ready.enter_context(open_engine(engine, framework=self.game.framework))
            self._setting = setting = Setting(self.game, level, self.engine, observation, max_sprites, size)
            builtin = self.engine.name == BUILTIN
            self._player = BuiltinPlayer(setting) if builtin else FrameworkPlayer(setting, self.engine)
            if not builtin:
                until_ready.pop_all()
        self.levels, self.names = setting.levels, setting.names
        """Class names by number, which is also the grid's channel."""
        self._window: Any = None
        self.observation_space = setting.space
        self.action_space = gymnasium.spaces.Discrete(_COUNT)

    def __getstate__(self) -> dict[str, object]:
        self._player.__getstate__()  # The real framework refuses.
        return {**vars(self), "_window": None}

    @property
    def frame(self) -> Frame | None:
        """The newest Frame, in full."""
        return self._player.frame

    def get_action_meanings(self) -> list[str]:
        return [action.name for action in Action]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        chosen = self._setting.chosen_level(options)
        super().reset(seed=seed)
        level, luck = draw_episode(self.np_random, self.levels)
        seen, *_, info = self._player.start(level if chosen is None else chosen, luck)
        if self.render_mode == "human":
            self.render()
        return seen, info

    def step(self, action: Any) -> Step:
        """An unavailable action is NIL. The framework's tick cap is a loss, so nothing is ever truncated."""
        if not self._player.is_playing:
            raise ResetNeeded("No episode is under way. Call reset().")
        if type(action) is not int or not 0 <= action < _COUNT:
            usual = type(action) is np.int64 and 0 <= action < _COUNT
            if not (usual or self.action_space.contains(action)):
                raise InvalidAction(f"{action!r} is not an action. They run from 0 to {_COUNT - 1}.")
            action = int(action)
        result = self._player.step(action)
        if self.render_mode == "human":
            self.render()
        return result

    def render(self) -> Any:
        """Under ``rgb_array``, an array of one shape on all levels. Under ``human``, a window shows it."""
        if self.render_mode is None or self.frame is None or self._player.level is None:
            return None
        picture = self._setting.picture(self.frame, self._player.level)
        if self.render_mode == "rgb_array":
            return np.array(picture)
        from spritewise.viewing.window import Window

        self._window = self._window or Window()
        self._window.show(picture, f"{self.game.name}: tick {self.frame.tick}, score {self.frame.score:g}")
        self._window.pace(self.metadata["render_fps"])
        return None

    def close(self) -> None:
        self._player.close()
        if self._window is not None:
            self._window.close()
