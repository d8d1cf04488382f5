"""A recorded episode, stored as one NPZ file."""

import io
import json
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames.edition import Edition
from spritewise.frames.frame import (
    EVENT_COLUMNS,
    ID,
    SPRITE_COLUMNS,
    Action,
    Frame,
    Outcome,
    Transition,
    actions_of,
)
from spritewise.storage.files import decode_document, read_whole, write_whole

KIND = "trace"
VERSION = 2
MAX_FRAMES = 10_000
"""An episode has at most 2,002."""
MAX_SPRITE_ROWS = 20_100_000
"""Over all frames: the framework's most sprites, 10,001, in every frame of the longest episode."""
MAX_UNPACKED_BYTES = 600 * 2**20
"""What that many sprites take if all of them always move."""
_STATE_COLUMNS = {1: 9, 2: 13}
"""By version. Version 1 opens as 2015 frames, with health and speed 0 and the facing as the heading."""
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, OSError, RuntimeError, OverflowError, MemoryError)
_BAD_ENCODING = (zipfile.BadZipFile, zlib.error, SyntaxError, tokenize.TokenError)


_Pixels = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**31)]
BORN, DIES = -1, -1
"""In ``Trace.predictions``, the id of a new sprite and the class of one that is to die."""


class _Header(msgspec.Struct):
    version: int
    game: str
    level: int
    seed: int
    engine: str
    names: dict[int, str]
    checksum: str | None = None
    agent: str = ""


class Note(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the agent made of one transition."""

    goal: str = ""
    path: tuple[tuple[_Pixels, _Pixels], ...] = ()
    """Where it expected the avatar to go."""
    learned: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    """The beliefs that it gained, and those that it dropped, before its next move."""
    surprised: bool | None = None
    move_ms: float | None = None
    """None for a tick in which it was not asked."""
    predicted: bool = False
    """Whether ``Trace.predictions`` covers the transition."""
    late: bool = False
    """Whether NIL was played because no answer had come."""
    surprises: tuple[str, ...] = ()
    """What its model could not have produced."""
    taught_by: dict[str, int] = {}
    """For a belief that it gained or dropped, the transition that was the reason, if one was."""
    held: dict[str, bool] | None = None
    """In the first note: the beliefs that it began with, and whether each was only assumed."""
    assumed: tuple[str, ...] | None = None
    """The beliefs that had no example after the transition. None if they are as in the note before."""
    doubts: tuple[str, ...] | None = None
    """Those that were open at the move. None if they are as in the note before."""
    reviewed: bool = False
    """In the last note: whether ``learned`` has what the learner found once the episode was over."""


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
    notes: tuple[Note, ...] = field(default=(), compare=False)
    """One for each transition, or none."""
    predictions: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 5), np.int32), compare=False)
    """The changes that were predicted: the transition's number, then id, class, x and y afterwards."""
    checksum: str | None = field(default=None, compare=False)
    """Of the game's file, if it is known."""
    agent: str = field(default="", compare=False)
    """Who played, if that is known."""

    def transitions(self) -> Iterator[Transition]:
        return (Transition(before, after) for before, after in pairwise(self.frames))


def write_trace(path: str | Path, trace: Trace) -> None:
    """Store a trace of at least one frame. A sprite that stays put takes one row, however long it stays."""
    frames = trace.frames
    _check_size(path, len(frames), sum(len(frame.sprites) for frame in frames))
    header = {"format": f"spritewise-{KIND}", "version": VERSION, "game": trace.game, "level": trace.level}
    header |= {"seed": trace.seed, "engine": trace.engine, "names": dict(trace.names)}
    if trace.checksum:
        header["checksum"] = trace.checksum
    if trace.agent:
        header["agent"] = trace.agent
    held = [(index, *item) for index, frame in enumerate(frames) for item in frame.resources.items()]
    content = io.BytesIO()
    np.savez_compressed(
        content,
        notes=np.frombuffer(msgspec.json.encode(trace.notes), np.uint8),
        predictions=np.asfortranarray(trace.predictions),
        header=np.array(json.dumps(header)),
        states=np.array([*map(_state, frames)], np.int32),
        motions=np.array([(frame.speed, *frame.heading) for frame in frames], np.float64),
        scores=np.array([frame.score for frame in frames], np.float64),
        # Like values lie together in column order, which compresses several times better.
        stays=np.asfortranarray(stays_of(frames)),
        events=np.asfortranarray(_numbered([frame.events for frame in frames])),
        resources=np.array(held, np.int32).reshape(-1, 3),
    )
    write_whole(path, content.getvalue())


def read_trace(path: str | Path) -> Trace:
    """Read what ``write_trace`` wrote, in this or an earlier release.

    Another kind of file, a later version, and a trace past the ``MAX_`` limits are refused.
    """
    try:
        stored = _arrays(path)
        header = decode_document(str(stored["header"]).encode(), path, KIND, VERSION, _Header)
        states = _table(stored, "states", _STATE_COLUMNS[header.version])
        lengths = _table(stored, "stays", 2 + SPRITE_COLUMNS)[:, 0]
        _check_size(path, len(states), int(lengths.sum(dtype=np.int64)))
        if header.version == 1:
            stored |= _from_version_1(states)
        trace = Trace(header.game, header.level, header.seed, _frames(stored), header.names, header.engine)
        trace = replace(trace, checksum=header.checksum, agent=header.agent)
        return _with_notes(trace, stored) if "notes" in stored else trace
    except (*_DAMAGE, *_BAD_ENCODING) as error:
        raise SpritewiseError(f"{path} is not a Spritewise trace file, or it is damaged.") from error


def _with_notes(trace: Trace, stored: Mapping[str, NDArray]) -> Trace:
    notes = msgspec.json.decode(stored["notes"].tobytes(), type=tuple[Note, ...])
    predictions = _table(stored, "predictions", 5)
    if (
        len(notes) not in (0, len(trace.frames) - 1)
        or not np.isin(predictions[:, 0], range(len(notes))).all()
    ):
        raise ValueError("notes of no transition")
    if any(not 0 <= teacher <= at for at, note in enumerate(notes) for teacher in note.taught_by.values()):
        raise ValueError("a lesson of no transition so far")
    return replace(trace, notes=notes, predictions=predictions)


def _check_size(path: str | Path, frames: int, sprite_rows: int) -> None:
    if not 1 <= frames <= MAX_FRAMES or sprite_rows > MAX_SPRITE_ROWS:
        raise SpritewiseError(
            f"{path}: a trace has a limit of 1 to {MAX_FRAMES:,} frames and {MAX_SPRITE_ROWS:,} sprites in "
            f"all, not {frames:,} and {sprite_rows:,}."
        )


def _arrays(path: str | Path) -> dict[str, NDArray]:
    with zipfile.ZipFile(io.BytesIO(read_whole(path))) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise SpritewiseError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB.")
        # Only Deflate is unpacked a piece at a time, so that a false size cannot get past the limit.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise zipfile.BadZipFile
        return {
            Path(member.filename).stem: np.lib.format.read_array(
                io.BytesIO(archive.open(member).read(member.file_size))
            )
            for member in members
        }


def _table(stored: Mapping[str, NDArray], name: str, columns: int) -> NDArray[np.int32]:
    table = stored[name]
    if table.dtype != np.int32 or table.shape[1:] != (columns,):
        raise ValueError(name)
    return table


def _state(frame: Frame) -> tuple[int, ...]:
    available = sum(1 << action for action in frame.actions)
    return (
        *(frame.tick, frame.block, frame.columns, frame.rows, frame.outcome, available, frame.last_action),
        *(*frame.facing, frame.framework, frame.health, frame.max_health, frame.health_limit),
    )


def _from_version_1(states: NDArray[np.int32]) -> dict[str, NDArray]:
    """It has no edition, health or speed. On the grid, the heading is the facing."""
    added = np.tile(np.array([Edition.Y2015, 0, 0, 0], np.int32), (len(states), 1))
    motions = np.column_stack([np.zeros(len(states)), states[:, -2:]])
    return {"states": np.hstack([states, added]), "motions": motions}


def _numbered(tables: Sequence[NDArray[np.int32]]) -> NDArray[np.int32]:
    """One table, with each row's frame number put first."""
    numbers = np.repeat(np.arange(len(tables), dtype=np.int32), [len(table) for table in tables])
    return np.column_stack([numbers, np.concatenate(tables)])


def _by_frame(rows: NDArray[np.int32], count: int) -> list[NDArray[np.int32]]:
    """The inverse of ``_numbered``."""
    if len(rows) and not 0 <= rows[:, 0].min() <= rows[:, 0].max() < count:
        raise ValueError("a row of no frame")
    return np.split(np.ascontiguousarray(rows[:, 1:]), np.searchsorted(rows[:, 0], np.arange(1, count)))


def stays_of(frames: Sequence[Frame]) -> NDArray[np.int32]:
    """Merge a sprite's equal rows in consecutive frames into (length, first frame, the row)."""
    rows = _numbered([frame.sprites for frame in frames])
    rows = rows[np.argsort(rows[:, 1 + ID], kind="stable")]
    begins = np.ones(len(rows), np.bool_)
    begins[1:] = (rows[1:, 0] != rows[:-1, 0] + 1) | (rows[1:, 1:] != rows[:-1, 1:]).any(axis=1)
    lengths = np.diff(np.flatnonzero(begins), append=len(rows)).astype(np.int32)
    return np.column_stack([lengths, rows[begins]])


def _expand_stays(stays: NDArray[np.int32]) -> NDArray[np.int32]:
    """The inverse of ``stays_of``, as numbered rows."""
    lengths = stays[:, 0]
    rows = np.repeat(stays[:, 1:], lengths, axis=0)
    rows[:, 0] += np.arange(len(rows)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return rows[np.argsort(rows[:, 0], kind="stable")]


def _frames(stored: Mapping[str, NDArray]) -> tuple[Frame, ...]:
    states, scores, motions = stored["states"], stored["scores"], stored["motions"]
    if scores.shape != (len(states),) or motions.shape != (len(states), 3):
        raise ValueError("arrays of different lengths")
    events, held = _table(stored, "events", 1 + EVENT_COLUMNS), _table(stored, "resources", 3)
    tables = (_by_frame(table, len(states)) for table in (_expand_stays(stored["stays"]), events, held))
    numbers = (states.tolist(), scores.astype(float).tolist(), motions.astype(float).tolist())
    return tuple(_frame(*parts) for parts in zip(*numbers, *tables, strict=True))


def _frame(
    state: list[int], score: float, motion: list[float], sprites: NDArray, events: NDArray, held: NDArray
) -> Frame:
    tick, block, columns, rows, outcome, available, last, dx, dy, edition, health, most, limit = state
    return Frame(
        tick=tick,
        block=block,
        columns=columns,
        rows=rows,
        sprites=sprites,
        score=score,
        outcome=Outcome(outcome),
        actions=actions_of(available),
        last_action=Action(last),
        facing=(dx, dy),
        resources=dict(held.tolist()),
        events=events,
        framework=Edition(edition),
        health=health,
        max_health=most,
        health_limit=limit,
        speed=motion[0],
        heading=(motion[1], motion[2]),
    )
