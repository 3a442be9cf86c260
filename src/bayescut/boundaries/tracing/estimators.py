"""Reading a fitted scikit-learn estimator's kind, classes, training points and trees."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from bayescut.boundaries.models.arrays import default_names
from bayescut.boundaries.tracing.trees import Trees, of_boosting, of_forest
from bayescut.core.errors import InputError
from bayescut.core.types import Floats, Ints, Label

# Where classifiers keep training points, or failing those their classes' centres.
_CENTRES = ("means_", "theta_", "centroids_", "cluster_centers_")
_POINTS = ("_fit_X", "X_train_", "X_fit_", "X_", "support_vectors_", *_CENTRES)
_WRAPPED = ("best_estimator_", "estimator_", "base_estimator_")
_MOST_TREES = 32
_AFFINE = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
_KINDS = {name: name for name in ("classifier", "regressor", "clusterer")}
_KINDS |= {"outlierdetector": "outlier detector", "densityestimator": "clusterer"}


def kind_of(estimator: Any) -> str | None:
    """ "classifier", "regressor", "clusterer" or "outlier detector"; None for a stranger."""
    if getattr(estimator, "classes_", None) is not None:
        return "classifier"
    try:
        stated = estimator.__sklearn_tags__().estimator_type
    except AttributeError:
        stated = getattr(estimator, "_estimator_type", None)
    return _KINDS.get(str(stated).lower().replace("_", ""))


def check_fitted(estimator: Any, kind: str) -> None:
    """Refuse an estimator that cannot answer for new points."""
    name = type(estimator).__name__
    if not hasattr(estimator, "predict"):
        fix = "Fit a classifier, such as KNeighborsClassifier(1), to the labels that it gave."
        fix = "Fit it with novelty=True." if hasattr(estimator, "novelty") else fix
        raise InputError(f"This {name} has no predict, so it calls no new point. {fix}")
    last = _last_step(estimator)
    learnt = [key for key in vars(last) if key.endswith("_") and not key.startswith("__")]
    if getattr(estimator, "classes_", None) is None and (
        kind == "classifier" or not (learnt or features_of(estimator))
    ):
        raise InputError(f"This {name} is not fitted. Call fit first.")


def _last_step(estimator: Any) -> Any:
    return estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator


def classes_of(estimator: Any, kind: str) -> list[Label]:
    """The labels that `predict` gives. Those of clusters are found as it is asked."""
    if kind != "classifier":
        return [-1, 1] if kind == "outlier detector" else []
    if any(np.ndim(label) for label in estimator.classes_):
        raise InputError("This classifier has several outputs. Pass a function that gives one.")
    return list(np.asarray(estimator.classes_).tolist())


def features_of(estimator: Any) -> tuple[str, ...] | None:
    """The names of the features, where it knows how many there are."""
    count = getattr(estimator, "n_features_in_", None)
    names = getattr(estimator, "feature_names_in_", default_names(count) if count else None)
    return None if names is None else tuple(map(str, names))


def asking(estimator: Any, method: str) -> Callable[[Floats], Any] | None:
    """A method as a function of an array, if there is one. What was fitted on a frame gets one."""
    if not hasattr(estimator, method):
        return None
    ask: Callable[[Any], Any] = getattr(estimator, method)
    # K-means takes points only in the precision that it was fitted in.
    dtype = getattr(getattr(_last_step(estimator), "cluster_centers_", None), "dtype", np.float64)
    if not hasattr(estimator, "feature_names_in_"):
        return lambda points: ask(points.astype(dtype, copy=False))
    import narwhals as nw

    names, backend = (
        list(estimator.feature_names_in_),
        "pandas" if find_spec("pandas") else "polars",
    )
    as_frame: Any = partial(nw.from_numpy, schema=names, backend=backend)  # type: ignore[arg-type]
    return lambda points: ask(as_frame(points.astype(dtype, copy=False)).to_native())


def trees_of(estimator: Any) -> Trees | None:
    """The trees of a tree, a forest or gradient boosting, behind any scalers."""
    # Another scikit-learn may store them otherwise. They are then traced through `predict` alone.
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        return _read_trees(estimator)
    return None


def _read_trees(estimator: Any) -> Trees | None:
    last, scale = _behind_scalers(estimator)
    if _is_a(last, "DecisionTreeClassifier", "ExtraTreeClassifier"):
        return of_forest([last], scale)
    if _is_a(last, "RandomForestClassifier", "ExtraTreesClassifier"):
        return of_forest(last.estimators_, scale)
    # A model to start from, or a categorical feature, is not a split at a threshold.
    if (_is_a(last, "GradientBoostingClassifier") and last.init in (None, "zero")) or (
        _is_a(last, "HistGradientBoostingClassifier") and last.is_categorical_ is None
    ):
        score: Any = asking(estimator, "decision_function")
        return of_boosting(last, scale, score)
    return None


def neighbour_sets(estimator: Any) -> Callable[[Floats], Ints] | None:
    """Each point's nearest neighbours, where the points that share them form one convex region."""
    last, scale = _behind_scalers(estimator)
    if not (
        _is_a(last, "KNeighborsClassifier")
        and (last.weights, last.effective_metric_) == ("uniform", "euclidean")
    ):
        return None
    search: Any = asking(last, "kneighbors")
    return lambda points: np.sort(search(scale(points))[1], axis=1)


def _behind_scalers(estimator: Any) -> tuple[Any, Callable[[Floats], Floats]]:
    """A pipeline's last step and its input, if the others only shift and stretch each feature."""
    if not _is_a(estimator, "Pipeline"):
        return estimator, np.asarray
    *scalers, last = [step for _, step in estimator.steps]
    if not all(_is_a(step, *_AFFINE) and not getattr(step, "clip", False) for step in scalers):
        return estimator, np.asarray
    transform: Any = asking(estimator[:-1], "transform") if scalers else np.asarray
    return last, lambda points: np.asarray(transform(points))


def _is_a(estimator: Any, *names: str) -> bool:
    """Whether this is one of scikit-learn's own classes: a subclass may decide otherwise."""
    return type(estimator).__module__.startswith("sklearn.") and type(estimator).__name__ in names


def training_points(estimator: Any) -> Floats | None:
    """Points that stand for what a classifier was trained on, in the units of its input."""
    if hasattr(estimator, "steps"):
        return _through_pipeline(estimator)
    for name in _POINTS:
        points: Any = getattr(estimator, name, None)
        if np.ndim(points) == 2 and not hasattr(points, "toarray") and np.size(points):
            return _with_spread(estimator, np.asarray(points, dtype=np.float64))
    if hasattr(estimator, "tree_"):
        return _leaf_centres(estimator.tree_)
    members = np.ravel(np.array(getattr(estimator, "estimators_", []), dtype=object))
    if len(members) and all(hasattr(member, "tree_") for member in members):
        if hasattr(estimator, "estimators_features_"):  # each tree has its own order of features
            return None
        return np.concatenate([_leaf_centres(tree.tree_) for tree in members[:_MOST_TREES]])
    inner = (
        training_points(getattr(estimator, name)) for name in _WRAPPED if hasattr(estimator, name)
    )
    return next((points for points in inner if points is not None), None)


def _with_spread(estimator: Any, points: Floats) -> Floats:
    """Centres alone would give too small a window: add points that reach past them."""
    if not any(hasattr(estimator, name) for name in _CENTRES):
        return points
    spread = 3 * np.sqrt(estimator.var_) if hasattr(estimator, "var_") else np.ptp(points, axis=0)
    return np.concatenate([points, points - spread, points + spread])


def _through_pipeline(pipeline: Any) -> Floats | None:
    steps = [step for _, step in pipeline.steps if step not in (None, "passthrough")]
    points = training_points(steps[-1])
    if points is None:
        return _scaled_range(steps[0])
    for step in reversed(steps[:-1]):
        if points is None or not hasattr(step, "inverse_transform") or np.isnan(points).any():
            return None
        # With no inverse function, a FunctionTransformer hands its input back unchanged.
        if getattr(step, "func", None) and not getattr(step, "inverse_func", True):
            return None
        try:
            points = np.asarray(step.inverse_transform(points), dtype=np.float64)
        except (ValueError, TypeError):
            return None
    return points


def _scaled_range(scaler: Any) -> Floats | None:
    """Two corners of the data, if a pipeline's first step is a scaler that knows them."""
    if hasattr(scaler, "data_min_"):
        return np.array([scaler.data_min_, scaler.data_max_])
    mean, sd = getattr(scaler, "mean_", None), getattr(scaler, "scale_", None)
    return None if mean is None or sd is None else np.array([mean - 3 * sd, mean + 3 * sd])


def _leaf_centres(tree: Any) -> Floats:
    """The centre of each leaf's box. A feature that is never split is NaN."""
    low, high = np.full((2, tree.node_count, tree.n_features), np.nan)
    features, cuts = tree.feature, tree.threshold
    left, right = tree.children_left, tree.children_right
    is_cut = (left >= 0) & np.isfinite(cuts)  # a split of missing values from the rest is at inf
    for feature in np.unique(features[is_cut]):
        own = cuts[(features == feature) & is_cut]
        margin = np.ptp(own) / 4
        low[0, feature], high[0, feature] = own.min() - margin, own.max() + margin
    nodes = np.array([0])
    while len(nodes := nodes[left[nodes] >= 0]):
        for children in (left[nodes], right[nodes]):
            low[children], high[children] = low[nodes], high[nodes]
        cut = nodes[is_cut[nodes]]
        high[left[cut], features[cut]] = low[right[cut], features[cut]] = cuts[cut]
        nodes = np.concatenate([left[nodes], right[nodes]])
    return np.asarray((low + high)[left < 0] / 2)
