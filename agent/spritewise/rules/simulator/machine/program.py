"""Compiles Rules into a machine's tables, so that a new rule set costs no compilation of code."""

from collections import namedtuple
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames import Category
from spritewise.rules.model import TRIGGERS, Ending, Rule, Rules, SpriteClass
from spritewise.rules.ontology import Effect
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.parameters import names
from spritewise.rules.ontology.primitives import (
    Among,
    Counter,
    Drive,
    Gait,
    How,
    Op,
    Pick,
    Scope,
    Spawner,
    Step,
    StepTable,
    Traits,
    Trigger,
)
from spritewise.rules.simulator.machine import layout
from spritewise.rules.simulator.machine.layout import NONE, OWN, CompiledRule, CompiledStep, Machine
from spritewise.rules.simulator.machine.linking import link_rules, shield_label
from spritewise.rules.simulator.machine.state import FRESH, LONGEST, UNDRAWN

_EFFECTS = {effect.value: number for number, effect in enumerate(Effect)}
_ClassRow = namedtuple("_ClassRow", layout.CLASS.names or ())  # type: ignore[misc]
_CLOCKED = (Spawner.CLOCK, Spawner.LOTTERY)


class Code(NamedTuple):
    """Rules in running order, as the machine holds them."""

    rules: bytes
    steps: bytes

    @property
    def size(self) -> int:
        """How many rules there are. A delay is one."""
        return len(self.rules) // layout.RULE.itemsize


def install(machine: Machine, codes: Iterable[Code]) -> None:
    """Give the machine these rules, in the place of those that it has. A state must be loaded afterwards."""
    rules, steps = (b"".join(part) for part in zip(Code(b"", b""), *codes, strict=True))
    for name, content in (("rules", rules), ("steps", steps)):
        room = machine[name].view(np.uint8).data
        if len(content) > len(room):
            raise SpritewiseError(
                f"The game runs more rules in a tick than the limit of {layout.MAX_RULES:,}."
            )
        room[: len(content)] = content
    link_rules(machine, len(rules) // layout.RULE.itemsize)


def compiled_rules(machine: Machine) -> Iterator[tuple[CompiledRule, tuple[CompiledStep, ...]]]:
    """The rules that a machine holds, each with its steps."""
    count = machine["n_rules"]
    for row, start in zip(machine["rules"][:count].tolist(), machine["starts"][:count].tolist(), strict=True):
        rule = CompiledRule(*row)
        yield (
            rule,
            tuple(CompiledStep(*step) for step in machine["steps"][start : start + rule.length].tolist()),
        )


def class_traits(machine: Machine) -> list[Any]:
    """The classes that a machine holds, as named tuples with the fields of ``layout.CLASS``."""
    return [_ClassRow(*row) for row in machine["classes"][: machine["n_classes"]].tolist()]


class Program:
    """Resolves the names of one Rules value to class numbers, class masks and counters."""

    def __init__(self, rules: Rules) -> None:
        if len(rules.classes) > layout.MAX_CLASSES or len(rules.endings) > layout.MAX_ENDINGS:
            raise SpritewiseError(
                f"The simulator's limits are {layout.MAX_CLASSES} classes and {layout.MAX_ENDINGS:,} endings."
            )
        self.rules, self._conventions = rules, CONVENTIONS[rules.framework]
        self.numbers: dict[str | None, int] = {kind.name: n for n, kind in enumerate(rules.classes)}
        self.traits = [sprite.traits(rules.framework) for sprite in rules.classes]
        self._lines = [self._line(sprite) for sprite in rules.classes]
        self._kin = [0] * len(rules.classes)
        for number, line in enumerate(self._lines):
            for relative in line:
                self._kin[self.numbers[relative.name]] |= 1 << number
                self._kin[number] |= 1 << self.numbers[relative.name]
        self._lowered = rules.lowered()
        self._steps = [(rule, step) for rule in self._lowered for step in rule.steps + rule.later]
        self._paced = reduce(
            or_, (self._among(step.among) for _, step in self._steps if step.op is Op.SET_SPEED), 0
        )
        self._aimed = {step.kind for _, step in self._steps if step.how & How.AGAINST}
        self._allot_counters(set(rules.held))

    def write(self, machine: Machine) -> None:
        """Fill the machine's tables. A state must be loaded afterwards."""
        rules, count = self.rules, len(self.rules.classes)
        for name, value in self._conventions._asdict().items():
            machine[name] = value
        machine["n_classes"], machine["kin"][:count] = count, self._kin
        machine["classes"][:count] = self._class_rows()
        machine["groups"] = _mask_of(sprite.behaviour is None for sprite in rules.classes)
        machine["n_resources"], machine["n_counters"] = (
            len(self.resources),
            len(self.resources) + len(self._special),
        )
        for slot, number in enumerate(self.resources):
            machine["resource_class"][slot], machine["resource_cap"][slot] = number, self.traits[number].cap
        for name in layout.SPECIAL_COUNTERS:
            machine[name] = self._special.get(name, NONE)
        machine["n_endings"] = len(rules.endings)
        machine["endings"][: len(rules.endings)] = [self._ending_row(ending) for ending in rules.endings]
        install(machine, [self.compile(self._lowered)])

    def compile(self, lowered: Iterable[Rule]) -> Code:
        """The rules must be in running order."""
        rules: list[CompiledRule] = []
        steps: list[CompiledStep] = []
        for rule in lowered:
            first, second = self.mask(rule.first), self.mask(rule.second)
            if not first or not (second or rule.second in TRIGGERS):
                continue
            word = _EFFECTS[rule.word.value] if rule.word else len(_EFFECTS)
            label = shield_label(self.numbers[rule.first], self.numbers.get(rule.second, 0), word)
            timing = rule.delay, rule.period
            rules.append(CompiledRule(rule.trigger, first, second, label, *timing, len(rule.steps)))
            if any(step.op is Op.SCHEDULE for step in rule.steps):
                rules.append(CompiledRule(Trigger.DELAY, 0, 0, NONE, *timing, len(rule.later)))
            steps += map(self.step, rule.steps + rule.later)
        return Code(np.array(rules, layout.RULE).tobytes(), np.array(steps, layout.STEP).tobytes())

    def mask(self, *families: str | None) -> int:
        """The classes that these names match in a rule or a count, ancestors and descendants included."""
        return reduce(or_, (self._kin[self.numbers[name]] for name in families if name in self.numbers), 0)

    def scenery(self) -> int:
        """The hidden classes that do nothing, and that nothing names."""
        rules = self.rules
        records: list[Any] = [*rules.classes, *rules.contacts, *rules.endings]
        named = [
            name for record in records for value in record.parameters().values() for name in names(value)
        ]
        named += (name for rule in self._lowered for name in (rule.first, rule.second))
        named += (sprite.name for sprite in rules.classes if sprite.singleton)
        idle = (
            traits.hidden and traits.drive is Drive.STILL and not (traits.spawner or traits.lifespan)
            for traits in self.traits
        )
        return _mask_of(idle) & ~self.mask(*named)

    def _line(self, sprite: SpriteClass) -> list[SpriteClass]:
        """The class, then its ancestors."""
        line = [sprite]
        while line[-1].parent in self.numbers:
            line.append(self.rules.classes[self.numbers[line[-1].parent]])
        return line

    def _exactly(self, classes: Iterable[str]) -> int:
        return sum(1 << self.numbers[name] for name in self.numbers.keys() & set(classes))

    def _among(self, among: Among) -> int:
        match among.scope:
            case Scope.EXACTLY:
                return self._exactly(among.names)
            case Scope.FAMILY:
                return self.mask(*among.names)
            case Scope.RELATIVES:
                return self.mask(*among.names) & ~self._exactly(among.names)
            case Scope.ALL_BUT:
                return (1 << len(self.traits)) - 1 & ~self._exactly(among.names)
        category = Category.RESOURCE if among.scope is Scope.RESOURCES else Category.AVATAR
        members = _mask_of(traits.category is category for traits in self.traits)
        return members & self._exactly(among.names) if among.names else members

    def _allot_counters(self, counters: set[Any]) -> None:
        counters |= {step.counter for _, step in self._steps}
        counters |= {name for traits in self.traits for name in traits.ammunition}
        collected = self.mask(*(rule.first for rule, step in self._steps if step.counter is Counter.OWN))
        self.resources = [
            number
            for number, sprite in enumerate(self.rules.classes)
            if sprite.name in counters
            or (collected >> number & 1 and self.traits[number].category is Category.RESOURCE)
        ]
        """The classes that can be held, in the order of their counters."""
        ops = {step.op for _, step in self._steps}
        needs = {
            ("health", "peak"): Counter.HEALTH in counters
            or any(traits.peak_health for traits in self.traits),
            ("pace",): ops & {Op.SET_SPEED, Op.HALT},
            ("brood",): Op.RESTOCK in ops,
            ("phase",): any(map(self._is_phased, self.traits)),
            ("quarry", "quarry_at", "goal"): any(traits.drive is Drive.STALK for traits in self.traits),
        }
        special = (name for group, needed in needs.items() if needed for name in group)
        self._special = {name: slot for slot, name in enumerate(special, len(self.resources))}
        self.slots: tuple[int | str, ...] = (*self.resources, *self._special)
        """What each of a sprite's counters holds."""
        self._counters: dict[Any, int] = {
            self.rules.classes[n].name: slot for slot, n in enumerate(self.resources)
        }
        self._counters |= {Counter.OWN: OWN, Counter.HEALTH: self._special.get("health", NONE)}

    def _is_phased(self, traits: Traits) -> bool:
        return self._conventions.phases_spawners and traits.spawner in _CLOCKED and traits.cooldown > 1

    def step(self, step: Step) -> CompiledStep:
        numbers: dict[str, Any] = {
            "kind": self.numbers.get(step.kind, NONE),
            "among": self._among(step.among),
            "counter": self._counters.get(step.counter, NONE),
            "effect": _EFFECTS.get(step.effect or "", NONE),
        }
        return CompiledStep(**(step._asdict() | numbers))

    def _ending_row(self, ending: Ending) -> tuple[int, ...]:
        condition = ending.condition(self.rules.framework)
        once = twice = thrice = 0
        for mask in map(self.mask, condition.families):
            once, twice, thrice = once | mask, twice | once & mask, thrice | twice & mask
        variety = layout.ANY_VARIETY if condition.variety is None else max(condition.variety, -1)
        return once, twice, thrice, condition.test, condition.limit, condition.verdict, variety

    def _class_rows(self) -> NDArray[np.void]:
        """A learner writes thousands of programs that differ in one class or in none, so rows are kept."""
        rules = self.rules
        tree = tuple((sprite.name, sprite.parent, sprite.singleton) for sprite in rules.classes)
        uses = self._paced, frozenset(self._aimed), tuple(self._counters.items())
        kept = _kept_rows(tree, rules.framework, rules.declared, uses)
        for key in enumerate(self.traits):
            if key not in kept:
                kept[key] = np.array(self._class_row(key[0]), layout.CLASS).tobytes()
        return np.frombuffer(b"".join(map(kept.__getitem__, enumerate(self.traits))), layout.CLASS)

    def _step_table(self, traits: Traits) -> dict[str, int]:
        obstacles, steps = next(iter(traits.table), StepTable())
        rows = (sum(way << 3 * at for at, way in enumerate((*row, 1))) for row in steps)
        return dict(zip(layout.STEP_ROWS, rows, strict=False), hemmed_by=self._exactly(obstacles))

    def _controls(self, traits: Traits) -> dict[str, int]:
        further = (control for each in traits.controls for control in each.further)
        packed = sum(control << 4 * at for at, control in enumerate(further))
        return dict(zip(layout.CONTROL_WORDS, divmod(packed, 16**layout.CONTROLS_A_WORD)[::-1], strict=True))

    def _class_row(self, number: int) -> tuple[Any, ...]:
        traits, line, name = self.traits[number], self._lines[number], self.rules.classes[number].name
        children, quarries = (
            [self.numbers[n] for n in listed if n in self.numbers] for listed in (traits.brood, traits.quarry)
        )
        ammos = [self._counters[n] for n in traits.ammunition if n in self._counters]
        player = traits.drive >= Drive.WALK
        driven = number < 2 or all(sprite.parent != name for sprite in self.rules.classes)
        moves = (traits.oriented or name in self._aimed) and (traits.speed or self._paced >> number & 1)
        drifts = not traits.static and (traits.drive >= Drive.FLY if player else bool(moves))
        values = traits._asdict() | {
            "drive": Drive.STRAIGHT if drifts and traits.drive is Drive.STILL else traits.drive,
            "cooldown": min(max(traits.cooldown, 1), LONGEST),
            **{key: min(getattr(traits, key), LONGEST) for key in ("cons", "total", "lifespan")},
            **_listed("children", children) | _listed("ammos", ammos) | _listed("quarries", quarries),
            "child": next(iter(children), NONE),
            "ammo": next(iter(ammos), NONE),
            "offspring": self._exactly(traits.brood),
            "targets": self._exactly(traits.quarry) if traits.pick is Pick.OWN else self.mask(*traits.quarry),
            "feared": self.numbers.get(next(iter(traits.threat), None), NONE),
            "exit_kind": self.numbers.get(next(iter(traits.exit), None), NONE),
            "family": self.mask(*(relative.name for relative in line if relative.singleton)),
            "resource": self._counters.get(name, NONE),
            "rank": self.rules.declared.index(name) if name in self.rules.declared else number,
            "once": traits.cooldown > 0,
            "drifts": drifts,
            "driven": driven,
            **self._step_table(traits) | self._controls(traits),
            **next(iter(traits.gait), Gait())._asdict(),
            "first_flags": FRESH * (not traits.gait and (drifts or self._is_phased(traits)))
            | UNDRAWN * traits.drawn,
        }
        return tuple(values.get(field, 0) for field in layout.CLASS.names or ())


@lru_cache(maxsize=16)
def _kept_rows(*_context: object) -> dict[tuple[int, Traits], bytes]:
    """By a class's number and traits, among programs that agree in all else that its row depends on."""
    return {}


def _mask_of(members: Iterable[object]) -> int:
    return sum(bool(member) << number for number, member in enumerate(members))


def _listed(field: str, numbers: list[int]) -> dict[str, int]:
    return {field: sum(number << 6 * at for at, number in enumerate(numbers)), f"n_{field}": len(numbers)}
