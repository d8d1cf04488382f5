"""Steps the rules towards one real transition, and works out the hidden values that follow."""

import numpy as np
from numpy.typing import NDArray

from spritewise.frames.frame import CLASS, ID, X, Y
from spritewise.rules.ontology.primitives import NOWHERE, Drive
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine import state
from spritewise.rules.simulator.machine.cells import cell_at
from spritewise.rules.simulator.machine.chance import heading, nearest_birth
from spritewise.rules.simulator.machine.layout import DIAGONALS, DREW_DIRECTION, NONE, Machine
from spritewise.rules.simulator.machine.pasts import Rows, Values, derive_newborn
from spritewise.rules.simulator.machine.scenes import is_unseen, read_hidden
from spritewise.rules.simulator.machine.snapshots import restore, save
from spritewise.rules.simulator.machine.sprites import is_present
from spritewise.rules.simulator.machine.state import (
    COUNT,
    COURSE,
    FACING,
    FLAGS,
    FRESH,
    GUESSED,
    STOCK,
    UNDRAWN,
    WAIT,
)
from spritewise.rules.simulator.tick.stepping import step

# Columns of the work table, which has a row for each sprite of the larger frame.
LATER = 0  # for an earlier row: its row in the later frame, or NONE
START = 1  # for an earlier row: its slot before the step
END = 2  # for an earlier row: its slot after the step, or NONE if the rules removed it
SOURCE = 3  # for a later row that is new: the slot of the simulated birth that matches it, or NONE
WORK_COLUMNS = 4

_ATTEMPTS = 4


@kernel
def _give_hints(m: Machine, before: Rows, after: Rows, work: Rows) -> None:
    later = 0
    for r in range(len(before)):
        while later < len(after) and after[later, ID] < before[r, ID]:
            later += 1
        work[r, LATER] = later if later < len(after) and after[later, ID] == before[r, ID] else NONE
    first_new = later + (len(before) > 0 and work[len(before) - 1, LATER] != NONE)
    m.n_births = len(after) - first_new
    for i in range(m.used):
        s, hint = m.sprites[i], m.hints[i]
        hint.row, hint.owner, hint.from_x, hint.from_y, hint.x, hint.y = s.row, i, s.x, s.y, s.x, s.y
        hint.attempt = hint.flips = hint.drew = 0
        if s.row < len(before):
            work[s.row, START], later = i, work[s.row, LATER]
            if later != NONE:
                hint.x, hint.y = after[later, X], after[later, Y]
    for cell in range(m.columns * m.rows if m.n_births else 0):
        m.first_birth[cell] = NONE
    for b in range(m.n_births - 1, -1, -1):
        birth, later = m.births[b], first_new + b
        birth.kind, birth.x, birth.y = after[later, CLASS], after[later, X], after[later, Y]
        cell = cell_at(m, birth.x, birth.y)
        birth.next, m.first_birth[cell] = m.first_birth[cell], b
        if m.avatar != NONE and m.avatar_classes >> birth.kind & 1:
            m.hints[m.avatar].x, m.hints[m.avatar].y = birth.x, birth.y
    for i in range(m.resting, m.used if m.n_births else 0):
        if i != m.avatar and (m.sprites[i].row >= len(before) or work[m.sprites[i].row, LATER] == NONE):
            # A sprite that is gone most likely went to where something new is, if that is within a cell.
            b = nearest_birth(m, NONE, m.sprites[i].x, m.sprites[i].y, m.block)
            if b != NONE:
                m.hints[i].x, m.hints[i].y = m.births[b].x, m.births[b].y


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
        if 0 <= m.sprites[i].row < len(before) and not is_unseen(m, i):
            work[m.sprites[i].row, END] = i


@kernel
def match_births(m: Machine, after: Rows, work: Rows) -> None:
    """Pair simulated births with real ones. Lists the ``m.n_spare`` spare simulated ones in ``m.found``."""
    first_new, m.n_spare = len(after) - m.n_births, 0
    for b in range(m.n_births):
        work[first_new + b, SOURCE], m.births[b].claimed = NONE, 0
    for i in range(m.resting, m.used):
        s = m.sprites[i]
        if s.row != NONE or is_unseen(m, i):
            continue
        b = nearest_birth(m, s.kind, s.x, s.y, 0)
        if b == NONE:
            m.found[m.n_spare] = i
            m.n_spare += 1
        else:
            work[first_new + b, SOURCE], m.births[b].claimed = i, 1


@kernel
def try_again(m: Machine, action: int, before: Rows, work: Rows, words: NDArray[np.int64]) -> None:
    """Step from the saved state, with the choices that the hints hold now."""
    restore(m, words, 0)
    m.surprise = m.birth_surprise = 0.0
    for i in range(m.used):
        hint = m.hints[i]
        hint.digits, hint.bits, m.sprites[i].row = hint.attempt, hint.flips, hint.row
    for b in range(m.n_births):
        m.births[b].claimed = 0
    step(m, action)
    _locate(m, before, work)


@entry
def guided_step(
    m: Machine, action: int, before: Rows, after: Rows, work: Rows, words: NDArray[np.int64]
) -> None:
    """Step a machine that has just loaded ``before``, then any unseen rows. Chance is steered to ``after``.

    It fills ``work``. ``words`` is room for one snapshot.
    """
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
    match_births(m, after, work)


@kernel
def _believe_step(m: Machine, carried: Values, at: int, dx: int, dy: int, wrong: bool) -> None:
    """What a sprite was seen to do beats the guess at its facing or course."""
    traits = m.classes[carried[at, state.KIND]]
    straight = heading(dx, dy) * ((dx == 0) != (dy == 0))
    way = DIAGONALS[1 + np.sign(dx), 1 + np.sign(dy)] if traits.diagonal else straight
    if not way or max(abs(dx), abs(dy)) > m.block:
        return
    carried[at, FLAGS] &= ~GUESSED
    if wrong and traits.drive == Drive.STRAIGHT:
        carried[at, FACING], carried[at, WAIT] = way, 0
        carried[at, FLAGS] &= ~(FRESH | UNDRAWN)
    elif wrong and (traits.cons or traits.in_sight):
        carried[at, COURSE], carried[at, WAIT], carried[at, COUNT] = way, 0, 0


@entry
def carry_hidden(m: Machine, before: Rows, after: Rows, work: Rows, hidden: Values, carried: Values) -> int:
    """After ``guided_step``, work out the hidden values of ``after``, and then those of the unseen sprites.

    Gives the number of rows. ``carried`` must have room for ``after`` and ``m.used`` more.
    """
    for r in range(len(before)):
        later, i = work[r, LATER], work[r, END]
        if later == NONE:
            continue
        if i == NONE:
            for column in range(STOCK + m.n_counters):
                carried[later, column] = hidden[r, column]
        else:
            read_hidden(m, i, carried, later)
        carried[later, state.X], carried[later, state.Y] = after[later, X], after[later, Y]
        dx, dy = after[later, X] - before[r, X], after[later, Y] - before[r, Y]
        _believe_step(m, carried, later, dx, dy, is_wrong(m, after, work, r))
    for later in range(len(after) - m.n_births, len(after)):
        if work[later, SOURCE] != NONE:
            read_hidden(m, work[later, SOURCE], carried, later)
            carried[later, state.ID] = after[later, ID]
        else:
            derive_newborn(m, after[later], carried[later])
            if m.classes[after[later, CLASS]].drive == Drive.STRAIGHT and carried[later, FACING] == NOWHERE:
                carried[later, FLAGS] |= UNDRAWN
    n = len(after)
    for i in range(m.used if m.unseen or m.any_dead else 0):
        if is_unseen(m, i) and (i >= m.resting or is_present(m, i)):
            read_hidden(m, i, carried, n)
            n += 1
    return n
