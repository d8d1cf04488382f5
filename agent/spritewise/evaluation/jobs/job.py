"""One game's share of an evaluation, packed so that a worker needs no shared disk."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import spritewise
from spritewise.engines.base import Game
from spritewise.episodes.loading.agents import BUILT_IN, JAVA_PREFIX, agent_class
from spritewise.evaluation.settings import Settings, content_of, files_under

GAME_FOLDER, AGENT_FOLDER = "game", "agent"


@dataclass(frozen=True)
class Job:
    game: str
    settings: Settings
    """Its paths are absolute, or else relative to the folder that ``files`` are unpacked in."""
    files: Mapping[str, bytes]
    hang_seconds: float
    """The job has hung once this long passes with no new frame."""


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


def make_jobs(games: Sequence[Game], settings: Settings, hang_seconds: float, remote: bool) -> list[Job]:
    """A job for each game. For ``remote`` workers, the user's sources, classes and agent go along too."""
    shared: dict[str, bytes] = {}
    entries = settings.classpath_entries()
    if remote:
        shared |= _agent_files(settings.agent)
        classpath = [f"classpath/{number}{entry.suffix}" for number, entry in enumerate(entries)]
        for place, entry in zip(classpath, entries, strict=True):
            shared |= {
                Path(place, file.relative_to(entry)).as_posix(): content_of(file)
                for file in files_under(entry)
            }
        settings = replace(settings, classpath=classpath)
        if settings.sources is not None:
            sources = {f"sources/{path.name}": content_of(path) for path in settings.source_files()}
            shared |= sources
            settings = replace(settings, sources="sources", exclude_sources=() if sources else ("all",))
    else:
        folder = settings.sources and str(Path(settings.sources).absolute())
        settings = replace(settings, classpath=list(map(str, entries)), sources=folder)
    return [Job(game.name, settings, shared | _game_files(game), hang_seconds) for game in games]


def _game_files(game: Game) -> dict[str, bytes]:
    paths = {game.name: game.path} | {f"{game.name}_lvl{n}": path for n, path in game.levels.items()}
    return {f"{GAME_FOLDER}/{stem}.txt": content_of(path) for stem, path in paths.items()}


def _agent_files(agent: str) -> dict[str, bytes]:
    """The user's module, and the modules beside it that it imported. Installed packages stay behind."""
    if agent in BUILT_IN or agent.startswith(JAVA_PREFIX):
        return {}
    agent_class(agent)
    typed = agent.rpartition(":")[0]
    top = sys.modules[Path(typed).stem if typed.endswith(".py") else typed.partition(".")[0]]
    root = Path(next(iter(top.__path__)) if hasattr(top, "__path__") else str(top.__file__)).resolve().parent
    installed = [Path(path).resolve() for path in (sys.prefix, sys.base_prefix, *spritewise.__path__)]
    loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    paths = [Path(file).resolve() for file in loaded if isinstance(file, str) and file.endswith(".py")]
    return {
        f"{AGENT_FOLDER}/{path.relative_to(root).as_posix()}": content_of(path)
        for path in paths
        if path.is_file() and path.is_relative_to(root) and not any(map(path.is_relative_to, installed))
    }
