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
def _turn(m: Machine, i: int) -> int:
    """A sort key for when the framework meets a sprite: by row, by class, and by its place in the class."""
    s = m.sprites[i]
    return (row_at(m, s.y) << 39 | s.kind << 33 | place_in_class(m, i)) << 16 | i


@kernel
def _put_in_order(m: Machine, slots: NDArray[np.int64], n: int) -> None:
    for k in range(n):
        slots[k] = _turn(m, slots[k])
    sort(slots, n)


@kernel
def _list_firsts(m: Machine, rule: Any) -> int:
    """List the sprites that a pair rule may act on in ``m.firsts``, and give their number."""
    n, mutual = 0, rule.first & rule.second != 0
    for k in range(m.n_involved):
        s = m.sprites[m.involved[k]]
        if rule.first >> s.kind & 1 and (mutual or s.touching & rule.second):
            m.firsts[n] = m.involved[k]
            n += 1
    # Otherwise their order seldom shows but in ids and events, which a search does without.
    if mutual or m.recording:
        _put_in_order(m, m.firsts, n)
    return n


@kernel
def _join_firsts(m: Machine, i: int, done: int, n: int) -> int:
    """Add a sprite that the rule itself has just caused to be touched, unless its turn has passed."""
    key, k = _turn(m, i), n
    if key < m.firsts[done]:
        return n
    while m.firsts[k - 1] > key:
        m.firsts[k] = m.firsts[k - 1]
        k -= 1
    m.firsts[k] = key
    return n + 1


@kernel
def _act_on(m: Machine, rule: Any, i: int, unborn: int) -> None:
    """Run a rule on sprite ``i``, once for each second sprite that it still overlaps."""
    seconds = overlapping(m, i, rule.second)
    if seconds > 1:
        _put_in_order(m, m.seconds, seconds)
    for k in range(seconds):
        j = m.seconds[k] & SLOT
        if m.sprites[i].flags & KILLED:
            return
        if m.sprites[j].id >= unborn or not overlap(m, i, j) or _is_missed(m, i, j):
            continue
        if ALTERING >> rule.effect & 1:
            i = wake(m, i)
            if i == NONE:
                return
        if apply(m, rule, i, j):
            m.score += rule.score
        if m.recording:
            _record(m, i, j)


@kernel
def _run_pair_rule(m: Machine, rule: Any) -> None:
    unborn, used, listed = m.next_id, m.used, m.n_involved
    k, n = 0, _list_firsts(m, rule)
    while k < n:
        i = m.firsts[k] & SLOT
        s = m.sprites[i]
        if s.touching & rule.second and not s.flags & KILLED and (i >= m.resting or is_present(m, i)):
            _act_on(m, rule, i, unborn)
        while rule.first & rule.second and listed < m.n_involved:
            j = m.involved[listed]
            listed += 1
            if j < used and rule.first >> m.sprites[j].kind & 1:
                n = _join_firsts(m, j, k, n)
        k += 1


@kernel
def _run_edge_rules(m: Machine, outside: int) -> None:
    """``m.firsts`` lists the sprites that are ``outside``. What one rule creates, later ones meet."""
    for r in range(m.n_edge_rules):
        used = m.used
        for k in range(outside):
            i = m.firsts[k]
            if m.rules[r].first >> m.sprites[i].kind & 1 and _is_outside(m, i):
                apply(m, m.rules[r], i, NONE)
        for i in range(used, m.used):
            m.firsts[outside] = i
            outside += 1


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
    if outside:
        _run_edge_rules(m, outside)
    for r in range(m.n_edge_rules, m.n_rules if m.n_involved else 0):
        if m.rules[r].first & m.touched and m.rules[r].second & m.touchers:
            _run_pair_rule(m, m.rules[r])
    for k in range(m.n_involved):
        m.sprites[m.involved[k]].touching = 0
