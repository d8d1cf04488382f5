"""Beam search through one sampled future: a tick at a time, keeping a few good and varied states.

A line is judged by its latest estimate and by what it went through, so that progress counts for
more when it is early and a brush with danger is not forgotten. The line of the plan already held
is always kept, so a plan gives way only to a better one.
"""

from typing import Any

import numpy as np

from spritewise.planning.heuristic.tables import Guide
from spritewise.planning.search.futures import Words, choices, goes_on, has_time, prime
from spritewise.planning.strategies.safety import peril, promise
from spritewise.rules.ontology.primitives import USE
from spritewise.rules.simulator.compiled import (
    FIRED,
    LARGEST_SNAPSHOT,
    WON,
    Machine,
    call_at,
    cell_of,
    entry,
    fingerprint,
    index_directly,
    kernel,
    restore,
    save,
    snapshot_size,
    step,
)

Beam = Any
"""A record of dtype BEAM."""

SWEEPING, WINS, LASTS, DIES = range(4)

MAX_WIDTH = 128
MAX_HORIZON = 256
_LAYER_WORDS = 1 << 20
WORDS = 2 * _LAYER_WORDS + LARGEST_SNAPSHOT
_CROWDING = 1.5
_HASTE = 0.1
_DISCOUNT = 0.95

LINE = np.dtype(
    [
        ("past", "f8"),  # the cost of what it went through
        ("estimate", "f8"),
        ("rank", "f8"),
        ("key", "i8"),  # equal for lines that differ only in what the avatar has no hand in
        ("saved", "i8"),
        ("cell", "i4"),
        ("parent", "i2"),
        ("action", "i1"),
        ("planned", "i1"),
    ],
    align=True,
)

BEAM = np.dtype(
    [
        *((name, "i8") for name in ("width", "horizon", "first_actions", "n_planned", "score")),
        *((name, "i8") for name in ("depth", "n_lines", "next_line", "n_offers", "n_words")),
        ("caution", "f8"),
        ("plan", "i1", (MAX_HORIZON,)),
        ("offers", LINE, (MAX_WIDTH * (USE + 1),)),
        ("lines", LINE, (MAX_HORIZON + 1, MAX_WIDTH)),  # each layer has its best line first
    ],
    align=True,
)
index_directly(BEAM)


@entry
def aim(m: Machine, b: Beam, words: Words) -> None:
    """Start a sweep from the machine's state."""
    root = b.lines[0, 0]
    root.past, root.saved, root.planned = 0.0, 0, 1
    save(m, words, 0)
    b.depth, b.n_lines, b.next_line, b.n_offers, b.n_words, b.score = 0, 1, 0, 0, 0, m.score


@kernel
def _offer(m: Machine, g: Guide, b: Beam, words: Words, action: int) -> None:
    if b.n_words + snapshot_size(m) > _LAYER_WORDS:
        return
    parent, line = b.lines[b.depth, b.next_line], b.offers[b.n_offers]
    b.n_offers += 1
    line.parent, line.action, line.cell = b.next_line, action, cell_of(m, m.avatar)
    line.planned = parent.planned and b.depth < b.n_planned and b.plan[b.depth] == action
    line.saved = (b.depth + 1) % 2 * _LAYER_WORDS + b.n_words
    b.n_words += save(m, words, line.saved) - line.saved
    line.key = m.resting_hash + m.score + m.used
    for i in range(m.resting, m.used):
        if i == m.avatar or m.sprites[i].flags & FIRED or g.durable >> m.sprites[i].kind & 1:
            line.key += fingerprint(m, i)
    gain = m.score - b.score
    line.estimate = call_at(g.estimate_code, m, g)
    cost = line.estimate - promise(m, g) - np.sign(gain) * np.log1p(abs(gain))
    line.past = parent.past + (_HASTE * cost + b.caution * peril(m, g)) * _DISCOUNT**b.depth
    line.rank = line.past + cost
    g.work += 12 + m.used - m.resting


@kernel
def _select(g: Guide, b: Beam) -> None:
    """Make the next layer of the best offers, with few that stand in the same cell."""
    b.depth, b.n_lines, n = b.depth + 1, 0, b.n_offers
    g.work += n * b.width >> 3
    while n and b.n_lines < b.width:
        best = 0
        for k in range(n):
            if b.offers[k].planned and b.n_lines == 1:
                best = k
                break
            if b.offers[k].rank < b.offers[best].rank:
                best = k
        b.lines[b.depth, b.n_lines] = b.offers[best]
        chosen, kept = b.lines[b.depth, b.n_lines], 0
        b.n_lines += 1
        for k in range(n):
            offer = b.offers[k]
            if k != best and (offer.key != chosen.key or offer.planned):
                offer.rank += _CROWDING * (offer.cell == chosen.cell)
                b.offers[kept] = offer
                kept += 1
        n = kept
    b.next_line = b.n_offers = b.n_words = 0


@entry
def sweep(m: Machine, g: Guide, b: Beam, words: Words) -> int:
    """Search while there is time. Whatever it gives, the best line so far ends at ``b.lines[b.depth, 0]``."""
    while has_time(g):
        saved = b.lines[b.depth, b.next_line].saved
        restore(m, words, saved)
        actions = choices(m, g) if b.depth else b.first_actions
        for action in range(USE + 1):
            if not actions >> action & 1:
                continue
            if actions & (1 << action) - 1:
                restore(m, words, saved)
            prime(m, g)
            step(m, action)
            if m.outcome == WON:
                b.depth += 1
                last = b.lines[b.depth, 0]
                last.parent, last.action, last.estimate = b.next_line, action, -np.inf
                return WINS
            if goes_on(m, g):
                _offer(m, g, b, words, action)
        b.next_line += 1
        if b.next_line == b.n_lines:
            if not b.n_offers:
                return DIES
            _select(g, b)
            if b.depth >= b.horizon:
                return LASTS
    return SWEEPING


def best_line(b: Beam) -> list[int]:
    """The actions of the best line so far."""
    parents, actions = b["lines"]["parent"], b["lines"]["action"]
    line, path = 0, []
    for depth in range(b["depth"], 0, -1):
        path.append(int(actions[depth, line]))
        line = parents[depth, line]
    return path[::-1]
