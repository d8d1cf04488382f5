"""Reads other games' saved models as sources."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spritewise.errors import SpritewiseError
from spritewise.frames.storage import read_document
from spritewise.learning.base import class_name
from spritewise.learning.logistic.models import ClassModel, Ensemble


def read_library(paths: Sequence[Path]) -> Ensemble | None:
    """Every class model of these ``scratch`` or ``transfer`` model files; None if there are none.

    Only what a game taught by itself is taken, never what it borrowed. Otherwise a game could reach
    itself by way of another.
    """
    members = [member for path in paths for member in _read_source(path)]
    return Ensemble(members) if members else None


def _read_source(path: Path) -> list[ClassModel]:
    document = read_document(path, "model", 1)
    if document.get("agent") not in ("scratch", "transfer"):
        raise SpritewiseError(
            f"{path} is a model of the {document.get('agent')} agent, and the transfer agent borrows only "
            "from scratch and transfer models. Make a library with: spritewise sources --agent transfer"
        )
    try:
        names = {int(number): str(name) for number, name in dict(document["names"]).items()}
        return [
            replace(
                ClassModel.restored(members[0]),
                source=f"{class_name(int(number), names)} in {document['game']}",
            )
            for number, members in dict(document["learner"]["models"]).items()
        ]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise SpritewiseError(f"The source model {path} is damaged.") from error
