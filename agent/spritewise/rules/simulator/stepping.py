"""One tick of a game."""

from spritewise.rules.simulator.contacts import resolve_contacts
from spritewise.rules.simulator.endings import judge
from spritewise.rules.simulator.kernel import entry
from spritewise.rules.simulator.layout import PLAYING, Machine
from spritewise.rules.simulator.motion import move_all
from spritewise.rules.simulator.sprites import remove_killed


@entry
def step(m: Machine, action: int) -> None:
    """Play ``action`` in a game that is not over. The tick that ends a game keeps its number."""
    move_all(m, action)
    resolve_contacts(m)
    if m.n_killed:
        remove_killed(m)
    m.outcome = judge(m)
    if m.outcome == PLAYING:
        m.tick += 1
