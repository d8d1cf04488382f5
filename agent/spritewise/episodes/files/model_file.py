"""Saved models: one JSON file for what one agent learned in one game."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spritewise.errors import SpritewiseError
from spritewise.frames.storage import read_document, write_document
from spritewise.learning.base import Learner

KIND = "model"
VERSION = 1
_MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError)


@dataclass(frozen=True)
class SavedModel:
    agent: str
    game: str
    names: Mapping[int, str]
    learner: Mapping[str, Any]
    """A learner's ``dump``."""


def write_model(path: Path, model: SavedModel) -> None:
    body = {"agent": model.agent, "game": model.game, "names": dict(model.names), "learner": model.learner}
    write_document(path, KIND, VERSION, body)


def read_model(path: Path) -> SavedModel:
    document = read_document(path, KIND, VERSION)
    try:
        names = {int(number): str(name) for number, name in document["names"].items()}
        return SavedModel(str(document["agent"]), str(document["game"]), names, document["learner"])
    except _MALFORMED as error:
        raise SpritewiseError(f"The model in {path} is damaged.") from error


def restore_model(learner: Learner, model: SavedModel, path: Path) -> None:
    """Put ``model``, which was read from ``path``, into ``learner``."""
    try:
        learner.restore(model.learner)
    except _MALFORMED as error:
        raise SpritewiseError(f"The model in {path} is damaged.") from error
