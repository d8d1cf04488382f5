"""A Gymnasium environment, where a game is wanted."""

import ast
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from enum import EnumMeta
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import gymnasium

from spritewise.engines.base import GYM_PREFIX, Domain
from spritewise.engines.environment.config import CONFIG
from spritewise.engines.environment.survey import Survey, survey
from spritewise.engines.environment.views import view_of
from spritewise.errors import AsError, SpritewiseError
from spritewise.frames import Edition
from spritewise.frames.frame import ACTION_NAMES, LOAD, PLACES, VICTORY


class Environment(Domain):
    """``env`` stays the caller's to close. ``channels`` is ``first`` or ``last``, for a stack of them."""

    def __init__(self, env: gymnasium.Env, channels: str | None = None) -> None:
        if not isinstance(env, gymnasium.Env):
            raise SpritewiseError(f"A game is a name, a file or a gymnasium.Env, not a {type(env).__name__}.")
        name = env.spec.id if env.spec else type(env.unwrapped).__name__
        super().__init__(re.sub(r"[^\w.-]", "-", name), levels=CONFIG.levels, framework=Edition.ENVIRONMENT)
        space = env.action_space
        if not isinstance(space, gymnasium.spaces.Discrete) or space.n > CONFIG.most_actions:
            raise SpritewiseError(
                f"The actions of {self.name} are {space}. Spritewise needs a Discrete space of at most "
                f"{CONFIG.most_actions}, which gymnasium.wrappers.TransformAction can make."
            )
        self.first_action, self._actions = int(space.start), int(space.n)
        self.as_error = AsError(f"Environment {self.name}")
        with self.as_error:
            self.view = view_of(env, channels)

    @cached_property
    def survey(self) -> Survey:
        with self.as_error:
            return survey(self.view, self._actions, self.first_action)

    @cached_property
    def names(self) -> Mapping[int, str]:
        seen = {kind for episode in self.survey.episodes for step in episode for kind in step.after.cells}
        half = CONFIG.most_classes // 2
        things = {kind: f"value {(kind + half) % CONFIG.most_classes - half}" for kind in seen}
        things |= dict.fromkeys(self.survey.forms, "avatar") if len(self.survey.forms) == 1 else {}
        things |= self.view.names
        names = things | {CONFIG.most_classes + kind: f"carried {name}" for kind, name in things.items()}
        meanings = self._meanings()
        for key, action in self.survey.actions.items():
            names[ACTION_NAMES + key] = str(meanings.get(action, f"action {self.first_action + action}"))
        if self.survey.has_movers:
            places = ("top row", "bottom row", "left column", "right column", "starting cell")
            names |= zip(PLACES, places, strict=True)
        return dict(sorted(names.items())) | {LOAD: "load", VICTORY: "victory"}

    @property
    def signature(self) -> str:
        return f"{self.name} {min(self.survey.forms)} {[(int(k), n) for k, n in self.survey.actions.items()]}"

    def _meanings(self) -> dict[int, str]:
        """Environments name their actions by Atari's method, or in an enumeration."""
        inner = self.view.env.unwrapped
        if inner.action_space is not self.view.env.action_space:
            return {}
        if hasattr(inner, "get_action_meanings"):
            return dict(enumerate(inner.get_action_meanings()))
        members: Any = getattr(inner, "actions", None)
        if not isinstance(members, EnumMeta):
            return {}
        return {each.value: name for name, each in dict[str, Any](members.__members__).items()}


class NamedEnvironment(Environment):
    """``gym:ID``, followed by any ``@key=value`` for ``gymnasium.make``. It is closed with its engine."""

    def __init__(self, address: str) -> None:
        name, *settings = address[len(GYM_PREFIX) :].strip().split("@")
        if odd := next((each for each in settings if "=" not in each), None):
            raise SpritewiseError(f"In {address}, write @{odd} as @key=value.")
        options = {key: _value(text) for key, _, text in (each.partition("=") for each in settings)}
        channels = options.pop("channels", None)
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        with AsError(f"Environment {name}"):
            env = _make(name, options)
        super().__init__(env, channels)
        self.address = address


def _value(text: str) -> Any:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false") else text)
    return text


def _make(name: str, options: Mapping[str, Any]) -> gymnasium.Env:
    """A package may register its environments by an entry point, which Gymnasium no longer loads."""
    namespace = name.rpartition(":")[2].partition("/")[0]
    if not any(spec.namespace == namespace for spec in gymnasium.registry.values()):
        for plugin in entry_points(group="gymnasium.envs", name=namespace):
            plugin.load()()
    try:
        return gymnasium.make(name, disable_env_checker=True, **options)
    except gymnasium.error.UnregisteredEnv as error:
        advice = "" if ":" in name else f" Name the module that registers it: {GYM_PREFIX}MODULE:{name}"
        raise SpritewiseError(f"{str(error).strip()}{advice}") from None
    except ModuleNotFoundError as error:
        missing = getattr(error.__cause__, "name", error.name)
        raise SpritewiseError(f"Cannot make {name}: there is no module {missing}. Install it.") from None
