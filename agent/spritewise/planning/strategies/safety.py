"""What one sampled future hides: dangers that did not happen to strike, and shots still in the air."""

from typing import Any

import numpy as np

from spritewise.planning.heuristic.distances import gap
from spritewise.planning.heuristic.tables import Guide
from spritewise.planning.search.futures import Actions, Words, choices, goes_on, has_time, prime
from spritewise.rules.ontology.primitives import USE, Drive
from spritewise.rules.simulator.compiled import (
    DX,
    DY,
    FIRED,
    LARGEST_SNAPSHOT,
    NONE,
    WON,
    Machine,
    entry,
    kernel,
    restore,
    save,
    step,
)

Trials = Any
"""A record of dtype TRIALS."""

_DEPTH = 4
WORDS = _DEPTH * LARGEST_SNAPSHOT
_MOST_TRIES = 40
_LUCKY = 0.25
_PROMISE = 6.0

TRIALS = np.dtype(
    [
        ("done", "i8"),  # trials so far: each future is tried with every action
        ("doubts", "i8"),  # the further draws of luck that a later move must survive to count as safe
        ("losses", "f8", (USE + 1,)),
        ("pending", "f8", (USE + 1,)),  # a future counts only once every action has been tried in it
        ("untried", "i8", (_DEPTH,)),
    ],
    align=True,
)


@kernel
def peril(m: Machine, g: Guide) -> float:
    """How close the avatar is to harmful things that move or appear by chance. Follows ``estimate``."""
    total, hurts = 0.0, g.hurts[m.sprites[m.avatar].kind]
    for i in range(m.resting, m.used):
        kind = m.sprites[i].kind
        traits = m.classes[kind]
        if (g.lethal | hurts) >> kind & 1 and traits.drive > Drive.STRAIGHT:
            pace = min(traits.speed, 1.0)
            nearness = max(1.5 + 1.5 * pace - gap(m, m.avatar, i), 0.0)
            total += nearness * nearness * (1.0 if g.lethal >> kind & 1 else 0.25)
        elif g.lethal >> kind & 1 and traits.drive == Drive.STRAIGHT:
            total += max(2.0 - gap(m, m.avatar, i), 0.0) / 4
        if traits.child != NONE and g.lethal >> traits.child & 1 and traits.prob < 1:
            total += 2 * max(2.0 - gap(m, m.avatar, i), 0.0) ** 2
    return total


@kernel
def promise(m: Machine, g: Guide) -> float:
    """A bonus if a shot in the air is on course for something that it removes."""
    for i in range(m.resting, m.used):
        shot = m.sprites[i]
        if not (shot.flags & FIRED and m.step[shot.kind] and shot.facing):
            continue
        for j in range(m.resting, m.used):
            s = m.sprites[j]
            if not g.prey[shot.kind] >> s.kind & 1 or j == m.avatar or s.flags & FIRED:
                continue
            dx, dy, traits = DX[shot.facing], DY[shot.facing], m.classes[s.kind]
            ticks = ((s.x - shot.x) * dx + (s.y - shot.y) * dy) / m.step[shot.kind]
            drift = ticks * m.step[s.kind] / traits.cooldown if traits.drive == Drive.STRAIGHT else 0.0
            aside = (s.x + DX[s.facing] * drift - shot.x) * dy + (s.y + DY[s.facing] * drift - shot.y) * dx
            if ticks > 0 and abs(aside) < m.block:
                return _PROMISE
    return 0.0


@entry
def danger_distance(m: Machine, g: Guide) -> float:
    """Cells to the nearest thing that can act and do harm. Follows ``estimate``."""
    nearest = np.inf
    harmful = g.lethal | g.hurts[m.sprites[m.avatar].kind]
    for i in range(m.resting, m.used):
        traits = m.classes[m.sprites[i].kind]
        if harmful >> m.sprites[i].kind & 1 or (traits.child != NONE and harmful >> traits.child & 1):
            nearest = min(nearest, gap(m, m.avatar, i))
    return nearest


@kernel
def _survives(m: Machine, g: Guide, words: Words, depth: int, action: int, doubts: int) -> bool:
    """Play an action from the state saved for ``depth``, again with other luck for each doubt."""
    future = g.future
    for doubt in range(doubts + 1):
        restore(m, words, depth * LARGEST_SNAPSHOT)
        draws, g.future = m.draws, future + (doubt << 32)
        prime(m, g)
        step(m, action)
        g.future = future
        if m.outcome != WON and not goes_on(m, g):
            return False
        if m.draws == draws:
            break
    return True


@kernel
def _escapes(
    m: Machine, g: Guide, trials: Trials, words: Words, plan: Actions, first: int, doubts: int
) -> int:
    """Look depth first for a few safe moves that begin with ``first``. Gives how many, or -1."""
    depth, tries, trials.untried[0] = 0, 0, 1 << first
    while 0 <= depth < _DEPTH and tries < _MOST_TRIES:
        untried = trials.untried[depth]
        if not untried:
            depth -= 1
            continue
        action = int(plan[depth]) if depth < len(plan) else 0
        while not untried >> action & 1:
            action = (action + 1) % (USE + 1)
        trials.untried[depth] ^= 1 << action
        tries += 1
        if _survives(m, g, words, depth, action, doubts * (0 < depth < _DEPTH - 1)):
            depth = _DEPTH if m.outcome == WON else depth + 1
            if depth < _DEPTH:
                save(m, words, depth * LARGEST_SNAPSHOT)
                trials.untried[depth] = choices(m, g)
    return depth


@entry
def try_futures(m: Machine, g: Guide, trials: Trials, words: Words, plan: Actions, futures: int) -> bool:
    """Add up, for each first action, the futures in which the next few moves cannot surely avoid a loss.

    The state is the one saved at the start of ``words``. Gives whether all ``futures`` are done.
    """
    while trials.done < futures * (USE + 1):
        if not has_time(g):
            return False
        first = trials.done % (USE + 1)
        g.future += (first == 0) << 12
        trials.done += 1
        if first == 0:
            for action in range(USE + 1):
                trials.pending[action] = 0.0
        if g.actions >> first & 1 and _escapes(m, g, trials, words, plan, first, trials.doubts) < _DEPTH:
            # An escape that needs luck is a smaller loss, and running out of tries proves nothing.
            depth = _escapes(m, g, trials, words, plan, first, 0)
            trials.pending[first] = 1.0 if depth < 0 else 0.5 if depth < _DEPTH else _LUCKY
        for action in range(USE + 1 if first == USE else 0):
            trials.losses[action] += trials.pending[action]
    return True
