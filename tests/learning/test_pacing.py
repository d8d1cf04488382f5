import copy
import math

from spritewise.frames import Budget
from spritewise.learning.pacing import CONFIG, JobRunner, part_of


def counting(log, slices):
    for index in range(slices):
        log.append(index)
        yield


def test_a_job_goes_on_where_the_last_budget_ended():
    log, runner = [], JobRunner()
    jobs = [counting(log, 5)]
    for budget, done in [(Budget(steps=2 * CONFIG.steps_per_slice), 2), (Budget.of_ms(0), 2), (Budget(), 5)]:
        runner.work(budget, lambda: jobs.pop() if jobs else None)
        assert log == list(range(done))


def test_a_copy_does_not_share_the_job_under_way():
    log, runner = [], JobRunner()
    runner.work(Budget(steps=1), lambda: counting(log, 5))
    copy.deepcopy(runner).work(Budget(), lambda: None)
    assert log == [0]


def test_no_slice_starts_without_time_for_it():
    log = []
    JobRunner(slice_seconds=60).work(Budget.of_ms(59_000), lambda: counting(log, 1))
    assert not log


def test_a_part_of_any_budget_has_a_limit():
    assert part_of(Budget(steps=10), 0.25, 999).steps == 3
    assert part_of(Budget(), 0.5, 1000) == Budget(steps=500)
    whole = Budget.of_ms(1e6)
    assert math.isclose(part_of(whole, 0.25, 999).seconds_left(), 250, rel_tol=0.1)
