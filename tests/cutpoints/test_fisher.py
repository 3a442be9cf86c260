"""Fisher's exact test of a stated cut."""

from itertools import product
from math import comb

import pytest
from scipy import stats

from bayescut.outcomes.binary.performance import Confusion
from bayescut.outcomes.binary.significance import fisher_p_value


def test_small_tables_have_the_p_value_that_whole_numbers_give():
    for tp, fn, fp, tn in product([0, 1, 2, 5, 9], repeat=4):
        ways = [comb(tp + fn, k) * comb(fp + tn, tp + fp - k) for k in range(tp + fp + 1)]
        exact = sum(own for own in ways if own <= ways[tp]) / sum(ways)
        assert fisher_p_value(Confusion(tp, fp, fn, tn)) == pytest.approx(exact, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    "table",
    [
        [[400, 20], [30, 500]],
        [[50_400, 49_600], [49_600, 50_400]],
        [[30, 10**4], [10**3, 10**6]],
        [[10**5, 0], [0, 10**5]],
    ],
)
def test_large_tables_and_far_tails_agree_with_scipy(table):
    (tp, fn), (fp, tn) = table
    expected = stats.fisher_exact(table).pvalue
    assert fisher_p_value(Confusion(tp, fp, fn, tn)) == pytest.approx(expected, rel=1e-8, abs=0)
