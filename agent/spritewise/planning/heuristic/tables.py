"""The guide: one flat record of what the rules say is useful, and of the work done so far.

Kernels pass it as a single pointer beside the machine. Sets of classes, resource slots and actions
are bit masks. Estimates are in cells of walking.
"""

from typing import Any

import numpy as np

from spritewise.rules.simulator.compiled import MAX_CELLS, MAX_CLASSES, MAX_RULES, MAX_SPRITES, index_directly

Guide = Any
"""A record of dtype GUIDE."""

MAX_WAYS = 2 * MAX_RULES + 2 * MAX_CLASSES
MAX_ERRANDS = 24
MAX_MARKS = 2048
MAX_SURVEYS = 8192
SURVEY_CELLS = 1 << 21

WAY = np.dtype(
    [
        ("actor", "i8"),  # the party that has to go to the other
        ("target", "i8"),  # 0 if the actor does it alone, in time
        ("removes", "i8"),
        ("creates", "i8"),
        ("gains", "i8"),  # resource slots of the avatar, and SCORE
        ("resource", "i4"),  # a slot of which the avatar must hold ``amount``, or NONE
        ("amount", "i4"),
    ],
    align=True,
)
"""A meeting that changes something that an ending may count."""

SCORE = 1 << 62

TOLL = np.dtype(
    [
        ("forms", "i8"),
        ("classes", "i8"),
        ("resource", "i4"),
        ("least", "i4"),
        ("most", "i4"),
        ("fatal", "i4"),
    ],
    align=True,
)
"""Classes that forms of the avatar can enter only with from ``least`` to ``most`` of a resource."""

ERRAND = np.dtype(
    [("removes", "i8"), ("creates", "i8"), ("gains", "i8"), ("cost", "f8"), ("focus", "i8")], align=True
)
"""Something to bring about, with the cost of all that it leads to. ``focus`` is one sprite to do it to."""

MARK = np.dtype([("arrangement", "i8"), ("cell", "i4"), ("progress", "i4")], align=True)
"""A point of a route."""

_NUMBERS = (
    "estimate_code",
    # What the rules say.
    *("n_ways", "n_tolls", "terrain", "removable", "crossable", "pushable", "restless", "portals"),
    *("durable", "wards", "strays", "threats", "assets", "reserves", "outlasts", "period"),
    # What slides when it is kicked, what it is meanwhile, and the forms whose facing only a kick reads.
    *("kickable", "sliding", "faceless"),
    # Deadly ground is safe under a shelter, and can be forded where the shelters move.
    *("sheltered", "shelters", "fords"),
    # The frame that was loaded.
    *("form", "actions"),
    # The state that is being judged.
    *("present", "shut", "lethal", "signature", "painted"),
    # One pursuit.
    *("n_errands", "asked_removes", "asked_creates", "asked_gains", "nearest", "gate", "barriers"),
    # The route, and whether playing extends it.
    *("n_marks", "routing", "route_left"),
    # The cell to wait in, or NONE.
    "refuge",
    # The sampled future, and effort: steps simulated, and work in proportion to time.
    *("future", "unborn", "steps", "step_limit", "work", "work_limit"),
)

GUIDE = np.dtype(
    [
        *((name, "i8") for name in _NUMBERS),
        ("blocks", "i8", (MAX_CLASSES,)),  # what a class cannot move into
        ("kills", "i8", (MAX_CLASSES,)),  # what it cannot survive
        ("hurts", "i8", (MAX_CLASSES,)),  # what drains a resource that it lives on
        ("shots", "i8", (MAX_CLASSES,)),  # what a form of the avatar fires
        ("prey", "i8", (MAX_CLASSES,)),  # what a class removes
        ("victims", "i8", (MAX_CLASSES,)),  # what it must not reach, or the game is nearer to being lost
        ("resting_sums", "i8", (MAX_CLASSES,)),
        ("marks", MARK, (MAX_MARKS,)),
        ("errands", ERRAND, (MAX_ERRANDS,)),
        ("tolls", TOLL, (MAX_RULES,)),
        ("ways", WAY, (MAX_WAYS,)),
        ("homes", "i4", (MAX_SPRITES,)),  # the cell of each resting slot
        ("actors", "i4", (MAX_SPRITES,)),
        ("ground", "i8", (MAX_CELLS,)),  # the terrain classes in each cell
        ("queue", "i4", (MAX_CELLS,)),
        ("queued", "u1", (MAX_CELLS,)),
        ("survey_keys", "i8", (MAX_SURVEYS,)),
        ("distances", "i4", (SURVEY_CELLS,)),
        ("gates", "i2", (SURVEY_CELLS,)),  # the first barrier on the way to a cell
        ("leads", "u1", (SURVEY_CELLS,)),  # the directions in which the shortest paths to it start
    ],
    align=True,
)


index_directly(GUIDE)
