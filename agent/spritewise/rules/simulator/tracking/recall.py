"""Restores what earlier ticks have left behind under some rules: counts of meetings, timers and speeds."""

import numpy as np
from numpy.typing import NDArray

from spritewise.frames.frame import CLASS
from spritewise.rules.ontology.primitives import How, Op
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.machine.layout import NONE, Machine
from spritewise.rules.simulator.machine.pasts import AGE, GAP, MEETINGS, TICK_BITS, Rows, Values
from spritewise.rules.simulator.machine.scenes import read_hidden
from spritewise.rules.simulator.machine.sprites import set_speed, speed_of
from spritewise.rules.simulator.machine.state import FLAGS, HOLDS, STOCK
from spritewise.rules.simulator.machine.timers import set_timer
from spritewise.rules.simulator.tick.births import restock

Table = NDArray[np.int64]


@entry
def recall_counts(m: Machine, rows: Rows, tick: int, counts: Table, hidden: Values) -> None:
    """A row of ``counts`` is a class, the partner that it counts, its counter, and the count's period.

    With NONE for a partner it counts its ticks, that of its birth too if it was spawned.
    """
    spawned = 0
    for kind in range(m.n_classes):
        spawned |= m.classes[kind].offspring
    for k in range(len(counts)):
        kind, partner = counts[k, 0], counts[k, 1]
        for r in range(len(rows)):
            if rows[r, CLASS] != kind:
                continue
            count = (rows[r, AGE] + (spawned >> kind & (rows[r, AGE] != tick))) * (partner == NONE)
            for column in range(MEETINGS, GAP):
                count += (rows[r, column] & (1 << TICK_BITS) - 1) * (rows[r, column] >> TICK_BITS == partner)
            hidden[r, STOCK + m.classes[counts[k, 2]].resource] = count % counts[k, 3]
            hidden[r, FLAGS] |= HOLDS


@entry
def recall_firings(m: Machine, rows: Rows, firings: Table, hidden: Values) -> None:
    """On a machine that has loaded ``rows``. A firing is a tick and a rule's number, the earliest first."""
    for k in range(len(firings)):
        tick, r = firings[k, 0], firings[k, 1]
        for at in range(m.starts[r], m.starts[r] + m.rules[r].length):
            step = m.steps[at]
            if step.op == Op.SCHEDULE and tick + m.rules[r + 1].delay >= m.tick:
                set_timer(m, r + 1, tick + m.rules[r + 1].delay)
            for i in range(m.resting, m.used if step.op == Op.SET_SPEED or step.op == Op.RESTOCK else 0):
                s = m.sprites[i]
                if step.among >> s.kind & 1 and m.tick - rows[s.row, AGE] <= tick + 1:
                    if step.op == Op.RESTOCK:
                        restock(m, i, step.kind, NONE)
                    else:
                        set_speed(
                            m, i, max(step.amount + speed_of(m, i) * (step.how & How.RELATIVE != 0), 0.0)
                        )
                    read_hidden(m, i, hidden, s.row)
