"""The sort that carries the classes in its keys, beside a plain sort."""

import numpy as np
import pytest

from bayescut.analyses.screen.sorting import sort_classes

POOLS = {
    "neighbouring floats": np.r_[1 + np.arange(-4, 5) * 2.0**-52, -1 - np.arange(5) * 2.0**-52],
    "zeros of both signs": [0.0, -0.0, 1e-150, -1e-150],
    "wide": [1e153, -1e153, 1e-153, -1e-153, 3.0, 0.0],
    "at the limit": [2.0**511, -(2.0**511), 1.0],
    "under the limit": [np.nextafter(2.0**511, 0), -np.nextafter(2.0**511, 0), 2.0**-562, 0.0],
    "huge": [-1.7e308, -1e200, 1.0],
    "tiny": [5e-324, -5e-324, 0.0, 1e-160, np.nextafter(1e-160, 1), 1.0],
    "infinite": [np.inf, -np.inf, 0.5],
}


@pytest.mark.parametrize("missing", [[], [np.nan, -np.nan]])
@pytest.mark.parametrize("pool", POOLS.values(), ids=POOLS)
def test_values_ties_and_classes_are_those_of_a_plain_sort(pool, missing):
    rng = np.random.default_rng(0)
    values, is_positive = rng.choice([*pool, *missing], (300, 40)), rng.random(300) < 0.4
    found = sort_classes(values, is_positive)
    ordered = np.sort(values, axis=0)
    has_value = ~np.isnan(ordered)
    assert found.rows.tolist() == has_value.sum(axis=0).tolist()
    assert found.positives.tolist() == (~np.isnan(values[is_positive])).sum(axis=0).tolist()
    assert np.array_equal(found.values_at(np.arange(300)[:, None]), ordered, equal_nan=True)
    assert np.array_equal(found.is_cut.T[:-1], ordered[:-1] < ordered[1:])
    caught = ((values <= ordered[:, None]) & is_positive[:, None]).sum(axis=1).T
    assert np.array_equal(found.is_positive.cumsum(axis=1)[found.is_cut], caught[found.is_cut])
