"""Action logs in GVG-AI's own format: the seed, then one action a line."""

from collections.abc import Iterable
from pathlib import Path

from spritewise.frames import Action
from spritewise.frames.storage import write_whole


def action_log_text(seed: int, actions: Iterable[Action]) -> str:
    return "".join(f"{line}\n" for line in [seed, *(f"ACTION_{action.name}" for action in actions)])


def write_action_log(path: Path, seed: int, actions: Iterable[Action]) -> None:
    write_whole(path, action_log_text(seed, actions).encode())
