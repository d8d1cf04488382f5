"""One module a ``bench`` command; each has a function of its own name."""
