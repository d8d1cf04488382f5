"""What the avatar and its shots ran into, in a game that sends no events, as the learning track does not."""

from dataclasses import replace

import numpy as np

from spritewise.frames import Category, Frame, Transition
from spritewise.frames.frame import CATEGORY, CLASS, ID, X, Y
from spritewise.learning.rules.behaviours.actions import wished_step
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import within
from spritewise.learning.rules.evidence.tallies import Tallies


def with_likely_events(transition: Transition, tallies: Tallies) -> Frame:
    """The later frame, with an event for each sprite that seems to have stopped, or been changed by, the
    avatar or a shot."""
    before, after = transition.before, transition.after
    if (avatar := before.avatar) is None or len(after.events):
        return after
    alive, moves = transition.fates()
    rows, block, end = before.sprites, before.block, after.avatar
    others = (rows[:, CATEGORY] != Category.AVATAR) & (rows[:, CATEGORY] != Category.FROM_AVATAR)
    others &= ~np.isin(rows[:, CLASS], tallies.underfoot.kinds())
    target = avatar.copy()
    target[X : Y + 1] = cell_entered(transition, wished_step(tallies, transition))
    stayed = end is not None and (end[X : Y + 1] == avatar[X : Y + 1]).all()
    stopped = stayed and (target != avatar).any() and after.facing in (before.facing, (0, 0))
    counters = (after.score, after.health, after.resources) != (before.score, before.health, before.resources)
    affected = end is None or end[CLASS] != avatar[CLASS] or stopped or counters
    met = within(target[None], rows, block)[0] & others & (affected | ~alive | moves.any(axis=1))
    pairs = [(avatar, row) for row in rows[met]]
    for shot in rows[(rows[:, CATEGORY] == Category.FROM_AVATAR) & ~alive][: CONFIG.most_guards]:
        pairs += [(shot, row) for row in rows[within(shot[None], rows, 2 * block)[0] & others & ~alive]]
    events = [(a is not avatar, a[CLASS], b[CLASS], a[ID], b[ID], a[X], a[Y]) for a, b in pairs]
    return replace(after, events=np.array(events, np.int32)) if events else after


def cell_entered(transition: Transition, wished: tuple[int, int] | None = None) -> tuple[int, int]:
    """In pixels. An avatar that only turns, or does nothing, enters the cell that it is on."""
    before, after, block = transition.before, transition.after, transition.before.block
    assert before.avatar is not None
    start, end = before.avatar[X : Y + 1], after.avatar
    step = np.array(wished or transition.action.step)
    if end is not None and 0 < abs(moved := end[X : Y + 1] - start).sum() <= block:
        step = np.sign(moved)
    elif end is not None and after.facing != before.facing and (end[X : Y + 1] == start).all():
        step *= end[CLASS] != before.avatar[CLASS]
    reach = max(int(before.speed * block), 1)
    x, y = (
        (start + np.where(step > 0, reach + block - 1, np.where(step < 0, -reach, block // 2)))
        // block
        * block
    )
    return int(x), int(y)
