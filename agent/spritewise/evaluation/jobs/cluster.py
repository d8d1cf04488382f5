"""A Dask client: of a cluster inside this process, which opens no socket, or of the user's scheduler."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import dask
from dask.system import CPU_COUNT
from distributed import Client, Scheduler, Security, SpecCluster, Worker
from distributed.comm import inproc

from spritewise.errors import SpritewiseError
from spritewise.evaluation.config import CONFIG

CORES = int(CPU_COUNT)
"""The cores that this process may use, within its affinity and its container's quota."""
# Dask's own sampling would take time from timed moves.
_QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@dataclass(frozen=True)
class Cluster:
    """Where jobs run: on the workers of ``scheduler``, or else here, ``workers`` at once (or one a core)."""

    workers: int | None = None
    scheduler: str | None = None
    tls_ca_file: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None

    def __post_init__(self) -> None:
        if self.scheduler and self.workers:
            raise SpritewiseError("--workers is for a local cluster. With --scheduler, start workers there.")
        if self.tls_ca_file or self.tls_cert or self.tls_key:
            if not (self.tls_ca_file and self.tls_cert):
                raise SpritewiseError("TLS needs both --tls-ca-file and --tls-cert.")
            if not (self.scheduler or "").startswith("tls://"):
                raise SpritewiseError("The --tls options need --scheduler tls://HOST:PORT.")


class _NoHttp:
    """Dask has no setting that keeps a node from serving HTTP."""

    def start_http_server(self, *_: object, **__: object) -> None:
        pass


class _Scheduler(_NoHttp, Scheduler):
    pass


class _Worker(_NoHttp, Worker):
    pass


@contextmanager
def connect(cluster: Cluster) -> Iterator[Client]:
    with dask.config.set(_QUIET), ExitStack() as stack:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        target = cluster.scheduler or stack.enter_context(_in_process(cluster.workers or CORES))
        security = _security(cluster)
        try:
            client = Client(target, timeout=CONFIG.connect_seconds, set_as_default=False, security=security)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            tls = str(target).startswith("tls://")
            hint = " Check --tls-ca-file, --tls-cert and --tls-key." if tls else ""
            raise SpritewiseError(f"Cannot reach a Dask scheduler at {target}: {error}.{hint}") from error
        yield stack.enter_context(client)


def _security(cluster: Cluster) -> Security:
    """The files that were named, or else what Dask's own configuration says."""
    if not cluster.scheduler:
        return Security(require_encryption=False)
    files = {"ca_file": cluster.tls_ca_file, "client_cert": cluster.tls_cert, "client_key": cluster.tls_key}
    return Security(**{f"tls_{name}": str(path.expanduser()) for name, path in files.items() if path})


def _in_process(threads: int) -> SpecCluster:
    """Its parts talk through queues. Threads suffice, since all they do is watch a job's process."""
    # Only a label. Dask would look for a route to the internet to choose one, and warn if there is none.
    inproc.global_manager._ip = "127.0.0.1"
    security = _security(Cluster())
    shared = {"protocol": "inproc://", "dashboard": False, "security": security}
    return SpecCluster(
        scheduler={"cls": _Scheduler, "options": shared},
        workers={"local": {"cls": _Worker, "options": shared | {"nthreads": threads, "memory_limit": None}}},
        security=security,
        silence_logs=logging.CRITICAL,
    )


def dask_setup(node: Scheduler | Worker) -> None:
    """Dask's hook for ``--preload``: closes the node's HTTP port, which TLS does not cover."""
    node.http_server.stop()
