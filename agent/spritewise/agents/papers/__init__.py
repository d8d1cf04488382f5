"""The two papers' agents."""
