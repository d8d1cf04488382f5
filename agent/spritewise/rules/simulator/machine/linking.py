"""Derives, from the rules that a machine holds, the tables that let a tick skip what cannot matter."""

from spritewise.rules.ontology.primitives import Drive, How, Op, Spawner, Trigger
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine.layout import NONE, Machine


@kernel
def shield_label(first: int, second: int, effect: int) -> int:
    return effect << 12 | first << 6 | second


@entry
def link_rules(m: Machine, n_rules: int) -> None:
    """Call after the first ``n_rules`` rows of ``m.rules``, or the classes, have changed."""
    m.n_rules = n_rules
    m.n_timed_rules = m.n_edge_rules = m.avatar_classes = m.unseen = m.faced = m.stalkers = 0
    m.updated = m.n_active = m.always = 0
    for kind in range(m.n_classes):
        m.affected_by[kind] = m.meets[kind] = 0
    start = shoved = 0
    trigger = 0
    for r in range(n_rules):
        rule = m.rules[r]
        if rule.trigger != Trigger.DELAY:
            trigger = rule.trigger
        m.n_timed_rules += trigger == Trigger.CLOCK
        m.n_edge_rules += trigger >= Trigger.EDGE
        m.always |= trigger == Trigger.ALWAYS
        m.starts[r], m.reaches[r] = start, NONE
        start += rule.length
        seconds = rule.second
        for at in range(m.starts[r], start):
            op = m.steps[at].op
            if op == Op.REACHES:
                m.reaches[r], m.always = at, 1
            seconds |= m.steps[at].among * (op == Op.TOUCHES)
            shoved |= rule.first * (op == Op.PUSH or op == Op.CARRY)
            m.faced |= rule.first * (op == Op.WRAP or op == Op.HALT) | rule.second * (op == Op.FACE)
            m.faced |= rule.second * (m.steps[at].how & How.ALONG != 0)
        for kind in range(m.n_classes):
            if rule.first >> kind & 1:
                m.affected_by[kind] |= rule.second
                m.meets[kind] |= seconds
            if seconds >> kind & 1:
                m.meets[kind] |= rule.first
    for kind in range(m.n_classes):
        traits = m.classes[kind]
        player, spawns = traits.drive >= Drive.WALK, traits.spawner != Spawner.NONE
        traits.waits = traits.cooldown > 1 and (traits.drive != Drive.STILL or shoved >> kind & 1 != 0)
        acts = traits.drive != Drive.STILL or spawns or traits.lifespan != 0 or traits.waits != 0
        traits.inert = not player and not (acts and traits.driven)
        m.avatar_classes |= player << kind
        m.unseen |= traits.hidden << kind
        m.faced |= (player or spawns or traits.oriented != 0 or traits.drifts != 0) << kind
        m.stalkers |= (traits.drive == Drive.STALK) << kind
        m.newest[kind] = NONE
        if not player and not traits.inert:
            # The last declared class is updated first.
            k = m.n_active
            while k and m.classes[m.active[k - 1]].rank < traits.rank:
                m.active[k] = m.active[k - 1]
                k -= 1
            m.active[k] = kind
            m.n_active += 1
            m.updated |= 1 << kind
