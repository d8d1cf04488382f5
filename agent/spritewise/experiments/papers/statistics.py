"""The thesis's tests. A figure that the data cannot give is None."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats


class Test(NamedTuple):
    t: float | None
    p: float | None

    def __str__(self) -> str:
        if self.t is None or self.p is None:
            return "-"
        return f"{self.t:.2f} ({'p<0.001' if self.p < 0.001 else f'p={self.p:.3f}'})"


class Regression(NamedTuple):
    """Of states visited on accuracy, over the runs of two agents."""

    alpha: float
    beta: float
    beta_p: float
    standard_error: float
    residual_means: tuple[float, float]
    residual_deviations: tuple[float, float]
    residual_test: Test
    """Two-sample and two-sided. It is positive if the second agent's residuals are higher."""


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are there."""
    present = [value for value in values if value is not None]
    return math.fsum(present) / len(present) if present else None


def paired_gain(baseline: Sequence[float], other: Sequence[float]) -> Test:
    """The one-sided paired t-test that ``other`` is higher."""
    gains = np.subtract(other, baseline)
    if len(gains) < 2 or np.ptp(gains) < 1e-12:
        return Test(None, None)
    result = stats.ttest_1samp(gains, 0, alternative="greater")
    return Test(float(result.statistic), float(result.pvalue))


def regress(first: Sequence[tuple[float, float]], second: Sequence[tuple[float, float]]) -> Regression | None:
    """Fit one line to both agents' (accuracy, states), and compare how far each lies above it."""
    accuracy, states = np.array([*first, *second], np.float64).T
    if min(len(first), len(second)) < 2 or not np.ptp(accuracy) or not np.ptp(states):
        return None
    line = stats.linregress(accuracy, states)
    residuals = states - line.intercept - line.slope * accuracy
    low, high = residuals[: len(first)], residuals[len(first) :]
    deviations = (float(low.std(ddof=1)), float(high.std(ddof=1)))
    test = Test(*map(float, stats.ttest_ind(high, low))) if max(deviations) > 1e-9 else Test(None, None)
    return Regression(
        float(line.intercept),
        float(line.slope),
        float(line.pvalue),
        math.sqrt((residuals**2).sum() / (len(residuals) - 2)),
        (float(low.mean()), float(high.mean())),
        deviations,
        test,
    )
