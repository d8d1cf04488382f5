"""One module a ``bench`` command; each offers ``register(app)``."""
