"""Learns a game's rules, as a Rules value that the simulator runs."""
