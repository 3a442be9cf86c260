"""Fitting a classifier to labelled points."""

from typing import Any
from warnings import warn

import numpy as np

from bayescut.boundaries.models.auto import auto
from bayescut.boundaries.models.densities import kde, mixture
from bayescut.boundaries.models.discriminants import lda, linear, naive_bayes, qda
from bayescut.boundaries.models.fitted import Fitted
from bayescut.boundaries.models.neighbours import Knn
from bayescut.boundaries.models.training import FittingMethod, MethodFit, Training
from bayescut.core.errors import Argument, InputError, choose, listing
from bayescut.io.inputs import load_points
from bayescut.io.records import Points

METHODS: dict[str, FittingMethod] = {
    "auto": auto,
    "kde": kde,
    "mixture": mixture,
    "qda": qda,
    "lda": lda,
    "naive-bayes": naive_bayes,
    "knn": Knn(),
    "linear": linear,
}


def fit(X: Any, y: Any, *, data: Any = None, method: str | Knn = "auto") -> Fitted:
    """Fit a classifier, which predicts the class c with the greatest estimate of P(c | x).

    The result depends neither on the features' units nor on the order of the rows, and the same
    input always gives the same model. The priors are the classes' proportions of the rows.

    Parameters
    ----------
    X
        The features: an (n, features) array or a data frame, or column names with `data`.
    y
        The labels, or a column's name with `data`.
    data
        A pandas, polars or pyarrow table, or a file's path.
    method
        "auto" averages Bayesian Gaussian mixtures and Gaussian processes, weighted by how well they
        predict left-out rows. The others are "kde" (kernel densities), "mixture" (Gaussian
        mixtures), "qda" and "lda" (quadratic and linear discriminant analysis), "naive-bayes",
        "linear" (least squares), and "knn" or `Knn(k)` (nearest neighbours).

    Returns
    -------
    Fitted
        The classifier, with `predict`, `predict_proba`, `plot` and `save`.

    Warns
    -----
    UserWarning
        Where a singular covariance was regularised. The model's `notes` say so too.

    See Also
    --------
    fit_boundary : the same fit with its boundary, cross-validated error and band.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, chapters 2, 4, 6.

    Examples
    --------
    Fit 30 simulated points from each of two classes, and classify their centres.

    >>> import bayescut as bc
    >>> X, y = bc.Mixture([[2, 0], [0, 2]], 0.5, ["blue", "orange"]).sample(30, rng=0)
    >>> bc.fit(X, y).predict([[2, 0], [0, 2]]).tolist()
    ['blue', 'orange']
    """
    points = load_points(X, y, data=data)
    model, answer = fit_points(points, prepare(points, method), method)
    for text in answer.warnings:
        warn(text, stacklevel=2)
    return model


def resolve(method: str | Knn) -> tuple[str, FittingMethod]:
    """A method's name and its function."""
    if isinstance(method, Knn):
        return "knn", method
    return method, choose("method", method, METHODS)


def prepare(points: Points, method: str | Knn) -> Training:
    """Check that the method can be fitted to these points, and put them in order."""
    resolve(method)
    if isinstance(method, Knn) and (method.k or 0) > (rows := len(points.codes)):
        raise InputError(Argument("k"), f" is {method.k:,}, but there are {rows:,} rows. Lower it.")
    training = Training.of(points)
    if not training.varies.any():
        raise InputError(
            f"Every row has the same value of {listing(points.features)}, so nothing tells the "
            "classes apart. Give a feature that varies."
        )
    _check_sizes(training)
    return training


def _check_sizes(training: Training) -> None:
    """Refuse features whose squares would leave the range of floating point."""
    sizes = np.abs(training.values).max(axis=0)
    if not (is_wrong := sizes > 1e140).any():
        deviations = training.deviations
        is_wrong = (deviations > 0) & (deviations < np.maximum(1e-140, sizes * 1e-60))
    if is_wrong.any():
        name, size = training.features[is_wrong.argmax()], sizes[is_wrong.argmax()]
        raise InputError(
            f"The values of {name!r}, up to {size:g}, are too large, too small or too far "
            "apart to be squared. Change its unit, or take its logarithm."
        )


def fit_points(points: Points, training: Training, method: str | Knn) -> tuple[Fitted, MethodFit]:
    """The model of prepared points, and the method's own answer."""
    name, function = resolve(method)
    answer = function(training)
    constant = [f for f, varies in zip(points.features, training.varies, strict=True) if not varies]
    notes = [f"Constant, and so of no use: {listing(constant)}."] if constant else []
    model = Fitted(
        method=name,
        settings=answer.settings,
        classes=points.classes,
        features=points.features,
        outcome=points.outcome,
        counts=tuple(training.counts.tolist()),
        ranges=training.ranges(),
        medians=training.centre,
        rows=points.rows,
        notes=(*points.notes, *notes, *answer.warnings),
        scorer=answer.scorer,
        sources=(points.source,) if points.source else (),
    )
    return model, answer
