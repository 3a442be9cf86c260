"""Model averaging, against closed forms and against fitting each resample anew."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayescut as bc
from bayescut.engine.averaging import Average, fit_shapes
from bayescut.engine.grid import Grid, binned
from bayescut.engine.newton import gaussian
from bayescut.engine.plans import plan_for
from bayescut.engine.shapes import Prior, shapes
from bayescut.engine.tally import Tally
from bayescut.outcomes.binary.methods.auto import fitting

PRIOR = Prior({"straight line": 1, "humps": 0.5, "step": 2}, power=1, effect=0.7)


@pytest.fixture
def grid():
    rng = np.random.default_rng(0)
    x = np.sort(rng.lognormal(size=30))
    return Grid.of(Tally(x, np.ones((1, 30))), rng.normal(np.log(x)), np.ones(30))


def averaged(grid):
    return Average.of(fit_shapes(grid, shapes(grid, PRIOR), gaussian), grid, gaussian, PRIOR)


def closed_form(grid):
    """Each model's weight, and the mean and covariance of its curve, by conditioning a normal."""
    found, noise = [], np.eye(len(grid.nodes))
    for shape in shapes(grid, PRIOR):
        steps = [np.stack([np.ones(30), (np.arange(30) > gap) - 0.5]) for gap in range(29)]
        models = steps if shape.kind == "step" else shape.terms
        for terms, share in zip(models, shape.shares, strict=True):
            prior = terms.T * shape.deviations**2 @ terms
            evidence = stats.multivariate_normal(cov=prior + noise).pdf(grid.totals)
            smoother = prior @ np.linalg.inv(prior + noise)
            found.append(
                (PRIOR.weights[shape.kind] * share * evidence, smoother @ grid.totals, smoother)
            )
    weights, means, covariances = map(np.array, zip(*found, strict=True))
    return weights / weights.sum(), means, covariances


def test_the_average_of_gaussian_models_is_exact(grid):
    weights, means, _ = closed_form(grid)
    assert averaged(grid).mean == pytest.approx(weights @ means, abs=1e-8)


def test_the_draws_have_the_posteriors_variance(grid):
    weights, means, covariances = closed_form(grid)
    variance = weights @ (np.diagonal(covariances, 0, 1, 2) + means**2) - (weights @ means) ** 2
    draws = averaged(grid).draws(20_000, np.random.default_rng(1))
    assert draws.var(axis=0) == pytest.approx(variance, rel=0.05)


def test_one_newton_step_refits_gaussian_models_to_new_totals(grid):
    change = np.random.default_rng(2).normal(0, 0.3, (3, len(grid.nodes)))
    refits = [averaged(replace(grid, totals=grid.totals + own)).mean for own in change]
    assert averaged(grid).refitted(change, 0 * change) == pytest.approx(np.array(refits), abs=0.005)


@given(st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=30, unique=True), st.integers(1, 5))
def test_binning_keeps_the_sum_and_the_mean(values, step):
    values = np.unique(np.round(values, 3))
    nodes, sums = np.unique([*values[::step], values[-1]]), 1 + np.arange(len(values)) % 3
    if len(nodes) > 1:
        grid = Grid.of(Tally(values, sums[None]), sums, sums)
        for found, at in ((binned(sums, values, nodes), nodes), (grid.totals, grid.nodes)):
            assert found.sum() == pytest.approx(sums.sum())
            assert found @ at == pytest.approx(sums @ values, abs=1e-5)


@pytest.mark.parametrize("options", [{}, {"criterion": "bayes", "cost_fn": 3}, {"criterion": "f1"}])
def test_the_defaults_batched_resamples_agree_with_plain_refits(options, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3 == 0
    x = np.exp(rng.normal(1.3 * y))
    found = bc.cutpoint(x, y, direction="higher", n_resamples=0, **options)
    plan = plan_for([found.sample], (), seed=0)
    [batch], [tally] = plan.draw(100), plan.tallies
    rules, _ = found.settings.method.resampler(tally, found.goal, found.estimate, 0)(batch)
    # A resample repeats rows, which no continuous distribution fits, so it keeps the rows' misfit.
    fit = fitting.fit_classes
    misfit = fit(found.estimate.fit.average.grid)[1]
    monkeypatch.setattr(fitting, "fit_classes", lambda *given: (fit(*given)[0], misfit))
    labels, values = np.repeat([False, True], len(tally.values)), np.tile(tally.values, 2)
    refits = [
        bc.cutpoint(
            *(np.repeat(own, batch.masses[:, resample].ravel()) for own in (values, labels)),
            direction="higher",
            n_resamples=0,
            **options,
        ).cut
        for resample in range(100)
    ]
    batched, refits = np.log(rules.cuts[:, 0]), np.log(refits)
    assert np.median(np.abs(batched - refits)) < 0.2 * refits.std()
    # In up to one resample in 20, new nodes let a flexible curve find another optimum.
    assert np.mean(np.abs(batched - refits) > refits.std()) < 0.08
    spreads = [np.ptp(np.quantile(own, [0.1, 0.9])) for own in (batched, refits)]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.2)
