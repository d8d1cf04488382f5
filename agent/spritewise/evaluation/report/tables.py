"""A run's results as rows of text, for the terminal and the report alike."""

from collections.abc import Sequence
from dataclasses import asdict, astuple
from typing import Any

from spritewise.evaluation.fingerprints import listing
from spritewise.evaluation.results.curves import find_curves
from spritewise.evaluation.results.intervals import Estimate
from spritewise.evaluation.results.reader import Run
from spritewise.evaluation.results.statistics import Scores, Summary, summarise
from spritewise.evaluation.suites import ALL, BLIND, FIRST_TEN, OPEN, TEST, TUNING
from spritewise.play.loading.agents import ORACLE


def percent(share: float | None) -> str:
    """A share to one decimal place, or a dash. Only a perfect share reads 100.0%."""
    if share is None:
        return "-"
    return f"{min(share, 0.999) if share < 1 else share:.1%}"


OVERALL = "all games"
SHARED = "games in common"
HEADERS = ("Won", "Win rate (95%)", "Score (range)", "Changed", "All", "Static", "Worst p99 ms", "Late")
KEY = (
    "Score: the mean, then the worst and the best episode, each averaged over games. "
    "Changed, All: objects whose next frame was predicted with every target right, among those that changed "
    'and among all. Static: what "nothing changes" scores on all objects.'
)
_GROUPS = {
    "first ten": FIRST_TEN,
    "tuning half": TUNING,
    "test half": TEST,
    "games of 2015": ALL,
    "open games": OPEN,
    "blind games": BLIND,
}


def game_summaries(run: Run) -> dict[str, Summary]:
    return {game: summarise(run, [game]) for game in run.games}


def group_summaries(run: Run) -> dict[str, Summary]:
    """The whole run, then each named group of stock games that it holds in full, and goes beyond."""
    games = run.games
    groups = {name: group for name, group in _GROUPS.items() if set(group) < set(games)}
    return {name: summarise(run, group) for name, group in {OVERALL: games, **groups}.items() if group}


def cells(summary: Summary) -> list[str]:
    """One cell for each of ``HEADERS``."""
    doubt = f" ({summary.unconfirmed} unconfirmed)" if summary.unconfirmed else ""
    return [
        f"{summary.wins} of {summary.episodes}{doubt}",
        _with_ends(summary.win_rate, ".1%" if summary.games > 1 else ".0%"),
        _with_ends(summary.score, ".1f"),
        *map(percent, (summary.changed_accuracy, summary.all_accuracy, summary.static_accuracy)),
        f"{summary.p99_ms:.1f}",
        f"{summary.late_moves:,} of {summary.moves:,}",
    ]


def _with_ends(value: Estimate | Scores | None, style: str) -> str:
    if value is None:
        return "-"
    mean, low, high = astuple(value)
    return f"{mean:{style}} ({low:{style}} to {high:{style}})"


def labels(runs: Sequence[Run]) -> list[str]:
    """A distinct name for each run: its agent, its edition if they differ, its training on a curve, and its
    folder if need be."""
    names = [*map(agent_label, runs)]
    if len({tuple(run.editions) for run in runs if run.editions}) > 1:
        names = [" ".join([name, *map(str, run.editions)]) for name, run in zip(names, runs, strict=True)]
    points = {run.folder: frames for curve in find_curves(runs) for frames, run in curve.runs.items()}
    names = [
        f"{name}, {points[run.folder]:,} frames" if run.folder in points else name
        for name, run in zip(names, runs, strict=True)
    ]
    return [
        (name if names.count(name) == 1 else f"{name}, {run.folder}") + (" (mixed)" if run.changes else "")
        for name, run in zip(names, runs, strict=True)
    ]


def agent_label(run: Run) -> str:
    agent = run.settings["agent"]
    if agent == ORACLE:
        return "oracle (true rules)"
    if any(episode.get("true_model", False) for episode in run.episodes):
        return f"{agent} (true model)"
    return agent


def warnings(runs: Sequence[Run]) -> list[str]:
    """A sentence for each time that a run was resumed with other code or files, and for such a curve."""
    return [
        f"{run.folder} mixes results. After {listing(change['after'])}, it went on with changes to "
        f"{listing(change['what'])}."
        for run in runs
        for change in run.changes
    ] + [
        f"The points of the curve in {next(iter(curve.runs.values())).folder.parent} differ in "
        f"{listing(curve.changes)} too."
        for curve in find_curves(runs)
        if curve.changes
    ]


def summary_record(run: Run, group: str, summary: Summary) -> dict[str, Any]:
    """One row of totals, for JSON."""
    about: dict[str, Any] = {
        "run": str(run.folder),
        "agent": run.settings["agent"],
        "frameworks": run.editions,
    }
    about["train_frames"] = run.settings["train_frames"]
    return about | {"group": group} | asdict(summary) | {"changes": run.changes}


def comparison(runs: Sequence[Run]) -> list[tuple[str, str, Run, Summary]]:
    """(label, group, run, summary), by group. Runs on different games also meet on those in common."""
    shared = [game for game in runs[0].games if all(game in run.games for run in runs)]
    uneven = shared and any(len(run.games) > len(shared) for run in runs)
    rows = [
        (label, group, run, summary)
        for label, run in zip(labels(runs), runs, strict=True)
        for group, summary in (
            group_summaries(run) | ({SHARED: summarise(run, shared)} if uneven else {})
        ).items()
    ]
    order = [OVERALL, SHARED, *_GROUPS]
    return sorted(rows, key=lambda row: order.index(row[1]))
