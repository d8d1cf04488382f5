"""One value for every goal.

value = (chance of a win + weight x chance of news + weight x score - life x chance of its loss) / frames
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spritewise.agents.rules.config import CONFIG, Weights
from spritewise.agents.rules.goals import Aim, Goal, supposing
from spritewise.frames import Frame
from spritewise.frames.frame import CLASS
from spritewise.learning.rules.belief import Belief
from spritewise.planning import Outlook, Prospect
from spritewise.rules.model import Rule, Rules
from spritewise.rules.ontology import Termination


class Stakes(NamedTuple):
    """The chances of what a goal may bring, once it is reached."""

    known_win: float = 0
    win: float = 0
    news: float = 0
    score: float = 0
    loss: float = 0


class Rating(NamedTuple):
    value: float
    frames: float
    """Those that it is expected to take."""


Ratings = dict[Goal, Rating]
"""The best first."""
Option = tuple[Goal, Prospect, Stakes]


def feared(belief: Belief, weights: Weights, goals: Sequence[Goal] = ()) -> Rules:
    """The best rules, and any likely alternative that is fatal or, with one life, that may spoil a plan.

    What ``goals`` dare is not feared. No plan counts on a gamble, which is a goal of its own.
    """
    dared = {goal.target.second for goal in goals if isinstance(goal.target, Rule) and goal.aim is Aim.DARE}
    hazards = [
        rule for rule, chance in belief.hazards if chance > weights.feared and rule.second not in dared
    ]
    is_wary = weights.life and not any(goal.is_bold for goal in goals)
    rules = supposing(belief.rules, (), hazards + (belief.snags if is_wary else []))
    if drawn := {rule for each in belief.gambles.values() for rule in each}:
        return replace(rules, primitives=tuple(rule for rule in rules.primitives if rule not in drawn))
    return rules


class Ranking:
    def __init__(self) -> None:
        self.outlook, self._hopeful = Outlook(), (Outlook(), Outlook())

    def rate(self, belief: Belief, frame: Frame, weights: Weights, failures: Mapping[Goal, float]) -> Ratings:
        """The goals that are open in a frame."""
        self.outlook.look(feared(belief, weights), frame)
        options = [
            *_counts(belief, frame, self.outlook, CONFIG.unseen_way),
            *self._meetings(belief, frame, weights),
        ]
        options += _pastimes(belief, frame, weights)

        def chance(goal: Goal, prospect: Prospect) -> float:
            return float(prospect.chance * CONFIG.failure ** failures.get(goal, 0))

        def best(gains: Iterator[float]) -> float:
            return max(gains, default=0) * weights.life

        # With one life, what else there is to know matters only if no known way wins.
        need = 1 - best(chance(goal, prospect) * stakes.known_win for goal, prospect, stakes in options)
        if weights.life and need > CONFIG.hope:
            options += self._hoped_for(belief, frame, weights)
        gains = [weights.known_win * stakes.known_win + need * stakes.win for *_, stakes in options]
        life = best(chance(*option[:2]) * gain for option, gain in zip(options, gains, strict=True))
        ratings: Ratings = {}
        for (goal, prospect, stakes), gain in zip(options, gains, strict=True):
            gain += need * (weights.news * stakes.news + weights.score * stakes.score) - life * stakes.loss
            rating = Rating(
                chance(goal, prospect) * gain / (weights.overhead + prospect.frames), prospect.frames
            )
            if prospect.chance:
                ratings[goal] = max(rating, ratings.get(goal, rating))
        # Ties go by the level's sprites, since the order of the classes means nothing.
        kinds, rows = np.unique(frame.sprites[:, CLASS], return_index=True)
        firsts = {
            belief.rules.classes[kind].name: row
            for kind, row in zip(kinds.tolist(), rows.tolist(), strict=True)
        }
        places = {goal: sorted(firsts.get(name, -1) for name in goal.classes) for goal in ratings}
        return dict(sorted(ratings.items(), key=lambda item: (-item[1].value, places[item[0]])))

    def _meetings(self, belief: Belief, frame: Frame, weights: Weights) -> Iterator[Option]:
        outlook = self.outlook
        trials = belief.trials(frame, outlook.movers, outlook.possible)
        prospects = outlook.prospects([*(trial.event for trial in trials), *belief.rewards])
        for (event, news, danger, earlier), prospect in zip(trials, prospects, strict=False):
            pushes = event.first in outlook.pushable or event.second in outlook.pushable
            goal = Goal(Aim.DARE if danger > weights.feared else Aim.TRY, event, earlier=earlier)
            if danger and not weights.life:  # The way here has to be made again.
                prospect = prospect._replace(frames=prospect.frames + danger * weights.patience)
            yield goal, prospect, Stakes(news=news, loss=max(danger, CONFIG.spoiling * pushes))
        for event, prospect in zip(belief.rewards, prospects[len(trials) :], strict=True):
            yield Goal(Aim.SCORE, event), prospect, Stakes(score=1)
        stakes = Stakes(known_win=CONFIG.hope * belief.knows_a_win, news=CONFIG.wandering)
        for event in belief.gambles:
            yield Goal(Aim.TRY, event), outlook.prospects([event])[0], stakes

    def _hoped_for(self, belief: Belief, frame: Frame, weights: Weights) -> Iterator[Option]:
        """A trial on the way to a whole win uses up nothing that the win needs."""
        obstacles = [belief.rules.classes[kind].name for kind in self.outlook.obstacles]
        hopes = belief.hopes(self.outlook.tools, obstacles)
        hoped, hopeful = tuple(rule for rule, _ in hopes), belief.supposing(hopes)
        for is_bold, outlook in zip((False, True), self._hopeful, strict=True):
            if belief.snags if is_bold else hopes:
                outlook.look(
                    supposing(feared(belief, weights, [Goal(Aim.WIN, is_bold=is_bold)]), hoped), frame
                )
                chance = CONFIG.hope ** (is_bold + bool(hopes))
                for goal, prospect, stakes in _counts(hopeful, frame, outlook):
                    yield (
                        goal._replace(hopes=hoped, is_bold=is_bold),
                        prospect._replace(chance=prospect.chance * chance),
                        stakes,
                    )


def _counts(belief: Belief, frame: Frame, outlook: Outlook, least: float = 0) -> Iterator[Option]:
    """``least`` is the lowest chance that a held win is given. Its rivals may count what cannot change."""
    known, guesses = belief.known_wins(frame), belief.guesses(frame, outlook.made)
    prospects = outlook.prospects([guess.ending for guess in (*known, *guesses)])
    for (ending, win, _), prospect in zip(known, prospects, strict=False):
        if ending.kind is Termination.TIMEOUT:
            prospect = Prospect(1, max(ending.limit - frame.tick, 0))
        if ending in belief.rules.endings and not belief.is_beyond(ending, outlook.possible):
            prospect = prospect._replace(chance=max(prospect.chance, least))
        yield Goal(Aim.WIN, ending), prospect, Stakes(known_win=win)
    for (ending, win, news), prospect in zip(guesses, prospects[len(known) :], strict=True):
        yield Goal(Aim.GUESS, ending), prospect, Stakes(win=win, news=news)


def _pastimes(belief: Belief, frame: Frame, weights: Weights) -> Iterator[Option]:
    """The goals that are always open. One of them brings what a known win awaits."""
    spell = Prospect(1, weights.patience * CONFIG.margin)
    awaits = belief.awaits(frame)
    digs = awaits and belief.has_buried
    yield (
        Goal(Aim.WANDER),
        spell,
        Stakes(
            known_win=digs,
            news=CONFIG.wandering * (CONFIG.failure if belief.knows_a_win else 1),
            loss=CONFIG.wandering * belief.is_lively,
        ),
    )
    yield Goal(Aim.LAST), spell, Stakes(known_win=awaits and not digs, score=CONFIG.wandering)
    for guess in filter(None, (belief.lasting, belief.watching(frame))):
        # A timeout that loses is news only for later episodes.
        stakes = Stakes(win=guess.win, news=guess.news * (1 - weights.life * guess.ending.win))
        yield Goal(Aim.LAST, guess.ending), Prospect(1, guess.ending.limit - frame.tick), stakes
