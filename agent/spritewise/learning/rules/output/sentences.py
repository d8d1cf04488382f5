"""Learned rules in words, from their primitives or their specs' sentences."""

import re
from collections.abc import Iterator, Mapping

from spritewise.frames import Action, Edition
from spritewise.frames.frame import ACTION_NAMES, MOST_ACTIONS, actions_of
from spritewise.learning.base import class_name
from spritewise.learning.rules.evidence.tallies import label
from spritewise.learning.rules.output.lifting import spellings
from spritewise.learning.rules.theory.clauses import MOTIONS, Clause, clause, is_far, is_recall
from spritewise.learning.rules.theory.endings import DEATH, Cause, Meeting, counts_sources, in_view
from spritewise.rules.model import ANYWHERE, EDGE, TIME, SpriteClass
from spritewise.rules.ontology import Direction
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.parameters import Value, names
from spritewise.rules.ontology.primitives import (
    ANY_DIRECTION,
    UNBOUNDED,
    Control,
    Counter,
    Drive,
    How,
    Op,
    Spawner,
    Step,
    Test,
    Who,
)
from spritewise.rules.ontology.spec import Word

_SIDES = ("", "above", "to the left", "below", "to the right")
_GLANCES: dict[int, str] = {
    How.IN_X: "bounces, swapping left and right",
    How.IN_Y: "bounces, swapping up and down",
    How.OUTWARD: "bounces",
}
_OPTIONAL = re.compile(r"\[(\w+):([^]]*)\]")


def action_words(names: Mapping[int, str]) -> dict[str, str]:
    """What ``Phrases`` is to call the further actions."""
    return {label(key): class_name(key, names) for key in range(ACTION_NAMES, ACTION_NAMES + MOST_ACTIONS)}


def count(amount: float, thing: str) -> str:
    return f"{amount:,g} {thing}{'' if amount == 1 else 's'}"


def listed(parts: list[str], joiner: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {joiner} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def _control(control: Control) -> str:
    words = control.name.lower()
    return words.replace("turn_", "turns ") if "turn" in words else f"steps {words.replace('_', ' and ')}"


class Phrases:
    """``words`` are what to call the classes. One that has none goes by its name."""

    def __init__(self, edition: Edition, words: Mapping[str, str] = {}) -> None:
        self._edition, self._words = edition, {EDGE: "the edge", TIME: "a timer", **action_words({}), **words}

    def name(self, *classes: str, joiner: str = "and") -> str:
        return listed([self._words.get(name, name) for name in classes], joiner)

    def _filled(self, word: Word, parameters: Mapping[str, Value], **more: str) -> str:
        spec = word.spec
        values = {
            key: self.name(*names(value)) or "of nothing" if spec.takes[key].names_classes else value
            for key, value in vars(spec.given(parameters, self._edition)).items()
            if key in spec.takes
        }
        unusual = {
            key for key in values if parameters.get(key, spec.takes[key].default) != spec.takes[key].default
        }
        return _OPTIONAL.sub(lambda part: part[2] * (part[1] in unusual), spec.sentence).format(
            **values | more
        )

    def of_clause(self, each: Clause) -> str:
        first, second = map(self.name, each.pair)
        subject = first if each.second in (TIME, ANYWHERE) else "it"
        if each.second == TIME:
            start = f", from tick {each.delay}" * (each.delay not in (0, each.period))
            beat = count(each.period, "tick") if each.period > 1 else "tick"
            trigger = f"Every {beat}{start}" if each.period else f"At tick {each.delay}"
        elif each.reach:
            trigger, subject = f"When {self._reach(each, each.reach)}", first
        elif each.second == ANYWHERE:
            trigger = f"After {count(each.period, 'tick')} of its life" if each.period else "At any time"
        elif each.period:
            trigger = f"When {first} has met {second} {each.period} times"
        else:
            trigger = f"{count(each.delay, 'tick')} after" if each.delay else "When"
            trigger += f" {first} meets {second}"
        return f"{trigger}, {self._result(each, subject)}"

    def of_event(self, each: Clause) -> str:
        """A meeting, with its guards."""
        if each.reach:
            return f"when {self._reach(each, each.reach)} {self._guards(each, self.name(each.first))}".strip()
        return (
            f"when {self.name(each.first)} meets {self.name(each.second)} {self._guards(each, 'it')}".strip()
        )

    def _action(self, number: int) -> str:
        return self.name(label(ACTION_NAMES + number)) if number > Action.USE else Action(number).name

    def _reach(self, each: Clause, guard: Step) -> str:
        ahead = "an empty cell" if each.second == ANYWHERE else self.name(each.pair[1 - guard.who])
        return f"{self.name(each.pair[guard.who])} faces {ahead} and the action is {self._action(guard.low)}"

    def _guards(self, each: Clause, first: str) -> str:
        return listed([self._guard(each, guard, first) for guard in each.guards if guard != each.reach])

    def _result(self, each: Clause, first: str) -> str:
        deeds: dict[str, list[str]] = {}
        for step in each.effects:
            if step.op not in MOTIONS and step.op is not Op.SCORE:
                names = self.name(*each.subjects(step))
                subject = (
                    first
                    if step.who is Who.FIRST
                    else "every " * (step.who is Who.EVERY and not names.startswith("the ")) + names
                )
                deeds.setdefault(subject, []).append(self._deed(each, step))
        if each.moves:
            is_all = any(is_far(step) and step.op in MOTIONS for step in each.effects)
            movers = f"every {self.name(each.first)}" if is_all else first
            deeds.setdefault(movers, []).append(self._manoeuvre(each))
        parts = [
            f"{subject} {listed(phrases)}"
            for subject, phrases in sorted(deeds.items(), key=lambda item: item[0] != first)
        ]
        guards, score = self._guards(each, first), each.score / CONVENTIONS[self._edition].points
        text = f"{', and '.join(parts) or f'the score changes by {score:+g}'} {guards}".rstrip()
        return f"{text}, scoring {score:+g}" if parts and score else text

    def _deed(self, each: Clause, step: Step) -> str:
        kind, second = (
            self.name(*([step.kind] if step.kind else step.among.names), joiner="or"),
            self.name(each.second),
        )
        if step.op is Op.ADD and step.counter is Counter.HEALTH:
            return (
                f"gains {step.amount:g} health"
                if step.amount > 0
                else f"loses {-step.amount:g} health, and dies at 0"
            )
        facings = {
            How.KEEP_FACING: ", facing as it did",
            How.ALONG: f", facing as {second} does",
            How.AGAINST: f", facing {second}",
        }
        beside = (
            f" one cell {_SIDES[step.facing]}"
            if step.facing
            else " where it came from" * bool(step.how & How.BEHIND) + " ahead" * bool(step.how & How.AHEAD)
        )
        speeds = (
            f"changes speed by {step.amount:+g}"
            if step.how & How.RELATIVE
            else f"gets a speed of {step.amount:g}"
        )
        return {
            Op.REMOVE: "is destroyed",
            Op.BECOME: f"becomes {kind}"
            + " at random" * (not step.kind)
            + "".join(text for how, text in facings.items() if step.how & how),
            Op.CREATE: f"makes {kind}{beside}" + f" with chance {step.prob:g}" * (step.prob < 1),
            Op.ADD: f"gets {step.amount:+g} {self.name(str(step.counter))}",
            Op.SET_SPEED: speeds,
            Op.RESTOCK: f"makes {kind} from then on",
            Op.FORFEIT: "loses the whole score",
        }[step.op]

    def _manoeuvre(self, each: Clause) -> str:
        """In the words of the effect that makes it, or of those that make its parts."""
        steps = [step for step in each.effects if step.op in MOTIONS]
        if steps[0].op is Op.TELEPORT and steps[0].kind:
            return f"is sent to {self.name(steps[0].kind)}"
        if steps[-1].how >= How.IN_X:
            return _GLANCES.get(steps[0].how, "bounces straight back")
        if [step.op for step in steps] == [Op.GO_BACK, Op.STEP, Op.TURN_BACK]:
            return f"steps {Direction(steps[1].facing).name.lower()} and turns back"
        wholes = [
            spellings(clause("a", "b", part), self._edition) for part in (steps, *([step] for step in steps))
        ]
        found = wholes[0][:1] or [contact for part in wholes[1:] for contact in part[:1]]
        return (
            listed(
                [
                    self._filled(each_word.effect, each_word.parameters(), second=self.name(each.second))
                    for each_word in found
                ]
            )
            or "is moved"
        )

    def _guard(self, each: Clause, guard: Step, first: str) -> str:
        subject, second = first if guard.who is Who.FIRST else self.name(each.second), self.name(each.second)
        low, high, names = max(guard.low, 0), guard.high, self.name(*guard.among.names, joiner="or")
        amount = (
            f"{low} or more"
            if high == UNBOUNDED
            else "no"
            if high == 0
            else f"{high} or less"
            if not low
            else f"{low} to {high}"
        )
        thing = "health" if guard.counter is Counter.HEALTH else self.name(str(guard.counter))
        number, _, bound = amount.partition(" or ")
        there = (
            f"no {names} is left"
            if high == 0
            else f"there is any {names}"
            if amount == "1 or more"
            else f"there are {amount} of {names}"
        )
        if is_recall(guard):
            often = "" if amount in ("no", "1 or more") else f" {number} times" + f" or {bound}" * bool(bound)
            avatar, *resets = map(self.name, guard.among.names)
            since = "".join(f" since it last met {name}" for name in resets)
            return f"if {avatar} has {'not yet ' * (amount == 'no')}met {thing}{often}{since}"
        keys = listed([self._action(action) for action in range(low, min(high + 1, MOST_ACTIONS))], "or")
        return ("unless " if guard.how & How.NOT else "if ") + {
            Op.HOLDS: f"{subject} has {number} {thing}" + f" or {bound}" * bool(bound),
            Op.HAS_ROOM: f"{subject} has room for more {thing}",
            Op.COUNTS: there,
            Op.VARIES: f"there are {amount} kinds of {names}",
            Op.TOUCHES: f"{subject} is on {names}",
            Op.PRESSED: f"the action is {keys}",
            Op.LUCKY: f"a chance of {guard.prob:g} comes up",
            Op.MOVED: f"{subject} has moved",
            Op.HEAD_ON: "they meet head on",
            Op.FALLEN_ON: f"{second} falls on it",
        }[guard.op]

    def of_ending(self, ending: Cause) -> str:
        if isinstance(ending, Meeting):
            return f"when {self.name(ending.first)} meets {self.name(ending.second)}"
        if counts_sources(ending):
            return f"{self.of_ending(in_view(ending))}, once no more arrive"
        if ending == DEATH:
            return "when the player is gone"
        test, limit, words = ending.condition(self._edition).test, ending.limit, self.name(*ending.classes)
        each = test is Test.EXACTLY and limit == len(ending.classes)
        return self._filled(
            ending.kind,
            ending.parameters(),
            classes=words,
            at_most=f"at most {limit} of {words} are"
            if limit
            else f"no {self.name(*ending.classes, joiner='or')} is",
            exactly=f"is one {self.name(*ending.classes, joiner='and one')}"
            if each
            else f"are {limit} of {words}",
        )

    def of_behaviour(self, sprite: SpriteClass) -> str:
        assert sprite.behaviour is not None
        traits = sprite.traits(self._edition)
        period = "a tick" if traits.cooldown <= 1 else f"every {traits.cooldown} ticks"
        way = sprite.orientation.name.lower() if sprite.orientation else "straight"
        pace = f"{count(traits.speed, 'cell')} {period}"
        if sprite.gait and sprite.gait.own_pace:
            pace = f"a pace of its own, most often {pace}"
        if sprite.gait and sprite.gait.diagonal:
            return f"flies diagonally at {pace}"
        if sprite.controls:
            steps = [f"steps {each.name.lower()}" for each in actions_of(traits.actions) if any(each.step)]
            further = enumerate(sprite.controls.further, Action.USE + 1)
            steps += (f"{_control(each)} on {self._action(action)}" for action, each in further if each)
            return listed(steps) or "has yet to move"
        if sprite.table:
            return f"moves at {pace}, by a table of its last step and the sides that are open"
        return self._filled(sprite.behaviour, sprite.parameters(), way=way, pace=pace)

    def of_traits(self, sprite: SpriteClass) -> Iterator[tuple[str, str]]:
        """What a class does besides its main behaviour, each with the trait that it tells of."""
        traits = sprite.traits(self._edition)
        if traits.reach < UNBOUNDED:
            yield "reach", f"does so only within {traits.reach} pixels, and otherwise roams"
        if traits.cons and traits.quarry and not traits.in_sight:
            yield "cons", "may stand still when it has nowhere to go"
        elif traits.cons:
            yield "cons", f"keeps each direction for {traits.cons + 1} ticks"
        if traits.threat:
            yield "threat", f"flees from {self.name(*traits.threat)}"
        if traits.drive is Drive.TURN and traits.turns_first and traits.actions & ANY_DIRECTION:
            yield "turns_first", "turns on the spot before it walks a new way"
        if traits.health:
            yield "health", f"starts with {traits.health} health"
        if traits.brood and traits.spawner is Spawner.USE:
            price = f" for {traits.ammo_cost} {self.name(*traits.ammunition)}" * bool(traits.ammunition)
            yield "ammunition", f"makes {self.name(*traits.brood)} on USE{price}"
        if traits.brood and traits.spawner in (Spawner.CLOCK, Spawner.LOTTERY):
            period = "each tick" if traits.cooldown == 1 else f"every {traits.cooldown} ticks"
            chance = f" with chance {traits.prob:g}" * (traits.prob < 1)
            is_drawn = traits.spawner is Spawner.LOTTERY
            brood = (
                f"{self.name(*traits.brood, joiner='or')} at random" if is_drawn else self.name(*traits.brood)
            )
            once = traits.total == 1 and traits.prob == 1
            yield (
                "brood",
                f"becomes {brood} after at most {count(traits.cooldown, 'tick')}"
                if once
                else f"makes {brood} {period}{chance}",
            )
        if traits.spawner is Spawner.SPREAD:
            chance = f" with chance {traits.prob:g}" * (traits.prob < 1)
            yield "spreading", f"spreads {self.name(*traits.brood)} to each side{chance}"
        if traits.total > 1 or (traits.total and traits.prob < 1):
            yield "total", f"is gone once it has made {traits.total}"
        if traits.lifespan:
            yield "lifespan", f"vanishes after about {count(traits.lifespan - 1, 'tick')}"
