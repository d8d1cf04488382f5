"""Finds which rules fire in a tick, on whom, and in what order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spritewise.rules.simulator.effects import ALTERING, apply
from spritewise.rules.simulator.grid import overlap, overlapping, place, row_at, wake
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import CARRIED, FIRED, KILLED, MAX_EVENTS, NONE, Machine
from spritewise.rules.simulator.order import SLOT, place_in_class, sort
from spritewise.rules.simulator.sprites import is_present


@kernel
def _is_outside(m: Machine, i: int) -> bool:
    s = m.sprites[i]
    return s.x < 0 or s.y < 0 or s.x + m.block > m.width or s.y + m.block > m.height


@kernel
def _is_missed(m: Machine, i: int, j: int) -> bool:
    """The framework files sprites by row, and overlooks a second sprite that hangs in from the row above."""
    y, other = m.sprites[i].y, m.sprites[j].y
    row, other_row = row_at(m, y), row_at(m, other)
    return other_row == row - 1 and y != row * m.block and other != other_row * m.block


@kernel
def _record(m: Machine, i: int, j: int) -> None:
    """Note an event if the avatar or its shot is involved, once for each pair of classes."""
    kinds = m.avatar_classes
    if not kinds >> m.sprites[i].kind & 1 and (
        kinds >> m.sprites[j].kind & 1 or not m.sprites[i].flags & FIRED
    ):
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
def _put_in_order(m: Machine, slots: NDArray[np.int64], n: int) -> None:
    """Sort ``n`` slots as the framework meets them: by row, by class, and by their place in the class."""
    for k in range(n):
        s = m.sprites[slots[k]]
        slots[k] |= (row_at(m, s.y) << 39 | s.kind << 33 | place_in_class(m, slots[k])) << 16
    sort(slots, n)
    for k in range(n):
        slots[k] &= SLOT


@kernel
def _list_firsts(m: Machine, rule: Any) -> int:
    """List the sprites that a pair rule may act on in ``m.firsts``, and give their number."""
    n = 0
    for k in range(m.n_involved):
        i = m.involved[k]
        s = m.sprites[i]
        if rule.first >> s.kind & 1 and s.touching & rule.second:
            m.firsts[n] = i
            n += 1
    if n > 1 and (rule.first & rule.second or m.recording):
        _put_in_order(m, m.firsts, n)
    return n


@kernel
def _run_pair_rule(m: Machine, rule: Any) -> None:
    unborn = m.next_id
    for k in range(_list_firsts(m, rule)):
        i = m.firsts[k]
        if m.sprites[i].flags & KILLED or (i < m.resting and not is_present(m, i)):
            continue
        seconds = overlapping(m, i, rule.second)
        if seconds > 1:
            _put_in_order(m, m.seconds, seconds)
        for q in range(seconds):
            j = m.seconds[q]
            if m.sprites[i].flags & KILLED:
                break
            if m.sprites[j].id >= unborn or not overlap(m, i, j) or _is_missed(m, i, j):
                continue
            if ALTERING >> rule.effect & 1:
                i = wake(m, i)
                if i == NONE:
                    break
            if apply(m, rule, i, j):
                m.score += rule.score
            if m.recording:
                _record(m, i, j)


@kernel
def resolve_contacts(m: Machine) -> None:
    """Run the edge rules and then the pair rules, once each, on where the sprites are by then."""
    m.stamp += 1
    m.n_links = m.n_involved = m.touched = m.touchers = m.n_events = 0
    outside = 0
    for i in range(m.resting, m.used):
        m.sprites[i].flags &= ~CARRIED
        place(m, i)
        if _is_outside(m, i):
            m.firsts[outside] = i
            outside += 1
    for r in range(m.n_edge_rules if outside else 0):
        for k in range(outside):
            i = m.firsts[k]
            if m.rules[r].first >> m.sprites[i].kind & 1 and _is_outside(m, i):
                apply(m, m.rules[r], i, NONE)
    for r in range(m.n_edge_rules, m.n_rules if m.n_involved else 0):
        if m.rules[r].first & m.touched and m.rules[r].second & m.touchers:
            _run_pair_rule(m, m.rules[r])
    for k in range(m.n_involved):
        m.sprites[m.involved[k]].touching = 0
