"""The boundaries of scikit-learn's classifiers and of plain functions."""

from copy import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import bayescut as bc

WINDOW = ((-5, 5), (-5, 5))


def radius(X):
    return np.hypot(*X.T)


@pytest.mark.parametrize(
    ("function", "options", "classes"),
    [
        (lambda X: radius(X) - 2, {}, (0, 1)),
        (lambda X: np.sign(radius(X) - 2), {}, (0, 1)),
        (lambda X: radius(X)[:, None] > 2, {}, (False, True)),
        (lambda X: np.where(radius(X) > 2, "out", "in"), {}, ("in", "out")),
        (lambda X: np.where(radius(X) > 2, 7.0, 3.0), {}, (3, 7)),
        (lambda X: 1 / (1 + np.exp(2 - radius(X))), {}, (0, 1)),
        (lambda X: np.column_stack([4 - radius(X), radius(X)]), {}, (0, 1)),
        (radius, {"level": 2}, (0, 1)),
        (lambda X: np.column_stack([10 - radius(X), radius(X)]) / 10, {"level": 0.2}, (0, 1)),
        (
            lambda X: np.column_stack([10 - radius(X), radius(X)]) / 10,
            {"costs": [[0, 1], [4, 0]]},
            (0, 1),
        ),
    ],
)
def test_every_kind_of_answer_gives_the_circle(function, options, classes, geometry):
    edge = bc.boundary(function, WINDOW, **options)
    assert [(curve.classes, curve.closed) for curve in edge.curves] == [(classes, True)]
    assert np.abs(radius(geometry.along(edge)) - 2).max() < 1e-4
    assert edge.shares[classes[0]] == pytest.approx(np.pi * 0.04, abs=2e-5)


@pytest.mark.parametrize(
    "classifier",
    [SVC(), KNeighborsClassifier(15), RandomForestClassifier(15, random_state=0)],
    ids=type,
)
def test_a_tenth_of_a_grids_points_give_its_accuracy(classifier, drawn, geometry):
    _, X, y = drawn
    predict, asked = classifier.fit(X, y).predict, []
    classifier.predict = lambda points: asked.append(len(points)) or predict(points)
    edge = bc.boundary(classifier, WINDOW, tolerance=1e-3)
    assert sum(asked) < 100_000
    assert geometry.strays(edge, predict) == 0
    points = np.random.default_rng(0).uniform(-5, 5, (20_000, 2))
    on_grid = np.round((points + 5) * 99.9) / 99.9 - 5
    assert (
        geometry.misplaced(edge, predict, points) <= (predict(on_grid) != predict(points)).sum() + 1
    )


@pytest.mark.parametrize(
    "classifier", [DecisionTreeClassifier(random_state=0), KNeighborsClassifier(1)], ids=type
)
def test_steps_and_corners_among_three_classes(classifier, geometry):
    X, y = bc.esl_mixture(classes=3).sample(25, rng=0)
    edge = bc.boundary(classifier.fit(X, y), WINDOW)
    assert geometry.strays(edge, classifier.predict, most=5000) == 0
    assert geometry.misplaced(edge, classifier.predict, X) == 0


def test_a_smooth_score_needs_few_points_at_the_default_tolerance():
    asked = []
    bc.boundary(lambda X: asked.append(len(X)) or radius(X) - 4, WINDOW)
    assert sum(asked) < 60_000


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: FixedThresholdClassifier(model, threshold=0.8),
        lambda model: TunedThresholdClassifierCV(model, scoring="balanced_accuracy", cv=2),
    ],
)
def test_a_tuned_threshold_on_a_pipeline_fitted_to_a_frame(wrap, drawn, recwarn):
    _, X, y = drawn
    frame = pd.DataFrame(X * [1e4, 1e-3], columns=["income", "rate"])
    tuned = wrap(make_pipeline(StandardScaler(), LogisticRegression())).fit(frame[30:], y[30:])
    edge = bc.boundary(tuned)
    on_curve = tuned.predict_proba(pd.DataFrame(edge.curves[0].points, columns=frame.columns))
    assert on_curve[:, 1] == pytest.approx(getattr(tuned, "best_threshold_", 0.8), abs=1e-4)
    assert (edge.features, edge.classes) == (("income", "rate"), ("blue", "orange"))
    assert not recwarn.list


def test_the_search_starts_from_training_points():
    centre = np.array([1.2345, -0.5432])
    X = centre + 1e-3 * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    fitted = make_pipeline(StandardScaler(), KNeighborsClassifier(1)).fit(X, list("baaaa"))
    assert bc.boundary(fitted.predict, WINDOW).curves == ()
    for edge in bc.boundary(fitted, WINDOW), bc.boundary(fitted.predict, WINDOW, points=X):
        (island,) = edge.curves
        assert np.abs(island.points - centre).max(axis=1) == pytest.approx(5e-4, abs=1e-4)


def test_a_trees_thinnest_leaf_is_found():
    X = np.array([[0.3, 0], [0.3005, 0], [0.301, 0]])
    tree = DecisionTreeClassifier().fit(X, list("aba"))
    assert bc.boundary(tree, WINDOW).shares["b"] == pytest.approx(5e-5, rel=1e-3)
    edge = bc.boundary(as_stranger(tree), WINDOW)
    assert edge.shares["b"] == pytest.approx(5e-5, abs=5e-6)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_stripe_between_grid_lines_is_found(axis):
    edge = bc.boundary(lambda X: np.abs(X[:, axis] - 0.1234) < 1e-3, WINDOW)
    assert edge.shares[True] == pytest.approx(2e-4, abs=1e-5)


@pytest.mark.parametrize("slope", [0, 0.37])
def test_a_long_sliver_is_followed_in_few_calls(slope):
    calls = []

    def lollipop(X):
        calls.append(len(X))
        stick = (np.abs(X[:, 1] - slope * X[:, 0] - 0.0123) < 4e-4) & (X[:, 0] > 0) & (X[:, 0] < 4)
        return stick | (radius(X) < 0.5)

    (curve,) = bc.boundary(lollipop, WINDOW).curves
    assert curve.points[:, 0].max() == pytest.approx(4, abs=1e-4)
    assert len(calls) < 1000


def test_three_classes_meet_in_one_point():
    edge = bc.boundary(lambda X: (X - [0.3, 0.7]) @ [[1, -0.5, -0.5], [0, 0.9, -0.8]], WINDOW)
    (junction,) = set.intersection(*({*map(tuple, c.points[[0, -1]])} for c in edge.curves))
    assert [curve.classes for curve in sorted(edge.curves, key=lambda c: c.classes)] == [
        (0, 1),
        (0, 2),
        (1, 2),
    ]
    assert junction == pytest.approx((0.3, 0.7), abs=1e-4)


def test_a_function_is_asked_only_inside_the_window_and_may_change_its_argument():
    def root(X):
        np.sqrt(X, out=X)
        return X[:, 0] - X[:, 1] ** 2

    (curve,) = bc.boundary(root, ((0, 1), (0, 1))).curves
    assert curve.points[:, 0] == pytest.approx(curve.points[:, 1] ** 2, abs=1e-5)


def test_a_slice_of_a_function():
    (curve,) = bc.boundary(lambda X: X[:, 0] - X[:, 1], WINDOW, at={1: 1.5}).curves
    assert curve.points[:, 0] == pytest.approx(1.5, abs=1e-4)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (SVC(), {}, "not fitted"),
        (LinearRegression(), {}, "not fitted"),
        (SVC().fit([[0, 0], [1, 1]], [0, 1]), {"level": 0.3}, "predict_proba"),
        (LogisticRegression().fit([[0, 0], [1, 1]], [0, 1]), {"window": None}, "Give window"),
        ("model.json", {}, "not a str"),
        (lambda X: 1.0, {}, "each row"),
        (lambda X: np.where(X[:, 0] > 4, np.nan, X[:, 1]), {}, "NaN at"),
        (lambda X: X[:, 0] > 0, {"level": 0.3}, "returns numbers"),
        (lambda X: X[:, 0], {"costs": [[0, 1], [2, 0]]}, "column of probabilities"),
        (lambda X: X, {"level": 0.3}, "need probabilities"),
        (lambda X: (100 * X[:, 0]).astype(int), {}, "give the level"),
    ],
)
def test_what_cannot_be_traced_is_refused(source, options, cause):
    with pytest.raises(bc.InputError, match=cause):
        bc.boundary(source, **{"window": WINDOW} | options)


def as_stranger(classifier):
    """The same classifier in a subclass, whose structure cannot be relied on."""
    stranger = copy(classifier)
    stranger.__class__ = type("Stranger", (type(classifier),), {})
    return stranger


def test_neighbours_save_points_and_move_nothing(drawn):
    _, X, y = drawn
    classifier = KNeighborsClassifier(15).fit(X, y)
    ask, asked = classifier.kneighbors, []
    classifier.kneighbors = lambda X, **options: asked.append(len(X)) or ask(X, **options)
    fast, count = bc.boundary(classifier, WINDOW), sum(asked)
    assert fast.to_dict() == bc.boundary(as_stranger(classifier), WINDOW).to_dict()
    assert 2 * count < sum(asked) - count


@pytest.mark.parametrize(
    "classifier",
    [
        KNeighborsClassifier(3),
        KNeighborsClassifier(3, weights="distance"),
        make_pipeline(StandardScaler(), KNeighborsClassifier(3)),
    ],
)
def test_structure_holds_in_a_slice_of_a_frame(classifier):
    random = np.random.default_rng(1)
    classifier.fit(pd.DataFrame(random.normal(size=(24, 3)), columns=list("uvw")), [0, 1, 2] * 8)
    fast, slow = (
        bc.boundary(source, WINDOW, at={"v": 0.2}, tolerance=1e-4)
        for source in (classifier, as_stranger(classifier))
    )
    assert fast.curves
    assert fast.to_dict() == slow.to_dict()


def test_a_narrow_class_zero_is_not_taken_for_the_zero_of_a_sign():
    edge = bc.boundary(lambda X: np.sign(X[:, 0]) * (np.abs(X[:, 0]) > 0.05), WINDOW)
    assert edge.shares == pytest.approx({-1: 0.495, 0: 0.01, 1: 0.495}, abs=2e-5)
    # Some of the first points lie on the diagonal itself.
    assert bc.boundary(lambda X: np.sign(X[:, 0] - X[:, 1]), WINDOW).classes == (0, 1)


def test_a_tree_that_splits_off_missing_values_has_a_finite_window():
    X = [[np.nan, 0], [np.nan, 1], [np.nan, 0], [0, 0], [1, 0], [2, 0], [1, 1], [1, -1]]
    tree = DecisionTreeClassifier(random_state=0).fit(X, list("cccabaaa"))
    assert np.isinf(tree.tree_.threshold).any()
    edge = bc.boundary(tree, tolerance=1e-3)
    assert np.abs(edge.window).max() < 3
    assert edge.shares["b"] > 0


def test_a_forests_islands_are_found_in_a_wide_window(drawn, geometry):
    _, X, y = drawn
    forest = RandomForestClassifier(10, random_state=0).fit(X, y)
    points = np.repeat(X, 100, axis=0) + np.random.default_rng(0).normal(0, 0.3, (100 * len(X), 2))
    assert (
        geometry.misplaced(bc.boundary(forest, 4 * np.array(WINDOW)), forest.predict, points) == 0
    )
