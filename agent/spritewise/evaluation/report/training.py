"""Wins against training, as rows of text and as records."""

from collections.abc import Iterator, Sequence
from typing import Any

from spritewise.evaluation.report import tables
from spritewise.evaluation.results.curves import Curve
from spritewise.evaluation.results.statistics import summarise

TITLE = "Wins against training"
HEADERS = ("Training frames", "Games", *tables.HEADERS[:4])
KEY = "Each point is a fresh agent, tested on the same seeds. It covers the games that every point has."


def labels(curves: Sequence[Curve]) -> list[str]:
    """A distinct name for each curve."""
    firsts = [next(iter(curve.runs.values())) for curve in curves]
    names = [tables.agent_label(run) for run in firsts]
    return [
        (name if names.count(name) == 1 else f"{name}, {run.folder.parent}")
        + (" (mixed)" if curve.changes or any(each.changes for each in curve.runs.values()) else "")
        for name, run, curve in zip(names, firsts, curves, strict=True)
    ]


def rows(curves: Sequence[Curve]) -> list[list[str]]:
    """The curve's label, and then a cell for each of ``HEADERS``."""
    return [
        [label, f"{frames:,}", str(summary.games), *tables.cells(summary)[:4]]
        for label, curve in zip(labels(curves), curves, strict=True)
        for frames, summary in curve.points.items()
    ]


def game_rows(curve: Curve) -> list[list[str]]:
    """Each game, and its wins at each point."""
    return [
        [game, *(tables.cells(summarise(run, [game]))[0] for run in curve.runs.values())]
        for game in curve.games
    ]


def records(curves: Sequence[Curve]) -> Iterator[dict[str, Any]]:
    """A row of totals for each point."""
    for curve in curves:
        for frames, summary in curve.points.items():
            yield tables.summary_record(curve.runs[frames], tables.OVERALL, summary)
