"""Which workers may take a job: each has its threads, and each machine its cores."""

import os
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dask.system import CPU_COUNT
from distributed import Client

from spritewise.errors import SpritewiseError

CORES = int(CPU_COUNT)
"""The cores that this process may use, within its affinity and its container's quota."""
_NO_WORKER_SECONDS = 120


@dataclass(frozen=True)
class Hardware:
    machine: str
    """The same for all workers that share processors."""
    shared_cores: int
    own_cores: int


def hardware() -> Hardware:
    """That of the calling process. Containers on one machine differ in host name, but not in kernel."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    machine = boot.read_text().strip() if boot.exists() else socket.gethostname()
    if not hasattr(os, "sched_getaffinity"):
        return Hardware(machine, CORES, CORES)
    affinity = sorted(os.sched_getaffinity(0))
    return Hardware(f"{machine} {affinity}", len(affinity), CORES)


class Seats:
    """The cluster's workers, as of the last ``refresh``."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._threads: dict[str, int] = {}
        self._hardware: dict[str, Hardware] = {}
        self._staffed_at = time.monotonic()

    def __contains__(self, worker: str) -> bool:
        return worker in self._threads

    def refresh(self) -> None:
        """Meet new workers and forget lost ones. A cluster that stays without a usable one is refused."""
        threads = self._client.nthreads()
        new = [worker for worker in threads if worker not in self._hardware]
        answers = self._client.run(hardware, workers=new, on_error="ignore") if new else {}
        self._hardware |= {worker: found for worker, found in answers.items() if isinstance(found, Hardware)}
        self._threads = {worker: count for worker, count in threads.items() if worker in self._hardware}
        if self._threads:
            self._staffed_at = time.monotonic()
        elif time.monotonic() - self._staffed_at > _NO_WORKER_SECONDS:
            raise SpritewiseError(
                f"For {_NO_WORKER_SECONDS} seconds the scheduler has had no worker with Spritewise on it. "
                "Start one with `dask worker ADDRESS`, and run the command again."
            )

    def free(self, busy: Sequence[str], timed: bool) -> str | None:
        """The least busy worker with room for another job, given the worker of each running one."""

        def has_room(worker: str) -> bool:
            own, jobs = self._hardware[worker], busy.count(worker)
            beside = sum(self._hardware[other].machine == own.machine for other in busy)
            has_core = jobs < own.own_cores and beside < own.shared_cores
            return jobs < self._threads[worker] and (has_core or not timed)

        return min(filter(has_room, self._threads), key=busy.count, default=None)
