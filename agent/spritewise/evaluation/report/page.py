"""Builds the one self-contained page."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from spritewise.episodes.pace import MOVE_MS
from spritewise.evaluation.config import CONFIG
from spritewise.evaluation.report import charts, tables
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.reader import Run
from spritewise.frames.storage import read_whole, write_whole


def write_report(runs: Sequence[Run], path: Path, totals_only: bool = False) -> None:
    """Write a page about one run, or several side by side. It loads nothing from anywhere.

    With ``totals_only`` it has no row, chart or replay of a single game.
    """
    labels = tables.labels(runs)
    games = [] if totals_only else list(dict.fromkeys(game for run in runs for game in run.games))
    summaries = [tables.game_summaries(run) for run in runs]
    limits = sorted({MOVE_MS, *(run.settings["move_ms"] for run in runs)})
    colours = {label: charts.colour(index) for index, label in enumerate(labels)}
    pictures = {}
    if games:
        pictures = {
            "wins": charts.win_rates(games, summaries),
            "curves": charts.learning_curves(runs),
            "accuracy": charts.accuracies(games, summaries),
            "times": charts.move_times(games, summaries, limits),
        }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("spritewise.evaluation.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html.jinja").render(
        runs=list(zip(labels, runs, strict=True)),
        colours=colours,
        headers=tables.HEADERS,
        key=tables.KEY,
        warnings=tables.warnings(runs),
        resamples=CONFIG.resamples,
        overall=[(label, group, s.games, tables.cells(s)) for label, group, _, s in tables.comparison(runs)],
        by_game=[
            (game, label, tables.cells(summary[game]))
            for game in games
            for label, summary in zip(labels, summaries, strict=True)
            if game in summary
        ],
        charts={name: _data_uri("svg+xml", svg) for name, svg in pictures.items() if svg},
        replays=[
            replay
            for label, run in zip(labels, runs, strict=True)
            for replay in _replays(label, run, max(1, CONFIG.replays // len(runs)))
            if not totals_only
        ],
    )
    write_whole(path, page.encode(errors="replace"))


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _replays(label: str, run: Run, most: int) -> list[dict[str, Any]]:
    """The best test episodes of a few games, games that were won first."""
    files = {path.stem: path for path in (run.folder / paths.REPLAYS).glob("*.gif")}
    games = [game for game in run.games if game in files]
    games.sort(key=lambda game: not any(episode["won"] for episode in run.episodes_of(game, "test")))
    return [
        {"game": g, "label": label, "source": _data_uri("gif", read_whole(files[g]))} for g in games[:most]
    ]
