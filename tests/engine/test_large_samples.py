"""A sample that is large enough to be sorted and merged on two threads."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bayescut.core.blocks import side_by_side
from bayescut.engine.sample import Sample


@pytest.mark.parametrize("decimals", [5, 12])
def test_it_is_sorted_and_ranked_as_by_plain_numpy(decimals):
    rng = np.random.default_rng(0)
    y = rng.random(300_000) < 0.6
    x = rng.normal(y).round(decimals)
    sample, negatives, positives = Sample.of(x, y), np.sort(x[~y]), np.sort(x[y])
    assert_array_equal(sample.values, np.append(negatives, positives))
    steps, distinct = sample.roc_steps, np.unique(positives)
    assert_array_equal(steps.below, negatives.searchsorted(distinct))
    assert_array_equal(steps.up_to, negatives.searchsorted(distinct, "right"))


def test_an_error_in_a_thread_reaches_the_caller():
    def work(part):
        raise MemoryError(part)

    with pytest.raises(MemoryError):
        side_by_side(work, range(2), cells=10**6)
