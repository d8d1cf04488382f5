"""Models of a game, learned from Frames alone."""
