"""Chooses the source models that an agent may transfer from."""

from collections.abc import Iterable
from pathlib import Path

from spritewise.errors import SpritewiseError
from spritewise.shipped import shipped_path

TWINS = (
    ("boulderdash", "boulderchase"),
    ("lasers", "lasers2"),
    ("modality", "tercio"),
    ("thecitadel", "enemycitadel"),
    ("catapults", "gymkhana"),
    ("sokoban", "realsokoban"),
)
"""Stock games so alike that one would give the other away."""


def with_twins(game: str) -> set[str]:
    """The game's name and those of its near twins, in lower case."""
    return {game.lower()}.union(*(pair for pair in TWINS if game.lower() in pair))


def find_sources(
    agent: str, game: str | None, folder: Path | None = None, exclude: Iterable[str] = ()
) -> tuple[Path, ...]:
    """The ``GAME.json`` files of ``folder``, or those shipped for ``agent``, that are fair for ``game``.

    The game, the ``exclude``d games and the twins of all of them are left out; ``all`` leaves out every
    one. The folder of an evaluation stands for its ``models``.
    """
    if folder is None:
        folder = shipped_path("models") / agent
    elif (folder / "models").is_dir():
        folder = folder / "models"
    elif not any(folder.glob("*.json")):
        raise SpritewiseError(f"There are no source models (GAME.json) in {folder}.")
    excluded = {name.strip().lower() for name in exclude}
    if "all" in excluded:
        return ()
    barred = set().union(*map(with_twins, excluded | ({game} if game else set())))
    return tuple(path for path in sorted(folder.glob("*.json")) if path.stem.lower() not in barred)
