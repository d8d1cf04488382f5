from itertools import islice

from spritewise.frames import Budget
from spritewise.planning.budget import MoveBudget


def test_slices_end_once_the_step_limit_is_reached_however_a_share_rounds():
    for used in range(800):
        tables = {}
        budget = MoveBudget(tables, Budget(steps=1000))
        tables["steps"], slices = used, 0
        for _ in islice(budget.slices(budget.spent() + 0.1), 3):
            tables["steps"], slices = tables["step_limit"], slices + 1
        assert slices == 1, used
