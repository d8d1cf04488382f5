"""The one exception that users are meant to read."""


class SpritewiseError(Exception):
    """A mistake or fault with a plain message. The command line prints it without a traceback."""
