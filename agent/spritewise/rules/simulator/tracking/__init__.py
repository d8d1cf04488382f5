"""Holds rules against frames that were really seen, and works out what those do not show."""
