"""`sample_size`, beside closed forms, pROC and simulated studies."""

import numpy as np
import pytest
from figure_checks.legibility import illegible
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayescut as bc
from bayescut.outcomes.binary.loss import Population
from bayescut.outcomes.binary.methods.catalogue import METHODS
from bayescut.outcomes.binary.power import Placements


def aucs(auc, cases, controls, studies=4000):
    rng, distance = np.random.default_rng(0), 2**0.5 * stats.norm.ppf(auc)
    ill, well = rng.normal(distance, size=(studies, cases)), rng.normal(size=(studies, controls))
    test = stats.mannwhitneyu(ill, well, axis=1)
    return test.statistic / cases / controls, test.pvalue


def pilot_rows(rows=400):
    y = np.arange(rows) < rows // 4
    return np.random.default_rng(0).normal(1.2 * y), y


@given(st.floats(0.55, 0.99), st.floats(0.02, 0.3))
def test_a_width_needs_the_least_rows_whose_exact_interval_has_it(share, width):
    def exact(rows):
        hits = share * rows
        low = stats.beta.ppf(0.025, hits, rows - hits + 1)
        return stats.beta.isf(0.025, hits + 1, rows - hits) - low

    cases = bc.sample_size(sensitivity=share, width=width).cases
    assert exact(cases) <= width < exact(cases - 1)
    assert bc.sample_size(specificity=share, width=width, prevalence=0.3).controls == cases


@pytest.mark.parametrize(
    ("share", "floor", "power"), [(0.9, 0.8, 0.8), (0.99, 0.95, 0.9), (0.6, 0.2, 0.5)]
)
def test_no_study_from_the_planned_size_on_lacks_the_power(share, floor, power):
    def exact(rows):
        hits = np.arange(1, rows + 1)
        return stats.binom.pmf(hits, rows, share) @ (
            stats.beta.ppf(0.025, hits, rows + 1 - hits) > floor
        )

    plan = bc.sample_size(sensitivity=share, floor=floor, power=power)
    assert plan.size.achieved == pytest.approx(exact(plan.cases))
    assert exact(plan.cases - 1) < power <= min(map(exact, range(plan.cases, 2 * plan.cases)))


def test_an_aucs_error_is_that_of_noise_and_of_simulated_studies():
    assert Placements.binormal(0.5).error(7, 11) == pytest.approx(np.sqrt(19 / (12 * 77)))
    plan = bc.sample_size(auc=0.9, width=0.15, prevalence=0.25)
    assert plan.controls == 3 * plan.cases
    spread = aucs(0.9, plan.cases, plan.controls)[0].std()
    assert 2 * 1.96 * spread == pytest.approx(0.15, rel=0.04)


# The cases of pROC 1.18's power.roc.test.
@pytest.mark.parametrize(
    ("auc", "ratio", "power", "peer"), [(0.73, 1.7, 0.95, 29.67), (0.8, 1, 0.8, 12.74)]
)
def test_showing_an_auc_above_chance_agrees_with_proc_and_has_its_power(auc, ratio, power, peer):
    plan = bc.sample_size(auc=auc, floor=0.5, power=power, prevalence=1 / (1 + ratio))
    assert plan.cases == pytest.approx(peer, abs=1)
    assert np.mean(aucs(auc, plan.cases, plan.controls)[1] < 0.05) == pytest.approx(power, abs=0.04)


def test_a_loss_is_that_of_the_closed_form():
    """Two fitted normal densities cross with the variance (1 + (h^2 - 1)^2 / 2h^2) / 2n.

    Here h is half the distance between the means. The index is quadratic around the best cut.
    """
    half = stats.norm.ppf(0.85) / 2**0.5
    variance = (1 + (half**2 - 1) ** 2 / (2 * half**2)) / 2
    wanted = half * stats.norm.pdf(half) * variance / 0.0002
    plan = bc.sample_size(auc=0.85, loss=0.0002, method="normal", n_studies=400)
    low, high = plan.total_interval
    assert low < 2 * wanted < high < 1.5 * low
    assert plan.basis.value == pytest.approx(2 * stats.norm.cdf(half) - 1, abs=1e-4)


def test_a_pilot_gives_its_own_variance_whatever_its_direction():
    x, y = pilot_rows()
    low, high = bc.cutpoint(x, y, n_resamples=0).metrics["auc"].interval
    for marker in (x, -np.exp(x)):
        plan = bc.sample_size(marker, y, width=(high - low) / 2)
        assert (plan.cases, plan.controls) == pytest.approx((400, 1200), rel=0.005)


@pytest.mark.parametrize("aim", [{"width": 0.05}, {"measure": "sensitivity", "width": 0.05}])
def test_copies_within_clusters_need_as_many_clusters_as_rows(aim):
    x, y = pilot_rows()
    alone = bc.sample_size(bc.assess(0.6, x, y), **aim)
    copies = bc.assess(0.6, x.repeat(3), y.repeat(3), cluster=np.arange(1200) // 3)
    assert bc.sample_size(copies, **aim).clusters == pytest.approx(alone.total, rel=0.02)


def test_a_design_effect_and_losses_enlarge_the_study():
    plan = bc.sample_size(sensitivity=0.9, width=0.1, design_effect=2, lost=0.2)
    assert plan.cases == pytest.approx(2 * 158, abs=1)
    assert plan.total == np.ceil(2 * plan.cases / 0.8)
    x, y = pilot_rows()
    censored = np.arange(400) % 4 == 0
    outcome = bc.Survival(np.where(censored, 0.1, 2 - y), y & ~censored, horizon=1.5)
    plan = bc.sample_size(x, outcome, width=0.1)
    assert plan.total == pytest.approx((plan.cases + plan.controls) / 0.75, abs=1)


@pytest.mark.parametrize("shape", [np.asarray, np.round, lambda x: -np.exp(x).clip(1)])
def test_a_pilots_smooth_population_keeps_its_index_and_its_heaps(shape):
    x, y = pilot_rows(2000)
    pilot = bc.cutpoint(shape(x), y, n_resamples=0)
    plan = bc.sample_size(pilot, loss=0.01, method="empirical", n_studies=100)
    assert plan.basis.value == pytest.approx(pilot.table.youden, abs=0.03)
    heap = np.unique(shape(x)[~y], return_counts=True)[1].max() / 1500
    assert plan.basis.truth.tally.masses[0].max() == pytest.approx(heap, abs=0.06)
    assert 10 < plan.cases < 2000


def test_the_figure_shows_the_other_sizes():
    plan = bc.sample_size(auc=0.8, floor=0.7)
    ax = plan.plot()
    assert ax.lines[0].get_xydata().tolist() == [[o.total, o.achieved] for o in plan.alternatives]
    assert ax.lines[2].get_xydata().tolist() == [[plan.total, plan.size.achieved]]
    assert illegible(ax.figure) == []


X, Y = pilot_rows()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"auc": 0.8}, "Give one aim"),
        ({"auc": 0.8, "width": 0.1, "floor": 0.7}, "Give one aim"),
        ({"width": 0.1}, "nothing to plan from"),
        ({"auc": 80, "width": 0.1}, "between 0.5 and 1"),
        ({"auc": 0.8, "width": 0.1, "power": 0.9}, "only with floor"),
        ({"auc": 0.8, "width": 0.1, "rng": 1}, "only with loss"),
        ({"auc": 0.8, "floor": 0.8}, "Lower floor"),
        ({"auc": 0.8, "floor": 0.4}, "Noise has"),
        ({"auc": 0.8, "width": 1e-6}, "Raise width"),
        ({"auc": 0.8, "floor": 0.7, "design_effect": 1e-9}, "between 0.1 and"),
        ({"auc": 0.8, "loss": 0.6}, "less than the best"),
        ({"auc": 0.8, "sensitivity": 0.9, "width": 0.1}, "Assume one"),
        ({"sensitivity": 0.9, "loss": 0.01}, "sensitivity has no effect"),
        ({"sensitivity": 0.9, "measure": "auc", "width": 0.1}, "sensitivity has no effect"),
        ({"auc": 0.8, "width": 0.1, "cluster": "id"}, "needs its marker"),
        ({"x": 0.8, "width": 0.1}, "auc=0.8"),
        ({"x": X, "y": Y, "auc": 0.8, "width": 0.1}, "The pilot gives"),
        ({"x": 1.0 * Y, "y": Y, "width": 0.1}, "pilot's auc is 1"),
        ({"x": 0 * X, "y": Y, "width": 0.1}, "has one value"),
        ({"x": X[97:], "y": Y[97:], "width": 0.1}, "needs 5 cases"),
        ({"x": X, "y": bc.Survival(np.exp(X), Y), "width": 0.1}, "Give horizon"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(bc.InputError, match=message):
        bc.sample_size(**options)


def test_a_pilot_that_chose_or_fitted_its_marker_plans_by_validated_figures():
    y = np.arange(80) < 40
    X = np.random.default_rng(0).normal(size=(80, 60)) + 0.7 * np.outer(y, np.arange(60) < 5)
    panel = bc.panel(X, y, method="empirical", n_folds=3)
    winner = next(iter(bc.screen(X, y, method="empirical", top=1).analyses.values()))
    auc = panel.metrics["auc"]
    assert auc.apparent > auc.validated + 0.03
    plan = bc.sample_size(panel, floor=0.55)
    assert plan.cases == bc.sample_size(auc=auc.validated, floor=0.55).cases
    with pytest.raises(bc.InputError, match="no validated figure"):
        bc.sample_size(winner, floor=0.55)
    for pilot in (panel, winner):
        said = str(bc.sample_size(pilot, measure="sensitivity", width=0.2))
        assert "validated figure" in " ".join(said.split())
        with pytest.raises(bc.InputError, match="optimistic"):
            bc.sample_size(pilot, loss=0.01)


def test_a_pilots_auc_is_in_the_direction_of_its_rule():
    x, y = pilot_rows()
    wrong_way = bc.assess(bc.Rule((0.6,), True, positive=True, negative=False), x, y)
    with pytest.raises(bc.InputError, match=r"true auc of 0\.\d+ is above 0.6"):
        bc.sample_size(wrong_way, floor=0.6)


def test_studies_that_are_fitted_together_lose_what_each_would_alone():
    """A rare score leaves some studies with one value, and so with no cut."""
    shares = np.array([[0.9, 0.07, 0.03], [0.7, 0.1, 0.2]])
    population = Population.of(np.arange(3.0), shares, True)
    found = population.losses(4, 5, METHODS["auto"], 12, np.random.default_rng(0))
    rng, youdens = np.random.default_rng(0), []
    for _ in found:
        x = np.tile(np.arange(3.0), 2).repeat(rng.multinomial([5, 4], shares).ravel())
        called = np.zeros(3)
        if np.ptp(x):
            options = {"direction": "higher", "max_cuts": 1, "n_resamples": 0}
            called = bc.cutpoint(x, np.arange(9) >= 5, **options).rule.is_positive(np.arange(3.0))
        youdens.append((shares[1] - shares[0]) @ called)
    assert np.ptp(found) > 0
    assert found == pytest.approx(0.2 - np.array(youdens))
