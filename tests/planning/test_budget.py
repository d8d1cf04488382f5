from itertools import islice

from spritewise.frames import Budget
from spritewise.planning.budget import Meter


def test_slices_end_once_the_step_limit_is_reached_however_a_share_rounds():
    for used in range(800):
        guide = {}
        meter = Meter(guide, Budget(steps=1000))
        guide["steps"], slices = used, 0
        for _ in islice(meter.slices(meter.spent() + 0.1), 3):
            guide["steps"], slices = guide["step_limit"], slices + 1
        assert slices == 1, used
