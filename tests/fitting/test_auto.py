"""The default method, and its parts against slow and obvious versions."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct

import bayescut as bc
from bayescut.boundaries.models import gibbs, process
from bayescut.boundaries.models.training import Training, merge
from bayescut.boundaries.models.variational import Surfaces


def rows(X, codes):
    return Training(X, codes.astype(int), (0, 1), tuple("abcdefghij"[: X.shape[1]]))


def excess(calls, truth, fresh):
    p = truth.predict_proba(fresh)
    return np.mean(p.max(axis=1) - p[np.arange(len(p)), np.searchsorted(truth.classes, calls)])


def test_it_beats_a_gaussian_process_on_the_books_recipe():
    risks = []
    for seed in range(12):
        truth = bc.esl_mixture(rng=seed)
        (X, y), (fresh, _) = truth.sample(100, rng=seed), truth.sample(1500, rng=99)
        models = bc.fit(X, y), GaussianProcessClassifier(1.0 * RBF()).fit(X, y)
        risks.append([excess(model.predict(fresh), truth, fresh) for model in models])
    ours, theirs = np.mean(risks, axis=0)
    assert ours < 0.9 * theirs


def test_it_undoes_skew():
    truth = bc.Mixture([[0, 0], [1.5, 1.5]], 1.5, [0, 1])
    (X, y), (fresh, _) = truth.sample(150, rng=0), truth.sample(2000, rng=1)
    assert excess(bc.fit(np.exp(X), y).predict(np.exp(fresh)), truth, fresh) < 0.01


def test_it_learns_from_labels_where_there_are_no_clusters():
    X, fresh = np.random.default_rng(0).uniform(-1, 1, (2, 400, 2))
    y, expected = (p[:, 1] > np.sin(4 * p[:, 0]) / 2 for p in (X, fresh))
    model = bc.fit(X, y)
    assert model.settings["weight_of_mixtures"] < 0.2
    assert (model.predict(fresh) != expected).mean() < 0.03


def test_a_gaussian_tail_makes_no_island_far_from_the_rows():
    path = Path(__file__).parents[2] / "examples" / "wdbc.csv"
    model = bc.fit(["area", "concave_points"], "diagnosis", data=path)
    assert len(bc.boundary(model, tolerance=1e-3).curves) == 1


def test_thinning_a_large_class_keeps_its_prior(monkeypatch):
    monkeypatch.setattr("bayescut.boundaries.models.auto._SEARCHED_ROWS", 300)
    monkeypatch.setattr("bayescut.boundaries.models.auto._FITTED_CELLS", 2000)
    truth = bc.Mixture([[0, 0], [2, 0]], 1, [0, 1], priors=[0.95, 0.05])
    X, y = (part[:6000] for part in truth.sample(5700, balanced=True, rng=0))
    model = bc.fit(X, y)
    assert model.settings["rows_fitted"] == 1000
    assert np.abs(model.predict_proba(X) - truth.predict_proba(X)).mean() < 0.006
    least = bc.estimate_bayes_error(X, y)
    assert least.value == pytest.approx(bc.bayes_error(truth).value, abs=0.005)


@pytest.mark.parametrize("d", [2, 10], ids=["stored products", "wide"])
@pytest.mark.parametrize("tied", [True, False])
def test_the_samplers_left_out_densities_match_refitting(d, tied):
    codes = np.arange(300) % 2
    training = rows(np.random.default_rng(0).normal(size=(300, d)) + codes[:, None], codes)
    family = gibbs.MixtureFamily(1, tied)
    found = gibbs.sample(training, family, 1, 1).left_out
    for row in range(6):
        rest = training.take(np.delete(np.arange(300), row))
        model = rest.mixture(gibbs.sample(rest, family, 1, 1).components, standard=False)
        expected = model.log_scores(training.values[[row]])[0] + d / 2 * np.log(2 * np.pi)
        assert found[row, codes[row]] == pytest.approx(expected[codes[row]], abs=0.03)


def test_the_process_matches_scikit_learns(blobs):
    X, y = blobs
    found = process.search(rows(X, y == "well"))[0]
    surface = ConstantKernel(found.amplitude**2) * RBF(found.surface.lengths)
    peer = GaussianProcessClassifier(DotProduct(26**0.5) + surface, optimizer=None).fit(X, y)
    assert found.evidence == pytest.approx(peer.log_marginal_likelihood_value_, abs=0.05)
    calls = found.surface.log_scores(X).argmax(axis=1)
    assert (peer.classes_[calls] == peer.predict(X)).all()


def test_the_processs_left_out_probabilities_match_refitting(blobs):
    training = rows(blobs[0], blobs[1] == "well")
    found = process.search(training)[0]
    for row in np.argsort(found.left_out[np.arange(100), training.codes])[:8]:
        refitted = found.refit(training.take(np.delete(np.arange(100), row)))
        expected = refitted.surface.log_scores(training.values[[row]])[0]
        np.testing.assert_allclose(np.exp(found.left_out[row]), np.exp(expected), atol=0.03)


def test_features_of_noise_are_set_aside():
    X, fresh = np.random.default_rng(0).uniform(-1, 1, (2, 250, 8))
    y, expected = (np.hypot(p[:, 2], p[:, 5]) > 0.8 for p in (X, fresh))
    assert (bc.fit(X, y).predict(fresh) != expected).mean() < 0.05


def test_drawn_surfaces_match_the_exact_posterior():
    # With a plane in one feature there are two weights, so a grid gives their posterior.
    x = np.linspace(-2, 2, 30)[:, None]
    training = rows(x, (x[:, 0] > 0) ^ np.isin(np.arange(30), [12, 16]))
    plane = process.search(training)[-2]
    grid = np.stack(np.meshgrid(*[np.linspace(-15, 15, 301)] * 2), axis=-1).reshape(-1, 2)
    signed = (1 - 2 * training.codes) * (grid @ plane.design(training).T)
    mass = np.exp(-np.logaddexp(0, signed).sum(axis=1) - grid**2 @ plane.precisions(training) / 2)
    surfaces, random = Surfaces.of(plane, training), np.random.default_rng(0)
    drawn = np.array([surfaces.draw(random, [0, 1]).coefficients[:, 0] for _ in range(2000)])
    exact = np.average(grid, axis=0, weights=mass)
    assert drawn.mean(axis=0) == pytest.approx(exact, abs=0.2)
    assert exact[1] - plane.weights[1, 0] > 0.4  # the mode would not do
    assert drawn.std(axis=0) == pytest.approx(np.diag(np.cov(grid.T, aweights=mass)) ** 0.5, 0.25)


def test_drawn_gaussians_have_the_textbooks_spread():
    codes = np.arange(400) % 2
    training = rows(np.random.default_rng(0).normal(size=(400, 2)) + codes[:, None], codes)
    found = gibbs.sample(training, gibbs.MixtureFamily(1, tied=False), 1, 1)
    random = np.random.default_rng(0)
    _, means, covariances = map(np.array, zip(*(found.draw(random, [0, 1])[0] for _ in range(600))))  # noqa: B905
    variances = training.values[::2].var(axis=0)
    assert means[:, 0].var(axis=0) == pytest.approx(variances / 200, rel=0.15)
    assert covariances[:, 0, 0, 0].std() == pytest.approx(variances[0] * (2 / 200) ** 0.5, rel=0.15)


def test_merging_keeps_the_moments():
    points = np.random.default_rng(0).normal(size=(20, 2))
    groups = np.arange(20) % 2 * 5
    weights, means, spreads = merge(groups, (np.ones(20), points, np.tile(np.eye(2), (20, 1, 1))))
    assert weights.tolist() == [10, 10]
    np.testing.assert_allclose(means[1], points[1::2].mean(axis=0))
    np.testing.assert_allclose(spreads[1], np.eye(2) + np.cov(points[1::2].T, ddof=0))


def test_stopping_early_changes_no_prediction():
    model = bc.fit(*bc.esl_mixture(3, classes=3).sample(12, rng=0))
    blend = replace(model.scorer, offsets=np.array([0, 1.5, -0.5]))
    points = np.random.default_rng(0).normal(0, 3, (3000, 2))
    assert len(blend.members) > 2
    assert (blend.decide(points) == blend.log_scores(points).argmax(axis=1)).all()
