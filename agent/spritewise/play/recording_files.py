"""Reads the files and folders that a user names as traces of one game."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

from spritewise.engines.base import Domain, Engine, Game
from spritewise.errors import SpritewiseError
from spritewise.play.game_identity import checksum_of, names_of
from spritewise.play.loading.engines import BUILTIN, open_engine
from spritewise.play.replays import ActionLog, check_replays, first_difference, trace_of_log
from spritewise.storage.files import failing_as, read_whole
from spritewise.storage.trace import Trace, read_trace

OnSkip = Callable[[Path, str], object]
"""Is told of each file that is not learned from, and why."""


def read_recordings(
    paths: Sequence[Path], game: Game | None, level: int | None, engine: str, on_skip: OnSkip
) -> list[Trace]:
    """The episodes in traces, action logs and folders of them, in order. Those of another game are refused.

    Logs need ``game``. They are played again on the engine named, at ``level`` or else their names' levels.
    """
    files = list(_files(paths, on_skip))
    traces = {path: read_trace(path) for path in files if _is_trace(path)}
    logs = []
    for log in (ActionLog.read(path) for path in files if path not in traces):
        if twin := next((path for path, trace in traces.items() if log.is_episode_of(trace)), None):
            on_skip(log.path, f"its episode is in {twin}")
        else:
            logs.append(log)
    if not traces and not logs:
        raise SpritewiseError(f"There is no trace or action log in {', '.join(map(str, paths))}.")
    if game is None:
        if logs:
            raise SpritewiseError(f"{logs[0].path} is an action log: name its game with --game.")
        _check_alike(traces)
        return list(traces.values())

    where = game.name if isinstance(game, Domain) else game.path
    names, checksum = names_of(game), checksum_of(game)
    with ExitStack() as stack:

        @cache
        def opened(name: str) -> Engine:
            return stack.enter_context(open_engine(name, framework=game.framework))

        for path, trace in traces.items():
            _check_label(path, trace, (game.name.casefold(), names, game.framework))
            if trace.checksum is None:
                check_replays(path, trace, game, opened(BUILTIN if trace.engine == BUILTIN else engine))
            elif trace.checksum != checksum:
                raise SpritewiseError(
                    f"{path} was recorded on a {trace.game} with other rules than {where}. "
                    "To learn the game as it was recorded, leave out --game."
                )
        for log in logs:
            traces[log.path] = replace(trace_of_log(log, game, level, opened(engine)), names=names)
    return [traces[path] for path in files if path in traces]


def _is_trace(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def _files(paths: Sequence[Path], on_skip: OnSkip) -> Iterator[Path]:
    """Each file once, however often it is named."""
    seen = set()
    for given in paths:
        with failing_as(f"read {given}"):
            is_folder = given.is_dir()
            for path in sorted(given.iterdir()) if is_folder else [given]:
                if (real := os.path.realpath(path)) in seen:
                    continue
                if is_folder and path.is_dir():
                    on_skip(path, "it is a folder within a folder")
                elif path.is_file() and not path.stat().st_size:
                    on_skip(path, "it is empty")
                elif is_folder and not _looks_recorded(path):
                    on_skip(path, "it is neither a trace nor an action log")
                else:
                    seen.add(real)
                    yield path


def _looks_recorded(path: Path) -> bool:
    """A damaged recording counts, so that it is refused by name. Notes and a system's hidden files do not."""
    if path.name.startswith(".") or not path.is_file():
        return False
    if path.suffix.lower() == ".txt":
        return b"\nACTION_" in read_whole(path).replace(b"\0", b"").replace(b"\r", b"\n")
    return _is_trace(path)


def _label(trace: Trace) -> tuple[str, dict[int, str], int]:
    return trace.game.casefold(), dict(trace.names), trace.frames[0].framework


def _check_label(path: Path, trace: Trace, wanted: tuple[str, dict[int, str], int]) -> None:
    if _label(trace) != wanted:
        raise SpritewiseError(
            f"{path} is of another game than {wanted[0]} in edition {wanted[2]}. A model is of one game."
        )


def _check_alike(traces: Mapping[Path, Trace]) -> None:
    """When no game is given, check that the traces do not contradict each other."""
    earlier: dict[Path, Trace] = {}
    for path, trace in traces.items():
        _check_label(path, trace, _label(next(iter(traces.values()))))
        for other_path, other in earlier.items():
            if _contradict(trace, other):
                raise SpritewiseError(
                    f"{other_path} and {path} were recorded on different rules of {trace.game}. "
                    "A model is of one game."
                )
        earlier[path] = trace


def _contradict(one: Trace, other: Trace) -> bool:
    if one.checksum and other.checksum:
        return one.checksum != other.checksum
    # A difference in frame 0 is an edit of the level, which changes no rule.
    same_luck = (one.level, one.seed, one.engine) == (other.level, other.seed, other.engine)
    return same_luck and first_difference(one.frames, other.frames) not in (None, 0)
