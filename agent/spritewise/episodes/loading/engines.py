"""Opens the engine that a user asked for."""

from collections.abc import Sequence
from pathlib import Path

from spritewise.engines.base import Engine, Game, Reply
from spritewise.engines.gvgai import GvgaiEngine, is_set_up
from spritewise.engines.gvgai.build import find_tool
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame

AUTO, GVGAI, BUILTIN = ENGINES = ("auto", "gvgai", "builtin")


def engine_name(asked: str, needs_framework: str | None = None) -> str:
    """``gvgai`` or ``builtin``. ``auto`` prefers the real framework when it is set up.

    ``needs_framework`` names something that only the real framework can do, for the message.
    """
    asked = asked.lower()
    if asked not in ENGINES:
        raise SpritewiseError(f"There is no engine called {asked}. Choose {', '.join(ENGINES)}.")
    if needs_framework and asked == BUILTIN:
        raise SpritewiseError(f"{needs_framework} needs the real framework: use --engine gvgai.")
    if asked != AUTO:
        return asked
    return GVGAI if needs_framework or (is_set_up() and _has_jdk()) else BUILTIN


def _has_jdk() -> bool:
    try:
        return all(map(find_tool, ("java", "javac")))
    except SpritewiseError:
        return False


def open_engine(asked: str = AUTO, window: bool = False, classpath: Sequence[str | Path] = ()) -> Engine:
    if engine_name(asked, "A window" if window else None) == GVGAI:
        return GvgaiEngine(window, classpath)
    from spritewise.engines.builtin import BuiltinEngine

    return BuiltinEngine()


class ControlledEngine(Engine):
    """The real framework with a Java controller at the keys. The loop's own answers are ignored."""

    name = GVGAI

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

    def close(self) -> None:
        self._engine.close()
