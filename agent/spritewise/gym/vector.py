"""Many games as one Gymnasium vector environment."""

import os
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import NDArray

from spritewise.engines.builtin import BuiltinEngine
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Outcome
from spritewise.gym.arguments import (
    check_count,
    check_render_mode,
    chosen_autoreset,
    chosen_game,
    refuse_unknown,
    seeds_of_games,
    step_limit,
)
from spritewise.gym.environment import draw_episode
from spritewise.gym.players import avatar_infos
from spritewise.gym.setting import TYPED, Setting
from spritewise.rules.simulator.machine.reports import OUTCOME, SCORE, TICK
from spritewise.rules.simulator.orders import LEVEL, ORDER, RESTART, REWARD, SHOW

Infos = dict[str, Any]
_GAMES_A_THREAD = 256
"""With fewer games, handing them to another thread takes longer than stepping them."""
_INFOS, _COUNT = 9, len(Action)
_PLAYING, _WON = int(Outcome.PLAYING), int(Outcome.WON)


class GameVectorEnv(VectorEnv):
    """``num_envs`` games on the built-in engine. The other arguments are those of ``GameEnv``.

    It gives what a ``SyncVectorEnv`` of ``GameEnv``s would: each game draws its levels and luck from a
    generator of its own. The results do not depend on ``threads``.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}  # noqa: RUF012 (as Gymnasium has it)

    def __init__(
        self,
        num_envs: int,
        game: str | Path | None = None,
        level: int | Sequence[int] | None = None,
        observation: str = "grid",
        max_sprites: int | None = None,
        render_mode: str | None = None,
        framework: int | None = None,
        size: int | tuple[int, int] = 84,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        max_episode_steps: int | None = None,
        **unknown: object,
    ) -> None:
        refuse_unknown(unknown, GameVectorEnv)
        check_render_mode(render_mode, self.metadata["render_modes"])
        self.num_envs, self.render_mode = check_count("num_envs", num_envs), render_mode
        self._mode, self._step_limit = chosen_autoreset(autoreset_mode), step_limit(max_episode_steps)
        if threads is None:
            threads = min(max(num_envs // _GAMES_A_THREAD, 1), os.cpu_count() or 1)
        check_count("threads", threads)
        self.metadata = self.metadata | {"autoreset_mode": self._mode}
        with BuiltinEngine() as engine:
            self._setting = setting = Setting(
                chosen_game(game, framework), level, engine, observation, max_sprites, size
            )
        self.game, self.levels, self.names = setting.game, setting.levels, setting.names
        self._games = setting.new_batch(num_envs, threads)
        self._editions = np.full(num_envs, int(self.game.framework))
        self._everywhere = np.ones((_INFOS, num_envs), np.bool_)
        self._over: NDArray[np.bool_] | None = None
        """The games that are terminated or truncated. None until a reset, and after a step that failed."""
        self._steps = np.zeros(num_envs, np.int64)
        """The length of each game's episode so far. It is kept only under a step limit."""
        self._generators = [seeding.np_random() for _ in range(num_envs)]
        """Each game's, with its seed."""
        self.single_observation_space, self.single_action_space = setting.space, spaces.Discrete(len(Action))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    @property  # type: ignore[misc]
    def np_random(self) -> tuple[np.random.Generator, ...]:  # type: ignore[override]
        return tuple(random for random, _ in self._generators)

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(seed for _, seed in self._generators)

    def get_action_meanings(self) -> list[str]:
        return [action.name for action in Action]

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, Infos]:
        """``seed`` is one, or one a game. ``options`` may have ``level`` and Gymnasium's ``reset_mask``."""
        chosen, table = self._setting.chosen_level(options, "reset_mask"), self._games.table
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if (
            mask.shape != (self.num_envs,)
            or mask.dtype != np.bool_
            or (self._over is None and not mask.all())
        ):
            raise SpritewiseError(f"reset_mask takes {self.num_envs} booleans, all true at the first reset.")
        seeds = seeds_of_games(seed, self.num_envs)
        if isinstance(chosen, str):
            if (table[~mask, LEVEL] == TYPED).any():
                raise SpritewiseError("Other games are still on the last level that was given as text.")
            self._setting.add_typed_level(self._games, chosen)
        for game, own in enumerate(seeds):
            if mask[game] and own is not None:
                self._generators[game] = seeding.np_random(own)
        orders = self._with_restarts(mask, SHOW)
        if chosen is not None:
            table[mask, LEVEL] = TYPED if isinstance(chosen, str) else chosen
        return self._run(orders)[0], _only(mask, self._infos())

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        over, orders = self._over, np.asarray(actions)
        if over is None or (self._mode is AutoresetMode.DISABLED and over.any()):
            raise ResetNeeded("A game has no episode under way. Call reset().")
        if (
            orders.shape != over.shape
            or orders.dtype.kind not in "iu"
            or np.count_nonzero(orders.astype(np.uint64) >= _COUNT)
        ):
            raise InvalidAction(f"Give {self.num_envs} actions, each from 0 to {len(Action) - 1}.")
        if self._step_limit:
            self._steps += 1
        seen, terminated, truncated = self._run(self._with_restarts(over, orders))
        rewards, infos = self._games.table[:, REWARD].astype(np.float64), self._infos()
        if self._mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            finals = np.full(self.num_envs, None)
            for game, each in enumerate(iterate(self.observation_space, seen)):
                finals[game] = deepcopy(each) if ended[game] else None
            seen = self._run(self._with_restarts(ended, SHOW))[0]
            infos = self._infos() | {
                "final_obs": finals,
                "_final_obs": ended,
                "final_info": _only(ended, infos),
                "_final_info": ended.copy(),
            }
        return seen, rewards, terminated, truncated, infos

    def render(self) -> Any:
        if self.render_mode is None or self._over is None:
            return None
        levels = self._games.table[:, LEVEL].tolist()
        return tuple(
            np.array(self._setting.picture(self._games.frame(game), at)) for game, at in enumerate(levels)
        )

    def close_extras(self, **_: Any) -> None:
        self._over = None
        if hasattr(self, "_games"):  # Gymnasium also closes one whose making failed.
            self._games.close()

    def _with_restarts(self, restarting: NDArray[np.bool_], others: Any) -> NDArray[np.int64]:
        """Draw the next episode of those games. Gives their orders, and ``others`` for the rest."""
        for game in restarting.nonzero()[0].tolist():
            self._games.table[game, LEVEL], luck = draw_episode(self._generators[game][0], self.levels)
            self._games.seed(game, luck)
            self._steps[game] = 0
        return np.where(restarting, np.int64(RESTART), others)

    def _run(self, orders: NDArray[np.int64]) -> tuple[Any, NDArray[np.bool_], NDArray[np.bool_]]:
        """Gives the observations, and which games are terminated and truncated."""
        games, limit, self._over = self._games, self._step_limit, None
        games.table[:, ORDER] = orders
        sheet = self._setting.new_sheet(self.num_envs)
        games.run(sheet)
        terminated = games.table[:, OUTCOME] != _PLAYING
        truncated = self._steps >= limit if limit else np.zeros(self.num_envs, np.bool_)
        self._over = terminated | truncated
        return self._setting.observe_batch(sheet, games), terminated, truncated

    def _infos(self) -> Infos:
        table = self._games.table
        infos = avatar_infos(table) | {
            "framework": self._editions.copy(),
            "level": table[:, LEVEL].copy(),
            "tick": table[:, TICK].copy(),
            "score": table[:, SCORE].astype(np.float64),
            "won": table[:, OUTCOME] == _WON,
        }
        infos.update(zip(_mask_keys(*infos), self._everywhere.copy(), strict=True))
        return infos


def _only(games: NDArray[np.bool_], infos: Infos) -> Infos:
    """Clear the other games' values and masks, in place."""
    for array in infos.values():
        array[~games] = 0
    return infos


@cache
def _mask_keys(*keys: str) -> list[str]:
    return [f"_{key}" for key in keys]
