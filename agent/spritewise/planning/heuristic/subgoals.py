"""Works back from something wanted, through what it needs, to something that can be done now.

The cost of a chain is a STAGE for each thing that is still needed, plus the distance of its first
errand, squeezed below a STAGE. So the estimate falls with every step along the chain.
"""

from typing import Any

from spritewise.planning.heuristic.distances import FAR, push, walk
from spritewise.planning.heuristic.tables import MAX_ERRANDS, Guide
from spritewise.rules.ontology.primitives import Drive
from spritewise.rules.simulator.compiled import NONE, Machine, cell_of, held, is_present, kernel

STAGE = 64.0
WAITING = 5 * STAGE
"""The cost of what happens without the avatar's doing."""
HOPELESS = 64 * STAGE
_MOST_PICKUPS = 24


@kernel
def _ask(g: Guide, removes: int, creates: int, gains: int, cost: float, focus: int) -> None:
    """Add an errand, unless this pursuit has had it already."""
    removes, creates, gains = removes & ~g.asked_removes, creates & ~g.asked_creates, gains & ~g.asked_gains
    if (removes or creates or gains) and g.n_errands < MAX_ERRANDS:
        errand = g.errands[g.n_errands]
        errand.removes, errand.creates, errand.gains = removes, creates, gains
        errand.cost, errand.focus = cost, focus
        g.n_errands += 1
        g.asked_removes |= removes
        g.asked_creates |= creates
        g.asked_gains |= gains


@kernel
def sprite_at(m: Machine, cell: int, classes: int) -> int:
    """A sprite of one of ``classes`` in a cell, or NONE."""
    i = m.cells[cell].first_resting
    while i != NONE:
        if classes >> m.sprites[i].kind & 1 and is_present(m, i):
            return i
        i = m.sprites[i].next
    for i in range(m.resting, m.used):
        if classes >> m.sprites[i].kind & 1 and cell_of(m, i) == cell:
            return i
    return NONE


@kernel
def _ask_to_pass(m: Machine, g: Guide, cost: float) -> None:
    """Ask for the barrier at ``g.gate`` to go, or for the resource or form that crosses it."""
    i = sprite_at(m, g.gate, g.terrain & (g.removable | g.crossable) & g.shut & ~g.sheltered)
    if i == NONE:
        return
    kind, forms, gains = m.sprites[i].kind, 0, 0
    for form in range(m.n_classes):
        if m.avatar_classes >> form & 1 and not (g.blocks[form] | g.kills[form]) >> kind & 1:
            forms |= 1 << form
    for k in range(g.n_tolls):
        toll = g.tolls[k]
        if toll.fatal and toll.classes >> kind & 1:
            forms &= ~toll.forms
            if toll.resource != NONE and held(m, m.avatar, toll.resource) < toll.least:
                gains |= 1 << toll.resource
    _ask(g, 1 << kind, forms & ~g.present, gains, cost, i)


@kernel
def _distance(m: Machine, g: Guide, way: Any, errand: Any, every: bool) -> float:
    """How far a way is from being taken: FAR if it needs something first, which is then asked for."""
    actor, target, cost = way.actor, way.target, errand.cost + STAGE
    if way.removes & errand.removes:
        if target & way.removes:
            target &= errand.removes
        else:
            actor &= errand.removes
    form = m.sprites[m.avatar].kind
    traits = m.classes[form]
    resource, short = way.resource, way.amount - held(m, m.avatar, way.resource)
    walks, shoots = actor >> form & 1, actor & g.shots[form]
    if walks and not shoots:
        target &= ~g.kills[form]
    if shoots and not walks and traits.ammo != NONE:
        resource, short = traits.ammo, traits.min_ammo + 1 - held(m, m.avatar, traits.ammo)
    absent = target != 0 and not target & g.present
    g.barriers = 0
    if way.target and not target:
        return FAR
    if resource != NONE and short > 0:
        _ask(g, 0, 0, 1 << resource, errand.cost + 2 * STAGE * min(short, _MOST_PICKUPS), NONE)
    elif not (walks or shoots or actor & g.present & (g.pushable | g.restless)):
        if not target and actor & g.present:
            return -1.0
        forms = actor
        for kind in range(m.n_classes):
            forms |= (g.shots[kind] & actor != 0) << kind
        _ask(g, 0, forms, 0, cost + (WAITING + STAGE) * absent, errand.focus)
        if absent and not forms & m.avatar_classes:
            _ask(g, 0, target, 0, cost + WAITING + STAGE, NONE)
    elif absent:
        _ask(g, 0, target, 0, cost, NONE)
    elif walks or shoots:
        flies = not walks and m.classes[traits.child].drive == Drive.STRAIGHT and m.step[traits.child] > 0
        return walk(m, g, target, errand.focus, traits.child if flies else NONE)
    elif actor & g.present & g.pushable and target:
        return push(m, g, actor & g.pushable, target, errand.focus, every and actor & errand.removes != 0)
    else:
        return -1.0
    return FAR


@kernel
def pursue(m: Machine, g: Guide, removes: int, creates: int, gains: int, focus: int, every: bool) -> float:
    """The cost of removing or creating one of some classes, or of gaining a resource.

    With ``every``, all the sprites of ``removes`` must go in the end, so one that cannot is hopeless.
    """
    g.n_errands = g.asked_removes = g.asked_creates = g.asked_gains = 0
    _ask(g, removes, creates, gains, 0.0, focus)
    best, at = 2 * HOPELESS, 0
    while at < g.n_errands:
        errand = g.errands[at]
        g.work += 1 + (g.n_ways >> 3)
        for w in range(g.n_ways if errand.cost < best else 0):
            way = g.ways[w]
            wanted = way.creates & errand.creates or way.gains & errand.gains
            if not (wanted or (way.removes & errand.removes and not way.creates & errand.removes)):
                continue
            cells = _distance(m, g, way, errand, every and at == 0)
            if cells >= FAR:
                continue
            cost = errand.cost + (WAITING if cells < 0 else STAGE * cells / (STAGE + cells))
            if g.barriers:
                # A way that is barred for good still shows which direction is better.
                cost = HOPELESS + cost + STAGE * g.barriers
                if g.gate != NONE:
                    _ask_to_pass(m, g, errand.cost + 4 * STAGE * min(g.barriers, 12))
            best = min(best, cost)
        at += 1
    return best
