"""Trees are traced exactly: each boundary is set beside a prediction in every box."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import bayescut as bc
from bayescut.boundaries.tracing import trees as reading

WINDOW = ((-3, 4), (-2, 3))
ENSEMBLES = [
    DecisionTreeClassifier(random_state=0),
    RandomForestClassifier(6, random_state=0),  # an even number, so that votes tie
    ExtraTreesClassifier(4, min_samples_leaf=3, class_weight="balanced", random_state=0),
    GradientBoostingClassifier(n_estimators=6, learning_rate=0.5, random_state=0),
    HistGradientBoostingClassifier(max_iter=6, learning_rate=0.5, min_samples_leaf=3),
]


def rows(classes=2):
    X, y = bc.esl_mixture(classes=classes).sample(30, rng=0)
    return X[12:], y[12:]  # unequal classes give boosting a starting score


def thresholds(model, feature):
    if hasattr(model, "_predictors"):
        nodes = np.concatenate([tree.nodes for stage in model._predictors for tree in stage])
        return nodes["num_threshold"][(nodes["feature_idx"] == feature) & (nodes["is_leaf"] == 0)]
    trees = [member.tree_ for member in np.ravel(getattr(model, "estimators_", [model]))]
    return np.concatenate([tree.threshold[tree.feature == feature] for tree in trees])


def check_every_box(edge, model, predict, geometry):
    """Each box between the thresholds lies in its class's region, and the areas add up."""
    ends = [
        np.unique(np.r_[span, thresholds(model, feature).clip(*span)])
        for feature, span in zip(edge.columns, edge.window, strict=True)
    ]
    centres = np.stack(np.meshgrid(*((own[1:] + own[:-1]) / 2 for own in ends)), -1).reshape(-1, 2)
    areas = np.outer(*(np.diff(own) / np.ptp(own) for own in ends[::-1])).ravel()
    labels = predict(edge.rows_at(centres))
    assert len(set(labels)) > 1
    assert edge.complete
    assert edge.shares == pytest.approx({c: areas[labels == c].sum() for c in edge.classes})
    wide = centres[areas > 1e-7]  # between two roundings of one threshold there is no box
    assert geometry.misplaced(edge, lambda places: predict(edge.rows_at(places)), wide) == 0


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("model", ENSEMBLES, ids=type)
def test_the_regions_are_exact(model, classes, geometry):
    edge = bc.boundary(model.fit(*rows(classes)), WINDOW)
    check_every_box(edge, model, model.predict, geometry)
    for curve in edge.curves:
        along = np.diff(curve.points, axis=0)
        left = along @ [[0, 1], [-1, 0]] / np.hypot(*along.T)[:, None]
        middle = curve.points[:-1] + along * 0.37
        sides = model.predict(np.vstack([middle + 1e-6 * left, middle - 1e-6 * left]))
        assert sides.tolist() == np.repeat(curve.classes, len(along)).tolist()


@pytest.mark.parametrize("model", ENSEMBLES[1:4], ids=type)
def test_costs_and_levels_move_the_boundary(model, geometry):
    model.fit(*rows(3))
    costs = np.array([[0, 1, 4], [2, 0, 1], [1, 3, 0]])

    def cheapest(X):
        return model.classes_[(model.predict_proba(X) @ costs).argmin(axis=1)]

    def likely(X):
        return np.array(["not 2", 2], dtype=object)[1 * (model.predict_proba(X)[:, 1] > 0.31)]

    check_every_box(bc.boundary(model, WINDOW, costs=costs), model, cheapest, geometry)
    check_every_box(bc.boundary(model, WINDOW, level=0.31, positive=2), model, likely, geometry)


def test_levels_and_margins_of_a_boosted_score(geometry):
    model = ENSEMBLES[3].fit(*rows())
    edge = bc.boundary(model, WINDOW, level=-1, margins=True)

    def above(X):
        return model.classes_[1 * (model.decision_function(X) > -1)]

    check_every_box(edge, model, above, geometry)
    lower = [curve for curve in edge.margins if curve.classes[0] == "blue"]
    corners = [{tuple(p) for c in own for p in c.points} for own in (lower, edge.curves)]
    assert corners[1] <= corners[0]


@pytest.mark.parametrize("model", ENSEMBLES, ids=type)
def test_a_slice_held_at_a_threshold(model, geometry):
    random = np.random.default_rng(1)
    model.fit(random.normal(size=(60, 3)), random.integers(3, size=60))
    edge = bc.boundary(model, WINDOW, at={1: thresholds(model, 1)[0]})
    check_every_box(edge, model, model.predict, geometry)


def test_trees_behind_a_scaler_on_a_frame(geometry, recwarn):
    X, y = rows()
    frame = pd.DataFrame(X * [1e4, 1e-3] + [5e4, 0], columns=["income", "rate"])
    model = make_pipeline(StandardScaler(), GradientBoostingClassifier(n_estimators=5))
    edge = bc.boundary(model.fit(frame, y), points=frame)
    points = np.random.default_rng(0).uniform(*np.transpose(edge.window), (5000, 2))

    def predict(X):
        return model.predict(pd.DataFrame(X, columns=frame.columns))

    assert edge.complete
    assert geometry.misplaced(edge, predict, points) == 0
    assert not recwarn.list


def test_single_precision_moves_a_threshold_far_from_zero():
    """Floats of 32 bits are 128 apart here, so the class changes 64 above the threshold."""
    tree = DecisionTreeClassifier().fit([[2**30, 0], [2**30 + 512, 0]], ["early", "late"])
    (curve,) = bc.boundary(tree, ((2**30, 2**30 + 512), (0, 1))).curves
    assert curve.points[:, 0].tolist() == [2**30 + 320] * 2
    assert tree.predict([[2**30 + 319, 0], [2**30 + 321, 0]]).tolist() == ["early", "late"]


def test_a_chessboard_has_its_squares():
    X = np.mgrid[:4, :4].reshape(2, -1).T
    edge = bc.boundary(DecisionTreeClassifier().fit(X, X.sum(axis=1) % 2), ((-0.5, 3.5),) * 2)
    assert edge.shares == pytest.approx({0: 0.5, 1: 0.5})
    assert sum(np.abs(np.diff(c.points, axis=0)).sum() for c in edge.curves) == pytest.approx(24)


def test_a_coarse_tolerance_is_kept_but_is_not_exact(geometry):
    forest = ENSEMBLES[1].fit(*rows())
    edge = bc.boundary(forest, WINDOW, tolerance=0.1)
    assert not edge.complete
    assert geometry.strays(edge, forest.predict, most=100) == 0
    centres = (np.mgrid[:10, :10].reshape(2, -1).T + 0.5) / 10 * [7, 5] + [-3, -2]
    assert edge.shares["blue"] == pytest.approx((forest.predict(centres) == "blue").mean())
    assert bc.boundary(forest, WINDOW, tolerance=0.01).complete  # it has fewer cuts than that


def replaced_predict(X, y):
    forest = clone(ENSEMBLES[1]).fit(X, y)
    forest.predict = lambda X: forest.classes_[1 * (forest.predict_proba(X)[:, 1] > 0.2)]
    return forest


def reversed_scale(X, y):
    model = make_pipeline(StandardScaler(), clone(ENSEMBLES[1])).fit(X, y)
    model[0].scale_[0] *= -1
    return model


def forgotten_init(X, y):
    model = clone(ENSEMBLES[3]).set_params(init=LogisticRegression())
    return model.fit(X, y).set_params(init=None)


@pytest.mark.parametrize("make", [replaced_predict, reversed_scale, forgotten_init])
def test_trees_that_do_not_give_the_prediction_are_not_believed(make, geometry):
    model = make(*rows())
    edge = bc.boundary(model, WINDOW, tolerance=1e-3)
    points = np.random.default_rng(0).uniform(*np.transpose(WINDOW), (2000, 2))
    assert not edge.complete
    assert geometry.misplaced(edge, model.predict, points) < 10


@pytest.mark.parametrize("change", ["renamed", "negated"])
def test_boosting_that_is_stored_otherwise_is_probed(change, monkeypatch):
    model, read = ENSEMBLES[4].fit(*rows()), reading._read_binned
    exact = bc.boundary(model, WINDOW)
    stored = {
        "renamed": lambda nodes, column: read(nodes[["value", "is_leaf"]], column),
        "negated": lambda nodes, column: read(nodes, -column),
    }
    monkeypatch.setattr(reading, "_read_binned", stored[change])
    edge = bc.boundary(model, WINDOW, tolerance=1e-3)
    assert not edge.complete
    assert edge.shares == pytest.approx(exact.shares, abs=2e-3)


@pytest.mark.parametrize("model", [*ENSEMBLES[:3], ENSEMBLES[4]], ids=type)
def test_weights_and_missing_values(model, geometry):
    (X, y), random = rows(3), np.random.default_rng(0)
    X = np.where(random.random(X.shape) < 0.3, np.nan, X)
    model.fit(X, y, sample_weight=random.exponential(size=len(y)))
    check_every_box(bc.boundary(model, WINDOW), model, model.predict, geometry)


@pytest.mark.parametrize("options", [{"loss": "exponential"}, {"init": "zero"}])
def test_boosting_from_a_warm_start(options, geometry):
    model = clone(ENSEMBLES[3]).set_params(warm_start=True, **options).fit(*rows())
    model.set_params(n_estimators=9, learning_rate=0.2).fit(*rows())
    check_every_box(bc.boundary(model, WINDOW), model, model.predict, geometry)


def test_on_one_feature_no_cut_is_missed():
    """Between the points of a scan of so wide a window, a whole class lies hidden."""
    x, y = np.arange(60.0)[:, None] + 1000, np.arange(60) // 20 == 1
    model = HistGradientBoostingClassifier(max_iter=3, learning_rate=1).fit(x, y)
    assert bc.boundary(model, (-1e7, 1e7)).cuts == pytest.approx([1019.5, 1039.5])


def test_categories_are_not_read_as_thresholds():
    X = np.column_stack([np.arange(60) % 3, np.arange(60)])
    model = HistGradientBoostingClassifier(max_iter=2, categorical_features=[0])
    assert bc.boundary(model.fit(X, X[:, 1] > 29), ((0, 2), (0, 59)), tolerance=0.01).shares == (
        pytest.approx({False: 0.5, True: 0.5}, abs=0.01)
    )


@pytest.mark.parametrize("correlation", [0, 0.99])
def test_the_risk_of_trees_is_exact(correlation):
    """With one split, each class's error is a tail of that feature's normal distribution."""
    model = bc.Mixture([[0, 0], [0, 2]], [[1, correlation], [correlation, 1]], ["a", "b"])
    found = bc.risk(DecisionTreeClassifier().fit([[0, 0], [0, 1]], ["a", "b"]), model)
    cut = 0.5 + 2**-25  # where single precision puts it
    assert found.error < 1e-10
    assert found.value == pytest.approx((ndtr(-cut) + ndtr(cut - 2)) / 2, abs=found.error)
