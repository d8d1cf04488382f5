"""Plays one job, in a process of its own: ``python -m spritewise.evaluation.jobs.worker FOLDER``.

There, a crash or a hang costs nothing else, memory goes back to the system, and no thread of Dask's
takes the interpreter from a timed move.
"""

import json
import os
import shutil
import sys
import threading
import time
from pathlib import Path
from typing import Any

from spritewise.engines.catalog import find_game
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.episodes.episode import Episode
from spritewise.episodes.files.action_log import write_action_log
from spritewise.episodes.pictures.film import thumbnail
from spritewise.episodes.seeds import derive_seed
from spritewise.episodes.session import Session
from spritewise.errors import SpritewiseError
from spritewise.evaluation.jobs.job import AGENT_FOLDER, GAME_FOLDER
from spritewise.evaluation.results import paths
from spritewise.evaluation.settings import Settings
from spritewise.frames import Outcome
from spritewise.frames.storage import write_whole

JOB, PULSE, RESULTS, RECORDS, REASON = "job.json", "pulse", "results", "records.json", "reason"
"""What the process and its supervisor leave for each other in the job's folder."""

_TRAINING_WEIGHT = 3
"""For the estimate of time left: training takes about as long as this many test episodes."""


class _Pulse:
    """Shows the supervisor that the job is alive, and what share of it is done."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._due = 0.0

    def beat(self, share: float) -> None:
        if time.monotonic() >= self._due:
            self._path.write_text(f"{share:.4f}")
            self._due = time.monotonic() + 0.25


class _Player:
    """Takes a session through the protocol, writing its files under ``results``."""

    def __init__(self, session: Session, settings: Settings, results: Path, pulse: _Pulse) -> None:
        self._session, self._settings, self._results, self._pulse = session, settings, results, pulse
        self._tests = settings.plan.tests(session.game, settings.seed)
        self._weight = _TRAINING_WEIGHT if session.learns and settings.plan.training.frames != 0 else 0
        self._best: Episode | None = None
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

        def beat(_: object) -> None:
            nonlocal frames
            frames += 1
            spent = (time.monotonic() - started) / training.seconds if training.seconds else 0
            self._beat(self._weight * min(1, frames / training.frames if training.frames else spent))

        def keep(episode: Episode) -> None:
            self._keep(episode, "train")
            if len(episode.frames) == 1:
                beat(None)

        self._session.train(training, on_episode=keep, on_frame=beat)

    def _test(self, level: int, seed: int, done: int) -> None:
        episode = self._session.play(level, seed=seed, on_frame=lambda _: self._beat(self._weight + done))
        record = self._keep(episode, "test")
        engine = self._session.engine
        if episode.won and self._settings.confirm_wins and isinstance(engine, GvgaiEngine):
            again = engine.replay(self._session.game, level, self._results / record["actions"])
            expected = (Outcome.WON, episode.score, episode.ticks)
            record["confirmed"] = (again.outcome, again.score, again.ticks) == expected
        if self._best is None or (episode.won, episode.score) > (self._best.won, self._best.score):
            self._best = episode

    def _keep(self, episode: Episode, phase: str) -> dict[str, Any]:
        number = len(self.records) + 1
        log = paths.action_log(episode.game, number)
        write_action_log(self._results / log, episode)
        self.records.append(episode.record() | {"phase": phase, "episode": number, "actions": log})
        return self.records[-1]

    def _beat(self, done: float) -> None:
        self._pulse.beat(done / (self._weight + len(self._tests)))


def play_job(folder: Path) -> None:
    """Play the job unpacked in ``folder``, and leave its records and files there."""
    job = json.loads((folder / JOB).read_bytes())
    settings = Settings(**job["settings"])
    pulse = _Pulse(folder / PULSE)
    with Session(
        find_game(folder / GAME_FOLDER / f"{job['game']}.txt"),
        _importable(settings.agent, folder / AGENT_FOLDER),
        engine=settings.engine,
        seed=derive_seed(settings.seed, job["game"].lower()),
        move_ms=settings.move_ms,
        move_steps=settings.move_steps,
        sources=settings.sources and folder / settings.sources,
        exclude_sources=settings.exclude_sources,
        classpath=[folder / entry for entry in settings.classpath],
    ) as session:
        session.agent_name = settings.agent
        player = _Player(session, settings, folder / RESULTS, pulse)
        player.run()
    (folder / RECORDS).write_text(json.dumps(player.records))


def _importable(agent: str, sent: Path) -> str:
    """The agent's name on this machine, where its code may have come with the job."""
    if not sent.is_dir():
        return agent
    sys.path.insert(0, str(sent))
    module, _, class_name = agent.rpartition(":")
    return f"{Path(module).stem}:{class_name}" if module.endswith(".py") else agent


def _exit_with_supervisor(folder: Path) -> None:
    """Standard input ends when the supervisor dies, however it dies. The JVM then follows this process."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def main(folder: Path) -> None:
    threading.Thread(target=_exit_with_supervisor, args=(folder,), daemon=True).start()
    try:
        play_job(folder)
    except SpritewiseError as error:
        if os.environ.get("SPRITEWISE_TRACEBACK"):
            raise
        (folder / REASON).write_text(str(error).replace(f"{folder / GAME_FOLDER}{os.sep}", ""), "utf-8")
        sys.exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
