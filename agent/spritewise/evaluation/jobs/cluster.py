"""Spreads jobs over Dask workers, and retries each failed one once."""

import logging
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import dask
from distributed import Client, Future, KilledWorker, LocalCluster, Status, get_worker

from spritewise.errors import SpritewiseError
from spritewise.evaluation.jobs.capacity import Seats
from spritewise.evaluation.jobs.job import Failed, Finished, Job
from spritewise.evaluation.jobs.supervisor import supervise

ATTEMPTS = 2
_LOOK_SECONDS = 1.0
_CONNECT_SECONDS = 30
_FETCH_SECONDS = 120
_LOST = "Its worker was lost."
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
    with dask.config.set(_QUIET), ExitStack() as stack:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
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


@dataclass(frozen=True)
class _Attempt:
    job: Job
    number: int
    worker: str = ""


def run_jobs(
    client: Client, jobs: Sequence[Job], on_progress: Callable[[float], object] = lambda done: None
) -> Generator[Finished | Failed, None, None]:
    """Yield one result for each job as it ends. ``on_progress`` is told how many are done, in fractions.

    Each attempt is tied to one worker with a seat free. Left to itself, Dask would crowd a machine's
    cores, and would rerun a lost worker's job several times.
    """
    topic = f"spritewise-{uuid.uuid4().hex}"
    shares: dict[object, float] = {}
    client.subscribe_topic(topic, lambda event: shares.update([event[1]]))
    waiting = deque(_Attempt(job, 1) for job in jobs)
    running: dict[Future, _Attempt] = {}
    seats = Seats(client)
    news = threading.Event()
    try:
        while waiting or running:
            seats.refresh()
            while waiting:
                timed = waiting[0].job.settings.move_steps is None
                worker = seats.free([attempt.worker for attempt in running.values()], timed)
                if worker is None:
                    break
                attempt, key = replace(waiting.popleft(), worker=worker), f"{topic}-{uuid.uuid4().hex}"
                future = client.submit(_work, attempt.job, key, topic, key=key, workers=[worker])
                future.add_done_callback(lambda _: news.set())
                running[future] = attempt
            news.wait(_LOOK_SECONDS)
            news.clear()
            for future, attempt in list(running.items()):
                if not future.done() and attempt.worker in seats:
                    continue
                result = _result(future, running.pop(future).job)
                if isinstance(result, Failed) and attempt.number < ATTEMPTS:
                    waiting.appendleft(_Attempt(attempt.job, attempt.number + 1))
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
    """The result of a task that has ended, or whose worker is gone."""
    try:
        return future.result(_FETCH_SECONDS) if future.done() else Failed(job.game, _LOST)
    except (KilledWorker, TimeoutError):
        return Failed(job.game, _LOST)
    except CancelledError:
        raise
    except Exception as error:
        return Failed(job.game, f"Its worker raised {type(error).__name__}: {error}")
    finally:
        future.release()


def _work(job: Job, key: str, topic: str) -> Finished | Failed:
    """The task that a worker runs. It stops its job once the client or the worker is gone."""
    worker = get_worker()
    told = 0.0

    def carry_on(share: float) -> bool:
        nonlocal told
        if share - told >= 0.01:
            told = share
            worker.log_event(topic, (key, share))
        task = worker.state.tasks.get(key)
        wanted = task is not None and task.state != "cancelled"
        return wanted and worker.status in (Status.running, Status.paused)

    return supervise(job, carry_on)
