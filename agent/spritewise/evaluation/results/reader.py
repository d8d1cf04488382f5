"""An evaluation's folder, read as data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spritewise.episodes.episode import RECORD_VERSION
from spritewise.errors import SpritewiseError
from spritewise.evaluation.results import paths
from spritewise.evaluation.settings import content_of
from spritewise.frames.storage import read_document

KIND = "run"
VERSION = 1
_EPISODE_KEYS = {"game", "phase", "level", "won", "score", "ticks", "moves", "late_moves", "move_ms"}

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: Record
    """What ``Settings.identity`` gave."""
    episodes: Sequence[Record]
    failures: Sequence[Record]

    @property
    def games(self) -> list[str]:
        """The games that have results, in the order asked for."""
        done = {episode["game"] for episode in self.episodes}
        return [game for game in self.settings["games"] if game in done]

    def episodes_of(self, game: str, phase: str | None = None) -> list[Record]:
        return [e for e in self.episodes if e["game"] == game and phase in (None, e["phase"])]


def read_run(folder: Path) -> Run:
    """Read a finished or unfinished evaluation."""
    if not (folder / paths.SETTINGS).is_file():
        raise SpritewiseError(f"{folder} is not the folder of an evaluation: it has no {paths.SETTINGS}.")
    settings = read_document(folder / paths.SETTINGS, KIND, VERSION).get("settings")
    if not isinstance(settings, dict) or "games" not in settings:
        raise SpritewiseError(f"{folder / paths.SETTINGS} is damaged.")
    episodes = _read_lines(folder / paths.EPISODES, _EPISODE_KEYS)
    done = {episode["game"] for episode in episodes}
    failures = [f for f in _read_lines(folder / paths.FAILURES, {"game", "reason"}) if f["game"] not in done]
    return Run(folder, settings, episodes, failures)


def _read_lines(path: Path, keys: set[str]) -> list[Record]:
    records = []
    for number, line in enumerate(content_of(path).splitlines() if path.exists() else (), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            version, whole = record["version"], keys <= record.keys()
        except (ValueError, KeyError, TypeError):
            version, whole = RECORD_VERSION, False
        if version != RECORD_VERSION:
            raise SpritewiseError(
                f"{path} has format version {version}, and this Spritewise reads version {RECORD_VERSION}."
            )
        if not whole:
            raise SpritewiseError(f"{path}, line {number}, is damaged.")
        records.append(record)
    return records
