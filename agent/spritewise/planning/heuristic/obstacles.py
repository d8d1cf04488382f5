"""What blocks, kills and drains each class, and what lets it pass all the same."""

import math

from spritewise.planning.config import TERM
from spritewise.planning.heuristic.abilities import Abilities
from spritewise.planning.heuristic.consequences import Consequence, Mechanics, is_shelter, members, union
from spritewise.planning.heuristic.tables import Condition, Reserve, Tables, fill
from spritewise.rules.ontology.primitives import How, Op, Trigger, is_block
from spritewise.rules.simulator.compiled import NONE, Machine, shield_label

_NO_LIMIT = 1 << 30


class Obstacles:
    """Its lists hold a mask for each class, as in the tables."""

    def __init__(self, game: Mechanics, abilities: Abilities, losing: set[int], machine: Machine) -> None:
        self._game, self._abilities = game, abilities
        self.blocks, self.kills, self.hurts, self.prey, self._changes, self._sheltered, self._shelters = (
            [0] * len(game.traits) for _ in range(7)
        )
        self._conditions = list(dict.fromkeys(filter(None, map(self._condition, game.contacts))))
        self._read_reserves(machine)
        for rule in game.contacts:
            self._read_contact(rule, rule.label in losing)
        self._read_shields()
        for sliding, resting in abilities.kicked.items():
            for kind in members(resting):
                self.blocks[kind] |= self.blocks[sliding] | self._changes[sliding]
                self.kills[kind] |= self.kills[sliding]

    def write(self, tables: Tables, travellers: int) -> None:
        """``travellers`` are the mobile classes whose paths matter."""
        game, abilities = self._game, self._abilities
        for name in ("blocks", "kills", "hurts", "prey"):
            tables[name][: len(game.traits)] = getattr(self, name)
        passing = abilities.mobile | abilities.pushable | abilities.controlled
        tables["sheltered"][: len(game.traits)] = self._sheltered
        tables["shelters"][: len(game.traits)] = [shelters & ~abilities.moving for shelters in self._shelters]
        tables["transient_sheltered"][: len(game.traits)] = [
            sheltered * bool(shelters & passing)
            for sheltered, shelters in zip(self._sheltered, self._shelters, strict=True)
        ]
        fill(tables, "conditions", self._conditions)
        fill(tables, "reserves", self.reserves)
        conditional = union(condition.classes for condition in self._conditions)
        portals = union(r.other for r in game.contacts if r.step.op == Op.TELEPORT and r.subject & game.forms)
        portals &= sum(1 << kind for kind, traits in game.kinds if traits.exit_kind != NONE)
        terrain = portals | conditional & ~abilities.moving
        for kind in members(game.forms | abilities.pushable | travellers):
            terrain |= self.blocks[kind] & ~(abilities.moving * (travellers >> kind & 1))
            terrain |= (
                self.kills[kind] | self.hurts[kind] & ~abilities.floors | self._shelters[kind]
            ) & ~abilities.moving
        tables["terrain"], tables["portals"] = terrain & ~abilities.pushable & ~game.forms, portals
        tables["removable"] = union(rule.removes for rule in game.rules if not rule.step.how & How.SWAP)
        tables["wrapping"] = union(
            rule.subject for rule in game.rules if rule.trigger == Trigger.EDGE and rule.step.op == Op.WRAP
        )
        made, crossable, sheltered = union(rule.creates for rule in game.rules), conditional, 0
        for form in members(game.forms):
            crossable |= ~(self.blocks[form] | self.kills[form] | self._changes[form])
            crossable |= self._sheltered[form] * bool(self._shelters[form] & made)
            sheltered |= self._sheltered[form] * (not self._shelters[form] & made)
        tables["crossable"] = crossable & game.possible & ~(sheltered & conditional)

    def _condition(self, rule: Consequence) -> Condition | None:
        forms = self._game.forms
        if not (rule.removes and rule.is_local and (need := rule.need(forms))):
            return None
        if rule.subject & forms:
            safe = (need.high + 1, _NO_LIMIT) if need.high < _NO_LIMIT else (-_NO_LIMIT, need.low - 1)
            return Condition(rule.subject & forms, rule.other, need.counter, *safe, 1)
        return Condition(rule.other & forms, rule.subject, need.counter, need.low, need.high, 0)

    def _read_reserves(self, machine: Machine) -> None:
        """Find the counters that the avatar dies without, and that something drains."""
        game, caps, hits = self._game, machine["resource_cap"].tolist(), dict[int, int]()
        vital = {
            need.counter: need.high
            for rule in game.rules
            if rule.kills and rule.affected & game.forms and (need := rule.need(game.forms))
            if need.high < _NO_LIMIT
        }
        self._markers: set[int] = set()
        self.drained: set[int] = set()
        for rule in game.rules:
            counter = rule.step.counter
            if rule.change >= 0 or counter not in vital or not rule.affected & game.forms:
                continue
            self.drained.add(counter)
            steady = rule.trigger == Trigger.ALWAYS or bool(rule.other & self._abilities.floors)
            period = rule.period if rule.trigger == Trigger.CLOCK else steady
            times = max(TERM.drain_ticks / period, 1) if period > 0 else 1
            if counter != machine["health"] and caps[counter] - vital[counter] <= TERM.marker_stock:
                self._markers.add(counter)
            else:
                hits[counter] = max(hits.get(counter, 1), min(math.ceil(-rule.change * times), _NO_LIMIT))
        self.reserves = [Reserve(counter, vital[counter] + 1, hit) for counter, hit in hits.items()]

    def _read_contact(self, rule: Consequence, loses: bool) -> None:
        forms, step = self._game.forms, rule.step
        for kind in members(rule.other):
            self.prey[kind] |= rule.removes * rule.is_local
            if kind_is_form := forms >> kind & 1:
                self.kills[kind] |= rule.subject * loses
            # Undoing every move also blocks the avatar that pushes.
            if kind_is_form and step.op == Op.UNDO_ALL and step.among >> kind & 1:
                self.blocks[kind] |= rule.subject & ~self._abilities.pushable
        for kind in members(rule.subject if rule.is_local or loses else rule.subject & rule.affected & forms):
            is_form = forms >> kind & 1
            dies = rule.kills or (is_form and rule.removes and not rule.creates & forms)
            if is_block(step):
                self.blocks[kind] |= rule.other
            elif loses or (dies and rule.is_certain):
                self.kills[kind] |= rule.other
            elif step.op == Op.BECOME:
                self._changes[kind] |= rule.other
            elif is_form and (
                (dies and not rule.need(forms)) or (rule.change < 0 and step.counter in self.drained)
            ):
                self.hurts[kind] |= rule.other
            elif is_form and rule.change > 0 and self._markers & self._game.counters(rule):
                self._shelters[kind] |= rule.other
                self._sheltered[kind] |= ~self._abilities.moving & union(
                    condition.classes for condition in self._conditions if condition.counter in self._markers
                )

    def _read_shields(self) -> None:
        shields: dict[int, int] = {}
        for rule in self._game.rules:
            if rule.step.op != Op.SHIELD:
                continue
            for kind in members(rule.subject):
                label = shield_label(kind, rule.step.kind, rule.step.effect)
                shields[label] = shields.get(label, 0) | (rule.other or self._game.forms)
        for rule in self._game.contacts:
            shelters = shields.get(rule.label, 0) | union(
                each.among for each in filter(is_shelter, rule.guards)
            )
            for kind in members(rule.subject if shelters else 0):
                self._sheltered[kind] |= rule.other
                self._shelters[kind] |= shelters
