"""Spritewise learns a game by watching its objects, and plays it."""
