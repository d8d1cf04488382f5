"""``spritewise report``: one page that compares runs."""

from pathlib import Path
from typing import Annotated

import typer

from spritewise.cli import options
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders written by evaluate.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path("report.html"),
    figures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write the tables as CSV and LaTeX, and the charts."),
    ] = None,
    figure_format: Annotated[
        str, typer.Option("--format", metavar="svg|pdf", help="Of those charts.")
    ] = "svg",
    totals_only: options.TotalsOnly = False,
    json: options.Json = False,
) -> None:
    """Compare evaluations, finished or not, on one self-contained page."""
    from spritewise.evaluation.report import figure_folder, page, paired, paper, tables, training
    from spritewise.evaluation.results.curves import find_curves
    from spritewise.evaluation.results.reader import read_points, read_run
    from spritewise.storage.pages import prepare_page

    output = Output(json)
    found = (run for folder in folders for run in read_points(folder) or [read_run(folder)])
    runs = [*{run.folder.resolve(): run for run in found}.values()]
    prepare_page(out, page.KIND)
    if figure_format.lower() not in paper.FORMATS:
        raise SpritewiseError(
            f"There is no format called {figure_format}. Choose {' or '.join(paper.FORMATS)}."
        )
    if figures:
        figure_folder.earlier_figures(figures)
    page.write_report(runs, out, totals_only)
    rows, pairings = [], paired.pairings(runs)
    gains = {
        each.run: {"paired": each.difference.record()} if each.difference else {"unpaired": each.words}
        for each in pairings
    }
    for label, group, run, summary in tables.comparison(runs):
        output.record(tables.summary_record(run, group, summary) | gains.pop(label, {}))
        rows.append([label, group, summary.games, *tables.cells(summary)])
    output.table("Test results", ["Run", "Group", "Games", *tables.HEADERS], rows)
    output.line("\n".join(["", tables.KEY, *tables.warnings(runs)]))
    if points := training.rows(find_curves(runs)):
        output.table(training.TITLE, ["Run", *training.HEADERS], points)
        output.line(f"\n{training.KEY}")
    if differences := paired.differences(pairings):
        output.table("Differences", paired.HEADERS, (each.cells() for each in differences))
        output.line(f"\n{paired.KEY}")
    if pairings:
        output.line("\n".join(["", *(each.words for each in pairings)]))
    if figures:
        files = paper.figure_files(runs, figure_format.lower(), totals_only)
        if stale := figure_folder.replace_figures(figures, files):
            output.say(f"Removed from an earlier report: {', '.join(stale)}")
        output.say(f"Wrote {len(files)} tables and charts to {figures}")
    output.say(f"The report is {out}")
