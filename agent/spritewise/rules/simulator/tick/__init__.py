"""One tick: what sprites do on their own, what their contacts cause, and whether the game ends."""
