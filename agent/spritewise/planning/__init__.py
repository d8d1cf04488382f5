"""Search over the simulator. ``Planner`` chooses moves under any ``Rules``, true or learned."""

from spritewise.planning.planner import Planner, Status

__all__ = ["Planner", "Status"]
