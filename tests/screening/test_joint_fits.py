"""A screen fits many features at once, and each must get the cut that it gets alone."""

import numpy as np
import pytest

import bayescut as bc

ROWS = 90
Y = np.arange(ROWS) % 3 == 0
RNG = np.random.default_rng(0)


def features(y, rng):
    """Columns that differ in their numbers of rows, values, nodes, edges and scales."""
    z, flat = rng.normal(size=(2, len(y))), rng.random((2, len(y)))
    return {
        "noise": z[0],
        "skewed": np.exp(z[0] + y),
        "a score": np.rint(z[1] + y),
        "two values": 1.0 * (z[0] + y > 0.5),
        "two-sided": z[1] * (1 + 3 * y),
        "hard edges": flat[0] + 0.6 * y,
        "separated": flat[1] - 5 * y,
        "zeros": np.maximum(z[1] + y, 0),
        "a point mass": np.where(y, 0.3, z[0]),
        "tiny": (z[0] + y).round(1) * 1e-200,
        "infinite": np.where(z[0] > 1.5, np.inf, z[0] + y),
        "missing": np.where(flat[0] < 0.3, np.nan, z[1] + y),
    }


def alone(x, y, **options):
    try:
        return bc.cutpoint(x, y, n_resamples=0, **options)
    except bc.InputError:
        return None


def assert_each_is_as_alone(columns, y, **options):
    found = bc.screen(columns, y, n_folds=0, **options)
    rows = {row["feature"]: row for row in found.table.iter_rows(named=True)}
    for name, x in columns.items():
        own, row = alone(x, y, **options), rows[name]
        cuts = [row[key] for key in ("cut", "cut_2") if row.get(key) is not None]
        cuts = [cut for cut in cuts if cut == cut]
        assert cuts == pytest.approx(list(own.cuts) if own else [], rel=1e-9, abs=0), name
        if cuts:
            figures = own.table.sensitivity, own.table.specificity
            assert (row["sensitivity"], row["specificity"]) == pytest.approx(figures), name


@pytest.mark.parametrize("method", ["auto", "kde"])
@pytest.mark.parametrize(
    "options",
    [
        {"max_cuts": "auto"},
        {"direction": "lower"},
        {"criterion": "bayes", "cost_fn": 3},
        {"criterion": "bayes", "cost_fn": RNG.integers(0, 4, ROWS)},
        {"criterion": "f1"},
        {"weights": RNG.lognormal(size=ROWS)},
        {"cluster": np.arange(ROWS) // 2},
    ],
    ids=["two cuts", "lower", "costs", "a cost for each row", "f1", "weights", "clusters"],
)
def test_each_feature_gets_the_cut_that_it_gets_alone(method, options):
    columns = features(Y, np.random.default_rng(1))
    assert_each_is_as_alone(columns, Y, method=method, **{"max_cuts": 1} | options)


@pytest.mark.parametrize("method", ["auto", "kde"])
def test_so_it_does_with_enough_rows_to_pool_them(method):
    y = np.arange(4500) % 2 == 0
    columns = features(y, np.random.default_rng(2))
    some = {name: columns[name] for name in ("skewed", "a score", "separated", "missing")}
    assert_each_is_as_alone(some, y, method=method, max_cuts=1)


@pytest.mark.parametrize("method", ["auto", "kde"])
def test_a_feature_with_no_cut_is_given_the_reason_that_it_gets_alone(method):
    columns = dict(zip("abcd", np.random.default_rng(3).random((4, ROWS)), strict=True))
    options = {"method": method, "criterion": "bayes", "cost_fp": 50}
    found = bc.screen(columns, Y, n_folds=0, **options)
    reasons = {name: alone(x, Y, max_cuts=1, **options).reason for name, x in columns.items()}
    assert any(reasons.values())
    assert {name: found.reasons.get(name) for name in columns} == reasons
