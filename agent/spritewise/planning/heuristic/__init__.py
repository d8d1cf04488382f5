"""How far a state is from a win, worked out from the rules."""
