"""The parts of a Rules value in words, each from its spec's sentence."""

import re
from collections.abc import Iterator, Mapping

from spritewise.frames import Edition
from spritewise.rules.model import EDGE, TIME, Contact, Ending, SpriteClass
from spritewise.rules.ontology.effects import TIMING
from spritewise.rules.ontology.parameters import Value, names, spell
from spritewise.rules.ontology.primitives import UNBOUNDED, Drive, Spawner, Test
from spritewise.rules.ontology.spec import Word

_OPTIONAL = re.compile(r"\[(\w+):([^]]*)\]")


def count(amount: float, thing: str) -> str:
    return f"{amount:,g} {thing}{'' if amount == 1 else 's'}"


def listed(parts: list[str], joiner: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {joiner} {parts[-1]}" if len(parts) > 1 else "".join(parts)


class Phrases:
    """``words`` are what to call the classes. One that has none goes by its name."""

    def __init__(self, edition: Edition, words: Mapping[str, str] = {}) -> None:
        self._edition, self._words = edition, {EDGE: "the edge", TIME: "a timer", **words}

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

    def of_contact(self, contact: Contact) -> str:
        """What happens to the first sprite. An option that the sentence lacks is given as in VGDL."""
        sentence, parameters = contact.effect.spec.sentence, contact.parameters()
        if later := contact.effect.delayed(parameters):
            own = {key: value for key, value in parameters.items() if key in later.spec.takes}
            rest = {key: value for key, value in parameters.items() if key not in (*own, "ftype", "timer")}
            deed = self.of_contact(Contact.of(contact.first, contact.second, later, own | rest))
            return self._filled(contact.effect, parameters, ftype=deed)
        clock = TIMING if contact.second == TIME and parameters.get("repeating") else {}
        others = [
            f"{key}={self.name(*names(value)) if isinstance(value, str) else spell(value)}"
            for key, value in parameters.items()
            if key not in ("scoreChange", "prob", *clock) and not re.search(rf"[{{[]{key}[}}:]", sentence)
        ]
        return (
            self._filled(contact.effect, parameters, second=self.name(contact.second))
            + f" with chance {contact.prob:g}" * (contact.prob < 1)
            + (f" every {count(parameters['timer'], 'tick')}" if clock else "")  # type: ignore[arg-type]
            + f" ({', '.join(others)})" * bool(others)
            + f", scoring {contact.score:+}" * bool(contact.score)
        )

    def of_ending(self, ending: Ending) -> str:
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
        if traits.drive is Drive.TURN and traits.turns_first:
            yield "turns_first", "turns on the spot before it walks a new way"
        if traits.health:
            yield "health", f"starts with {traits.health} health"
        if traits.brood and traits.spawner is Spawner.USE:
            price = f" for {traits.ammo_cost} {self.name(*traits.ammunition)}" * bool(traits.ammunition)
            yield "ammunition", f"makes {self.name(*traits.brood)} on USE{price}"
        if traits.brood and traits.spawner is Spawner.CLOCK:
            period = "each tick" if traits.cooldown == 1 else f"every {traits.cooldown} ticks"
            chance = f" with chance {traits.prob:g}" * (traits.prob < 1)
            yield "brood", f"makes {self.name(*traits.brood)} {period}{chance}"
        if traits.spawner is Spawner.SPREAD:
            chance = f" with chance {traits.prob:g}" * (traits.prob < 1)
            yield "spreading", f"spreads {self.name(*traits.brood)} to each side{chance}"
        if traits.total:
            yield "total", f"is gone once it has made {traits.total}"
        if traits.lifespan:
            yield "lifespan", f"vanishes after about {count(traits.lifespan - 1, 'tick')}"
