"""From pixels to cells."""

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.layout import Machine


@kernel
def column_at(m: Machine, x: int) -> int:
    """The column of a pixel; the nearest one for a pixel off the screen."""
    return min(max(x, 0), m.width - 1) * m.per_block >> 40


@kernel
def row_at(m: Machine, y: int) -> int:
    return min(max(y, 0), m.height - 1) * m.per_block >> 40


@kernel
def cell_at(m: Machine, x: int, y: int) -> int:
    return row_at(m, y) * m.columns + column_at(m, x)


@kernel
def cell_of(m: Machine, i: int) -> int:
    """The cell that holds a sprite's centre."""
    return cell_at(m, m.sprites[i].x + (m.block >> 1), m.sprites[i].y + (m.block >> 1))
