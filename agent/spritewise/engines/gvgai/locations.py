"""Where each edition of the framework is: the user's own copy, or the one that ``setup`` installed."""

import os
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

from spritewise.errors import SpritewiseError
from spritewise.frames import EDITIONS, Edition

SETUP_HINT = "Run `spritewise setup`."
GAME_FOLDERS = ("gridphysics", "contphysics")
"""Those of a checkout's ``examples`` that hold single-player games."""
_PARSER_CLASSES = {"core/vgdl/VGDLParser.class": Edition.Y2021, "core/VGDLParser.class": Edition.Y2015}


def cache_folder() -> Path:
    """``SPRITEWISE_CACHE``, or the system's place for the user's caches."""
    chosen = os.environ.get("SPRITEWISE_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("spritewise")


def installed(edition: Edition, part: str) -> Path:
    """Where ``gvgai.jar``, ``games`` or ``sprites`` is installed. Each is either whole or absent."""
    return cache_folder() / f"gvgai-{edition}" / part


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


def own_classpath() -> list[Path]:
    """The entries of ``GVGAI_JAR``."""
    return split_classpath(os.environ.get("GVGAI_JAR", ""), "GVGAI_JAR")


def own_edition() -> Edition | None:
    """The edition that ``GVGAI_JAR`` holds, or None if it is unset. One that holds neither is refused."""
    if not os.environ.get("GVGAI_JAR"):
        return None
    for entry in own_classpath():
        for parser_class, edition in _PARSER_CLASSES.items():
            if _holds(entry, parser_class):
                return edition
    raise SpritewiseError(
        f"GVGAI_JAR ({os.environ['GVGAI_JAR']}) does not hold the GVG-AI framework: VGDLParser.class is not "
        "in it. Name its jar or its folder of compiled classes, or unset GVGAI_JAR."
    )


def is_set_up(framework: Edition | None = None) -> bool:
    """Whether there is a jar of that edition to run or, with None, of either."""
    if framework is None:
        return any(map(is_set_up, EDITIONS))
    return own_edition() == framework or installed(framework, "gvgai.jar").is_file()


def default_edition() -> Edition:
    """The edition where no game says which: that of ``GVGAI_JAR``, or else the oldest that is set up."""
    return own_edition() or next(filter(is_set_up, EDITIONS), Edition.Y2015)


def own_game_folders() -> list[Path]:
    """The folders of games that ``GVGAI_GAMES`` stands for; none if it is unset."""
    if not (own := os.environ.get("GVGAI_GAMES")):
        return []
    folder = Path(own).expanduser().absolute()
    if not folder.is_dir():
        raise SpritewiseError(f"GVGAI_GAMES names {folder}, which is not a folder.")
    return games_in(folder)


def games_in(folder: Path) -> list[Path]:
    """The single-player folders of a checkout, given it or one of them. Any other folder stands alone."""
    examples = folder.parent if folder.name in GAME_FOLDERS else folder / "examples"
    return [examples / name for name in GAME_FOLDERS if (examples / name).is_dir()] or [folder]


def sprites_beside(games: Path) -> Path | None:
    """The images of the checkout that ``games`` belongs to, or those next to a copied folder."""
    places = (games.resolve().parent / "sprites", games.resolve().parent.parent / "sprites")
    return next((place for place in places if place.is_dir()), None)


def sprites_folder(edition: Edition) -> Path:
    """The images beside ``GVGAI_GAMES``, or else the installed ones, which may be absent."""
    beside = filter(None, map(sprites_beside, own_game_folders()))
    return next(beside, installed(edition, "sprites"))


def _holds(entry: Path, member: str) -> bool:
    if entry.is_dir():
        return (entry / member).is_file()
    try:
        with zipfile.ZipFile(entry) as jar:
            return member in jar.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
