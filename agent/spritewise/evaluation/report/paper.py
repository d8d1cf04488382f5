"""A report's tables and charts as files for a paper."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from spritewise.evaluation.report import charts, paired, tables, training
from spritewise.evaluation.results.curves import find_curves
from spritewise.evaluation.results.reader import Run

FORMATS = ("svg", "pdf")
_MEANS = ("win_rate", "gain", "score")
"""The figures whose column is followed by a low and a high one."""
_LATEX = (
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {
        letter: f"\\text{name}{{}}"
        for letter, name in {
            "\\": "backslash",
            "~": "asciitilde",
            "^": "asciicircum",
            "<": "less",
            ">": "greater",
            "|": "bar",
        }.items()
    }
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
)


def figure_files(runs: Sequence[Run], kind: str, totals_only: bool) -> dict[str, bytes]:
    """Each table as CSV, with plain numbers, and as a LaTeX tabular for booktabs; each chart as ``kind``."""
    labels, summaries = tables.labels(runs), [] if totals_only else [*map(tables.game_summaries, runs)]
    overall = [(label, group, summary) for label, group, _, summary in tables.comparison(runs)]
    by_game = [
        (label, *each) for label, games in zip(labels, summaries, strict=False) for each in games.items()
    ]
    files = {}
    for name, second, rows in (("overall", "Group", overall), ("games", "Game", by_game)):
        if rows:
            files[f"{name}.csv"] = _csv(
                {"run": run, second.lower(): what} | asdict(s) for run, what, s in rows
            )
            files[f"{name}.tex"] = _latex(
                ("Run", second, *tables.HEADERS), ([*row[:2], *tables.cells(row[2])] for row in rows)
            )
    if differences := paired.differences(paired.pairings(runs)):
        files["paired.csv"] = _csv(each.record() for each in differences)
        files["paired.tex"] = _latex(paired.HEADERS, (each.cells() for each in differences))
    figures = charts.all_charts(runs, labels, summaries) if summaries else {}
    curves = find_curves(runs)
    figures |= charts.wins_against_training(curves, names := training.labels(curves))
    if points := training.rows(curves):
        files["wins-by-training.csv"] = _csv(
            {"run": name, "train_frames": frames} | asdict(summary)
            for name, curve in zip(names, curves, strict=True)
            for frames, summary in curve.points.items()
        )
        files["wins-by-training.tex"] = _latex(("Run", *training.HEADERS), points)
    return files | {f"{name}.{kind}": charts.saved(figure, kind) for name, figure in figures.items()}


def _csv(records: Iterable[Mapping[str, Any]]) -> bytes:
    rows = [
        dict(cell for key, value in record.items() for cell in _columns(key, value)) for record in records
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(errors="replace")


def _columns(key: str, value: Any) -> list[tuple[str, Any]]:
    """A mean and its ends take three. A spreadsheet would take some texts for formulas."""
    if key in _MEANS:
        ends = [(f"{key}_{part}", value and value[part]) for part in ("low", "high")]
        return [(key, value and value["mean"]), *ends]
    return [(key, f"'{value}" if isinstance(value, str) and re.match(r"[\t\r]|\s*[-=+@]", value) else value)]


def _latex(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    head, *body = (
        " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in (headers, *rows)
    )
    lines = [rf"\begin{{tabular}}{{ll{'r' * (len(headers) - 2)}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""]).encode(errors="replace")
