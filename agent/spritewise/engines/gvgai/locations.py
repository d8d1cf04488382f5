"""Where the framework is: the user's own copy, or else the one that ``spritewise setup`` installed."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from spritewise.errors import SpritewiseError

SETUP_HINT = "Run `spritewise setup`."


def cache_folder() -> Path:
    """``SPRITEWISE_CACHE``, or the system's place for the user's caches."""
    chosen = os.environ.get("SPRITEWISE_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("spritewise")


def installed(part: str) -> Path:
    """Where ``gvgai.jar``, ``games`` or ``sprites`` is installed. Each is either whole or absent."""
    return cache_folder() / "gvgai-2015" / part


def split_classpath(text: str, origin: str) -> list[Path]:
    """The absolute entries of a Java class path, with ``DIR/*`` expanded. ``origin`` is for the message."""
    entries: list[Path] = []
    for part in filter(None, text.split(os.pathsep)):
        path = Path(part).expanduser().absolute()
        if path.name == "*" and path.parent.is_dir():
            entries += sorted(path.parent.glob("*.[jJ][aA][rR]"))
        elif path.exists():
            entries.append(path)
        else:
            raise SpritewiseError(f"{origin} names {path}, which does not exist.")
    return entries


def framework_classpath() -> list[Path]:
    """The entries of ``GVGAI_JAR``, or the installed jar."""
    if own := os.environ.get("GVGAI_JAR"):
        return split_classpath(own, "GVGAI_JAR")
    if not installed("gvgai.jar").is_file():
        raise SpritewiseError(f"The GVG-AI framework is not installed. {SETUP_HINT}")
    return [installed("gvgai.jar")]


def games_folder() -> Path | None:
    """``GVGAI_GAMES``, or the installed games, or None."""
    if own := os.environ.get("GVGAI_GAMES"):
        folder = Path(own).expanduser().absolute()
        if not folder.is_dir():
            raise SpritewiseError(f"GVGAI_GAMES names {folder}, which is not a folder.")
        return games_in(folder)
    return installed("games") if installed("games").is_dir() else None


def games_in(folder: Path) -> Path:
    """The single-player games of a checkout of the framework; any other folder is returned as it is."""
    inner = folder / "examples" / "gridphysics"
    return inner if inner.is_dir() else folder


def sprites_beside(games: Path) -> Path | None:
    """The images of the checkout that ``games`` belongs to, or those next to a copied folder."""
    places = (games.resolve().parent / "sprites", games.resolve().parent.parent / "sprites")
    return next((place for place in places if place.is_dir()), None)


def sprites_folder() -> Path:
    """The images for the window. If the folder is absent, the framework draws coloured squares."""
    games = games_folder()
    return (games and sprites_beside(games)) or installed("sprites")


def is_set_up() -> bool:
    """Whether there is a framework to run. A wrong ``GVGAI_JAR`` counts, so that using it says why."""
    return bool(os.environ.get("GVGAI_JAR")) or installed("gvgai.jar").is_file()
