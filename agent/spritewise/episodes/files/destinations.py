"""Checks, before any play, that results can be written, and names files so that none is overwritten."""

import tempfile
from itertools import count
from pathlib import Path

from spritewise.errors import SpritewiseError

_START_BYTES = 1024


def prepare_folder(folder: Path) -> None:
    """Make ``folder``, and prove that a file can be written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError as error:
        raise SpritewiseError(f"Cannot write in {folder}: it is a file, not a folder.") from error
    except OSError as error:
        raise SpritewiseError(f"Cannot write in {folder}: {error.strerror}.") from error


def prepare_file(path: Path, mark: bytes, kind: str) -> None:
    """Prove that ``path`` can be written. A file may be replaced only if it is empty or of the same ``kind``.

    ``mark`` is found near the start of every file of that kind.
    """
    prepare_folder(path.parent)
    try:
        if not path.exists():
            return
        if not path.is_file():
            raise SpritewiseError(f"Cannot write {path}: it is a {'folder' if path.is_dir() else 'device'}.")
        with path.open("r+b") as stream:
            start = stream.read(_START_BYTES)
    except OSError as error:
        raise SpritewiseError(f"Cannot write {path}: {error.strerror}.") from error
    if start and mark not in start:
        raise SpritewiseError(f"Writing {path} would replace a file that is not {kind}. Choose another name.")


def unused_path(path: Path) -> Path:
    """Claim ``path`` or, if it is taken, the first free one of NAME-2, NAME-3 and so on."""
    for number in count(1):
        candidate = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        try:
            candidate.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise SpritewiseError(f"Cannot write {candidate}: {error.strerror}.") from error
        break
    return candidate
