"""Checks, before any play, that results can be written, and names files so that none is overwritten."""

import errno
import os
import tempfile
from itertools import count
from pathlib import Path

from spritewise.errors import SpritewiseError


def prepare_folder(folder: Path) -> None:
    """Make ``folder``, and prove that a file can be written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError as error:
        raise SpritewiseError(f"Cannot write in {folder}: it is a file, not a folder.") from error
    except OSError as error:
        raise SpritewiseError(f"Cannot write in {folder}: {error.strerror}.") from error


def prepare_file(path: Path) -> None:
    """Prove that ``path`` can be written as a plain file, leaving any present content alone."""
    prepare_folder(path.parent)
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise PermissionError(errno.EACCES, "it is not a writable file")
    except OSError as error:
        raise SpritewiseError(f"Cannot write {path}: {error.strerror}.") from error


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
