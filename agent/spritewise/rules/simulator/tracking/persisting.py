"""Searches on for the draws behind a transition that a guided step did not produce.

A guided step mends each wrong sprite's own draw. That fails where the cause is another sprite, or
one that no frame shows. So this changes the draws near each fault at random, and keeps what is no worse.
"""

import numpy as np
from numpy.typing import NDArray

from spritewise.frames.frame import X, Y
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine.chance import below
from spritewise.rules.simulator.machine.layout import DREW_BIRTH, MAX_FAULTS, NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.pasts import Rows
from spritewise.rules.simulator.machine.sprites import held
from spritewise.rules.simulator.tracking.following import SOURCE, is_wrong, match_births, try_again

_ANYWHERE = 1 << 30


@kernel
def _fault(m: Machine, count: int, x: int, y: int, reach: int, keep: bool) -> int:
    if keep and count < MAX_FAULTS:
        fault = m.faults[count]
        fault.x, fault.y, fault.reach = x, y, reach
        m.n_faults = count + 1
    return count + 1


@kernel
def _faults(m: Machine, before: Rows, after: Rows, work: Rows, spare: int, keep: bool) -> int:
    """Count what the last step got wrong. With ``keep``, list it in ``m.faults``."""
    count, near = 0, 2 * m.block
    for r in range(len(before)):
        if is_wrong(m, after, work, r):
            count = _fault(m, count, before[r, X], before[r, Y], near, keep)
    for r in range(len(after) - m.n_births, len(after)):
        if work[r, SOURCE] == NONE:
            count = _fault(m, count, after[r, X], after[r, Y], near, keep)
    for k in range(spare):
        count = _fault(m, count, m.sprites[m.found[k]].x, m.sprites[m.found[k]].y, near, keep)
    if m.score != m.seen_score and not (m.outcome == WON and m.seen_score == 1 > m.score):
        count = _fault(m, count, 0, 0, _ANYWHERE, keep)
    for slot in range(m.n_resources + (m.health != NONE) if m.outcome == PLAYING and m.avatar != NONE else 0):
        if held(m, m.avatar, slot) != m.seen_stock[slot]:
            count = _fault(m, count, m.sprites[m.avatar].x, m.sprites[m.avatar].y, near, keep)
    return count


@kernel
def _redraw(m: Machine) -> None:
    """From the best choices so far, change those of up to three sprites near one fault.

    Now and then they may be anywhere, since a hunter goes by where its target is in mid-tick.
    """
    fault, n = m.faults[below(m, m.n_faults)], 0
    reach = _ANYWHERE if fault.reach >= 0 and below(m, 4) == 0 else fault.reach
    for i in range(m.loaded):
        hint = m.hints[i]
        hint.attempt, hint.flips = hint.best_attempt, hint.best_flips
        if hint.drew and max(abs(hint.from_x - fault.x), abs(hint.from_y - fault.y)) <= reach:
            m.joined[n] = i
            n += 1
    for _ in range(1 + below(m, 3) if n else 0):
        hint = m.hints[m.joined[below(m, n)]]
        hint.attempt = below(m, 1 << 16)
        hint.flips = below(m, 16) if hint.drew & DREW_BIRTH else 0


@entry
def persist(
    m: Machine, action: int, before: Rows, after: Rows, work: Rows, words: NDArray[np.int64], spare: int
) -> int:
    """Go on from ``guided_step``, which gave ``spare``, for up to ``m.patience`` steps. Gives the same.

    ``m.seen_score`` and ``m.seen_stock`` must hold the later frame's score, resources and health.
    """
    best = _ANYWHERE
    m.guided = 1
    for left in range(m.patience, -2, -1):
        count = _faults(m, before, after, work, spare, False)
        if count == 0 or left < 0:
            break
        if count <= best:
            best = _faults(m, before, after, work, spare, True)
            for i in range(m.loaded):
                hint = m.hints[i]
                hint.best_attempt, hint.best_flips = hint.attempt, hint.flips
        if left == 0:
            m.faults[0].reach, m.n_faults = -1, 1  # Nothing is near, so the last step repeats the best.
        _redraw(m)
        try_again(m, action, before, work, words)
        spare = match_births(m, after, work)
    m.guided = 0
    return spare
