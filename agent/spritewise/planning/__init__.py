"""Search over the simulator."""
