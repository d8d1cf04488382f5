"""Plays recordings again on a game, to get a log's frames and to tell that they are of that game."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from spritewise.engines.base import Engine, Game
from spritewise.engines.gvgai.files import read_log
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame, Outcome
from spritewise.frames.frame import MOST_ACTIONS
from spritewise.storage.trace import Trace

_NAME_FROM_PLAY = re.compile(r"(.+)_level\d+_seed-?\d+(?:-\d+)?")
_NAME_FROM_EVALUATE = re.compile(r"(.+)\.\d{3,}")
_ESCAPE = "ACTION_ESCAPE"
_ACTIONS = {f"ACTION_{action.name}": action for action in map(Action, range(MOST_ACTIONS))}


@dataclass(frozen=True)
class ActionLog:
    """Its content names neither game nor level. Its file's name may."""

    path: Path
    seed: int
    actions: tuple[Action, ...]
    result: tuple[bool, float, int] | None
    """The win, score and ticks, which only a log of 2021 states."""
    escaped: bool

    @classmethod
    def read(cls, path: Path) -> Self:
        head, *names = read_log(path, _ACTIONS.values()).splitlines()
        seed, *stated = head.split()
        actions = tuple(_ACTIONS[name] for name in names if name != _ESCAPE)
        result = (int(stated[0]) == 1, float(stated[1]), int(stated[2])) if stated else None
        return cls(path, int(seed), actions, result, _ESCAPE in names)

    def is_of(self, edition: Edition) -> bool:
        return bool(self.result) == (edition is Edition.Y2021)

    @property
    def named_level(self) -> int | None:
        levels = re.findall(r"_(?:level|lvl)(\d+)", self.path.stem)
        return int(levels[-1]) if levels else None

    def other_game(self, game: str) -> str | None:
        """The game that ``play`` or ``evaluate`` named the file after, unless that is ``game``."""
        named = _NAME_FROM_PLAY.fullmatch(self.path.stem)
        if not named and self.path.absolute().parent.name == "actions":
            named = _NAME_FROM_EVALUATE.fullmatch(self.path.stem)
        return named[1] if named and named[1].casefold() != game.casefold() else None

    def is_named_after(self, game: str, level: int) -> bool:
        starts = re.match(rf"{re.escape(game)}($|[\W_])", self.path.stem, re.IGNORECASE)
        return bool(starts) and self.named_level in (None, level)

    def is_episode_of(self, trace: Trace) -> bool:
        return (
            self.seed == trace.seed
            and self.is_of(trace.frames[0].framework)
            and self.named_level in (None, trace.level)
            and not self.other_game(trace.game)
            and self.actions == _actions_of(trace.frames)
        )


def trace_of_log(log: ActionLog, game: Game, level: int | None, engine: Engine) -> Trace:
    """The frames of a log, which must play to the end that it states. ``level`` defaults to its name's.

    Nearly any actions can be played on any game for a while. So the log of a stopped episode must also be
    named after the game.
    """
    if other := log.other_game(game.name):
        raise SpritewiseError(f"{log.path} is named as a log of {other}, not of {game.name}.")
    level = log.named_level if level is None else level
    if level is None and len(game.levels) > 1:
        raise SpritewiseError(f"{log.path} does not say which level was played. Name it with --level.")
    level = min(game.levels) if level is None else level
    frames = _replay(game, level, log.seed, log.actions, engine)
    last = frames[-1]
    fits = _actions_of(frames)[: len(log.actions)] == log.actions
    if log.escaped:
        fits = fits and not last.over and log.result in (None, (False, engine.escape(), last.tick))
    elif log.result:
        fits = fits and last.over and log.result == (last.outcome is Outcome.WON, last.score, last.tick)
    if not fits or not (log.is_of(game.framework) or last.over):
        advice = "Check the game, the level and the engine, as their luck differs."
        if not log.is_of(game.framework):
            advice = "It is a log of the other edition: see --framework."
        raise SpritewiseError(
            f"{log.path} does not replay on level {level} of {game.name}, on engine {engine.name}. {advice}"
        )
    if _NAME_FROM_PLAY.fullmatch(log.path.stem) and level != log.named_level:
        raise SpritewiseError(
            f"{log.path} is named as a log of level {log.named_level}, not of level {level}."
        )
    if not last.over and not log.is_named_after(game.name, level):
        raise SpritewiseError(
            f"{log.path} reaches no ending on level {level} of {game.name}, and is not named after them. "
            f"If it is of an episode that was stopped there, name it {game.name}_level{level}.txt."
        )
    return Trace(game.name, level, log.seed, tuple(frames), engine=engine.name)


def check_replays(path: Path, trace: Trace, game: Game, engine: Engine) -> None:
    """Refuse a trace unless ``game`` shows the same frames for its seed and actions."""
    frames = _replay(game, trace.level, trace.seed, _actions_of(trace.frames), engine)
    if (at := first_difference(trace.frames, frames)) is None:
        return
    cause = "The game or the level was edited"
    if trace.engine not in ("", engine.name):
        cause += f", or engine {engine.name} has other luck than {trace.engine}, which recorded it"
    raise SpritewiseError(
        f"{path} differs at frame {at} from what level {trace.level} of {game.name} shows. {cause}. "
        "To learn the game as it was recorded, leave out --game."
    )


def first_difference(frames: Sequence[Frame], others: Sequence[Frame]) -> int | None:
    """The first frame in which two episodes differ, while they take the same actions."""
    for at, (one, other) in enumerate(zip(frames, others, strict=False)):
        if one.last_action != other.last_action:
            break
        if not np.array_equal(one.sprites, other.sprites) or _state(one) != _state(other):
            return at
    return None


def _state(frame: Frame) -> tuple[object, ...]:
    """Only what every version of the trace format holds."""
    return frame.score, frame.outcome, frame.actions, frame.resources, frame.health


def _actions_of(frames: Sequence[Frame]) -> tuple[Action, ...]:
    return tuple(frame.last_action for frame in frames[1:])


def _replay(game: Game, level: int, seed: int, actions: Sequence[Action], engine: Engine) -> list[Frame]:
    frames = [engine.start(game, level, seed)]
    engine.begin_moves()
    while len(frames) <= len(actions) and not frames[-1].over:
        frames += engine.step(actions[len(frames) - 1]).frames
    return frames
