"""Plays a Gymnasium environment whose observation is a whole view of a grid."""
