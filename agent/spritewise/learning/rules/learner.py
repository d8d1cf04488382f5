"""The rule learner: it keeps the evidence of each frame, and has the search mend its theory."""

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
from spritewise.learning.rules.behaviours import infer
from spritewise.learning.rules.behaviours.controls import tally_form
from spritewise.learning.rules.behaviours.lifecycle import mark_makers, refitted, tally_births
from spritewise.learning.rules.belief import Belief
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.endings import Cause
from spritewise.learning.rules.evidence.history import Change, classes_in, is_piled
from spritewise.learning.rules.evidence.samples import sample_topic
from spritewise.learning.rules.evidence.tallies import Tallies, is_shown
from spritewise.learning.rules.evidence.timeline import KEY, RIM, TICK_BITS, Timeline, members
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
from spritewise.learning.rules.search.families import Offers, assume
from spritewise.learning.rules.search.scheduler import Scheduler
from spritewise.learning.rules.state.following import Bookmark, Follower
from spritewise.learning.rules.state.hidden_sprites import unearthed
from spritewise.learning.rules.state.tracking import StateTracker
from spritewise.learning.rules.theory.assembly import SIGNS, assemble, with_signs
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.given import GivenEndings
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import arriving
from spritewise.learning.rules.theory.words import manoeuvres
from spritewise.learning.rules.warmup import warmup_frames
from spritewise.rules.model import Rules
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.past import needs_past
from spritewise.rules.simulator import Cost, Fault, Hidden, SimulatedModel
from spritewise.rules.simulator.compiled import (
    KIND,
    MAX_CLASSES,
    SORT,
    Rows,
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
        self.tallies, self.given, self._levels = learned.tallies, learned.given, learned.levels
        self.endings = GivenEndings(learned.endings.seen, self.given)
        self._follower, self.timeline = Follower(self._tracker, learned.numbering), learned.timeline
        self._episodes = int(self.timeline.changes[:, KEY].max(initial=0)) >> TICK_BITS
        self._tracker.replayer.timeline = self.timeline
        self._set_backlog(False)
        self.surprised: bool = False
        self._scheduler = Scheduler(learned.tallies, self.timeline, self.priors)
        self._scheduler.theory, self._scheduler.offered = learned.theory, learned.offered
        self._scheduler.given = self.given
        self._scheduler.cases.costs = dict.fromkeys(learned.cases, Cost())
        self._lessons: Mapping[str, Any] | None = None
        self._structure: tuple[ClassModel, object] | None = None
        self._ruled: object = None
        self._endings: tuple[Cause, ...] = ()
        self._strangers: tuple[Tallies, Theory, Offers] | None = None
        self._in_vain = 0
        self._refresh()

    @property
    def rules(self) -> Rules:
        """The best rules so far. It is the same object until they change."""
        theory, model = self._scheduler.theory, self._class_model
        if self._ruled != (
            key := (
                model.classes,
                model.resources,
                model.edition,
                theory.clauses,
                theory.tweaks,
                self._endings,
            )
        ):
            self._rules, self._ruled = assemble(model, theory, self._endings), key
        return self._rules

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
        evidence = self.tallies, self.timeline, self.endings, self.priors
        return Belief(self.rules, self._scheduler.theory, self._endings, self._class_model, *evidence)

    def begin(self, frame: Frame, level: int | None = None) -> None:
        """With ``level``, the layout is kept under that number for ``vgdl``.

        A frame of another edition than the rules' makes that theirs.
        """
        self._episodes += 1
        frame = self._follower.begin(frame, level, self._episodes)
        # A frozen learner needs an episode's past, but must not learn from it later.
        self._tracker.replayer.timeline = Timeline() if self.frozen else self.timeline
        self.surprised, self._strangers = False, None
        if self.frozen:
            self._tracker.replayer.set_class_model(self._class_model)
            self._admit_strangers(frame, frame.sprites)
            return
        self.tallies.edition = frame.framework
        self._set_backlog(self._has_backlog)  # A copy is freed now, and not in a move.
        infer.tally_classes(self.tallies, frame, frame.sprites)
        infer.tally_start(self.tallies, frame)
        if level is not None:
            self._levels[level] = TrackedFrame.of(frame)
        self._refresh()
        # The first use of a machine's memory can take most of a move.
        for replayer in (self._tracker.replayer, self._scheduler.replayer):
            replayer.install(self._scheduler.theory)
            replayer.judge(self._tracker.history * 3)

    def begin_level(self, frame: Frame, level: int | None) -> None:
        self.begin(frame, level)

    def observe(self, transition: Transition) -> None:
        shown, change = self._follower.advance(self._as_meant(transition), self.tallies, not self.frozen)
        if self.frozen:
            self._admit_strangers(self.frame, change.born)
            self.surprised, meetings = self._tracker.follow(self._theory)
            mark_makers(self.tallies, self._theory, change, meetings)
            if self._tracker.replayer.timeline is not self.timeline:
                self._tracker.replayer.timeline.add(change, meetings.met)
        else:
            self._set_backlog(True)
            if self.endings.tally_at(shown, self._learn(change), change.before):
                self._infer_endings()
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

    def _learn(self, change: Change) -> set[tuple[int, int]]:
        """Gives the classes that met, each pair once."""
        tallies, tracker, scheduler = self.tallies, self._tracker, self._scheduler
        novel = infer.tally_classes(tallies, self.frame, change.born)
        infer.tally_change(tallies, change)
        tallies.frames.add(0)
        routine = tallies.frames.total(0) % CONFIG.refresh_every == 0
        if novel or routine or self._strangers or self._is_outdated():
            self._refresh()
        self.surprised, meetings = tracker.follow(scheduler.theory)
        tally_births(tallies, scheduler.theory, change, meetings)
        if self.surprised and self._reconsider():
            self.surprised, meetings = tracker.follow(scheduler.theory)
        mark_makers(tallies, scheduler.theory, change, meetings)
        infer.tally_meetings(tallies, change, meetings)
        firsts = self.timeline.add(change, meetings.met)
        if self.surprised and change.next_avatar is None:
            infer.tally_sudden_death(tallies, self.frame)
        # Under 2021 rules still meet a dead avatar, though no frame shows it.
        if change.avatar is not None and not (is_piled(change.before.rows) or is_piled(change.after.rows)):
            topic = None if self.surprised else sample_topic(tallies, change, firsts, routine)
            scheduler.remember(tracker.history, self.surprised, topic)
        met = self.timeline.met[-1]
        return {(a, b) for a in np.flatnonzero(met).tolist() for b in members(int(met[a])) if a <= b < RIM}

    def _is_outdated(self) -> bool:
        """Whether the search has changed what some class does by itself."""
        return self._structure is not None and self._structure[1] != self._scheduler.theory.tweaks

    def _infer_endings(self) -> None:
        model = self._class_model
        room = len(model.classes) + len(SIGNS) < MAX_CLASSES
        hidden = self._unearthed() if CONVENTIONS[model.edition].hides_sprites and room else None
        self._endings = self.endings.infer(model.parts, self.priors.win_chance, hidden, model.edition)

    def _unearthed(self) -> int:
        """The mask of the classes that come from out of view, or that hidden sprites turn into."""
        theory = self._scheduler.theory
        return arriving(theory.tweaks) | self.timeline.mask(*unearthed(theory, self.tallies))

    def _admit_strangers(self, frame: Frame, sprites: Rows) -> None:
        """A frozen learner has to simulate classes that it has never seen, and then forgets them."""
        known = self.tallies, self._scheduler.theory, self._scheduler.offered
        tallies, theory, offered = self._strangers or known
        if frame.framework != tallies.edition or not set(classes_in(sprites)) <= set(
            tallies.category.kinds()
        ):
            tallies, offered = tallies.copy(), set(offered)
            tallies.edition = frame.framework
            infer.tally_classes(tallies, frame, sprites)
            (infer.tally_start if frame.tick == 0 else tally_form)(tallies, frame)
            class_model = infer.infer_class_model(
                tallies, self.priors.steering_odds, theory.tweaks, self.given
            )
            self._strangers = tallies, assume(theory, class_model, tallies, self.priors, offered), offered
            self._tracker.replayer.set_class_model(class_model)

    @property
    def _theory(self) -> Theory:
        return self._strangers[1] if self._strangers else self._scheduler.theory

    def _reconsider(self) -> bool:
        """Refresh the behaviours after a surprise, but less often while that keeps changing nothing."""
        self._in_vain += 1
        gap = min(1 + self._in_vain // CONFIG.most_studied, CONFIG.patience)
        if self._in_vain % gap or not self._refresh():
            return False
        self._in_vain = 0
        return True

    def _refresh(self) -> bool:
        """Fit the classes and the theory's numbers to the tallies. Gives whether replays may differ."""
        theory = self._scheduler.theory
        self._class_model = model = infer.infer_class_model(
            self.tallies, self.priors.steering_odds, theory.tweaks, self.given
        )
        self._strangers, new = None, refitted(theory, model, self.tallies)
        is_alike = self._structure and model == self._structure[0] and len(new.tweaks) == len(theory.tweaks)
        if self._scheduler.is_busy and is_alike:
            new = theory  # Better numbers are not worth the work that they would cut short.
        self._tracker.replayer.set_class_model(model)
        self._scheduler.replayer.set_class_model(model)
        changed = self._structure is None or model != self._structure[0] or new is not theory
        if changed:
            self._scheduler.restart(model, new)
        if changed or self._is_outdated():
            self._infer_endings()
        self._structure = model, new.tweaks
        return changed

    def fit(self, budget: Budget, thorough: bool = True) -> None:
        """Unless ``thorough``, only surprises are worked on, and past frames are not reviewed.

        Work on frames so crowded that a piece might not fit waits for a larger budget.
        """
        sprites = self._scheduler.largest_piece(thorough)
        margin = CONFIG.piece_seconds + CONFIG.piece_seconds_a_sprite * sprites
        if self.frozen or budget.steps == 0 or budget.seconds_left() < margin:
            return
        if thorough:
            self._refresh()
        replayer = self._scheduler.replayer
        last = None if budget.steps is None else replayer.replays + budget.steps // CONFIG.steps_per_replay
        for _ in range(CONFIG.reviews + 1):
            for _ in self._scheduler.work(thorough):
                if budget.seconds_left() < margin or (last is not None and replayer.replays >= last):
                    return
            if not (self._is_outdated() and self._refresh()):
                return

    def _work_off_backlog(self) -> None:
        self.fit(Budget(steps=_BACKLOG_STEPS))

    def hidden(self) -> Hidden:
        """The hidden values of ``frame`` under ``rules``."""
        return self._tracker.hidden(self._theory)

    def predict(self, frame: Frame, action: Action) -> Prediction:
        return self.predict_after(frame, [action])

    def predict_after(self, frame: Frame, actions: Sequence[Action]) -> Prediction:
        """Like ``predict``, for the frame after several actions."""
        return self._follower.predict_after(self._theory, actions)

    def forward_model(self) -> ForwardModel:
        if not self._tracker.history:
            raise SpritewiseError("The learner is following no episode, so it has no frame to start from.")
        return SimulatedModel(self._simulated_rules(), self.frame, self.hidden(), self._follower.as_shown())

    def needs_past(self, frame: Frame) -> bool:
        has_met_hidden = any(not is_shown(self.tallies, kind) for kind in self.tallies.category.kinds())
        return has_met_hidden or needs_past(self._simulated_rules(), self.frame)

    def _simulated_rules(self) -> Rules:
        """A frozen learner may be simulating classes that its own rules lack."""
        return assemble(self._tracker.replayer.class_model, self._theory, self._endings)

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
        levels = self._levels | {
            level: TrackedFrame.of(self._follower.renumbered(frame)) for level, frame in more.items()
        }
        # Without the hidden sources, a provisional ending would hold from the start.
        causes = [cause for cause in self._endings if not self.endings.is_provisional(cause)]
        words = {own: names.get(kind, f"class{kind}") for kind, own in self._follower.numbering.own.items()}
        words |= dict(enumerate(SIGNS, len(self._class_model.classes)))
        return game_texts(*with_signs(self._class_model, self._scheduler.theory, causes), levels, words)

    def as_source(self) -> dict[str, Any]:
        return {"lessons": self.explanation().lessons()}

    def dump(self) -> dict[str, Any]:
        theory, offered, cases = (
            self._scheduler.theory,
            self._scheduler.offered,
            [*self._scheduler.cases.costs],
        )
        learned = Learned(
            self.tallies,
            self.endings,
            theory,
            offered,
            cases,
            self._levels,
            self._follower.numbering,
            self.timeline,
        )
        learned.given = self.given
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
