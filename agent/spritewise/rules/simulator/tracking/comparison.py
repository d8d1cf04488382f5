"""Lists where a guided step differs from the frame that really came next."""

from enum import IntEnum

from spritewise.frames.frame import CLASS, X, Y
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine.layout import NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.pasts import FACES, HEALTH, HELD, OUTCOME, SCORE, Rows
from spritewise.rules.simulator.machine.sprites import held
from spritewise.rules.simulator.tracking.following import END, LATER, SOURCE, is_wrong


class Fault(IntEnum):
    MISPLACED = 0
    DIED = 1  # The rules kept it.
    LIVED = 2  # The rules removed it.
    BORN = 3  # The rules did not make it.
    UNBORN = 4  # Only the rules made it.
    NO_AVATAR = 5  # The game went on with one, and the rules did not.
    FACING = 6
    HEALTH = 7
    HOLDING = 8
    SCORE = 9


# Columns of a table of faults.
SORT = 0
KIND = 1  # the class of the sprite, or the resource held
DETAIL = 2  # a fate's earlier row; a missed birth's later row; for a number, the true one less the rules'
SPOT = 3  # x and y: where the sprite began the tick, or was born
FAULT_COLUMNS = 5


@kernel
def _add(faults: Rows, count: int, sort: int, kind: int, detail: int, x: int, y: int) -> int:
    faults[count, SORT], faults[count, KIND], faults[count, DETAIL] = sort, kind, detail
    faults[count, SPOT], faults[count, SPOT + 1] = x, y
    return count + 1


@entry
def list_faults(m: Machine, before: Rows, after: Rows, facts: Rows, work: Rows, faults: Rows) -> int:
    """Fill ``faults`` after a guided step, and give their number. ``facts`` are those of the later frame."""
    count, playing = 0, False
    for r in range(len(before)):
        if is_wrong(m, after, work, r):
            sort = Fault.DIED.value * (work[r, LATER] == NONE) + Fault.LIVED.value * (work[r, END] == NONE)
            count = _add(faults, count, sort, before[r, CLASS], r, before[r, X], before[r, Y])
    for r in range(len(after) - m.n_births, len(after)):
        if work[r, SOURCE] == NONE:
            count = _add(faults, count, Fault.BORN.value, after[r, CLASS], r, after[r, X], after[r, Y])
    for k in range(m.n_spare):
        s = m.sprites[m.found[k]]
        count = _add(faults, count, Fault.UNBORN.value, s.kind, NONE, s.x, s.y)
    # The framework rewrites a winning score of 0 or less to 1.
    excused = (
        facts[OUTCOME] != PLAYING if m.marks_wins else facts[OUTCOME] == WON and facts[SCORE] == 1 > m.score
    )
    if m.score != facts[SCORE] and not excused:
        count = _add(faults, count, Fault.SCORE.value, NONE, facts[SCORE] - m.score, 0, 0)
    for r in range(len(after) if facts[OUTCOME] == PLAYING else 0):
        playing |= m.avatar_classes >> after[r, CLASS] & 1 != 0
    if not playing:
        return count
    if m.avatar == NONE:
        return _add(faults, count, Fault.NO_AVATAR.value, NONE, NONE, 0, 0)
    s = m.sprites[m.avatar]
    if s.facing != facts[FACES]:
        count = _add(faults, count, Fault.FACING.value, s.kind, NONE, s.x, s.y)
    gap = facts[HEALTH] - held(m, m.avatar, m.health)
    if gap and m.has_health:
        count = _add(faults, count, Fault.HEALTH.value, s.kind, gap, s.x, s.y)
    for kind in range(m.n_classes):
        gap = facts[HELD + kind] - held(m, m.avatar, m.classes[kind].resource)
        if gap:
            count = _add(faults, count, Fault.HOLDING.value, kind, gap, s.x, s.y)
    return count
