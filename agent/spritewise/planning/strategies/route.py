"""A route: the cells and the changes to lasting things by which one sampled future was won.

It says nothing about timing, so it stays good when luck turns out otherwise. While a route is
set, nearness to its end stands in for nearness to a win.
"""

from spritewise.planning.heuristic.distances import BARRIER, FAR, survey
from spritewise.planning.heuristic.tables import MAX_MARKS, Guide
from spritewise.rules.simulator.compiled import Machine, cell_of, entry, fingerprint, kernel

_CHANGE = 8
_DETOUR = 2


@kernel
def _arrangement(m: Machine, g: Guide) -> int:
    """A hash of the lasting things and of the avatar's form."""
    total = m.resting_hash + m.sprites[m.avatar].kind
    for i in range(m.resting, m.used):
        if i != m.avatar and g.durable >> m.sprites[i].kind & 1:
            total += fingerprint(m, i)
    return total


@entry
def extend_route(m: Machine, g: Guide) -> None:
    """Add the machine's state to the end of the route."""
    arrangement, cell, progress = _arrangement(m, g), cell_of(m, m.avatar), 0
    if g.n_marks:
        last = g.marks[g.n_marks - 1]
        progress = last.progress + (last.cell != cell) + _CHANGE * (last.arrangement != arrangement)
        if progress == last.progress or g.n_marks == MAX_MARKS:
            return
    mark = g.marks[g.n_marks]
    mark.arrangement, mark.cell, mark.progress = arrangement, cell, progress
    g.n_marks += 1


@kernel
def route_left(m: Machine, g: Guide) -> float:
    """What is left of the route, with the way back onto it. FAR if things are arranged as nowhere on it."""
    arrangement, base, least = _arrangement(m, g), survey(m, g, m.avatar), FAR
    end = g.marks[g.n_marks - 1].progress
    g.work += g.n_marks >> 4
    for k in range(g.n_marks):
        mark = g.marks[k]
        if mark.arrangement == arrangement:
            least = min(
                least, end - mark.progress + _DETOUR * min(g.distances[base + mark.cell], BARRIER >> 4)
            )
    return least
