"""Search over the simulator. ``Planner`` chooses moves under any ``Rules``, true or learned."""

from spritewise.planning.outlook import Outlook, Prospect
from spritewise.planning.planner import Headway, Planner, Status

__all__ = ["Headway", "Outlook", "Planner", "Prospect", "Status"]
