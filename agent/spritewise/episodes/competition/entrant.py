"""An agent for runners that never name the game: it keeps what it learns until the game changes."""

import itertools
import sys
from dataclasses import replace
from pathlib import Path

from spritewise.agents.base import Agent, Briefing
from spritewise.episodes.competition.game_change import TRIAL_FRAMES, TrackRecord
from spritewise.episodes.files import model_file
from spritewise.episodes.loading.agents import DEFAULT_AGENT, agent_name, make_agent
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Frame, Transition
from spritewise.frames.storage import read_document, write_document

_RECORD = "track_record"


def tell(message: str) -> None:
    print(f"Spritewise: {message}", file=sys.stderr, flush=True)


class Entrant(Agent):
    """Plays as the agent ``name``, and replaces it with a new one when frames contradict its model.

    ``model`` is loaded if it exists, and then also gives the default ``name``. A model of another game is
    never overwritten: it moves to the first free ``NAME.N.json`` when the new one is saved.
    """

    def __init__(self, name: str | None = None, model: Path | None = None, seed: int = 0) -> None:
        saved = model_file.read_model(model) if model is not None and model.exists() else None
        self.name = agent_name(name or (saved.agent if saved else DEFAULT_AGENT))
        self.restarts = 0
        self.owed_seconds = 0.0
        """How much of the time between episodes had gone before ``begin``."""
        self._seed = seed
        self._path = model
        self._saved = saved
        self._outdated = False
        self._opening: list[Frame] = []
        self._record = TrackRecord()
        self._agent = make_agent(self.name, seed=seed)
        if model is None:
            return
        if self._agent.learner is None:
            raise SpritewiseError(f"Agent {self.name} has no model to keep in {model}.")
        if saved is not None:
            if saved.agent != self.name:
                raise SpritewiseError(f"{model} is a model of agent {saved.agent}, not of {self.name}.")
            model_file.restore_model(self._agent.learner, saved, model)
            self._record = _read_record(model)

    def begin(self, frame: Frame, briefing: Briefing, budget: Budget) -> None:
        self._opening = [frame]
        if not self._record.begin(frame):
            self._start_afresh()
            self._record.begin(frame)
        budget = replace(budget, deadline=budget.deadline - self.owed_seconds)
        self._agent.begin(frame, Briefing(), budget)

    def act(self, frame: Frame, budget: Budget) -> Action | None:
        return self._agent.act(frame, budget)

    def observe(self, transition: Transition) -> None:
        learner = self._agent.learner
        prediction = None if learner is None else learner.predict(transition.before, transition.action)
        if len(self._opening) > TRIAL_FRAMES:
            self._opening = [transition.before]
        self._opening.append(transition.after)
        if self._record.follow(transition, prediction):
            self._agent.observe(transition)
            return
        self._start_afresh()
        self._record.begin(self._opening[0])
        self._agent.begin(self._opening[0], Briefing(), Budget.of_ms(0))
        for before, after in itertools.pairwise(self._opening):
            self._record.follow(Transition(before, after), None)
            self._agent.observe(Transition(before, after))

    def save(self) -> None:
        """Write the model file, if there is one."""
        if self._path is None or self._agent.learner is None:
            return
        body = {
            "agent": self.name,
            "game": self._saved.game if self._saved else self._path.stem,
            "names": dict(self._saved.names) if self._saved else {},
            "learner": self._agent.learner.dump(),
            _RECORD: self._record.dump(),
        }
        if self._outdated and self._path.exists():
            _set_aside(self._path)
        self._outdated = False
        write_document(self._path, model_file.KIND, model_file.VERSION, body)

    def _start_afresh(self) -> None:
        tell("these frames contradict what the agent has learned, so it starts afresh on a new game.")
        self.restarts += 1
        self._agent = make_agent(self.name, seed=self._seed)
        self._record = TrackRecord()
        self._saved = None
        self._outdated = True


def _read_record(path: Path) -> TrackRecord:
    document = read_document(path, model_file.KIND, model_file.VERSION)
    if _RECORD not in document:
        return TrackRecord.of_trained_model()
    try:
        return TrackRecord.restored(document[_RECORD])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise SpritewiseError(f"The model in {path} is damaged.") from error


def _set_aside(path: Path) -> None:
    names = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in itertools.count(1))
    aside = next(name for name in names if not name.exists())
    try:
        path.rename(aside)
    except OSError as error:
        raise SpritewiseError(
            f"Cannot move the earlier game's model to {aside}: {error.strerror}."
        ) from error
    tell(f"the earlier game's model is now {aside}.")
