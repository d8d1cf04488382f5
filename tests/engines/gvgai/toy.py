"""Compiles the link with ``Counter.java``, so that a real JVM is tested without the framework."""

import time
from pathlib import Path

import psutil

from spritewise.engines.gvgai.build import compile_java, py4j_jar
from spritewise.shipped import shipped_path

MAIN = "spritewise.Counter"


def toy_classpath() -> list[Path]:
    link = sorted((shipped_path("java-bridge") / "spritewise" / "link").glob("*.java"))
    return [compile_java([*link, Path(__file__).with_name("Counter.java")], [py4j_jar()]), py4j_jar()]


def ends(pid: int, seconds: float = 30) -> bool:
    """Whether the process is gone in that time. An orphan that nobody has reaped counts as gone."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
