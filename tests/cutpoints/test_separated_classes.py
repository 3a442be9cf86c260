"""Classes that do not overlap get a binomial bound, however their rows' proportions round."""

import numpy as np
import pytest

import bayescut as bc
from bayescut.outcomes.binary.intervals import chance_at_least

OBSERVED = {"method": "empirical", "n_resamples": 0}


@pytest.mark.parametrize("sign", [1, -1])
def test_the_volume_is_one_and_its_interval_has_width(sign):
    for size in range(1000, 1010):
        y = bc.Ordered(np.repeat([0, 1, 2], size), order=[0, 1, 2])
        volume = bc.cutpoint(sign * np.arange(3 * size), y, **OBSERVED).metrics["vus"]
        assert volume.apparent == 1
        assert volume.interval == pytest.approx((0.025 ** (1 / size), 1))


@pytest.mark.parametrize("seed", [4, 6])
def test_the_weighted_auc_is_one_and_its_interval_has_width(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(30_000) < (0.9 if seed == 4 else 0.5)
    x, weights = 10 * y + rng.random(len(y)), rng.choice([0.7, 1.3], len(y))
    auc = bc.cutpoint(x, y, weights=weights, **OBSERVED).metrics["auc"]
    assert auc.apparent == 1
    assert auc.interval[0] < 0.025 ** (1 / np.bincount(y).min())


def test_rounding_is_not_taken_for_the_variance_of_a_difference():
    rng = np.random.default_rng(0)
    y = rng.random(300_000) < 0.5
    x = 10 * y + rng.random(len(y))
    found = bc.compare_markers({"a": x, "b": x.round(2)}, y, **OBSERVED)
    reach = 1 - 0.025 ** (1 / np.bincount(y).min())
    assert found.differences["a", "b"]["auc"].interval == pytest.approx((-reach, reach))


@pytest.mark.filterwarnings("error")
def test_a_floor_on_an_infinite_likelihood_ratio_is_surely_met():
    table = bc.TwoByTwo(np.float64(1), np.float64(1), 20, 20)
    assert chance_at_least(table, "lr_positive", 1.2, validated=np.inf) == 1
