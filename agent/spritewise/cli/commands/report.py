"""``spritewise report``: one page that compares runs."""

from pathlib import Path
from typing import Annotated

import typer

from spritewise.cli import options
from spritewise.cli.output import Output


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders written by evaluate.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path("report.html"),
    totals_only: options.TotalsOnly = False,
    json: options.Json = False,
) -> None:
    """Compare evaluations, finished or not, on one self-contained page."""
    from spritewise.episodes.files.destinations import prepare_file
    from spritewise.evaluation.report import tables
    from spritewise.evaluation.report.page import write_report
    from spritewise.evaluation.results.reader import read_run

    output = Output(json)
    runs = [read_run(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]
    prepare_file(out, b"<title>Spritewise", "a Spritewise report")
    write_report(runs, out, totals_only)
    rows = []
    for label, group, run, summary in tables.comparison(runs):
        output.record(tables.summary_record(run, group, summary))
        rows.append([label, group, summary.games, *tables.cells(summary)])
    output.table("Test results", ["Run", "Group", "Games", *tables.HEADERS], rows)
    output.line("\n".join(["", tables.KEY, *tables.warnings(runs)]))
    output.say(f"The report is {out}")
