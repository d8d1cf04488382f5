"""The rules and the open doubts of one moment, kept at little cost and worded later."""

from collections.abc import Hashable, Iterator, Mapping
from itertools import groupby

from spritewise.learning.base import class_name
from spritewise.learning.commentary import ENDING, Commentary, Statement, Statements, Surprise
from spritewise.learning.rules.belief import Belief
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, label, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.output.sentences import Phrases, listed
from spritewise.learning.rules.output.surprises import BIRTH, DEATH, HEALTH, MOTION, SCORE, STOCK, surprise_of
from spritewise.learning.rules.state.tracking import StateTracker
from spritewise.learning.rules.theory.clauses import MOTIONS, Clause, is_wound
from spritewise.learning.rules.theory.endings import Cause
from spritewise.rules.model import ANYWHERE, EDGE, TIME, Rules, SpriteClass
from spritewise.rules.ontology.primitives import Op, Step, is_birth, is_removal
from spritewise.rules.simulator.compiled import RIM

_TRAIT_TOPICS = {"ammunition": BIRTH, "brood": BIRTH, "spreading": BIRTH, "total": DEATH, "lifespan": DEATH}
"""The other traits are about motion."""


class RuleCommentary(Commentary):
    def __init__(self, belief: Belief, tracker: StateTracker, in_game: Mapping[int, int]) -> None:
        self._belief, self._tracker, self._in_game = belief, tracker, in_game
        self.moment = tracker.history[-1] if tracker.history else tracker

    def beliefs(self, earlier: object = None) -> Statements:
        belief = self._belief
        if isinstance(earlier, _Statements) and earlier.doubts.still_hold(belief):
            if earlier.rules is belief.rules:
                return earlier
            return _Statements(belief, earlier.doubts, self._in_game)
        return _Statements(belief, _Doubts(belief, self._in_game), self._in_game)

    def name(self, *classes: str) -> str:
        """Some classes of the rules, in words."""
        return _phrases(self._belief.rules, self._in_game).name(*classes)

    def surprise(self) -> Surprise:
        replayer = self._tracker.replayer
        return surprise_of(replayer.faults, replayer.timeline.met[-1], self._in_game)


def _phrases(rules: Rules, in_game: Mapping[int, int]) -> Phrases:
    words = dict.fromkeys((sprite.name for sprite in rules.classes), "something unseen")
    words |= {label(own): class_name(kind, {}) for own, kind in in_game.items()}
    kin = [words[sprite.name] for sprite in rules.classes if sprite.parent == KIN]
    return Phrases(rules.framework, words | {PLAYER: "the player", KIN: listed(kin, "or")})


def _ending(cause: Cause, phrases: Phrases) -> str:
    return f"game is {'won' if cause.win else 'lost'} {phrases.of_ending(cause)}"


class _Doubts:
    """What depends on the evidence, which will have changed by the time that it is worded."""

    def __init__(self, belief: Belief, in_game: Mapping[int, int]) -> None:
        self._rules, self._in_game, self._causes = belief.rules, in_game, belief.theory.endings
        self._alternatives = belief.alternatives
        self._basis, self._checked = self._basis_of(belief), belief.timeline.length
        self._doubts = [doubt for doubt in belief.doubts if doubt.chance > CONFIG.likely]
        self._rivals, self._untried, self.assumed = belief.rivals, list(belief.untried), belief.assumed

    @staticmethod
    def _basis_of(belief: Belief) -> tuple[object, ...]:
        return belief.theory.clauses, belief.model.parts, belief.timeline.ever.tobytes()

    def still_hold(self, belief: Belief) -> bool:
        """Whether nothing has happened since the last call that could settle a doubt, or raise one."""
        timeline, since, self._checked = belief.timeline, self._checked, belief.timeline.length
        return (
            belief.alternatives is self._alternatives
            and self._basis == self._basis_of(belief)
            and since <= timeline.length
            and not any(timeline.meeting(*doubt.event.pair)[since:].any() for doubt in self._doubts)
        )

    def __iter__(self) -> Iterator[str]:
        phrases = _phrases(self._rules, self._in_game)
        for doubt in self._doubts:
            guess, test = phrases.of_clause(doubt.instead), phrases.of_event(doubt.event)
            yield (
                f"Perhaps ({doubt.chance:.0%}): {guess[0].lower()}{guess[1:]}. "
                f"To settle it, see what happens {test}"
            )
        for rival in self._rivals:
            yield f"Perhaps ({rival.chance:.0%}): the {_ending(rival.instead, phrases)} instead"
        if not any(cause.win for cause in self._causes):
            yield "No way to win is known"
        for mover, pairs in groupby(self._untried, key=lambda pair: pair[0]):
            others = phrases.name(*(other for _, other in pairs), joiner="or")
            yield f"Untried: what happens when {phrases.name(mover)} meets {others}"


class _Statements(Statements):
    def __init__(self, belief: Belief, doubts: _Doubts, in_game: Mapping[int, int]) -> None:
        self.rules, self._clauses, self._causes = belief.rules, belief.theory.clauses, belief.theory.endings
        self._doubts, self._in_game, self._forms = doubts, in_game, belief.timeline.forms

    @property
    def doubts(self) -> _Doubts:
        return self._doubts

    def __iter__(self) -> Iterator[Statement]:
        phrases = _phrases(self.rules, self._in_game)
        for sprite in self.rules.classes:
            yield from self._behaviours(sprite, phrases)
        for each in self._clauses:
            topics = [topic for step in each.effects for topic in self._topics(each, step)]
            is_assumed = each in self._doubts.assumed
            yield Statement(phrases.of_clause(each), topics, self._meetings(each), is_assumed)
        for cause in self._causes:
            yield Statement(f"The {_ending(cause, phrases)}", [ENDING])

    def _behaviours(self, sprite: SpriteClass, phrases: Phrases) -> Iterator[Statement]:
        deeds = [("motion", phrases.of_behaviour(sprite))] if sprite.speed and sprite.behaviour else []
        for trait, deed in (*deeds, *phrases.of_traits(sprite)):
            topic = _TRAIT_TOPICS.get(trait, MOTION)
            names = sprite.traits(self.rules.framework).brood if topic == BIRTH else (sprite.name,)
            yield Statement(f"{phrases.name(sprite.name)} {deed}", self._about(topic, *names))

    def _topics(self, each: Clause, step: Step) -> list[Hashable]:
        """What comes out wrong in a replay that lacks an effect, or has it in error."""
        subjects = each.subjects(step)
        if step.op in (Op.SCORE, Op.FORFEIT):
            return [SCORE]
        if step.op is Op.ADD and isinstance(step.counter, str):
            return self._about(STOCK, step.counter)
        topics: list[Hashable] = [HEALTH] if step.op is Op.ADD else []
        if is_removal(step) or is_wound(step):
            topics += self._about(DEATH, *subjects)
        if is_birth(step):
            topics += self._about(BIRTH, *([step.kind] if step.kind else step.among.names))
        if step.op in MOTIONS or step.op is Op.SET_SPEED:
            topics += self._about(MOTION, *subjects, *each.pair)
        return topics

    def _meetings(self, each: Clause) -> list[Hashable]:
        if each.delay:
            return []
        return [frozenset((a, b)) for a in self._kinds(each.first) for b in self._kinds(each.second)]

    def _about(self, topic: str, *names: str) -> list[Hashable]:
        return [(topic, kind) for name in names for kind in self._kinds(name)]

    def _kinds(self, name: str) -> list[int]:
        """The classes that a name stands for, as the timeline numbers them."""
        if name in (TIME, ANYWHERE, KIN):
            return []
        return members(self._forms) if name == PLAYER else [RIM if name == EDGE else number(name)]
