"""Draws a batch's games as grids, or as rows of sprites."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spritewise.frames import Frame
from spritewise.frames.frame import ID
from spritewise.rules.simulator.kernel import copy_bytes, kernel, lowest_bit, threaded
from spritewise.rules.simulator.machine.layout import NONE, Machine
from spritewise.rules.simulator.machine.pasts import Rows
from spritewise.rules.simulator.machine.reports import list_shown
from spritewise.rules.simulator.machine.scenes import is_unseen, read_sprite
from spritewise.rules.simulator.machine.sprites import is_present
from spritewise.rules.simulator.orders import END_GAME, FINE, FIRST_GAME, SKIPPED, Bytes, Words, carry_out
from spritewise.rules.simulator.world import World

COUNT, BLOCK = range(2)


@kernel
def _mark(m: Machine, i: int, grids: Bytes, game: int, value: int) -> None:
    """Mark a sprite in the grid, in the cell of its centre."""
    s = m.sprites[i]
    x, y = s.x + (m.block >> 1), s.y + (m.block >> 1)
    if 0 <= x < m.width and 0 <= y < m.height:
        grids[game, s.kind, y * m.per_block >> 40, x * m.per_block >> 40] = value


@kernel
def _draw(m: Machine, ground: Bytes, grids: Bytes, game: int) -> None:
    """``ground`` has the resting sprites that the level starts with, so only changes are drawn."""
    copy_bytes(grids, game * ground.size, ground)
    for w in range(m.resting + 63 >> 6 if m.n_present < m.resting else 0):
        gone = ~m.present[w]
        while gone and (w << 6 | lowest_bit(gone)) < m.resting:
            i = w << 6 | lowest_bit(gone)
            s = m.sprites[i]
            twin = m.cells[(s.y * m.per_block >> 40) * m.columns + (s.x * m.per_block >> 40)].first_resting
            while twin != NONE and not (m.sprites[twin].kind == s.kind and is_present(m, twin)):
                twin = m.sprites[twin].next
            _mark(m, i, grids, game, twin != NONE and not is_unseen(m, i))
            gone &= gone - 1
    for i in range(m.resting, m.used):
        if not is_unseen(m, i):
            _mark(m, i, grids, game, 1)


@threaded
def _run_to_grids(m: Machine, job: Words, table: Words, states: Words, grids: Bytes, ground: Bytes) -> int:
    for game in range(job[FIRST_GAME], job[END_GAME]):
        result = carry_out(m, job, table, states, game)
        if result == FINE:
            _draw(m, ground, grids, game)
        elif result != SKIPPED:
            return result
    return FINE


@dataclass(frozen=True)
class GridDrawing:
    view: Callable[[Frame], Bytes]
    """Makes the grid (classes, rows, columns) of a frame."""

    def prepare(self, world: World, level: int) -> tuple[Any, Any]:
        machine, first = world.machine, world.frame()
        resting = np.isin(first.sprites[:, ID], machine["sprites"]["id"][: machine["resting"]])
        return _run_to_grids, self.view(replace(first, sprites=first.sprites[resting]))


@threaded
def _run_to_rows(m: Machine, job: Words, table: Words, states: Words, out: Rows, most: int) -> int:
    for game in range(job[FIRST_GAME], job[END_GAME]):
        result = carry_out(m, job, table, states, game)
        if result == FINE:
            count, first, end = list_shown(m), game * most, len(table) * most
            out[end + game, COUNT], out[end + game, BLOCK] = count, m.block
            for n in range(min(count, most)):
                read_sprite(m, m.found[n], out, first + n)
        elif result != SKIPPED:
            return result
    return FINE


@dataclass(frozen=True)
class RowDrawing:
    """Draws in a table like ``Frame.sprites``: ``most`` rows for each game, and then one more for each.

    That one has its COUNT and BLOCK. Rows past a game's count are left as they are.
    """

    most: int

    def prepare(self, world: World, level: int) -> tuple[Any, Any]:
        return _run_to_rows, self.most
