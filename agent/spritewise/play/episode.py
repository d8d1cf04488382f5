"""A played episode, and the record that sums it up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from spritewise.frames import Action, Edition, Frame, Outcome, Transition
from spritewise.learning.base import class_name
from spritewise.learning.scoring import Tally
from spritewise.play.notes import Notebook
from spritewise.storage.action_log import write_action_log
from spritewise.storage.trace import Trace

RECORD_VERSION = 1
CURVE_FRAMES = 50


@dataclass(frozen=True)
class Episode:
    game: str
    level: int
    seed: int
    engine: str
    agent: str
    frames: tuple[Frame, ...]
    """From frame 0 to the terminal frame, or to where the episode was stopped or given up."""
    late_moves: int = 0
    move_ms: tuple[float, ...] = ()
    """The wall time of each answer."""
    tallies: tuple[Tally, ...] | None = None
    """The learner's record over each ``CURVE_FRAMES`` transitions. None without a learner."""
    names: Mapping[int, str] = field(default_factory=dict)
    """Class names by number, for display."""
    escape_score: float | None = None
    """For a 2021 episode that was stopped, the score one tick later, which its action log has to state."""
    unobserved: int = 0
    """The last frames, which the agent was not shown: the game ran on past its limit without an avatar."""
    true_model: bool = False
    """Whether a Python agent was given the game's rules, or copies of its state."""
    notebook: Notebook | None = field(default=None, compare=False, repr=False)
    """What the agent thought. Training keeps none."""
    checksum: str | None = None
    """Of the game's file, for the trace."""
    forfeited: bool = False
    """Whether the learning track ended the episode, because the agent took too long."""

    @property
    def moves(self) -> int:
        """The transitions that the agent observed."""
        return len(self.frames) - 1 - self.unobserved

    @property
    def framework(self) -> Edition:
        return self.frames[0].framework

    @property
    def accuracy(self) -> Tally | None:
        """How well the learner predicted each transition before seeing it. None without a learner."""
        return None if self.tallies is None else sum(self.tallies, Tally())

    @property
    def finished(self) -> bool:
        """Whether the game itself ended the episode."""
        return self.frames[-1].over

    @property
    def won(self) -> bool:
        return self.frames[-1].outcome is Outcome.WON

    @property
    def verdict(self) -> str:
        """``won``, ``lost``, or else ``stopped`` or ``forfeited`` before the game ended."""
        if self.forfeited:
            return "forfeited"
        return "won" if self.won else "lost" if self.finished else "stopped"

    @property
    def score(self) -> float:
        return float(self.frames[-1].score)

    @property
    def ticks(self) -> int:
        """As the framework prints it: a finished episode has one more action than this."""
        return int(self.frames[-1].tick)

    @property
    def actions(self) -> tuple[Action, ...]:
        """The actions really applied."""
        return tuple(frame.last_action for frame in self.frames[1:])

    def transitions(self) -> Iterator[Transition]:
        return map(Transition, self.frames, self.frames[1:])

    def write_actions(self, path: Path) -> None:
        write_action_log(path, self.seed, self.frames, self.escape_score)

    def trace(self) -> Trace:
        """To have what the last tick taught, call it before the agent plays again."""
        trace = Trace(self.game, self.level, self.seed, self.frames, self.names, self.engine)
        trace = replace(trace, checksum=self.checksum, agent=self.agent)
        if self.notebook is None:
            return trace
        notes = self.notebook.notes(len(self.frames) - 1, self.names)
        return replace(trace, notes=notes, predictions=self.notebook.predicted_changes(self.frames))

    def record(self) -> dict[str, Any]:
        """The episode as one line of JSON results."""
        record: dict[str, Any] = {
            "version": RECORD_VERSION,
            "game": self.game,
            "level": self.level,
            "seed": self.seed,
            "engine": self.engine,
            "framework": int(self.framework),
            "agent": self.agent,
            "won": self.won,
            "finished": self.finished,
            "score": self.score,
            "ticks": self.ticks,
            "moves": self.moves,
            "late_moves": self.late_moves,
            "move_ms": time_summary(self.move_ms),
        }
        if self.forfeited:
            record["forfeited"] = True
        if self.true_model:
            record["true_model"] = True
        if self.tallies is not None:
            accuracy = record["accuracy"] = sum(self.tallies, Tally()).summary()
            for number, figures in accuracy["classes"].items():
                figures["name"] = class_name(int(number), self.names)
            scores = (tally.overall for tally in self.tallies)
            accuracy["curve"] = [[s.changed, round((s.changed_accuracy or 0) * s.changed)] for s in scores]
        return record


def time_summary(milliseconds: Sequence[float]) -> dict[str, float]:
    """The median, 99th percentile and maximum; all 0 if no move was made."""
    values = np.percentile(milliseconds if len(milliseconds) else [0.0], [50, 99, 100])
    return {name: round(float(value), 3) for name, value in zip(("p50", "p99", "max"), values, strict=True)}
