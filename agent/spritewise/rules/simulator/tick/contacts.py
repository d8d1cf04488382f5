"""Finds which rules fire in a tick, on whom, and in what order."""

from spritewise.rules.ontology.primitives import Op, Trigger
from spritewise.rules.simulator.kernel import kernel, rare
from spritewise.rules.simulator.machine.cells import column_at, row_at
from spritewise.rules.simulator.machine.layout import DX, DY, KILLED, MAX_EVENTS, NONE, Divergence, Machine
from spritewise.rules.simulator.machine.order import (
    SLOT,
    SLOT_BITS,
    band_at,
    filed_band,
    sort,
    turn_in_family,
    turn_in_rule,
)
from spritewise.rules.simulator.machine.sprites import gather_in_order, is_present, population
from spritewise.rules.simulator.machine.state import DEAD, FIRED, MISFILED
from spritewise.rules.simulator.machine.timers import RULE_BITS, set_timer
from spritewise.rules.simulator.tick.grid import current, move_to, overlap, overlapping, place
from spritewise.rules.simulator.tick.interpreter import only_blocks, run_rule


@kernel
def _is_outside(m: Machine, i: int) -> bool:
    s = m.sprites[i]
    return s.x | s.y | m.width - m.block - s.x | m.height - m.block - s.y < 0


@rare
def _record(m: Machine, i: int, j: int) -> None:
    """Note an event if the avatar or its shot is involved, once for each pair of classes."""
    kinds = m.avatar_classes
    if not (kinds >> m.sprites[i].kind & 1 or m.sprites[i].flags & FIRED):
        i, j = j, i
    active, passive = m.sprites[i], m.sprites[j]
    fired = 0 if kinds >> active.kind & 1 else 1
    if (fired and not active.flags & FIRED) or m.n_events == MAX_EVENTS:
        return
    for k in range(m.n_events):
        if m.events[k, 0] == fired and m.events[k, 1] == active.kind and m.events[k, 2] == passive.kind:
            return
    k = m.n_events
    m.events[k, 0], m.events[k, 1], m.events[k, 2] = fired, active.kind, passive.kind
    m.events[k, 3], m.events[k, 4], m.events[k, 5], m.events[k, 6] = active.id, passive.id, active.x, active.y
    m.n_events += 1


@kernel
def _act_on(m: Machine, r: int, i: int, first_new_id: int) -> None:
    """Run a pair rule on sprite ``i``, once for each second sprite that it still overlaps.

    2015 looks in two rows only, and there also meets what the rule has moved the sprite onto.
    """
    s = m.sprites[i]
    band, misfiled = band_at(m, s.y), s.flags & MISFILED
    band -= band * m.block == s.y
    done, relist, m.partners = -1, True, 0
    while relist:
        relist, met, moves, n = False, m.met, m.moves, overlapping(m, i, m.against)
        for k in range(n):
            m.seconds[k] = turn_in_rule(m, m.seconds[k])
        if n > 1:
            sort(m.seconds, n)
        for k in range(n):
            j, turn = current(m, m.seconds[k] & SLOT), m.seconds[k] >> SLOT_BITS
            other = m.sprites[j]
            if turn <= done or other.id >= first_new_id or not overlap(m, i, j):
                continue
            if m.files_by_row and (
                other.flags & MISFILED != misfiled or not 0 <= filed_band(m, j) - band <= 1
            ):
                continue
            m.parties[0], m.parties[1] = i, j
            run_rule(m, r)
            i, done = m.parties[0], turn
            m.partners += 1
            if m.recording:
                _record(m, i, m.parties[1])
            if m.sprites[i].marks & KILLED:
                return
            if m.files_by_row and m.met != met and m.moves != moves:
                relist = True
                break


@rare
def _run_pair_rule(m: Machine, r: int) -> None:
    rule, first_new_id, n = m.rules[r], m.next_id, 0
    for k in range(m.n_shields):
        if m.shields[k] == rule.label:
            return
    # A search skips the sort: the order seldom affects more than ids and events.
    ordered = rule.first & rule.second != 0 or m.recording != 0 or m.guided != 0
    m.run = m.run + 1 & 0x7FFFFFFF
    if only_blocks(m, r) and not (ordered or m.files_by_row or m.displaced & (rule.first | rule.second)):
        # Every overlap that was noted still stands, and it makes no difference which partner blocks.
        for k in range(m.n_involved):
            s = m.sprites[m.involved[k]]
            blocked = rule.first >> s.kind & 1 and s.touching & rule.second
            if blocked and m.involved[k] >= m.resting and not s.marks & KILLED:
                move_to(m, m.involved[k], s.last_x, s.last_y)
        return
    for k in range(m.n_involved):
        i = m.involved[k]
        s = m.sprites[i]
        if rule.first >> s.kind & 1 and s.touching & rule.second and (i >= m.resting or is_present(m, i)):
            m.firsts[n] = turn_in_rule(m, i) if ordered else i
            n += 1
    if ordered:
        sort(m.firsts, n)
    m.acting, m.against, m.n_joined, k = rule.first, rule.second, 0, 0
    while k < n:
        i = current(m, m.firsts[k] & SLOT)
        if not m.sprites[i].marks & KILLED:
            _act_on(m, r, i, first_new_id)
        # A sprite that this rule has just brought into contact is run too, unless its turn is past.
        for joined in range(m.n_joined):
            turn, at = turn_in_rule(m, m.joined[joined]), n
            if (
                turn > (m.firsts[k] if ordered else turn_in_rule(m, i))
                and m.sprites[m.joined[joined]].id < first_new_id
            ):
                while ordered and m.firsts[at - 1] > turn:
                    m.firsts[at] = m.firsts[at - 1]
                    at -= 1
                m.firsts[at] = turn
                n += 1
        m.n_joined = 0
        k += 1
    m.acting = 0


@kernel
def _run_alone(m: Machine, r: int, i: int) -> None:
    if i == NONE or not (m.sprites[i].marks & KILLED or m.sprites[i].flags & DEAD):
        m.parties[0], m.parties[1], m.partners = i, NONE, 0
        before = m.census[m.sprites[max(i, 0)].kind]
        run_rule(m, r)
        if i != NONE and m.stops_at_faults and m.census[m.sprites[i].kind] > before:
            m.divergence = (
                Divergence.BROKEN
            )  # The framework cannot add to the class that it is running through.


@rare
def _run_everywhere(m: Machine, r: int) -> None:
    """A count that the rule starts by testing is the same for all its sprites."""
    guard = m.steps[m.starts[r]]
    if guard.op == Op.COUNTS and not guard.how and not guard.low <= population(m, guard.among) <= guard.high:
        return
    for k in range(gather_in_order(m, m.rules[r].first, m.firsts)):
        _run_alone(m, r, current(m, m.firsts[k] & SLOT))


@kernel
def _next_at(m: Machine, j: int, x: int, y: int) -> int:
    """The sprite after ``j``, or else the first, of those that began the tick at a cell's corner."""
    if j < m.resting:
        j = (
            m.cells[row_at(m, y) * m.columns + column_at(m, x)].first_resting
            if j == NONE
            else m.sprites[j].next
        )
        while j != NONE and not is_present(m, j):
            j = m.sprites[j].next
        if j != NONE:
            return j
    for i in range(max(j + 1, m.resting), m.used):
        if m.sprites[i].last_x == x and m.sprites[i].last_y == y and m.sprites[i].id < m.first_made:
            return i
    return NONE


@rare
def _run_reach(m: Machine, r: int) -> None:
    """Run a rule of the avatar and the cell that it faced, if the rule is for this tick's action."""
    guard, rule, i = m.steps[m.reaches[r]], m.rules[r], m.avatar
    if guard.low != m.action or i == NONE:
        return
    s, others = m.sprites[i], rule.first if guard.who else rule.second
    x, y = s.last_x + DX[s.facing] * m.block, s.last_y + DY[s.facing] * m.block
    if not (
        (rule.second if guard.who else rule.first) >> s.kind & 1 and 0 <= x < m.width and 0 <= y < m.height
    ):
        return
    j = _next_at(m, NONE, x, y)
    while j != NONE and others and (not others >> m.sprites[j].kind & 1 or m.sprites[j].marks & KILLED):
        j = _next_at(m, j, x, y)
    if (j != NONE) == (others != 0):
        m.parties[guard.who], m.parties[1 - guard.who], m.partners = i, j, 0
        run_rule(m, r)


@rare
def _run_timers(m: Machine) -> None:
    while m.n_timers and m.timers[m.n_timers - 1] >> RULE_BITS <= m.tick:
        m.n_timers -= 1
        r = m.timers[m.n_timers] & (1 << RULE_BITS) - 1
        rule = m.rules[r]
        for k in range(1 if rule.trigger == Trigger.DELAY else gather_in_order(m, rule.first, m.firsts)):
            _run_alone(m, r, NONE if rule.trigger == Trigger.DELAY else current(m, m.firsts[k] & SLOT))
        if rule.period:
            set_timer(m, r, m.tick + rule.period)


@rare
def _run_edge_rules(m: Machine) -> None:
    """Run the edge rules. A sprite that one rule creates is subject to the later ones."""
    listed, n = m.resting, 0
    for r in range(m.n_timed_rules, m.n_edge_rules):
        if listed < m.used:
            for i in range(listed, m.used):
                if _is_outside(m, i):
                    m.firsts[n] = turn_in_family(m, i)
                    n += 1
            listed = m.used
            if m.recording:
                sort(m.firsts, n)
        for k in range(n):
            i = m.firsts[k] & SLOT
            if m.rules[r].first >> m.sprites[i].kind & 1 and _is_outside(m, i):
                _run_alone(m, r, i)


@kernel
def resolve_contacts(m: Machine) -> None:
    """Run the timed rules, the edge rules and the pair rules, once each, on where the sprites are by then."""
    m.stamp += 1
    m.n_links = m.n_involved = m.touched = m.touchers = m.displaced = m.n_events = m.n_shields = m.visits = 0
    m.n_stops, m.first_made, due = 0, m.next_id, m.n_timers > 0
    for i in range(m.resting, m.used):
        place(m, i)
        due |= _is_outside(m, i)
    if due:
        _run_timers(m)
        _run_edge_rules(m)
    for r in range(m.n_edge_rules, m.n_rules if m.n_involved or m.always else 0):
        if m.always and m.reaches[r] != NONE:
            _run_reach(m, r)
        elif m.rules[r].first & m.touched and m.rules[r].second & m.touchers:
            _run_pair_rule(m, r)
        elif m.always and m.rules[r].trigger == Trigger.ALWAYS:
            _run_everywhere(m, r)
    for k in range(m.n_involved):
        m.sprites[m.involved[k]].touching = 0
