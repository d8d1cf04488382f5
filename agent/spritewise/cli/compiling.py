"""Tells the user that numba is compiling, which a first run does for about half a minute."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event

_QUIET_SECONDS = 1.0
"""Compiling for less than this is not worth a message."""
_REPORT_SECONDS = 4.0


class _Progress(event.Listener):
    def __init__(self, say: Callable[[str], None], clock: Callable[[], float]) -> None:
        self._say, self._clock = say, clock
        self._depth = self._functions = 0
        self._seconds = self._last = 0.0
        self._due = _QUIET_SECONDS

    def on_start(self, happened: event.Event) -> None:
        self._advance()
        self._depth += 1

    def on_end(self, happened: event.Event) -> None:
        self._functions += happened.kind == "numba:compile"
        self._advance()
        self._depth -= 1

    def _advance(self) -> None:
        now = self._clock()
        self._seconds += now - self._last if self._depth else 0
        self._last = now
        if self._seconds < self._due:
            return
        if self._due == _QUIET_SECONDS:
            self._say("Compiling for this machine. Later runs start without this wait.")
        else:
            self._say(f"Compiling: {self._seconds:.0f} s, {self._functions} functions done.")
        self._due = self._seconds + _REPORT_SECONDS


@contextmanager
def compile_progress(
    say: Callable[[str], None], clock: Callable[[], float] = time.monotonic
) -> Iterator[None]:
    """Call ``say`` every few seconds of compiling. Loading from the cache says nothing."""
    listener = _Progress(say, clock)
    # One function can take many seconds, so its passes mark the time in between.
    with (
        event.install_listener("numba:compile", listener),
        event.install_listener("numba:run_pass", listener),
    ):
        yield
