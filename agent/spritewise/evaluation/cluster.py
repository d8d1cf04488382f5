"""Spreads jobs over Dask workers, and retries each failed one once."""

import logging
import os
import socket
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask
from dask.system import CPU_COUNT
from distributed import Client, Event, Future, KilledWorker, LocalCluster, Semaphore, Status, get_worker

from spritewise.errors import SpritewiseError
from spritewise.evaluation.job import Failed, Finished, Job
from spritewise.evaluation.supervisor import supervise

CORES = int(CPU_COUNT)
"""The cores that this process may use, within its affinity and its container's quota."""
ATTEMPTS = 2
_LOOK_SECONDS = 1.0
_CONNECT_SECONDS = 30
_NO_WORKER_SECONDS = 120
_LOST = "Its worker was lost."
_AT_WORK = (Status.running, Status.paused)
_QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@contextmanager
def connect(scheduler: str | None, workers: int) -> Iterator[Client]:
    """A client of ``scheduler``, or of a new cluster on loopback with no dashboard.

    Local workers are threads, since all they do is watch a job's own process.
    """
    log = logging.getLogger("distributed")
    with dask.config.set(_QUIET), ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        target = scheduler or stack.enter_context(
            LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                processes=False,
                protocol="tcp://",
                host="127.0.0.1",
                scheduler_port=0,
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
        )
        try:
            client = stack.enter_context(Client(target, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise SpritewiseError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
        yield client


def run_jobs(
    client: Client, jobs: Sequence[Job], on_progress: Callable[[float], object] = lambda done: None
) -> Generator[Finished | Failed, None, None]:
    """Yield one result for each job as it ends. ``on_progress`` is told how many are done, in fractions."""
    topic = f"spritewise-{uuid.uuid4().hex}"
    shares: dict[str, float] = {}
    client.subscribe_topic(topic, lambda event: shares.update([event[1]]))
    waiting = deque((job, 1) for job in jobs)
    running: dict[Future, tuple[Job, int]] = {}
    news = threading.Event()
    staffed_at = time.monotonic()
    try:
        while waiting or running:
            threads = sum(client.nthreads().values())
            if threads:
                staffed_at = time.monotonic()
            elif time.monotonic() - staffed_at > _NO_WORKER_SECONDS:
                raise SpritewiseError(f"The scheduler has had no worker for {_NO_WORKER_SECONDS} seconds.")
            # Jobs wait here, not on a worker, so that a lost worker takes only what it was playing.
            while waiting and len(running) < max(threads, 1):
                job, attempt = waiting.popleft()
                key = f"{topic}-{uuid.uuid4().hex}"
                future = client.submit(_work, job, key, topic, key=key)
                future.add_done_callback(lambda _: news.set())
                running[future] = job, attempt
            news.wait(_LOOK_SECONDS)
            news.clear()
            for future in [future for future in running if future.done()]:
                job, attempt = running.pop(future)
                result = _result(future, job)
                if isinstance(result, Failed) and attempt < ATTEMPTS:
                    waiting.appendleft((job, attempt + 1))
                else:
                    yield result
            begun = sum(shares.get(future.key, 0) for future in running)
            on_progress(len(jobs) - len(waiting) - len(running) + begun)
    except (OSError, CancelledError) as error:
        raise SpritewiseError("The Dask scheduler is gone. Run the command again to resume.") from error
    finally:
        for future in running:
            future.release()


def _result(future: Future, job: Job) -> Finished | Failed:
    try:
        return future.result()
    except KilledWorker:
        return Failed(job.game, _LOST)
    except CancelledError:
        raise
    except Exception as error:
        return Failed(job.game, f"Its worker raised {type(error).__name__}: {error}")
    finally:
        future.release()


def _work(job: Job, key: str, topic: str) -> Finished | Failed:
    """The task that a worker runs."""
    worker = get_worker()
    # Dask reruns a lost worker's task by itself, several times. Here each attempt is the client's.
    begun = Event(key)
    if begun.is_set():
        return Failed(job.game, _LOST)
    begun.set()
    told = 0.0

    def carry_on(share: float) -> bool:
        nonlocal told
        if share - told >= 0.01:
            told = share
            worker.log_event(topic, (key, share))
        task = worker.state.tasks.get(key)
        wanted = task is not None and task.state != "cancelled"
        return wanted and worker.status in _AT_WORK

    if job.settings.move_steps is not None:
        return supervise(job, carry_on)
    cores = Semaphore(_machine_cores(), f"spritewise-cores-{_machine()}-{_machine_cores()}")
    while not cores.acquire(timeout=_LOOK_SECONDS):
        if not carry_on(0):
            return Failed(job.game, "It was stopped.")
    try:
        return supervise(job, carry_on)
    finally:
        if worker.status in _AT_WORK:  # A closing worker cannot reach the scheduler; its lease runs out.
            cores.release()


def _machine_cores() -> int:
    """A quota is one container's own, so the cores that workers share are those of their affinity."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else CORES


def _machine() -> str:
    """The same for all workers that share processors. Containers differ in host name, but not in kernel."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    return boot.read_text().strip() if boot.exists() else socket.gethostname()
