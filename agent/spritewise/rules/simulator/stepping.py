"""One tick of a game."""

from spritewise.rules.simulator.contacts import resolve_contacts
from spritewise.rules.simulator.endings import judge
from spritewise.rules.simulator.kernel import address_of, call_at, entry
from spritewise.rules.simulator.layout import PLAYING, Machine
from spritewise.rules.simulator.motion import move_all
from spritewise.rules.simulator.order import renumber_births
from spritewise.rules.simulator.sprites import remove_killed


@entry
def step(m: Machine, action: int) -> None:
    """Play ``action`` in a game that is not over. The tick that ends a game keeps its number."""
    call_at(m.tick_code, m, action)


def tick_code(m: Machine) -> int:
    """Where ``step`` finds the tick. Going by address, it is compiled once and not in every caller."""
    return address_of(_tick, m, 0)


@entry
def _tick(m: Machine, action: int) -> None:
    unborn = m.used
    move_all(m, action)
    if m.recording:
        renumber_births(m, unborn)
    resolve_contacts(m)
    if m.n_killed:
        remove_killed(m)
    m.outcome = judge(m)
    if m.outcome == PLAYING:
        m.tick += 1
