"""Follows episodes under the true rules and the learned ones, and tries each tick on both."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from spritewise.agents.base import AgentOptions
from spritewise.agents.oracle import OracleAgent, TrueModel
from spritewise.engines.base import Game
from spritewise.engines.builtin import BuiltinEngine
from spritewise.evaluation.differences.causes import Cause, Meetings, Pair, Place, ruled_pairs
from spritewise.evaluation.differences.config import CONFIG
from spritewise.evaluation.differences.effects import (
    REMOVED,
    Gap,
    Sample,
    Sort,
    effects_of,
    gaps,
    sigmas,
)
from spritewise.frames import Action, Budget, Frame
from spritewise.frames.forward import ForwardModel
from spritewise.frames.frame import ACTIVE_ID
from spritewise.learning.rules.learner import RuleLearner
from spritewise.play.episode import Episode
from spritewise.play.loop import play_episode
from spritewise.play.pace import Pace
from spritewise.rules.model import Level, Rules

STRAY_CHANCES = (0.0, CONFIG.stray_chance)
"""One for each episode of a level."""


class Situation(NamedTuple):
    number: int
    """In the order tried."""
    level: int
    before: Frame
    action: Action


class Evidence(NamedTuple):
    """One gap, with a next frame from each side that shows it."""

    situation: Situation
    gap: Gap
    cause: Cause
    place: Place
    true: Frame
    learned: Frame
    rates: tuple[float, float] | None = None
    """For births that differ only over many ticks: those of a tick, in the game and in the model."""


class _StrayingOracle(OracleAgent):
    """It leaves its way now and then, for a few moves."""

    def __init__(self, rules: Rules, levels: Mapping[int, Level], seed: int) -> None:
        super().__init__(AgentOptions(seed), rules, levels)
        self.stray_chance = 0.0
        self._random, self._stray = random.Random(seed), list[Action]()

    def act(self, frame: Frame, budget: Budget) -> Action:
        if not self._stray and frame.actions and self._random.random() < self.stray_chance:
            self._stray = [self._random.choice(frame.actions)] * self._random.randint(1, CONFIG.longest_stray)
        return self._stray.pop() if self._stray and self.stray_chance else super().act(frame, budget)


def episodes(game: Game, rules: Rules, levels: Mapping[int, Level], seed: int) -> Iterator[Episode]:
    """Two of each level: the oracle's, and one in which it strays."""
    agent, pace = _StrayingOracle(rules, levels, seed), Pace(move_steps=CONFIG.move_steps)
    with BuiltinEngine() as engine:
        for level in sorted(levels):
            for chance in STRAY_CHANCES:
                agent.stray_chance = chance
                yield play_episode(
                    engine, agent, game, level, seed, pace=pace, max_frames=CONFIG.episode_ticks, score=False
                )


class Trials:
    """``learner`` must be frozen."""

    def __init__(self, learner: RuleLearner, rules: Rules, levels: Mapping[int, Level], seed: int) -> None:
        self._learner, self._truth, self._random = learner, TrueModel(rules, levels), random.Random(seed)
        self._ruled = ruled_pairs(rules) | ruled_pairs(learner.rules, learner.in_game)
        self.situations = 0
        self.met: set[Pair] = set()
        """The pairs that met in the situations tried."""
        self._evidence: list[Evidence] = []
        self._tries: Counter[object] = Counter()
        self._births = Counter[int](), Counter[int]()
        self._birth_examples: dict[tuple[int, bool], Evidence] = {}
        """By class, and whether it is the game that makes more."""

    def follow(self, episode: Episode) -> None:
        learner, truth = self._learner, self._truth
        for side in (learner, truth):
            side.begin_level(episode.frames[0], episode.level)
        for transition in episode.transitions():
            if (before := transition.before).avatar is None:
                break
            models = truth.forward_model(), learner.forward_model()
            learner.observe(transition)
            for action in (Action.NIL, *before.actions):
                situation = Situation(self.situations, episode.level, before, action)
                if action is transition.action:
                    doubtful = learner.surprised or transition.after.over
                    self._try(situation, models, transition.after, doubtful)
                elif after := self._if_novel(models[0], action):
                    self._try(situation, models, after, True)
            truth.observe(transition)

    def evidence(self) -> list[Evidence]:
        """Of single ticks, and then of the classes that are born at another rate."""
        found = list(self._evidence)
        known = {each.gap.aspect.kind for each in found if each.gap.aspect.sort is Sort.BIRTH}
        ticks = self.situations * CONFIG.screening_samples
        for (kind, game_makes_more), example in self._birth_examples.items():
            true, learned = (births[kind] for births in self._births)
            more, fewer = (true, learned) if game_makes_more else (learned, true)
            is_clear = sigmas(true, learned, math.inf) >= CONFIG.least_sigmas
            if kind not in known and is_clear and more >= CONFIG.least_rate_ratio * fewer:
                found.append(example._replace(rates=(true / ticks, learned / ticks)))
        return found

    def _if_novel(self, truth: ForwardModel, action: Action) -> Frame | None:
        """The frame after an action, unless its like has been tried often enough."""
        (twin := truth.copy()).seed(self._random.getrandbits(31))
        twin.step(action)
        after = twin.frame
        sort = action, _events(after), after.outcome, *sorted(truth.frame.resources.items())
        return after if self._is_within(sort, CONFIG.tries_of_event) else None

    def _is_within(self, sort: object, most: int) -> bool:
        self._tries[sort] += 1
        return self._tries[sort] <= most

    def _try(
        self, at: Situation, models: tuple[ForwardModel, ForwardModel], after: Frame, doubtful: bool
    ) -> None:
        """``after`` is one frame that truly follows. If ``doubtful``, it counts that the model misses it."""
        self.situations += 1
        self.met |= Meetings(self._truth, at.before, after, self._ruled).pairs
        true, learned = self._samples(at, models, CONFIG.screening_samples)
        found = gaps(true, learned)
        self._count_births(at, true, learned, found)
        suspects = {claim(gap) for gap in found if gap.size >= CONFIG.screening_gap}
        for aspect, change in effects_of(at.before, after).changes.items() if doubtful else ():
            if not learned.counts(aspect)[change]:
                suspects.add((aspect.sort, aspect.kind, _roughly(aspect.sort, change), ...))
        # Each suspicion is counted, so this is no lazy ``any``.
        if not sum(self._is_within((each, _events(after)), CONFIG.full_tries) for each in suspects):
            return
        true, learned = self._samples(at, models, CONFIG.full_samples)
        found = [gap for gap in gaps(true, learned) if gap.sigmas >= CONFIG.least_sigmas]
        # An ending changes the score, and hides the avatar's numbers.
        if found and found[0].aspect.sort is Sort.OUTCOME:
            found = [gap for gap in found if gap.aspect.sort <= Sort.BIRTH]
        meetings: dict[int, Meetings] = {}
        moved = found and at.action is not Action.NIL
        idle = (
            self._samples(at._replace(action=Action.NIL), models, CONFIG.screening_samples) if moved else []
        )
        for gap in found:
            shown = true.showing(gap.aspect, gap.true)
            if id(shown) not in meetings:
                meetings[id(shown)] = Meetings(self._truth, at.before, shown.after, self._ruled)
            other = learned.showing(gap.aspect, gap.learned)
            is_unasked = any(
                change is not None and sample.counts(gap.aspect)[change] > 0
                for sample, change in zip(idle, (gap.true, gap.learned), strict=False)
            )
            cause, place = meetings[id(shown)].behind(gap.aspect, is_unasked, shown, other)
            self._evidence.append(Evidence(at, gap, cause, place, shown.after, other.after))

    def _samples(self, at: Situation, models: tuple[ForwardModel, ForwardModel], size: int) -> list[Sample]:
        return [Sample(model, at.before, at.action, size, self._random.getrandbits(48)) for model in models]

    def _count_births(self, at: Situation, true: Sample, learned: Sample, found: list[Gap]) -> None:
        for births, sample in zip(self._births, (true, learned), strict=True):
            births.update(sample.births())
        for gap in found:
            if (aspect := gap.aspect).sort is not Sort.BIRTH or aspect.place is None:
                continue
            if (key := (aspect.kind, (gap.true or 0) > (gap.learned or 0))) not in self._birth_examples:
                frames = true.showing(aspect, gap.true).after, learned.showing(aspect, gap.learned).after
                self._birth_examples[key] = Evidence(at, gap, Cause(), aspect.place, *frames)


def claim(gap: Gap) -> tuple[object, ...]:
    """What gaps share that tell the same story."""
    sort = gap.aspect.sort
    if REMOVED in (gap.true, gap.learned):
        return sort, gap.aspect.kind, REMOVED, gap.true == REMOVED
    return sort, gap.aspect.kind, _roughly(sort, gap.true), _roughly(sort, gap.learned)


def _roughly(sort: Sort, change: object) -> object:
    return change if sort is Sort.OUTCOME or change in (None, REMOVED) else True


def _events(frame: Frame) -> bytes:
    return frame.events[:, :ACTIVE_ID].tobytes()
