"""The records that kernels share."""

import numba
import numpy as np

from spritewise.planning.heuristic.tables import new_record


def test_passing_a_record_leaves_plain_byte_arrays_alone():
    record = new_record(np.dtype([("count", "i8")]))
    record["count"] = 5
    assert numba.njit(lambda given: given.count)(record) == 5
    assert numba.njit(lambda given: given[2])(np.arange(3, dtype=np.uint8)) == 2
