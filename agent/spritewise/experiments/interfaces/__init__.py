"""The speed of the calls that users make, beside Griddly."""
