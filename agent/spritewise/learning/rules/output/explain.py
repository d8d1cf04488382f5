"""Learned rules with their evidence: what they teach about other games, and in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from spritewise.learning.base import class_name
from spritewise.learning.rules.behaviours.infer import UNCAPPED
from spritewise.learning.rules.contacts.scheduler import Scheduler
from spritewise.learning.rules.contacts.theory import ClassModel, Clause
from spritewise.learning.rules.endings import Endings
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, kinds_named, label, meetings, number
from spritewise.learning.rules.priors import effects_of
from spritewise.learning.rules.roles import FIRED, origin
from spritewise.rules.model import EDGE, Contact, Ending, Rules, SpriteClass
from spritewise.rules.ontology import Avatar, Behaviour, Effect, Termination


class Explanation:
    def __init__(
        self, rules: Rules, tallies: Tallies, class_model: ClassModel, endings: Endings, scheduler: Scheduler
    ) -> None:
        self.rules, self.tallies, self.endings = rules, tallies, endings
        self.roles, self._parts = class_model.roles, class_model.parts
        theory, replayer, cases = scheduler.theory, scheduler.replayer, list(scheduler.cases.costs)
        replayer.install(theory)
        costs = [replayer.errors(case.history) for case in cases]
        self.cases = len(cases)
        self.unexplained = [case for case, cost in zip(cases, costs, strict=True) if cost]
        """The kept transitions that the rules cannot produce."""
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
            if support:
                pair = tuple(PLAYER if name in forms else name for name in each.pair)
                effects.setdefault(pair, [effect.value for effect in effects_of(each)])
        names = [name for name in roles if name not in forms and name != EDGE]
        for first, second in ((a, b) for a in names for b in names):
            if (second, first) in effects or meetings(self.tallies, first, second):
                effects.setdefault((first, second), [])
        wins = [e for e in self.rules.endings if e.win and e.kind is Termination.SPRITE_COUNTER]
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
            "won by removing": sorted({parts[name] for ending in wins for name in ending.classes}),
            "won by lasting": any(e.win and e.kind is Termination.TIMEOUT for e in self.rules.endings),
        }


_B, _E = Behaviour, Effect
_MOTIONS = {
    _B.MISSILE: "flies {way} at {pace}",
    _B.BOMBER: "flies {way} at {pace}",
    _B.RANDOM_MISSILE: "flies off in a random direction at {pace}",
    _B.RANDOM_NPC: "wanders at random at {pace}",
    _B.RANDOM_BOMBER: "veers about at random at {pace}",
    _B.CHASER: "chases {stype} at {pace}",
    _B.FLEEING: "flees from {stype} at {pace}",
    _B.RANDOM_ALT_CHASER: "mostly chases {stype1} at {pace}",
    Avatar.MOVING: "is the player, and walks four ways at {pace}",
    Avatar.ORIENTED: "is the player, and walks four ways at {pace}",
    Avatar.SHOOT: "is the player, and walks four ways at {pace}",
    Avatar.FLAK: "is the player, and slides left and right at {pace}",
    Avatar.MISSILE: "is the player, and flies {way} out of control at {pace}",
    Avatar.ONGOING: "is the player, and can steer but never stop, at {pace}",
}
_EFFECTS = {
    _E.STEP_BACK: "is blocked",
    _E.WALL_STOP: "is stopped",
    _E.KILL_SPRITE: "is destroyed",
    _E.TRANSFORM_TO: "becomes {stype}",
    _E.CHANGE_RESOURCE: "gets {value:+} {resource}",
    _E.COLLECT_RESOURCE: "is collected",
    _E.KILL_IF_HAS_LESS: "is destroyed if it has {limit} {resource} or less",
    _E.KILL_IF_HAS_MORE: "is destroyed if it has {limit} {resource} or more",
    _E.KILL_IF_OTHER_HAS_MORE: "is destroyed if {second} has {limit} {resource} or more",
    _E.SPAWN_IF_HAS_MORE: "makes {stype}",
    _E.UNDO_ALL: "is blocked, and every move of that tick is undone",
    _E.BOUNCE_FORWARD: "is pushed along",
    _E.ATTRACT_GAZE: "turns to face the same way",
    _E.REVERSE_DIRECTION: "turns back",
    _E.FLIP_DIRECTION: "picks a new direction at random",
    _E.WRAP_AROUND: "comes back on the far side",
    _E.TURN_AROUND: "drops down and turns back",
    _E.TELEPORT_TO_EXIT: "is carried to the exit",
    _E.KILL_IF_FROM_ABOVE: "is destroyed if {second} falls on it",
    _E.PULL_WITH_IT: "is carried along",
    _E.CLONE_SPRITE: "is cloned",
    _E.TRANSFORM_TO_SINGLETON: "becomes the only {stype}",
}
_ERRORS = {
    "died": "{} vanished",
    "lived": "{} survived against the rules",
    "misplaced": "{} was not where the rules put it",
    "born": "{} appeared",
    "unborn": "{} failed to appear",
    "holding": "The stock of {} changed otherwise than the rules say",
    "facing": "{} faced another way than the rules say",
    "score": "The score changed otherwise than the rules say",
}
_NAMED = ("first", "second", "stype", "stype1", "stype2", "ammo", "resource")


def describe(explanation: Explanation, names: Mapping[int, str]) -> list[str]:
    writer = _Sentences(explanation, names)
    frames = int(explanation.tallies.frames.total(0))
    lines = [f"Learned from {_count(frames, 'frame')}, with {_count(explanation.cases, 'example')} kept."]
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


def _count(amount: float, thing: str) -> str:
    return f"{amount:,g} {thing}{'' if amount == 1 else 's'}"


def _listed(parts: list[str], joiner: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {joiner} {parts[-1]}" if len(parts) > 1 else "".join(parts)


class _Sentences:
    def __init__(self, explanation: Explanation, names: Mapping[int, str]) -> None:
        self._known, self._tallies = explanation, explanation.tallies
        self._words = {label(kind): class_name(kind, names) for kind in range(len(explanation.rules.classes))}
        self._words |= {PLAYER: "the player", EDGE: "the edge"}
        self._words |= {label(kind): "shelter" for kind in self._tallies.posited.kinds()}

    def _fields(self, record: SpriteClass | Contact) -> dict[str, object]:
        return {
            key: self._words.get(value, value) if key in _NAMED else value
            for key, value in asdict(record).items()
        }

    def classes(self) -> Iterator[str]:
        still = []
        for kind, sprite in enumerate(self._known.rules.classes):
            if self._tallies.posited.of(kind):
                if any(contact.resource == sprite.name for contact in self._known.rules.contacts):
                    yield "shelter is a stock that no frame shows: it is gained and spent within one tick."
            elif sprite.behaviour and (deeds := list(self._deeds(kind, sprite))):
                yield f"{self._words[sprite.name]} {'; it '.join(deeds)}."
            elif sprite.behaviour:
                still.append(self._words[sprite.name])
        if still:
            yield f"Never seen to act on their own: {', '.join(still)}."

    def _deeds(self, kind: int, sprite: SpriteClass) -> Iterator[str]:
        fields, tallies = self._fields(sprite), self._tallies
        if sprite.speed and sprite.behaviour:
            period = "a tick" if (sprite.cooldown or 1) == 1 else f"every {sprite.cooldown} ticks"
            way = sprite.orientation.name.lower() if sprite.orientation else "straight"
            pace = f"{_count(sprite.speed, 'cell')} {period}"
            motion = _MOTIONS[sprite.behaviour].format(way=way, pace=pace, **fields)
            yield f"{motion} ({_count(tallies.step.total(kind), 'step')} seen)"
        if sprite.stype2:
            yield f"flees from {fields['stype2']}"
        if sprite.parent == PLAYER and sprite.rotate_in_place:
            yield "turns on the spot before it walks a new way"
        if sprite.parent == PLAYER and sprite.stype:
            price = f" for {sprite.ammo_cost} {fields['ammo']}" if sprite.ammo else ""
            yield f"makes {fields['stype']} on USE{price}"
        if sprite.prob:
            chance = "" if sprite.prob == 1 else f" with chance {sprite.prob:g}"
            period = "each tick" if sprite.cooldown == 1 else f"every {sprite.cooldown} ticks"
            yield f"makes {fields['stype']} {period}{chance} ({int(tallies.makes.total(kind)):,} seen)"
        if sprite.total:
            yield f"is gone once it has made {sprite.total}"
        if sprite.behaviour is _B.FLICKER:
            yield f"vanishes after about {_count((sprite.limit or 0) + 1, 'tick')}"
        if sprite.behaviour is _B.PORTAL:
            yield f"leads to {fields['stype']}"
        if most := tallies.most_held.total(kind):
            cap = "" if sprite.limit in (None, UNCAPPED) else f", up to {sprite.limit}"
            yield f"can be held{cap} (at most {most:g} seen)"

    def contacts(self, shown: bool) -> Iterator[str]:
        for each, support in self._known.support.items():
            if bool(support) == shown:
                evidence = f" ({_count(support, 'example')})" if shown else ""
                yield f"{self._contact(each)}{evidence}."

    def _contact(self, each: Clause) -> str:
        results = []
        for contact in dict.fromkeys(each.contacts):
            fields = self._fields(contact)
            result = _EFFECTS[contact.effect].format(**fields)
            if contact.effect is _E.SPAWN_IF_HAS_MORE and contact.resource:
                result += f" if it has {contact.limit} {fields['resource']} or more"
            result += f" with chance {contact.prob:g}" if contact.prob < 1 else ""
            results.append(result + (f", scoring {contact.score:+}" if contact.score else ""))
        first, second = (self._words[name] for name in each.pair)
        return f"When {first} meets {second}, it {', then it '.join(results)}"

    def endings(self) -> Iterator[str]:
        for ending in self._known.rules.endings:
            seen = self._known.endings.evidence(ending)
            evidence = f"seen {_count(seen, 'time')}" if seen else "assumed"
            yield f"The game is {'won' if ending.win else 'lost'} {self._condition(ending)} ({evidence})."
        if not any(ending.win for ending in self._known.rules.endings):
            yield "No way to win has been found yet."

    def _condition(self, ending: Ending) -> str:
        words = [self._words[name] for name in ending.classes]
        if ending.kind is Termination.TIMEOUT:
            return f"at tick {ending.limit}"
        if ending.kind is Termination.MULTI_SPRITE_COUNTER:
            return f"when there is one {' and one '.join(words)}"
        return (
            "when the player is gone"
            if ending.classes == (PLAYER,)
            else f"when no {_listed(words, 'or')} is left"
        )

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
                yield f"What happens when {self._words[mover]} meets {_listed(strangers, 'or')}."

    def unexplained(self) -> Iterator[str]:
        subjects = (case.topic.split(" ") for case in self._known.unexplained)
        sentences = Counter(
            _ERRORS.get(what, "A tick that once fitted no longer does").format(self._words.get(f"c{kind}"))
            for what, kind, *_ in subjects
        )
        for sentence, cases in sentences.most_common():
            yield f"{sentence} ({_count(cases, 'example')})."
        if endings := self._known.endings.unexplained():
            yield f"The game ended for no known reason ({_count(endings, 'time')})."
