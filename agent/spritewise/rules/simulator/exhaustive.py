"""Decides whether a level can be won, by visiting every state that play can reach.

The planner's searches prune, skip the framework's order of sprites, and start from a tracked state, so their
failure shows nothing. This one is breadth first from the level itself, steps as the built-in engine does, and
stops at the first draw of chance. It merges two states only if the later one can do nothing that the
earlier cannot.
"""

from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.rules.model import Level, Rules
from spritewise.rules.ontology.primitives import Test, Verdict
from spritewise.rules.simulator.forward import play_shown
from spritewise.rules.simulator.kernel import entry, kernel, lowest_bit, new_record
from spritewise.rules.simulator.machine.chance import mix
from spritewise.rules.simulator.machine.keys import timeless_key
from spritewise.rules.simulator.machine.layout import MAX_CLASSES, NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.snapshots import restore_whole, save_whole, whole_size
from spritewise.rules.simulator.machine.sprites import fingerprint, is_present
from spritewise.rules.simulator.memory import lazy_zeros
from spritewise.rules.simulator.world import World

Words = NDArray[np.int64]

MOST_STATES = 2**20
"""Two of so many states have the same 64-bit hash in about one search of 30 million."""
_MOST_WORK = 2**29
"""In sprites looked at: a few seconds."""
_LAYER_WORDS = 2**23
"""Room for the states of one tick: 64 MiB."""
_SLOTS = 2 * MOST_STATES

_SEARCH = np.dtype(
    [
        *((name, "i8") for name in ("states", "most_states", "work", "written", "first_born")),
        *((name, "i8") for name in ("by_tick", "by_score", "by_id")),  # what else tells states apart
        ("census", "i8", (MAX_CLASSES,)),  # before a step, with those born in it
        ("keys", "i8", (_SLOTS,)),
    ]
)
_GOING, _WIN, _CHANCE, _TOO_LARGE, _UNFAITHFUL, _IDS_MATTER = range(6)


class Finding(Enum):
    """Only the first two are proofs."""

    UNWINNABLE = "unwinnable"
    WINNABLE = "winnable"
    CHANCE = "chance"
    TOO_LARGE = "too large"
    UNFAITHFUL = "not simulated"


_FINDINGS = {
    _WIN: Finding.WINNABLE,
    _CHANCE: Finding.CHANCE,
    _TOO_LARGE: Finding.TOO_LARGE,
    _UNFAITHFUL: Finding.UNFAITHFUL,
}


class Solvability(NamedTuple):
    finding: Finding
    states: int
    """The distinct states reached, in which the game goes on."""
    moves: int
    """The length of the shortest win, or else the depth that the search came to."""


@kernel
def _turn(m: Machine, search: Any, i: int) -> int:
    """What decides when a sprite acts among its class. Later births come later, whatever their ids."""
    s = m.sprites[i]
    if search.by_id or s.id < search.first_born:
        return s.id
    turn = search.first_born
    for j in range(m.resting, m.used):
        turn += m.sprites[j].kind == s.kind and search.first_born <= m.sprites[j].id < s.id
    search.work += m.used - m.resting >> 2
    return turn


@entry
def _is_new(m: Machine, search: Any) -> bool:
    """Record the machine's state, and give whether it was new."""
    key = mix(mix(timeless_key(m)) + search.by_tick * m.tick) + search.by_score * m.score
    key = mix(mix(mix(key) + search.by_id * m.next_id) + m.repeated_kills) + m.warnings * m.stops_at_faults
    for kind in range(m.n_classes):
        key = mix(key) + m.buckets[kind]
    for i in range(m.used):
        if i >= m.resting or is_present(m, i):
            key += mix(fingerprint(m, i) + (_turn(m, search, i) << 3 | m.sprites[i].facing))
    key = mix(key) or 1
    slot = key & _SLOTS - 1
    while search.keys[slot]:
        if search.keys[slot] == key:
            return False
        slot = slot + 1 & _SLOTS - 1
    search.keys[slot] = key
    search.states += 1
    return True


@kernel
def _has_birth_among_others(m: Machine, search: Any, first_new_id: int) -> bool:
    """Whether the step may have added to a class that had sprites, which 2015 orders by a hash of ids."""
    unaccounted = m.next_id - first_new_id
    for i in range(m.resting, m.used):
        if m.sprites[i].id >= first_new_id:
            unaccounted -= 1
            search.census[m.sprites[i].kind] += 1
            if search.census[m.sprites[i].kind] > 1:
                return True
    return unaccounted > 0


@entry
def _expand(m: Machine, search: Any, layer: Words, following: Words) -> int:
    """Try every action in each state of a layer. In a layer, a snapshot follows the index of its end."""
    at = search.written = 0
    while at < len(layer):
        restore_whole(m, layer, at + 1)
        actions = 1 if m.avatar == NONE else m.classes[m.sprites[m.avatar].kind].actions | 1
        while actions:
            restore_whole(m, layer, at + 1)
            for kind in range(m.n_classes):
                search.census[kind] = m.census[kind]
            draws, first_new_id = m.draws, m.next_id
            play_shown(m, lowest_bit(actions))
            actions &= actions - 1
            search.work += m.resting + 8 * (m.used - m.resting + m.n_classes) + m.visits
            if m.divergence:
                return _UNFAITHFUL
            if m.draws != draws:
                return _CHANCE
            if m.outcome == WON:
                return _WIN
            if m.files_by_row and not search.by_id and _has_birth_among_others(m, search, first_new_id):
                return _IDS_MATTER
            if search.work > _MOST_WORK:
                return _TOO_LARGE
            if m.outcome == PLAYING and _is_new(m, search):
                start = search.written
                if search.states > search.most_states or start + whole_size(m) >= len(following):
                    return _TOO_LARGE
                following[start] = search.written = save_whole(m, following, start + 1)
        at = layer[at]
    return _GOING


def solve(rules: Rules, level: Level, most_states: int = MOST_STATES) -> Solvability:
    """Search the level to the end, or until it proves too large. The result is the same on any machine."""
    world, most_states = World(rules), min(most_states, MOST_STATES)
    # A stalker knows its target by id.
    found = None if world.machine["stalkers"] else _search(world, level, most_states, by_id=False)
    found = found or _search(world, level, most_states, by_id=True)
    assert found is not None
    return found


def _search(world: World, level: Level, most_states: int, by_id: bool) -> Solvability | None:
    """None if ids turn out to matter."""
    world.start(level)
    machine, search = world.machine, new_record(_SEARCH)
    endings = machine["endings"][: machine["n_endings"]]
    search["most_states"], search["first_born"], search["by_id"] = most_states, machine["next_id"], by_id
    # Where time can only lose the game, it is best to reach a state early.
    search["by_tick"] = ((endings["test"] == Test.TIMEOUT) & (endings["outcome"] != Verdict.LOST)).any()
    search["by_score"] = (endings["outcome"] == Verdict.BY_SCORE).any()
    _is_new(machine, search)
    first, buffers = world.snapshot(), [lazy_zeros(_LAYER_WORDS, np.int64) for _ in range(2)]
    layer, moves = np.concatenate([[len(first) + 1], first]), 0
    while len(layer):
        moves += 1
        if stopped := _expand(machine, search, layer, buffers[moves % 2]):
            finding = _FINDINGS.get(stopped)
            return finding and Solvability(finding, int(search["states"]), moves)
        layer = buffers[moves % 2][: search["written"]]
    return Solvability(Finding.UNWINNABLE, int(search["states"]), moves)
