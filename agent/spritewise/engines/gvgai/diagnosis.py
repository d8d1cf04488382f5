"""Checks, one by one, everything that playing in the real framework needs."""

import os
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spritewise.engines.catalog import stock_games
from spritewise.engines.gvgai.build import JDK_HINT, checked_framework, find_tool, join_classpath
from spritewise.engines.gvgai.engine import GvgaiEngine
from spritewise.engines.gvgai.install import has_games
from spritewise.engines.gvgai.locations import SETUP_HINT, games_folder, sprites_folder
from spritewise.engines.gvgai.pins import published
from spritewise.errors import SpritewiseError


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str
    """What was found or, if nothing was, how to get it."""
    needed: bool = True


def diagnose() -> Iterator[Finding]:
    """The bridge is tried only when Java, javac and the jar are there."""
    basics = [
        _check("java", lambda: _version("java")),
        _check("javac", lambda: _version("javac")),
        _check("jar", lambda: join_classpath(checked_framework())),
    ]
    yield from basics
    yield _check("games", _games)
    yield _check("sprites", _sprites, needed=False)
    if all(finding.ok for finding in basics):
        yield _check("bridge", _bridge)


def _check(name: str, look: Callable[[], str], needed: bool = True) -> Finding:
    try:
        return Finding(name, True, look(), needed)
    except SpritewiseError as error:
        return Finding(name, False, str(error), needed)


def _version(name: str) -> str:
    tool = find_tool(name)
    try:
        done = subprocess.run([tool, "-version"], capture_output=True, text=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError) as error:
        raise SpritewiseError(f"{tool} does not run. {JDK_HINT}") from error
    said = [line for line in (done.stdout + done.stderr).splitlines() if "Picked up" not in line]
    return f"{''.join(said[:1])} ({tool})"


def _games() -> str:
    folder = games_folder()
    if os.environ.get("GVGAI_GAMES"):
        if not stock_games():
            raise SpritewiseError(f"GVGAI_GAMES names {folder}, which has no NAME.txt with a NAME_lvl0.txt.")
    elif not has_games(published()):
        raise SpritewiseError(f"The games are {'damaged' if folder else 'not installed'}. {SETUP_HINT}")
    return f"{len(stock_games())} in {folder}"


def _sprites() -> str:
    if not sprites_folder().is_dir():
        raise SpritewiseError(f"Only pictures use them, and draw coloured squares instead. {SETUP_HINT}")
    return str(sprites_folder())


def _bridge() -> str:
    with GvgaiEngine() as engine:
        engine.live_heap_bytes()
    return "compiled, and the JVM answers"
