"""The report's charts, as matplotlib figures with their legends inside."""

import io
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, LogLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation

from spritewise.evaluation.results.curves import Curve
from spritewise.evaluation.results.reader import Run
from spritewise.evaluation.results.statistics import Summary
from spritewise.play.episode import CURVE_FRAMES

COLOURS = ("#2563eb", "#ea580c", "#059669", "#9333ea", "#db2777", "#0891b2", "#a16207", "#64748b")
_GRID, _LIMIT = "#e5e7eb", "#b91c1c"
_WIDTH = 9.6
_LONGEST_NAME = 28
_SHORTEST_MS = 0.01

ByGame = Mapping[str, Summary]
"""One run's summaries. Every chart takes the runs in the order of ``COLOURS``."""


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def win_rates(games: Sequence[str], runs: Sequence[ByGame]) -> Figure:
    figure, axes, rows = _rows_of_games(games, runs)
    for index, y, summary in rows:
        if (rate := summary.win_rate) is not None:
            axes.plot([rate.low, rate.high], [y, y], color=colour(index), alpha=0.3, linewidth=4)
            axes.plot(rate.mean, y, "o", color=colour(index))
    axes.set_xlim(-0.02, 1.02)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def accuracies(games: Sequence[str], runs: Sequence[ByGame]) -> Figure | None:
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
    return figure


def move_times(games: Sequence[str], runs: Sequence[ByGame], limits_ms: Sequence[float]) -> Figure:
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
    return figure


def learning_curve(run: Run, game: str) -> dict[int, float]:
    """Changed-object accuracy over a game's episodes, keyed by frames seen, in steps of ``CURVE_FRAMES``."""
    totals: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(2))
    seen = 0
    for episode in run.episodes_of(game):
        for index, counts in enumerate(episode.get("accuracy", {}).get("curve", ())):
            totals[(seen // CURVE_FRAMES + index + 1) * CURVE_FRAMES] += counts
        seen += episode["moves"]
    return {frames: float(right / changed) for frames, (changed, right) in totals.items() if changed}


def learning_curves(runs: Sequence[Run]) -> Figure | None:
    curves = [[curve for game in run.games if (curve := learning_curve(run, game))] for run in runs]
    if not any(curves):
        return None
    figure, axes = _figure(3.6)
    for index, games in enumerate(curves):
        if len(games) > 1:
            for curve in games:
                axes.plot(list(curve), list(curve.values()), color=colour(index), alpha=0.2, linewidth=0.8)
        # The mean stops with the shortest game, since a game that dropped out would look like learning.
        frames = np.arange(CURVE_FRAMES, min(map(max, games), default=0) + 1, CURVE_FRAMES)
        if len(frames):
            mean = np.mean([np.interp(frames, list(c), list(c.values())) for c in games], axis=0)
            axes.plot(frames, mean, color=colour(index), linewidth=2.2, marker="o" if len(frames) < 5 else "")
    axes.set(xlabel="frames seen", ylabel="changed objects predicted", ylim=(0, 1.02))
    _log_scale(axes, "%d")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def wins_against_training(curves: Sequence[Curve], labels: Sequence[str]) -> dict[str, Figure]:
    """The chart by its name, if any curve has points. It shows no single game."""
    amounts = sorted({frames for curve in curves for frames in curve.points})
    if not amounts:
        return {}
    figure, axes = _figure(3.6)
    # The scale is logarithmic from the least training on, and has room for none.
    axes.set_xscale("symlog", linthresh=amounts[0] or amounts[1], linscale=0.5)
    for index, curve in enumerate(curves):
        rates = {frames: point.win_rate for frames, point in curve.points.items() if point.win_rate}
        shift = ScaledTranslation((index - (len(curves) - 1) / 2) * 0.08, 0, figure.dpi_scale_trans)
        style: dict[str, Any] = {"color": colour(index), "transform": axes.transData + shift}
        for frames, rate in rates.items():
            axes.plot([frames] * 2, [rate.low, rate.high], alpha=0.3, lw=4, solid_capstyle="butt", **style)
        axes.plot([*rates], [rate.mean for rate in rates.values()], marker="o", **style)
    axes.update_datalim([(amounts[0], 0), (amounts[-1], 1)])
    axes.autoscale_view()
    axes.set_xticks(amounts, [f"{frames:,}" for frames in amounts])
    axes.minorticks_off()
    axes.set(xlabel="training frames", ylabel="test episodes won", ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return {"wins-by-training": with_legend(figure, labels, {"o": "win rate, with its 95% interval"})}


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
    names = [*map(_shortened, games)]
    axes.set_yticks(range(len(games)), names, parse_math=False)
    axes.set_ylim(len(games) - 0.5, -0.5)
    marks = [
        (index, row + (index - (len(runs) - 1) / 2) * 0.7 / len(runs), run[game])
        for index, run in enumerate(runs)
        for row, game in enumerate(games)
        if game in run
    ]
    return figure, axes, marks


def with_legend(figure: Figure, labels: Sequence[str], marks: Mapping[str, str]) -> Figure:
    """Name the runs by their colours, and say what each marker stands for."""
    handles = [Line2D([], [], color=colour(index), linewidth=5) for index in range(len(labels))]
    handles += [Line2D([], [], color="black", marker=mark, linestyle="", markersize=6) for mark in marks]
    names = [_shortened(label, 2 * _LONGEST_NAME) for label in labels]
    columns = 2 if max(map(len, names)) > _LONGEST_NAME else 4
    legend = figure.legend(
        handles, [" "] * len(handles), loc="outside upper left", ncols=columns, frameon=False, fontsize=9
    )
    for text, words in zip(legend.get_texts(), [*names, *marks.values()], strict=True):
        text.set(text=words, parse_math=False)
    figure.set_figheight(figure.get_figheight() + 0.22 * -(-len(handles) // columns))
    return figure


def _shortened(name: str, most: int = _LONGEST_NAME) -> str:
    return name if len(name) <= most else f"{name[:most]}..."


def saved(figure: Figure, kind: str) -> bytes:
    """As ``svg`` or ``pdf``. The same runs give the same bytes."""
    content = io.BytesIO()
    # Text stays text, in the browser's fonts or in the TrueType ones that publishers ask for.
    style = {"svg.fonttype": "none", "svg.hashsalt": "spritewise", "pdf.fonttype": 42}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(
            content,
            format=kind,
            metadata={"Date" if kind == "svg" else "CreationDate": None, "Creator": None},
        )
    return content.getvalue()


def all_charts(runs: Sequence[Run], labels: Sequence[str], summaries: Sequence[ByGame]) -> dict[str, Figure]:
    """By name, those that the runs have data for."""
    games = list(dict.fromkeys(game for run in runs for game in run.games))
    if not games:
        return {}
    limits = sorted({run.settings["move_ms"] for run in runs if run.settings["move_steps"] is None})
    charts: dict[str, tuple[Figure | None, dict[str, str]]] = {
        "wins": (win_rates(games, summaries), {"o": "win rate, with its 95% interval"}),
        "curves": (learning_curves(runs), {}),
        "accuracy": (
            accuracies(games, summaries),
            {"s": "changed objects", "o": "all objects", "|": '"nothing changes"'},
        ),
        "times": (
            move_times(games, summaries, limits),
            {"o": "median", "D": "99th percentile", "|": "slowest"},
        ),
    }
    return {name: with_legend(figure, labels, marks) for name, (figure, marks) in charts.items() if figure}
