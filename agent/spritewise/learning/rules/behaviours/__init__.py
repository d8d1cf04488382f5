"""What each class does by itself, inferred from tallies."""
