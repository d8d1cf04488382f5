"""Saved models: one JSON file for what one agent learned in one game."""

import hashlib
import logging
import re
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from spritewise.errors import SpritewiseError
from spritewise.frames.edition import Edition
from spritewise.storage.destinations import prepare_file, write_new
from spritewise.storage.files import (
    MODEL_VERSION,
    decode_document,
    encode_document,
    failing_as,
    is_stream,
    read_whole,
    write_whole,
)
from spritewise.storage.locks import locked

KIND = "model"
VERSION = MODEL_VERSION
_VGDL_HEADING = re.compile(rb"(?i)(^|[\r\n])\W{0,100}(BasicGame|(Sprite|Interaction|Termination)Set)\b")

_log = logging.getLogger("spritewise")


class Observations(msgspec.Struct):
    """What frames have shown of a game that is never named. The dicts are by class."""

    categories: dict[int, int] = {}
    actions: dict[int, list[int]] = {}
    scores: dict[int, tuple[int, int]] = {}
    """The frames predicted rightly, and all that were judged."""
    layouts: list[str] = []
    """A hash of the first frame of each level."""


class SavedModel(msgspec.Struct, frozen=True):
    """The fields after ``learner`` identify the game, and a file may lack any of them."""

    agent: str
    game: str
    names: dict[int, str]
    learner: Any
    """A learner's ``dump``."""
    framework: Edition | None = None
    checksum: str | None = None
    """Of the game's file."""
    location: str | None = None
    """A hash of the path from the model to the game's file."""
    observations: Observations | None = msgspec.field(default=None, name="track_record")
    """Present if GVG-AI's own runner played. ``game`` is then only a label."""
    origin: str | None = None
    """The ``ModelFile.digest`` of the model that such a runner started from."""
    explanation: tuple[str, list[str]] | None = None
    """A seal, and what ``explain`` said when the model was saved. Reading it needs no learner."""

    @property
    def is_source(self) -> bool:
        """Whether it was made only to transfer from."""
        return not (self.location or self.observations or self.explanation)


class ModelFile:
    """A model's file, which loses no model.

    It is replaced only while it holds what was last read from it or written to it, and that is first copied
    unless it ``is_continued``.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.model: SavedModel | None = None
        self.is_continued = False
        """Whether the next model to be written has all that ``model`` learned. The loader sets it."""
        self._content = b""
        self._is_prepared = self._is_read = False

    @property
    def digest(self) -> str:
        return short_hash(self._content)

    def _whole(self) -> bytes:
        if not self._is_read:
            self._content, self._is_read = read_whole(self.path), True
        return self._content

    def vgdl(self) -> bytes | None:
        """The content, if it is rules in VGDL and no model."""
        text = self._whole().replace(b"\0", b"")  # UTF-16 is for the reader of VGDL to refuse.
        return self._content if b"{" not in text[:4] and _VGDL_HEADING.search(text) else None

    def read(self) -> SavedModel:
        """The model. The file is opened once, so it may be a pipe."""
        if self.model is None:
            self.model = decode_document(self._whole(), self.path, KIND, VERSION, SavedModel)
        return self.model

    def prepare(self) -> SavedModel | None:
        """Prove that the file can be written, and return the model that it first held or was last given.

        Other content is refused. What appears there later is another run's.
        """
        prepare_file(self.path)
        if is_stream(self.path):
            return None
        try:
            if not self._is_prepared and self.path.exists() and self.path.stat().st_size:
                self.read()
        except SpritewiseError as error:
            raise SpritewiseError(f"{error} Saving would replace it. Choose another name.") from error
        self._is_prepared = True
        return self.model

    def keep_copy(self) -> None:
        """Copy the model to the first free NAME.N.json, so that it may be replaced."""
        copy = write_new(self.path, partial(write_whole, content=self._content), ".", 1)
        self.is_continued = True
        _log.warning("The model that was in %s is kept as %s.", self.path, copy)

    def write(self, model: SavedModel) -> None:
        """Store ``model``. If the file has been written meanwhile, ``path`` becomes a free NAME-N.json."""
        content = _encode(model)
        with failing_as(f"write {self.path}"):
            if is_stream(self.path):
                write_whole(self.path, content)
            elif not self._swap(content):
                taken, self.path = self.path, write_new(self.path, partial(write_whole, content=content))
                _log.warning("Something else has written %s, so the model goes to %s.", taken, self.path)
        self.model, self._content, self.is_continued = model, content, True

    def _swap(self, content: bytes) -> bool:
        """Compare and swap. Gives whether the file was still as it had been."""
        path = self.path.resolve()
        with locked(path):
            found = read_whole(path) if path.exists() else b""
            if found not in (self._content, b""):
                return False
            if found not in (content, b"") and not self.is_continued:
                self.keep_copy()
            write_whole(path, content)
        return True


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def with_explanation(model: SavedModel, lines: list[str]) -> SavedModel:
    return msgspec.structs.replace(model, explanation=(_seal(model, lines), lines))


def stored_explanation(model: SavedModel) -> list[str] | None:
    """None unless this release made it, of just this model."""
    seal, lines = model.explanation or ("", [])
    return lines if seal and seal == _seal(model, lines) else None


def _seal(model: SavedModel, lines: list[str]) -> str:
    return short_hash(
        msgspec.json.encode([version("spritewise"), model.agent, model.names, model.learner, lines])
    )


def read_model(path: str | Path) -> SavedModel:
    return ModelFile(path).read()


def _encode(model: SavedModel) -> bytes:
    # A file's name need not be Unicode, and JSON must be.
    outline = msgspec.structs.replace(model, game=model.game.encode(errors="replace").decode(), learner=None)
    body = {key: value for key, value in msgspec.to_builtins(outline).items() if value is not None}
    return encode_document(KIND, VERSION, body | {"learner": model.learner})
