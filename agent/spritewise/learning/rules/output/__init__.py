"""Learned rules as sentences, as VGDL and as a stored model."""
