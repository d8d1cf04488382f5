"""Best-first search with duplicate detection, which takes its next state from three queues in turn.

One queue trusts the estimate. One prefers novel states and then the estimate, which gets past the
estimate's dead ends. One prefers novel states and then short paths, for when the estimate misleads.
"""

import math
from typing import Any

import numpy as np

from spritewise.planning.config import BUDGET, SEARCH
from spritewise.planning.context import Context, Scene
from spritewise.planning.heuristic.tables import Tables
from spritewise.planning.search.futures import Words, advance, choices, goes_on, has_time, state_key
from spritewise.planning.search.novelty import (
    GENERATIONS,
    MEMORY,
    STALE,
    STATE_SLOTS,
    Memory,
    is_new_state,
    novelty,
)
from spritewise.rules.simulator.compiled import (
    LARGEST_SNAPSHOT,
    NONE,
    WON,
    Machine,
    call_at,
    entry,
    kernel,
    lazy_zeros,
    lowest_bit,
    mix,
    new_record,
    population,
    restore,
    save,
    snapshot_size,
)

Tree = Any
"""A record of dtype TREE."""

GROWING, FOUND, EXHAUSTED, FULL = range(4)

_MAX_NODES = STATE_SLOTS * 3 // 4
_MAX_WORDS = 16 << 20
WORDS = _MAX_WORDS + LARGEST_SNAPSHOT
_MAX_DEPTH = 2048
_QUEUES = 3
_NODE_BITS = 22

NODE = np.dtype(
    [("parent", "i4"), ("saved", "i4"), ("depth", "i2"), ("action", "i1"), ("expanded", "i1")], align=True
)
"""``saved`` is where its snapshot starts. Most have none, and are reached by replay from one that has."""

TREE = np.dtype(
    [
        *((name, "i8") for name in ("n_nodes", "n_words", "turn", "max_depth", "shuffle")),
        *((name, "i8") for name in ("found", "best", "top_scoring", "top_score", "winning_score")),
        # The node that is being expanded, the actions left to try, and where its snapshot starts.
        *((name, "i8") for name in ("at", "untried", "here", "was_sliding", "slides_on")),
        ("least", "f8"),  # the lowest estimate of its children so far
        ("best_estimate", "f8"),
        ("enough", "f8"),  # an estimate below this ends the search as a win does
        ("sizes", "i8", (_QUEUES,)),
        ("trail", "i1", (_MAX_DEPTH,)),
        ("nodes", NODE, (_MAX_NODES,)),
        ("queues", "i8", (_QUEUES * _MAX_NODES,)),
    ],
    align=True,
)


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
def _is_sliding(m: Machine, h: Tables) -> bool:
    """Whether something that was kicked is on its way across the screen."""
    for i in range(m.resting, m.used if population(m, h.sliding) else 0):
        s = m.sprites[i]
        if h.sliding >> s.kind & 1 and 0 <= s.x < m.columns * m.block and 0 <= s.y < m.rows * m.block:
            return True
    return False


@kernel
def _search_key(m: Machine, h: Tables) -> int:
    """The state's key, without a facing that the avatar's next step replaces before anything reads it."""
    avatar = m.sprites[m.avatar]
    facing = avatar.facing
    if h.ignores_facing >> avatar.kind & 1 and not population(m, h.sliding):
        avatar.facing = 0
    key = state_key(m, h)
    avatar.facing = facing
    return key


@entry
def set_root(m: Machine, h: Tables, t: Tree, memory: Memory, words: Words) -> None:
    """Start a search from the machine's state. The memory must be in a new generation."""
    root = t.nodes[0]
    root.parent, root.saved, root.depth, root.expanded = NONE, 0, 0, 0
    t.n_nodes, t.n_words = 1, save(m, words, 0)
    t.best, t.best_estimate, t.top_scoring, t.top_score, t.found = 0, np.inf, 0, m.score, NONE
    t.sizes[0], t.sizes[1], t.sizes[2], t.queues[0], t.turn = 1, 0, 0, 0, 0
    t.untried = 0
    is_new_state(memory, _search_key(m, h))


@kernel
def _queue_node(t: Tree, child: int, cost: float, level: int) -> None:
    depth = t.nodes[child].depth
    noise = mix(child + t.shuffle) & SEARCH.noise if t.shuffle else 0
    priority = int(SEARCH.resolution * cost) + noise
    _enqueue(t, 0, priority + depth, child)
    if level != STALE:
        _enqueue(t, 1, (level << 32) + priority + depth, child)
        _enqueue(t, 2, (level << 32) + depth + noise // SEARCH.resolution, child)


@kernel
def _open(m: Machine, h: Tables, t: Tree, words: Words) -> bool:
    """Put the machine into the state of node ``t.at``, to expand it. False if there is no room."""
    ancestor, behind = t.at, 0
    while t.nodes[ancestor].saved == NONE:
        t.trail[behind] = t.nodes[ancestor].action
        ancestor, behind = t.nodes[ancestor].parent, behind + 1
    restore(m, words, t.nodes[ancestor].saved)
    for k in range(behind):
        advance(m, h, t.trail[behind - 1 - k])
    keeps = behind >= SEARCH.save_every or (behind and m.used - m.resting > SEARCH.crowd)
    if t.n_nodes + h.n_actions > _MAX_NODES or (keeps and t.n_words + snapshot_size(m) > _MAX_WORDS):
        return False
    t.here, end = t.n_words, save(m, words, t.n_words)
    if keeps:
        t.nodes[t.at].saved, t.n_words = t.here, end
    t.untried, t.least, t.was_sliding, t.slides_on = choices(m, h), np.inf, _is_sliding(m, h), 0
    return True


@kernel
def _evaluate(m: Machine, h: Tables, t: Tree, memory: Memory, action: int) -> None:
    """Estimate and queue the new state that an action has led to."""
    child, cost = _add(t, t.at, action), call_at(h.estimate_code, m, h)
    h.work += BUDGET.node_work
    t.slides_on |= t.was_sliding and not action
    sliding = _is_sliding(m, h)
    if sliding and t.slides_on and action:
        _queue_node(t, child, cost + SEARCH.mid_kick, STALE)
    elif sliding and not (t.was_sliding and action):  # Only at its end can a kick be judged.
        _queue_node(t, child, min(cost, 0.0), STALE)
    else:
        _queue_node(t, child, cost - SEARCH.score_weight * m.score * (t.found != NONE), novelty(m, h, memory))
    if m.score > t.top_score:
        t.top_scoring, t.top_score = child, m.score
    # Rank a node by its second-best child: a single good child may be a forced line into a loss.
    if t.least < np.inf and max(t.least, cost) < t.best_estimate:
        t.best, t.best_estimate = t.at, max(t.least, cost)
    t.least = min(t.least, cost)


@entry
def grow(m: Machine, h: Tables, t: Tree, memory: Memory, words: Words) -> int:
    """Search while there is time, on a machine that has loaded the same frame as for ``set_root``.

    Once it has found a win, it goes on to look for one with a higher score.
    """
    while has_time(h):
        if t.untried:
            restore(m, words, t.here)
        elif not t.sizes[0]:
            return EXHAUSTED
        else:
            t.turn += 1
            h.work += 1
            t.at = _dequeue(t, t.turn % _QUEUES if t.sizes[t.turn % _QUEUES] else 0)
            node = t.nodes[t.at]
            if node.expanded or node.depth >= min(t.max_depth, _MAX_DEPTH):
                continue
            node.expanded = 1
            if not _open(m, h, t, words):
                return FULL
        action = lowest_bit(t.untried)
        t.untried ^= 1 << action
        advance(m, h, action)
        if m.outcome == WON and (t.found == NONE or m.score > t.winning_score):
            t.found, t.winning_score = _add(t, t.at, action), m.score
            return FOUND
        if goes_on(m, h) and is_new_state(memory, _search_key(m, h)):
            _evaluate(m, h, t, memory, action)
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
    _root_estimate: float
    root_key: int

    def __init__(self, context: Context) -> None:
        self._context = context
        self._tree = new_record(TREE)
        self._memory = new_record(MEMORY)
        self._words = lazy_zeros(WORDS, np.int64)

    def start(self, enough: float = -math.inf, shuffled: bool = False) -> None:
        """Search from the machine's state for a win, or for an estimate below ``enough``."""
        context, tree, memory = self._context, self._tree, self._memory
        if memory["generation"] == GENERATIONS - 1:
            self._memory = memory = new_record(MEMORY)
        memory["generation"] += 1
        self._scene, self._future, self.root_key = context.scene, context.draw_future(), context.key()
        self._root_estimate = context.estimate()
        tree["enough"], tree["shuffle"] = enough, self._future * shuffled
        set_root(context.machine, context.tables, tree, memory, self._words)

    def grow(self, max_depth: int, share: float = 1.0, stop_at_chance: bool = False) -> int:
        """Search until a share of the budget is gone. Gives GROWING, FOUND, EXHAUSTED or FULL."""
        context, result = self._context, GROWING
        context.go_to(self._scene)
        context.tables["future"], self._tree["max_depth"] = self._future, max_depth
        draws = context.machine["draws"]
        for _ in context.budget.slices(share):
            result = grow(context.machine, context.tables, self._tree, self._memory, self._words)
            if result != GROWING or (stop_at_chance and context.machine["draws"] != draws):
                break
        return result

    def improve_score(self, max_depth: int, share: float) -> None:
        """After a win is found, look for wins that score more until a share of the budget is gone."""
        while self.grow(max_depth, share, stop_at_chance=True) == FOUND:
            pass

    def found_line(self) -> list[int]:
        return path_to(self._tree, self._tree["found"])

    @property
    def gain(self) -> float:
        """How far below the root's estimate the best so far is."""
        return self._root_estimate - self._tree["best_estimate"]

    def best_line(self) -> list[int]:
        """The way to the state with the lowest estimate or, if that is the root, to the last one expanded."""
        tree = self._tree
        return path_to(tree, tree["best"] or max(tree["nodes"][tree["n_nodes"] - 1]["parent"], 0))

    def top_scoring_line(self) -> list[int]:
        """The way to the state with the highest score."""
        return path_to(self._tree, self._tree["top_scoring"])
