"""The numbers behind the plots, against slow and independent versions."""

from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import bayescut as bc
from bayescut.analyses.binary.views import Views

Y = np.arange(300) % 3 == 0
X = np.random.default_rng(0).normal(size=300) + 1.5 * Y


def find(x=X, y=Y, **options):
    return bc.cutpoint(x, y, **{"method": "empirical", "n_resamples": 0} | options)


def test_the_window_is_the_reference_curve(cases):
    method = bc.Window(width=0.2, step=0.01, smooth=5)
    curve = find("x1", "label", data=cases / "toy.csv", positive="R", method=method).views.window()
    expected = np.loadtxt(cases / "toy-window.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(np.c_[curve.x, curve.y], expected, atol=1e-9)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("digits", [0, 9])
def test_roc_is_scikit_learns(sign, digits):
    x = X.round(digits)
    result = find(sign * x)
    curve = result.views.roc()
    expected = metrics.roc_curve(Y, x, drop_intermediate=False)[:2]
    np.testing.assert_allclose([curve.x, curve.y], expected, atol=1e-12)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(result.metrics["auc"].apparent)


@pytest.mark.parametrize("sign", [1, -1])
def test_roc_of_two_cuts_faces_as_the_auc_does(sign):
    result = find(sign * np.where(Y, 4 * X - 5, X), max_cuts=2)
    curve = result.views.roc()
    assert len(result.cuts) == 2
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(result.metrics["auc"].apparent)


def test_precision_is_scikit_learns_and_honours_the_prevalence():
    precision, recall, _ = metrics.precision_recall_curve(Y, X)
    curve = find().views.precision_recall()
    np.testing.assert_allclose([curve.x, curve.y], [recall[-2::-1], precision[-2::-1]], atol=1e-12)
    assert find(prevalence=0.02).views.precision_recall().y[-1] == pytest.approx(0.02)


def test_ecdf_counts_infinite_values():
    x = np.concatenate([[-np.inf, np.inf, -np.inf], X[3:].round(1)])
    curve = find(x).views.ecdf()
    expected = [(x[rows][:, None] <= curve.x).mean(axis=0) for rows in (~Y, Y)]
    np.testing.assert_allclose(curve.y, expected)


def test_normal_fit_gives_its_own_densities_and_posterior():
    views = find(method="normal", criterion="bayes", prevalence=0.1, cost_fn=3).views
    f0, f1 = (stats.norm(X[rows].mean(), X[rows].std(ddof=1)).pdf for rows in (~Y, Y))
    found, chance = views.densities(), views.probability()
    assert found.is_fitted
    np.testing.assert_allclose(found.curves, [0.75 * f0(found.x), 0.25 * f1(found.x)])
    x = chance.fitted.x
    np.testing.assert_allclose(chance.fitted.y, 0.1 * f1(x) / (0.1 * f1(x) + 0.9 * f0(x)))
    assert chance.target == pytest.approx(0.25)
    assert np.interp(views.result.cut, x, chance.fitted.y) == pytest.approx(0.25)


@pytest.mark.parametrize("method", ["empirical", "boxcox"])
def test_a_skewed_marker_gets_a_log_axis_and_densities_on_it(method):
    result = find(np.exp(2 * X), method=method)
    found = result.views.densities()
    assert result.views.axis.log
    np.testing.assert_allclose(np.trapezoid(found.curves, np.log10(found.x)), 1, atol=0.04)
    assert not Views(result, "linear").axis.log
    assert not find(X + 10).views.axis.log


def test_a_score_gets_bars_and_a_share_at_each_value():
    x = X.round().clip(0)
    views = find(x, prevalence=0.5).views
    found, seen = views.densities(), views.probability().observed
    shares = np.array([[np.mean(x[rows] == v) for v in np.unique(x)] for rows in (~Y, Y)])
    assert found.step == 1
    np.testing.assert_allclose(found.shares, shares)
    np.testing.assert_allclose(seen.y, shares[1] / shares.sum(axis=0))


def test_a_point_mass_and_the_density_share_a_class():
    x = np.where(X < 0, -3, X)
    found = find(x).views.densities()
    assert found.values.tolist() == [-3]
    np.testing.assert_allclose(found.shares[:, 0], [np.mean(x[rows] == -3) for rows in (~Y, Y)])
    np.testing.assert_allclose(np.trapezoid(found.curves, found.x) + found.shares[:, 0], 1, 0.03)


def test_the_criterion_is_counted_from_the_rows():
    [profile] = find(criterion="bayes", cost_fn=4, max_cuts=1).views.criterion()
    called = profile.x[:, None] <= X
    np.testing.assert_allclose(profile.observed, (4 * (~called & Y) + (called & ~Y)).mean(axis=1))
    [profile] = find(criterion=bc.Floor("sensitivity", 0.9)).views.criterion()
    assert (profile.allowed == ((profile.x[:, None] <= X[Y]).sum(axis=1) >= 90)).all()


def test_each_of_two_cuts_is_at_the_top_of_its_profile():
    result = find(np.where(Y, 4 * X - 6, X), max_cuts=2)
    tops = [profile.observed.max() for profile in result.views.criterion()]
    assert tops == pytest.approx([result.table.youden] * 2)


def test_every_resampled_cut_is_in_a_bin_or_counted_out_of_view():
    result = find(n_resamples=600, method="normal")
    found = result.views.resampled()
    drawn = np.isfinite(result.resamples.draws).sum()
    assert found.counts.sum() + found.axis.below + found.axis.above == drawn > 0


@pytest.mark.parametrize("wild", [1e9, np.inf, 1e300])
def test_wild_values_are_counted_and_leave_the_view_alone(wild):
    plain = find(X[3:], Y[3:]).views.axis
    axis = find(np.concatenate([[wild, wild, -wild], X[3:]])).views.axis
    assert astuple(axis)[:5] == (plain.low, plain.high, False, 1, 2)


def test_a_cut_among_the_outliers_is_in_view():
    assert bc.assess(500, X, Y).views.axis.high > 500


@given(st.sampled_from([1e-9, 1, 1e9]), st.sampled_from([0, -1e6, 1e6]), st.sampled_from([1, -1]))
def test_the_view_shifts_scales_and_mirrors(unit, shift, sign):
    plain, moved = find().views.axis, find((sign * X + shift) * unit).views.axis
    ends = sign * (np.array([moved.low, moved.high]) / unit - shift)
    np.testing.assert_allclose(sorted(ends), [plain.low, plain.high], rtol=1e-6)


def test_many_rows_are_thinned_and_stay_true():
    y = np.arange(200_000) % 2 == 0
    result = find(np.random.default_rng(1).normal(size=len(y)) + y, y)
    roc, found = result.views.roc(), result.views.densities()
    assert max(len(roc.x), len(result.views.ecdf().x), len(result.views.criterion()[0].x)) < 5_000
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(result.metrics["auc"].apparent, abs=1e-4)
    np.testing.assert_allclose(found.curves, stats.norm.pdf(found.x, [[0], [1]]), atol=0.015)
