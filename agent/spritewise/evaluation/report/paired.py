"""Compares runs on the test episodes that they share: the same game, level and seed."""

from collections.abc import Sequence
from typing import NamedTuple

from spritewise.evaluation.report.tables import labels
from spritewise.evaluation.results.reader import Run
from spritewise.evaluation.results.statistics import Estimate, paired_gain, sign_flip_p

HEADERS = ("Run", "Against", "Games", "Pairs", "Only it won", "Only that won", "Gain in points (95%)", "p")
KEY = (
    "Each run against the first, on the test episodes with the same game, level and seed. "
    "The interval resamples "
    "whole games, and p is two-sided, from flipping the sign of each game's difference."
)


class Difference(NamedTuple):
    run: str
    against: str
    games: int
    pairs: int
    gained: int
    lost: int
    gain: Estimate
    """In win rate, each game weighing the same."""
    p: float


def differences(runs: Sequence[Run]) -> list[Difference]:
    """A run that shares no episode with the first is left out."""
    names, first, found = labels(runs), _wins(runs[0]), []
    for name, run in zip(names[1:], runs[1:], strict=True):
        by_game: dict[object, list[int]] = {}
        for key, won in _wins(run).items():
            if key in first:
                by_game.setdefault(key[0], []).append(won - first[key])
        if games := list(by_game.values()):
            pairs = [each for game in games for each in game]
            counts = len(games), len(pairs), pairs.count(1), pairs.count(-1)
            found.append(Difference(name, names[0], *counts, paired_gain(games), sign_flip_p(games)))
    return found


def _wins(run: Run) -> dict[tuple[object, ...], int]:
    """A game is known by its files too, since another may have its name."""
    tests = (episode for episode in run.episodes if episode["phase"] == "test")
    return {
        ((e["game"], run.settings["games"][e["game"]]), e["level"], e["seed"]): int(e["won"]) for e in tests
    }


def cells(each: Difference) -> list[str]:
    """One for each of ``HEADERS``."""
    mean, low, high = (f"{100 * value:+.1f}" for value in (each.gain.mean, each.gain.low, each.gain.high))
    interval = f" ({low} to {high})" if each.games > 1 else ""
    return [*map(str, each[:6]), mean + interval, f"{each.p:.2g}"]
