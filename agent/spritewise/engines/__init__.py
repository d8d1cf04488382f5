"""What runs a game: the real framework, or the built-in simulator."""
