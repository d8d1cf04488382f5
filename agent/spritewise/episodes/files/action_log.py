"""Action logs in the format of the edition played: a header, then one action a line."""

from pathlib import Path

from spritewise.episodes.episode import Episode
from spritewise.frames import Edition
from spritewise.frames.storage import write_whole


def write_action_log(path: Path, episode: Episode) -> None:
    """The header is the seed. The 2021 replayer also wants the result that it must reach.

    A stopped 2021 episode ends with ESCAPE, which stops that replayer too. The 2015 one cannot be stopped.
    """
    header = f"{episode.seed}"
    actions = [f"ACTION_{action.name}" for action in episode.actions]
    if episode.framework is Edition.Y2021:
        score = episode.score if episode.escape_score is None else float(episode.escape_score)
        header += f" {episode.won:d} {score} {episode.ticks}"
        actions += [] if episode.finished else ["ACTION_ESCAPE"]
    write_whole(path, "".join(f"{line}\n" for line in [header, *actions]).encode())
