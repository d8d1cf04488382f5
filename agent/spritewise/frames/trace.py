"""A recorded episode, stored as one NPZ file."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames.frame import ID, Action, Frame, Outcome, Transition
from spritewise.frames.storage import write_whole

FORMAT = "spritewise-trace"
VERSION = 1


@dataclass(frozen=True)
class Trace:
    """Every frame of one episode, from frame 0."""

    game: str
    level: int
    seed: int
    frames: tuple[Frame, ...]
    names: Mapping[int, str] = field(default_factory=dict)
    """Class names by number, for display."""
    engine: str = ""

    def transitions(self) -> Iterator[Transition]:
        return (Transition(before, after) for before, after in pairwise(self.frames))


def write_trace(path: Path, trace: Trace) -> None:
    """Store a trace of at least one frame. A sprite that stays put takes one row, however long it stays."""
    frames = trace.frames
    header = {"format": FORMAT, "version": VERSION, "game": trace.game, "level": trace.level}
    header |= {"seed": trace.seed, "engine": trace.engine, "names": dict(trace.names)}
    states = [
        (
            f.tick,
            f.block,
            f.columns,
            f.rows,
            f.outcome,
            sum(1 << a for a in f.actions),
            f.last_action,
            *f.facing,
        )
        for f in frames
    ]
    held = [(index, *item) for index, frame in enumerate(frames) for item in frame.resources.items()]
    content = io.BytesIO()
    np.savez_compressed(
        content,
        header=np.array(json.dumps(header)),
        states=np.array(states, np.int32),
        scores=np.array([frame.score for frame in frames], np.float64),
        # Like values lie together in column order, which compresses several times better.
        stays=np.asfortranarray(_stays(_numbered([frame.sprites for frame in frames]))),
        events=np.asfortranarray(_numbered([frame.events for frame in frames])),
        resources=np.array(held, np.int32).reshape(-1, 3),
    )
    write_whole(path, content.getvalue())


def read_trace(path: Path) -> Trace:
    """Read what ``write_trace`` wrote, refusing another kind of file or another version."""
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            header = json.loads(str(stored["header"]))
            if header["format"] != FORMAT:
                raise ValueError(header["format"])
            if header["version"] != VERSION:
                raise SpritewiseError(
                    f"{path} has format version {header['version']}, and this Spritewise reads version "
                    f"{VERSION}. Upgrade Spritewise."
                )
            names = {int(number): name for number, name in header["names"].items()}
            return Trace(
                header["game"], header["level"], header["seed"], _frames(stored), names, header["engine"]
            )
    except OSError as error:
        raise SpritewiseError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise SpritewiseError(f"{path} is not a Spritewise trace file, or it is damaged.") from error


def _numbered(tables: Sequence[NDArray[np.int32]]) -> NDArray[np.int32]:
    """One table, with each row's frame number put first."""
    numbers = np.repeat(np.arange(len(tables), dtype=np.int32), [len(table) for table in tables])
    return np.column_stack([numbers, np.concatenate(tables)])


def _by_frame(rows: NDArray[np.int32], count: int) -> list[NDArray[np.int32]]:
    """The inverse of ``_numbered``."""
    return np.split(np.ascontiguousarray(rows[:, 1:]), np.searchsorted(rows[:, 0], np.arange(1, count)))


def _stays(rows: NDArray[np.int32]) -> NDArray[np.int32]:
    """Merge a sprite's equal rows in consecutive frames into (length, first frame, the row)."""
    rows = rows[np.argsort(rows[:, 1 + ID], kind="stable")]
    begins = np.ones(len(rows), np.bool_)
    begins[1:] = (rows[1:, 0] != rows[:-1, 0] + 1) | (rows[1:, 1:] != rows[:-1, 1:]).any(axis=1)
    lengths = np.diff(np.flatnonzero(begins), append=len(rows)).astype(np.int32)
    return np.column_stack([lengths, rows[begins]])


def _unstay(stays: NDArray[np.int32]) -> NDArray[np.int32]:
    """The inverse of ``_stays``."""
    lengths = stays[:, 0]
    rows = np.repeat(stays[:, 1:], lengths, axis=0)
    rows[:, 0] += np.arange(len(rows)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return rows[np.argsort(rows[:, 0], kind="stable")]


def _frames(stored: Mapping[str, NDArray]) -> tuple[Frame, ...]:
    states = stored["states"].tolist()
    tables = (_unstay(stored["stays"]), stored["events"], stored["resources"])
    parts = zip(states, stored["scores"].tolist(), *(_by_frame(t, len(states)) for t in tables), strict=True)
    return tuple(
        Frame(
            tick=tick,
            block=block,
            columns=columns,
            rows=rows,
            sprites=sprites,
            score=score,
            outcome=Outcome(outcome),
            actions=tuple(action for action in Action if available >> action & 1),
            last_action=Action(last),
            facing=(dx, dy),
            resources=dict(held.tolist()),
            events=events,
        )
        for (
            tick,
            block,
            columns,
            rows,
            outcome,
            available,
            last,
            dx,
            dy,
        ), score, sprites, events, held in parts
    )
