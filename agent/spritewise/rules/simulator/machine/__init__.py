"""The record that holds a game's tables and state, and what reads and writes it."""
