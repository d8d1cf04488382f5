"""What one sampled future hides: dangers that did not happen to strike, and shots still in the air."""

from typing import Any

import numpy as np

from spritewise.planning.futures import Actions, choices, has_time, prime
from spritewise.planning.guide import Guide
from spritewise.planning.meetings import gap
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.layout import DX, DY, FIRED, LOST, NONE, STRAIGHT, USE, WON, Machine
from spritewise.rules.simulator.snapshots import LARGEST_SNAPSHOT, restore, save
from spritewise.rules.simulator.stepping import step

Trials = Any
"""A record of dtype TRIALS."""

_DEPTH = 4
_MOST_STEPS = 48
_PROMISE = 6.0

TRIALS = np.dtype(
    [
        ("done", "i8"),  # trials so far: each future is tried with every action
        ("losses", "f8", (USE + 1,)),
        ("untried", "i8", (_DEPTH,)),
        ("words", "i8", (_DEPTH * LARGEST_SNAPSHOT,)),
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
        if (g.lethal | hurts) >> kind & 1 and traits.drive > STRAIGHT:
            pace = min(traits.speed, 1.0)
            nearness = max(1.5 + 1.5 * pace - gap(m, m.avatar, i), 0.0)
            total += nearness * nearness * (1.0 if g.lethal >> kind & 1 else 0.25)
        elif traits.child != NONE and g.lethal >> traits.child & 1 and traits.prob < 1:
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
            drift = ticks * m.step[s.kind] / traits.cooldown if traits.drive == STRAIGHT else 0.0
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


@entry
def try_futures(m: Machine, g: Guide, trials: Trials, plan: Actions, futures: int) -> bool:
    """Add up, for each first action, the futures in which no next few moves avoid a loss.

    The state is the one saved at the start of ``trials.words``. Gives whether all ``futures`` are done.
    """
    while trials.done < futures * (USE + 1):
        first = trials.done % (USE + 1)
        if first == 0:
            if not has_time(g):
                return False
            g.future += 1 << 12
        trials.done += 1
        depth, spent, trials.untried[0] = 0, 0, g.actions & 1 << first
        while 0 <= depth < _DEPTH and spent < _MOST_STEPS:
            untried = trials.untried[depth]
            if not untried:
                depth -= 1
                continue
            action = np.int64(plan[depth]) if depth < len(plan) else 0
            while not untried >> action & 1:
                action = (action + 1) % (USE + 1)
            trials.untried[depth] ^= 1 << action
            restore(m, trials.words, depth * LARGEST_SNAPSHOT)
            prime(m, g)
            step(m, action)
            spent += 1
            if m.outcome == WON:
                depth = _DEPTH
            elif m.outcome != LOST:
                depth += 1
                if depth < _DEPTH:
                    save(m, trials.words, depth * LARGEST_SNAPSHOT)
                    trials.untried[depth] = choices(m, g)
        # Running out of steps is not proof of a loss.
        trials.losses[first] += 1.0 if depth < 0 else 0.5 if depth < _DEPTH else 0.0
    return True
