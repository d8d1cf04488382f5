import itertools

from numba import njit

from spritewise.cli.compiling import compile_progress


def test_compiling_is_reported_as_it_goes_and_compiled_code_is_not():
    said, double = [], njit(lambda x: 2 * x)
    with compile_progress(said.append, itertools.count().__next__):
        double(1)
        first, second, *_ = while_compiling = list(said)
        double(2)
    assert first.startswith("Compiling for this machine")
    assert second == "Compiling: 5 s, 0 functions done."
    assert said == while_compiling


def test_a_moment_of_compiling_says_nothing():
    said = []
    with compile_progress(said.append, lambda: 0.0):
        njit(lambda x: 3 * x)(1)
    assert not said
