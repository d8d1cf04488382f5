"""Evaluation folders with made-up results, and what tests of processes share."""

import time
from collections import Counter

import psutil

from spritewise.evaluation.jobs.job import Failed, Finished
from spritewise.evaluation.results.reader import read_run
from spritewise.evaluation.results.writer import open_writer
from spritewise.evaluation.settings import Settings


def episode(game, won=False, phase="test", curve=None):
    record = {"version": 1, "game": game, "phase": phase, "level": 3, "won": won, "score": 10.0 * won}
    record |= {"ticks": 99, "moves": 100, "late_moves": 1, "move_ms": {"p50": 1, "p99": 2, "max": 3}}
    if curve:
        changed, right = map(sum, zip(*curve, strict=True))
        shares = {"changed_accuracy": right / changed, "all_accuracy": 0.9, "static_accuracy": 0.8}
        record["accuracy"] = {"objects": 1000, "changed": changed, "curve": curve, **shares}
    return record


def numbered(episodes, agent="random"):
    """One game's episodes, as a job gives them."""
    about = {"agent": agent, "engine": "builtin", "actions": "log"}
    return [record | about | {"episode": n, "seed": n} for n, record in enumerate(episodes, start=1)]


def identity(games, agent="random", repeats=1):
    found = Settings("random", "builtin", repeats=repeats).identity([])
    return found | {"agent": agent, "games": dict.fromkeys(games, "checksum")}


def write_run(folder, episodes, agent="random", failed=()):
    tests = Counter(record["game"] for record in episodes if record["phase"] == "test")
    with open_writer(folder, identity([*tests, *failed], agent, max(tests.values(), default=1))) as writer:
        for game in tests:
            writer.add(Finished(game, numbered([e for e in episodes if e["game"] == game], agent), {}))
        for game in failed:
            writer.add(Failed(game, f"{game} broke"))
    return read_run(folder)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listening(pid):
    """The sockets of a process and its descendants that wait for a peer, of any family."""
    top = psutil.Process(pid)
    sockets = [each for process in (top, *top.children(True)) for each in process.net_connections("all")]
    return [each for each in sockets if each.laddr and not each.raddr]
