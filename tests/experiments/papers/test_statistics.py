"""The tests of the thesis, on its own published runs."""

import numpy as np
import pytest
from scipy import stats

from spritewise.experiments.papers.published import TABLE_4_3, TABLE_4_4, TABLE_IV
from spritewise.experiments.papers.statistics import mean, paired_gain, regress

RUNS = np.array([run for five in TABLE_4_3.values() for run in five])


def test_the_regression_gives_the_published_figures():
    line = regress(RUNS[:, [0, 3]], RUNS[:, [1, 4]])
    assert (line.alpha, line.beta, line.standard_error) == pytest.approx((-43.11, 94.12, 17.84), abs=0.006)
    # The thesis prints 5.48, 16.70 and 3.22, but equal groups must have opposite mean residuals.
    assert line.residual_means == pytest.approx((-5.88, 5.88), abs=0.006)
    assert line.residual_deviations == pytest.approx((16.97, 16.66), abs=0.006)
    assert line.residual_test.t == pytest.approx(3.32, abs=0.006)
    assert max(line.beta_p, line.residual_test.p) < 0.01


def test_the_runs_give_table_4_4_but_for_two_misprints():
    misprints = {(0, 100): 0.89, (1, 100): 0.99}
    for cell, five in TABLE_4_3.items():
        scratch, transfer, random, *states = np.mean(five, axis=0)
        printed = (TABLE_4_4[cell][0], misprints.get(cell, TABLE_4_4[cell][1]), *TABLE_4_4[cell][2:])
        assert (scratch, transfer, *np.subtract(states, random)) == pytest.approx(printed, abs=0.0051)


def test_table_iv_averages_to_its_known_means():
    assert np.array(list(TABLE_IV.values()))[:, :, 2:].mean(axis=(0, 2)) == pytest.approx(
        (0.703, 0.696), abs=6e-4
    )


def test_the_gain_test_is_paired_and_one_sided():
    peer = stats.ttest_rel(RUNS[:, 4], RUNS[:, 3])
    assert paired_gain(RUNS[:, 3], RUNS[:, 4]) == pytest.approx((peer.statistic, peer.pvalue / 2))
    assert paired_gain(RUNS[:, 4], RUNS[:, 3]).p > 0.99


def test_what_the_data_cannot_give_is_none():
    assert paired_gain([1, 2], [1, 2]) == paired_gain([1], [2]) == (None, None)
    assert regress([(1, 2), (1, 3)], [(1, 4), (1, 5)]) is None
    assert (mean([None, 1, 2]), mean([None])) == (1.5, None)
