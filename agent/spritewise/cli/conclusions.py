"""What ``evaluate`` says once its games are played."""

from collections.abc import Sequence
from pathlib import Path

from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError
from spritewise.evaluation.report import tables, training
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.curves import find_curves
from spritewise.evaluation.results.reader import Run


def show_run(run: Run, output: Output, totals_only: bool) -> None:
    groups = tables.group_summaries(run)
    summaries = list(groups.items())
    if totals_only:
        for group, summary in groups.items():
            output.record(tables.summary_record(run, group, summary))
    else:
        summaries = [*tables.game_summaries(run).items(), *summaries]
    if summaries:
        rows = [[name, *tables.cells(summary)] for name, summary in summaries]
        output.table(f"Test results of {tables.labels([run])[0]}", ["Game", *tables.HEADERS], rows)
        output.line("\n".join(["", tables.KEY, *tables.warnings([run])]))


def show_curve(runs: Sequence[Run], output: Output, totals_only: bool) -> None:
    curves = [curve for curve in find_curves(runs) if curve.games]
    for record in training.records(curves):
        output.record(record)
    for curve in curves:
        if len(curve.games) > 1 and not totals_only:
            headers = ["Game", *(f"{frames:,} frames" for frames in curve.runs)]
            output.table("Test episodes won", headers, training.game_rows(curve))
        output.table(training.TITLE, ["Run", *training.HEADERS], training.rows([curve]))
        output.line("\n".join(["", training.KEY, *tables.warnings(runs)]))


def conclude(runs: Sequence[Run], folder: Path, output: Output) -> None:
    """Name the report, and fail if a job did or a win is in doubt."""
    output.say(f"The report is {folder / paths.REPORT}")
    if failed := [run for run in runs if run.failures]:
        games = dict.fromkeys(failure["game"] for run in failed for failure in run.failures)
        raise SpritewiseError(
            f"These games failed, and are left out: {', '.join(games)}. "
            f"See {failed[0].folder / paths.FAILURES}. The same command tries them again."
        )
    if any(episode.get("confirmed") is False for run in runs for episode in run.episodes):
        raise SpritewiseError('Some wins did not replay as wins. Their episodes have "confirmed": false.')
