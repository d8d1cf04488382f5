"""Steps a machine through one sampled future, and counts the effort."""

import numpy as np
from numpy.typing import NDArray

from spritewise.planning.heuristic.tables import Guide
from spritewise.planning.strategies.route import extend_route
from spritewise.rules.ontology.primitives import USE
from spritewise.rules.simulator.compiled import (
    LOST,
    NONE,
    PLAYING,
    Machine,
    entry,
    kernel,
    mix,
    state_hash,
    step,
)

Actions = NDArray[np.int8]
Words = NDArray[np.int64]
"""Room for snapshots."""
_TALLEST_PILE, _MOST_BIRTHS = 12, 512
_EVERY_MOVE = 0b11111


@kernel
def prime(m: Machine, g: Guide) -> None:
    """Call before each step. Luck depends on the tick alone, so a search cannot shop for it."""
    m.random = mix(g.future + m.tick)
    g.unborn = m.next_id
    g.steps += 1
    g.work += 12 + 2 * (m.used - m.resting)


@kernel
def has_time(g: Guide) -> bool:
    return g.steps < g.step_limit and g.work < g.work_limit


@kernel
def goes_on(m: Machine, g: Guide) -> bool:
    """Whether to search on after a step. Not if sprites multiply on one spot: soon a step takes seconds."""
    births = m.next_id - g.unborn
    if m.outcome != PLAYING or births > _MOST_BIRTHS:
        return False
    for j in range(m.resting, m.used if births > _TALLEST_PILE else 0):
        born, pile = m.sprites[j], 0
        for i in range(j, m.used if born.id >= g.unborn else 0):
            s = m.sprites[i]
            pile += s.id >= g.unborn and s.x == born.x and s.y == born.y
        if pile > _TALLEST_PILE:
            return False
    return True


@kernel
def choices(m: Machine, g: Guide) -> int:
    """The actions worth trying, NIL among them."""
    kind = m.sprites[m.avatar].kind
    return g.actions if kind == g.form else _EVERY_MOVE | (m.classes[kind].child != NONE) << USE


@entry
def state_key(m: Machine, g: Guide) -> int:
    """Equal for states with the same future, the time limit aside."""
    return state_hash(m) + mix(m.tick % g.period)


@entry
def play(m: Machine, g: Guide, actions: Actions, at: int, until: int) -> int:
    """Play ``actions[at:]`` while there is time, the game goes on, and the state's key is not ``until``.

    Gives the index of the first action not played. An ``until`` of 0 matches no state. A line on which
    sprites multiply on one spot counts as lost.
    """
    while at < len(actions) and m.outcome == PLAYING and has_time(g):
        if until and state_key(m, g) == until:
            break
        if g.routing:
            extend_route(m, g)
        prime(m, g)
        step(m, actions[at])
        if m.outcome == PLAYING and not goes_on(m, g):
            m.outcome = LOST
        at += 1
    return at
