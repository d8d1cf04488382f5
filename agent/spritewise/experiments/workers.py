"""Runs untimed jobs side by side, each process with an engine of its own."""

import atexit
import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import TypeVar

from spritewise.engines.base import Engine
from spritewise.episodes.engine_choice import open_engine
from spritewise.errors import SpritewiseError

T = TypeVar("T")
_engines: dict[str, Engine] = {}
"""In a worker, the engine that it has opened."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(jobs: Mapping[str, Callable[[Engine], T]], engine: str, workers: int) -> Iterator[tuple[str, T]]:
    """Yield each job's key and result as it ends. One worker means this process.

    Jobs must be picklable. No worker outlives the iterator, or this process however it ends.
    """
    workers = min(workers, len(jobs))
    if workers == 1:
        with open_engine(engine) as opened:
            yield from ((key, job(opened)) for key, job in jobs.items())
    elif workers > 1:
        context = multiprocessing.get_context("spawn")
        lifeline, our_end = context.Pipe(duplex=False)
        with lifeline, our_end, ProcessPoolExecutor(workers, context, _hold_on, (lifeline,)) as pool:
            try:
                keys = {pool.submit(_run, job, engine): key for key, job in jobs.items()}
                yield from ((keys[done], done.result()) for done in as_completed(keys))
            except BrokenProcessPool as error:
                raise SpritewiseError("A worker process died. Run the command again to go on.") from error
            except BaseException:
                our_end.close()
                raise


def _run(job: Callable[[Engine], T], engine: str) -> T:
    if engine not in _engines:
        _engines[engine] = open_engine(engine)
        atexit.register(_engines[engine].close)
    return job(_engines[engine])


def _hold_on(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit as soon as the parent lets go of the pipe."""

    def exit_when_dropped() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_dropped, daemon=True).start()
