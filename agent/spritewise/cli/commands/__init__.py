"""One module a command; each has a function of its own name."""
