"""Runs a job's process, and watches it for crashes and hangs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from spritewise.episodes.loading.agents import JAVA_PREFIX
from spritewise.evaluation.jobs import worker
from spritewise.evaluation.jobs.job import Failed, Finished, Job
from spritewise.evaluation.jobs.worker import JOB, PULSE, REASON, RECORDS, RESULTS

_LOOK_SECONDS = 0.25
_START_SECONDS = 30.0
"""Allowed on top of the hang limit before the first frame, for imports and the JVM."""
_LAST_OUTPUT_BYTES = 2000


def supervise(job: Job, carry_on: Callable[[float], bool] = lambda share: True) -> Finished | Failed:
    """Play ``job`` in a new process, and leave neither that process nor its files behind.

    ``carry_on`` is told the share done several times a second, and stops the job by returning False.
    """
    with tempfile.TemporaryDirectory(prefix="spritewise-job-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        description = json.dumps({"game": job.game, "settings": asdict(job.settings)}).encode()
        for relative, content in {**job.files, JOB: description, PULSE: b""}.items():
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_bytes(content)
        reason = _run(job, folder, carry_on)
        if reason is not None:
            return Failed(job.game, reason)
        results = folder / RESULTS
        files = {p.relative_to(results).as_posix(): p.read_bytes() for p in results.rglob("*") if p.is_file()}
        return Finished(job.game, json.loads((folder / RECORDS).read_bytes()), files)


def _environment(job: Job) -> dict[str, str]:
    """This process's, with defaults that keep a job to its own core."""
    defaults = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    if not job.settings.agent.startswith(JAVA_PREFIX):
        # Java's optimising compiler would spend seconds of another job's core on each game, and a job is
        # too short to earn them back. A Java controller keeps it, since its search depends on it.
        defaults["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"
    return defaults | dict(os.environ)


def _run(job: Job, folder: Path, carry_on: Callable[[float], bool]) -> str | None:
    """Why the process failed, or None."""
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__, str(folder)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=_environment(job),
            process_group=0,  # Ctrl-C is for the command, which then stops its jobs in order.
        ) as process,
    ):
        try:
            stopped = _watch(process, folder / PULSE, job.hang_seconds, carry_on)
        finally:
            process.kill()
            process.wait()
        if stopped is not None:
            return stopped
        if (folder / REASON).exists():
            return (folder / REASON).read_text("utf-8")
        if process.returncode == 0 and (folder / RECORDS).exists():
            return None
        log.seek(max(0, log.seek(0, os.SEEK_END) - _LAST_OUTPUT_BYTES))
        last_output = log.read().decode(errors="replace").strip()
        return f"Its process ended with status {process.returncode}. {last_output}".strip()


def _watch(
    process: subprocess.Popen[bytes], pulse: Path, hang_seconds: float, carry_on: Callable[[float], bool]
) -> str | None:
    """Wait for the process to end by itself, or say why it must be stopped."""
    share, last_beat = 0.0, pulse.stat().st_mtime_ns
    hung_at = time.monotonic() + hang_seconds + _START_SECONDS
    while True:
        try:
            process.wait(_LOOK_SECONDS)
            return None
        except subprocess.TimeoutExpired:
            pass
        if (beat := pulse.stat().st_mtime_ns) != last_beat:
            last_beat, hung_at = beat, time.monotonic() + hang_seconds
            share = float(pulse.read_text() or share)
        if time.monotonic() > hung_at:
            return f"It hung: no new frame came for {hang_seconds:g} seconds."
        if not carry_on(share):
            return "It was stopped."
