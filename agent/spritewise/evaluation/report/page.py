"""Builds the one self-contained page."""

import base64
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from spritewise.evaluation.config import CONFIG
from spritewise.evaluation.report import charts, paired, tables, training
from spritewise.evaluation.report.narrow import narrowed
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.curves import find_curves
from spritewise.evaluation.results.reader import Run
from spritewise.storage.files import read_whole
from spritewise.storage.pages import write_page

KIND = "report"


def write_report(runs: Sequence[Run], path: Path, totals_only: bool = False) -> None:
    """Write a page about one run, or several side by side. It loads nothing from anywhere.

    With ``totals_only`` it has no row, chart or replay of a single game. An edited page, or any other file,
    is not replaced.
    """
    labels = tables.labels(runs)
    games = [] if totals_only else list(dict.fromkeys(game for run in runs for game in run.games))
    summaries = [tables.game_summaries(run) for run in runs]
    colours = {label: charts.colour(index) for index, label in enumerate(labels)}
    figures = charts.all_charts(runs, labels, summaries) if games else {}
    curves = find_curves(runs)
    figures |= charts.wins_against_training(curves, training.labels(curves))
    pairings = paired.pairings(runs)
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
        overall=[(label, group, s.games, tables.cells(s)) for label, group, _, s in tables.comparison(runs)],
        training=training,
        points=training.rows(curves),
        paired_headers=paired.HEADERS,
        paired_key=paired.KEY,
        paired=[each.cells() for each in paired.differences(pairings)],
        verdicts=[pairing.words for pairing in pairings],
        by_game=[
            (game, label, tables.cells(summary[game]), _link_to_loss(run, game, path))
            for game in games
            for label, run, summary in zip(labels, runs, summaries, strict=True)
            if game in summary
        ],
        charts={name: _data_uri("svg+xml", charts.saved(figure, "svg")) for name, figure in figures.items()},
        narrow_charts={
            name: _data_uri("svg+xml", charts.saved(narrowed(figure), "svg"))
            for name, figure in figures.items()
        },
        replays=[
            replay
            for label, run in zip(labels, runs, strict=True)
            for replay in _replays(label, run, max(1, CONFIG.replays // len(runs)))
            if not totals_only
        ],
    )
    write_page(path, page.encode(errors="replace"), KIND)


def _link_to_loss(run: Run, game: str, report: Path) -> str | None:
    """Relative, so that the folders can move together."""
    page = run.folder / paths.loss(game)[1]
    return quote(os.fsencode(os.path.relpath(page, report.parent))) if page.is_file() else None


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
