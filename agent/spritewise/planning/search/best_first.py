"""Best-first search with duplicate detection, which takes its next state from three queues in turn.

One queue trusts the estimate. One prefers novel states and then the estimate, which gets past the
estimate's dead ends. One prefers novel states and then short paths, for when the estimate misleads.
"""

import math
from typing import Any

import numpy as np

from spritewise.planning.context import Bench, Scene
from spritewise.planning.heuristic.tables import Guide
from spritewise.planning.search import best_first
from spritewise.planning.search.futures import Words, choices, goes_on, has_time, prime, state_key
from spritewise.planning.search.novelty import (
    GENERATIONS,
    MEMORY,
    STALE,
    STATE_SLOTS,
    Memory,
    is_new_state,
    novelty,
)
from spritewise.rules.ontology.primitives import USE
from spritewise.rules.simulator.compiled import (
    LARGEST_SNAPSHOT,
    NONE,
    WON,
    Machine,
    call_at,
    entry,
    index_directly,
    kernel,
    mix,
    new_record,
    population,
    restore,
    save,
    snapshot_size,
    step,
)

Tree = Any
"""A record of dtype TREE."""

GROWING, FOUND, EXHAUSTED, FULL = range(4)

_MAX_NODES = STATE_SLOTS * 3 // 4
_MAX_WORDS = 16 << 20
WORDS = _MAX_WORDS + LARGEST_SNAPSHOT
_MAX_DEPTH = 2048
_QUEUES = 3
_SAVE_EVERY = 4
_GREED = 32.0
_HASTE = 4096.0
_NODE_BITS = 22

NODE = np.dtype(
    [("parent", "i4"), ("saved", "i4"), ("depth", "i2"), ("action", "i1"), ("expanded", "i1")], align=True
)
"""``saved`` is where its snapshot starts. Most have none, and are reached by replay from one that has."""

TREE = np.dtype(
    [
        *((name, "i8") for name in ("n_nodes", "n_words", "turn", "max_depth", "shuffle")),
        *((name, "i8") for name in ("found", "best", "richest", "top_score", "winning_score")),
        ("best_estimate", "f8"),
        ("enough", "f8"),  # an estimate below this ends the search as a win does
        ("sizes", "i8", (_QUEUES,)),
        ("trail", "i1", (_MAX_DEPTH,)),
        ("nodes", NODE, (_MAX_NODES,)),
        ("queues", "i8", (_QUEUES * _MAX_NODES,)),
    ],
    align=True,
)
index_directly(TREE)


@kernel
def _enqueue(t: Tree, q: int, priority: int, node: int) -> None:
    heap = q * _MAX_NODES
    item, at = priority << _NODE_BITS | node, t.sizes[q]
    t.sizes[q] += 1
    while at and t.queues[heap + (at - 1 >> 1)] > item:
        t.queues[heap + at] = t.queues[heap + (at - 1 >> 1)]
        at = at - 1 >> 1
    t.queues[heap + at] = item


@kernel
def _dequeue(t: Tree, q: int) -> int:
    heap = q * _MAX_NODES
    first, size = t.queues[heap], t.sizes[q] - 1
    item, at = t.queues[heap + size], 0
    t.sizes[q] = size
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and t.queues[heap + child + 1] < t.queues[heap + child]
        if t.queues[heap + child] >= item:
            break
        t.queues[heap + at], at = t.queues[heap + child], child
    t.queues[heap + at] = item
    return first & (1 << _NODE_BITS) - 1


@kernel
def _add(t: Tree, parent: int, action: int) -> int:
    node = t.nodes[t.n_nodes]
    node.parent, node.action, node.saved, node.expanded = parent, action, NONE, 0
    node.depth = t.nodes[parent].depth + 1
    t.n_nodes += 1
    return t.n_nodes - 1


@kernel
def _is_sliding(m: Machine, g: Guide) -> bool:
    """Whether something that was kicked is on its way across the screen."""
    for i in range(m.resting, m.used if population(m, g.sliding) else 0):
        s = m.sprites[i]
        if g.sliding >> s.kind & 1 and 0 <= s.x < m.columns * m.block and 0 <= s.y < m.rows * m.block:
            return True
    return False


@kernel
def _search_key(m: Machine, g: Guide) -> int:
    """The state's key, without a facing that the avatar's next step replaces before anything reads it."""
    avatar = m.sprites[m.avatar]
    facing = avatar.facing
    if g.faceless >> avatar.kind & 1 and not population(m, g.sliding):
        avatar.facing = 0
    key = state_key(m, g)
    avatar.facing = facing
    return key


@entry
def plant(m: Machine, g: Guide, t: Tree, memory: Memory, words: Words) -> None:
    """Start a search from the machine's state. The memory must be in a new generation."""
    root = t.nodes[0]
    root.parent, root.saved, root.depth, root.expanded = NONE, 0, 0, 0
    t.n_nodes, t.n_words = 1, save(m, words, 0)
    t.best, t.best_estimate, t.richest, t.top_score, t.found = 0, np.inf, 0, m.score, NONE
    t.sizes[0], t.sizes[1], t.sizes[2], t.queues[0], t.turn = 1, 0, 0, 0, 0
    is_new_state(memory, _search_key(m, g))


@kernel
def _file(t: Tree, child: int, cost: float, level: int) -> None:
    depth = t.nodes[child].depth
    noise = mix(child + t.shuffle) & 255 if t.shuffle else 0
    priority = int(16 * cost) + noise
    _enqueue(t, 0, priority + depth, child)
    if level != STALE:
        _enqueue(t, 1, (level << 32) + priority + depth, child)
        _enqueue(t, 2, (level << 32) + depth + (noise >> 4), child)


@entry
def grow(m: Machine, g: Guide, t: Tree, memory: Memory, words: Words) -> int:
    """Search while there is time, on a machine that has loaded the same frame as for ``plant``.

    Once it has found a win, it goes on to look for one with a higher score.
    """
    while has_time(g):
        if not t.sizes[0]:
            return EXHAUSTED
        if t.n_nodes + USE >= _MAX_NODES:
            return FULL
        t.turn += 1
        at = _dequeue(t, t.turn % _QUEUES if t.sizes[t.turn % _QUEUES] else 0)
        node = t.nodes[at]
        if node.expanded or node.depth >= min(t.max_depth, _MAX_DEPTH):
            continue
        node.expanded = 1
        ancestor, behind = at, 0
        while t.nodes[ancestor].saved == NONE:
            t.trail[behind] = t.nodes[ancestor].action
            ancestor, behind = t.nodes[ancestor].parent, behind + 1
        restore(m, words, t.nodes[ancestor].saved)
        for k in range(behind):
            prime(m, g)
            step(m, t.trail[behind - 1 - k])
        here = t.n_words
        if behind >= _SAVE_EVERY and here + snapshot_size(m) > _MAX_WORDS:
            return FULL
        end = save(m, words, here)
        if behind >= _SAVE_EVERY:
            node.saved, t.n_words = here, end
        actions, least = choices(m, g), np.inf
        was_sliding, slides_on = _is_sliding(m, g), False
        for action in range(USE + 1):
            if not actions >> action & 1:
                continue
            if action:
                restore(m, words, here)
            prime(m, g)
            step(m, action)
            if m.outcome == WON and (t.found == NONE or m.score > t.winning_score):
                t.found, t.winning_score = _add(t, at, action), m.score
                return FOUND
            if not goes_on(m, g) or not is_new_state(memory, _search_key(m, g)):
                continue
            child, cost = _add(t, at, action), call_at(g.estimate_code, m, g)
            g.work += 20
            slides_on |= was_sliding and not action
            sliding = _is_sliding(m, g)
            if sliding and slides_on and action:  # It seldom pays to move before a kick has run its course.
                _file(t, child, cost + _HASTE, STALE)
            elif sliding and not (was_sliding and action):  # Only at its end can a kick be judged.
                _file(t, child, 0.0, STALE)
            else:
                _file(t, child, cost - _GREED * m.score * (t.found != NONE), novelty(m, g, memory))
            if m.score > t.top_score:
                t.richest, t.top_score = child, m.score
            # A state with only one way on may be a slide into a loss.
            if least < np.inf and max(least, cost) < t.best_estimate:
                t.best, t.best_estimate = at, max(least, cost)
            least = min(least, cost)
        if t.best_estimate < t.enough:
            t.found = t.best
            return FOUND
    return GROWING


def path_to(t: Tree, node: int) -> list[int]:
    """The actions from the root to a node."""
    parents, actions, path = t["nodes"]["parent"], t["nodes"]["action"], []
    while node:
        path.append(int(actions[node]))
        node = parents[node]
    return path[::-1]


class Search:
    _scene: Scene
    _future: int
    root_key: int

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._tree = new_record(TREE)
        self._memory = new_record(MEMORY)
        self._words = np.zeros(best_first.WORDS, np.int64)

    def start(self, enough: float = -math.inf, shuffled: bool = False) -> None:
        """Search from the machine's state for a win, or for an estimate below ``enough``."""
        bench, tree, memory = self._bench, self._tree, self._memory
        if memory["generation"] == GENERATIONS - 1:
            self._memory = memory = new_record(MEMORY)
        memory["generation"] += 1
        self._scene, self._future, self.root_key = bench.scene, bench.draw_future(), bench.key()
        tree["enough"], tree["shuffle"] = enough, self._future * shuffled
        best_first.plant(bench.machine, bench.guide, tree, memory, self._words)

    def grow(self, max_depth: int, share: float = 1.0, stop_at_chance: bool = False) -> int:
        """Search until a share of the budget is gone. Gives GROWING, FOUND, EXHAUSTED or FULL."""
        bench, result = self._bench, GROWING
        bench.go_to(self._scene)
        bench.guide["future"], self._tree["max_depth"] = self._future, max_depth
        draws = bench.machine["draws"]
        for _ in bench.meter.slices(share):
            result = best_first.grow(bench.machine, bench.guide, self._tree, self._memory, self._words)
            if result != GROWING or (stop_at_chance and bench.machine["draws"] != draws):
                break
        return result

    def enrich(self, max_depth: int, share: float) -> None:
        """After a win is found, look for wins that score more until a share of the budget is gone."""
        while self.grow(max_depth, share, stop_at_chance=True) == FOUND:
            pass

    def found_line(self) -> list[int]:
        return best_first.path_to(self._tree, self._tree["found"])

    def best_line(self) -> list[int]:
        """The way to the state with the lowest estimate or, if that is the root, to the last one expanded."""
        tree = self._tree
        return best_first.path_to(tree, tree["best"] or max(tree["nodes"][tree["n_nodes"] - 1]["parent"], 0))

    def richest_line(self) -> list[int]:
        """The way to the state with the highest score."""
        return best_first.path_to(self._tree, self._tree["richest"])
