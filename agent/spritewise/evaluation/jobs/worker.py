"""Plays one game of an evaluation, inside the job's process."""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from spritewise.engines.base import Game
from spritewise.engines.catalog import find_game
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.errors import SpritewiseError
from spritewise.evaluation.config import CONFIG
from spritewise.evaluation.fingerprints import fingerprints, listing
from spritewise.evaluation.jobs.job import AGENT_FOLDER, GAME_FOLDER, Finished, Job
from spritewise.evaluation.jobs.process import Progress
from spritewise.evaluation.results import paths
from spritewise.evaluation.settings import Settings
from spritewise.frames import Outcome
from spritewise.play.episode import Episode
from spritewise.play.loading.agents import JAVA_PREFIX
from spritewise.play.seeds import derive_seed
from spritewise.play.session import Session
from spritewise.play.solvability import LostLevels
from spritewise.storage.files import write_whole
from spritewise.storage.pages import write_page
from spritewise.storage.trace import write_trace
from spritewise.viewing.inspection.page import KIND, episode_page
from spritewise.viewing.pictures.animation import thumbnail


class _Player:
    """Takes a session through the protocol, writing its files under ``results``."""

    def __init__(self, session: Session, settings: Settings, results: Path, report: Progress) -> None:
        self._session, self._settings, self._results, self._report = session, settings, results, report
        self._tests = settings.plan.tests(session.game, settings.seed)
        # With copies of the state an agent is in the planning track: one episode, and no training.
        self._afresh = session.agent.advances_copies
        trains = session.learns and not self._afresh and settings.plan.training.frames != 0
        self._weight = CONFIG.training_weight if trains else 0
        self._best: Episode | None = None
        self._has_lost = False
        self._lost_levels = LostLevels(session.game)
        self.records: list[dict[str, Any]] = []

    def run(self) -> None:
        session, game = self._session, self._session.game
        if not self._weight and not self._tests:
            raise SpritewiseError(
                "This agent does not learn, so without test episodes it has nothing to play."
            )
        if self._weight:
            self._train()
        for done, (level, seed) in enumerate(self._tests):
            self._test(level, seed, done)
        if session.learns and session.agent.learner is not None:
            session.save(self._results / paths.model(game.name))
        if self._best is not None:
            write_whole(self._results / paths.replay(game.name), thumbnail(game, self._best))

    def _train(self) -> None:
        training, started, frames = self._settings.plan.training, time.monotonic(), 0

        def count(_: object) -> None:
            nonlocal frames
            frames += 1
            spent = (time.monotonic() - started) / training.seconds if training.seconds else 0
            self._advance(self._weight * min(1, frames / training.frames if training.frames else spent))

        def keep(episode: Episode) -> None:
            self._keep(episode, "train")
            if len(episode.frames) == 1:
                count(None)

        self._session.train(training, on_episode=keep, on_frame=count)

    def _test(self, level: int, seed: int, done: int) -> None:
        if self._afresh and done:
            self._session.forget()
        episode = self._session.play(level, seed=seed, on_frame=lambda _: self._advance(self._weight + done))
        record = self._keep(episode, "test")
        record |= self._lost_levels.record(episode)
        engine = self._session.engine
        if episode.won and self._settings.confirm_wins and isinstance(engine, GvgaiEngine):
            again = engine.replay(self._session.game, level, self._results / record["actions"])
            expected = (Outcome.WON, episode.score, episode.ticks)
            record["confirmed"] = (again.outcome, again.score, again.ticks) == expected
        if not episode.won and not self._has_lost:
            self._has_lost, trace = True, episode.trace()
            trace_path, page_path = (self._results / path for path in paths.loss(episode.game))
            write_trace(trace_path, trace)
            write_page(page_path, episode_page(trace, self._session.game), KIND)
        if self._best is None or (episode.won, episode.score) > (self._best.won, self._best.score):
            self._best = episode

    def _keep(self, episode: Episode, phase: str) -> dict[str, Any]:
        number = len(self.records) + 1
        log = paths.action_log(episode.game, number)
        episode.write_actions(self._results / log)
        self.records.append(episode.record() | {"phase": phase, "episode": number, "actions": log})
        return self.records[-1]

    def _advance(self, done: float) -> None:
        self._report(done / (self._weight + len(self._tests)))


def play_job(job: Job, report: Progress) -> Finished:
    """Unpack ``job`` and play it. It changes this process's import path and environment."""
    if not job.settings.agent.startswith(JAVA_PREFIX):
        # Java's optimising compiler would spend seconds of another job's core on each game, and a job is
        # too short to earn them back. A Java controller keeps it, since its search depends on it.
        os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
    folder = Path(tempfile.mkdtemp())
    for name, content in job.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    try:
        return _play(job, folder, report)
    except SpritewiseError as error:
        raise SpritewiseError(str(error).replace(f"{folder / GAME_FOLDER}{os.sep}", "")) from error


def _play(job: Job, folder: Path, report: Progress) -> Finished:
    game, results = (
        find_game(job.address or folder / GAME_FOLDER / f"{job.game}.txt", job.framework),
        folder / "results",
    )
    settings = replace(
        job.settings,
        agent=_importable(job.settings.agent, folder / AGENT_FOLDER),
        sources=job.settings.sources and str(folder / job.settings.sources),
        classpath=[str(folder / entry) for entry in job.settings.classpath],
    )
    _check_unchanged(job, settings, game)
    with Session(
        game,
        settings.agent,
        engine=settings.engine,
        seed=derive_seed(settings.seed, job.game.lower()),
        move_ms=settings.move_ms,
        move_steps=settings.move_steps,
        sources=settings.sources,
        exclude_sources=settings.exclude_sources,
        classpath=settings.classpath,
    ) as session:
        session.agent_name = job.settings.agent
        player = _Player(session, settings, results, report)
        player.run()
    files = {p.relative_to(results).as_posix(): p.read_bytes() for p in results.rglob("*") if p.is_file()}
    return Finished(job.game, player.records, files)


def _check_unchanged(job: Job, settings: Settings, game: Game) -> None:
    """A file may have been edited since the command began, and another machine may have other code."""
    here = fingerprints(settings.identity([game]))
    if other := [name for name in here if here[name] != job.fingerprints.get(name, here[name])]:
        raise SpritewiseError(f"Its worker does not have what the run began with: {listing(other)}.")


def _importable(agent: str, sent: Path) -> str:
    """The agent's name on this machine, where its code may have come with the job."""
    if not sent.is_dir():
        return agent
    sys.path.insert(0, str(sent))
    module, _, class_name = agent.rpartition(":")
    return f"{Path(module).stem}:{class_name}" if module.endswith(".py") else agent
