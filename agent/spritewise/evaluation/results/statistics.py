"""Test results with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spritewise.evaluation.config import CONFIG
from spritewise.evaluation.results.reader import Run
from spritewise.evaluation.results.records import Record

_Z = 1.96
"""The normal quantile of a 95% interval."""


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(groups: Sequence[Sequence[float]], seed: int = 0) -> Estimate:
    """The mean of the groups' means, with a percentile bootstrap that resamples within each group.

    Each group is one game's episodes, so the interval is about these games, not about games in general.
    A resample has one episode fewer than its group, which undoes the bootstrap's narrowing of small groups.
    """
    random = np.random.default_rng(seed)
    # Sorted, so that the order in which jobs ended cannot change an interval.
    ordered = sorted(sorted(map(float, group)) for group in groups)
    means = [random.choice(g, (CONFIG.resamples, max(1, len(g) - 1))).mean(axis=1) for g in ordered]
    low, high = np.percentile(np.mean(means, axis=0), [2.5, 97.5])
    mean = float(np.mean([np.mean(group) for group in ordered]))
    return Estimate(mean, min(float(low), mean), max(float(high), mean))


def win_rate(groups: Sequence[Sequence[bool]]) -> Estimate:
    """``estimate``, widened to allow for results too rare to have been seen.

    Resampling episodes that all agree shows no doubt at all. So each side reaches at least as far as
    Wilson's bound on something that never happened in that many episodes.
    """
    found = estimate(groups)
    unseen = _Z**2 / (sum(map(len, groups)) + _Z**2)
    low, high = min(found.low, found.mean - unseen), max(found.high, found.mean + unseen)
    return Estimate(found.mean, max(0.0, low), min(1.0, high))


def paired_gain(differences: Sequence[Sequence[float]], seed: int = 0) -> Estimate:
    """The mean over games of the differences between episodes that share a level and a seed.

    The bootstrap resamples whole games, so the interval is about games like these.
    """
    means = np.sort([np.mean(game) for game in differences])
    resampled = np.random.default_rng(seed).choice(means, (CONFIG.resamples, len(means))).mean(axis=1)
    return Estimate(float(means.mean()), *map(float, np.percentile(resampled, [2.5, 97.5])))


def sign_flip_p(differences: Sequence[Sequence[float]], seed: int = 0) -> float:
    """The two-sided p of ``paired_gain``: episodes of one game are not independent, so games flip whole."""
    from scipy.stats import permutation_test

    means = np.sort([mean for game in differences if (mean := np.mean(game))])
    if len(means) < 2:
        return 1.0
    return float(permutation_test((means,), np.mean, permutation_type="samples", random_state=seed).pvalue)


@dataclass(frozen=True)
class Summary:
    """One game of a run, or several. Timing covers training too; the rest covers the test alone."""

    games: int
    episodes: int
    wins: int
    unconfirmed: int
    """Wins whose action log gave another result on the stock engine."""
    win_rate: Estimate | None
    score: Estimate | None
    changed_accuracy: float | None
    all_accuracy: float | None
    static_accuracy: float | None
    moves: int
    late_moves: int
    p50_ms: float
    """The median of the episodes' medians."""
    p99_ms: float
    """The highest of the episodes' 99th percentiles."""
    max_ms: float


def summarise(run: Run, games: Sequence[str]) -> Summary:
    """Sum up ``games``, each of which must have results. Each game weighs the same in every mean."""
    by_game = [tests for game in games if (tests := run.episodes_of(game, "test"))]
    tests = [episode for episodes in by_game for episode in episodes]
    timed = [episode for game in games for episode in run.episodes_of(game) if episode["moves"]]
    return Summary(
        games=len(games),
        episodes=len(tests),
        wins=sum(episode["won"] for episode in tests),
        unconfirmed=sum(episode.get("confirmed") is False for episode in tests),
        win_rate=win_rate([[e["won"] for e in episodes] for episodes in by_game]) if tests else None,
        score=estimate([[e["score"] for e in episodes] for episodes in by_game]) if tests else None,
        changed_accuracy=_accuracy(by_game, "changed_accuracy", "changed"),
        all_accuracy=_accuracy(by_game, "all_accuracy", "objects"),
        static_accuracy=_accuracy(by_game, "static_accuracy", "objects"),
        moves=sum(episode["moves"] for episode in timed),
        late_moves=sum(episode["late_moves"] for episode in timed),
        p50_ms=float(np.median([episode["move_ms"]["p50"] for episode in timed] or [0])),
        p99_ms=max((episode["move_ms"]["p99"] for episode in timed), default=0),
        max_ms=max((episode["move_ms"]["max"] for episode in timed), default=0),
    )


def _accuracy(by_game: Sequence[Sequence[Record]], share: str, weight: str) -> float | None:
    """The mean over games of a share that is pooled over each game's objects."""
    means = []
    for episodes in by_game:
        scored = [e["accuracy"] for e in episodes if e.get("accuracy", {}).get(weight)]
        if scored:
            means.append(np.average([s[share] for s in scored], weights=[s[weight] for s in scored]))
    return float(np.mean(means)) if means else None
