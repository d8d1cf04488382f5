"""Writes a model's learned rules as a VGDL game with its levels."""

import re
from pathlib import Path

from spritewise.episodes.files.model_file import SavedModel
from spritewise.errors import SpritewiseError
from spritewise.frames.storage import failing_as, read_whole, write_whole
from spritewise.learning.base import Learner

_MARK = "# Learned by Spritewise from watching play\n"


def write_learned_game(learner: Learner, model: SavedModel, folder: Path) -> Path:
    """Write ``GAME.txt`` and a ``GAME_lvlN.txt`` for each level seen, and return the first.

    Only a game that was itself learned is replaced, so that the true one is safe in the same folder.
    """
    if not hasattr(learner, "vgdl"):
        raise SpritewiseError(f"Only the rules agent learns VGDL, and this model is from {model.agent}.")
    game_text, level_texts = learner.vgdl(model.names)
    if not level_texts:
        raise SpritewiseError("This model holds no level, so there is no game to write.")
    name = re.sub(r"[^\w -]", "_", model.game) or "learned"
    path = folder / f"{name}.txt"
    files = {folder / f"{name}_lvl{number}.txt": text for number, text in level_texts.items()}
    with failing_as(f"write in {folder}"):
        taken = [file for file in (path, *files) if file.exists()]
    if taken and not (path.is_file() and _MARK.encode() in read_whole(path).replace(b"\r", b"")):
        raise SpritewiseError(f"{taken[0]} exists, and is not a learned game. Choose another folder.")
    for file, text in {path: game_text.rstrip("\n") + "\n" + _MARK, **files}.items():
        write_whole(file, text.encode())
    return path
