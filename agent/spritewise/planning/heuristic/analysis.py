"""Reads a machine's rule tables for what blocks, what kills, and which meetings change what."""

from functools import reduce
from math import lcm
from operator import or_

from spritewise.frames.frame import LAST_TICK
from spritewise.planning.heuristic.consequences import Consequence, bit, consequences, members
from spritewise.planning.heuristic.tables import SCORE, Guide
from spritewise.rules.ontology.primitives import Drive, How, Op, Test, Trigger, is_block
from spritewise.rules.simulator.compiled import LOST, NONE, WON, Machine, class_traits

_PLENTY = 1 << 30
_LONGEST_PERIOD = 600


class Analysis:
    """What the rules mean for a level in which the classes of ``present`` are seen."""

    def __init__(self, machine: Machine, present: int) -> None:
        self._traits = class_traits(machine)
        self._endings = machine["endings"][["classes", "test", "limit", "outcome"]][
            : machine["n_endings"]
        ].tolist()
        self._caps = machine["resource_cap"].tolist()
        rules = list(consequences(machine))
        self.possible = possible = self._closure(rules, present)
        """The classes that are there or could come to be."""
        self._rules = [
            rule._replace(subject=rule.subject & possible, other=rule.other & possible)
            for rule in rules
            if rule.subject & possible and rule.other & possible and rule.trigger == Trigger.OVERLAP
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
            if test == Test.TIMEOUT and limit <= self.last_tick:
                self.last_tick, self.outlasts = limit, outcome == WON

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
            if t.drive in (Drive.WALK, Drive.TURN)
            and t.child == NONE
            and not t.turns_first
            and self._forms == 1 << kind
        )
        guide["durable"] = sum(1 << kind for kind, traits in self._kinds if traits.inert) | self._forms
        self.routable = all(
            not classes & self.possible & ~int(guide["durable"])
            for classes, _, _, outcome in self._endings
            if outcome == WON
        )
        forms = [self._traits[form] for form in members(self._forms)]
        self.irreversible = bool(self._pushable) or any(
            traits.drive == Drive.FLY or (traits.ammo != NONE and self._caps[traits.ammo] < 10)
            for traits in forms
        )
        self.scores = any(rule.scores for rule in self._rules)
        harmful = 0
        for form in members(self._forms):
            harmful |= self._kills[form] | self._hurts[form]
        self.besieged = self.outlasts and any(
            traits.drive == Drive.CHASE and traits.targets & self._forms and self._blocks[kind]
            for kind, traits in self._kinds
            if harmful >> kind & 1
        )
        guide["outlasts"] = self.outlasts
        guide["reserves"] = self._reserves
        cooldowns = (t.cooldown for _, t in self._kinds if t.child != NONE and t.drive < Drive.WALK)
        guide["period"] = min(lcm(*cooldowns), _LONGEST_PERIOD)
        guide["survey_keys"] = guide["painted"] = 0

    def _closure(self, rules: list[Consequence], possible: int) -> int:
        before = 0
        while possible != before:
            before = possible
            for kind in members(possible):
                possible |= self._traits[kind].offspring
            for rule in rules:
                if all(not party or party & possible for party in (rule.subject, rule.other)):
                    possible |= rule.creates
        return possible

    def _read_obstacles(self) -> None:
        self._blocks, self._kills, self._hurts, self._prey, self._changes = (
            [0] * len(self._traits) for _ in range(5)
        )
        vital = {
            need.counter: need.high
            for rule in self._rules
            if rule.kills and rule.subject & self._forms and (need := rule.own_need) and need.high < _PLENTY
        }
        self._reserves = self._markers = 0
        for rule in self._rules:
            resource = rule.step.counter
            drains = rule.change < 0 and resource in vital
            # A stock of two or less only marks a sprite as sheltered for the tick.
            if drains and resource != NONE and self._caps[resource] - vital[resource] > 2:
                self._reserves |= 1 << resource
            elif drains:
                self._markers |= bit(resource)
            for kind in members(rule.subject if rule.is_local else 0):
                if is_block(rule.step):
                    self._blocks[kind] |= rule.other
                elif rule.kills and not rule.guards:
                    self._kills[kind] |= rule.other
                elif rule.step.op == Op.BECOME:
                    self._changes[kind] |= rule.other
                elif drains:
                    self._hurts[kind] |= rule.other
            for kind in members(rule.other):
                self._prey[kind] |= rule.removes

    def _read_means(self) -> None:
        """Find what the avatar can fire, what it can push, and what moves by itself."""
        self._restless = sum(
            1 << kind for kind, t in self._kinds if Drive.STILL < t.drive < Drive.WALK and t.speed
        )
        self._shots = [t.offspring if self._forms >> kind & 1 else 0 for kind, t in enumerate(self._traits)]
        self._pushable = 0
        self._kicked: dict[int, int] = {}
        for rule in self._rules:
            if rule.other & self._forms and rule.step.op == Op.PUSH:
                self._pushable |= rule.subject & ~self._forms
            elif rule.other & self._forms and rule.removes and bit(rule.step.kind) & self._restless:
                flying = self._traits[rule.step.kind]
                if flying.drive == Drive.STRAIGHT and not flying.facing:
                    self._kicked[rule.step.kind] = rule.subject & ~self._forms
                    self._pushable |= rule.subject & ~self._forms
            for form in members(self._forms):
                if rule.subject & self._shots[form] and rule.other & self._shots[form]:
                    self._shots[form] |= rule.creates
        for moving, resting in self._kicked.items():
            for kind in members(resting):
                self._blocks[kind] |= self._blocks[moving] | self._changes[moving]
                self._kills[kind] |= self._kills[moving]

    def _tolls(self) -> list[tuple[int, ...]]:
        tolls: list[tuple[int, ...]] = []
        for rule in self._rules:
            forms, own, others = rule.subject & self._forms, rule.own_need, rule.other_need
            if rule.kills and forms and own:
                safe = (own.high + 1, _PLENTY) if own.high < _PLENTY else (0, own.low - 1)
                tolls.append((forms, rule.other, own.counter, *safe, 1))
            elif rule.kills and others and rule.other & self._forms:
                tolls.append(
                    (
                        rule.other & self._forms,
                        rule.subject,
                        others.counter,
                        max(others.low, 0),
                        min(others.high, _PLENTY),
                        0,
                    )
                )
        return tolls

    def _ways(self) -> list[tuple[int, ...]]:
        ways: dict[tuple[int, ...], None] = {}
        hands = self._forms
        for shots in self._shots:
            hands |= shots
        for rule in self._rules:
            removes, gains = rule.removes & ~self._forms, SCORE * rule.scores
            if rule.change > 0 and rule.subject & self._forms:
                gains |= rule.counters(self._traits)
            if not (removes or gains or rule.creates):
                continue
            need = (
                rule.own_need
                if rule.subject & self._forms
                else rule.other_need
                if rule.other & self._forms
                else None
            )
            resource, amount = (need.counter, need.low) if need and need.low > 0 else (NONE, 0)
            for actor, target in ((rule.subject, rule.other), (rule.other, rule.subject)):
                for flying, resting in self._kicked.items():
                    actor |= resting * (actor >> flying & 1)
                if target & ~self._forms and (actor & hands or not target & hands):
                    ways[actor, target & ~self._forms, removes, rule.creates, gains, resource, amount] = None
        for kind, traits in self._kinds:
            removes = 1 << kind if traits.total or traits.lifespan else 0
            if traits.drive < Drive.WALK and (removes or traits.child != NONE):
                ways[1 << kind, 0, removes, traits.offspring, 0, NONE, 0] = None
        return list(ways)

    def _write_terrain(self, guide: Guide, tolls: list[tuple[int, ...]]) -> None:
        tolled = removable = crossable = portals = obstacles = 0
        sheltered = shelters = 0
        for _, classes, resource, *_ in tolls:
            tolled |= classes
            sheltered |= classes & ~self._restless if self._markers & bit(resource) else 0
        for rule in self._rules:
            fills = rule.change > 0 and rule.subject & self._forms
            if sheltered and fills and self._markers & rule.counters(self._traits):
                shelters |= rule.other
            if not rule.step.how & How.SWAP:
                removable |= rule.removes
            if rule.step.op == Op.TELEPORT and rule.subject & self._forms:
                portals |= rule.other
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
            if outcome == LOST and test != Test.TIMEOUT and not classes & self._forms:
                if test == Test.EXACTLY and limit:
                    banes |= classes
                else:
                    wards |= classes
        victims = [0] * len(self._traits)
        for rule in self._rules:
            pairs = [(rule.subject, rule.other), (rule.other, rule.subject)] if rule.creates & banes else []
            if rule.removes & wards and not rule.creates & wards:
                pairs.append((rule.other, rule.subject & wards))
            for movers, reached in pairs:
                for kind in members(movers & self._restless & ~wards):
                    if not any(shots >> kind & 1 for shots in self._shots):
                        victims[kind] |= reached
                        threats |= 1 << kind
        for kind, traits in self._kinds:
            if traits.drive < Drive.WALK and traits.child != NONE and self._prey[traits.child] & threats:
                assets |= 1 << kind
        # A stray is a chaser that must go for a win, and goes by reaching what it chases.
        wanted = strays = 0
        for classes, _, _, outcome in self._endings:
            wanted |= classes * (outcome == WON)
        for kind in members(wanted & self.possible & ~threats):
            traits = self._traits[kind]
            if traits.drive == Drive.CHASE and traits.targets & self._kills[kind] & ~self._forms:
                strays |= 1 << kind
        guide["strays"] = strays
        guide["victims"][: len(victims)] = victims
        guide["wards"], guide["threats"], guide["assets"] = wards, threats, assets & ~threats
