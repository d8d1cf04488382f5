"""The shapes of what an evaluation's folder stores. A record may have more keys than its shape names."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta

Record = Mapping[str, Any]

# Bounded far above any real value, so that no sum of them overflows.
_Count = Annotated[int, Meta(ge=0, le=10**12)]
_Score = Annotated[float, Meta(ge=-1e100, le=1e100)]
_Milliseconds = Annotated[float, Meta(ge=0, le=1e12)]
_Share = Annotated[float, Meta(ge=0, le=1)]


class MoveTimes(TypedDict):
    p50: _Milliseconds
    p99: _Milliseconds
    max: _Milliseconds


class Accuracy(TypedDict):
    objects: _Count
    changed: _Count
    changed_accuracy: _Share | None
    all_accuracy: _Share | None
    static_accuracy: _Share | None
    curve: list[tuple[_Count, _Count]]


class EpisodeRecord(TypedDict):
    game: str
    agent: str
    engine: str
    phase: Literal["train", "test"]
    episode: Annotated[int, Meta(ge=1)]
    level: _Count
    seed: int
    won: bool
    score: _Score
    ticks: _Count
    moves: _Count
    late_moves: _Count
    move_ms: MoveTimes
    actions: str
    framework: NotRequired[Literal[2015, 2021, 9999]]
    accuracy: NotRequired[Accuracy]
    confirmed: NotRequired[bool]
    true_model: NotRequired[bool]


class FailureRecord(TypedDict):
    version: int
    game: str
    reason: str


class Code(TypedDict):
    """What ``code_fingerprint`` gave."""

    version: str
    spritewise: str
    framework: dict[str, str]
    editions: dict[str, str]
    agent: dict[str, str]


class Identity(TypedDict):
    """What ``Settings.identity`` gave."""

    agent: str
    engine: str
    protocol: str
    train_frames: int | None
    repeats: _Count
    seed: int
    move_ms: Annotated[float, Meta(gt=0)]
    move_steps: int | None
    sources: str | None
    classpath: str | None
    games: dict[str, str]
    code: NotRequired[Code]
    """Absent from format version 1."""


class Change(TypedDict):
    """A run went on ``after`` these games were done, although ``what`` had changed."""

    after: list[str]
    what: list[str]


class RunDocument(TypedDict):
    settings: Identity
    changes: NotRequired[list[Change]]
