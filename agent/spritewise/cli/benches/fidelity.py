"""``spritewise bench fidelity``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from spritewise.cli.options import Framework
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError

_LEAST_POSSIBLE = 0.99


def fidelity(
    games: Annotated[str, typer.Option(help="Names, paths or sets.")] = "all",
    logs: Annotated[
        list[Path] | None,
        typer.Option(help="An evaluation's folder, whose episodes are checked too. May be repeated."),
    ] = None,
    ticks: Annotated[
        int, typer.Option(min=1, max=2001, help="The most ticks of an episode not from a log.")
    ] = 300,
    think_ms: Annotated[
        float,
        typer.Option(
            min=0, max=1000, help="The sample MCTS's time a move, of which it spares 5. 0 leaves it out."
        ),
    ] = 7,
    samples: Annotated[
        int, typer.Option(min=0, max=10_000, help="Random episodes a level, to compare rates.")
    ] = 6,
    seed: Annotated[int, typer.Option(min=0, max=2**30, help="Seeds the games and the random play.")] = 0,
    framework: Framework = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Compare the simulator with games played on the real framework, and list every mismatch."""
    from spritewise.cli.scoreboard import engine_words
    from spritewise.engines.catalog import chosen_edition
    from spritewise.engines.gvgai import GvgaiEngine
    from spritewise.evaluation.suites import select_games
    from spritewise.experiments.fidelity.games import find_logs
    from spritewise.experiments.fidelity.measure import Plan, check_game

    output, chosen = Output(json), select_games(games, framework)
    output.say(f"Comparing with {engine_words('gvgai', (game.framework for game in chosen))}.")
    plan = Plan(ticks, think_ms, samples, seed, find_logs(logs or ()))
    if others := sorted(plan.logs.keys() - {game.name for game in chosen}):
        output.say(f"The logs of games that --games does not name are left out: {', '.join(others)}.")
    rows = []
    with (
        GvgaiEngine(framework=chosen_edition(framework)) as engine,
        output.progress("Levels", sum(len(game.levels) for game in chosen)) as advance,
    ):
        for game in chosen:
            rows.append(check_game(engine, game, plan, advance))
            output.record(rows[-1])
    if not json:
        _show(output, rows)
    if failed := [row["game"] for row in rows if not _passes(row)]:
        raise SpritewiseError(f"The simulator is not true to the framework in: {', '.join(failed)}.")


def _passes(row: dict[str, Any]) -> bool:
    return (
        row["equal_frames"] == row["frames"]
        and row["possible_changes"] >= _LEAST_POSSIBLE * row["changes"]
        and row["rates_agree"] is not False
    )


def _show(output: Output, rows: list[dict[str, Any]]) -> None:
    def share(row: dict[str, Any], part: str, whole: str) -> str:
        return f"{row[part]:,} of {row[whole]:,}" if row[whole] else "-"

    def means(row: dict[str, Any], measure: str) -> str:
        rates = [rate for rate in row["rates"] if rate["measure"].startswith(measure)]
        real, simulated = (sum(rate[side] for rate in rates) for side in ("real", "simulated"))
        return f"{real:.1f} / {simulated:.1f}" if rates else "-"

    output.table(
        "The simulator against the framework (means are real / simulated)",
        ["Game", "Equal frames", "Possible changes", "Score", "Ticks", "Births", "Rates agree"],
        [
            [
                row["game"],
                share(row, "equal_frames", "frames"),
                share(row, "possible_changes", "changes"),
                *(means(row, measure) for measure in ("score", "ticks", "births")),
                {True: "yes", False: "no", None: ""}[row["rates_agree"]],
            ]
            for row in rows
        ],
    )
    totals = {
        key: sum(row[key] for row in rows)
        for key in ("equal_frames", "frames", "possible_changes", "changes")
    }
    output.line(f"Equal frames: {share(totals, 'equal_frames', 'frames')}")
    output.line(f"Possible changes: {share(totals, 'possible_changes', 'changes')}")
    mismatches = [mismatch for row in rows for mismatch in row["mismatches"]]
    output.line(f"Mismatches: {len(mismatches) or 'none'}")
    for mismatch in mismatches:
        output.line(mismatch)
