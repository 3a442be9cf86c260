from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bayescut.engine.sample import Sample
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.permutation import (
    YoudenTest,
    bounded_p_values,
    exact_p_values,
)

DIRECTIONS = ["auto", "higher", "lower"]


def counts(x, y):
    _, codes = np.unique(x, return_inverse=True)
    return [np.bincount(codes[side], minlength=codes.max() + 1) for side in (~y, y)]


def excesses(x, y):
    negatives, positives = counts(x, y)
    gaps = negatives.cumsum() * positives.sum() - positives.cumsum() * negatives.sum()
    higher, lower = gaps.max(), -gaps.min()
    return {"higher": higher, "lower": lower, "auto": max(higher, lower), "two": higher + lower}


def one_cut(x, y, direction):
    return YoudenTest.of(Sample.of(x.astype(float), y)).one_cut(direction)


def two_cuts(x, y):
    return YoudenTest.of(Sample.of(x.astype(float), y)).two_cuts()


def bound(x, y, direction):
    cuts = sum(counts(x, y)).cumsum()[None, :-1]
    sizes = np.array([[len(x)], [y.sum()], [excesses(x, y)[direction]]])
    return bounded_p_values(*sizes, cuts, direction)[0]


@given(st.lists(st.integers(0, 8), min_size=2, max_size=10), st.data())
def test_equals_the_share_of_all_relabellings(values, data):
    x, rows = np.array(values), np.arange(len(values))
    y = rows < data.draw(st.integers(1, len(x) - 1))
    seen = excesses(x, y)
    others = [excesses(x, np.isin(rows, chosen)) for chosen in combinations(rows, y.sum())]
    share = {key: np.mean([other[key] >= seen[key] for other in others]) for key in seen}
    for direction in DIRECTIONS:
        p = one_cut(x, y, direction)
        assert p == pytest.approx(share[direction], rel=1e-12)
    assert two_cuts(x, y) >= share["two"] - 1e-9


@pytest.mark.parametrize(("m", "n"), [(237, 263), (5, 900), (512, 512)])
@pytest.mark.parametrize("shift", [0, 0.5, 3])
def test_equals_scipy_without_ties_even_where_tiny(m, n, shift):
    y = np.arange(m + n) < m
    x = np.random.default_rng(m).normal(size=m + n) + shift * y
    expected = stats.ks_2samp(x[y], x[~y], method="exact").pvalue
    assert one_cut(x, y, "auto") == pytest.approx(expected, 1e-9, abs=0)


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("m", [3, 40, 500, 990])
def test_the_bound_for_many_rows_is_conservative_and_useful(m, direction):
    rng, y = np.random.default_rng(m), np.arange(1000) < m
    shapes = [np.positive, np.round, np.sign, lambda z: z.clip(1.3), lambda z: z.clip(None, -1.3)]
    for shape in shapes:
        for shift in (0, 3, -3, 6, -6):
            x = shape(rng.normal(size=1000) + y * shift / np.sqrt(m * (1 - m / 1000)))
            exact = one_cut(x, y, direction)
            if exact < 1:
                assert bound(x, y, direction) >= exact * (1 - 2e-3)
            if 1e-4 < exact < 0.05 and 40 <= m <= 500:
                assert bound(x, y, direction) < 25 * exact


def test_a_binary_feature_of_a_million_rows_is_close_to_fishers_test():
    negatives, positives = np.array([900_000, 90_000]), np.array([9_000, 1_000])
    fisher = stats.fisher_exact([negatives, positives], alternative="greater").pvalue
    rows = Weighting(np.concatenate([negatives, positives]))
    sample = Sample.of(np.array([0.0, 1, 0, 1]), np.array([0, 0, 1, 1]), rows)
    assert fisher <= YoudenTest.of(sample).one_cut("higher") <= 1.1 * fisher


@pytest.mark.parametrize(("m", "n"), [(15, 15), (6, 60), (100, 100)])
def test_two_cuts_hold_their_level(m, n):
    rng, x = np.random.default_rng(0), np.arange(m + n)
    p = [two_cuts(x, rng.permutation(m + n) < m) for _ in range(400)]
    assert 0.01 < np.mean(np.array(p) <= 0.1) <= 0.1


@pytest.mark.parametrize("direction", ["auto", "higher"])
def test_kolmogorovs_limit_as_corrected_is_conservative_at_every_small_size(direction):
    for rows in [*range(2, 41), 100]:
        cases = [
            (rows, m, c)
            for m in range(1, rows)
            for c in range(1, m * (rows - m) + 1, 1 + rows // 20)
        ]
        sizes = np.array(cases[:: 1 + rows // 100 * 12]).T
        cuts = np.tile(np.r_[1:rows, np.ones(70, int)], (sizes.shape[1], 1))
        exact = exact_p_values(*sizes, None, direction)
        assert (bounded_p_values(*sizes, cuts, direction) >= exact * (1 - 1e-9)).all()
