"""Opens the engine that a user asked for."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from spritewise.engines.base import GYM, Engine, Game, Reply
from spritewise.engines.gvgai import GvgaiEngine, is_set_up
from spritewise.engines.gvgai.build import find_tool
from spritewise.engines.gvgai.locations import SETUP_HINT, default_edition
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame

AUTO, GVGAI, BUILTIN = ENGINES = ("auto", "gvgai", "builtin")


def engine_name(asked: str, needs_framework: str | None = None, editions: Iterable[Edition] = ()) -> str:
    """``gvgai`` or ``builtin``. ``auto`` prefers the real framework when it is set up.

    If ``auto`` passes over one that is set up, it logs why. ``editions`` are those to be played.
    ``needs_framework`` names something that only the real framework can do, for the message.
    """
    asked, editions = str(asked).lower(), set(editions)
    if Edition.ENVIRONMENT in editions:
        if len(editions) > 1:
            raise SpritewiseError("Environments and VGDL games run on different engines. Name them apart.")
        if needs_framework or asked not in (AUTO, GYM):
            raise SpritewiseError(
                f"{needs_framework or f'Engine {asked}'} needs a VGDL game, not an environment."
            )
        return GYM
    if asked not in ENGINES:
        raise SpritewiseError(f"There is no engine called {asked}. Choose {', '.join(ENGINES)}.")
    if needs_framework and asked == BUILTIN:
        raise SpritewiseError(f"{needs_framework} needs the real framework: use --engine gvgai.")
    if asked != AUTO:
        return asked
    if needs_framework:
        return GVGAI
    if not is_set_up():
        return BUILTIN
    for edition in sorted(editions) or [default_edition()]:
        if obstacle := _obstacle(edition):
            logging.getLogger(__name__).warning(
                "Using the built-in engine, not GVG-AI %d. %s", edition, obstacle
            )
            return BUILTIN
    return GVGAI


def _obstacle(edition: Edition) -> str | None:
    try:
        find_tool("java")
        find_tool("javac")
    except SpritewiseError as error:
        return str(error)
    return None if is_set_up(edition) else f"That edition is not installed. {SETUP_HINT}"


def open_engine(
    asked: str = AUTO,
    window: bool = False,
    classpath: Sequence[str | Path] = (),
    framework: Edition | None = None,
) -> Engine:
    """``framework`` is the edition of the first game. Either engine then follows each game's own."""
    name = engine_name(asked, "A window" if window else None, [framework] if framework else [])
    if name == GVGAI:
        return GvgaiEngine(window, classpath, framework)
    if name == GYM:
        from spritewise.engines.environment.engine import EnvironmentEngine

        return EnvironmentEngine()
    from spritewise.engines.builtin import BuiltinEngine

    return BuiltinEngine()


class ControlledEngine(Engine):
    """The real framework with a Java controller at the keys. The loop's own answers are ignored."""

    name, is_trusted = GVGAI, True

    def __init__(self, engine: GvgaiEngine, controller: str, think_ms: float) -> None:
        self._engine = engine
        self._controller = controller
        self._think_ms = think_ms

    def start(self, game: Game, level: int, seed: int, move_ms: float | None = None) -> Frame:
        return self._engine.start_controller(game, level, seed, self._controller, self._think_ms)

    def begin_moves(self) -> None:
        self._engine.begin_moves()

    def step(self, action: Action) -> Reply:
        return self._engine.step(action)

    def escape(self) -> float:
        return self._engine.escape()

    def close(self) -> None:
        self._engine.close()
