"""The heuristic's tables: one flat record of what the rules say is useful, and of the work done so far.

Kernels pass it as a single pointer, ``h``, beside the machine. Sets of classes, gains and actions are
bit masks. Estimates are in cells of walking.
"""

from typing import Any, NamedTuple

import numpy as np

from spritewise.rules.simulator.compiled import (
    MAX_CELLS,
    MAX_CLASSES,
    MAX_SPRITES,
    NONE,
    kernel,
)

Tables = Any
"""A record of dtype TABLES."""

MAX_OPERATORS = 1024
MAX_CONDITIONS = 256
MAX_SUBGOALS = 48
MAX_WAYPOINTS = 2048
MAX_MAPS = 8192
MAP_CELLS = 1 << 21
VISIT_SLOTS = 1 << 14

SCORE = 1 << 62
"""The gain of scoring."""
ACTOR, TARGET, ELSEWHERE = range(3)


@kernel
def change_of(counter: int, rises: bool) -> int:
    """The gain of having more, or less, of one of the avatar's counters. Past 31, counters share a bit."""
    return 0 if counter == NONE else 1 << counter % 31 + 31 * (not rises)


class Operator(NamedTuple):
    """A meeting that changes something that an ending may count, with what it needs."""

    actor: int
    """The party that has to go to the other."""
    target: int = 0
    """0 if the actor does it alone, or at the edge."""
    at_edge: int = 0
    removes: int = 0
    victim: int = ACTOR
    """Where what it removes is."""
    creates: int = 0
    gains: int = 0
    counter: int = NONE
    """The avatar must hold from ``least`` to ``most`` of it."""
    least: int = 0
    most: int = 0
    counted: int = 0
    """From ``fewest`` to ``most_counted`` sprites of these classes must exist."""
    fewest: int = 0
    most_counted: int = 0
    makers: int = 0
    """The classes that spawn the actor, directly or not."""
    daring: int = 0
    """Whether it is worth the avatar's death."""


class Condition(NamedTuple):
    """Classes that forms of the avatar can enter only with from ``least`` to ``most`` of a counter."""

    forms: int
    classes: int
    counter: int
    least: int
    most: int
    fatal: int
    """Whether they kill without it. If not, they block."""


class Reserve(NamedTuple):
    """A counter that keeps the avatar alive while it has ``least``, and loses up to ``hit`` at a time."""

    counter: int
    least: int
    hit: int


def _row(record: Any) -> np.dtype[Any]:
    return np.dtype([(name, "i8") for name in record._fields])


SUBGOAL = np.dtype([("removes", "i8"), ("creates", "i8"), ("gains", "i8"), ("cost", "f8"), ("focus", "i8")])
"""A removal, creation or gain, with the cost of the chain after it. ``focus`` is one sprite to aim at."""

WAYPOINT = np.dtype([("arrangement", "i8"), ("cell", "i4"), ("progress", "i4")])

_NUMBERS = (
    "estimate_code",
    # What the rules say.
    *("n_operators", "n_candidates", "n_conditions", "n_reserves", "survival_wins", "by_score", "period"),
    *("terrain", "removable", "crossable", "portals", "wrapping", "durable"),
    # Sets of classes.
    "moving",  # they move by themselves
    "mobile",  # they move, spread or are carried
    *("pushable", "steerable"),  # the avatar can push them, or steer them
    "kickable",  # they slide when kicked
    "sliding",  # what a kicked sprite is while it slides
    "ignores_facing",  # forms of the avatar whose facing only a kick reads
    "protected",  # their removal brings a loss nearer
    "forbidden",  # their creation brings a loss nearer
    "threats",  # movers that bring a loss nearer by reaching something
    "escapers",  # threats that do so by reaching the edge
    "defences",  # their shots remove threats
    "enemies",  # they are worth damaging
    "homing",  # chasers that must reach their targets for a win
    # The frame that was loaded.
    *("form", "actions", "n_actions"),
    # The state that is being judged.
    *("present", "shut", "lethal", "signature", "painted"),
    # Whether no path to a win is in sight, and the operator with which the best one starts.
    *("barred", "first_operator"),
    # One call of ``pursue``.
    *("n_subgoals", "asked_removes", "asked_creates", "asked_gains", "first_barrier", "barriers", "leaf"),
    # The route, the cell to wait in or NONE, and whether any visits are counted.
    *("n_waypoints", "route_left", "refuge", "penalise_revisits"),
    # The sampled future, and effort: steps simulated, and work in proportion to time.
    *("future", "first_new_id", "steps", "step_limit", "work", "work_limit"),
)
_BY_CLASS = (
    "blocks",  # what it cannot move into
    "kills",  # what it cannot survive
    "hurts",  # what drains it, or kills it only at times
    "sheltered",  # the obstacles that it can pass where there is a shelter
    "shelters",
    "transient_sheltered",  # those of them whose shelters come and go
    "shots",  # what a form of the avatar fires, and what comes of that
    "prey",  # what it removes
    "victims",  # what it brings a loss nearer by reaching
    "endurance",  # the meetings that it takes to remove an enemy that counts them, or 0
    "wear",  # the counter in which it does
    "resting_sums",
)

TABLES = np.dtype(
    [
        *((name, "i8") for name in _NUMBERS),
        *((name, "i8", (MAX_CLASSES,)) for name in _BY_CLASS),
        ("waypoints", WAYPOINT, (MAX_WAYPOINTS,)),
        ("subgoals", SUBGOAL, (MAX_SUBGOALS,)),
        ("conditions", _row(Condition), (MAX_CONDITIONS,)),
        ("reserves", _row(Reserve), (MAX_CONDITIONS,)),
        ("operators", _row(Operator), (MAX_OPERATORS,)),
        ("candidates", _row(Operator), (MAX_OPERATORS,)),  # the goals that an outlook is asked about
        ("tabu", "u1", (MAX_OPERATORS,)),  # whether an operator has been tried in vain
        ("resting_cells", "i4", (MAX_SPRITES,)),  # the cell of each resting slot
        ("actors", "i4", (MAX_SPRITES,)),
        ("ground", "i8", (MAX_CELLS,)),  # the terrain classes in each cell
        ("queue", "i4", (MAX_CELLS,)),
        ("queued", "u1", (MAX_CELLS,)),
        ("visits", "i4", (VISIT_SLOTS,)),  # by a hash of the avatar's cell and its holdings
        ("map_keys", "i8", (MAX_MAPS,)),
        ("distances", "i4", (MAP_CELLS,)),
        ("first_barriers", "i2", (MAP_CELLS,)),  # on the way to each cell
        ("leads", "u1", (MAP_CELLS,)),  # the directions in which the shortest paths to it start
    ],
    align=True,
)


def fill(tables: Tables, name: str, rows: list[Any]) -> None:
    """Write a table and its length. The estimate does without the rows that do not fit."""
    rows = rows[: len(tables[name])]
    tables[f"n_{name}"], tables[name][: len(rows)] = len(rows), rows
