"""Puts the pinned jar, games and sprites into the user's cache. Nothing unchecked is ever installed."""

import hashlib
import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from spritewise.engines.gvgai.locations import games_in, installed, sprites_beside
from spritewise.engines.gvgai.pins import Pins, digest, game_files
from spritewise.errors import SpritewiseError
from spritewise.frames.storage import write_whole

MAX_BYTES = 64 * 2**20
"""Over ten times the larger download, packed or unpacked."""
TIMEOUT_S = 30

Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]
"""Given a label and the bytes to expect, if known, it yields a function to call with each chunk's size."""


def install(
    pins: Pins,
    jar: Path | None = None,
    games: Path | None = None,
    sprites: Path | None = None,
    progress: Progress = lambda *_: nullcontext(lambda _: None),
) -> None:
    """Install from the local copies that are given, and download whatever else is missing or damaged.

    Local games bring the sprites of their checkout, if it has the pinned ones. Only the window needs them.
    """
    if jar is not None:
        _install_jar(pins, _read(jar), f"{jar}", "To use a build of your own, set GVGAI_JAR instead.")
    if games is not None:
        if not games.is_dir():
            raise SpritewiseError(f"{games} is not a folder.")
        folder = games_in(games)
        wanted = {file for name in pins.games for file in game_files(name)}
        files = {path.name: _read(path) for path in folder.glob("*.txt") if path.name in wanted}
        _install_games(pins, files, f"{folder}", "To use games of your own, set GVGAI_GAMES instead.")
        images = _files(sprites_beside(folder), "*.png")
        if digest(images, images) == pins.sprites:
            _install_folder(installed("sprites"), images)
    if sprites is not None:
        images = _files(sprites, "*.png")
        if digest(images, images) != pins.sprites:
            raise SpritewiseError(f"{sprites} does not hold the published 2015 sprites.")
        _install_folder(installed("sprites"), images)
    if not has_jar(pins):
        _install_jar(pins, _download(pins.jar_url, "Jar (bytes)", progress), pins.jar_url, "Try again.")
    if games is None and not (has_games(pins) and has_sprites(pins)):
        files, images = _unzip(_download(pins.archive_url, "Games (bytes)", progress), pins.archive_url)
        if digest(images, images) != pins.sprites:
            raise SpritewiseError(
                f"The sprites in {pins.archive_url} do not match their checksum. Try again."
            )
        _install_games(pins, files, pins.archive_url, "Try again.")
        _install_folder(installed("sprites"), images)


def has_jar(pins: Pins) -> bool:
    """Whether the jar is installed and undamaged. ``has_games`` and ``has_sprites`` are alike."""
    jar = installed("gvgai.jar")
    return jar.is_file() and hashlib.sha256(_read(jar)).hexdigest() == pins.jar


def has_games(pins: Pins) -> bool:
    return _fault_in_games(pins, _files(installed("games"), "*.txt")) is None


def has_sprites(pins: Pins) -> bool:
    images = _files(installed("sprites"), "*.png")
    return digest(images, images) == pins.sprites


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A folder to fill, which becomes ``target`` in one step. If another process got there first, it wins."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
            # One level down, as a temporary folder itself is closed to other users.
            folder = Path(scratch, "new")
            folder.mkdir()
            yield folder
            try:
                folder.rename(target)
            except OSError:
                if not target.is_dir():
                    raise
    except OSError as error:
        raise SpritewiseError(
            f"Cannot write {target}: {error.strerror}. SPRITEWISE_CACHE can name another folder."
        ) from error


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES)
    except OSError as error:
        raise SpritewiseError(f"Cannot read {path}: {error.strerror}.") from error


def _files(folder: Path | None, pattern: str) -> dict[str, bytes]:
    return {path.name: _read(path) for path in folder.glob(pattern)} if folder else {}


def _install_jar(pins: Pins, content: bytes, origin: str, advice: str) -> None:
    if hashlib.sha256(content).hexdigest() != pins.jar:
        raise SpritewiseError(f"{origin} is not the published 2015 jar: its checksum differs. {advice}")
    write_whole(installed("gvgai.jar"), content)


def _fault_in_games(pins: Pins, files: Mapping[str, bytes]) -> str | None:
    for name, checksum in pins.games.items():
        if missing := [file for file in game_files(name) if file not in files]:
            return f"{missing[0]} is missing"
        if digest(files, game_files(name)) != checksum:
            return f"the checksum of {name} differs"
    return None


def _install_games(pins: Pins, files: Mapping[str, bytes], origin: str, advice: str) -> None:
    if fault := _fault_in_games(pins, files):
        raise SpritewiseError(f"{origin} does not hold the published 2015 games: {fault}. {advice}")
    _install_folder(installed("games"), {f: files[f] for name in pins.games for f in game_files(name)})


def _install_folder(target: Path, files: Mapping[str, bytes]) -> None:
    if _files(target, "*") == files:
        return
    with staged(target) as folder:
        for name, content in files.items():
            (folder / name).write_bytes(content)
        if target.is_dir() and _files(target, "*") != files:
            shutil.rmtree(target, ignore_errors=True)


def _download(url: str, label: str, progress: Progress) -> bytes:
    advice = "Try again, or give local copies: `spritewise setup --jar PATH --games DIR`."
    content = bytearray()
    try:
        with urlopen(url, timeout=TIMEOUT_S) as reply, progress(label, reply.length) as advance:
            total = reply.length
            while chunk := reply.read(2**16):
                content += chunk
                if max(len(content), total or 0) > MAX_BYTES:
                    raise SpritewiseError(f"{url} is far larger than it should be. {advice}")
                advance(len(chunk))
    except (OSError, HTTPException) as error:
        raise SpritewiseError(
            f"Cannot download {url}: {getattr(error, 'reason', error)}. {advice}"
        ) from error
    if total is not None and len(content) < total:
        raise SpritewiseError(
            f"The download of {url} was cut off at {len(content)} of {total} bytes. {advice}"
        )
    return bytes(content)


def _unzip(content: bytes, origin: str) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The games and the sprites by file name. No path from the archive reaches the disk."""
    games: dict[str, bytes] = {}
    sprites: dict[str, bytes] = {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise zipfile.BadZipFile
            for member in archive.infolist():
                path = PurePosixPath(member.filename)
                if path.parts[1:-1] == ("examples", "gridphysics") and path.suffix == ".txt":
                    games[path.name] = archive.read(member)
                elif path.parts[1:-1] == ("sprites",) and path.suffix == ".png":
                    sprites[path.name] = archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise SpritewiseError(f"The archive from {origin} is damaged. Try again.") from error
    return games, sprites
