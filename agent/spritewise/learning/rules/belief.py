"""The best rules, with the likely alternatives to them and the events that would settle those."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from spritewise.frames import Action, Frame
from spritewise.learning.rules.behaviours.actions import still_actions, way_of
from spritewise.learning.rules.config import CONFIG, DOUBTS
from spritewise.learning.rules.doubts import controls, meetings, reaches, suppositions, wins
from spritewise.learning.rules.doubts.evidence import Evidence
from spritewise.learning.rules.doubts.meetings import Doubt, Trial
from spritewise.learning.rules.doubts.suppositions import Supposition
from spritewise.learning.rules.doubts.wins import Guess, Rival
from spritewise.learning.rules.evidence.censuses import counts_of
from spritewise.learning.rules.evidence.history import classes_in
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.roles import FIRED
from spritewise.learning.rules.theory.clauses import clause
from spritewise.learning.rules.theory.hidden import unearthed
from spritewise.rules.model import TRIGGERS, Ending, Rule
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import Op


class Belief(Evidence):
    """It is of one moment: ask it before the learner takes another frame. Classes have the rules' names."""

    @cached_property
    def doubts(self) -> list[Doubt]:
        """The likeliest first."""
        return sorted(meetings.doubts(self), key=lambda doubt: -doubt.chance)

    @cached_property
    def rivals(self) -> list[Rival]:
        likely = (each for each in wins.rivals(self) if each.chance > CONFIG.likely)
        return sorted(likely, key=lambda rival: -rival.chance)

    @cached_property
    def untried(self) -> dict[tuple[str, str], float]:
        """The meetings that the avatar could bring about and has not, each with its chance of news."""
        seen = [name for name in self.model.roles if name in self.things or name in self.model.fired]
        seen = [name for name in seen if self.tallies.most.total(number(name))]
        ruled = {self.model.parties(each) for each in self.known}
        return {
            (mover, name): meetings.news(self, mover, name)
            for mover in (PLAYER, *(name for name in seen if self.model.roles[name] in (*FIRED, "block")))
            for name in seen
            if name != mover and name in self.things
            if not self.times_met(mover, name) and frozenset((mover, name)) not in ruled
        }

    def trials(self, frame: Frame, movers: Collection[str], possible: Collection[str]) -> list[Trial]:
        """The meetings that would settle something. ``movers`` are the ``possible`` classes that can move."""
        found = [*meetings.trials(self, frame, movers, possible), *reaches.trials(self, frame, possible)]
        for chance, held, _, event in self.doubts:
            if event.guards or self.kills(held):  # A form's first touch is a trial already, if a poor one.
                found.append(Trial(Rule(*event.pair, event.guards), chance, float(self.kills(held))))
        return found

    @cached_property
    def rewards(self) -> list[Rule]:
        """The meetings that score, each with its guards."""
        return [
            Rule(*each.pair, each.guards)
            for each in self.known
            if each.score > 0 and each.second not in TRIGGERS and not self.kills(each)
        ]

    @cached_property
    def gambles(self) -> dict[Rule, tuple[Rule, ...]]:
        """The actions that turn the thing ahead into one of several at random, each with its rules."""
        return {
            Rule(*each.pair, each.guards): tuple(each.lowered())
            for each in self.known
            if each.reach and any(step.op is Op.BECOME and not step.kind for step in each.effects)
        }

    @cached_property
    def hazards(self) -> list[Supposition]:
        return [*suppositions.hazards(self)]

    @cached_property
    def snags(self) -> list[Rule]:
        return [*suppositions.snags(self)]

    def hopes(self, tools: Collection[str], obstacles: Collection[str]) -> list[Supposition]:
        return [*suppositions.hopes(self, tools, obstacles)]

    def supposing(self, hopes: Collection[Supposition]) -> "Belief":
        """The same, with some hopes among its clauses."""
        more = (clause(*rule[:3]) for rule, _ in hopes)
        return replace(self, theory=replace(self.theory, clauses=(*self.theory.clauses, *more)))

    @property
    def mechanisms(self) -> set[tuple[str, str]]:
        """The pairs that are known to do more than stop or score."""
        return {
            each.pair for each in self.known if each.does(Op.REMOVE, Op.BECOME, Op.CREATE, Op.PUSH, Op.ADD)
        }

    def known_wins(self, frame: Frame) -> list[Guess]:
        return [*wins.known_wins(self, frame)]

    def guesses(self, frame: Frame, made: Collection[str]) -> list[Guess]:
        """Counts that have never been reached. ``made`` are the classes that the avatar can have made."""
        return [*wins.guesses(self, self._clearings, frame, made)]

    @cached_property
    def _clearings(self) -> dict[int, float]:
        return wins.clearings(self)

    @property
    def lasting(self) -> Guess | None:
        """Outlasting the longest episode so far."""
        return wins.lasting(self)

    def watching(self, frame: Frame) -> Guess | None:
        """Waiting until something that is there has grown older than any of its class so far."""
        counts = counts_of(frame)
        waits = [int(wait) for name, wait in wins.unwatched(self).items() if counts[number(name)]]
        timeout = Ending(Termination.TIMEOUT, limit=frame.tick + min(waits, default=0))
        return Guess(timeout, 0, DOUBTS.purpose) if waits else None

    @cached_property
    def wards(self) -> list[Ending]:
        """The losses that have never been seen, and are likely."""
        return [*wins.wards(self)]

    def awaits(self, frame: Frame) -> bool:
        """Whether a known win needs sprites that are in no frame yet."""
        counts = counts_of(frame)
        return any(wins.is_awaited(self, ending, counts) for ending in self.rules.endings)

    @property
    def has_buried(self) -> bool:
        """Whether hidden sprites turn into something."""
        return bool(unearthed(self.theory, self.tallies))

    def knows_classes_of(self, frame: Frame) -> bool:
        """Not if another model has been loaded since the frame was seen."""
        return all(label(kind) in self.model.roles for kind in classes_in(frame.sprites))

    def untried_action(self, frame: Frame, at_leisure: bool) -> Action | None:
        """The move that must come before any plan, as it shows what the controls do or what moves."""
        return controls.untried_action(self.tallies, frame, at_leisure)

    def is_beyond(self, ending: Ending, possible: Collection[str]) -> bool:
        """Whether it needs the mark of a win, which no known rule can make in this level."""
        marks = CONVENTIONS[self.model.edition].marks_wins and ending.limit > 0
        return marks and {*possible}.isdisjoint(ending.classes)

    def ways(self, frame: Frame) -> dict[Action, tuple[int, int]]:
        """Where each action steps, or turns to."""
        return {action: way_of(self.tallies, action, frame.facing) for action in frame.actions}

    def idle_actions(self, frame: Frame) -> list[Action]:
        """What to play in the place of NIL where there is none: first what is not known to do anything."""
        still = still_actions(self.tallies, frame)
        acting = {each.reach.low for each in self.known if each.reach}
        return sorted(frame.actions, key=lambda action: (action not in still, action in acting))

    def has_seen_motion(self, frame: Frame) -> bool:
        return controls.has_seen_motion(self.tallies, frame)
