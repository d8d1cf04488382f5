"""Learned rules with their evidence: what they teach about other games, and in plain sentences."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spritewise.learning.base import class_name
from spritewise.learning.rules.behaviours.infer import UNCAPPED
from spritewise.learning.rules.contacts.diagnosis import diagnose
from spritewise.learning.rules.contacts.scheduler import Scheduler
from spritewise.learning.rules.contacts.theory import ClassModel, Clause
from spritewise.learning.rules.endings import Cause, Endings, Meeting
from spritewise.learning.rules.evidence.cases import Case
from spritewise.learning.rules.evidence.tallies import (
    KIN,
    PLAYER,
    Tallies,
    is_shown,
    kinds_named,
    label,
    meetings,
    number,
)
from spritewise.learning.rules.output.sentences import Phrases, count, listed
from spritewise.learning.rules.priors import effects_of
from spritewise.learning.rules.roles import FIRED, origin
from spritewise.rules.model import EDGE, TIME, Rules, SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.ontology.primitives import Drive, Test
from spritewise.rules.simulator.compiled import LEVEL, TICK


class Explanation:
    def __init__(
        self,
        rules: Rules,
        tallies: Tallies,
        class_model: ClassModel,
        endings: Endings,
        causes: Sequence[Cause],
        scheduler: Scheduler,
    ) -> None:
        self.rules, self.tallies, self.endings, self.causes = rules, tallies, endings, causes
        self.roles, self._parts = class_model.roles, class_model.parts
        theory, replayer, cases = scheduler.theory, scheduler.replayer, list(scheduler.cases.costs)
        replayer.install(theory)
        costs: list[int] = []
        self.cases = len(cases)
        self.unexplained: list[Case] = []
        """The kept transitions that the rules cannot produce, each with its first error as its topic."""
        for case in cases:
            costs.append(replayer.errors(case.history))
            if costs[-1]:
                self.unexplained.append(replace(case, topic=diagnose(replayer, *case.history[-2:]).topics[0]))
        self.support: dict[Clause, int] = {}
        """For each clause, in running order, how many kept transitions are explained worse without it."""
        for each in theory.clauses:
            replayer.install(theory.without(each))
            self.support[each] = sum(
                replayer.errors(case.history) > cost for case, cost in zip(cases, costs, strict=True)
            )

    def lessons(self) -> dict[str, Any]:
        """What ``Priors`` counts. It speaks of roles only, and of no rule that was merely assumed."""
        roles, parts = self.roles, self._parts
        forms = {label(kind) for kind in kinds_named(self.tallies, PLAYER)}
        effects: dict[tuple[str, ...], list[str]] = {}
        for each, support in self.support.items():
            if support and TIME not in each.pair:
                pair = tuple(PLAYER if name in forms else name for name in each.pair)
                effects.setdefault(pair, [effect.value for effect in effects_of(each)])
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
        ("What things do", writer.classes()),
        ("What contacts do", writer.contacts(shown=True)),
        ("How it ends", writer.endings()),
        ("Assumed, with no example yet", writer.contacts(shown=False)),
        ("Untried", writer.untried()),
        ("Unexplained", writer.unexplained()),
    ):
        if body := [f"  {sentence}" for sentence in sentences]:
            lines += ["", title, *body]
    return lines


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
        self._words |= {PLAYER: "the player", EDGE: "the edge"}
        self._words |= {label(kind): "shelter" for kind in self._tallies.posited.kinds()}
        kin = [self._words[sprite.name] for sprite in explanation.rules.classes if sprite.parent == KIN]
        self._words[KIN] = listed(kin, "or")
        self._phrases = Phrases(explanation.rules.framework, self._words)

    def classes(self) -> Iterator[str]:
        still: list[str] = []
        unseen: list[str] = []
        for kind, sprite in enumerate(self._known.rules.classes):
            if self._tallies.posited.of(kind):
                if any(contact.resource == sprite.name for contact in self._known.rules.contacts):
                    yield "shelter is a stock that no frame shows: it is gained and spent within one tick."
            elif sprite.name not in self._known.roles:
                continue
            elif sprite.behaviour and (deeds := list(self._deeds(kind, sprite))):
                yield f"{self._words[sprite.name]} {'; it '.join(deeds)}."
            elif sprite.behaviour:
                (still if is_shown(self._tallies, kind) else unseen).append(self._words[sprite.name])
        if still:
            yield f"Never seen to act on their own: {', '.join(still)}."
        if unseen:
            yield f"Named in events, but in no frame: {', '.join(unseen)}."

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
            yield phrase + f" ({int(tallies.makes.total(kind)):,} seen)" * (trait == "brood")
        if arrivals := tallies.arrives.total(kind):
            yield f"appears with no cause in view ({count(arrivals, 'time')})"
        if most := tallies.most_held.total(kind):
            cap = "" if traits.cap == UNCAPPED else f", up to {traits.cap}"
            worth = f", and is worth {traits.value}" * (traits.value != 1)
            yield f"can be held{cap}{worth} (at most {most:g} seen)"

    def contacts(self, shown: bool) -> Iterator[str]:
        for each, support in self._known.support.items():
            if bool(support) == shown:
                evidence = f" ({count(support, 'example')})" if shown else ""
                yield f"{self._contact(each)}{evidence}."

    def _contact(self, each: Clause) -> str:
        results = map(self._phrases.of_contact, dict.fromkeys(each.contacts))
        first, second = map(self._phrases.name, each.pair)
        if each.pair[1] == TIME:
            return f"By the clock, {first} {', and '.join(results)}"
        return f"When {first} meets {second}, it {', then it '.join(results)}"

    def endings(self) -> Iterator[str]:
        for ending in self._known.causes:
            seen = self._known.endings.evidence(ending)
            evidence = f"seen {count(seen, 'time')}" if seen else "assumed"
            yield f"The game is {'won' if ending.win else 'lost'} {self._condition(ending)} ({evidence})."
        if not any(ending.win for ending in self._known.rules.endings):
            yield "No way to win has been found yet."

    def _condition(self, ending: Cause) -> str:
        if isinstance(ending, Meeting):
            return f"when {self._words[ending.first]} meets {self._words[ending.second]}"
        if self._known.endings.is_provisional(ending):
            return f"{self._phrases.of_ending(ending)}, once no more arrive"
        return "when the player is gone" if ending.classes == (PLAYER,) else self._phrases.of_ending(ending)

    def untried(self) -> Iterator[str]:
        known = self._known
        shown = {frozenset(each.pair) for each, support in known.support.items() if support}
        things = [name for name, role in known.roles.items() if role not in ("player", "edge")]
        things = [name for name in things if self._tallies.most.total(number(name))]
        movers = [name for name in things if known.roles[name] in (*FIRED, "block")]
        for mover in (PLAYER, *movers):
            strangers = [
                self._words[name]
                for name in things
                if name != mover
                and not meetings(self._tallies, mover, name)
                and frozenset((mover, name)) not in shown
                if known.roles[name] not in FIRED
            ]
            if strangers:
                yield f"What happens when {self._words[mover]} meets {listed(strangers, 'or')}."

    def unexplained(self) -> Iterator[str]:
        sentences: dict[str, list[Case]] = {}
        for case in self._known.unexplained:
            what, kind, *_ = case.topic.split(" ")
            sentences.setdefault(_ERRORS[what].format(self._words.get(f"c{kind}")), []).append(case)
        for sentence, cases in sorted(sentences.items(), key=lambda item: -len(item[1])):
            yield f"{sentence} ({count(len(cases), 'example')}, {self._scene(cases[-1])})."
        if endings := self._known.endings.unexplained():
            yield f"The game ended for no known reason ({count(endings, 'time')})."

    def _scene(self, case: Case) -> str:
        level, tick = case.history[-2].facts[[LEVEL, TICK]].tolist()
        near = [self._words[f"c{kind}"] for kind in re.findall(r"\d+", case.topic.partition(" by ")[2])]
        return (
            f"the last at tick {tick}"
            + f" of level {level - 1}" * bool(level)
            + f", among {listed(near)}" * bool(near)
        )
