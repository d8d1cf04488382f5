"""Holds the simulator against games played on the real framework."""
