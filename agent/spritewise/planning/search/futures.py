"""Steps a machine through one sampled future, and counts the effort."""

import numpy as np
from numpy.typing import NDArray

from spritewise.planning.config import BUDGET, SEARCH
from spritewise.planning.heuristic.tables import Tables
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


@kernel
def advance(m: Machine, h: Tables, action: int) -> None:
    """Take one step. Random draws depend on the future and the tick alone, so a search cannot pick them."""
    m.random = mix(h.future + m.tick)
    h.first_new_id = m.next_id
    step(m, action)
    work = BUDGET.step_work + BUDGET.sprite_work * (m.used - m.resting) + m.visits // BUDGET.visits_a_unit
    work += m.n_involved * min(m.n_involved >> 2, BUDGET.contact_work)
    h.work += work
    h.steps += 1 + work // BUDGET.heavy_step


@kernel
def has_time(h: Tables) -> bool:
    return h.steps < h.step_limit and h.work < h.work_limit


@kernel
def goes_on(m: Machine, h: Tables) -> bool:
    """Whether to search on after a step. Not if sprites multiply or pile up: soon a step takes seconds."""
    births = m.next_id - h.first_new_id
    if m.outcome != PLAYING or births > SEARCH.most_births or m.visits > SEARCH.most_visits:
        return False
    for j in range(m.resting, m.used if births > SEARCH.tallest_pile else 0):
        born, pile = m.sprites[j], 0
        for i in range(j, m.used if born.id >= h.first_new_id else 0):
            s = m.sprites[i]
            pile += s.id >= h.first_new_id and s.x == born.x and s.y == born.y
        if pile > SEARCH.tallest_pile:
            return False
    return True


@kernel
def choices(m: Machine, h: Tables) -> int:
    """The actions worth trying, with NIL where that is one."""
    kind = m.sprites[m.avatar].kind
    return h.actions if kind == h.form else m.classes[kind].actions | m.waits


@entry
def state_key(m: Machine, h: Tables) -> int:
    """Equal for states with the same future, the time limit aside."""
    return state_hash(m) + mix(m.tick % h.period) + (h.by_score & (m.score != 0)) * mix(-1)


@entry
def play(m: Machine, h: Tables, actions: Actions, at: int, until: int) -> int:
    """Play ``actions[at:]`` while there is time, the game goes on, and the state's key is not ``until``.

    Gives the index of the first action not played. An ``until`` of 0 matches no state. A line on which
    sprites multiply or pile up counts as lost.
    """
    while at < len(actions) and m.outcome == PLAYING and has_time(h):
        if until and state_key(m, h) == until:
            break
        advance(m, h, actions[at])
        if m.outcome == PLAYING and not goes_on(m, h):
            m.outcome = LOST
        at += 1
    return at


@entry
def trace_avatar(m: Machine, h: Tables, actions: Actions, places: Words) -> int:
    """Play on, and write the avatar's x and y after each action. Gives the number written."""
    count, luck, draws, enough = 0, m.random, m.draws, h.work + BUDGET.slice_work // 2
    while count < len(actions) and m.outcome == PLAYING and h.work < enough:
        advance(m, h, actions[count])
        if m.avatar == NONE or (m.outcome == PLAYING and not goes_on(m, h)):
            break
        places[count, 0], places[count, 1] = m.sprites[m.avatar].x, m.sprites[m.avatar].y
        count += 1
    m.random, m.draws = luck, draws
    return count
