"""One agent, one game and one engine, for any number of episodes."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spritewise.agents.base import Agent, AgentOptions, Briefing
from spritewise.agents.random_agent import RandomAgent
from spritewise.engines.base import Engine, Game
from spritewise.engines.catalog import chosen_edition, find_game
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.errors import SpritewiseError
from spritewise.frames import EDITIONS, Frame
from spritewise.frames.forward import ForwardModel
from spritewise.learning.base import Learner
from spritewise.play.episode import Episode
from spritewise.play.faults import AsAgentError
from spritewise.play.game_identity import GameIdentity, can_be_confirmed, names_of
from spritewise.play.loading.agents import (
    BUILT_IN,
    DEFAULT_AGENT,
    JAVA_PREFIX,
    ORACLE,
    agent_name,
    make_agent,
    restore_model,
    same_agent,
)
from spritewise.play.loading.engines import AUTO, ControlledEngine, engine_name, open_engine
from spritewise.play.loop import play_episode
from spritewise.play.model_view import ModelView
from spritewise.play.pace import MOVE_MS, Pace
from spritewise.play.physics import physics_warning
from spritewise.play.seeds import SEED_LIMIT, check_seed, derive_seed
from spritewise.play.training import Training, train, training_levels
from spritewise.storage.model_file import ModelFile, with_explanation

if TYPE_CHECKING:
    import gymnasium

OnFrame = Callable[[Frame], object]

_log = logging.getLogger("spritewise")


class Session:
    """What ``spritewise play`` does. Use it as a context manager: it may own a JVM.

    ``game`` is a name, a file, a ``gymnasium.Env`` that stays the caller's to close, or a ``Domain``.
    ``agent`` is a name or an Agent, and keeps what it learns from one episode to the next. ``engine`` is
    a name, or an Engine that stays the caller's to close. The other arguments are the command's options.
    """

    def __init__(
        self,
        game: "str | Path | Game | gymnasium.Env",
        agent: str | Agent = DEFAULT_AGENT,
        *,
        engine: str | Engine = AUTO,
        framework: int | None = None,
        seed: int = 0,
        move_ms: float = MOVE_MS,
        move_steps: int | None = None,
        sources: str | Path | None = None,
        exclude_sources: Iterable[str] = (),
        classpath: Sequence[str | Path] = (),
        window: bool = False,
    ) -> None:
        if isinstance(game, str | os.PathLike):
            game = find_game(game, framework)
        elif not isinstance(game, Game):
            from spritewise.engines.environment.game import Environment

            game = Environment(game)
        if framework not in (None, game.framework) and chosen_edition(framework) != game.framework:
            raise SpritewiseError(f"This {game.name} is a game of {game.framework}, not of {framework}.")
        self.game = game
        self.pace = Pace(move_ms, move_steps)
        self.agent_name = agent_name(agent) if isinstance(agent, str) else _import_name(agent)
        self._seed = check_seed(seed)
        self._played = self._trained = 0
        self._view = ModelView(game.framework)
        self._files: dict[str, ModelFile] = {}
        """The model files loaded or saved, by their real paths."""
        check_controller_pace(self.agent_name, self.pace)
        self._make_agent: Callable[[], Agent] | None = None
        with ExitStack() as owned:
            if isinstance(engine, str):
                chosen = engine_for([game], self.agent_name, engine, window)
                engine = owned.enter_context(open_engine(chosen, window, classpath, game.framework))
            self.engine: Engine = engine
            self._driven = engine
            if self.agent_name.startswith(JAVA_PREFIX):
                if not isinstance(engine, GvgaiEngine):
                    raise SpritewiseError(f"{self.agent_name} needs the real framework.")
                self._driven = ControlledEngine(engine, self.agent_name.removeprefix(JAVA_PREFIX), move_ms)
                agent = RandomAgent(AgentOptions())
            elif isinstance(agent, str):
                folder = None if sources is None else Path(sources)
                self._make_agent = partial(make_agent, agent, self.game, seed, folder, tuple(exclude_sources))
                agent = self._make_agent()
            self.agent: Agent = agent
            self._owned = owned.pop_all()

    @cached_property
    def names(self) -> dict[int, str]:
        """The game's class names by number. They are for display: the agent never sees them."""
        return names_of(self.game)

    @cached_property
    def identity(self) -> GameIdentity:
        return GameIdentity(self.game, self.names, partial(self.engine.start, self.game, seed=0))

    @property
    def learns(self) -> bool:
        """Whether training can help: the agent has a learner or an ``observe``, and is not the oracle."""
        observes = type(self.agent).observe is not Agent.observe
        return self.agent_name != ORACLE and (self.agent.learner is not None or observes)

    @property
    def learner(self) -> Learner:
        if self.agent.learner is None:
            raise SpritewiseError(f"Agent {self.agent_name} has no model to save, load or explain.")
        return self.agent.learner

    def play(
        self,
        level: int | None = None,
        *,
        seed: int | None = None,
        max_frames: int | None = None,
        max_seconds: float = math.inf,
        on_frame: OnFrame | None = None,
    ) -> Episode:
        """Play one episode, by default of the first level. Seeds count up from the session's."""
        seed = (self._seed + self._played) % SEED_LIMIT if seed is None else check_seed(seed)
        self._played += 1
        level = min(self.game.levels) if level is None else level
        return self._play(level, seed, Briefing(), max_frames, max_seconds, on_frame)

    def train(
        self,
        training: int | Training,
        levels: Sequence[int] | None = None,
        *,
        on_episode: Callable[[Episode], object] | None = None,
        on_frame: OnFrame | None = None,
    ) -> int:
        """Train for a number of frames, by default on levels 0 to 2, and return how many were played.

        The agent may give up an episode, and chooses the next level.
        """

        def play_one(level: int, briefing: Briefing, frames: int | None, seconds: float) -> Episode:
            self._trained += 1
            seed = derive_seed(self._seed, "train", self._trained)
            return self._play(level, seed, briefing, frames, seconds, on_frame)

        limits = training if isinstance(training, Training) else Training(frames=training)
        frames = 0
        for episode in train(self.agent, play_one, levels or training_levels(self.game), limits):
            frames += episode.moves
            if on_episode is not None:
                on_episode(episode)
        return frames

    def forward_model(self, frame: Frame | Sequence[Frame] | None = None) -> ForwardModel:
        """The agent's model of the game, as it is now, at ``frame`` or else at the newest one played.

        Before any play, that is the start of the first level. A frame brings its past, such as cooldowns and
        facings, if it is of the last episode or follows the frame last given. A list is an episode up to its
        last frame. A frame whose past is needed and not known is refused.
        """
        if frame is None and not self._view.pasts.played.frames:
            frame = self.first_frame()
        return self._view.forward_model(self.agent, frame, self.pace.for_begin())

    def first_frame(self, level: int | None = None) -> Frame:
        """Frame 0 of a level, by default the first. It abandons any episode under way on the engine."""
        level = min(self.game.levels) if level is None else level
        first = self.engine.start(self.game, level, self._seed)
        self._view.pasts.note_level(first, level)
        return first

    def forget(self) -> None:
        """Replace the agent by a new one, which has learned nothing of this game."""
        if self._make_agent is None:
            raise SpritewiseError("Only an agent that was given by name can be made anew.")
        self.agent.close()
        self.agent = self._make_agent()
        self._start_over()

    def explain(self) -> list[str]:
        """What has been learned, in plain words."""
        return self._up_to_date().explain(self.names)

    def prepare_save(self, path: str | Path) -> ModelFile:
        """Refuse now what ``save`` would: a file that cannot be written, or that is not a model of this game
        and agent."""
        _ = self.learner
        file = self._files.get(os.path.realpath(path)) or ModelFile(path)
        if (old := file.prepare()) is not None:
            mismatch = self.identity.mismatch(old, file.path)
            if mismatch or not same_agent(old.agent, self.agent_name):
                raise SpritewiseError(
                    f"Saving to {path} would replace a model that was learned "
                    f"{mismatch or f'by agent {old.agent}, not by {self.agent_name}'}. Choose another name."
                )
        self._files[os.path.realpath(path)] = file
        return file

    def save(self, path: str | Path) -> Path:
        """Store the model, and return where: beside ``path``, if another run has saved there since this
        session loaded, prepared or saved it. A model there that this one does not continue is copied."""
        file = self.prepare_save(path)
        with AsAgentError(self.agent_name):
            learner = self._up_to_date()
            model = self.identity.label(self.agent_name, learner.dump(), file.path)
            if self.agent_name in BUILT_IN:
                model = with_explanation(model, learner.explain(self.names))
            file.write(model)
        return file.path

    def load(self, path: str | Path | ModelFile) -> None:
        """Go on from a saved model, or start from rules in VGDL.

        A model from another kind of learner, or another game, is refused.
        """
        file = path if isinstance(path, ModelFile) else ModelFile(path)
        if (vgdl := file.vgdl()) is not None:
            self._give(file.path, vgdl)
            return
        model, learner = file.read(), self.learner
        if mismatch := self.identity.mismatch(model, file.path):
            other_edition = model.framework in EDITIONS and self.game.framework in {*EDITIONS} - {
                model.framework
            }
            advice = f"Use --framework {model.framework}. " if other_edition else ""
            raise SpritewiseError(
                f"The model in {file.path} was learned {mismatch}. {advice}"
                "To transfer between games, use --sources."
            )
        try:
            restore_model(learner, model, file.path)
        except SpritewiseError as error:
            if same_agent(model.agent, self.agent_name):
                raise
            raise SpritewiseError(
                f"The model in {file.path} is for agent {model.agent}, and {self.agent_name} cannot use it."
            ) from error
        self._start_over()
        # Loading a source model may take less than it holds.
        file.is_continued = can_be_confirmed(model) and not model.is_source
        self._files[os.path.realpath(file.path)] = file

    def _give(self, path: Path, vgdl: bytes) -> None:
        from spritewise.learning.rules.learner import RuleLearner
        from spritewise.play.given.reader import read_given
        from spritewise.rules.vgdl.source import Source

        if not isinstance(learner := self.agent.learner, RuleLearner):
            raise SpritewiseError(
                f"{path} holds rules in VGDL, which agent {self.agent_name} cannot start from."
            )
        learner.start_from(read_given(Source.of(path, vgdl), self.game))
        self._start_over()

    def overturned(self) -> dict[str, str]:
        """The given rules that play has contradicted, in words, each with the tick and the level."""
        learner = self.agent.learner
        return self._up_to_date().overturned(self.names) if learner and learner.has_given_rules else {}

    def close(self) -> None:
        with self._owned:
            make_agent, self._make_agent = self._make_agent, None
            if make_agent:
                self.agent.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _up_to_date(self) -> Learner:
        return self._view.up_to_date(self.learner, self.pace.for_begin())

    def _start_over(self) -> None:
        """The learner has been replaced, so it continues none of the models saved so far."""
        self._view.reset()
        for file in self._files.values():
            file.is_continued = False

    def _play(
        self,
        level: int,
        seed: int,
        briefing: Briefing,
        frames: int | None,
        seconds: float,
        on_frame: OnFrame | None,
    ) -> Episode:
        def note(frame: Frame) -> None:
            self._view.add(frame)
            if on_frame is not None:
                on_frame(frame)

        if not self._view.pasts.played.frames and (warning := physics_warning(self.game, self.agent_name)):
            _log.warning("%s", warning)
        try:
            episode = play_episode(
                self._driven,
                self.agent,
                self.game,
                level,
                seed,
                pace=self.pace,
                briefing=briefing,
                max_frames=frames,
                max_seconds=seconds,
                name=self.agent_name,
                on_start=partial(self._view.start, level=level),
                on_frame=note,
            )
        finally:
            self._view.is_timed = False
        self._view.pasts.played.frames[:] = episode.frames  # With any that the agent was not shown.
        return replace(episode, names=self.names, checksum=self.identity.checksum)


def engine_for(games: Iterable[Game], agent: str, asked: str, window: bool = False) -> str:
    """The name of the engine on which ``agent`` is to play ``games``."""
    needs = agent if agent.startswith(JAVA_PREFIX) else "A window" if window else None
    return engine_name(asked, needs, {game.framework for game in games})


def check_controller_pace(agent: str, pace: Pace) -> None:
    if agent.startswith(JAVA_PREFIX) and pace.move_steps is not None:
        raise SpritewiseError("A Java controller searches by the clock: use --move-ms, not --move-steps.")


def _import_name(agent: Agent) -> str:
    return f"{type(agent).__module__}:{type(agent).__qualname__}"
