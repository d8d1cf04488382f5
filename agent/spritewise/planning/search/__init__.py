"""Searches over the simulator. They know no mechanic."""
