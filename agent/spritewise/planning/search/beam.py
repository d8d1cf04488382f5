"""Beam search through one sampled future: a tick at a time, keeping a few good and varied states.

A line is judged by its latest estimate and by what it went through, so that progress counts for
more when it is early and earlier risks still count. The line of the plan already held
is always kept, so a plan gives way only to a better one.
"""

from typing import Any

import numpy as np

from spritewise.frames.frame import MOST_ACTIONS
from spritewise.planning.config import BUDGET, SEARCH
from spritewise.planning.heuristic.tables import Tables
from spritewise.planning.search.futures import Words, advance, choices, goes_on, has_time
from spritewise.planning.search.novelty import visit_slot
from spritewise.planning.strategies.safety import risk, shot_bonus
from spritewise.rules.simulator.compiled import (
    FIRED,
    LARGEST_SNAPSHOT,
    WON,
    Machine,
    call_at,
    cell_of,
    entry,
    fingerprint,
    kernel,
    lowest_bit,
    restore,
    save,
    snapshot_size,
)

Beam = Any
"""A record of dtype BEAM."""

SWEEPING, WINS, SURVIVES, DIES = range(4)

MAX_WIDTH = 128
MAX_HORIZON = 256
_LAYER_WORDS = 1 << 20
WORDS = 2 * _LAYER_WORDS + LARGEST_SNAPSHOT

LINE = np.dtype(
    [
        ("past", "f8"),  # the discounted cost of its earlier states
        ("estimate", "f8"),
        ("rank", "f8"),
        ("key", "i8"),  # equal for lines that differ only in what the avatar does not affect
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
        *((name, "i8") for name in ("depth", "n_lines", "next_line", "tried", "n_candidates", "n_words")),
        ("risk_weight", "f8"),
        ("plan", "i1", (MAX_HORIZON,)),
        ("candidates", LINE, (MAX_WIDTH * MOST_ACTIONS,)),
        ("lines", LINE, (MAX_HORIZON + 1, MAX_WIDTH)),  # each layer has its best line first
    ],
    align=True,
)


@entry
def set_root(m: Machine, h: Tables, b: Beam, words: Words) -> None:
    """Start a sweep from the machine's state, which counts as a visit to it."""
    b.tried = 0
    h.visits[visit_slot(m, h)] += h.penalise_revisits
    root = b.lines[0, 0]
    root.past, root.saved, root.planned = 0.0, 0, 1
    save(m, words, 0)
    b.depth, b.n_lines, b.next_line, b.n_candidates, b.n_words, b.score = 0, 1, 0, 0, 0, m.score


@kernel
def _add_candidate(m: Machine, h: Tables, b: Beam, words: Words, action: int) -> None:
    if b.n_words + snapshot_size(m) > _LAYER_WORDS:
        return
    parent, line = b.lines[b.depth, b.next_line], b.candidates[b.n_candidates]
    b.n_candidates += 1
    line.parent, line.action, line.cell = b.next_line, action, cell_of(m, m.avatar)
    line.planned = parent.planned and b.depth < b.n_planned and b.plan[b.depth] == action
    line.saved = (b.depth + 1) % 2 * _LAYER_WORDS + b.n_words
    b.n_words += save(m, words, line.saved) - line.saved
    line.key = m.resting_hash + m.score + m.used
    for i in range(m.resting, m.used):
        if i == m.avatar or m.sprites[i].flags & FIRED or h.durable >> m.sprites[i].kind & 1:
            line.key += fingerprint(m, i)
    gain = m.score - b.score
    line.estimate = call_at(h.estimate_code, m, h)
    cost = line.estimate - shot_bonus(m, h) - np.sign(gain) * np.log1p(abs(gain))
    if h.penalise_revisits:
        visits = h.visits[visit_slot(m, h)]
        cost += SEARCH.revisit_penalty * visits + SEARCH.cubic_revisit_penalty * visits * visits * visits
    line.past = (
        parent.past + (SEARCH.path_weight * cost + b.risk_weight * risk(m, h)) * SEARCH.discount**b.depth
    )
    line.rank = line.past + cost
    h.work += BUDGET.node_work + m.used - m.resting


@kernel
def _select(h: Tables, b: Beam) -> None:
    """Make the next layer of the best candidates, with few that stand in the same cell."""
    b.depth, b.n_lines, n = b.depth + 1, 0, b.n_candidates
    h.work += n * b.width >> 3
    while n and b.n_lines < b.width:
        best = 0
        for k in range(n):
            if b.candidates[k].planned and b.n_lines == 1:
                best = k
                break
            if b.candidates[k].rank < b.candidates[best].rank:
                best = k
        b.lines[b.depth, b.n_lines] = b.candidates[best]
        chosen, kept = b.lines[b.depth, b.n_lines], 0
        b.n_lines += 1
        for k in range(n):
            candidate = b.candidates[k]
            if k != best and (candidate.key != chosen.key or candidate.planned):
                candidate.rank += SEARCH.crowding * (candidate.cell == chosen.cell)
                b.candidates[kept] = candidate
                kept += 1
        n = kept
    b.next_line = b.n_candidates = b.n_words = 0


@entry
def sweep(m: Machine, h: Tables, b: Beam, words: Words) -> int:
    """Search while there is time. Whatever it gives, the best line so far ends at ``b.lines[b.depth, 0]``."""
    while has_time(h):
        restore(m, words, b.lines[b.depth, b.next_line].saved)
        untried = (choices(m, h) if b.depth else b.first_actions) & ~b.tried
        action = lowest_bit(untried)
        advance(m, h, action)
        if m.outcome == WON:
            b.depth += 1
            last = b.lines[b.depth, 0]
            last.parent, last.action, last.estimate = b.next_line, action, -np.inf
            return WINS
        if goes_on(m, h):
            _add_candidate(m, h, b, words, action)
        b.tried = (b.tried | 1 << action) * (untried != 1 << action)
        if b.tried:
            continue
        b.next_line += 1
        if b.next_line == b.n_lines:
            if not b.n_candidates:
                return DIES
            _select(h, b)
            if b.depth >= b.horizon:
                return SURVIVES
    return SWEEPING


def best_line(b: Beam) -> list[int]:
    """The actions of the best line so far."""
    parents, actions = b["lines"]["parent"], b["lines"]["action"]
    line, path = 0, []
    for depth in range(b["depth"], 0, -1):
        path.append(int(actions[depth, line]))
        line = parents[depth, line]
    return path[::-1]
