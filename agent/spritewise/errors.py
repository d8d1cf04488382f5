"""The one exception that users are meant to read."""

import traceback
from pathlib import Path


class SpritewiseError(Exception):
    """A mistake or fault with a plain message. The command line prints it without a traceback."""


class AsError:
    """A reusable context in which any exception is that of a user's code, which ``who`` names."""

    kind = SpritewiseError

    def __init__(self, who: str) -> None:
        self._who = who

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if not isinstance(error, Exception | SystemExit) or isinstance(error, SpritewiseError):
            return
        calls = traceback.extract_tb(error.__traceback__)
        # The line in the user's own code says more than one deep inside a library.
        own = [call for call in calls[1:] if "site-packages" not in Path(call.filename).parts]
        place = (own or calls)[-1]
        raise self.kind(
            f"{self._who} raised {type(error).__name__}: {error} "
            f"({place.filename}, line {place.lineno}, in {place.name}). "
            "Set SPRITEWISE_TRACEBACK=1 for the whole traceback."
        ) from error
