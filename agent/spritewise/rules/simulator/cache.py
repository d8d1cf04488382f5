"""Where compiled code is kept: in a folder named after all the source that it was compiled from.

numba notices a change to a function's own file only, not to the functions and constants that it uses.
"""

import contextlib
import functools
import hashlib
import os
import re
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^ *from spritewise\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def cache_folder(source: Path) -> str:
    """Where the entries of a module are cached; empty if nothing can be written there."""
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("spritewise") / "numba"
    folder = Path(root, source_digest(source, _PACKAGE))
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return str(folder) if os.access(folder, os.W_OK) else ""


def source_digest(source: Path, package: Path) -> str:
    """A hash of a module and of every module of ``package`` that it imports, directly or not."""
    reached, waiting = {source}, [source]
    while waiting:
        new = _read(waiting.pop(), package)[1] - reached
        reached |= new
        waiting += new
    return hashlib.sha256(b"".join(sorted(_read(path, package)[0] for path in reached))).hexdigest()[:16]


@functools.cache
def _read(source: Path, package: Path) -> tuple[bytes, set[Path]]:
    """A module's hash, and the files that it imports."""
    code = source.read_bytes()
    stems = []
    for module, names in _IMPORT.findall(code):
        stem = package.joinpath(*module.decode().split("."))
        stems += [stem, *(stem / name.decode() for name in re.findall(rb"\w+", names) if stem.is_dir())]
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return hashlib.sha256(code).digest(), {file for file in files if file.is_file()}
