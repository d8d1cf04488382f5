"""How far two parties are from meeting: by the avatar's walking, or by its pushing.

Each measure leaves the number of barriers on its path in ``g.barriers``, and the first in ``g.gate``.
"""

from spritewise.planning.guide import Guide
from spritewise.planning.terrain import BARRIER, UNREACHED, cell_of, survey
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import DX, DY, NONE, SLIDE, STRAIGHT, Machine
from spritewise.rules.simulator.sprites import gather

FAR = 1e6
_OUT_OF_REACH = 3.0
_TURN = 0.5
_MOST_PAIRS = 2048


@kernel
def gap(m: Machine, i: int, j: int) -> float:
    """The Manhattan distance between two sprites, in cells."""
    a, b = m.sprites[i], m.sprites[j]
    return (abs(a.x - b.x) + abs(a.y - b.y)) / m.block


@kernel
def _list_targets(m: Machine, classes: int, focus: int) -> int:
    if focus != NONE and classes >> m.sprites[focus].kind & 1:
        m.found[0] = focus
        return 1
    return gather(m, classes)


@kernel
def _aim(m: Machine, g: Guide, j: int, shot: int) -> float:
    """How far the avatar is from the line along which a flying shot would meet sprite ``j``."""
    a, b = m.sprites[m.avatar], m.sprites[j]
    dx, dy = (b.x - a.x) / m.block, (b.y - a.y) / m.block
    upright = m.classes[a.kind].drive == SLIDE or abs(dy) > abs(dx)
    if m.classes[b.kind].drive == STRAIGHT:
        lead = abs(dy if upright else dx) * m.step[b.kind] / (m.classes[b.kind].cooldown * m.step[shot])
        dx, dy = dx + DX[b.facing] * lead, dy + DY[b.facing] * lead
    return abs(dx if upright else dy)


@kernel
def walk(m: Machine, g: Guide, classes: int, focus: int, shot: int) -> float:
    """The avatar's distance to the nearest of ``classes``, or to hitting it with a ``shot`` that flies."""
    base, here = survey(m, g, m.avatar), cell_of(m, m.avatar)
    best, nearest = UNREACHED, NONE
    n = _list_targets(m, classes, focus)
    g.work += n >> 2
    for k in range(n):
        j = m.found[k]
        distance = g.distances[base + (g.homes[j] if j < m.resting else cell_of(m, j))]
        if distance == UNREACHED and (shot != NONE or g.restless >> m.sprites[j].kind & 1):
            distance = UNREACHED - BARRIER + int(gap(m, m.avatar, j))
        if distance < best:
            best, nearest = distance, j
    g.barriers, g.gate, g.nearest = 0, NONE, nearest
    if nearest == NONE:
        return FAR
    cell, straight = cell_of(m, nearest), gap(m, m.avatar, nearest)
    if best >= UNREACHED - BARRIER or (shot != NONE and best >= BARRIER):
        cells = straight + _OUT_OF_REACH
    else:
        g.barriers, g.gate = best // BARRIER, g.gates[base + cell]
        whole = abs(cell % m.columns - here % m.columns) + abs(cell // m.columns - here // m.columns)
        cells = best % BARRIER + (straight - whole) / 2
        # A turn on the spot has to count as progress, or a narrow search never makes one.
        avatar, leads = m.sprites[m.avatar], g.leads[base + cell]
        if m.classes[avatar.kind].turns_first and leads and not leads >> avatar.facing & 1:
            cells += _TURN
    return cells if shot == NONE else (max(cells, 2.0) + _aim(m, g, nearest, shot)) / 2


@kernel
def push(m: Machine, g: Guide, actors: int, classes: int, focus: int, every: bool) -> float:
    """The walk and the pushes that bring one of ``actors``, or ``every`` one, to one of ``classes``."""
    n_actors = gather(m, actors)
    for k in range(n_actors):
        g.actors[k] = m.found[k]
    n = _list_targets(m, classes, focus)
    n_actors = min(n_actors, _MOST_PAIRS // max(n, 1) + 1)
    g.work += n_actors * (2 + (n >> 2))
    total, best, chosen, gate, barriers = 0.0, FAR, NONE, NONE, 0
    for a in range(n_actors):
        i = g.actors[a]
        base, least, goal = survey(m, g, i), UNREACHED, 0
        for k in range(n):
            cell = cell_of(m, m.found[k])
            if g.distances[base + cell] < least and m.found[k] != i:
                least, goal = g.distances[base + cell], cell
        if least == UNREACHED:
            total += FAR * every
            continue
        total += 2 * (least % BARRIER)
        first_gate = g.gates[base + goal]
        base = survey(m, g, m.avatar)
        approach = min(g.distances[base + cell_of(m, i)], 8 * BARRIER)
        cost = (
            (least // BARRIER + approach // BARRIER) * BARRIER
            + 2 * (least % BARRIER)
            + approach % BARRIER / 2
        )
        if cost < best:
            best, chosen, barriers = cost, least % BARRIER, least // BARRIER + approach // BARRIER
            gate = g.gates[base + cell_of(m, i)] if BARRIER <= approach < 8 * BARRIER else first_gate
    g.barriers, g.gate = barriers, gate
    if chosen == NONE:
        return FAR
    return best - barriers * BARRIER + (total - 2 * chosen if every else 0.0)
