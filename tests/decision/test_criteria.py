import math

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import bayescut as bc

X = np.random.default_rng(0).normal(np.repeat([0, 1.5], 100))
Y = np.arange(200) >= 100


def best(criterion, x=X, y=Y, **options):
    return bc.cutpoint(
        x, y, criterion=criterion, **{"method": "empirical", "n_resamples": 0} | options
    )


def test_metrics_against_other_libraries():
    y, called = Y[30:], X[30:] >= 1
    table = bc.assess(1, X[30:], y).table
    cells = metrics.confusion_matrix(y, called)
    assert [table.tn, table.fp, table.fn, table.tp] == cells.ravel().tolist()
    assert table.kappa == pytest.approx(metrics.cohen_kappa_score(y, called))
    assert table.mcc == pytest.approx(metrics.matthews_corrcoef(y, called))
    assert table.jaccard == pytest.approx(metrics.jaccard_score(y, called))
    assert table.f_beta(2) == pytest.approx(metrics.fbeta_score(y, called, beta=2))
    assert (table.lr_positive, table.lr_negative) == pytest.approx(
        metrics.class_likelihood_ratios(y, called)
    )
    assert table.odds_ratio == pytest.approx(stats.fisher_exact(cells).statistic)
    chi_squared = stats.chi2_contingency(cells, correction=False).statistic
    assert bc.CRITERIA["chi_squared"].value(table) == pytest.approx(chi_squared)


@pytest.mark.parametrize("method", ["empirical", "normal"])
@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda t: 2 * t.tp / (2 * t.tp + t.fp + t.fn), "f1"),
        (lambda t: min(t.sensitivity, t.specificity), "min_sens_spec"),
        (lambda t: np.min([t.sensitivity, t.specificity]), "min_sens_spec"),
        (lambda t: math.log(t.sensitivity) + math.log(t.specificity), "sens_spec_product"),
        (bc.Criterion(lambda t: max(t.fn, t.fp), maximize=False), "minimax"),
    ],
)
def test_functions_of_arrays_and_of_numbers(method, function, name):
    own, named = (best(criterion, method=method, n_resamples=10) for criterion in (function, name))
    assert (own.cut, *own.intervals[0]) == pytest.approx((named.cut, *named.intervals[0]), abs=1e-6)


def test_a_function_sees_exact_counts_and_shares():
    for count in range(1, 40):
        assert best(lambda t, k=count: t.tp * (t.fp == k)).confusion.fp == count
        share = (100 - count) / 100
        assert best(lambda t, s=share: t.tp * (t.specificity == s)).confusion.fp == count


@pytest.mark.parametrize(
    "function",
    [lambda t: t.sens, lambda tp, fp: tp, lambda t: None, lambda t: "best", lambda t: (t.tp, t.fp)],
)
def test_a_faulty_function_is_refused(function):
    with pytest.raises(bc.InputError, match="must take one 2x2 table"):
        best(function)


@pytest.mark.parametrize("name", ["odds_ratio", "lr_positive"])
def test_one_extreme_row_does_not_make_a_ratio_best(name):
    x, y = np.arange(42), np.array([1] + [0] * 19 + [1] * 20 + [0, 1])
    assert best(name, x, y).cut == 19.5
    assert best(name, x, x > 30).cut == 30.5


@pytest.mark.parametrize("method", ["auto", "empirical", "kde", "bagged"])
def test_floors_are_met_on_the_rows(method):
    assert best(bc.Floor("sensitivity", 0.93), method=method).confusion.tp in (93, 94)
    sure = best(bc.Floor("sensitivity", 0.9, confidence=0.95), method=method).confusion.tp
    limits = [
        stats.binomtest(k, 100, alternative="greater").proportion_ci(method="exact").low
        for k in (sure - 1, sure)
    ]
    assert limits[0] < 0.9 <= limits[1]
    both = best(bc.Floor("sensitivity", 0.6, best=bc.Floor("specificity", 0.8)), method=method)
    assert both.confusion.tp >= 60
    assert both.confusion.tn >= 80


@pytest.mark.parametrize("method", ["auto", "empirical", "kde", "bagged"])
@pytest.mark.parametrize(
    ("floor", "reason"),
    [
        (bc.Floor("youden", 0.95), "No cut meets the floor (youden >= 0.95)."),
        (bc.Floor("sensitivity", 0.99, confidence=0.95), "No cut meets the floor (the lower 95%"),
        (bc.Floor("ppv", 0.3), "Calling everyone y = True meets the floor"),
    ],
)
def test_a_floor_that_gives_no_cut_says_why(method, floor, reason):
    result = best(floor, method=method, n_resamples=10)
    assert result.cuts == ()
    assert reason in result.summary().headline


@pytest.mark.parametrize(
    "make",
    [
        lambda: bc.Floor("sensitivity", 90),
        lambda: bc.Floor("lr_negative", 0.1),
        lambda: bc.Floor("ppv", 0.9, confidence=0.05),
        lambda: bc.FBeta(0),
        lambda: bc.Criterion("youden"),
        lambda: bc.Window(step=1),
        lambda: bc.Kde("scott"),
        lambda: bc.Kde(-1),
    ],
)
def test_bad_objects_are_refused(make):
    with pytest.raises(bc.InputError):
        make()
