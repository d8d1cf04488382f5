"""The rule learner: behaviours from tallies, contacts by search, endings by elimination."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spritewise.frames import Action, Budget, Frame, Transition
from spritewise.frames.frame import CLASS
from spritewise.learning.base import Learner, Prediction
from spritewise.learning.rules import behaviours
from spritewise.learning.rules.cases import dump_moment, read_case, read_moment
from spritewise.learning.rules.endings import Endings
from spritewise.learning.rules.foresight import most_likely
from spritewise.learning.rules.knowledge import Knowledge
from spritewise.learning.rules.moments import Change, Moment, Rows
from spritewise.learning.rules.motion import STRAIGHT
from spritewise.learning.rules.notes import Notes, label
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.replay import Replayer
from spritewise.learning.rules.study import LONGEST_TRAIL, Study, Trail
from spritewise.learning.rules.theory import Pair, Theory, with_tweaks
from spritewise.rules.model import Ending, Rules, SpriteClass

STEPS_PER_REPLAY = 8
"""What a replay takes of ``Budget.steps``: loading and comparing cost more than the step itself."""
_REFRESH_EVERY = 40
_SAMPLE_EVERY = 37
_MOST_LEVELS = 20
_MARGIN = 0.001  # seconds; one piece of work takes less


class RuleLearner(Learner):
    def __init__(self, priors: Priors | None = None) -> None:
        self.priors = priors or Priors()
        self._follower = Replayer()
        self._reset(Notes(), Endings())

    def _reset(self, notes: Notes, endings: Endings) -> None:
        self.notes, self.endings = notes, endings
        self.roles: dict[str, str] = {}
        self.surprised = False
        """Whether the newest transition was one that the rules could not produce."""
        self._study = Study(notes, self.priors)
        self._classes: tuple[SpriteClass, ...] = ()
        self._structure: object = None
        self._endings: tuple[Ending, ...] = ()
        self._rules = Rules(())
        self._ruled: object = None
        self._levels: dict[int, Moment] = {}
        self._trail: Trail = ()
        self._in_vain = 0

    @property
    def rules(self) -> Rules:
        """The best rules so far. It is the same object until they change."""
        theory = self._study.theory
        if self._ruled != (key := (self._classes, theory.clauses, theory.tweaks, self._endings)):
            classes = with_tweaks(self._classes, theory.tweaks)
            self._rules, self._ruled = Rules(classes, theory.contacts(), self._endings), key
        return self._rules

    @property
    def assumed(self) -> set[Pair]:
        """The pairs whose rules came from other games, and have not been edited since."""
        theory = self._study.theory
        return {each.pair for each in theory.clauses if each in theory.assumed}

    @property
    def trials(self) -> int:
        """A number that grows whenever a contact is tried for the first time."""
        notes = self.notes
        firsts = sum(
            len(notes.of(t, kind)) for t in ("met", "touched", "pushed at") for kind in notes.kinds(t)
        )
        return firsts + int(sum(notes.total("touched with", kind) for kind in notes.kinds("touched with")))

    @property
    def puzzled(self) -> bool:
        """Whether a surprise is still waiting for ``fit``."""
        return self._study.urgent

    def begin(self, frame: Frame, level: int | None = None) -> None:
        """With ``level``, the layout is kept under that number for ``vgdl``."""
        self._trail = (Moment.of(frame),)
        self.surprised = False
        # Even a frozen learner has to know that a class exists before it can simulate it.
        if behaviours.note_classes(self.notes, frame, frame.sprites, self.frozen) or not self.frozen:
            behaviours.note_start(self.notes, frame)
        if level is not None and not self.frozen and len(self._levels) < _MOST_LEVELS:
            self._levels[level] = self._trail[0]
        self._refresh()

    def observe(self, transition: Transition) -> None:
        change = Change(self._trail[-1], transition)
        trail = self._trail = (*self._trail[1 - LONGEST_TRAIL :], change.after)
        novel = behaviours.note_classes(self.notes, transition.after, change.born, self.frozen)
        meetings = set() if self.frozen else behaviours.note_change(self.notes, change)
        self.notes.add("frames", 0, amount=not self.frozen)
        frames = int(self.notes.total("frames", 0))
        if novel or (not self.frozen and frames % _REFRESH_EVERY == 0):
            self._refresh()
        self.surprised = self._surprises(trail)
        if not self.frozen:
            if self.surprised and self._reconsider():
                self.surprised = self._surprises(trail)
            topic = self._sample_topic(change, meetings, frames)
            self._study.remember(trail, self.surprised, None if self.surprised else topic)
            if self.endings.note(transition):
                self._endings = self.endings.infer(self.roles, self.priors.win_chance)
        self._follower.track(*trail[-2:])

    def _surprises(self, trail: Trail) -> bool:
        self._follower.install(self._study.theory)
        return self._follower.errors(trail[-2:], strict=True) > 0

    def _reconsider(self) -> bool:
        """Refresh the behaviours after a surprise, but less often while that keeps changing nothing."""
        self._in_vain += 1
        if self._in_vain % min(1 + self._in_vain // 12, 6) or not self._refresh():
            return False
        self._in_vain = 0
        return True

    def _sample_topic(self, change: Change, meetings: set[tuple[int, int]], frames: int) -> str | None:
        """Expected transitions guard against bad edits: keep the first of each sort, and a few at intervals."""
        if meetings:
            return f"met {min(meetings)}"
        for topic, rows in (("death kept", change.died), ("move kept", change.before.rows[change.moved])):
            for kind in sorted(set(rows[:, CLASS].tolist())):
                if self.notes.total(topic, kind) < 2:
                    self.notes.add(topic, kind)
                    return f"{topic} {kind}"
        return None if frames % _SAMPLE_EVERY else f"sample {frames // _SAMPLE_EVERY % 3}"

    def _refresh(self) -> bool:
        """Work the behaviours out again from the notes. Gives whether that could change a replay."""
        notes = self.notes
        self._classes = classes = behaviours.infer_classes(notes, self.priors.steering_odds)
        turning = [kind for kind in notes.kinds("heading") if len(notes.of("heading", kind)) > 1]
        lenient = sum(1 << kind for kind in turning if classes[kind].behaviour in STRAIGHT)
        roles = behaviours.roles(notes, classes)
        most_held = [notes.total("most held", kind) for kind in notes.kinds("most held")]
        capped = any(field == "limit" for _, field, _ in self._study.theory.tweaks)
        # A guided replay cannot tell one probability from another.
        shapes = [replace(sprite, prob=0.5) if 0 < (sprite.prob or 0) < 1 else sprite for sprite in classes]
        structure = (shapes, lenient, roles, most_held if capped else len(most_held))
        changed = structure != self._structure
        if changed:
            self._structure, self.roles = structure, roles
            self._study.set_classes(classes, roles, lenient)
            self._endings = self.endings.infer(roles, self.priors.win_chance)
        if changed or classes != self._follower.classes:
            self._follower.set_classes(classes, [label(kind) for kind in notes.kinds("most held")], lenient)
        return changed

    def fit(self, budget: Budget, thorough: bool = True) -> None:
        """Unless ``thorough``, only surprises are worked on, and past frames are not reviewed."""
        if self.frozen or not self._classes or budget.seconds_left() < _MARGIN:
            return
        if thorough:
            self._refresh()
        replayer = self._study.replayer
        last = None if budget.steps is None else replayer.replays + budget.steps // STEPS_PER_REPLAY
        for _ in self._study.work(thorough):
            if budget.seconds_left() < _MARGIN or (last is not None and replayer.replays >= last):
                return

    def hidden(self) -> Rows:
        """The hidden values of the newest frame under ``rules``, with no stock for any sprite."""
        self._follower.install(self._study.theory)
        self._follower.load(self._trail[-1])
        return self._follower.hidden[: len(self._trail[-1].rows)].copy()

    def predict(self, frame: Frame, action: Action) -> Prediction:
        self._follower.install(self._study.theory)
        self._follower.load(self._trail[-1])
        return most_likely(self._follower.machine, frame, action)

    def knowledge(self) -> Knowledge:
        """The rules with the evidence for them. This replays the cases, so it is not for use in a move."""
        return Knowledge(self.rules, self.notes, self.roles, self.endings, self._study, self._levels)

    def explain(self, names: Mapping[int, str]) -> list[str]:
        from spritewise.learning.rules.prose import describe

        return describe(self.knowledge(), names)

    def vgdl(self, names: Mapping[int, str]) -> tuple[str, dict[int, str]]:
        """The learned game and the levels that it saw, as the texts of their files."""
        from spritewise.learning.rules.export import game_texts

        return game_texts(self.rules, self._levels, names)

    def as_source(self) -> dict[str, Any]:
        return {"lessons": self.knowledge().lessons()}

    def dump(self) -> dict[str, Any]:
        return {
            **self.as_source(),
            "notes": self.notes.dump(),
            "theory": self._study.theory.dump(),
            "offered": sorted(map(list, self._study.offered)),
            "cases": [case.dump() for case in self._study.book.costs],
            "endings": self.endings.dump(),
            "levels": {str(level): dump_moment(moment) for level, moment in self._levels.items()},
        }

    def restore(self, data: Mapping[str, Any]) -> None:
        """A source model holds lessons by role only, so restoring one starts afresh."""
        Priors([data["lessons"]])
        if len(data) == 1:
            self._reset(Notes(), Endings())
            return
        notes = Notes(data["notes"])
        count = max(notes.kinds("category"), default=-1) + 1
        if count > behaviours.MOST_CLASSES:
            raise ValueError("The model has too many classes.")
        self._reset(notes, Endings(data["endings"]))
        self._study.theory = Theory.of(data["theory"])
        self._study.offered = {tuple(key) for key in data["offered"]}
        self._study.book.costs = {read_case(case, count): 0 for case in data["cases"]}
        self._levels = {int(level): read_moment(moment, count) for level, moment in data["levels"].items()}
        if count:
            self._refresh()
            self._follower.install(self._study.theory)
