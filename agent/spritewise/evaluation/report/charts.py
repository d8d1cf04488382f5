"""The report's charts, as SVG."""

import io
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, PercentFormatter

from spritewise.episodes.episode import CURVE_FRAMES
from spritewise.evaluation.results.reader import Run
from spritewise.evaluation.results.statistics import Summary

COLOURS = ("#2563eb", "#ea580c", "#059669", "#9333ea", "#db2777", "#0891b2", "#a16207", "#64748b")
_GRID, _LIMIT = "#e5e7eb", "#b91c1c"
_WIDTH = 9.6
_LONGEST_NAME = 28
_SHORTEST_MS = 0.01

ByGame = Mapping[str, Summary]
"""One run's summaries. Every chart takes the runs in the order of ``COLOURS``."""


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def win_rates(games: Sequence[str], runs: Sequence[ByGame]) -> bytes:
    figure, axes, rows = _rows_of_games(games, runs)
    for index, y, summary in rows:
        if (rate := summary.win_rate) is not None:
            axes.plot([rate.low, rate.high], [y, y], color=colour(index), alpha=0.3, linewidth=4)
            axes.plot(rate.mean, y, "o", color=colour(index))
    axes.set_xlim(-0.02, 1.02)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _svg(figure)


def accuracies(games: Sequence[str], runs: Sequence[ByGame]) -> bytes | None:
    if all(summary.all_accuracy is None for run in runs for summary in run.values()):
        return None
    figure, axes, rows = _rows_of_games(games, runs)
    for index, y, summary in rows:
        if summary.all_accuracy is not None and summary.static_accuracy is not None:
            axes.barh(y, summary.changed_accuracy or 0, 0.6 / len(runs), color=colour(index), alpha=0.45)
            axes.plot(summary.static_accuracy, y, "|", color="black", markersize=10)
            axes.plot(summary.all_accuracy, y, "o", color=colour(index), markersize=5)
    axes.set_xlim(0, 1.02)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _svg(figure)


def move_times(games: Sequence[str], runs: Sequence[ByGame], limits_ms: Sequence[float]) -> bytes:
    figure, axes, rows = _rows_of_games(games, runs)
    for index, y, summary in rows:
        times = np.maximum([summary.p50_ms, summary.p99_ms, summary.max_ms], _SHORTEST_MS)
        axes.plot(times[::2], [y, y], color=colour(index), alpha=0.35)
        for time, marker in zip(times, "oD|", strict=True):
            axes.plot(time, y, marker, color=colour(index), markersize=9 if marker == "|" else 5)
    for limit in limits_ms:
        axes.axvline(limit, color=_LIMIT, linestyle="--", linewidth=1)
        top = axes.get_xaxis_transform()
        axes.text(limit, 1.005, f"{limit:g} ms", color=_LIMIT, ha="center", va="bottom", transform=top)
    _log_scale(axes, "%g ms")
    return _svg(figure)


def learning_curve(run: Run, game: str) -> dict[int, float]:
    """Changed-object accuracy over a game's episodes, keyed by frames seen, in steps of ``CURVE_FRAMES``."""
    totals: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(2))
    seen = 0
    for episode in run.episodes_of(game):
        for index, counts in enumerate(episode.get("accuracy", {}).get("curve", ())):
            totals[(seen // CURVE_FRAMES + index + 1) * CURVE_FRAMES] += counts
        seen += episode["moves"]
    return {frames: float(right / changed) for frames, (changed, right) in totals.items() if changed}


def learning_curves(runs: Sequence[Run]) -> bytes | None:
    curves = [[curve for game in run.games if (curve := learning_curve(run, game))] for run in runs]
    if not any(curves):
        return None
    figure, axes = _figure(3.6)
    for index, games in enumerate(curves):
        for curve in games if len(games) > 1 else ():
            axes.plot(list(curve), list(curve.values()), color=colour(index), alpha=0.2, linewidth=0.8)
        # The mean stops with the shortest game, since a game that dropped out would look like learning.
        frames = np.arange(CURVE_FRAMES, min(map(max, games), default=0) + 1, CURVE_FRAMES)
        if len(frames):
            mean = np.mean([np.interp(frames, list(c), list(c.values())) for c in games], axis=0)
            axes.plot(frames, mean, color=colour(index), linewidth=2.2, marker="o" if len(frames) < 5 else "")
    axes.set(xlabel="frames seen", ylim=(0, 1.02))
    _log_scale(axes, "%d")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _svg(figure)


def _figure(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0, labelsize=9)
    axes.grid(color=_GRID)
    axes.set_axisbelow(True)
    return figure, axes


def _log_scale(axes: Axes, style: str) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=20))
    axes.xaxis.set_major_formatter(FormatStrFormatter(style))
    axes.minorticks_off()


def _rows_of_games(
    games: Sequence[str], runs: Sequence[ByGame]
) -> tuple[Figure, Axes, list[tuple[int, float, Summary]]]:
    """A chart with a row for each game, and the (run's index, height, summary) of each thing to mark."""
    figure, axes = _figure(0.6 + len(games) * (0.13 + 0.11 * len(runs)))
    names = [game if len(game) <= _LONGEST_NAME else f"{game[:_LONGEST_NAME]}..." for game in games]
    axes.set_yticks(range(len(games)), names, parse_math=False)
    axes.set_ylim(len(games) - 0.5, -0.5)
    marks = [
        (index, row + (index - (len(runs) - 1) / 2) * 0.7 / len(runs), run[game])
        for index, run in enumerate(runs)
        for row, game in enumerate(games)
        if game in run
    ]
    return figure, axes, marks


def _svg(figure: Figure) -> bytes:
    content = io.BytesIO()
    # Text stays text, for the browser's fonts to draw; the salt makes the same runs give the same page.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "spritewise"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()
