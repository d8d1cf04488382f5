"""``spritewise evaluate``: a headless batch."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spritewise.cli import options
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError
from spritewise.evaluation.config import CONFIG

if TYPE_CHECKING:
    from spritewise.evaluation.jobs.job import Failed, Finished
    from spritewise.evaluation.results.reader import Run

_PROTOCOL, _CLUSTER = "Protocol", "Cluster"


def _tls_file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text, exists=True, dir_okay=False, rich_help_panel=_CLUSTER)


def evaluate(
    games: Annotated[
        list[str],
        typer.Option(
            metavar="A,B",
            help="Names, paths, gym:ID, or all, set1 to set6, tuning, test, deterministic, new, open, "
            "blind, physics, own.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results go. The same command resumes there.")
    ] = Path("results"),
    allow_changes: Annotated[
        bool, typer.Option("--allow-changes", help="Resume after code or files changed, and mark the run.")
    ] = False,
    totals_only: options.TotalsOnly = False,
    engine: options.EngineName = "auto",
    framework: options.Framework = None,
    seed: options.Seed = 0,
    json: options.Json = False,
    agent: options.AgentName = None,
    sources: options.Sources = None,
    exclude_sources: options.ExcludeSources = None,
    classpath: options.Classpath = None,
    protocol: Annotated[str, typer.Option(metavar="standard|track", rich_help_panel=_PROTOCOL)] = "standard",
    train_frames: Annotated[
        str | None,
        typer.Option(
            metavar="N,N",
            help="Overrides the protocol's training. Several give a curve of wins against training.",
            rich_help_panel=_PROTOCOL,
        ),
    ] = None,
    repeats: Annotated[
        int | None,
        typer.Option(min=0, help="Test episodes on each of levels 3 and 4.", rich_help_panel=_PROTOCOL),
    ] = None,
    confirm_wins: Annotated[
        bool, typer.Option(help="On the real framework, replay each win's log.", rich_help_panel=_PROTOCOL)
    ] = True,
    move_ms: options.MoveMs = 40.0,
    move_steps: options.MoveSteps = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, help="Games at once.", show_default="one a core", rich_help_panel=_CLUSTER),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.", rich_help_panel=_CLUSTER),
    ] = None,
    tls_ca_file: Annotated[Path | None, _tls_file("The cluster's certificate authority.")] = None,
    tls_cert: Annotated[Path | None, _tls_file("This client's certificate.")] = None,
    tls_key: Annotated[Path | None, _tls_file("Its key, unless the certificate's file holds it.")] = None,
    hang_seconds: Annotated[
        float, typer.Option(min=1, help="Fail a job with no new frame for so long.", rich_help_panel=_CLUSTER)
    ] = CONFIG.hang_seconds,
) -> None:
    """Train and test an agent on many games, and write the episodes, models and a report."""
    from spritewise.cli import conclusions
    from spritewise.cli.scoreboard import play_words
    from spritewise.evaluation import batch
    from spritewise.evaluation.curve import evaluate_curve
    from spritewise.evaluation.jobs.cluster import CORES, Cluster
    from spritewise.evaluation.settings import Settings
    from spritewise.evaluation.suites import select_games
    from spritewise.play.loading.agents import DEFAULT_AGENT, HUMAN, agent_name
    from spritewise.play.loading.engines import GVGAI
    from spritewise.play.physics import physics_warning
    from spritewise.play.session import engine_for

    output, amounts = Output(json), _amounts(train_frames)
    chosen = select_games(",".join(games), framework)
    agent = agent_name(agent or DEFAULT_AGENT)
    if agent == HUMAN:
        raise SpritewiseError("A batch has no window. Play by hand with: spritewise play GAME --agent human")
    engine = engine_for(chosen, agent, engine)
    settings = Settings(
        agent=agent,
        engine=engine,
        protocol=protocol.lower(),
        train_frames=max(amounts, default=None),
        repeats=repeats,
        seed=seed,
        move_ms=move_ms,
        move_steps=move_steps,
        confirm_wins=confirm_wins and engine == GVGAI,
        sources=None if sources is None else str(sources),
        exclude_sources=options.source_names(exclude_sources),
        classpath=classpath or (),
    )
    cluster = Cluster(workers, scheduler or None, tls_ca_file, tls_cert, tls_key)
    output.open_with(f"Evaluating {play_words(engine, chosen, settings.pace, agent)}")
    for warning in filter(None, (physics_warning(game, agent) for game in chosen)):
        output.say(warning)
    if workers and workers > CORES and move_steps is None:
        output.say(f"Using {CORES} workers, not {workers}: a timed game needs a core to itself.")

    def run(settings: Settings, folder: Path) -> "Run":
        with output.sole_writer(), _Progress(output, len(chosen), totals_only, len(amounts) > 1) as progress:
            return batch.evaluate(
                chosen,
                settings,
                folder,
                cluster,
                allow_changes=allow_changes,
                totals_only=totals_only,
                hang_seconds=hang_seconds,
                on_start=progress.start,
                on_result=progress.result,
                on_progress=progress.advance,
            )

    if len(amounts) > 1:
        runs = evaluate_curve(
            chosen, settings, amounts, out, run, allow_changes=allow_changes, totals_only=totals_only
        )
        conclusions.show_curve(runs, output, totals_only)
    else:
        runs = [run(settings, out)]
        conclusions.show_run(runs[0], output, totals_only)
    conclusions.conclude(runs, out, output)


def _amounts(text: str | None) -> list[int]:
    """The numbers of ``--train-frames``, in ascending order and each once."""
    if text is None:
        return []
    try:
        amounts = sorted({int(word) for word in text.split(",")})
    except ValueError:
        amounts = []
    if not amounts or amounts[0] < 0:
        raise SpritewiseError(f"--train-frames takes whole numbers from 0, as in 30,100,300, not {text!r}.")
    # A thousands separator would be read as a second point.
    if re.search(r",0\d", text):
        raise SpritewiseError(
            f"In --train-frames {text}, a comma separates two numbers. Write 3000, not 3,000."
        )
    return amounts


class _Progress(ExitStack):
    """Tells the user how the batch is going."""

    def __init__(self, output: Output, games: int, totals_only: bool, is_point: bool) -> None:
        super().__init__()
        self._output, self._games, self._shown = output, games, 0.0
        self._totals_only, self._is_point = totals_only, is_point

    def start(self, so_far: "Run") -> None:
        self._output.open()
        if self._is_point:
            self._output.say(f"With {so_far.settings['train_frames']:,} training frames:")
        if so_far.games:
            self._output.say(f"Resuming: {len(so_far.games)} of {self._games} games are done.")
        self._mark = {"changes": so_far.changes} if so_far.changes else {}
        self._print(so_far.episodes)
        self._advance = self.enter_context(self._output.progress("Games", self._games - len(so_far.games)))

    def result(self, result: "Finished | Failed") -> None:
        from spritewise.evaluation.jobs.job import Failed
        from spritewise.play.solvability import solvability_words

        if isinstance(result, Failed):
            self._output.say(f"{result.game}: failed twice. {result.reason}")
            return
        tests = [record for record in result.records if record["phase"] == "test"]
        words = f"won {sum(test['won'] for test in tests)} of {len(tests)}" if tests else "no test episodes"
        if not self._totals_only:
            self._output.say(f"{result.game}: {words}")
            for sentence in dict.fromkeys(filter(None, map(solvability_words, tests))):
                self._output.say(f"  {sentence}")
        self._print(result.records)

    def _print(self, records: Iterable[Mapping]) -> None:
        if not (self._totals_only or self._is_point):
            for record in records:
                self._output.record({**record, **self._mark})

    def advance(self, done: float) -> None:
        self._advance(done - self._shown)
        self._shown = done
