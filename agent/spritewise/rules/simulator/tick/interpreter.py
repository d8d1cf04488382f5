"""Runs a rule's steps on ``m.parties``: its first and second sprite, either of which may be NONE."""

import math
from typing import Any

from spritewise.rules.ontology.primitives import RIGHT, How, Op, Who
from spritewise.rules.simulator.kernel import kernel, rare
from spritewise.rules.simulator.machine.chance import happens
from spritewise.rules.simulator.machine.layout import (
    KILLED,
    MAX_RULES,
    NONE,
    OPPOSITE,
    OWN,
    Divergence,
    Machine,
)
from spritewise.rules.simulator.machine.linking import shield_label
from spritewise.rules.simulator.machine.order import SLOT
from spritewise.rules.simulator.machine.sprites import (
    face,
    facing_of,
    gather_in_order,
    held,
    is_oriented,
    kill,
    living,
    population,
    set_held,
    set_speed,
    speed_of,
    variety,
)
from spritewise.rules.simulator.machine.state import DEAD, UNDRAWN
from spritewise.rules.simulator.machine.timers import set_timer
from spritewise.rules.simulator.tick import moves
from spritewise.rules.simulator.tick.births import become, restock, spawn
from spritewise.rules.simulator.tick.grid import current, touches, wake


@kernel
def _account(m: Machine, step: Any, i: int) -> tuple[int, int, int]:
    """The counter of sprite ``i`` that a step means, the step's amount, and the counter's cap."""
    counter, amount = step.counter, int(step.amount)
    if counter == OWN:
        first = m.classes[m.sprites[m.parties[0]].kind]
        counter, amount = first.resource, first.value if step.how & How.BY_VALUE else amount
    if counter == NONE:
        return NONE, amount, 0
    return (
        counter,
        amount,
        m.classes[m.sprites[i].kind].health_limit if counter == m.health else m.resource_cap[counter],
    )


@kernel
def _meet_head_on(m: Machine, i: int, j: int) -> bool:
    a, b = m.sprites[i], m.sprites[j]
    ax, ay, bx, by = a.x - a.last_x, a.y - a.last_y, b.x - b.last_x, b.y - b.last_y
    return ax * by == ay * bx and ax * bx + ay * by < 0


@kernel
def _holds(m: Machine, step: Any, i: int, j: int) -> bool:
    """Test a guard."""
    op, s = step.op, m.sprites[max(i, 0)]
    if op == Op.HOLDS:
        return step.low <= held(m, i, step.counter) <= step.high
    if op == Op.HAS_ROOM:
        counter, amount, cap = _account(m, step, i)
        return held(m, i, counter) + amount <= cap
    if op == Op.COUNTS:
        return (
            step.low
            <= (living(m, step.among) if step.how & How.LIVING else population(m, step.among))
            <= step.high
        )
    if op == Op.VARIES:
        return step.low <= variety(m, step.among) <= step.high
    if op == Op.IS:
        return step.among >> s.kind & 1 != 0
    if op == Op.ALIVE:
        return not s.flags & DEAD
    if op == Op.ORIENTED:
        return is_oriented(m, i)
    if op == Op.MOVED:
        return s.x != s.last_x or s.y != s.last_y
    if op == Op.HEAD_ON:
        return j != NONE and _meet_head_on(m, i, j)
    if op == Op.FALLEN_ON:
        other = m.sprites[max(j, 0)]
        return (
            j != NONE
            and s.last_y > other.last_y + math.floor(step.amount * m.block)
            and other.y > other.last_y
        )
    if op == Op.TOUCHES:
        return touches(m, i, step.among)
    if op == Op.OLD:
        return s.id < m.first_made
    if op == Op.PRESSED or op == Op.REACHES:
        return step.low <= m.action <= step.high
    if op == Op.LUCKY:
        return happens(m, i, step.prob)
    return m.partners == 0


@kernel
def _add(m: Machine, step: Any, i: int) -> None:
    counter, amount, cap = _account(m, step, i)
    if counter != NONE and not (step.how & How.IF_ROOM and held(m, i, counter) + amount > cap):
        total = held(m, i, counter) + amount
        total = min(total, cap) if step.how & How.TO_CAP else total
        set_held(m, i, counter, total if step.how & How.BELOW_ZERO else max(total, 0))
        if counter == m.health and amount > 0 and total > held(m, i, m.peak):
            set_held(m, i, m.peak, total)


@kernel
def _shield(m: Machine, label: int) -> None:
    for k in range(m.n_shields):
        if m.shields[k] == label:
            return
    m.shields[min(m.n_shields, MAX_RULES - 1)] = label
    m.n_shields = min(m.n_shields + 1, MAX_RULES)


@kernel
def _alter(m: Machine, step: Any, i: int, j: int) -> bool:
    """The actions that change a live sprite."""
    op, s = step.op, m.sprites[i]
    if op == Op.ADD:
        _add(m, step, i)
    elif step.how >= How.IN_X:
        moves.glance(m, i, op == Op.TURN_BACK, step.how)
    elif op == Op.GO_BACK:
        moves.go_back(m, i, j if step.how & How.FLUSH else NONE)
    elif op == Op.TURN_BACK:
        s.facing = OPPOSITE[s.facing]
    elif op == Op.TURN_AT_RANDOM:
        s.flags |= UNDRAWN
        m.surprise += math.log(RIGHT)
        if i == m.avatar:
            face(m, i, m.seen_facing if m.guided and m.seen_facing else facing_of(m, i))
    elif op == Op.WRAP:
        moves.wrap(m, i, step.amount)
    elif op == Op.STEP:
        moves.force_step(m, i, step.facing)
    elif op == Op.SET_SPEED:
        set_speed(m, i, max(step.amount + (speed_of(m, i) if step.how & How.RELATIVE else 0.0), 0.0))
    elif j == NONE:
        pass
    elif op == Op.PUSH:
        moves.push(m, i, j, step.how & How.DEFLECT != 0)
    elif op == Op.CARRY:
        moves.carry(m, i, j)
    elif op == Op.FACE:
        face(m, i, facing_of(m, j))
    elif op == Op.PLACE:
        moves.put_on(m, i, j, step)
    elif op == Op.HALT:
        moves.halt(m, i, j, step.amount)
    elif op == Op.TELEPORT:
        return moves.teleport(m, i, j, step.kind)
    else:
        restock(m, i, step.kind, m.sprites[j].kind)
    return True


@kernel
def _act(m: Machine, step: Any, i: int) -> bool:
    """Do an action to sprite ``i``. Gives whether the branch goes on."""
    op, j = step.op, m.parties[1]
    if op == Op.REMOVE:
        if step.how & How.OUTRIGHT and i == m.avatar:
            m.divergence = Divergence.BROKEN
        kill(m, i)
        return True
    if op == Op.BECOME:
        return become(m, step, i, j)
    if op == Op.CREATE:
        return spawn(m, step, i)
    if op == Op.SHIELD:
        _shield(m, shield_label(m.sprites[i].kind, step.kind, step.effect))
        return True
    if step.prob < 1 and not happens(m, i, step.prob):
        return False
    if i < m.resting:
        if op == Op.GO_BACK:
            return True
        i = wake(m, i)
        for party in range(2):
            m.parties[party] = NONE if m.parties[party] == NONE else current(m, m.parties[party])
    return _alter(m, step, i, m.parties[1])


@kernel
def _one_of(m: Machine, classes: int) -> int:
    n = gather_in_order(m, classes, m.crowd)
    while n > 1 and m.sprites[m.crowd[n - 2] & SLOT].kind == m.sprites[m.crowd[n - 1] & SLOT].kind:
        n -= 1
    return m.crowd[n - 1] & SLOT if n else m.parties[0]


@rare
def _interpret(m: Machine, r: int) -> None:
    going, first_new_id = True, m.next_id
    for at in range(m.starts[r], m.starts[r] + m.rules[r].length):
        step = m.steps[at]
        op = step.op
        if op <= Op.ELSE:
            going = op == Op.THEN or not going
        elif not going:
            pass
        elif op == Op.SCORE:
            m.score += int(step.amount)
        elif op == Op.FORFEIT:
            m.score = 0
        elif op == Op.SCHEDULE:
            set_timer(m, r + 1, m.tick + m.rules[r + 1].delay)
        elif op == Op.UNDO_ALL:
            m.visits += m.used - m.resting
            for i in range(m.resting, m.used):
                if step.among >> m.sprites[i].kind & m.classes[m.sprites[i].kind].driven:
                    moves.go_back(m, i, NONE)
        else:
            every = step.who == Who.EVERY
            i = NONE if every else _one_of(m, step.among) if step.who == Who.ONE else m.parties[step.who]
            if op < Op.REMOVE:
                going = (i != NONE or op == Op.COUNTS) and _holds(m, step, i, m.parties[1]) != (
                    step.how & How.NOT != 0
                )
                continue
            n = gather_in_order(m, step.among, m.crowd) if every else int(i != NONE)
            at_once = step.how & How.AT_ONCE != 0
            going = at_once or (n == 0 and op != Op.BECOME)
            for k in range(n):
                i = m.crowd[k] & SLOT if every else i
                if not (at_once and (m.sprites[i].id >= first_new_id or m.sprites[i].marks & KILLED)):
                    going |= _act(m, step, i)


@kernel
def only_blocks(m: Machine, r: int) -> bool:
    step = m.steps[m.starts[r]]
    return m.rules[r].length == 1 and step.op == Op.GO_BACK and not step.how


@kernel
def run_rule(m: Machine, r: int) -> None:
    """Run a rule. One that only blocks, as most do, bypasses the interpreter."""
    if only_blocks(m, r) and m.parties[0] >= m.resting:
        moves.go_back(m, m.parties[0], NONE)
    else:
        _interpret(m, r)
