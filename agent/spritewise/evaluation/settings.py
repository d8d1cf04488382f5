"""Everything that decides an evaluation's results."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from spritewise.engines.base import Domain, Game
from spritewise.engines.gvgai.locations import split_classpath
from spritewise.evaluation.fingerprints import class_files, code_fingerprint, digest
from spritewise.evaluation.protocols import Protocol, find_protocol
from spritewise.play.loading.sources import find_sources
from spritewise.play.pace import MOVE_MS, Pace
from spritewise.storage.model_file import short_hash


@dataclass(frozen=True)
class Settings:
    """The fields are the options of ``spritewise evaluate``, as JSON data. ``engine`` is never ``auto``."""

    agent: str
    engine: str
    protocol: str = "standard"
    train_frames: int | None = None
    repeats: int | None = None
    seed: int = 0
    move_ms: float = MOVE_MS
    move_steps: int | None = None
    confirm_wins: bool = True
    sources: str | None = None
    exclude_sources: Sequence[str] = ()
    classpath: Sequence[str] = ()

    @property
    def plan(self) -> Protocol:
        return find_protocol(self.protocol, self.train_frames, self.repeats)

    @property
    def pace(self) -> Pace:
        return Pace(self.move_ms, self.move_steps)

    def source_files(self) -> tuple[Path, ...]:
        """The source models, before each game and its twins are left out."""
        folder = None if self.sources is None else Path(self.sources)
        return find_sources(self.agent, None, folder, self.exclude_sources)

    def classpath_entries(self) -> list[Path]:
        return [entry for text in self.classpath for entry in split_classpath(text, "The class path")]

    def identity(self, games: Sequence[Game]) -> dict[str, Any]:
        """What two runs must share to be one run. Files count by their content, not by their place."""
        plan = self.plan
        return asdict(self) | {
            "train_frames": plan.training.frames,
            "repeats": plan.repeats,
            "sources": digest(self.source_files()),
            "exclude_sources": sorted({name.lower() for name in self.exclude_sources}),
            "classpath": digest(class_files(*self.classpath_entries())),
            "games": {game.name: _game_digest(game) for game in games},
            "code": code_fingerprint(self.agent, self.engine, games),
        }


def _game_digest(game: Game) -> str | None:
    if isinstance(game, Domain):
        return short_hash(f"{game.address} {game.signature}".encode())
    return digest([game.path, *game.levels.values()])
