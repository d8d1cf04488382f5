"""Protocols, batches, statistics and the report."""
