"""The compiled simulator. ``World`` plays rules; ``Tracker`` follows a real game under them.

Code outside uses this module, or ``compiled`` if it is compiled itself.
"""

from spritewise.rules.simulator.tracker import Tracker, Verdict
from spritewise.rules.simulator.world import Hidden, World

__all__ = ["Hidden", "Tracker", "Verdict", "World"]
