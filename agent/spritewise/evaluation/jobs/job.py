"""One game's share of an evaluation, packed so that a worker needs no shared disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spritewise.engines.base import Domain, Game
from spritewise.evaluation.fingerprints import agent_files, class_files, is_installed
from spritewise.evaluation.settings import Settings
from spritewise.frames import Edition
from spritewise.storage.files import read_whole

GAME_FOLDER, AGENT_FOLDER = "game", "agent"


@dataclass(frozen=True)
class Job:
    game: str
    framework: Edition
    settings: Settings
    """Its paths are absolute, or else relative to the folder that ``files`` are unpacked in."""
    files: Mapping[str, bytes]
    fingerprints: Mapping[str, str | None]
    """Those of the run. The job refuses to play with anything else."""
    address: str | None = None
    """That of an environment, which the worker must be able to import."""


@dataclass(frozen=True)
class Finished:
    game: str
    records: Sequence[Mapping]
    files: Mapping[str, bytes]
    """By their path in the evaluation's folder."""


@dataclass(frozen=True)
class Failed:
    game: str
    reason: str


def make_jobs(
    games: Sequence[Game], settings: Settings, fingerprints: Mapping[str, str | None], remote: bool
) -> list[Job]:
    """A job for each game. For ``remote`` workers, the user's sources, classes and agent go along too."""
    shared: dict[str, bytes] = {}
    entries = settings.classpath_entries()
    if remote:
        for name, path in agent_files(settings.agent).items():
            if not is_installed(path):
                shared[f"{AGENT_FOLDER}/{name}"] = read_whole(path)
        classpath = [f"classpath/{number}{entry.suffix}" for number, entry in enumerate(entries)]
        for place, entry in zip(classpath, entries, strict=True):
            shared |= {
                Path(place, file.relative_to(entry)).as_posix(): read_whole(file)
                for file in class_files(entry)
            }
        settings = replace(settings, classpath=classpath)
        if settings.sources is not None:
            sources = {f"sources/{path.name}": read_whole(path) for path in settings.source_files()}
            shared |= sources
            settings = replace(
                settings, sources="sources" if sources else None, exclude_sources=() if sources else ("all",)
            )
    else:
        folder = settings.sources and str(Path(settings.sources).absolute())
        settings = replace(settings, classpath=list(map(str, entries)), sources=folder)
    return [
        Job(game.name, game.framework, settings, shared, fingerprints, game.address)
        if isinstance(game, Domain)
        else Job(game.name, game.framework, settings, shared | _game_files(game), fingerprints)
        for game in games
    ]


def _game_files(game: Game) -> dict[str, bytes]:
    paths = {game.name: game.path} | {f"{game.name}_lvl{n}": path for n, path in game.levels.items()}
    return {f"{GAME_FOLDER}/{stem}.txt": read_whole(path) for stem, path in paths.items()}
