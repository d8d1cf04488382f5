"""Reads a machine's rule tables for what blocks, what kills, and which meetings change what."""

from collections import namedtuple
from collections.abc import Iterator
from functools import reduce
from math import lcm
from operator import or_
from typing import Any

from spritewise.frames.frame import LAST_TICK
from spritewise.planning.heuristic.tables import SCORE, Guide
from spritewise.rules.simulator import layout
from spritewise.rules.simulator.layout import NONE, STILL, Machine


def _row_type(name: str, fields: tuple[str, ...] | None) -> Any:
    return namedtuple(name, fields or ())


_Rule = _row_type("_Rule", layout.RULE.names)
_Traits = _row_type("_Traits", layout.CLASS.names)

_STOPS = (layout.STEP_BACK, layout.WALL_STOP, layout.UNDO_ALL)
_TRANSFORMS = (layout.TRANSFORM_TO, layout.TRANSFORM_TO_SINGLETON)
_KILLS_IF = (layout.KILL_IF_HAS_LESS, layout.KILL_IF_HAS_MORE, layout.KILL_IF_OTHER_HAS_MORE)
_REMOVALS = (layout.KILL_SPRITE, *_KILLS_IF, *_TRANSFORMS)
_PLENTY = 1 << 30
_LONGEST_PERIOD = 600


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def _bit(number: int) -> int:
    return 0 if number == NONE else 1 << number


def _made_by(rule: Any) -> int:
    return _bit(rule.kind) if rule.effect in (*_TRANSFORMS, layout.SPAWN_IF_HAS_MORE) else 0


class Analysis:
    """What the rules mean for a level in which the classes of ``present`` are seen."""

    def __init__(self, machine: Machine, present: int) -> None:
        self._traits = [_Traits(*row) for row in machine["classes"][: machine["n_classes"]].tolist()]
        self._endings = machine["endings"][: machine["n_endings"]].tolist()
        self._caps = machine["resource_cap"].tolist()
        rules = [_Rule(*row) for row in machine["rules"][: machine["n_rules"]].tolist()]
        self.possible = possible = self._closure(rules, present)
        """The classes that are there or could come to be."""
        self._rules = [
            rule._replace(first=rule.first & possible, second=rule.second & possible)
            for rule in rules
            if rule.first & possible and rule.second & possible
        ]
        self._forms = int(machine["avatar_classes"]) & possible
        self._kinds = [(kind, self._traits[kind]) for kind in members(possible)]
        self.outlasts = False
        """Whether staying in the game until its time is up wins."""
        self.routable = False
        """Whether winning is a matter of lasting things alone, so that a route can describe it."""
        self.irreversible = False
        """Whether the avatar can push things, be launched, or run out of a few shots."""
        self.scores = False
        """Whether any contact adds to the score."""
        self.besieged = False
        """Whether lasting wins, and something harmful chases the avatar that an obstacle can hold up."""
        self.last_tick = LAST_TICK
        for _, test, limit, outcome in reversed(self._endings):
            if test == layout.TIMEOUT and limit <= self.last_tick:
                self.last_tick, self.outlasts = limit, outcome == layout.WON

    def write(self, guide: Guide) -> None:
        """Fill the guide's tables."""
        self._read_obstacles()
        self._read_means()
        tolls, ways = self._tolls(), self._ways()
        guide["n_tolls"], guide["n_ways"] = len(tolls), len(ways)
        guide["tolls"][: len(tolls)], guide["ways"][: len(ways)] = tolls, ways
        for name, masks in (
            ("blocks", self._blocks),
            ("kills", self._kills),
            ("hurts", self._hurts),
            ("shots", self._shots),
            ("prey", self._prey),
        ):
            guide[name][: len(masks)] = masks
        self._write_terrain(guide, tolls)
        self._write_threats(guide)
        guide["pushable"], guide["restless"] = self._pushable, self._restless
        guide["sliding"] = sum(1 << kind for kind in self._kicked)
        guide["kickable"] = reduce(or_, self._kicked.values(), 0)
        guide["faceless"] = sum(
            1 << kind
            for kind, t in self._kinds
            if t.drive in (layout.WALK, layout.TURN)
            and t.child == NONE
            and not t.turns_first
            and self._forms == 1 << kind
        )
        guide["durable"] = sum(1 << kind for kind, traits in self._kinds if traits.inert) | self._forms
        self.routable = all(
            not classes & self.possible & ~int(guide["durable"])
            for classes, _, _, outcome in self._endings
            if outcome == layout.WON
        )
        forms = [self._traits[form] for form in members(self._forms)]
        self.irreversible = bool(self._pushable) or any(
            traits.drive == layout.FLY or (traits.ammo != NONE and self._caps[traits.ammo] < 10)
            for traits in forms
        )
        self.scores = any(rule.score > 0 for rule in self._rules)
        harmful = 0
        for form in members(self._forms):
            harmful |= self._kills[form] | self._hurts[form]
        self.besieged = self.outlasts and any(
            traits.drive == layout.CHASE and traits.targets & self._forms and self._blocks[kind]
            for kind, traits in self._kinds
            if harmful >> kind & 1
        )
        guide["outlasts"] = self.outlasts
        guide["reserves"] = self._reserves
        cooldowns = (t.cooldown for _, t in self._kinds if t.child != NONE and t.drive < layout.WALK)
        guide["period"] = min(lcm(*cooldowns), _LONGEST_PERIOD)
        guide["survey_keys"] = guide["painted"] = 0

    def _closure(self, rules: list[Any], possible: int) -> int:
        before = 0
        while possible != before:
            before = possible
            for kind in members(possible):
                possible |= _bit(self._traits[kind].child)
            for rule in rules:
                if rule.first & possible and (rule.second & possible or not rule.second):
                    possible |= _made_by(rule) | _bit(rule.other_kind)
        return possible

    def _read_obstacles(self) -> None:
        self._blocks, self._kills, self._hurts, self._prey, self._changes = (
            [0] * len(self._traits) for _ in range(5)
        )
        vital = {
            rule.resource: rule.limit
            for rule in self._rules
            if rule.effect == layout.KILL_IF_HAS_LESS and rule.first & self._forms
        }
        self._reserves = self._markers = 0
        for rule in self._rules:
            drains = rule.effect == layout.CHANGE_RESOURCE and rule.value < 0 and rule.resource in vital
            # A stock of two or less only marks a sprite as sheltered for the tick.
            if drains and rule.resource != NONE and self._caps[rule.resource] - vital[rule.resource] > 2:
                self._reserves |= 1 << rule.resource
            elif drains:
                self._markers |= _bit(rule.resource)
            for kind in members(rule.first):
                if rule.effect in _STOPS:
                    self._blocks[kind] |= rule.second
                elif rule.effect == layout.KILL_SPRITE:
                    self._kills[kind] |= rule.second
                elif rule.effect in _TRANSFORMS:
                    self._changes[kind] |= rule.second
                elif drains:
                    self._hurts[kind] |= rule.second
            if rule.effect in _REMOVALS:
                for kind in members(rule.second):
                    self._prey[kind] |= rule.first

    def _read_means(self) -> None:
        """Find what the avatar can fire, what it can push, and what moves by itself."""
        self._restless = sum(
            1 << kind for kind, t in self._kinds if STILL < t.drive < layout.WALK and t.speed
        )
        self._shots = [_bit(t.child) if self._forms >> kind & 1 else 0 for kind, t in enumerate(self._traits)]
        self._pushable = 0
        self._kicked: dict[int, int] = {}
        for rule in self._rules:
            if rule.second & self._forms and rule.effect == layout.BOUNCE_FORWARD:
                self._pushable |= rule.first & ~self._forms
            elif rule.second & self._forms and rule.effect in _TRANSFORMS and _made_by(rule) & self._restless:
                flying = self._traits[rule.kind]
                if flying.drive == layout.STRAIGHT and not flying.facing:
                    self._kicked[rule.kind] = rule.first & ~self._forms
                    self._pushable |= rule.first & ~self._forms
            for form in members(self._forms):
                if rule.first & self._shots[form] and rule.second & self._shots[form]:
                    self._shots[form] |= _made_by(rule)
        for moving, resting in self._kicked.items():
            for kind in members(resting):
                self._blocks[kind] |= self._blocks[moving] | self._changes[moving]
                self._kills[kind] |= self._kills[moving]

    def _tolls(self) -> list[tuple[int, ...]]:
        tolls: list[tuple[int, ...]] = []
        for rule in self._rules:
            forms = rule.first & self._forms
            if rule.effect == layout.KILL_IF_HAS_LESS and forms:
                tolls.append((forms, rule.second, rule.resource, rule.limit + 1, _PLENTY, 1))
            elif rule.effect == layout.KILL_IF_HAS_MORE and forms:
                tolls.append((forms, rule.second, rule.resource, 0, rule.limit - 1, 1))
            elif rule.effect == layout.KILL_IF_OTHER_HAS_MORE and rule.second & self._forms:
                tolls.append((rule.second & self._forms, rule.first, rule.resource, rule.limit, _PLENTY, 0))
        return tolls

    def _ways(self) -> list[tuple[int, ...]]:
        ways: dict[tuple[int, ...], None] = {}
        hands = self._forms
        for shots in self._shots:
            hands |= shots
        for rule in self._rules:
            removes = rule.first & ~self._forms if rule.effect in _REMOVALS else 0
            gains = SCORE if rule.score > 0 else 0
            if rule.effect == layout.CHANGE_RESOURCE and rule.value > 0 and rule.first & self._forms:
                gains |= _bit(rule.resource)
            elif rule.effect == layout.COLLECT_RESOURCE and rule.second & self._forms:
                for kind in members(rule.first):
                    gains |= _bit(self._traits[kind].resource)
            if not (removes or gains or _made_by(rule)):
                continue
            holder = {layout.KILL_IF_OTHER_HAS_MORE: rule.second, layout.SPAWN_IF_HAS_MORE: rule.first}
            resource = rule.resource if holder.get(rule.effect, 0) & self._forms else NONE
            for actor, target in ((rule.first, rule.second), (rule.second, rule.first)):
                for flying, resting in self._kicked.items():
                    actor |= resting * (actor >> flying & 1)
                if target & ~self._forms and (actor & hands or not target & hands):
                    ways[
                        actor, target & ~self._forms, removes, _made_by(rule), gains, resource, rule.limit
                    ] = None
        for kind, traits in self._kinds:
            removes = 1 << kind if traits.total or traits.lifetime != NONE else 0
            if traits.drive < layout.WALK and (removes or traits.child != NONE):
                ways[1 << kind, 0, removes, _bit(traits.child), 0, NONE, 0] = None
        return list(ways)

    def _write_terrain(self, guide: Guide, tolls: list[tuple[int, ...]]) -> None:
        tolled = removable = crossable = portals = obstacles = 0
        sheltered = shelters = 0
        for _, classes, resource, *_ in tolls:
            tolled |= classes
            sheltered |= classes & ~self._restless if self._markers & _bit(resource) else 0
        for rule in self._rules:
            fills = rule.effect == layout.CHANGE_RESOURCE and rule.value > 0 and rule.first & self._forms
            if sheltered and fills and self._markers & _bit(rule.resource):
                shelters |= rule.second
            if rule.effect in _REMOVALS and rule.effect != layout.TRANSFORM_TO_SINGLETON:
                removable |= rule.first
            elif rule.effect == layout.TELEPORT_TO_EXIT and rule.first & self._forms:
                portals |= rule.second
        for form in members(self._forms):
            crossable |= ~(self._blocks[form] | self._kills[form] | self._changes[form])
        for kind in members(self._forms | self._pushable):
            obstacles |= self._blocks[kind] | (self._kills[kind] | tolled) & ~self._restless
        guide["sheltered"], guide["shelters"] = sheltered, shelters & ~self._restless
        guide["fords"] = sheltered if shelters & self._restless else 0
        guide["terrain"] = (obstacles | portals | shelters & ~self._restless) & ~self._pushable & ~self._forms
        guide["removable"], guide["portals"] = removable, portals
        guide["crossable"] = (crossable | tolled) & self.possible & ~sheltered

    def _write_threats(self, guide: Guide) -> None:
        """Find the movers that bring a losing ending nearer, and the makers of what stops them."""
        wards = banes = threats = assets = 0
        for classes, test, limit, outcome in self._endings:
            if outcome == layout.LOST and test != layout.TIMEOUT and not classes & self._forms:
                if test == layout.EXACTLY and limit:
                    banes |= classes
                else:
                    wards |= classes
        victims = [0] * len(self._traits)
        for rule in self._rules:
            pairs = [(rule.first, rule.second), (rule.second, rule.first)] if _made_by(rule) & banes else []
            if rule.effect in _REMOVALS and rule.first & wards and not _made_by(rule) & wards:
                pairs.append((rule.second, rule.first & wards))
            for movers, reached in pairs:
                for kind in members(movers & self._restless & ~wards):
                    if not any(shots >> kind & 1 for shots in self._shots):
                        victims[kind] |= reached
                        threats |= 1 << kind
        for kind, traits in self._kinds:
            if traits.drive < layout.WALK and traits.child != NONE and self._prey[traits.child] & threats:
                assets |= 1 << kind
        # A stray is a chaser that must go for a win, and goes by reaching what it chases.
        wanted = strays = 0
        for classes, _, _, outcome in self._endings:
            wanted |= classes * (outcome == layout.WON)
        for kind in members(wanted & self.possible & ~threats):
            traits = self._traits[kind]
            if traits.drive == layout.CHASE and traits.targets & self._kills[kind] & ~self._forms:
                strays |= 1 << kind
        guide["strays"] = strays
        guide["victims"][: len(victims)] = victims
        guide["wards"], guide["threats"], guide["assets"] = wards, threats, assets & ~threats
