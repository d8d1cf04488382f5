"""What chooses the moves."""
