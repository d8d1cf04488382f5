"""Turns Rules into a machine's tables, so that a new rule set costs no compilation."""

from collections.abc import Iterable
from typing import Any, TypeVar

from spritewise.errors import SpritewiseError
from spritewise.frames import Category
from spritewise.rules.model import (
    EDGE,
    Behaviour,
    Contact,
    Direction,
    Effect,
    Ending,
    Rules,
    SpriteClass,
    Termination,
)
from spritewise.rules.simulator import layout
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.layout import NONE, NOWHERE, RIGHT, Machine

_B = Behaviour
_T = TypeVar("_T")

# Each behaviour's drive, default speed and category.
_TRAITS = {
    None: (layout.STILL, 0, Category.MOVABLE),
    _B.IMMOVABLE: (layout.STILL, 0, Category.STATIC),
    _B.DOOR: (layout.STILL, 0, Category.PORTAL),
    _B.PASSIVE: (layout.STILL, 0, Category.MOVABLE),
    _B.RESOURCE: (layout.STILL, 0, Category.RESOURCE),
    _B.PORTAL: (layout.STILL, 0, Category.PORTAL),
    _B.MISSILE: (layout.STRAIGHT, 1, Category.MOVABLE),
    _B.RANDOM_MISSILE: (layout.STRAIGHT, 1, Category.MOVABLE),
    _B.FLICKER: (layout.STILL, 0, Category.MOVABLE),
    _B.ORIENTED_FLICKER: (layout.STRAIGHT, 0, Category.MOVABLE),
    _B.SPREADER: (layout.STILL, 0, Category.MOVABLE),
    _B.SPAWN_POINT: (layout.STILL, 0, Category.STATIC),
    _B.BOMBER: (layout.STRAIGHT, 0, Category.NPC),
    _B.RANDOM_BOMBER: (layout.VEER, 1, Category.NPC),
    _B.RANDOM_NPC: (layout.WANDER, 1, Category.NPC),
    _B.CHASER: (layout.CHASE, 1, Category.NPC),
    _B.FLEEING: (layout.FLEE, 1, Category.NPC),
    _B.RANDOM_ALT_CHASER: (layout.CHASE_OR_FLEE, 1, Category.NPC),
    _B.MOVING_AVATAR: (layout.WALK, 1, Category.AVATAR),
    _B.ORIENTED_AVATAR: (layout.TURN, 1, Category.AVATAR),
    _B.SHOOT_AVATAR: (layout.TURN, 1, Category.AVATAR),
    _B.FLAK_AVATAR: (layout.SLIDE, 1, Category.AVATAR),
    _B.MISSILE_AVATAR: (layout.FLY, 1, Category.AVATAR),
    _B.ONGOING_AVATAR: (layout.CRUISE, 1, Category.AVATAR),
}
_FLICKERS = (_B.FLICKER, _B.ORIENTED_FLICKER, _B.SPREADER)
_BOMBERS = (_B.BOMBER, _B.RANDOM_BOMBER)
_MAKERS = (*_BOMBERS, _B.SPAWN_POINT, _B.SPREADER, _B.SHOOT_AVATAR, _B.FLAK_AVATAR)
_EFFECTS = {effect: code for code, effect in enumerate(Effect)}
_TESTS = {kind: code for code, kind in enumerate(Termination)}
_LONGEST = 4095  # No game lasts this many ticks, so longer timers need no more bits in a snapshot.


def _or(value: _T | None, default: _T) -> _T:
    return default if value is None else value


def _facing(direction: Direction | None, default: int = NOWHERE) -> int:
    return default if direction is None else direction.value


def in_running_order(contacts: Iterable[Contact]) -> list[Contact]:
    """Edge rules first; all the rules for one ordered pair run where that pair first appears."""
    pairs: dict[tuple[str, str], list[Contact]] = {}
    for contact in contacts:
        pairs.setdefault((contact.first, contact.second), []).append(contact)
    return [contact for pair in sorted(pairs, key=lambda pair: pair[1] != EDGE) for contact in pairs[pair]]


class Tables:
    """Resolves the names of one Rules value to class numbers, class masks and resource slots."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.numbers: dict[str | None, int] = {kind.name: n for n, kind in enumerate(rules.classes)}
        held = {contact.resource for contact in rules.contacts} | {sprite.ammo for sprite in rules.classes}
        collected = {c.first for c in rules.contacts if c.effect is Effect.COLLECT_RESOURCE}
        self._lines = [self._line(sprite) for sprite in rules.classes]
        self.masks: dict[str | None, int] = {sprite.name: 0 for sprite in rules.classes}
        for number, line in enumerate(self._lines):
            for relative in line:
                self.masks[relative.name] |= 1 << number
                self.masks[line[0].name] |= 1 << self.numbers[relative.name]
        self.resources = [
            sprite
            for sprite, line in zip(rules.classes, self._lines, strict=True)
            if sprite.name in held or any(relative.name in collected for relative in line)
        ]
        self.slots: dict[str | None, int] = {sprite.name: i for i, sprite in enumerate(self.resources)}
        for what, count, most in (
            ("classes", len(rules.classes), layout.MAX_CLASSES),
            ("resources", len(self.resources), layout.MAX_RESOURCES),
            ("interactions", len(rules.contacts), layout.MAX_RULES),
            ("terminations", len(rules.endings), layout.MAX_ENDINGS),
        ):
            if count > most:
                raise SpritewiseError(f"The game has {count} {what}; the simulator takes at most {most}.")

    def write(self, machine: Machine) -> None:
        """Fill the machine's tables. A state must be loaded afterwards."""
        rules = self.rules
        machine["n_classes"] = len(rules.classes)
        machine["classes"][: len(rules.classes)] = [self._class_row(line) for line in self._lines]
        machine["n_resources"] = len(self.resources)
        for slot, sprite in enumerate(self.resources):
            machine["resource_class"][slot] = self.numbers[sprite.name]
            machine["resource_cap"][slot] = _or(sprite.limit, 2)
        machine["n_endings"] = len(rules.endings)
        machine["endings"][: len(rules.endings)] = [self._ending_row(ending) for ending in rules.endings]
        for number, ending in enumerate(rules.endings):
            machine["counted_twice"][number] = self._mask(ending.classes[:1]) & self._mask(ending.classes[1:])
        rows = [self.rule_row(contact) for contact in in_running_order(rules.contacts)]
        machine["rules"][: len(rows)] = rows
        link_rules(machine, len(rows))

    def rule_row(self, contact: Contact) -> tuple[Any, ...]:
        """One row of dtype RULE."""
        first = self.masks.get(contact.first, 0)
        second = self.masks.get(contact.second, 0)
        return (
            first if second or contact.second == EDGE else 0,
            second,
            contact.prob,
            _EFFECTS[contact.effect],
            contact.score,
            self.numbers.get(contact.stype, NONE),
            self.numbers.get(contact.stype_other, NONE),
            self.slots.get(contact.resource, NONE),
            contact.value,
            contact.limit,
            contact.take_orientation,
        )

    def _line(self, sprite: SpriteClass) -> list[SpriteClass]:
        """The class, then its ancestors."""
        line = [sprite]
        while line[-1].parent in self.numbers:
            line.append(self.rules.classes[self.numbers[line[-1].parent]])
        return line

    def _mask(self, names: Iterable[str | None]) -> int:
        mask = 0
        for name in names:
            mask |= self.masks.get(name, 0)
        return mask

    def _ending_row(self, ending: Ending) -> tuple[int, ...]:
        return self._mask(ending.classes), _TESTS[ending.kind], ending.limit, int(ending.win)

    def _class_row(self, line: list[SpriteClass]) -> tuple[Any, ...]:
        sprite, behaviour = line[0], line[0].behaviour
        drive, speed, category = _TRAITS[behaviour]
        if sprite.portal and category > Category.PORTAL:
            category = Category.PORTAL
        steers = drive in (layout.TURN, layout.FLY, layout.CRUISE)
        facing = _facing(sprite.orientation, RIGHT if steers or behaviour in _BOMBERS else NOWHERE)
        spreads = behaviour is _B.SPREADER
        child = _or(sprite.stype, sprite.name) if spreads else sprite.stype
        values = {
            "speed": _or(sprite.speed, speed),
            "prob": _or(sprite.spreadprob if spreads else sprite.prob, 1.0),
            "epsilon": _or(sprite.epsilon, 0.0),
            "targets": self._mask([sprite.stype1 if drive == layout.CHASE_OR_FLEE else sprite.stype]),
            "threats": self._mask([sprite.stype2]),
            "family": self._mask(relative.name for relative in line if relative.singleton),
            "drive": drive,
            "category": category,
            "cooldown": min(max(_or(sprite.cooldown, 1), 1), _LONGEST),
            "facing": facing,
            "oriented": facing != NOWHERE or drive == layout.STRAIGHT,
            "drawn": behaviour is _B.RANDOM_MISSILE and facing == NOWHERE,
            "turns_first": _or(sprite.rotate_in_place, drive == layout.TURN),
            "lifetime": min(max(_or(sprite.limit, 1), 0), _LONGEST) if behaviour in _FLICKERS else NONE,
            "spreads": spreads,
            "child": self.numbers.get(child, NONE) if behaviour in _MAKERS else NONE,
            "child_facing": _facing(sprite.spawn_orientation),
            "total": min(max(_or(sprite.total, 0), 0), _LONGEST),
            "ammo": self.slots.get(sprite.ammo, NONE),
            "min_ammo": _or(sprite.min_ammo, 0),
            "ammo_cost": _or(sprite.ammo_cost, 1),
            "resource": self.slots.get(sprite.name, NONE),
            "value": _or(sprite.value, 1),
            "inert": drive == layout.STILL and behaviour not in _FLICKERS + _MAKERS,
        }
        return tuple(values[name] for name in layout.CLASS.names or ())


@entry
def link_rules(m: Machine, n_rules: int) -> None:
    """Derive who meets whom from the first ``n_rules`` rows of ``m.rules``, edge rules first."""
    m.n_rules = n_rules
    m.n_edge_rules = 0
    m.avatar_classes = 0
    for kind in range(m.n_classes):
        m.affected_by[kind] = m.meets[kind] = 0
        if m.classes[kind].drive >= layout.WALK:
            m.avatar_classes |= 1 << kind
    for r in range(n_rules):
        rule = m.rules[r]
        if rule.first and not rule.second:
            m.n_edge_rules = r + 1
        for kind in range(m.n_classes):
            if rule.first >> kind & 1:
                m.affected_by[kind] |= rule.second
                m.meets[kind] |= rule.second
            if rule.second >> kind & 1:
                m.meets[kind] |= rule.first
