"""Tells whether a saved model is of a given game."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from spritewise.engines.base import Domain, Game
from spritewise.frames import Category, Edition, Frame
from spritewise.frames.frame import CATEGORY, CLASS, X
from spritewise.storage.files import read_whole
from spritewise.storage.model_file import Observations, SavedModel, short_hash


def checksum_of(game: Game) -> str:
    """A hash of the game's words. Comments, spacing, line endings and levels do not count."""
    if isinstance(game, Domain):
        return short_hash(game.signature.encode())
    lines = read_whole(game.path).decode("utf-8-sig", "replace").splitlines()
    return short_hash(" ".join(word for line in lines for word in line.partition("#")[0].split()).encode())


def names_of(game: Game) -> dict[int, str]:
    """Its class names by number."""
    if isinstance(game, Domain):
        return dict(game.names)
    from spritewise.rules.vgdl import class_names

    return class_names(game.path)


def layout_of(frame: Frame) -> str:
    """A hash of which class is in which cell, whatever the block size and the ids."""
    cells = np.column_stack([frame.sprites[:, CLASS], frame.sprites[:, X:] // frame.block])
    return short_hash(str(sorted(cells.tolist())).encode())


def shown_by(frame: Frame) -> Observations:
    """The categories and actions of a frame's classes, which never change within a game."""
    # The same class is "from the avatar" when fired, and "movable" when it is made any other way.
    categories = {
        kind: Category.MOVABLE.value if category == Category.FROM_AVATAR else category
        for kind, category in frame.sprites[:, [CLASS, CATEGORY]].tolist()
    }
    avatar = frame.avatar
    actions = {} if avatar is None or frame.over else {int(avatar[CLASS]): [*map(int, frame.actions)]}
    return Observations(categories, actions)


def agree(one: Observations, other: Observations) -> bool:
    return _agree(one.categories, other.categories) and _agree(one.actions, other.actions)


def can_be_confirmed(model: SavedModel) -> bool:
    """Whether the model says enough of its game to tell it from a look-alike."""
    return bool(model.checksum or (model.observations and model.observations.layouts))


class GameIdentity:
    """What identifies a game. ``first_frame`` starts a level, and is called only if frames are needed."""

    def __init__(self, game: Game, names: dict[int, str], first_frame: Callable[[int], Frame]) -> None:
        self._game, self._names, self._first_frame = game, names, first_frame
        self.checksum = checksum_of(game)

    def label(self, agent: str, learned: Any, path: Path | None) -> SavedModel:
        """``learned`` as a model of this game, to be stored at ``path`` or, given None, anywhere."""
        location = self._location(path) if path and not isinstance(self._game, Domain) else None
        return SavedModel(
            agent, self._game.name, self._names, learned, self._game.framework, self.checksum, location
        )

    def mismatch(self, model: SavedModel, path: Path) -> str | None:
        """Where ``model``, stored at ``path``, was learned, if not on this game: the end of a sentence.

        A game is the same if its file has only been moved or renamed, or has only been edited.
        """
        game = self._game
        if isinstance(game, Domain) or model.framework is Edition.ENVIRONMENT:
            if model.checksum == self.checksum:
                return None
            other = (
                "with other actions or another avatar" if model.game == game.name else f"not on {game.name}"
            )
            return f"on {model.game}, {other}"
        if model.framework and model.framework != game.framework:
            return f"on {model.game} under the {model.framework:d} framework, not that of {game.framework:d}"
        if not _agree(model.names, self._names):
            return f"on {model.game}, whose classes are not those of {game.path}"
        if model.observations is not None:
            fits = self._fits(model.observations)
            return (
                None if fits else f"under GVG-AI's own runner, on other levels or classes than {game.name}'s"
            )
        if model.checksum == self.checksum or model.location == self._location(path):
            return None
        if model.game.casefold() != game.name.casefold():
            return f"on {model.game}, not on {game.name}"
        return model.checksum and f"on another file called {model.game}, with other rules than {game.path}"

    def _location(self, path: Path) -> str:
        # Relative, so that a folder can move as a whole; hashed, so that a model shows no user's folders.
        return short_hash(os.fsencode(os.path.relpath(self._game.path.resolve(), path.resolve().parent)))

    def _fits(self, seen: Observations) -> bool:
        frames = [self._first_frame(level) for level in self._game.levels]
        return (
            seen.categories.keys() <= self._names.keys()
            and all(agree(seen, shown_by(frame)) for frame in frames)
            and (not seen.layouts or any(layout_of(frame) in seen.layouts for frame in frames))
        )


def _agree(one: Mapping[int, object], other: Mapping[int, object]) -> bool:
    return all(one.get(key, value) == value for key, value in other.items())
