"""The files that play reads and writes."""
