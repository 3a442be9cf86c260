import numpy as np
import pytest
from scipy import stats

from bayescut.outcomes.binary.shape import normality


@pytest.mark.parametrize("size", [8, 19, 20, 300, 20_000])
@pytest.mark.parametrize("law", ["normal", "uniform", "exponential", "laplace"])
def test_the_check_of_normality_equals_scipys_tests(law, size):
    values = getattr(np.random.default_rng(size), law)(size=size)
    tests = [stats.skewtest, stats.kurtosistest][: 1 if size < 20 else 2]
    expected = min(min(test(values).pvalue for test in tests) * len(tests), 1)
    assert normality([values], "").p_value == pytest.approx(expected, rel=1e-8, abs=0)


def test_a_symmetric_class_has_no_skewness():
    assert normality([np.arange(9.0)], "").p_value == pytest.approx(1)
