"""The compiled simulator. ``World`` plays rules; ``Tracker`` follows a real game under them."""

from spritewise.rules.simulator.tracker import Tracker, Verdict
from spritewise.rules.simulator.world import World

__all__ = ["Tracker", "Verdict", "World"]
