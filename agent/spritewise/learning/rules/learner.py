"""The rule learner as a ``Learner``: it follows each episode, and hands its frames to the modeller."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Budget, Category, Edition, Frame, Outcome, Transition
from spritewise.frames.forward import ForwardModel
from spritewise.frames.frame import ACTION_NAMES, CATEGORY
from spritewise.learning.base import PacedLearner, Prediction, class_name
from spritewise.learning.rules.belief import Belief
from spritewise.learning.rules.evidence.tallies import is_shown
from spritewise.learning.rules.evidence.timeline import KEY, TICK_BITS, Timeline
from spritewise.learning.rules.modeller import Modeller
from spritewise.learning.rules.output.commentary import RuleCommentary
from spritewise.learning.rules.output.explain import (
    Explanation,
    describe,
    describe_lessons,
    describe_overturned,
)
from spritewise.learning.rules.output.migration import is_version_1, migrated
from spritewise.learning.rules.output.storage import Learned, dump_learned, read_learned
from spritewise.learning.rules.output.vgdl import game_texts
from spritewise.learning.rules.priors import Priors, read_priors
from spritewise.learning.rules.state.following import Bookmark, Follower
from spritewise.learning.rules.state.tracking import StateTracker
from spritewise.learning.rules.theory.assembly import assemble
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.words import manoeuvres
from spritewise.learning.rules.warmup import warmup_frames
from spritewise.rules.model import Rules
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.past import needs_past
from spritewise.rules.simulator import Fault, Hidden, SimulatedModel
from spritewise.rules.simulator.compiled import (
    KIND,
    SORT,
    TrackedFrame,
)

_BACKLOG_STEPS = 200_000
"""The most search spent on catching up. Rules that cannot be found would take minutes."""


class RuleLearner(PacedLearner):
    """Recovers a game's ``rules`` from its frames. The constructor compiles or loads all kernels."""

    def __init__(self, priors: Priors | None = None) -> None:
        self.priors = priors or Priors()
        self._tracker = StateTracker(Timeline())
        self._adopt(Learned())
        for edition in Edition:
            manoeuvres(edition)
        first, second = warmup_frames()
        self.begin(first)
        self.predict(first, second.last_action)
        self.observe(Transition(first, second))
        self.fit(Budget())
        self._adopt(Learned())

    @classmethod
    def from_sources(cls, sources: tuple[Path, ...]) -> "RuleLearner":
        """One with the priors of some saved models."""
        return cls(read_priors(sources))

    def _adopt(self, learned: Learned) -> None:
        self.tallies, self.timeline, self.given = learned.tallies, learned.timeline, learned.given
        self._follower, self._learned = Follower(self._tracker, learned.numbering), learned
        self._episodes = int(self.timeline.changes[:, KEY].max(initial=0)) >> TICK_BITS
        self._tracker.replayer.timeline = self.timeline
        self._modeller = Modeller(learned, self._tracker, self.priors)
        self._scheduler = self._modeller.scheduler
        self._set_backlog(False)
        self.surprised: bool = False
        self._lessons: Mapping[str, Any] | None = None

    @property
    def rules(self) -> Rules:
        """The best rules so far. It is the same object until they change."""
        return self._modeller.rules

    @property
    def frame(self) -> Frame:
        """The newest frame, in the class numbers of ``rules``: the game's own, unless those run too high.

        It has the hidden sprites that have been run into.
        """
        return self._tracker.frame

    @property
    def in_game(self) -> dict[int, int]:
        """The game's number for each class of ``rules`` that has been seen."""
        return self._follower.numbering.in_game()

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return self._scheduler.theory.clauses

    @property
    def misplaced_avatar(self) -> bool:
        """Whether the rules could not have put the avatar where the newest frame has it."""
        faults = self._tracker.replayer.faults if self.surprised else np.zeros((0, KIND + 1), np.int64)
        return any(
            self.timeline.forms >> kind & 1
            for kind in faults[faults[:, SORT] == Fault.MISPLACED, KIND].tolist()
        )

    @property
    def is_behind(self) -> bool:
        """Whether the last ``fit`` ran out of budget."""
        return self._scheduler.is_busy

    @property
    def belief(self) -> Belief:
        return self._modeller.belief

    def begin(self, frame: Frame, level: int | None = None) -> None:
        """With ``level``, the layout is kept under that number for ``vgdl``.

        A frame of another edition than the rules' makes that theirs.
        """
        self._episodes += 1
        frame = self._follower.begin(frame, level, self._episodes)
        self.surprised = False
        self._modeller.begin(frame, not self.frozen)
        if not self.frozen:
            self._set_backlog(self._has_backlog)  # A copy is freed now, and not in a move.
            if level is not None:
                self._learned.levels[level] = TrackedFrame.of(frame)

    def begin_level(self, frame: Frame, level: int | None) -> None:
        self.begin(frame, level)

    def observe(self, transition: Transition) -> None:
        shown, change = self._follower.advance(self._as_meant(transition), self.tallies, not self.frozen)
        if self.frozen:
            self.surprised = self._modeller.follow(change)
        else:
            self._set_backlog(True)
            self.surprised = self._modeller.learn(shown, change)
        self._tracker.track()

    def _as_meant(self, transition: Transition) -> Frame:
        """An environment's death in a tick that also scores looks like a win. The rules tell which."""
        before, after = transition.before, transition.after
        if (
            CONVENTIONS[after.framework].marks_wins
            and after.outcome is Outcome.WON
            and after.score > before.score
        ):
            (model := self.forward_model()).step(after.last_action)
            if model.frame.outcome is Outcome.LOST and math.isclose(model.score, after.score):
                others = after.sprites[after.sprites[:, CATEGORY] != Category.AVATAR]
                return replace(after, sprites=others, outcome=Outcome.LOST)
        return after

    def bookmark(self) -> Bookmark:
        return self._follower.bookmark()

    def resume(self, bookmark: Bookmark) -> None:
        """Follow on from there, in an episode of the level last begun. What was learned since is kept."""
        self._follower.resume(bookmark)
        self.surprised = False

    def fit(self, budget: Budget, thorough: bool = True) -> None:
        """Unless ``thorough``, only surprises are worked on, and past frames are not reviewed."""
        if not self.frozen:
            self._modeller.fit(budget, thorough)

    def _work_off_backlog(self) -> None:
        self.fit(Budget(steps=_BACKLOG_STEPS))

    def hidden(self) -> Hidden:
        """The hidden values of ``frame`` under ``rules``."""
        return self._tracker.hidden(self._modeller.followed)

    def predict(self, frame: Frame, action: Action) -> Prediction:
        return self.predict_after(frame, [action])

    def predict_after(self, frame: Frame, actions: Sequence[Action]) -> Prediction:
        """Like ``predict``, for the frame after several actions."""
        return self._follower.predict_after(self._modeller.followed, actions)

    def forward_model(self) -> ForwardModel:
        if not self._tracker.history:
            raise SpritewiseError("The learner is following no episode, so it has no frame to start from.")
        return SimulatedModel(self._simulated_rules(), self.frame, self.hidden(), self._follower.as_shown())

    def needs_past(self, frame: Frame) -> bool:
        has_met_hidden = any(not is_shown(self.tallies, kind) for kind in self.tallies.category.kinds())
        return has_met_hidden or needs_past(self._simulated_rules(), self.frame)

    def _simulated_rules(self) -> Rules:
        """A frozen learner may be simulating classes that its own rules lack."""
        return assemble(self._tracker.replayer.class_model, self._modeller.followed)

    def explanation(self) -> Explanation:
        """The rules with the evidence for them. This replays the cases, so it is not for use in a move."""
        return Explanation(self.belief, self._scheduler)

    def explain(self, names: Mapping[int, str]) -> list[str]:
        if self._lessons is not None and not self.tallies.frames.total(0):
            return describe_lessons(self._lessons)
        return describe(self.explanation(), self._own_names(names))

    @property
    def has_given_rules(self) -> bool:
        return bool(self.given.rules)

    def overturned(self, names: Mapping[int, str]) -> dict[str, str]:
        return (
            describe_overturned(self.explanation(), self._own_names(names)) if self.given.overturned else {}
        )

    def _own_names(self, names: Mapping[int, str]) -> dict[int, str]:
        actions = {key: name for key, name in names.items() if key >= ACTION_NAMES}
        return actions | {own: class_name(kind, names) for kind, own in self._follower.numbering.own.items()}

    def vgdl(self, names: Mapping[int, str], more: Mapping[int, Frame] = {}) -> tuple[str, dict[int, str]]:
        """The texts of the learned game, of the levels that it saw, and of ``more`` given by first frames."""
        levels = {level: TrackedFrame.of(self._follower.renumbered(frame)) for level, frame in more.items()}
        words = {own: names.get(kind, f"class{kind}") for kind, own in self._follower.numbering.own.items()}
        return game_texts(
            self._modeller.class_model, self._scheduler.theory, self._learned.levels | levels, words
        )

    def as_source(self) -> dict[str, Any]:
        return {"lessons": self.explanation().lessons()}

    def dump(self) -> dict[str, Any]:
        learned = replace(self._learned, theory=self._scheduler.theory, cases=[*self._scheduler.cases.costs])
        return self.as_source() | dump_learned(learned)

    def restore(self, data: Mapping[str, Any]) -> None:
        """A source model holds lessons by role only. It can be explained, but learning starts afresh."""
        Priors([data["lessons"]])
        if len(data) == 1:
            self.start_from(Learned(), data["lessons"])
        else:
            self.start_from(read_learned(migrated(data) if is_version_1(data) else data))

    def start_from(self, learned: Learned, lessons: Mapping[str, Any] | None = None) -> None:
        """Replace what is known. If that fails, nothing has changed."""
        restored = RuleLearner(self.priors)
        restored._adopt(learned)
        restored._lessons = lessons
        restored.explain({})  # Whatever is wrong shows now, while this learner is still whole.
        vars(self).update(vars(restored), frozen=self.frozen)

    def commentary(self) -> RuleCommentary:
        return RuleCommentary(self.belief, self._tracker, self.in_game)
