"""Learned rules with their evidence: what they teach about other games, and in plain sentences."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from spritewise.frames import Edition
from spritewise.learning.base import class_name
from spritewise.learning.rules.behaviours.infer import UNCAPPED
from spritewise.learning.rules.belief import Belief
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.cases import Case
from spritewise.learning.rules.evidence.tallies import (
    KIN,
    PLAYER,
    is_shown,
    kinds_named,
    label,
    meetings,
    number,
)
from spritewise.learning.rules.output.lifting import words_for
from spritewise.learning.rules.output.sentences import Phrases, action_words, count, listed
from spritewise.learning.rules.roles import origin
from spritewise.learning.rules.search.diagnosis import Diagnosis
from spritewise.learning.rules.search.families import families
from spritewise.learning.rules.search.scheduler import Scheduler
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.endings import Cause
from spritewise.learning.rules.theory.given import GivenRule, Moment
from spritewise.learning.rules.theory.tweaks import arriving
from spritewise.rules.model import ANYWHERE, EDGE, TIME, SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.ontology.primitives import Drive, Test


class Explanation:
    def __init__(self, belief: Belief, scheduler: Scheduler) -> None:
        self.belief, self.rules, self.tallies = belief, belief.rules, belief.tallies
        self.roles, self._parts = belief.model.roles, belief.model.parts
        theory, replayer, cases = scheduler.theory, scheduler.replayer, list(scheduler.cases.costs)
        self.given = scheduler.given
        replayer.install(theory)
        costs: list[float] = []
        self.cases, self.arriving = len(cases), arriving(theory.tweaks)
        self.unexplained: list[Case] = []
        """The kept transitions that the rules cannot produce, each with its first error as its topic."""
        for case in cases:
            costs.append(replayer.judge(case.history).errors)
            if costs[-1]:
                self.unexplained.append(
                    replace(case, topic=Diagnosis(replayer, *case.history[-2:]).topics[0])
                )
        self.support: dict[Clause, int] = {}
        """For each clause, in running order, how many kept transitions are explained worse without it."""
        for each in theory.clauses:
            replayer.install(theory.without(each))
            self.support[each] = sum(
                replayer.judge(case.history).errors > cost for case, cost in zip(cases, costs, strict=True)
            )

    def lessons(self) -> dict[str, Any]:
        """What ``Priors`` counts. It speaks of roles only, and of no rule that was merely assumed."""
        roles, parts = self.roles, self._parts
        forms = {label(kind) for kind in kinds_named(self.tallies, PLAYER)}
        effects: dict[tuple[str, ...], list[str]] = {}
        for each, support in self.support.items():
            if support and each.second not in (TIME, ANYWHERE) and not each.reach:
                for *parties, word in words_for(each, self.rules.framework):
                    said = effects.setdefault(
                        tuple(PLAYER if name in forms else name for name in parties), []
                    )
                    said += {word} - {*said}
        names = [name for name in roles if name not in forms and name != EDGE]
        for first, second in ((a, b) for a in names for b in names):
            shown = all(name == PLAYER or is_shown(self.tallies, number(name)) for name in (first, second))
            if (second, first) in effects or (shown and meetings(self.tallies, first, second)):
                effects.setdefault((first, second), [])
        wins = [ending.condition(self.rules.framework) for ending in self.rules.endings if ending.win]
        movers = [sprite for sprite in self.rules.classes if roles.get(sprite.name) in ("creature", "bomber")]
        return {
            "roles": sorted(set(parts.values())),
            "steering": sorted(
                f"{origin(self.tallies, number(sprite.name))} {sprite.behaviour.value}"
                for sprite in movers
                if sprite.speed and sprite.behaviour
            ),
            "contacts": sorted(
                [parts[first], parts[second], found] for (first, second), found in effects.items()
            ),
            "won by removing": sorted(
                {
                    parts[name]
                    for win in wins
                    if win.test is Test.AT_MOST and not win.limit
                    for name in win.families
                }
            ),
            "won by lasting": any(win.test is Test.TIMEOUT for win in wins),
        }


_NONE_SEEN = re.compile(r" \((at most )?0( \w+)? seen\)")
_ERRORS = {
    "died": "{} vanished",
    "lived": "{} survived against the rules",
    "misplaced": "{} was not where the rules put it",
    "born": "{} appeared",
    "unborn": "{} failed to appear",
    "holding": "The stock of {} changed otherwise than the rules say",
    "health": "The health of {} changed otherwise than the rules say",
    "facing": "{} faced another way than the rules say",
    "score": "The score changed otherwise than the rules say",
}


def describe(explanation: Explanation, names: Mapping[int, str]) -> list[str]:
    writer = _Sentences(explanation, names)
    frames = int(explanation.tallies.frames.total(0))
    lines = [f"Learned from {count(frames, 'frame')}, with {count(explanation.cases, 'example')} kept."]
    for title, sentences in (
        ("What things do", [*writer.classes(), *writer.families()]),
        ("What contacts do", writer.contacts(shown=True)),
        ("How it ends", writer.endings()),
        ("Given, but overturned", [f"{rule} ({where})." for rule, where in writer.overturned().items()]),
        ("Assumed, with no example yet", writer.contacts(shown=False)),
        ("Unsure", writer.unsure()),
        ("Untried", writer.untried()),
        ("Unexplained", writer.unexplained()),
    ):
        if body := [f"  {sentence}" for sentence in sentences]:
            lines += ["", title, *body]
    return lines


def describe_overturned(explanation: Explanation, names: Mapping[int, str]) -> dict[str, str]:
    return _Sentences(explanation, names).overturned()


def _at(moment: Moment) -> str:
    return f"at tick {moment.tick}" + f" of level {moment.level}" * (moment.level is not None)


def describe_lessons(lessons: Mapping[str, Any]) -> list[str]:
    """What a source model tells other games."""
    lines = ["A source model. It keeps only what classes did by role, for other games to start from.", ""]
    for first, second, effects in lessons["contacts"]:
        if effects:
            lines.append(f"  {first} meets {second}: {', '.join(effects)}")
    if removed := lessons["won by removing"]:
        lines.append(f"  won by removing: {', '.join(removed)}")
    return lines


class _Sentences:
    def __init__(self, explanation: Explanation, names: Mapping[int, str]) -> None:
        self._known, self._tallies = explanation, explanation.tallies
        self._words = {label(kind): class_name(kind, names) for kind in range(len(explanation.rules.classes))}
        self._words |= {PLAYER: "the player", EDGE: "the edge"} | action_words(names)
        kin = [self._words[sprite.name] for sprite in explanation.rules.classes if sprite.parent == KIN]
        self._words[KIN] = listed(kin, "or")
        self._carried = set[str]()
        """An environment's stocks are no sprites, so what is assumed of meeting them says nothing."""
        if explanation.rules.framework is Edition.ENVIRONMENT:
            self._carried = {*map(label, self._tallies.most_held.kinds())}
        self._phrases = Phrases(explanation.rules.framework, self._words)

    def classes(self) -> Iterator[str]:
        still: list[str] = []
        unseen: list[str] = []
        inert: list[str] = []
        given = {each.name for each in self._known.given.classes if self._known.given.stands(each)}
        for kind, sprite in enumerate(self._known.rules.classes):
            if sprite.name not in self._known.roles:
                continue
            if sprite.behaviour and (deeds := list(self._deeds(kind, sprite))):
                mark = " (given)" * (sprite.name in given)
                deeds = [_NONE_SEEN.sub("", deed) if mark else deed for deed in deeds]
                yield f"{self._words[sprite.name]} {'; it '.join(deeds)}{mark}."
            elif sprite.name in given:
                inert.append(self._words[sprite.name])
            elif sprite.behaviour:
                (still if is_shown(self._tallies, kind) else unseen).append(self._words[sprite.name])
        if inert:
            yield f"Do nothing on their own (given): {', '.join(inert)}."
        if still:
            yield f"Never seen to act on their own: {', '.join(still)}."
        if unseen:
            sources = "events or given rules" if self._known.given.rules else "events"
            yield f"Named in {sources}, but in no frame: {', '.join(unseen)}."

    def _deeds(self, kind: int, sprite: SpriteClass) -> Iterator[str]:
        tallies, traits = self._tallies, sprite.traits(self._known.rules.framework)
        if sprite.speed:
            role = "is the player, and " * (sprite.parent == PLAYER)
            # What has no drive of its own drifts as a missile does.
            mover = replace(sprite, behaviour=Behaviour.MISSILE) if traits.drive is Drive.STILL else sprite
            steps = count(tallies.step.total(kind), "step")
            yield f"{role}{self._phrases.of_behaviour(mover)} ({steps} seen)"
        elif traits.exit and not traits.spawner:
            yield self._phrases.of_behaviour(sprite)
        for trait, phrase in self._phrases.of_traits(sprite):
            made = sum(tallies.makes.of(kind).get((number(child),), 0) for child in traits.brood)
            yield phrase + f" ({int(made):,} seen)" * (trait == "brood")
        if self._known.arriving >> kind & 1:
            yield f"appears with no cause in view ({count(tallies.births.total(kind), 'birth')} seen)"
        if most := tallies.most_held.total(kind):
            cap = "" if traits.cap == UNCAPPED else f", up to {traits.cap}"
            yield f"can be held{cap} (at most {most:g} seen)"

    def contacts(self, shown: bool) -> Iterator[str]:
        for each, support in self._known.support.items():
            grounds = self._grounds(each, count(support, "example") if support else None)
            if bool(grounds) == shown and (shown or self._carried.isdisjoint(each.pair)):
                yield f"{self._phrases.of_clause(each)}{f' ({grounds})' * shown}."

    def _grounds(self, rule: GivenRule, evidence: str | None) -> str:
        return ", ".join(filter(None, ("given" if self._known.given.stands(rule) else None, evidence)))

    def overturned(self) -> dict[str, str]:
        found = {}
        for rule, moment in self._known.given.overturned.items():
            if isinstance(rule, Clause):
                words = self._phrases.of_clause(rule)
            elif isinstance(rule, SpriteClass):
                deeds = [
                    self._phrases.of_behaviour(rule),
                    *(deed for _, deed in self._phrases.of_traits(rule)),
                ]
                words = f"{self._words[rule.name]} {'; it '.join(deeds)}"
            else:
                words = self._ending(rule)
            found[words] = f"contradicted {_at(moment)}"
        return found

    def _ending(self, ending: Cause) -> str:
        return f"The game is {'won' if ending.win else 'lost'} {self._phrases.of_ending(ending)}"

    def endings(self) -> Iterator[str]:
        belief, given = self._known.belief, self._known.given
        for ending in belief.theory.endings:
            seen = (
                given.ended[ending]
                if given.stands(ending)
                else belief.verdicts.support(belief.theory, ending)
            )
            grounds = self._grounds(ending, f"seen {count(seen, 'time')}" if seen else None)
            yield f"{self._ending(ending)} ({grounds or 'assumed'})."
        if not any(ending.win for ending in self._known.rules.endings):
            yield "No way to win has been found yet."

    def families(self) -> Iterator[str]:
        belief = self._known.belief
        relatives = families(belief.theory, belief.model, belief.tallies)
        acting = {name for each in self._known.support for name in each.pair if self._known.support[each]}
        found = dict.fromkeys(frozenset((name, *others)) & acting for name, others in relatives.items())
        for family in found:
            if len(family) > 1 and not any(family < other for other in found):
                yield f"Alike so far: {self._phrases.name(*sorted(family, key=number))}."

    def unsure(self) -> Iterator[str]:
        belief, phrases = self._known.belief, self._phrases
        for chance, _, instead, event in belief.doubts:
            if chance > CONFIG.likely:
                guess = phrases.of_clause(instead)
                test = f"To settle it, see what happens {phrases.of_event(event)}."
                yield f"Perhaps ({chance:.0%}): {guess[0].lower()}{guess[1:]}. {test}"
        for chance, _, ending in belief.rivals:
            outcome = "won" if ending.win else "lost"
            yield f"Perhaps ({chance:.0%}): the game is {outcome} {self._phrases.of_ending(ending)} instead."

    def untried(self) -> Iterator[str]:
        shown = {frozenset(each.pair) for each, support in self._known.support.items() if support}
        untried = (pair for pair in self._known.belief.untried if frozenset(pair) not in shown)
        for mover, pairs in groupby(untried, key=lambda pair: pair[0]):
            others = self._phrases.name(*(other for _, other in pairs), joiner="or")
            yield f"What happens when {self._words[mover]} meets {others}."

    def unexplained(self) -> Iterator[str]:
        sentences: dict[str, list[Case]] = {}
        for case in self._known.unexplained:
            what, kind, *_ = case.topic.split(" ")
            sentences.setdefault(_ERRORS[what].format(self._words.get(f"c{kind}")), []).append(case)
        for sentence, cases in sorted(sentences.items(), key=lambda item: -len(item[1])):
            yield f"{sentence} ({count(len(cases), 'example')}, {self._scene(cases[-1])})."
        belief = self._known.belief
        if endings := sum(belief.verdicts.unexplained(belief.theory).values()):
            yield f"The game ended for no known reason ({count(endings, 'time')})."

    def _scene(self, case: Case) -> str:
        near = [self._words[f"c{kind}"] for kind in re.findall(r"\d+", case.topic.partition(" by ")[2])]
        return f"the last {_at(Moment.of(case.history[-2]))}" + f", among {listed(near)}" * bool(near)
