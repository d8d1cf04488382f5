"""Plays an environment, and shows it as Frames."""

import math
import time

from spritewise.engines.base import GYM, Engine, Game, Reply
from spritewise.engines.environment.config import CONFIG
from spritewise.engines.environment.game import Environment, NamedEnvironment
from spritewise.engines.environment.survey import Step
from spritewise.engines.environment.tracking import Tracker
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame, Outcome


class EnvironmentEngine(Engine):
    """A level is a range of reset seeds. The environment waits for an answer.

    In the place of NIL, of an action that it lacks and of a late answer, it plays the action that did least
    in the survey. A loss shows as the avatar's death.
    """

    name, is_trusted = GYM, True

    def __init__(self) -> None:
        self._game: Environment | None = None
        self._playing = False

    def start(self, game: Game, level: int, seed: int, move_ms: float | None = None) -> Frame:
        if not isinstance(game, Environment):
            raise SpritewiseError(f"{game.name} is not a Gymnasium environment. Choose another engine.")
        game.check_level(level)
        if game is not self._game:
            self.close()
            self._game, self._tracker = game, Tracker(game.survey)
        with game.as_error:
            observation, _ = game.view.env.reset(
                seed=level * CONFIG.seeds_a_level + seed % CONFIG.seeds_a_level
            )
            self._sight = game.view.read(observation)
        self._tracker.begin(self._sight)
        self._tick, self._score, self._playing = 0, 0.0, True
        self._limit_ms = math.inf if move_ms is None else move_ms
        self.begin_moves()
        return self._frame(game, Action.NIL, Outcome.PLAYING)

    def begin_moves(self) -> None:
        self._shown = time.perf_counter()

    def step(self, action: Action) -> Reply:
        if (game := self._game) is None or not self._playing:
            raise SpritewiseError("No episode is under way: start one first.")
        taken_ms, self._playing = (time.perf_counter() - self._shown) * 1000, False
        late, actions = taken_ms > self._limit_ms, game.survey.actions
        action = Action(action) if action in actions and not late else game.survey.stillest
        with game.as_error:
            observation, gain, terminated, truncated, info = game.view.env.step(
                game.first_action + actions[action]
            )
            step = Step(
                self._sight, actions[action], game.view.read(observation), float(gain), bool(terminated)
            )
            is_success = bool(info.get("is_success", step.terminated and step.reward > 0))
        if not math.isfinite(step.reward):
            raise SpritewiseError(f"Environment {game.name} gave the reward {step.reward}.")
        if step.after[:2] != step.before[:2]:
            raise SpritewiseError(f"The grid of {game.name} changed its size within an episode.")
        self._tracker.advance(step)
        outcome = Outcome.WON if is_success else Outcome.LOST if terminated else Outcome.PLAYING
        self._sight, self._score = step.after, self._score + step.reward
        self._tick += outcome is Outcome.PLAYING
        frame = self._frame(game, action, outcome)
        is_cut_off = not frame.over and (bool(truncated) or self._tick >= CONFIG.longest_episode)
        self._playing = not (frame.over or is_cut_off)
        self._shown = time.perf_counter()
        return Reply((frame,), int(late), taken_ms, is_cut_off)

    def close(self) -> None:
        game, self._game, self._playing = self._game, None, False
        if isinstance(game, NamedEnvironment):
            game.view.env.close()

    def _frame(self, game: Environment, action: Action, outcome: Outcome) -> Frame:
        tracker, alive = self._tracker, outcome is not Outcome.LOST
        dx, dy = tracker.facing if alive else (0, 0)
        return Frame(
            self._tick,
            CONFIG.block,
            self._sight.columns,
            self._sight.rows,
            tracker.sprites(alive),
            self._score,
            outcome,
            tuple(game.survey.actions) if outcome is Outcome.PLAYING else (),
            action,
            (dx, dy),
            tracker.resources() if alive else {},
            framework=Edition.ENVIRONMENT,
            speed=float(alive),
            heading=(float(dx), float(dy)),
        )
