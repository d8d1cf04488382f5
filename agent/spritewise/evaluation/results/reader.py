"""An evaluation's folder, read as data and checked."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from spritewise.errors import SpritewiseError
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.records import (
    Change,
    EpisodeRecord,
    FailureRecord,
    Identity,
    Record,
    RunDocument,
)
from spritewise.frames import EDITIONS
from spritewise.play.episode import RECORD_VERSION
from spritewise.storage.files import read_document, read_whole

KIND = "run"
VERSION = 2
_SHARES = {"changed_accuracy": "changed", "all_accuracy": "objects", "static_accuracy": "objects"}


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: Identity
    episodes: Sequence[EpisodeRecord]
    failures: Sequence[FailureRecord]
    changes: Sequence[Change]
    """Empty unless the results come from more than one state of the code and files."""

    @property
    def games(self) -> list[str]:
        """The games that have results, in the order asked for."""
        done = {episode["game"] for episode in self.episodes}
        return [game for game in self.settings["games"] if game in done]

    @property
    def is_finished(self) -> bool:
        return len(self.games) == len(self.settings["games"])

    @property
    def editions(self) -> list[int]:
        """Those that its episodes were played under. Records of release 0.2 name none."""
        return sorted({episode.get("framework", 0) for episode in self.episodes} & {*map(int, EDITIONS)})

    def episodes_of(self, game: str, phase: str | None = None) -> list[EpisodeRecord]:
        """In the order played."""
        found = (e for e in self.episodes if e["game"] == game and phase in (None, e["phase"]))
        return sorted(found, key=lambda episode: episode["episode"])


def read_run(folder: Path) -> Run:
    """Read a finished or unfinished evaluation.

    A repeated line counts once. A damaged, conflicting, foreign or missing one is refused.
    """
    if not (folder / paths.SETTINGS).is_file():
        raise SpritewiseError(f"{folder} is not the folder of an evaluation: it has no {paths.SETTINGS}.")
    document = read_document(folder / paths.SETTINGS, KIND, VERSION)
    with _damage_in(folder / paths.SETTINGS):
        msgspec.convert(document, RunDocument)
    settings = document["settings"]
    episodes = _read_episodes(folder / paths.EPISODES, settings)
    left = settings["games"].keys() - {episode["game"] for episode in episodes}
    failures = {f["game"]: f for _, f in _lines(folder / paths.FAILURES, FailureRecord) if f["game"] in left}
    run = Run(folder, settings, episodes, list(failures.values()), document.get("changes", []))
    with _damage_in(folder / paths.EPISODES):
        for game in run.games:
            _check_whole(run, game)
    return run


def read_points(folder: Path) -> list[Run]:
    """The evaluations in the folder of a curve, least training first. Any other folder has none."""
    if (folder / paths.SETTINGS).exists():
        return []
    runs = [read_run(file.parent) for file in folder.glob(f"{paths.point('*')}/{paths.SETTINGS}")]
    return sorted(runs, key=lambda run: (run.settings["train_frames"] or 0, run.folder))


@contextmanager
def _damage_in(path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        place = f"{path}, line {line}," if line else path
        raise SpritewiseError(f"{place} is damaged: {error}.") from error


def _lines(path: Path, shape: type) -> Iterator[tuple[int, Any]]:
    """Each record with its line number, whole, once it is known to fit ``shape``."""
    content = read_whole(path) if path.exists() else b""
    with _damage_in(path):
        text = content.decode(json.detect_encoding(content))
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        # Files that were joined may have a byte order mark on any line.
        if not (line := line.removeprefix("\ufeff").strip()):
            continue
        with _damage_in(path, number):
            record = msgspec.json.decode(line, type=dict)
            if not 1 <= (version := msgspec.convert(record, _Versioned).version) <= RECORD_VERSION:
                raise SpritewiseError(
                    f"{path}, line {number}, has format version {version}, and this Spritewise reads up to "
                    f"version {RECORD_VERSION}."
                )
            msgspec.convert(record, shape)
        yield number, record


class _Versioned(msgspec.Struct):
    version: int


def _read_episodes(path: Path, settings: Record) -> list[EpisodeRecord]:
    found: dict[tuple[str, int], tuple[int, EpisodeRecord]] = {}
    for number, record in _lines(path, EpisodeRecord):
        with _damage_in(path, number):
            game, accuracy = record["game"], record.get("accuracy")
            if game not in settings["games"] or any(record[k] != settings[k] for k in ("agent", "engine")):
                raise ValueError(f"its game, agent or engine is not one of {paths.SETTINGS}")
            for share, weight in _SHARES.items():
                if accuracy and accuracy[weight] and accuracy[share] is None:
                    raise ValueError(f"{share} is null, although objects were counted")
            first, earlier = found.setdefault((game, record["episode"]), (number, record))
            if earlier != record:
                raise ValueError(f"line {first} says otherwise of episode {record['episode']} of {game}")
    return [record for _, record in found.values()]


def _check_whole(run: Run, game: str) -> None:
    """A game's episodes are written together, so a gap or an excess would give a false rate."""
    episodes = run.episodes_of(game)
    if os.path.exists(run.folder / paths.action_log(game, episodes[-1]["episode"] + 1)):  # noqa: PTH110
        raise ValueError(f"episode {episodes[-1]['episode'] + 1} of {game} has an action log, but is missing")
    for number, episode in enumerate(episodes, start=1):
        if episode["episode"] != number:
            raise ValueError(f"episode {number} of {game} is missing")
    tests, repeats = run.episodes_of(game, "test"), run.settings["repeats"]
    if len({(test["level"], test["seed"]) for test in tests}) < len(tests):
        raise ValueError(f"a test episode of {game} is there under two numbers")
    if (set(Counter(test["level"] for test in tests).values()) or {0}) != {repeats}:
        raise ValueError(f"{game} does not have {repeats} test episodes on each of its test levels")
