"""A folder of tables and charts, which holds one report's at a time and loses no edit."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from spritewise.errors import SpritewiseError
from spritewise.evaluation.fingerprints import listing
from spritewise.storage.destinations import prepare_file, prepare_folder
from spritewise.storage.files import failing_as, read_whole, write_whole
from spritewise.storage.pages import text_checksum

_CHECKSUMS = ".spritewise-figures"
_FIGURE = re.compile(
    r"(overall|games|paired)\.(csv|tex)|(wins|curves|accuracy|times)\.(svg|pdf)|wins-by-training\.(csv|tex|svg|pdf)",
    re.I,
)


def earlier_figures(folder: Path) -> dict[str, bytes]:
    """The tables and charts in ``folder``, by name. One that is not as it was written is refused."""
    prepare_folder(folder)
    with failing_as(f"write in {folder}"):
        paths = [path for path in sorted(folder.iterdir()) if _FIGURE.fullmatch(path.name)]
    for path in paths:
        prepare_file(path)
    found = {path.name: read_whole(path) for path in paths}
    written = read_whole(folder / _CHECKSUMS).split() if (folder / _CHECKSUMS).exists() else []
    if foreign := [name for name, content in found.items() if text_checksum(content).encode() not in written]:
        raise SpritewiseError(
            f"Writing figures to {folder} would replace {listing(foreign)}, which may hold your own work. "
            "Move what you want to keep and delete the rest, or choose another folder."
        )
    return found


def replace_figures(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write ``files``, remove the earlier figures that they do not replace, and return those names."""
    earlier = earlier_figures(folder)
    # Both sets are listed meanwhile, so that a crash leaves no file that looks edited.
    _list_checksums(folder, [*earlier.values(), *files.values()])
    stale = [name for name in earlier if name not in files]
    with failing_as(f"write in {folder}"):
        for name in stale:
            (folder / name).unlink()
    for name, content in files.items():
        write_whole(folder / name, content)
    _list_checksums(folder, files.values())
    return stale


def _list_checksums(folder: Path, contents: Iterable[bytes]) -> None:
    write_whole(folder / _CHECKSUMS, "".join(f"{text_checksum(each)}\n" for each in contents).encode())
