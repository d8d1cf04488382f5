"""The Rules value: what a game's sprites do, what their contacts cause, and how it ends.

Classes refer to each other by name, and a name that no class has matches nothing (an undefined
resource counts as 0). The commonest parameters have fields, and the rest are ``options``.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, NamedTuple, Self

from spritewise.frames import Edition
from spritewise.rules.ontology import Avatar, Behaviour, Direction, Effect, Termination
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.parameters import Parameter, Value
from spritewise.rules.ontology.primitives import (
    Condition,
    Controls,
    Gait,
    Op,
    Spawner,
    Step,
    StepTable,
    Traits,
    Trigger,
)

EDGE = "EOS"
"""Stands for the edge of the screen as the second party of a contact."""
TIME = "TIME"
"""Stands for a timer as the second party of a contact."""
ANYWHERE = "ANYWHERE"
"""Stands for wherever the first party is, as the second party of a rule in primitives."""
TRIGGERS = {EDGE: Trigger.EDGE, TIME: Trigger.CLOCK, ANYWHERE: Trigger.ALWAYS}
"""The second parties that are no class."""

Options = tuple[tuple[str, Any], ...]
"""Parameters by their VGDL names, sorted."""

_SPELLINGS = {
    "score": "scoreChange",
    "take_orientation": "takeOrientation",
    "spawn_orientation": "spawnorientation",
    "min_ammo": "minAmmo",
    "ammo_cost": "ammoCost",
    "rotate_in_place": "rotateInPlace",
}
_NO_PARAMETERS = {
    "name",
    "behaviour",
    "parent",
    "first",
    "second",
    "effect",
    "kind",
    "classes",
    "table",
    "controls",
    "gait",
    "options",
}


@lru_cache
def _fields(record: Any) -> dict[str, tuple[str, Any]]:
    """By the parameters' VGDL names, the fields that hold them, with those fields' defaults."""
    return {
        _SPELLINGS.get(each.name, each.name): (each.name, each.default)
        for each in fields(record)
        if each.name not in _NO_PARAMETERS
    }


def _filed(record: Any, parameters: Mapping[str, Value]) -> dict[str, Any]:
    """The arguments that give a kind of record these parameters."""
    held = _fields(record)
    options = tuple(sorted((key, value) for key, value in parameters.items() if key not in held))
    return {"options": options, **{held[key][0]: value for key, value in parameters.items() if key in held}}


def _unfiled(record: Any, takes: Mapping[str, Parameter]) -> dict[str, Value]:
    """The parameters of a record that differ from its word's defaults, or else from its fields'."""
    return {
        key: value
        for key, (name, default) in _fields(record.__class__).items()
        if (value := getattr(record, name)) not in (None, takes[key].default if key in takes else default)
    } | dict(record.options)


@dataclass(frozen=True)
class SpriteClass:
    """One class, with everything it inherits written out. None means the behaviour's own default."""

    name: str
    behaviour: Behaviour | Avatar | None = None
    """None for a class that only groups others."""
    parent: str | None = None
    speed: float | None = None
    """Cells a step."""
    cooldown: int | None = None
    orientation: Direction | None = None
    singleton: bool | None = None
    stype: str | None = None
    """What it spawns, fires, chases or flees, or a portal's exit."""
    stype1: str | None = None
    stype2: str | None = None
    epsilon: float | None = None
    prob: float | None = None
    spreadprob: float | None = None
    total: int | None = None
    spawn_orientation: Direction | None = None
    limit: int | None = None
    """A flicker's lifetime, or the most of a resource that can be held."""
    value: int | None = None
    ammo: str | None = None
    min_ammo: int | None = None
    ammo_cost: int | None = None
    rotate_in_place: bool | None = None
    portal: bool | None = None
    invisible: bool | None = None
    img: str | None = None
    color: str | None = None
    shrinkfactor: float | None = None
    table: StepTable | None = None
    """Learned for a wanderer that no behaviour fits. VGDL has no word for it."""
    controls: Controls | None = None
    """Learned for an environment's avatar."""
    gait: Gait | None = None
    """Learned for an environment's straight mover."""
    options: Options = ()

    @classmethod
    def of(
        cls,
        name: str,
        behaviour: Behaviour | Avatar | None,
        parent: str | None,
        parameters: Mapping[str, Value],
    ) -> Self:
        return cls(name, behaviour, parent, **_filed(cls, parameters))

    def parameters(self) -> dict[str, Value]:
        """What it sets, by VGDL's names."""
        return _unfiled(self, {})

    def traits(self, edition: Edition) -> Traits:
        return _traits(self, edition)


@lru_cache(maxsize=4096)
def _traits(sprite: SpriteClass, edition: Edition) -> Traits:
    traits = sprite.behaviour.lowered(sprite.parameters(), edition) if sprite.behaviour else Traits()
    traits = traits._replace(table=(sprite.table,)) if sprite.table else traits
    traits = traits._replace(gait=(sprite.gait,)) if sprite.gait else traits
    if sprite.controls:
        traits = traits._replace(actions=sprite.controls.actions, controls=(sprite.controls,))
    return (
        traits._replace(brood=(sprite.name,))
        if traits.spawner is Spawner.SPREAD and not traits.brood
        else traits
    )


class Rule(NamedTuple):
    """A rule in primitives: what a contact is lowered to, and what the learner finds."""

    first: str
    second: str
    steps: tuple[Step, ...]
    later: tuple[Step, ...] = ()
    """What the timer does that a step sets."""
    delay: int = -1
    """The ticks until that timer, or a clock, first fires."""
    period: int = 0
    """The ticks from one firing to the next; 0 if there is only one."""
    word: Effect | None = None
    """What a shield knows it by."""

    @property
    def trigger(self) -> Trigger:
        return TRIGGERS.get(self.second, Trigger.OVERLAP)


@dataclass(frozen=True)
class Contact:
    """What happens to a sprite of ``first`` that meets one of ``second``, the edge or a timer."""

    first: str
    second: str
    effect: Effect
    score: int = 0
    stype: str | None = None
    stype_other: str | None = None
    resource: str | None = None
    value: int = 1
    limit: int = 0
    prob: float = 1.0
    take_orientation: bool = False
    options: Options = ()

    @classmethod
    def of(cls, first: str, second: str, effect: Effect, parameters: Mapping[str, Value]) -> Self:
        takes = _takes(effect, parameters)
        defaults = {key: takes[key].default for key in takes.keys() & _fields(cls)}  # type: ignore[arg-type]
        return cls(first, second, effect, **_filed(cls, {**defaults, **parameters}))  # type: ignore[dict-item]

    def parameters(self) -> dict[str, Value]:
        """What it sets, by VGDL's names."""
        return _unfiled(self, _takes(self.effect, dict(self.options)))

    @property
    def trigger(self) -> Trigger:
        return {EDGE: Trigger.EDGE, TIME: Trigger.CLOCK}.get(self.second, Trigger.OVERLAP)

    def steps(self, edition: Edition) -> tuple[Step, ...]:
        """What the rule does when it fires."""
        return _steps(self, edition)

    def delayed_steps(self, edition: Edition) -> tuple[Step, ...]:
        """What the timer does that it sets, if it sets one."""
        return _delayed_steps(self, edition)

    def lowered(self, edition: Edition) -> Rule:
        options, later = dict(self.options), self.delayed_steps(edition)
        timer = options.get("timer", -1)
        delay = timer if self.second != TIME or options.get("nextExecution", -1) != -1 else -1
        period = timer * options.get("repeating", False)
        return Rule(self.first, self.second, self.steps(edition), later, delay, period, self.effect)


def in_running_order(contacts: Iterable[Contact]) -> list[Contact]:
    """Timed rules, edge rules, pair rules. All those of one ordered pair run where that pair first appears.

    The edge rules of a class all run at the place of each one of them.
    """
    pairs: dict[tuple[str, str], list[Contact]] = {}
    for contact in (contacts := list(contacts)):
        pairs.setdefault((contact.first, contact.second), []).append(contact)
    timed = [contact for contact in contacts if contact.second == TIME]
    edge = [each for contact in contacts if contact.second == EDGE for each in pairs[contact.first, EDGE]]
    overlap = (contact for pair, rules in pairs.items() if pair[1] not in (EDGE, TIME) for contact in rules)
    return [*timed, *edge, *(each for each in overlap for _ in range(dict(each.options).get("repeat", 1)))]


def _takes(effect: Effect, parameters: Mapping[str, Value]) -> Mapping[str, Parameter]:
    later = effect.delayed(parameters)
    return {**later.spec.takes, **effect.spec.takes} if later else effect.spec.takes


@lru_cache(maxsize=20_000)
def _steps(contact: Contact, edition: Edition) -> tuple[Step, ...]:
    steps = contact.effect.steps(contact.parameters(), edition, contact.trigger is Trigger.CLOCK)
    if contact.trigger is Trigger.EDGE and not CONVENTIONS[edition].scores_at_edge:
        return tuple(step for step in steps if step.op is not Op.SCORE)
    return steps


@lru_cache(maxsize=20_000)
def _delayed_steps(contact: Contact, edition: Edition) -> tuple[Step, ...]:
    later = contact.effect.delayed(parameters := contact.parameters())
    return later.steps(parameters, edition, timed=True) if later else ()


@dataclass(frozen=True)
class Ending:
    """Ends the game on the summed count of ``classes``, or at tick ``limit``."""

    kind: Termination
    classes: tuple[str, ...] = ()
    limit: int = 0
    win: bool = False
    options: Options = ()

    @classmethod
    def of(cls, kind: Termination, parameters: Mapping[str, Value]) -> Self:
        counted = [key for key in _counting(kind) if key in parameters]
        rest = {key: value for key, value in parameters.items() if key not in counted}
        return cls(kind, tuple(str(parameters[key]) for key in counted), **_filed(cls, rest))

    def parameters(self) -> dict[str, Value]:
        """What it sets, by VGDL's names, which are too few for a counter of many classes."""
        counted = zip(_counting(self.kind), self.classes, strict=False)
        return {**dict(counted), "limit": self.limit, "win": self.win, **dict(self.options)}

    def condition(self, edition: Edition) -> Condition:
        return self.kind.lowered(self.parameters(), edition)._replace(families=self.classes)


def _counting(kind: Termination) -> list[str]:
    return [key for key, taken in kind.spec.takes.items() if taken.names_classes]


@dataclass(frozen=True)
class Rules:
    classes: tuple[SpriteClass, ...]
    """A class's index is its number in Frames: ``wall`` is 0 and ``avatar`` is 1, declared or not."""
    contacts: tuple[Contact, ...] = ()
    """In file order."""
    endings: tuple[Ending, ...] = ()
    """In file order; the first that holds decides."""
    mapping: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each level character with the classes it places, the defaults for ``w`` and ``A`` included."""
    block: int | None = None
    """A cell's side in pixels, where the game fixes it."""
    framework: Edition = Edition.Y2015
    """The edition whose meaning the words have."""
    obstacles: tuple[str, ...] = ()
    """The classes that paths go round, where they stood at the start of the level."""
    declared: tuple[str, ...] = field(default=(), compare=False)
    """The classes in their file's order, which shows in the order of play. Unset, it is their numbers'."""
    primitives: tuple[Rule, ...] = ()
    """Rules that have no word. Those of each trigger run in this order, after its contacts."""
    held: tuple[str, ...] = ()
    """Classes that sprites may hold, though no rule changes how many."""

    def lowered(self) -> list[Rule]:
        """The contacts and the primitives, in running order."""
        contacts = (each.lowered(self.framework) for each in in_running_order(self.contacts))
        return sorted(
            (*contacts, *self.primitives), key=lambda rule: (rule.second != TIME, rule.second != EDGE)
        )

    def numbers(self) -> dict[str, int]:
        return {sprite.name: number for number, sprite in enumerate(self.classes)}


@dataclass(frozen=True)
class Level:
    columns: int
    rows: int
    sprites: tuple[tuple[int, int, int], ...]
    """(class number, column, row), in the order that gives the sprites their ids."""

    def block(self, rules: Rules) -> int:
        """A cell's side in pixels."""
        return rules.block or max(2, 800 // max(self.columns, self.rows))
