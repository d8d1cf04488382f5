"""The Rules value, VGDL and the simulator."""
