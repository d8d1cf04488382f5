"""The rule learner: behaviours from tallies, contacts by search, endings by elimination."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from spritewise.frames import Action, Budget, Frame, Transition
from spritewise.frames.frame import CLASS
from spritewise.learning.base import Learner, Prediction
from spritewise.learning.rules.behaviours import infer
from spritewise.learning.rules.behaviours.controls import note_form
from spritewise.learning.rules.contacts.analogy import Offers, assume, is_untested
from spritewise.learning.rules.contacts.scheduler import Study
from spritewise.learning.rules.contacts.theory import Pair, Theory, with_tweaks
from spritewise.learning.rules.endings import Endings
from spritewise.learning.rules.evidence.history import Change, Moment, Rows
from spritewise.learning.rules.evidence.tallies import Notes
from spritewise.learning.rules.output.explain import Knowledge, describe, describe_lessons
from spritewise.learning.rules.output.storage import Memory, dump_memory, read_memory
from spritewise.learning.rules.output.vgdl import game_texts
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.state.tracking import Follower
from spritewise.learning.rules.warmup import rehearsal
from spritewise.rules.model import Ending, Rules
from spritewise.rules.simulator.layout import MAX_RESOURCES

STEPS_PER_REPLAY = 8
"""What a replay takes of ``Budget.steps``: loading and comparing cost more than the step itself."""
_REFRESH_EVERY = 40
_SAMPLE_EVERY = 37
_MOST_LEVELS = 20
_MARGIN = 0.001  # seconds; one piece of work takes less


class RuleLearner(Learner):
    """Recovers a game's ``rules`` from its frames. The constructor compiles or loads all kernels."""

    def __init__(self, priors: Priors | None = None) -> None:
        self.priors = priors or Priors()
        self._follower = Follower()
        self._forget()
        first, second = rehearsal()
        self.begin(first)
        self.predict(first, second.last_action)
        self.observe(Transition(first, second))
        self.fit(Budget())
        self._forget()

    def _forget(self) -> None:
        self._adopt(Memory(Notes(), Endings(), Theory(), set(), [], {}))

    def _adopt(self, memory: Memory) -> None:
        self.notes, self.endings, self._levels = memory.notes, memory.endings, memory.levels
        self.surprised = False
        """Whether the newest transition was one that the rules could not produce."""
        self._study = Study(memory.notes, self.priors)
        self._study.theory, self._study.offered = memory.theory, memory.offered
        self._study.book.costs = dict.fromkeys(memory.cases, 0)
        self._lessons: Mapping[str, Any] | None = None
        self._structure: object = None
        self._ruled: object = None
        self._endings: tuple[Ending, ...] = ()
        self._strangers: tuple[Notes, Theory, Offers] | None = None
        self._in_vain = 0
        self._refresh()

    @property
    def rules(self) -> Rules:
        """The best rules so far. It is the same object until they change."""
        theory, classes = self._study.theory, self._cast.classes
        if self._ruled != (key := (classes, theory.clauses, theory.tweaks, self._endings)):
            self._rules = Rules(with_tweaks(classes, theory.tweaks), theory.contacts(), self._endings)
            self._ruled = key
        return self._rules

    @property
    def roles(self) -> Mapping[str, str]:
        return self._cast.roles

    @property
    def parts(self) -> Mapping[str, str]:
        return self._cast.parts

    @property
    def frame(self) -> Frame:
        """The newest frame, without any class that is numbered too high to be modelled."""
        return self._follower.frame

    @property
    def assumed(self) -> set[Pair]:
        """The pairs whose rules came from other games, and that have not been seen to act."""
        theory, notes = self._study.theory, self.notes
        return {each.pair for each in theory.clauses if each in theory.assumed and is_untested(each, notes)}

    def begin(self, frame: Frame, level: int | None = None) -> None:
        """With ``level``, the layout is kept under that number for ``vgdl``."""
        self._follower.begin(frame)
        frame, self.surprised, self._strangers = self.frame, False, None
        if self.frozen:
            self._follower.replayer.set_cast(self._cast)
            self._admit_strangers(frame, frame.sprites)
            return
        infer.note_classes(self.notes, frame, frame.sprites)
        infer.note_start(self.notes, frame)
        if level is not None and len(self._levels) < _MOST_LEVELS:
            self._levels[level] = self._follower.trail[0]
        self._refresh()

    def observe(self, transition: Transition) -> None:
        change = self._follower.advance(transition.after)
        if self.frozen:
            self._admit_strangers(self.frame, change.born)
            self.surprised = self._follower.is_surprised(self._theory)
        else:
            self._learn(change)
        self._follower.track()

    def _learn(self, change: Change) -> None:
        notes, follower = self.notes, self._follower
        novel = infer.note_classes(notes, self.frame, change.born)
        first_meetings = infer.note_change(notes, change)
        notes.add("frames", 0)
        posited = len(notes.kinds("most held")[:MAX_RESOURCES]) > len(self._cast.resources)
        if novel or posited or self._strangers or notes.total("frames", 0) % _REFRESH_EVERY == 0:
            self._refresh()
        self.surprised = follower.is_surprised(self._study.theory)
        if self.surprised and self._reconsider():
            self.surprised = follower.is_surprised(self._study.theory)
        if self.surprised and change.next_avatar is None:
            infer.note_sudden_death(notes, self.frame)
        topic = None if self.surprised else self._sample_topic(change, first_meetings)
        self._study.remember(follower.trail, self.surprised, topic)
        if self.endings.note(change.transition):
            self._endings = self.endings.infer(self.parts, self.priors.win_chance)

    def _admit_strangers(self, frame: Frame, sprites: Rows) -> None:
        """A frozen learner has to simulate classes that it has never seen, and then forgets them."""
        notes, theory, offered = self._strangers or (self.notes, self._study.theory, self._study.offered)
        if not set(sprites[:, CLASS].tolist()) <= set(notes.kinds("category")):
            notes, offered = notes.copy(), set(offered)
            infer.note_classes(notes, frame, sprites)
            (infer.note_start if frame.tick == 0 else note_form)(notes, frame)
            cast = infer.infer_cast(notes, self.priors.steering_odds)
            self._strangers = notes, assume(theory, cast, notes, self.priors, offered), offered
            self._follower.replayer.set_cast(cast)

    @property
    def _theory(self) -> Theory:
        return self._strangers[1] if self._strangers else self._study.theory

    def _reconsider(self) -> bool:
        """Refresh the behaviours after a surprise, but less often while that keeps changing nothing."""
        self._in_vain += 1
        if self._in_vain % min(1 + self._in_vain // 12, 6) or not self._refresh():
            return False
        self._in_vain = 0
        return True

    def _sample_topic(self, change: Change, meetings: set[tuple[int, int]]) -> str | None:
        """Expected transitions guard against bad edits: keep the first of each sort, and a few more."""
        if meetings:
            return f"met {min(meetings)}"
        for topic, rows in (("death kept", change.died), ("move kept", change.before.rows[change.moved])):
            for kind in sorted(set(rows[:, CLASS].tolist())):
                if self.notes.total(topic, kind) < 2:
                    self.notes.add(topic, kind)
                    return f"{topic} {kind}"
        count, rest = divmod(int(self.notes.total("frames", 0)), _SAMPLE_EVERY)
        return None if rest else f"sample {count % 3}"

    def _refresh(self) -> bool:
        """Work the behaviours out again from the notes. Gives whether that could change a replay."""
        self._cast = cast = infer.infer_cast(self.notes, self.priors.steering_odds)
        self._strangers = None
        self._follower.replayer.set_cast(cast)
        # A guided replay cannot tell one probability from another.
        shapes = [replace(each, prob=0.5) if 0 < (each.prob or 0) < 1 else each for each in cast.classes]
        structure = (shapes, cast.lenient, cast.parts, cast.resources)
        changed = structure != self._structure or self._study.has_outgrown_a_cap()
        if changed:
            self._structure = structure
            self._study.set_cast(cast)
            self._endings = self.endings.infer(cast.parts, self.priors.win_chance)
        return changed

    def fit(self, budget: Budget, thorough: bool = True) -> None:
        """Unless ``thorough``, only surprises are worked on, and past frames are not reviewed."""
        if self.frozen or budget.steps == 0 or budget.seconds_left() < _MARGIN:
            return
        if thorough:
            self._refresh()
        replayer = self._study.replayer
        last = None if budget.steps is None else replayer.replays + budget.steps // STEPS_PER_REPLAY
        for _ in self._study.work(thorough):
            if budget.seconds_left() < _MARGIN or (last is not None and replayer.replays >= last):
                return

    def hidden(self) -> Rows:
        """The hidden values of ``frame`` under ``rules``."""
        return self._follower.hidden(self._theory)

    def predict(self, frame: Frame, action: Action) -> Prediction:
        return self.foresee(frame, [action])

    def foresee(self, frame: Frame, actions: Sequence[Action]) -> Prediction:
        """Like ``predict``, for the frame after several actions."""
        return self._follower.foresee(self._theory, frame, actions)

    def knowledge(self) -> Knowledge:
        """The rules with the evidence for them. This replays the cases, so it is not for use in a move."""
        return Knowledge(self.rules, self.notes, self._cast, self.endings, self._study)

    def explain(self, names: Mapping[int, str]) -> list[str]:
        if self._lessons is not None and not self.notes.total("frames", 0):
            return describe_lessons(self._lessons)
        return describe(self.knowledge(), names)

    def vgdl(self, names: Mapping[int, str], more: Mapping[int, Frame] = {}) -> tuple[str, dict[int, str]]:
        """The texts of the learned game, of the levels that it saw, and of ``more`` given by first frames."""
        levels = self._levels | {level: Moment.of(frame) for level, frame in more.items()}
        return game_texts(self.rules, levels, names)

    def as_source(self) -> dict[str, Any]:
        return {"lessons": self.knowledge().lessons()}

    def dump(self) -> dict[str, Any]:
        study = self._study
        memory = Memory(
            self.notes, self.endings, study.theory, study.offered, [*study.book.costs], self._levels
        )
        return self.as_source() | dump_memory(memory)

    def restore(self, data: Mapping[str, Any]) -> None:
        """A source model holds lessons by role only. It can be explained, but learning starts afresh."""
        Priors([data["lessons"]])
        restored = RuleLearner(self.priors)
        if len(data) == 1:
            restored._lessons = data["lessons"]
        else:
            restored._adopt(read_memory(data))
        restored.explain({})  # Whatever is wrong shows now, while this learner is still whole.
        vars(self).update(vars(restored), frozen=self.frozen)
