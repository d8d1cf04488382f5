"""Keeps what an agent thought during an episode at little cost, and writes it out once no clock runs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spritewise.agents.base import Thought
from spritewise.frames import Budget, Frame
from spritewise.frames.frame import CLASS, ID, X, Y
from spritewise.learning.base import Learner, Prediction, class_name
from spritewise.learning.commentary import ENDING, Statement, Statements, Surprise
from spritewise.storage.trace import BORN, DIES, Note


@dataclass
class Notebook:
    """The dictionaries and ``late`` are by the transition's number."""

    thoughts: dict[int, Thought] = field(default_factory=dict)
    move_ms: dict[int, float] = field(default_factory=dict)
    late: set[int] = field(default_factory=set)
    surprised: dict[int, bool | None] = field(default_factory=dict)
    surprises: dict[int, Surprise] = field(default_factory=dict)
    predictions: list[Prediction] = field(default_factory=list)
    _last_beliefs: Iterable[str] | None = None
    """Those that the episode left."""
    _unreviewed: tuple[Learner, object] | None = None
    """The learner, and the moment at which the episode left it."""
    _is_reviewed: bool = False

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_unreviewed": None}

    def note_surprise(self, at: int, learner: Learner) -> None:
        """Call it as soon as the learner has observed the transition."""
        self.surprised[at] = learner.surprised
        if learner.surprised and (commentary := learner.commentary()):
            self.surprises[at] = commentary.surprise()

    def close(self, thought: Thought | None, learner: Learner | None) -> None:
        """Take the thought that follows the last transition."""
        self._last_beliefs = thought.beliefs if thought else None
        if isinstance(self._last_beliefs, Statements) and learner and (commentary := learner.commentary()):
            self._unreviewed = learner, commentary.moment

    def _review(self) -> None:
        """No move follows the last tick, so a copy of the learner studies it, unless that has moved on."""
        if self._unreviewed:
            (learner, moment), self._unreviewed = self._unreviewed, None
            now = learner.commentary()
            if now and now.moment is moment and (later := learner.caught_up(Budget()).commentary()):
                self._last_beliefs, self._is_reviewed = later.beliefs(), True

    def notes(self, transitions: int, names: Mapping[int, str]) -> tuple[Note, ...]:
        def named(text: str) -> str:
            return re.sub(r"class (\d+)", lambda found: class_name(int(found[1]), names), text)

        def all_named(texts: Iterable[str]) -> tuple[str, ...]:
            return tuple(map(named, texts))

        self._review()
        states = self._beliefs(transitions)
        before, notes = next(states), []
        doubts: Iterable[str] = ()
        assumed: tuple[str, ...] | None = None
        worded: tuple[str, ...] = ()
        for at, after in enumerate(states):
            thought = self.thoughts.get(at, Thought(doubts=doubts))
            learned = [each for each in after if each not in before]
            dropped = [each for each in before if each not in after]
            is_last = at == transitions - 1
            evidenced = [each for each in learned if not each.is_assumed]
            teachers = {each: self._teacher(each, at, is_last) for each in (*evidenced, *dropped)}
            old_worded = worded
            if thought.doubts is not doubts:
                doubts, worded = thought.doubts, all_named(thought.doubts)
            old_assumed, assumed = assumed, tuple(each for each in after if each.is_assumed)
            notes.append(
                Note(
                    goal=named(thought.goal),
                    path=tuple((int(x), int(y)) for x, y in thought.path),
                    learned=all_named(learned),
                    dropped=all_named(dropped),
                    surprised=self.surprised.get(at),
                    move_ms=self.move_ms.get(at),
                    predicted=at < len(self.predictions),
                    late=at in self.late,
                    surprises=all_named(self.surprises[at].sentences) if at in self.surprises else (),
                    taught_by={named(each): tick for each, tick in teachers.items() if tick is not None},
                    held=None if at else {named(each): each.is_assumed for each in before},
                    assumed=None if assumed == old_assumed else all_named(assumed),
                    doubts=None if worded == old_worded else worded,
                    reviewed=self._is_reviewed and is_last,
                )
            )
            before = after
        return tuple(notes)

    def _beliefs(self, transitions: int) -> Iterator[dict[Statement, None]]:
        """Those before each transition, and after the last. A tick with no thought has the newest ones."""
        given = {at: thought.beliefs for at, thought in self.thoughts.items()}
        if self._last_beliefs is not None:
            given[transitions] = self._last_beliefs
        source = next(iter(given.values()), ())
        statements = _statements(source)
        for at in range(transitions + 1):
            if given.get(at, source) is not source:
                source, statements = given[at], _statements(given[at])
            yield statements

    def _teacher(self, belief: Statement, at: int, is_last: bool) -> int | None:
        """The transition to credit for a belief that changed after transition ``at``, if there is one."""
        if is_last and ENDING in belief.topics:
            return at
        earlier = (tick for tick in reversed(self.surprises) if tick <= at)
        return next((tick for tick in earlier if belief.bears_on(self.surprises[tick], at - tick)), None)

    def predicted_changes(self, frames: Sequence[Frame]) -> NDArray[np.int32]:
        """As in ``Trace.predictions``."""
        tables = [np.zeros((0, 5), np.int32)]
        for at, (frame, prediction) in enumerate(zip(frames, self.predictions, strict=False)):
            rows, alive = frame.sprites[:, [ID, CLASS, X, Y]], np.asarray(prediction.alive, np.bool_)
            rows[:, 2:] += np.asarray(prediction.moves, np.int32)
            rows[~alive, 1] = DIES
            births = np.insert(np.reshape(prediction.births, (-1, 4))[:, [0, 2, 3]], 0, BORN, axis=1)
            changed = np.vstack([rows[~alive | np.any(prediction.moves, axis=1)], births])
            tables.append(np.insert(changed, 0, at, axis=1).astype(np.int32))
        return np.concatenate(tables)


def _statements(beliefs: Iterable[str]) -> dict[Statement, None]:
    return dict.fromkeys(each if isinstance(each, Statement) else Statement(each) for each in beliefs)
