"""One game's order in a batch, and how a batch has its games drawn in the same compiled call."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from spritewise.rules.simulator.forward import play_shown
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.layout import NONE, PLAYING, Machine
from spritewise.rules.simulator.machine.reports import SCORE, report
from spritewise.rules.simulator.machine.snapshots import restore_whole, save_whole, whole_size
from spritewise.rules.simulator.world import World

Words = NDArray[np.int64]
Bytes = NDArray[np.uint8]

# The first columns of a batch's table, which ``reports.py`` goes on with. Two are set from outside.
LEVEL, ORDER, APPLIED, REWARD = range(SCORE)
# An order is an action or one of these. One that has been carried out becomes DONE.
RESTART, SHOW, DONE = -1, -2, -3
FINE, NO_ROOM, UNFAITHFUL, SKIPPED = range(4)
# A job's words: a level, a range of games, and the level's first snapshot.
_LEVEL, FIRST_GAME, END_GAME, _START = range(4)


class Drawing(Protocol):
    def prepare(self, world: World, level: int) -> tuple[Any, Any]:
        """For one thread, with the world at the start of a level: an entry, and its last argument.

        The entry takes a machine, a job, the table, the states and an array to draw in. It has
        ``carry_out`` play the job's games, draws each, and gives NO_ROOM or UNFAITHFUL at once, or else FINE.
        """


@kernel
def carry_out(m: Machine, job: Words, table: Words, states: Words, game: int) -> int:
    """If it gives FINE, the machine holds the game's new state."""
    width = len(states) // len(table)
    order, at, before, applied = table[game, ORDER], game * width, table[game, SCORE], 0
    if order == DONE or table[game, LEVEL] != job[_LEVEL]:
        return SKIPPED
    if order == RESTART:
        restore_whole(m, job, _START)
        m.random, m.n_events, before = states[at], 0, 0
    else:
        restore_whole(m, states, at)
    m.divergence = 0
    if order >= 0 and m.outcome == PLAYING:
        applied = play_shown(m, order)
        while m.avatar == NONE and m.outcome == PLAYING and not m.divergence:
            applied = play_shown(m, 0)
    if m.divergence or whole_size(m) > width:
        return UNFAITHFUL if m.divergence else NO_ROOM
    save_whole(m, states, at)
    report(m, table, game)
    if order != SHOW:
        table[game, APPLIED], table[game, REWARD] = applied, table[game, SCORE] - before
    table[game, ORDER] = DONE
    return FINE
