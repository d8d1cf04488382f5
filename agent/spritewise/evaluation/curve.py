"""Wins against training: an evaluation for each amount, each by a fresh agent in a folder of its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from spritewise.engines.base import Game
from spritewise.errors import SpritewiseError
from spritewise.evaluation.fingerprints import changes, listing
from spritewise.evaluation.report.page import KIND, write_report
from spritewise.evaluation.results import paths
from spritewise.evaluation.results.reader import Run, read_points
from spritewise.evaluation.results.writer import check_options
from spritewise.evaluation.settings import Settings
from spritewise.play.loading.agents import BUILT_IN, JAVA_PREFIX, LEARNERS, PRACTICE
from spritewise.storage.pages import prepare_page


def evaluate_curve(
    games: Sequence[Game],
    settings: Settings,
    amounts: Sequence[int],
    folder: Path,
    evaluate: Callable[[Settings, Path], Run],
    *,
    allow_changes: bool = False,
    totals_only: bool = False,
) -> list[Run]:
    """Have ``evaluate`` play the point of each amount of training frames, and write one report of them all.

    The points share their test seeds and nothing that was learned. A folder may gain points later.
    """
    _check(settings, folder)
    outdated = _outdated_points(games, settings, folder, allow_changes)
    if (folder / paths.REPORT).exists():
        prepare_page(folder / paths.REPORT, KIND)
    runs = [
        outdated.get(frames) or evaluate(replace(settings, train_frames=frames), folder / paths.point(frames))
        for frames in amounts
    ]
    write_report(read_points(folder), folder / paths.REPORT, totals_only)
    return runs


def _check(settings: Settings, folder: Path) -> None:
    agent = settings.agent
    if agent == PRACTICE or agent.startswith(JAVA_PREFIX) or (agent in BUILT_IN and agent not in LEARNERS):
        raise SpritewiseError(f"Agent {agent} is never trained, so it has no curve of wins against training.")
    if not settings.plan.repeats:
        raise SpritewiseError("A curve of wins needs test episodes. Give --repeats 1 or more.")
    if (folder / paths.SETTINGS).exists():
        raise SpritewiseError(f"{folder} holds a run with one amount of training. Choose another --out.")


def _outdated_points(
    games: Sequence[Game], settings: Settings, folder: Path, allow_changes: bool
) -> dict[int | None, Run]:
    """The finished points from before a change to code or files. Points of other settings are refused."""
    identity, outdated = settings.identity(games), {}
    for run in read_points(folder):
        frames = run.settings["train_frames"]
        check_options(run, identity | {"train_frames": frames})
        if run.games and (what := changes(run.settings, identity)):
            if not allow_changes:
                raise SpritewiseError(
                    f"{run.folder} holds results from before a change to {listing(what)}. --allow-changes "
                    "goes on, and marks the curve as mixed. To start afresh, choose another --out."
                )
            if run.is_finished:
                outdated[frames] = run
    return outdated
