import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spritewise.engines.catalog import find_game, stock_games
from spritewise.evaluation import suites
from spritewise.evaluation.protocols import find_protocol
from spritewise.evaluation.report.charts import learning_curve
from spritewise.evaluation.report.tables import percent
from spritewise.evaluation.results.statistics import Estimate, estimate, summarise, win_rate
from tests.evaluation.runs import episode, write_run


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=5), min_size=1, max_size=4))
def test_an_interval_holds_its_mean_and_ignores_order(groups):
    found = estimate(groups)
    assert min(map(min, groups)) <= found.low <= found.mean <= found.high <= max(map(max, groups))
    assert found == estimate([group[::-1] for group in groups[::-1]])


def test_games_are_not_resampled_and_weigh_the_same():
    assert estimate([[1] * 9, [0]]) == Estimate(0.5, 0.5, 0.5)


def test_episodes_that_all_agree_still_leave_doubt():
    assert win_rate([[False, False]]) == Estimate(0, 0, pytest.approx(0.658, abs=0.001))
    assert win_rate([[True, True]] * 30 + [[False, False]] * 30).high == pytest.approx(0.531, abs=0.001)


def test_intervals_cover_the_truth_even_with_two_episodes_a_game():
    random = np.random.default_rng(0)
    found = [estimate(random.random((20, 2)) < 0.5) for _ in range(200)]
    assert np.mean([interval.low <= 0.5 <= interval.high for interval in found]) > 0.9


def test_training_counts_for_timing_and_curves_but_not_for_results(tmp_path):
    lesson = episode("a", won=True, phase="train", curve=[[10, 0], [10, 5]])
    tests = [episode("a", curve=[[10, 10], [0, 0]]), episode("a", won=True, curve=[[20, 5], [10, 5]])]
    run = write_run(tmp_path, [lesson, *tests])
    summary = summarise(run, ["a"])
    assert (summary.wins, summary.episodes, summary.late_moves, summary.changed_accuracy) == (1, 2, 3, 0.5)
    assert learning_curve(run, "a") == {50: 0, 100: 0.5, 150: 1, 250: 0.25, 300: 0.5}


def test_only_a_perfect_share_reads_100():
    assert [percent(share) for share in (None, 0.5, 0.99999, 1)] == ["-", "50.0%", "99.9%", "100.0%"]


def test_more_repeats_add_seeds_and_change_none():
    game = find_game("vault")
    standard, track = find_protocol("standard").tests(game, 0), find_protocol("track").tests(game, 0)
    assert (standard, len({seed for _, seed in track})) == (track[:4], 20)
    assert find_protocol("track", train_frames=5).training.seconds is None


def test_the_sets_and_halves_divide_sixty_games():
    assert len(set(suites.ALL)) == 60
    assert [len(games) for games in (*suites.SETS, suites.TUNING, suites.TEST)] == [10] * 6 + [30] * 2
    assert len(set(suites.DETERMINISTIC) & set(suites.ALL)) == 21


@pytest.mark.gvgai
def test_the_suites_name_the_stock_games():
    assert set(suites.ALL) <= {game.name for game in stock_games()}
