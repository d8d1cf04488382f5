"""Which ways lead a chaser to its nearest target, or a fleeing sprite away from it."""

from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import ANY_DIRECTION, DOWN, LEFT, RIGHT, UP, Machine
from spritewise.rules.simulator.order import SLOT, sort
from spritewise.rules.simulator.sprites import gather

_FAR = 1 << 40


@kernel
def _position(m: Machine, target: int, hunter_class: int) -> tuple[int, int]:
    """Where a hunter finds its target: a class declared before the hunter's has yet to move."""
    s = m.sprites[target]
    if s.kind < hunter_class and target != m.avatar:
        return s.last_x, s.last_y
    return s.x, s.y


@kernel
def line_up(m: Machine, classes: int, hunter_class: int) -> int:
    """List the targets in ``m.firsts`` by x + y, and give their number.

    Two sprites are at least as far apart as those sums are, so a search can stop early.
    """
    n = gather(m, classes)
    for k in range(n):
        x, y = _position(m, m.found[k], hunter_class)
        m.firsts[k] = (x + y) << 16 | m.found[k]
    sort(m.firsts, n)
    return n


@kernel
def directions_among(m: Machine, i: int, n: int, fleeing: bool) -> int:
    """The facings that bring sprite ``i`` nearer to (or further from) the nearest of ``n`` lined up."""
    s = m.sprites[i]
    low, high = 0, n
    while low < high:
        middle = low + high >> 1
        if m.firsts[middle] >> 16 < s.x + s.y:
            low = middle + 1
        else:
            high = middle
    allowed, nearest = 0, _FAR
    for side in range(2):
        k = low - side
        while 0 <= k < n and abs((m.firsts[k] >> 16) - s.x - s.y) <= nearest:
            x, y = _position(m, m.firsts[k] & SLOT, s.kind)
            dx, dy = x - s.x, y - s.y
            if abs(dx) + abs(dy) < nearest:
                allowed, nearest = 0, abs(dx) + abs(dy)
            if abs(dx) + abs(dy) == nearest:
                nearer = (dy < 0) << UP | (dx < 0) << LEFT | (dy > 0) << DOWN | (dx > 0) << RIGHT
                allowed |= ANY_DIRECTION ^ nearer if fleeing else nearer
            k += 1 - 2 * side
    return allowed or ANY_DIRECTION
