"""How far a state is from a win, and how near to a loss, in cells of walking. Lower is better."""

import numpy as np

from spritewise.planning.heuristic.distances import gap, look_around, survey
from spritewise.planning.heuristic.subgoals import STAGE, pursue, sprite_at
from spritewise.planning.heuristic.tables import SCORE, Guide
from spritewise.planning.strategies.route import route_left
from spritewise.rules.ontology.primitives import Drive, Test
from spritewise.rules.simulator.compiled import (
    DX,
    DY,
    NONE,
    WON,
    Machine,
    cell_of,
    entry,
    gather,
    held,
    kernel,
    population,
)

UNIT = 8 * STAGE
"""The worth of each sprite that a winning ending counts."""
OFF_ROUTE = 32 * UNIT
_SIDELINE = 0.1
_HOMING, _STAYING = 0.8, 4.0


@kernel
def _to_win(m: Machine, g: Guide) -> float:
    best = -1.0
    for e in range(m.n_endings):
        ending = m.endings[e]
        if ending.outcome != WON or ending.test == Test.TIMEOUT:
            continue
        excess = population(m, ending.classes) - ending.limit
        cost = UNIT * max(abs(excess) - 1, 0)
        if best >= 0 and cost >= best:
            continue
        grows = excess < 0 and ending.test != Test.AT_MOST
        removes, creates = ending.classes * (not grows), ending.classes * grows
        cost += pursue(m, g, removes, creates, 0, NONE, ending.limit == 0)
        best = cost if best < 0 else min(best, cost)
    return max(best, 0.0)


@kernel
def _ticks_to_harm(m: Machine, g: Guide, i: int) -> float:
    """When a threat would reach what it must not. Negative if it is not on its way to one."""
    s = m.sprites[i]
    traits, victims, cells = m.classes[s.kind], g.victims[s.kind], -1.0
    if traits.drive == Drive.STRAIGHT:
        cell = cell_of(m, i)
        row, column = cell // m.columns, cell % m.columns
        while s.facing and 0 <= row < m.rows and 0 <= column < m.columns:
            if m.cells[row * m.columns + column].resting_classes & victims:
                cells = (abs(column * m.block - s.x) + abs(row * m.block - s.y)) / m.block
                break
            row, column = row + DY[s.facing], column + DX[s.facing]
    else:
        for k in range(gather(m, victims)):
            cells = gap(m, i, m.found[k]) if k == 0 else min(cells, gap(m, i, m.found[k]))
    g.work += 3
    return cells * traits.cooldown / traits.speed


@kernel
def _pressure(m: Machine, g: Guide) -> float:
    """The cost of the threats that are on their way, and of getting to the most urgent."""
    total, soonest, urgent = 0.0, 1e9, NONE
    for i in range(m.resting, m.used):
        if g.threats >> m.sprites[i].kind & 1:
            ticks = _ticks_to_harm(m, g, i)
            if ticks >= 0:
                total += STAGE
                if ticks < soonest:
                    soonest, urgent = ticks, i
    if urgent != NONE:
        cost = pursue(m, g, 1 << m.sprites[urgent].kind, 0, 0, urgent, False)
        total += 2 * cost if cost < STAGE else STAGE
    return total


@kernel
def _obstruction(m: Machine, g: Guide, i: int, goal: int) -> int:
    """A removable sprite that keeps chaser ``i`` from its goal, or NONE if it has a step left to take."""
    s, found = m.sprites[i], NONE
    dx, dy = np.sign(m.sprites[goal].x - s.x), np.sign(m.sprites[goal].y - s.y)
    for axis in range(2):
        shift = dy * m.columns if axis else dx
        cell = cell_of(m, i) + shift
        if shift and 0 <= cell < m.columns * m.rows:
            blocker = sprite_at(m, cell, g.blocks[s.kind])
            if blocker == NONE:
                return NONE
            if g.removable >> m.sprites[blocker].kind & 1:
                found = blocker
    return found


@kernel
def _delay(m: Machine, g: Guide) -> float:
    """The cost of the chasers that have yet to get where they are going, and of freeing the first."""
    total, urgent = 0.0, NONE
    for i in range(m.resting, m.used):
        if g.strays >> m.sprites[i].kind & 1 and gather(m, m.classes[m.sprites[i].kind].targets):
            total += STAGE * gap(m, i, m.found[0]) / 4
            urgent = _obstruction(m, g, i, m.found[0]) if urgent == NONE else urgent
    if urgent != NONE:
        total += 2 + min(pursue(m, g, 1 << m.sprites[urgent].kind, 0, 0, urgent, False), STAGE)
    return total


@kernel
def _thirst(m: Machine, g: Guide) -> float:
    """The cost of being short of the resources that keep the avatar alive."""
    total, done = 0.0, ~g.reserves
    for k in range(g.n_tolls):
        toll = g.tolls[k]
        if toll.fatal and toll.resource != NONE and not done >> toll.resource & 1:
            done |= 1 << toll.resource
            stock = held(m, m.avatar, toll.resource)
            if stock < m.resource_cap[toll.resource]:
                cost = min(pursue(m, g, 0, 0, 1 << toll.resource, NONE, False), STAGE)
                total += (3 * STAGE + cost) * 6 / (max(stock - toll.least, -1) + 3) ** 1.5
    return total


@entry
def estimate(m: Machine, g: Guide) -> float:
    """For a game that is not over."""
    look_around(m, g)
    total = route_left(m, g) if g.n_marks else 0.0
    g.route_left = min(total, OFF_ROUTE)
    if not g.n_marks or total >= OFF_ROUTE:
        total = g.route_left + _to_win(m, g)
    if g.outlasts:
        total = _SIDELINE * (total + min(pursue(m, g, 0, 0, SCORE, NONE, False), STAGE) / 4)
    if g.refuge != NONE:
        # The pull is weak from afar, so that stores are laid in first, and strong once it is there.
        away = min(g.distances[survey(m, g, m.avatar) + g.refuge], STAGE)
        total += _HOMING * away + _STAYING * min(away, 2)
    if g.threats:
        total += _pressure(m, g) - 2 * UNIT * population(m, g.wards)
    if g.assets:
        total += min(pursue(m, g, 0, g.assets, 0, NONE, False), STAGE) - STAGE * population(m, g.assets)
    if g.strays:
        total += _delay(m, g)
    if g.reserves:
        total += _thirst(m, g)
    return total
