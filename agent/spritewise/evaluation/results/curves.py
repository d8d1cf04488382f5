"""Finds the curves of wins against training among some runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spritewise.evaluation.fingerprints import changes
from spritewise.evaluation.results.reader import Run
from spritewise.evaluation.results.statistics import Summary, summarise

_SHARED = ("agent", "engine", "protocol", "repeats", "seed", "move_ms", "move_steps", "exclude_sources")
"""The options that the points of a curve agree in."""


@dataclass(frozen=True)
class Curve:
    runs: dict[int, Run]
    """By their training frames, in ascending order."""

    @cached_property
    def games(self) -> list[str]:
        """Those that every point has. A game that dropped out would look like learning."""
        first, *others = self.runs.values()
        return [game for game in first.games if all(game in run.games for run in others)]

    @cached_property
    def points(self) -> dict[int, Summary]:
        """By training frames. Empty if the points have no game in common."""
        return {frames: summarise(run, self.games) for frames, run in self.runs.items() if self.games}

    @cached_property
    def changes(self) -> list[str]:
        """The code and files that differ between its points, in words."""
        first, *others = (run.settings for run in self.runs.values())
        return [*{what: None for other in others if "code" in other for what in changes(first, other)}]


def find_curves(runs: Sequence[Run]) -> list[Curve]:
    """A curve is two or more tested runs that lie in one folder, and differ in their training frames."""
    groups: dict[str, list[tuple[int, Run]]] = {}
    for run in runs:
        if (frames := run.settings["train_frames"]) is not None and run.settings["repeats"] and run.games:
            shared = run.folder.resolve().parent, run.editions, [*map(run.settings.get, _SHARED)]
            groups.setdefault(repr(shared), []).append((frames, run))
    return [
        Curve(dict(sorted(points, key=lambda point: point[0])))
        for points in groups.values()
        if len(dict(points)) == len(points) > 1
    ]
