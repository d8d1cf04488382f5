"""Holds the rules against one real transition: can they produce it, and what hidden values follow?"""

import numpy as np
from numpy.typing import NDArray

from spritewise.frames.frame import CLASS, ID, X, Y
from spritewise.rules.simulator.chance import heading
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.layout import (
    DREW_DIRECTION,
    FACING,
    FLAGS,
    FRESH,
    HIDDEN_COLUMNS,
    NONE,
    NOWHERE,
    STRAIGHT,
    UNDRAWN,
    WAIT,
    Machine,
)
from spritewise.rules.simulator.scenes import Rows, guess_hidden, read_hidden
from spritewise.rules.simulator.snapshots import restore, save
from spritewise.rules.simulator.sprites import is_present
from spritewise.rules.simulator.stepping import step

# Columns of the work table, which has a row for each sprite of the larger frame.
LATER = 0  # for an earlier row: its row in the later frame, or NONE
START = 1  # for an earlier row: its slot before the step
END = 2  # for an earlier row: its slot after the step, or NONE if the rules removed it
SOURCE = 3  # for a later row that is new: the slot of the simulated birth that matches it, or NONE
WORK_COLUMNS = 4

_ATTEMPTS = 4


@kernel
def _row_of(rows: Rows, sprite_id: int) -> int:
    """The first row whose id is not below ``sprite_id``."""
    low, high = 0, len(rows)
    while low < high:
        middle = low + high >> 1
        if rows[middle, ID] < sprite_id:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _aim_at_birth(m: Machine, i: int) -> None:
    """A sprite that is gone most likely went to where something new is, if that is within a cell."""
    s, reach = m.sprites[i], m.block
    for b in range(m.n_births):
        birth = m.births[b]
        distance = abs(birth.x - s.x) + abs(birth.y - s.y)
        if 0 < distance <= reach:
            m.hints[i].x, m.hints[i].y, reach = birth.x, birth.y, distance - 1


@kernel
def _give_hints(m: Machine, before: Rows, after: Rows, work: Rows) -> None:
    later = 0
    for r in range(len(before)):
        while later < len(after) and after[later, ID] < before[r, ID]:
            later += 1
        work[r, LATER] = later if later < len(after) and after[later, ID] == before[r, ID] else NONE
    first_new = _row_of(after, m.next_id)
    m.n_births = len(after) - first_new
    for i in range(m.used):
        s, hint = m.sprites[i], m.hints[i]
        work[s.row, START] = i
        later = work[s.row, LATER]
        hint.x, hint.y = (s.x, s.y) if later == NONE else (after[later, X], after[later, Y])
        hint.attempt = hint.flips = hint.drew = 0
        hint.owner = i
    for b in range(m.n_births):
        birth, later = m.births[b], first_new + b
        birth.kind, birth.x, birth.y = after[later, CLASS], after[later, X], after[later, Y]
        if m.avatar != NONE and m.avatar_classes >> birth.kind & 1:
            m.hints[m.avatar].x, m.hints[m.avatar].y = birth.x, birth.y
    for i in range(m.resting, m.used if m.n_births else 0):
        if i != m.avatar and work[m.sprites[i].row, LATER] == NONE:
            _aim_at_birth(m, i)


@kernel
def is_wrong(m: Machine, after: Rows, work: Rows, r: int) -> bool:
    """Whether the rules gave earlier row ``r`` another fate than it had."""
    later, i = work[r, LATER], work[r, END]
    if later == NONE or i == NONE:
        return (later == NONE) != (i == NONE)
    return m.sprites[i].x != after[later, X] or m.sprites[i].y != after[later, Y]


@kernel
def _locate(m: Machine, before: Rows, work: Rows) -> None:
    for r in range(len(before)):
        i = work[r, START]
        work[r, END] = i if i < m.resting and is_present(m, i) else NONE
    for i in range(m.resting, m.used):
        r = _row_of(before, m.sprites[i].id)
        if r < len(before):
            work[r, END] = i


@kernel
def match_births(m: Machine, unborn: int, after: Rows, work: Rows) -> int:
    """Pair simulated births with real ones. Lists the spare simulated ones in ``m.found``."""
    first_new, spare = len(after) - m.n_births, 0
    for later in range(first_new, len(after)):
        work[later, SOURCE] = NONE
    for i in range(m.resting, m.used):
        s = m.sprites[i]
        if s.id < unborn:
            continue
        for later in range(first_new, len(after)):
            same = after[later, CLASS] == s.kind and after[later, X] == s.x and after[later, Y] == s.y
            if same and work[later, SOURCE] == NONE:
                work[later, SOURCE] = i
                break
        else:
            m.found[spare] = i
            spare += 1
    return spare


@kernel
def try_again(m: Machine, action: int, before: Rows, work: Rows, words: NDArray[np.int64]) -> None:
    """Step from the saved state, with the choices that the hints hold now."""
    restore(m, words, 0)
    for i in range(m.used):
        hint = m.hints[i]
        hint.digits, hint.bits = hint.attempt, hint.flips
    for b in range(m.n_births):
        m.births[b].claimed = 0
    step(m, action)
    _locate(m, before, work)


@entry
def guided_step(
    m: Machine, action: int, before: Rows, after: Rows, work: Rows, words: NDArray[np.int64]
) -> int:
    """Step a machine that has just loaded ``before``, with chance steered towards ``after``.

    Fills ``work``, and gives the number of simulated births that did not really happen; their slots
    are in ``m.found``. ``words`` is room for one snapshot.
    """
    unborn = m.next_id
    _give_hints(m, before, after, work)
    save(m, words, 0)
    m.guided = 1
    for attempt in range(_ATTEMPTS):
        try_again(m, action, before, work, words)
        # A blocked or fatal step hides its direction, so sprites that chose wrongly choose again.
        again = False
        for r in range(len(before)):
            hint = m.hints[work[r, START]]
            if hint.drew & DREW_DIRECTION and attempt < _ATTEMPTS - 1 and is_wrong(m, after, work, r):
                hint.attempt += 1
                again = True
        if not again:
            break
    m.guided = 0
    return match_births(m, unborn, after, work)


@entry
def carry_hidden(m: Machine, before: Rows, after: Rows, work: Rows, hidden: Rows, carried: Rows) -> None:
    """After ``guided_step``, work out the hidden values of ``after``. What was seen beats the rules."""
    for r in range(len(before)):
        later, i = work[r, LATER], work[r, END]
        if later == NONE:
            continue
        if i == NONE:
            for column in range(HIDDEN_COLUMNS):
                carried[later, column] = hidden[r, column]
        else:
            read_hidden(m, i, carried, later)
        if m.classes[before[r, CLASS]].drive == STRAIGHT and is_wrong(m, after, work, r):
            dx, dy = after[later, X] - before[r, X], after[later, Y] - before[r, Y]
            if 0 < abs(dx) + abs(dy) <= m.block and (dx == 0 or dy == 0):
                carried[later, FACING], carried[later, WAIT] = heading(dx, dy), 0
                carried[later, FLAGS] &= ~(FRESH | UNDRAWN)
    for later in range(len(after) - m.n_births, len(after)):
        if work[later, SOURCE] != NONE:
            read_hidden(m, work[later, SOURCE], carried, later)
        else:
            guess_hidden(m, after, carried, later)
            if m.classes[after[later, CLASS]].drive == STRAIGHT and carried[later, FACING] == NOWHERE:
                carried[later, FLAGS] |= UNDRAWN
