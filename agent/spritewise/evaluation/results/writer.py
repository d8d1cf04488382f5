"""Writes an evaluation's folder, so that a crash at any moment records each episode exactly once.

A game is done when, and only when, its lines are in ``episodes.jsonl``. That file is replaced whole, after
the game's other files are in place.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import locket

from spritewise.episodes.episode import RECORD_VERSION
from spritewise.episodes.files.destinations import prepare_folder
from spritewise.errors import SpritewiseError
from spritewise.evaluation.jobs.job import Failed, Finished
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.reader import KIND, VERSION, Record, read_run
from spritewise.evaluation.settings import content_of
from spritewise.frames.storage import write_document, write_whole

_OUTPUTS = (paths.EPISODES, paths.FAILURES, paths.REPORT, paths.ACTIONS, paths.MODELS, paths.REPLAYS)


class Ledger:
    """Get one from ``open_ledger``."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        run = read_run(folder)
        self.done = set(run.games)
        self._failures = {failure["game"]: failure for failure in run.failures}

    def add(self, result: Finished | Failed) -> None:
        if isinstance(result, Finished):
            self._add_finished(result)
            self._failures.pop(result.game, None)
        else:
            self._failures[result.game] = {
                "version": RECORD_VERSION,
                "game": result.game,
                "reason": result.reason,
            }
        if self._failures:
            write_whole(self._folder / paths.FAILURES, _lines(self._failures.values()))
        else:
            (self._folder / paths.FAILURES).unlink(missing_ok=True)

    def _add_finished(self, result: Finished) -> None:
        if result.game in self.done:
            return
        if not all(paths.belongs_to(result.game, path) for path in result.files):
            raise SpritewiseError(f"A worker sent files that are not those of {result.game}.")
        for log in (self._folder / paths.ACTIONS).glob("*.txt"):
            if paths.belongs_to(result.game, f"{paths.ACTIONS}/{log.name}"):
                log.unlink()  # Left by an attempt that was killed before its lines were written.
        for path, content in result.files.items():
            write_whole(self._folder / path, content)
        episodes = self._folder / paths.EPISODES
        earlier = content_of(episodes).rstrip() if episodes.exists() else b""
        write_whole(episodes, (earlier + b"\n" if earlier else b"") + _lines(result.records))
        self.done.add(result.game)


@contextmanager
def open_ledger(folder: Path, identity: Record) -> Iterator[Ledger]:
    """Start or resume a run. Other settings, other people's files and a second writer are refused."""
    prepare_folder(folder)
    if not (folder / paths.SETTINGS).exists():
        for name in _OUTPUTS:
            if (folder / name).exists():
                raise SpritewiseError(
                    f"{folder} already has {name}, which is not from an evaluation. Choose another --out."
                )
    lock = locket.lock_file(folder / paths.LOCK, timeout=0)
    try:
        lock.acquire()
    except locket.LockError:
        raise SpritewiseError(f"Another evaluation is writing to {folder}.") from None
    try:
        if not (folder / paths.SETTINGS).exists():
            write_document(folder / paths.SETTINGS, KIND, VERSION, {"settings": identity})
        _check_same(read_run(folder).settings, identity, folder)
        for place in (".", paths.ACTIONS, paths.MODELS, paths.REPLAYS):
            for partial in (folder / place).glob(".*.partial"):
                partial.unlink()
        yield Ledger(folder)
    finally:
        lock.release()


def _check_same(stored: Record, asked: Record, folder: Path) -> None:
    differences = [
        _difference(key, stored.get(key), asked[key]) for key in asked if stored.get(key) != asked[key]
    ]
    if differences:
        raise SpritewiseError(
            f"{folder} holds a run with other settings: {'; '.join(differences)}. Choose another --out."
        )


def _difference(key: str, stored: object, asked: object) -> str:
    if isinstance(stored, dict) and isinstance(asked, dict):
        names = sorted(name for name in stored | asked if stored.get(name) != asked.get(name))
        return f"the games differ ({', '.join(names[:5])}{', ...' if len(names) > 5 else ''})"
    if key in ("sources", "classpath"):
        return f"the files of its {key} differ"
    return f"--{key.replace('_', '-')} was {stored}, not {asked}"


def _lines(records: Iterable[Record]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()
