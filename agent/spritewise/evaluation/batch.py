"""An evaluation from start to finish."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from spritewise.engines.base import Game
from spritewise.engines.catalog import own_games
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.episodes.loading.agents import JAVA_PREFIX, agent_class
from spritewise.episodes.loading.engines import GVGAI
from spritewise.episodes.seeds import check_seed
from spritewise.episodes.session import check_controller_pace
from spritewise.errors import SpritewiseError
from spritewise.evaluation.jobs.cluster import connect, run_jobs
from spritewise.evaluation.jobs.job import Failed, Finished, make_jobs
from spritewise.evaluation.report.page import write_report
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.reader import Run, read_run
from spritewise.evaluation.results.writer import open_ledger
from spritewise.evaluation.settings import Settings

HANG_SECONDS = 180.0


def evaluate(
    games: Sequence[Game],
    settings: Settings,
    folder: Path,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    hang_seconds: float = HANG_SECONDS,
    on_start: Callable[[Run], object] = lambda so_far: None,
    on_result: Callable[[Finished | Failed], object] = lambda result: None,
    on_progress: Callable[[float], object] = lambda done: None,
) -> Run:
    """Play the games that ``folder`` does not yet hold, failed ones included, and write the report.

    Mistakes that would fail every job are refused first, before anything is written.
    """
    _check(games, settings, local=scheduler is None)
    with open_ledger(folder, settings.identity(games)) as ledger:
        on_start(read_run(folder))
        left = [game for game in games if game.name not in ledger.done]
        if left:
            jobs = make_jobs(left, settings, hang_seconds, remote=scheduler is not None)
            with (
                connect(scheduler, min(workers, len(jobs))) as client,
                closing(run_jobs(client, jobs, on_progress)) as results,
            ):
                for result in results:
                    ledger.add(result)
                    on_result(result)
        run = read_run(folder)
        write_report([run], folder / paths.REPORT)
    return run


def _check(games: Sequence[Game], settings: Settings, local: bool) -> None:
    check_seed(settings.seed)
    check_controller_pace(settings.agent, settings.pace)
    plan = settings.plan
    if plan.repeats == 0 and plan.training.frames == 0:
        raise SpritewiseError("With no training and no test episodes there is nothing to play.")
    for game in games:
        plan.tests(game, settings.seed)
    in_java = settings.agent.startswith(JAVA_PREFIX)
    if not in_java:
        agent_class(settings.agent)
    if local and settings.engine == GVGAI:
        with GvgaiEngine(classpath=settings.classpath) as engine:
            if in_java:
                engine.start_controller(own_games()[0], 0, 0, settings.agent.removeprefix(JAVA_PREFIX))
