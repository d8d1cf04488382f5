"""Evaluation folders with made-up results."""

from spritewise.evaluation.jobs.job import Failed, Finished
from spritewise.evaluation.results.reader import read_run
from spritewise.evaluation.results.writer import open_ledger
from spritewise.evaluation.settings import Settings


def episode(game, won=False, phase="test", curve=None):
    record = {"version": 1, "game": game, "phase": phase, "level": 3, "won": won, "score": 10.0 * won}
    record |= {"ticks": 99, "moves": 100, "late_moves": 1, "move_ms": {"p50": 1, "p99": 2, "max": 3}}
    if curve:
        changed, right = map(sum, zip(*curve, strict=True))
        shares = {"changed_accuracy": right / changed, "all_accuracy": 0.9, "static_accuracy": 0.8}
        record["accuracy"] = {"objects": 1000, "changed": changed, "curve": curve, **shares}
    return record


def write_run(folder, episodes, agent="random", failed=()):
    games = dict.fromkeys(record["game"] for record in episodes)
    identity = Settings(agent, "builtin").identity([]) | {"games": games | dict.fromkeys(failed)}
    with open_ledger(folder, identity) as ledger:
        for game in games:
            ledger.add(Finished(game, [record for record in episodes if record["game"] == game], {}))
        for game in failed:
            ledger.add(Failed(game, f"{game} broke"))
    return read_run(folder)
