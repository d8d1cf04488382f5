"""Checks, one by one, everything that playing in the real framework needs."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from spritewise.engines.catalog import editions_named, stock_games
from spritewise.engines.gvgai.build import JDK_HINT, checked_framework, find_tool, join_classpath
from spritewise.engines.gvgai.engine import GvgaiEngine
from spritewise.engines.gvgai.install import has_games, has_sprites
from spritewise.engines.gvgai.locations import (
    SETUP_HINT,
    default_edition,
    installed,
    is_set_up,
    own_game_folders,
    sprites_folder,
)
from spritewise.engines.gvgai.pins import published
from spritewise.errors import SpritewiseError
from spritewise.frames import Edition


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str
    """What was found or, if nothing was, how to get it."""
    needed: bool = True
    framework: Edition | None = None


def diagnose(framework: int | None = None) -> Iterator[Finding]:
    """Check one edition, or both. The second of both is not needed while it is simply not installed.

    The bridge is tried only when Java, javac and the jar are there.
    """
    tools = [_check(name, partial(_version, name)) for name in ("java", "javac")]
    yield from tools
    if not (own := _check("jar", lambda: str(default_edition()))).ok:
        yield own
        return
    for edition in editions_named(framework):
        needed = framework is not None or edition == default_edition() or is_set_up(edition)
        jar = _check("jar", partial(_jar, edition), needed, edition)
        yield jar
        yield _check("games", partial(_games, edition), needed, edition)
        yield _check("sprites", partial(_sprites, edition), needed and edition is Edition.Y2021, edition)
        if all(finding.ok for finding in (*tools, jar)):
            yield _check("bridge", partial(_bridge, edition), needed, edition)


def _check(
    name: str, look: Callable[[], str], needed: bool = True, edition: Edition | None = None
) -> Finding:
    try:
        return Finding(name, True, look(), needed, edition)
    except SpritewiseError as error:
        return Finding(name, False, str(error), needed, edition)


def _version(name: str) -> str:
    tool = find_tool(name)
    try:
        done = subprocess.run([tool, "-version"], capture_output=True, text=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError) as error:
        raise SpritewiseError(f"{tool} does not run. {JDK_HINT}") from error
    said = [line for line in (done.stdout + done.stderr).splitlines() if "Picked up" not in line]
    return f"{''.join(said[:1])} ({tool})"


def _jar(edition: Edition) -> str:
    return join_classpath(checked_framework(edition))


def _games(edition: Edition) -> str:
    own = own_game_folders()
    folder, count = own[0] if own else installed(edition, "games"), len(stock_games(edition))
    if own and not count:
        raise SpritewiseError(f"GVGAI_GAMES names {folder}, which has no NAME.txt with a NAME_lvl0.txt.")
    if not own and not has_games(published(edition)):
        raise SpritewiseError(
            f"The games are {'damaged' if folder.is_dir() else 'not installed'}. {SETUP_HINT}"
        )
    return f"{count} in {folder}"


def _sprites(edition: Edition) -> str:
    folder = sprites_folder(edition)
    if folder == installed(edition, "sprites") and not has_sprites(published(edition)):
        effect = "Some games throw" if edition is Edition.Y2021 else "Pictures show plain shapes"
        raise SpritewiseError(f"{effect} without them. {SETUP_HINT}")
    return str(folder)


def _bridge(edition: Edition) -> str:
    with GvgaiEngine(framework=edition) as engine:
        engine.live_heap_bytes()
    return "compiled, and the JVM answers"
