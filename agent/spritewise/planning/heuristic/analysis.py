"""Reads a machine's rules, through their primitives, into the heuristic's tables."""

from collections.abc import Iterator
from math import lcm

from spritewise.planning.config import TERM
from spritewise.planning.heuristic.abilities import Abilities
from spritewise.planning.heuristic.consequences import Consequence, Mechanics, members, union
from spritewise.planning.heuristic.objectives import Objectives
from spritewise.planning.heuristic.obstacles import Obstacles
from spritewise.planning.heuristic.tables import (
    ACTOR,
    ELSEWHERE,
    SCORE,
    TARGET,
    Operator,
    Tables,
    change_of,
    fill,
)
from spritewise.rules.ontology.primitives import UNBOUNDED, Drive, Op, Trigger, Who
from spritewise.rules.simulator.compiled import NONE, Machine


class Analysis:
    """What the rules mean for the level that a machine has loaded, in which ``present`` classes exist."""

    def __init__(self, machine: Machine, present: int, tables: Tables) -> None:
        game = self.game = Mechanics(machine, present)
        abilities = self.abilities = Abilities(game, machine)
        objectives = Objectives(game, abilities, machine)
        obstacles = Obstacles(game, abilities, objectives.losing, machine)
        self._makers, self._decisive = self._find_makers(), objectives.decisive
        operators = [
            each for rule in game.rules if rule.label not in objectives.losing for each in self.operators_of(rule)
        ]
        # What the avatar does itself is cheapest, so trying it first lets ``pursue`` skip the rest.
        operators = sorted(dict.fromkeys([*operators, *self._lifecycles()]), key=self._is_indirect)
        fill(tables, "operators", operators)
        abilities.write(tables)
        obstacles.write(tables, self._travellers(operators, objectives.wanted))
        objectives.write(tables, obstacles.prey)
        durable = tables["durable"] = sum(1 << kind for kind, t in game.kinds if t.inert) | game.forms
        cooldowns = (t.cooldown for _, t in game.kinds if t.child != NONE and t.drive < Drive.WALK)
        tables["period"] = min(lcm(*cooldowns), TERM.longest_period)
        tables["map_keys"] = tables["painted"] = tables["tabu"] = 0

        self.possible = game.possible
        """The classes that are there or could come to be."""
        self.last_tick = objectives.last_tick
        self.survival_wins = objectives.survival_wins
        """Whether staying in the game until its time is up wins."""
        self.scores = any(operator.gains & SCORE for operator in operators)
        self.routable = not objectives.wanted & game.possible & ~durable
        """Whether winning is a matter of durable classes alone, so that a route can describe it."""
        self.irreversible = bool(abilities.pushable) or any(
            t.drive == Drive.FLY or (t.ammo != NONE and machine["resource_cap"][t.ammo] < TERM.few_shots)
            for kind, t in game.kinds
            if game.forms >> kind & 1
        )
        """Whether the avatar can push things, be launched, or run out of a few shots."""
        harmful = union(obstacles.kills[form] | obstacles.hurts[form] for form in members(game.forms))
        self.needs_refuge = self.survival_wins and any(
            t.drive == Drive.CHASE and t.targets & game.forms and obstacles.blocks[kind]
            for kind, t in game.kinds
            if harmful >> kind & 1
        )
        """Whether surviving wins, and the avatar has a harmful chaser that an obstacle can block."""

    def _is_indirect(self, operator: Operator) -> bool:
        return not operator.actor & (self.abilities.controlled | self.abilities.pushable)

    def _find_makers(self) -> list[int]:
        """For each class, those that spawn it, directly or not. The avatar is left out."""
        makers = [0] * len(self.game.traits)
        for kind, traits in self.game.kinds:
            made, before = traits.offspring * (traits.drive < Drive.WALK), 0
            while made != before:
                made, before = made | union(self.game.traits[k].offspring for k in members(made)), made
            for child in members(made):
                makers[child] |= 1 << kind
        return makers

    def operators_of(self, rule: Consequence) -> Iterator[Operator]:
        """The operators of a consequence: one for each party that may be the one to move."""
        forms, abilities = self.game.forms, self.abilities
        gains = SCORE * (rule.step.op == Op.SCORE and rule.step.amount > 0)
        if rule.change and rule.affected & forms:
            gains |= union(change_of(counter, rule.change > 0) for counter in self.game.counters(rule))
        removes = rule.removes & ~(forms * (not rule.creates))
        if not (removes or gains or rule.creates):
            return
        operator = Operator(0, 0, rule.trigger == Trigger.EDGE, removes, ACTOR, rule.creates, gains)
        operator = operator._replace(daring=bool(rule.creates & self._decisive))
        if need := rule.need(forms):
            operator = operator._replace(counter=need.counter, least=need.low, most=need.high)
        if count := next((guard for guard in rule.guards if guard.op == Op.COUNTS), None):
            operator = operator._replace(counted=count.among, fewest=count.low, most_counted=count.high)
        elif rule.step.who == Who.EVERY:
            operator = operator._replace(counted=rule.affected, fewest=1, most_counted=UNBOUNDED)
        for side, actor, target in ((ACTOR, rule.subject, rule.other), (TARGET, rule.other, rule.subject)):
            actor |= union(resting for sliding, resting in abilities.kicked.items() if actor >> sliding & 1)
            # If one party is the avatar or its shot and the other is not, the former is the actor.
            goes = actor & abilities.controlled or not target & abilities.controlled
            if actor and (not target or (target & ~forms and goes)):
                yield operator._replace(
                    actor=actor,
                    target=target & ~forms,
                    victim=side if rule.is_local else ELSEWHERE,
                    makers=union(self._makers[kind] for kind in members(actor & abilities.mobile)),
                )

    def _lifecycles(self) -> Iterator[Operator]:
        """What classes do on their own: spawn, fire and expire."""
        for kind, t in self.game.kinds:
            if t.drive < Drive.WALK and (t.total or t.lifespan or t.offspring):
                yield Operator(1 << kind, removes=bool(t.total or t.lifespan) << kind, creates=t.offspring)
            elif t.offspring:
                spends = change_of(t.ammo, False)
                ammo = {"counter": t.ammo, "least": (t.min_ammo + 1) * (t.ammo != NONE), "most": UNBOUNDED}
                yield Operator(1 << kind, creates=t.offspring, gains=spends, **ammo)

    def _travellers(self, operators: list[Operator], wanted: int) -> int:
        """The mobile classes that can change, by getting somewhere, what a win counts."""
        actors = (each.actor for each in operators if each.target and (each.removes | each.creates) & wanted)
        return union(actors) & self.abilities.mobile & ~self.abilities.controlled
