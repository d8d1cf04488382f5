"""Decides whether a tick ends the game."""

from spritewise.frames.frame import LAST_TICK
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import AT_MOST, LOST, NONE, PLAYING, TIMEOUT, Machine
from spritewise.rules.simulator.sprites import population


@kernel
def judge(m: Machine) -> int:
    """The outcome after this tick. Losing the avatar is a loss unless an ending says otherwise."""
    for e in range(m.n_endings):
        ending = m.endings[e]
        if ending.test == TIMEOUT:
            holds = m.tick >= ending.limit
        else:
            count = population(m, ending.classes) + population(m, m.counted_twice[e])
            holds = count <= ending.limit if ending.test == AT_MOST else count == ending.limit
        if holds:
            return ending.outcome
    return LOST if m.avatar == NONE or m.tick >= LAST_TICK else PLAYING
