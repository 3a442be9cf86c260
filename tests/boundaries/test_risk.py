import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, multivariate_normal, norm
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import bayescut as bc
from bayescut.rules.rule import Rule

PAIR = bc.Mixture([[0, 0], [2, 0]], 1, ["a", "b"])


def check(result, truth, most):
    assert abs(result.value - truth) <= result.error <= most


def test_the_books_bayes_error(book):
    result = bc.bayes_error(book)
    assert result.value == pytest.approx(0.2076176, abs=1e-7)
    assert result.error < 1e-7
    assert str(result).startswith("Bayes error 0.2076176")


def test_the_book_prints_a_sum_over_its_lattice(book, reference):
    lattice = pd.read_csv(reference / "esl-lattice.csv")
    assert lattice["marginal"] @ book.predict_proba(lattice).min(axis=1) == pytest.approx(
        0.2101192, abs=1e-7
    )


@given(st.integers(0, 10**6), st.sampled_from([1, 2]), st.floats(0.01, 0.99), st.floats(0.1, 10))
def test_a_shared_covariance_in_closed_form(seed, d, prior, cost):
    random = np.random.default_rng(seed)
    root = random.normal(size=(d, d)) * 10.0 ** random.uniform(-6, 6, (d, 1))
    step = random.normal(0, 2, d)
    costs = [[0, 1], [cost, 0]]
    model = bc.Mixture(
        [0 * step, root @ step], root @ root.T, [0, 1], None, [1 - prior, prior], costs=costs
    )
    distance = np.linalg.norm(step)
    cut = distance / 2 + np.log((1 - prior) / (prior * cost)) / distance
    truth = (1 - prior) * norm.sf(cut) + prior * cost * norm.cdf(cut - distance)
    check(bc.bayes_error(model), truth, 1e-6)


@pytest.mark.parametrize(("d", "most"), [(1, 1e-9), (2, 1e-6), (3, 1e-4), (8, 1e-3)])
@pytest.mark.parametrize("variance", [4, 1e-3, 1e-8])
def test_nested_classes_in_closed_form(d, most, variance):
    small, large = sorted([1, variance])
    squared = d * np.log(large / small) / (1 / small - 1 / large)
    truth = (chi2.sf(squared / small, d) + chi2.cdf(squared / large, d)) / 2
    check(bc.bayes_error(bc.Mixture(np.zeros((2, d)), [1, variance], ["a", "b"])), truth, most)


def test_far_from_zero():
    low, high = -3.418345, 1.418345
    truth = (1 - np.diff(norm.cdf([low, high])) + np.diff(norm.cdf([low, high], 3, 2)))[0] / 2
    check(bc.bayes_error(bc.Mixture([1e9, 1e9 + 3], [1, 4], ["a", "b"])), truth, 1e-6)


def test_clusters_far_apart_and_of_unlike_size():
    means = [[0, 0], [2, 0], [1e6, 1e6], [1e6, 1e6 + 1e-3]]
    model = bc.Mixture(means, [1, 1, 1e-6, 1e-6], list("abab"))
    truth = (norm.sf(1) + norm.sf((means[3][1] - 1e6) / 2e-3)) / 2
    check(bc.bayes_error(model), truth, 1e-6)


def test_four_classes_in_closed_form():
    model = bc.Mixture([[1, 1], [1, -1], [-1, 1], [-1, -1]], 1, list("abcd"))
    check(bc.bayes_error(model), 1 - norm.cdf(1) ** 2, 1e-7)


def test_needles_too_thin_to_trace_are_sampled():
    needle = np.array([[1, 1 - 1e-11], [1 - 1e-11, 1]])
    model = bc.Mixture([[0, 0], [0, 0]], [np.eye(2), needle], ["a", "b"])
    result = bc.bayes_error(model)
    assert result.value <= 2e-5 + result.error < 1e-4


@pytest.mark.parametrize(
    "function",
    [
        lambda X: X[:, 0] - 0.5,
        lambda X: X[:, 0] > 0.5,
        lambda X: np.sign(X[:, 0] - 0.5),
        lambda X: (X[:, 0] > 0.5).astype(int),
        lambda X: np.where(X[:, 0] > 0.5, "b", "a"),
        lambda X: norm.cdf(X[:, 0] - 0.5),
        lambda X: np.column_stack([1 - X[:, 0], X[:, 0]]),
    ],
)
@pytest.mark.parametrize(("d", "most"), [(1, 1e-9), (2, 1e-4), (3, 1e-3)])
def test_any_function_in_closed_form(function, d, most):
    model = bc.Mixture([[0] * d, [2] + [0] * (d - 1)], 1, ["a", "b"])
    result = bc.risk(function, model)
    check(result, (norm.sf(0.5) + norm.cdf(-1.5)) / 2, most)
    assert result.by_class["a"] == pytest.approx(norm.sf(0.5) / 2, abs=most)


def test_a_cutpoints_rule():
    rule = Rule((0.5,), low_is_positive=False, positive="b", negative="a")
    check(
        bc.risk(rule, bc.Mixture([0, 2], 1, ["a", "b"])), (norm.sf(0.5) + norm.cdf(-1.5)) / 2, 1e-9
    )


def test_a_tree_against_the_sum_over_its_boxes(drawn):
    model, X, y = drawn
    tree = DecisionTreeClassifier(random_state=0).fit(X, y)
    cuts = [
        np.r_[-50, np.unique(tree.tree_.threshold[tree.tree_.feature == f]), 50] for f in (0, 1)
    ]
    # A tree rounds to single precision first, so each cut lies midway between two such floats.
    nearest = [c.astype(np.float32) for c in cuts]
    cuts = [
        (np.nextafter(n, np.where(n > c, -99, 99).astype(np.float32)) + n.astype(float)) / 2
        for n, c in zip(nearest, cuts, strict=True)
    ]
    centres = np.stack(np.meshgrid(*[(c[1:] + c[:-1]) / 2 for c in cuts], indexing="ij"), axis=-1)
    calls = tree.predict(centres.reshape(-1, 2))
    truth = 0
    for mean, label in zip(model.means, model.labels, strict=True):
        masses = [np.diff(norm.cdf(c, m, 0.2**0.5)) for c, m in zip(cuts, mean, strict=True)]
        truth += np.outer(*masses).ravel()[calls != label].sum() / 20
    check(bc.risk(tree, model), truth, 1e-10)
    check(bc.risk(tree.predict, model), truth, 5e-4)


def test_neighbours_on_a_line_against_their_midpoints():
    model = bc.Mixture([0, 1], 1, ["a", "b"])
    X, y = model.sample(150, rng=0)
    x, labels = np.sort(X[:, 0]), y[np.argsort(X[:, 0])]
    edges = np.r_[-np.inf, (x[1:] + x[:-1]) / 2, np.inf]
    truth = (
        np.where(labels == "b", np.diff(norm.cdf(edges)), np.diff(norm.cdf(edges - 1))).sum() / 2
    )
    check(bc.risk(KNeighborsClassifier(1).fit(X, y), model), truth, 1e-3)


def test_a_fitted_model_against_a_fine_grid(drawn):
    model, X, y = drawn
    fitted = bc.fit(X, y, method="qda")
    grid = np.mgrid[-6:7:400j, -6:7:400j].reshape(2, -1).T
    calls = fitted.predict(grid)
    wrong = [
        multivariate_normal(mean, 0.2).pdf(grid)[calls != label].sum()
        for mean, label in zip(model.means, model.labels, strict=True)
    ]
    result = bc.risk(fitted, model)
    assert result.value == pytest.approx(np.mean(wrong) * (13 / 399) ** 2, abs=3e-4)
    assert result.value > bc.bayes_error(model).value


def test_features_are_matched_by_name():
    X, y = PAIR.sample(50, rng=0)
    swapped = LogisticRegression().fit(pd.DataFrame({"x2": X[:, 1], "x1": X[:, 0]}), y)
    expected = bc.risk(LogisticRegression().fit(X, y), PAIR)
    assert bc.risk(swapped, PAIR).value == pytest.approx(expected.value, abs=1e-5)


def test_a_checkerboard_too_fine_to_trace_is_sampled():
    result = bc.risk(lambda X: np.floor(999 * X).sum(axis=1) % 2 == 0, PAIR)
    assert result.method == "quasi-Monte Carlo"
    check(result, 0.5, 5e-3)


def test_the_plot_shows_each_class():
    bars = bc.bayes_error(PAIR).plot().patches
    assert [bar.get_width() for bar in bars] == pytest.approx([norm.sf(1) / 2] * 2)


@pytest.mark.parametrize(
    ("classifier", "model", "cause"),
    [
        (LogisticRegression().fit([[0, 0], [1, 1]], ["a", "z"]), PAIR, "same labels"),
        (LogisticRegression().fit([[0], [1]], ["a", "b"]), PAIR, "1 feature"),
        (lambda X: X[:, 0], bc.esl_mixture(classes=3), "a column for each class"),
        (PAIR, LogisticRegression(), "must be a Mixture"),
    ],
)
def test_a_mismatch_is_refused(classifier, model, cause):
    with pytest.raises(bc.InputError, match=cause):
        bc.risk(classifier, model)


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("squash", [np.tanh, lambda x: (1 + np.tanh(x)) / 2, lambda x: x / 1e3])
def test_a_function_is_read_from_all_the_components(squash, d):
    # Around the wider component alone, these look like labels or probabilities.
    model = bc.Mixture(np.outer([0, 200], np.ones(d)), [1, 4], ["a", "b"])
    found = bc.risk(lambda X: squash(X[:, 0]), model)
    assert abs(found.value - 0.25) <= found.error < 1e-3
