"""What is computed on the tables of many cuts and resamples at once, against plainer versions."""

import numpy as np
import pytest

import bayescut as bc
from bayescut.outcomes.binary.intervals import metric_limit, two_sided_z
from bayescut.outcomes.binary.measures import measure_of
from bayescut.outcomes.binary.table import TwoByTwo

HITS, CLEARED = np.random.default_rng(0).integers([[[13]], [[10]]], size=(2, 4, 60))


def tables():
    return TwoByTwo(HITS / 12, CLEARED / 9, 12, 9)


def test_a_function_of_numbers_is_called_once_for_each_distinct_table():
    seen = []

    def smaller(table):
        value = min(table.tp, table.tn)
        seen.append((table.tp, table.tn))
        return value

    assert (bc.Criterion(smaller).value(tables()) == np.minimum(HITS, CLEARED)).all()
    assert sorted(seen) == sorted(set(zip(HITS.ravel(), CLEARED.ravel(), strict=True)))


@pytest.mark.parametrize(
    ("name", "bound"), [("lr_positive", 1.1), ("lr_negative", 0.9), ("youden", 0.1), ("f1", 0.5)]
)
def test_a_bound_with_confidence_is_met_where_the_limit_meets_it(name, bound):
    measure = measure_of(name)
    limits = measure.limit(tables(), -measure.sign * two_sided_z(0.8))
    expected = measure.sign * (limits - bound) >= 0
    assert 0 < expected.mean() < 1
    assert (measure.reaches(tables(), bound, 0.9) == expected).all()


def test_metrics_that_share_a_table_keep_their_own_limits():
    shared = tables()
    for name, z in [("youden", 2), ("lr_negative", 2), ("youden", -2), ("odds_ratio", 1)]:
        assert np.array_equal(metric_limit(shared, name, z), metric_limit(tables(), name, z), True)
