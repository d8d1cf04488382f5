"""``spritewise bench simulator``."""

import contextlib
import statistics
from typing import Annotated

import typer

from spritewise.cli.options import Framework
from spritewise.cli.output import Output


def simulator(
    games: Annotated[
        str | None,
        typer.Option(help="Names, paths or sets. By default all, or our own without the framework."),
    ] = None,
    level: Annotated[
        int | None, typer.Option(min=0, help="By default 3, or a game's last if it has no level 3.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0.001, max=60, help="The length of each timed pass.")] = 0.1,
    scaling: Annotated[
        bool, typer.Option("--scaling", help="Instead, time levels with ever more movers.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seeds the rollouts.")] = 0,
    framework: Framework = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Time the simulator beside the Java forward model, in random rollouts of depth 10, copy included."""
    from spritewise.cli.scoreboard import engine_words
    from spritewise.engines.catalog import chosen_edition
    from spritewise.engines.gvgai import GvgaiEngine, is_set_up
    from spritewise.evaluation.suites import select_games
    from spritewise.experiments import simulator as bench

    output, edition = Output(json), chosen_edition(framework)
    if scaling:
        rows = bench.scaling(seconds, seed)
        for row in rows:
            output.record(row)
        if not json:
            cells = [
                [f"{r['movers']:,}", f"{r['step_us']:.1f}", f"{1000 * r['step_us'] / r['movers']:.0f}"]
                for r in rows
            ]
            output.table("The cost of a step", ["Movers", "µs a step", "ns a mover"], cells)
        return
    with_java = is_set_up(edition)
    chosen, rows = select_games(games or ("all" if with_java else "own"), framework), []
    output.say(
        f"Timing on {engine_words('gvgai' if with_java else 'builtin', (game.framework for game in chosen))}."
    )
    if not with_java:
        output.say("The Java forward model is left out. `spritewise setup` gets the framework.")
    with (
        GvgaiEngine(framework=edition) if with_java else contextlib.nullcontext() as engine,
        output.progress("Games", len(chosen)) as advance,
    ):
        for game in chosen:
            usual = 3 if 3 in game.levels else max(game.levels)
            rows.append(bench.beside_java(engine, game, usual if level is None else level, seconds, seed))
            output.record(rows[-1])
            advance()
    if not json:
        figures = ("steps_per_s", "java_steps_per_s", "ratio")
        cells = [[row["game"], *(f"{row[key]:,}" if row[key] else "-" for key in figures)] for row in rows]
        output.table("Steps a second", ["Game", "Simulator", "Java", "Times"], cells)
        if with_java:
            worst, median = (
                min(rows, key=lambda row: row["ratio"]),
                statistics.median(row["ratio"] for row in rows),
            )
            output.line(f"Median {median:.1f} times Java's; least {worst['ratio']} ({worst['game']}).")
