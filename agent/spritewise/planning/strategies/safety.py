"""Terms that one sampled future misses: the risk in other futures, and shots still in flight."""

from typing import Any

import numpy as np

from spritewise.frames.frame import MOST_ACTIONS
from spritewise.planning.config import BUDGET, RISK, SEARCH
from spritewise.planning.heuristic.distances import gap
from spritewise.planning.heuristic.tables import Tables
from spritewise.planning.search.futures import Actions, Words, advance, choices, goes_on, has_time
from spritewise.rules.ontology.primitives import Drive
from spritewise.rules.simulator.compiled import (
    DX,
    DY,
    FIRED,
    LARGEST_SNAPSHOT,
    WON,
    Machine,
    entry,
    kernel,
    restore,
    save,
)

Trials = Any
"""A record of dtype TRIALS."""

_DEPTH = RISK.depth
WORDS = _DEPTH * LARGEST_SNAPSHOT

TRIALS = np.dtype(
    [
        ("done", "i8"),  # trials so far: each future is tried with every action
        ("resamples", "i8"),  # the further random draws that a later move must survive to count as safe
        ("losses", "f8", (MOST_ACTIONS,)),
        ("pending", "f8", (MOST_ACTIONS,)),  # a future counts only once every action has been tried in it
        ("untried", "i8", (_DEPTH,)),
    ],
    align=True,
)


@kernel
def risk(m: Machine, h: Tables) -> float:
    """How close the avatar is to harmful things that move or appear by chance. Follows ``estimate``."""
    total, harmful = 0.0, h.lethal | h.hurts[m.sprites[m.avatar].kind]
    for i in range(m.resting, m.used):
        kind = m.sprites[i].kind
        traits = m.classes[kind]
        if harmful >> kind & 1 and traits.drive >= Drive.STRAIGHT:
            weight, cells = 1.0 if h.lethal >> kind & 1 else RISK.hurt, gap(m, m.avatar, i)
            if traits.drive == Drive.STRAIGHT:
                total += weight * RISK.missile * max(RISK.close - cells, 0.0)
            else:
                total += weight * max(RISK.reach * (1 + min(traits.speed, 1.0)) - cells, 0.0) ** 2
        if traits.offspring & harmful and traits.prob < 1:
            weight = 1.0 if traits.offspring & h.lethal else RISK.hurt
            total += weight * RISK.spawner * max(RISK.close - gap(m, m.avatar, i), 0.0) ** 2
    return total


@kernel
def shot_bonus(m: Machine, h: Tables) -> float:
    """A bonus if a shot in the air is on course for something that it removes."""
    most_work = h.work + BUDGET.slice_work
    for i in range(m.resting, m.used):
        shot = m.sprites[i]
        if not (shot.flags & FIRED and m.step[shot.kind] and shot.facing):
            continue
        if h.work > most_work:
            break
        h.work += m.used - m.resting >> 2
        for j in range(m.resting, m.used):
            s = m.sprites[j]
            if not h.prey[shot.kind] >> s.kind & 1 or j == m.avatar or s.flags & FIRED:
                continue
            dx, dy, traits = DX[shot.facing], DY[shot.facing], m.classes[s.kind]
            ticks = ((s.x - shot.x) * dx + (s.y - shot.y) * dy) / m.step[shot.kind]
            drift = ticks * m.step[s.kind] / traits.cooldown if traits.drive == Drive.STRAIGHT else 0.0
            aside = (s.x + DX[s.facing] * drift - shot.x) * dy + (s.y + DY[s.facing] * drift - shot.y) * dx
            if ticks > 0 and abs(aside) < m.block:
                return RISK.shot_bonus
    return 0.0


@entry
def danger_distance(m: Machine, h: Tables) -> float:
    """Cells to the nearest thing that can act and do harm. Follows ``estimate``."""
    nearest = np.inf
    harmful = h.lethal | h.hurts[m.sprites[m.avatar].kind]
    for i in range(m.resting, m.used):
        traits = m.classes[m.sprites[i].kind]
        if harmful >> m.sprites[i].kind & 1 or traits.offspring & harmful:
            nearest = min(nearest, gap(m, m.avatar, i))
    return nearest


@kernel
def _survives(m: Machine, h: Tables, words: Words, depth: int, action: int, resamples: int) -> bool:
    """Play an action from the state saved for ``depth``, then ``resamples`` more times with other draws."""
    future = h.future
    for sample in range(resamples + 1):
        restore(m, words, depth * LARGEST_SNAPSHOT)
        draws, h.future = m.draws, future + (sample << 32)
        advance(m, h, action)
        h.future = future
        if m.outcome != WON and not goes_on(m, h):
            return False
        if m.draws == draws or m.used - m.resting > SEARCH.crowd:
            break
    return True


@kernel
def _escapes(
    m: Machine, h: Tables, trials: Trials, words: Words, plan: Actions, first: int, resamples: int
) -> int:
    """Look depth first for a few safe moves that begin with ``first``. Gives how many, or -1."""
    depth, tries, trials.untried[0] = 0, 0, 1 << first
    most_work = h.work + BUDGET.trial_work // 2
    while 0 <= depth < _DEPTH and tries < RISK.most_tries and h.work < most_work:
        untried = trials.untried[depth]
        if not untried:
            depth -= 1
            continue
        action = int(plan[depth]) if depth < len(plan) else 0
        while not untried >> action & 1:
            action = (action + 1) % h.n_actions
        trials.untried[depth] ^= 1 << action
        tries += 1
        if _survives(m, h, words, depth, action, resamples * (0 < depth < _DEPTH - 1)):
            depth = _DEPTH if m.outcome == WON else depth + 1
            if depth < _DEPTH:
                save(m, words, depth * LARGEST_SNAPSHOT)
                trials.untried[depth] = choices(m, h)
    return depth


@entry
def try_futures(m: Machine, h: Tables, trials: Trials, words: Words, plan: Actions, futures: int) -> bool:
    """Add up, for each first action, the futures in which the next few moves cannot surely avoid a loss.

    The state is the one saved at the start of ``words``. Gives whether all ``futures`` are done.
    """
    while trials.done < futures * h.n_actions:
        if not has_time(h):
            return False
        first = trials.done % h.n_actions
        h.future += (first == 0) << 12
        trials.done += 1
        if first == 0:
            for action in range(h.n_actions):
                trials.pending[action] = 0.0
        if h.actions >> first & 1 and _escapes(m, h, trials, words, plan, first, trials.resamples) < _DEPTH:
            # An escape that needs luck is a smaller loss, and running out of tries proves nothing.
            depth = _escapes(m, h, trials, words, plan, first, 0)
            trials.pending[first] = 1.0 if depth < 0 else RISK.unproven if depth < _DEPTH else RISK.lucky
        for action in range(h.n_actions if first == h.n_actions - 1 else 0):
            trials.losses[action] += trials.pending[action]
    return True
