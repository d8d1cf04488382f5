"""Where things are in an evaluation's folder."""

import re

SETTINGS = "run.json"
EPISODES = "episodes.jsonl"
FAILURES = "failures.jsonl"
REPORT = "report.html"
LOCK = ".lock"
ACTIONS, MODELS, REPLAYS, LOSSES = "actions", "models", "replays", "losses"


def point(train_frames: int | str) -> str:
    """In the folder of a curve, the evaluation with so much training."""
    return f"train-{train_frames}"


def action_log(game: str, episode: int) -> str:
    return f"{ACTIONS}/{game}.{episode:03}.txt"


def model(game: str) -> str:
    return f"{MODELS}/{game}.json"


def replay(game: str) -> str:
    return f"{REPLAYS}/{game}.gif"


def loss(game: str) -> tuple[str, str]:
    """The trace of a lost test episode, and its page."""
    return f"{LOSSES}/{game}.npz", f"{LOSSES}/{game}.html"


def belongs_to(game: str, path: str) -> bool:
    """Whether the relative ``path`` is one of the files that a job on ``game`` makes."""
    is_log = re.fullmatch(rf"{ACTIONS}/{re.escape(game)}\.\d+\.txt", path)
    return bool(is_log) or path in (model(game), replay(game), *loss(game))
