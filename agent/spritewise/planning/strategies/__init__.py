"""Ways to spend a move on searches, with chance and without."""
