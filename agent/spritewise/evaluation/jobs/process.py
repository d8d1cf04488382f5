"""The inside of a job's process: ``python -m spritewise.evaluation.jobs.process``.

There, a crash or a hang costs nothing else, memory goes back to the system, and no thread of Dask's
takes the interpreter from a timed move.

Standard input and output carry pickles. In come calls, as bytes, and then None. Out go, for each call,
shares done (float), and then the pickled result (bytes) or the reason that there is none (str).
"""

import os
import pickle
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from spritewise.errors import SpritewiseError
from spritewise.evaluation.config import CONFIG

Progress = Callable[[float], None]
"""What a call is given, to say that it is alive and what share of its work is done."""


def send(stream: IO[bytes], message: object) -> None:
    """Write a message. That the other side has died is for the reader of its pipe to notice."""
    with suppress(OSError):
        pickle.dump(message, stream)
        stream.flush()


def receive(stream: IO[bytes], messages: "SimpleQueue[Any]") -> None:
    """Pass on messages until the other side is gone, even in the middle of one."""
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(stream))


def _listen(stream: IO[bytes], calls: "SimpleQueue[Any]", scratch: str) -> None:
    """The pipe ends when the supervisor dies, however it dies. The JVM then follows this process."""
    receive(stream, calls)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def main(scratch: str) -> None:
    """Answer calls. Temporary files go in ``scratch``, which is removed with the process."""
    tempfile.tempdir = scratch
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # The pipes are kept from whatever an agent reads or prints.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: SimpleQueue[bytes | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls, scratch), daemon=True).start()
    due = 0.0

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            send(replies, float(share))
            due = time.monotonic() + CONFIG.poll_seconds

    while call := calls.get():
        try:
            send(replies, pickle.dumps(pickle.loads(call)(report)))
        except SpritewiseError as error:
            if os.environ.get("SPRITEWISE_TRACEBACK"):
                raise
            send(replies, str(error))


if __name__ == "__main__":
    main(sys.argv[1])
