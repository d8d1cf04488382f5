"""Runs untimed jobs side by side, each process with an engine of its own.

Each worker has a pipe to itself, so its death reads as the end of that pipe whenever it comes.
``ProcessPoolExecutor`` can wait for ever instead: for its newest worker, or for the rest of a reply.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from spritewise.engines.base import Engine
from spritewise.episodes.loading.engines import open_engine
from spritewise.errors import SpritewiseError

T = TypeVar("T")
_CLOSE_SECONDS = 10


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
        return
    waiting = deque(jobs)
    busy: dict[Connection, str] = {}
    with ExitStack() as stack:
        idle = [stack.enter_context(_worker(engine)) for _ in range(workers)]
        while waiting or busy:
            try:
                while idle and waiting:
                    pipe = idle.pop()
                    busy[pipe] = waiting.popleft()
                    pipe.send(jobs[busy[pipe]])
                ready = wait(busy)
                pipe = next(each for each in busy if each in ready)
                result, fault = pipe.recv()
            except (EOFError, OSError) as error:
                raise SpritewiseError("A worker process died. Run the command again to go on.") from error
            if fault is not None:
                raise fault
            idle.append(pipe)
            yield busy.pop(pipe), result


@contextmanager
def _worker(engine: str) -> Iterator[Connection]:
    """The pipe to a new worker, which may close its engine in peace only if all went well."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, engine), daemon=True)
    with theirs:
        process.start()
    try:
        with ours:
            yield ours
        process.join(_CLOSE_SECONDS)
    finally:
        process.kill()
        process.join()


def _serve(pipe: Connection, engine: str) -> None:
    """Answer each job with its result and its fault, until the pipe ends. Ctrl-C is left to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with ExitStack() as stack, suppress(EOFError, ConnectionError):
        opened = cache(lambda: stack.enter_context(open_engine(engine)))
        while True:
            job = pipe.recv()
            try:
                reply: tuple[object, Exception | None] = job(opened()), None
            except Exception as fault:
                fault.add_note(traceback.format_exc())
                reply = None, fault
            pipe.send(reply)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
