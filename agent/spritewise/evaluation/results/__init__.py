"""An evaluation folder: where its files are, how they are written and read, and what they add up to."""
