"""Writes an evaluation's folder, so that a crash at any moment records each episode exactly once.

A game is done when, and only when, its lines are in ``episodes.jsonl``. That file is replaced whole, after
the game's other files are in place.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import locket

from spritewise.errors import SpritewiseError
from spritewise.evaluation.fingerprints import FINGERPRINT_KEYS, changes, listing
from spritewise.evaluation.jobs.job import Failed, Finished
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.reader import KIND, VERSION, Run, read_points, read_run
from spritewise.evaluation.results.records import Change, Record
from spritewise.play.episode import RECORD_VERSION
from spritewise.storage.destinations import prepare_folder
from spritewise.storage.files import write_document, write_whole

_OUTPUTS = (
    paths.EPISODES,
    paths.FAILURES,
    paths.REPORT,
    paths.ACTIONS,
    paths.MODELS,
    paths.REPLAYS,
    paths.LOSSES,
)


class Writer:
    """Get one from ``open_writer``."""

    def __init__(self, run: Run) -> None:
        self._folder = run.folder
        self._episodes = _lines(run.episodes)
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
        self._episodes += _lines(result.records)
        write_whole(self._folder / paths.EPISODES, self._episodes)
        self.done.add(result.game)


@contextmanager
def open_writer(folder: Path, identity: Record, allow_changes: bool = False) -> Iterator[Writer]:
    """Start or resume a run. Other settings, other people's files and a second writer are refused.

    So are changed code and files once there are results, unless ``allow_changes``, which marks the run.
    """
    prepare_folder(folder)
    if read_points(folder):
        raise SpritewiseError(f"{folder} holds a curve of wins against training. Choose another --out.")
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
        run = read_run(folder)
        check_options(run, identity)
        _record_changes(run, identity, allow_changes)
        for place in (".", paths.ACTIONS, paths.MODELS, paths.REPLAYS, paths.LOSSES):
            for partial in (folder / place).glob(".*.partial"):
                partial.unlink()
        yield Writer(run)
    finally:
        lock.release()


def check_options(run: Run, asked: Record) -> None:
    """Refuse to go on with a run under other options or games."""
    stored: Record = run.settings
    differences = [
        f"--{key.replace('_', '-')} was {stored.get(key)}, not {asked[key]}"
        for key in asked
        if key not in FINGERPRINT_KEYS and stored.get(key) != asked[key]
    ]
    if names := sorted(stored["games"].keys() ^ asked["games"].keys()):
        differences.append(f"the games differ ({listing(names)})")
    if differences:
        raise SpritewiseError(
            f"{run.folder} holds a run with other settings: {'; '.join(differences)}. Choose another --out."
        )


def _record_changes(run: Run, identity: Record, allowed: bool) -> None:
    if not (what := changes(run.settings, identity)):
        return
    if run.games and (run.is_finished or not allowed):
        advice = (
            "The run is finished, and `spritewise report` shows it"
            if run.is_finished
            else "--allow-changes goes on, and marks the results as mixed"
        )
        raise SpritewiseError(
            f"{run.folder} holds results from before a change to {listing(what)}. {advice}. "
            "To start afresh, choose another --out."
        )
    history = [*run.changes, Change(after=run.games, what=what)] if run.games else []
    write_document(run.folder / paths.SETTINGS, KIND, VERSION, {"settings": identity, "changes": history})


def _lines(records: Iterable[Record]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()
