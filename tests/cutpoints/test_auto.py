"""The default method, against known truths. The full simulations are in benchmarks/."""

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

import bayescut as bc
from bayescut.engine.newton import Models
from bayescut.outcomes.binary.methods.auto.fitting import fit_members


def draw(negative, positive, sizes, rng):
    x = np.r_[negative.rvs(sizes[0], random_state=rng), positive.rvs(sizes[1], random_state=rng)]
    return x, np.arange(len(x)) >= sizes[0]


def regret(negative, positive, sizes, method, samples):
    rng = np.random.default_rng(1)
    options = {"method": method, "direction": "higher", "n_resamples": 0}
    cuts = [
        bc.cutpoint(*draw(negative, positive, sizes, rng), **options).cut for _ in range(samples)
    ]
    grid = np.linspace(negative.ppf(0.05), positive.ppf(0.95), 20_001)
    best = np.max(negative.cdf(grid) - positive.cdf(grid))
    return best - np.mean(negative.cdf(cuts) - positive.cdf(cuts))


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        (stats.norm(), stats.norm(1.35)),
        (stats.lognorm(0.8), stats.lognorm(1, scale=np.exp(1.3))),
        (stats.t(3), stats.t(3, 1.8)),
    ],
)
def test_regret_is_far_below_the_empirical_optimum(negative, positive):
    ours, plain = (regret(negative, positive, (150, 150), m, 60) for m in ("auto", "empirical"))
    assert ours < plain / 2.5


def test_the_cut_converges_where_no_simple_model_is_true():
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 1, 400_000)
    y = rng.random(len(x)) < 0.5 + 0.3 * (x - 0.37) + 0.12 * np.sin(9 * (x - 0.37))
    assert bc.cutpoint(x, y, criterion="bayes", n_resamples=0).cut == pytest.approx(0.37, abs=0.006)


def test_validation_removes_the_optimism_of_noise():
    rng = np.random.default_rng(5)
    samples = [draw(stats.norm(), stats.norm(), (40, 40), rng) for _ in range(100)]
    youden = [bc.cutpoint(*pair, n_resamples=60).metrics["youden"] for pair in samples]
    assert np.mean([metric.apparent for metric in youden]) > 0.08
    assert abs(np.mean([metric.validated for metric in youden])) < 0.025


@pytest.mark.parametrize(("positive", "low", "high"), [((0, 3), 0.9, 1), ((0.8, 1), 0, 0.03)])
def test_two_cuts_only_where_the_data_support_them(positive, low, high):
    rng = np.random.default_rng(6)
    samples = [draw(stats.norm(), stats.norm(*positive), (100, 100), rng) for _ in range(100)]
    sides = [bc.cutpoint(*pair, n_resamples=0).rule.direction for pair in samples]
    assert low <= sides.count("outside") / 100 <= high


@pytest.mark.parametrize("criterion", ["youden", "bayes", "f1", "roc_corner"])
@pytest.mark.parametrize(
    ("negatives", "positives"),
    [
        ([0.1, 0.2, 0.3], [0.30000000000000004, 0.4, 0.5]),
        ([1, 2, 3, 50], [51, 52, 53]),
        ([*range(100)], [99.5]),
        ([0] * 20, [1] * 5),
        ([-np.inf, 1, 2], [np.inf, np.inf]),
        ([1e-300, 2e-300], [3e-300, 1e300]),
    ],
)
def test_separated_classes_are_cut_in_their_gap(negatives, positives, criterion):
    y = [0] * len(negatives) + [1] * len(positives)
    result = bc.cutpoint(negatives + positives, y, criterion=criterion, n_resamples=50)
    assert max(negatives) < result.cut <= min(positives)
    low, high = result.intervals[0]
    assert low <= result.cut <= high
    assert np.isfinite([low, high]).all() or criterion == "bayes"  # whose interval may be open


@pytest.mark.parametrize("name", ["two-optima", "direction", "rare-class", "tied-values"])
def test_the_rule_keeps_half_of_the_best_index(cases, name):
    options = {"data": cases / f"{name}.csv", "positive": "R", "n_resamples": 0}
    ours, best = (bc.cutpoint("x", "label", method=m, **options) for m in ("auto", "empirical"))
    assert ours.rule.direction == "higher"
    assert ours.metrics["youden"].apparent >= best.metrics["youden"].apparent / 2 - 1e-12


def test_the_cut_falls_as_a_miss_costs_more_even_at_extreme_costs(cases):
    wdbc = cases.parent.parent / "examples" / "wdbc.csv"
    result = bc.cutpoint("radius", "diagnosis", data=wdbc, positive="malignant", n_resamples=0)
    ends = {True: -np.inf, False: np.inf}  # calling everyone positive, and no one
    rules = bc.sweep(result).rules
    cuts = np.array([[(*own.cuts, ends[own.low_is_positive])[0] for own in row] for row in rules])
    # Only at odds of 990 to 1 or of 1 to 50 may the rows fail to justify any cut.
    assert np.isfinite(cuts.flat[1:-1]).all()
    assert (np.diff(cuts, axis=0) < 0).all()
    assert (np.diff(cuts, axis=1) < 0).all()


def test_newton_finds_the_mode_that_a_general_optimiser_does():
    rng = np.random.default_rng(7)
    basis = np.concatenate([np.ones((2, 1, 30)), rng.normal(size=(2, 2, 30))], axis=1)
    precision, rows = np.array([[0.01, 0.1, 2], [0.01, 1, 1]]), rng.integers(1, 9, (3, 30))
    positives = rng.binomial(rows, 0.3)
    # A start this far off makes plain Newton steps overshoot.
    beta, value, _ = Models(basis, precision).solve(np.full((2, 1, 3), 6.0), positives, rows, 1e-10)
    for model, resample in np.ndindex(2, 3):

        def loss(b, k=model, i=resample):
            z = b @ basis[k]
            return rows[i] @ np.logaddexp(0, z) - positives[i] @ z + precision[k] @ b**2 / 2

        found = optimize.minimize(loss, np.zeros(3))
        assert beta[model, resample] == pytest.approx(found.x, abs=1e-4)
        assert value[model, resample] == pytest.approx(-found.fun, abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_does_not_depend_on_which_class_is_called_positive(seed):
    x, y = draw(stats.gamma(2), stats.gamma(2, scale=3), (40, 30), np.random.default_rng(seed))
    one, other = (bc.cutpoint(x, y, positive=label, n_resamples=0) for label in (True, False))
    assert one.cut == pytest.approx(other.cut, rel=1e-6)
    assert (one.rule.direction, other.rule.direction) == ("higher", "lower")


@pytest.mark.parametrize(
    ("negative", "positive", "kind"),
    [
        (stats.norm(), stats.norm(1.5), "normal classes"),
        (stats.lognorm(0.5), stats.lognorm(0.9, scale=3), "normal classes"),
        (stats.laplace(), stats.laplace(1.5), "heavy-tailed classes"),
        (stats.weibull_min(1.5), stats.weibull_min(1.5, scale=2), "extreme-value classes"),
        (stats.expon(), stats.expon(0.7), "edge"),
    ],
)
def test_the_true_kind_of_model_gets_the_weight(negative, positive, kind):
    rng = np.random.default_rng(9)
    samples = [draw(negative, positive, (500, 500), rng) for _ in range(9)]
    found = [bc.cutpoint(*pair, n_resamples=0).details["model_weights"] for pair in samples]
    assert np.median([own[kind] for own in found]) > 0.5


def test_a_sharp_edge_is_found():
    rng = np.random.default_rng(3)
    for _ in range(20):
        x, y = draw(stats.expon(), stats.expon(0.7), (500, 500), rng)
        assert bc.cutpoint(x, y, n_resamples=0).cut == pytest.approx(0.7, abs=0.02)


def test_a_heap_of_cases_falls_on_the_positive_side(cases):
    assert 5 < bc.cutpoint("mm", "y", data=cases / "heap.csv", n_resamples=0).cut <= 6


def test_controls_that_are_all_zero_are_cut_just_above_it(cases):
    options = {"criterion": "bayes", "prevalence": 0.001, "n_resamples": 50}
    result = bc.cutpoint("x", "y", data=cases / "zero-controls.csv", **options)
    assert (result.confusion.tp, result.confusion.fp) == (80, 0)
    assert "observed optimum" in " ".join(str(result).split())


def test_a_marker_with_several_humps_loses_little_to_the_observed_optimum(reference):
    table = pl.read_csv(reference / "real-markers.csv", infer_schema_length=None)
    table = table.filter(marker="telco-monthly_charges")
    classes = [np.repeat(table["value"], table[name]) for name in ("negatives", "positives")]
    rng, gains = np.random.default_rng(10), []
    for _ in range(60):
        negatives, positives = map(rng.permutation, classes)
        x, y = np.r_[negatives[:500], positives[:200]], np.arange(700) >= 500
        options = {"direction": "higher", "n_resamples": 0}
        cuts = [bc.cutpoint(x, y, method=m, **options).cut for m in ("auto", "empirical")]
        youden = [np.mean(negatives[500:] < c) - np.mean(positives[200:] < c) for c in cuts]
        gains.append(youden[0] - youden[1])
    assert np.mean(gains) > -0.015


def test_the_class_models_are_the_maximum_likelihood_fits():
    """With no more values than nodes nothing is binned, and the priors are slight."""
    rng = np.random.default_rng(11)
    x, y = draw(stats.gumbel_r(8), stats.gumbel_r(9, 1.3), (2000, 2000), rng)
    x = np.round(x * 2) / 2
    grid = bc.cutpoint(x, y, n_resamples=0).estimate.fit.average.grid
    _, classes, misfit = fit_members(grid)
    fits = [stats.gumbel_r(*stats.gumbel_r.fit(x[y == code])) for code in (0, 1)]
    middle = (grid.nodes > 7.5) & (grid.nodes < 12)
    expected = (fits[1].logpdf(grid.nodes) - fits[0].logpdf(grid.nodes))[middle]
    assert classes.curves[misfit.argmin(), middle] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    "change", [lambda x: 1e15 + np.round(3 * x), lambda x: 1e-310 * np.exp(x)], ids=["huge", "tiny"]
)
@pytest.mark.parametrize("seed", range(8))
def test_values_at_the_limits_of_floats(change, seed):
    """The logs of the first are all equal, and the gaps of the second have no finite reciprocal."""
    x, y = draw(stats.norm(), stats.norm(2), (5, 12), np.random.default_rng(seed))
    result = bc.cutpoint(change(x), y, n_resamples=20)
    assert result.metrics["youden"].apparent > 0.3
