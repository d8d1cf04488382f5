"""What most likely becomes of each sprite in the next few ticks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Frame
from spritewise.frames.frame import ID, SPRITE_COLUMNS, X
from spritewise.rules.simulator.kernel import entry, kernel
from spritewise.rules.simulator.machine.layout import PLAYING, Machine
from spritewise.rules.simulator.machine.pasts import Rows
from spritewise.rules.simulator.machine.scenes import is_unseen, read_scene
from spritewise.rules.simulator.machine.snapshots import restore, save, snapshot_size
from spritewise.rules.simulator.machine.sprites import is_present
from spritewise.rules.simulator.tick.stepping import step

_GONE = -(2**62)
_HALF = 2**15


class Fates(NamedTuple):
    alive: NDArray[np.bool_]
    shifts: Rows
    """Shape (n, 2), in pixels; 0 for the dead."""
    births: Rows
    """As in a Frame, from the draw that had fewest."""


def commonest_fates(
    machine: Machine, frame: Frame, actions: Sequence[Action], draws: int, work: int
) -> Fates:
    """After ``actions``, on a machine that has just loaded ``frame``.

    It takes a fixed set of ``draws``, or fewer if those times the live sprites would pass ``work``.
    """
    moves = [int(action) if action in frame.actions else 0 for action in actions]
    sprites = frame.sprites
    words = np.empty(snapshot_size(machine), np.int64)
    save(machine, words, 0)
    live = max(int(machine["used"] - machine["resting"]), 1)
    samples = min(max(work // live, 1), draws)
    fates = np.empty((samples, len(sprites)), np.int64)
    machine["random"], machine["draws"], unborn = frame.tick, 0, int(machine["next_id"])
    births, fewest = sprites[:0], np.inf
    for sample in range(samples):
        restore(machine, words, 0)
        for move in moves:
            step(machine, move)
            if machine["outcome"] != PLAYING:
                break
        if (count := _read_fates(machine, sprites, unborn, fates[sample])) < fewest:
            rows = np.empty((machine["used"], SPRITE_COLUMNS), np.int32)
            rows = rows[: read_scene(machine, rows)]
            births, fewest = rows[rows[:, ID] >= unborn], count
        if not machine["draws"]:
            break
    fate = fates[0]
    if sample:
        unsure = np.flatnonzero((fates != fate).any(axis=0))
        drawn = fates[:, unsure]
        fate[unsure] = drawn[(drawn[:, None] == drawn).sum(axis=1).argmax(axis=0), np.arange(len(unsure))]
    alive = fate != _GONE
    shifts = (np.stack(np.divmod(fate, 2 * _HALF), axis=1) - _HALF) * alive[:, None]
    return Fates(alive, shifts.astype(np.int32), births)


@kernel
def _row_of(rows: Rows, sprite_id: int) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = low + high >> 1
        if rows[middle, ID] < sprite_id:
            low = middle + 1
        else:
            high = middle
    return low


@entry
def _read_fates(m: Machine, sprites: Rows, unborn: int, fates: NDArray[np.int64]) -> int:
    """Encode each sprite's move, or its death, as one number. Gives the number of births."""
    for r in range(len(sprites)):
        fates[r] = _GONE
    births = 0
    for i in range(m.used):
        s = m.sprites[i]
        if is_unseen(m, i):
            continue
        if s.id >= unborn:
            births += 1
        elif i >= m.resting or is_present(m, i):
            r = s.row if i < m.resting else _row_of(sprites, s.id)
            fates[r] = (s.x - sprites[r, X] + _HALF) * 2 * _HALF + s.y - sprites[r, X + 1] + _HALF
    return births
