"""Path distances over what blocks or kills, for the avatar and for the things that it pushes.

A *barrier* is an obstacle that the rules offer some way to remove or cross. Paths may lead through
barriers, at a price that makes their number count before the length. Each measure of a gap
leaves the number of barriers on its path in ``g.barriers``, and the first in ``g.gate``.
"""

from spritewise.planning.heuristic.tables import MAX_SURVEYS, SURVEY_CELLS, Guide
from spritewise.rules.ontology.primitives import RIGHT, UP, Drive
from spritewise.rules.simulator.compiled import (
    DX,
    DY,
    MAX_CELLS,
    NONE,
    Machine,
    cell_of,
    entry,
    gather,
    held,
    is_present,
    kernel,
    mix,
)

BARRIER = 1 << 12
UNREACHED = 1 << 30
_DIGGING = 2
_KICK, _STOPPER = 1, 6


@kernel
def _mark(kind: int, cell: int) -> int:
    return mix(cell << 6 | kind)


@entry
def note_resting(m: Machine, g: Guide) -> None:
    """Call after the machine has loaded a frame."""
    for kind in range(m.n_classes):
        g.resting_sums[kind] = 0
    for i in range(m.resting):
        g.homes[i] = cell_of(m, i)
        g.resting_sums[m.sprites[i].kind] += _mark(m.sprites[i].kind, g.homes[i])


@kernel
def look_around(m: Machine, g: Guide) -> None:
    """Note which classes exist, which of them the avatar cannot enter now, and the terrain's signature."""
    form = m.sprites[m.avatar].kind
    present, signature = 0, m.columns << 16 | m.rows
    for kind in range(m.n_classes):
        present |= (m.census[kind] > 0) << kind
        if g.terrain >> kind & 1:
            signature += g.resting_sums[kind]
            first, end = m.class_start[kind], m.class_start[kind + 1]
            for i in range(first, end if m.resting_census[kind] < end - first else first):
                if not is_present(m, i):
                    signature -= _mark(kind, g.homes[i])
    for i in range(m.resting, m.used):
        if g.terrain >> m.sprites[i].kind & 1:
            signature += _mark(m.sprites[i].kind, cell_of(m, i))
    blocks, lethal = g.blocks[form], g.kills[form]
    for k in range(g.n_tolls):
        toll = g.tolls[k]
        if toll.forms >> form & 1:
            paid = toll.least <= held(m, m.avatar, toll.resource) <= toll.most
            if toll.fatal:
                lethal |= toll.classes & g.sheltered if paid else toll.classes
            elif paid:
                blocks &= ~toll.classes
    g.present, g.signature, g.lethal, g.shut = present, signature, lethal, blocks | lethal & ~g.restless


@kernel
def _paint(m: Machine, g: Guide) -> None:
    g.painted = g.signature
    for cell in range(m.columns * m.rows):
        g.ground[cell] = 0
    for i in range(m.used):
        kind = m.sprites[i].kind
        if g.terrain >> kind & 1 and (i >= m.resting or is_present(m, i)):
            g.ground[g.homes[i] if i < m.resting else cell_of(m, i)] |= 1 << kind


@kernel
def _relax(g: Guide, base: int, cell: int, distance: int, gate: int, leads: int, tail: int) -> int:
    if distance == g.distances[base + cell]:
        g.leads[base + cell] |= leads
    elif distance < g.distances[base + cell]:
        g.distances[base + cell], g.gates[base + cell], g.leads[base + cell] = distance, gate, leads
        if not g.queued[cell]:
            g.queued[cell], g.queue[tail % MAX_CELLS] = 1, cell
            return tail + 1
    return tail


@kernel
def _slide(
    m: Machine,
    g: Guide,
    base: int,
    start: int,
    direction: int,
    kind: int,
    distance: int,
    gate: int,
    tail: int,
) -> int:
    """Reach the cells along a kick. Stopping short of an obstacle takes something to be put in the way."""
    dx, dy = DX[direction], DY[direction]
    column, row, shift = start % m.columns + dx, start // m.columns + dy, dy * m.columns + dx
    cell, inside = start + shift, True
    # Beyond a cell that is reached sooner, a kick from there does as well.
    while inside and g.distances[base + cell] >= distance:
        g.work += 1
        if g.ground[cell] & (g.blocks[kind] | g.kills[kind]):
            return _relax(g, base, cell, distance + _KICK, gate, 0, tail)
        column, row = column + dx, row + dy
        inside = 0 <= column < m.columns and 0 <= row < m.rows
        free = inside and not g.ground[cell + shift] & g.blocks[kind]
        tail = _relax(g, base, cell, distance + _KICK + _STOPPER * free, gate, 0, tail)
        cell += shift
    return tail


@kernel
def _flood(m: Machine, g: Guide, base: int, start: int, shut: int, soft: int, kind: int) -> None:
    """An obstacle is paid for on leaving it, so that a path may end on one."""
    pushed = not m.avatar_classes >> kind & 1
    for cell in range(m.columns * m.rows):
        g.distances[base + cell] = UNREACHED
    passable = g.removable if pushed else g.removable | g.crossable
    no_footing = g.shut & ~g.removable & ~g.crossable if pushed else 0
    head, tail = 0, _relax(g, base, start, 0, NONE, 0, 0)
    while head < tail:
        cell = g.queue[head % MAX_CELLS]
        head += 1
        g.queued[cell] = 0
        distance, gate, leads = g.distances[base + cell] + 1, g.gates[base + cell], g.leads[base + cell]
        ground = g.ground[cell] if cell != start else 0
        if ground & g.shelters:
            ground &= ~g.sheltered
        if ground & shut & ~soft:
            if ground & shut & ~soft & ~passable:
                continue
            distance, gate = distance + BARRIER, cell if gate == NONE else gate
        elif ground & shut:
            distance += _DIGGING
        elif ground & g.portals and not pushed:
            exits = 0
            for portal in range(m.n_classes):
                exits |= ((ground & g.portals) >> portal & 1) << max(m.classes[portal].exit_kind, 0)
            for i in range(m.used):
                if exits >> m.sprites[i].kind & 1:
                    tail = _relax(g, base, cell_of(m, i), distance - 1, gate, leads, tail)
            continue
        row = cell // m.columns
        column = cell - row * m.columns
        for direction in range(UP, RIGHT + 1):
            dx, dy = DX[direction], DY[direction]
            if not (0 <= column + dx < m.columns and 0 <= row + dy < m.rows):
                continue
            shift = dy * m.columns + dx
            if pushed and not (0 <= column - dx < m.columns and 0 <= row - dy < m.rows):
                continue
            if pushed and g.ground[cell - shift] & no_footing:
                continue
            if g.kickable >> kind & 1:
                tail = _slide(m, g, base, cell, direction, kind, distance, gate, tail)
            else:
                tail = _relax(g, base, cell + shift, distance, gate, leads if leads else 1 << direction, tail)
    g.work += head


@kernel
def survey(m: Machine, g: Guide, i: int) -> int:
    """Where in the guide's survey tables the paths from sprite ``i`` are, until the next survey."""
    kind, start, pushed = m.sprites[i].kind, cell_of(m, i), i != m.avatar
    shut, soft = g.shut, g.restless | g.fords
    if pushed:
        shut = g.blocks[kind] | g.kills[kind]
    else:
        traits = m.classes[kind]
        if traits.child != NONE and (traits.ammo == NONE or held(m, i, traits.ammo) > traits.min_ammo):
            soft |= g.prey[traits.child]
    key = mix(mix(mix(g.signature + g.shut) + soft) + (start << 6 | kind))
    cells = m.columns * m.rows
    slot = (key & 0xFFFFFFFF) * min(SURVEY_CELLS // cells, MAX_SURVEYS) >> 32
    if g.survey_keys[slot] != key:
        g.survey_keys[slot] = key
        if g.painted != g.signature:
            _paint(m, g)
        _flood(m, g, slot * cells, start, shut, soft, kind)
    return slot * cells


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
    upright = not m.classes[a.kind].actions >> UP & 1 or abs(dy) > abs(dx)
    if m.classes[b.kind].drive == Drive.STRAIGHT:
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
