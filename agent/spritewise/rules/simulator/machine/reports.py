"""What a Frame shows of a machine, read by compiled code."""

import numpy as np
from numpy.typing import NDArray

from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine.layout import NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.order import SLOT, SLOT_BITS, sort
from spritewise.rules.simulator.machine.pasts import Rows
from spritewise.rules.simulator.machine.scenes import is_unseen, read_sprite
from spritewise.rules.simulator.machine.sprites import held, is_present, speed_of

Words = NDArray[np.int64]

# Columns of a table with a row for each game. From ACTIONS on they tell of the avatar, and are 0 once it is
# gone. SPEED holds a float's bits, and resources follow it. The columns before SCORE are the table's owner's.
SCORE, TICK, OUTCOME, ACTIONS, FACING, HEALTH, PEAK, LIMIT, SPEED, STOCK = range(4, 14)


@kernel
def shown_score(m: Machine) -> int:
    return max(m.score, 1) if m.outcome == WON and not m.marks_wins else m.score


@entry
def report(m: Machine, table: Words, game: int) -> None:
    table[game, SCORE], table[game, TICK], table[game, OUTCOME] = shown_score(m), m.tick, m.outcome
    if m.avatar == NONE:
        for column in range(ACTIONS, STOCK + m.n_resources):
            table[game, column] = 0
        return
    i = m.avatar
    traits = m.classes[m.sprites[i].kind]
    table[game, ACTIONS], table[game, FACING] = traits.actions * (m.outcome == PLAYING), m.sprites[i].facing
    table[game, HEALTH], table[game, PEAK] = held(m, i, m.health), held(m, i, m.peak)
    table[game, LIMIT], table[game, SPEED] = traits.health_limit, np.float64(speed_of(m, i)).view(np.int64)
    for slot in range(m.n_resources):
        table[game, STOCK + slot] = held(m, i, slot)


@kernel
def list_shown(m: Machine) -> int:
    """Put the slots of the sprites that a Frame shows into ``m.found``, by id. Gives their number.

    Resting sprites were loaded in that order, so only the live ones need sorting.
    """
    live = 0
    for i in range(m.resting, m.used):
        if not is_unseen(m, i):
            m.firsts[live] = m.sprites[i].id << SLOT_BITS | i
            live += 1
    sort(m.firsts, live)
    for row in range(m.loaded):
        m.joined[row] = NONE
    for i in range(m.resting):
        if is_present(m, i) and not is_unseen(m, i):
            m.joined[m.sprites[i].row] = i
    count = taken = 0
    for row in range(m.loaded):
        i = m.joined[row]
        if i != NONE:
            while taken < live and m.firsts[taken] >> SLOT_BITS < m.sprites[i].id:
                m.found[count] = m.firsts[taken] & SLOT
                count, taken = count + 1, taken + 1
            m.found[count] = i
            count += 1
    for k in range(taken, live):
        m.found[count + k - taken] = m.firsts[k] & SLOT
    return count + live - taken


@entry
def read_shown(m: Machine, rows: Rows) -> int:
    """Write ``Frame.sprites``, as far as there are rows. Gives the number of sprites."""
    count = list_shown(m)
    for n in range(min(count, len(rows))):
        read_sprite(m, m.found[n], rows, n)
    return count


@entry
def read_frame(m: Machine, table: Words, rows: Rows) -> int:
    """``read_shown``, and ``report`` in a table of one row, led by the board and the events' count."""
    report(m, table, 0)
    table[0, 0], table[0, 1], table[0, 2], table[0, 3] = m.block, m.columns, m.rows, m.n_events
    return read_shown(m, rows)
