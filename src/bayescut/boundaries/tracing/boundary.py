"""`boundary`: from a classifier and a window to curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayescut.boundaries.models.arrays import (
    as_points,
    default_names,
    label_order,
    numbers,
    split_points,
)
from bayescut.boundaries.tracing.arcs import Arc, area, outlines, steps
from bayescut.boundaries.tracing.classifiers import Classifier, as_classifier
from bayescut.boundaries.tracing.curves import Boundary, Curve
from bayescut.boundaries.tracing.plane import Plane, trace
from bayescut.boundaries.tracing.probed import Effort
from bayescut.boundaries.tracing.quadtree import OUTSIDE, TooIntricateError
from bayescut.core.errors import Argument, InputError, between, listing
from bayescut.core.types import Bools, Floats, Ints, Label

_MARGIN = 0.05  # of the data's range, on each side
_FINEST = 1e-9
_MOST_STRAYS = 5_000  # rows: a plot of more shows no single one, and asking about each takes time
_WIDEST = 1e14  # times a mixture's own size, past which rounding makes all its centres one
_UNPROVED = "Its classes are too nearly equal, or its regions too thin, for bounds to prove more."


def boundary(
    source: Any,
    window: ArrayLike | None = None,
    *,
    tolerance: float = 1e-5,
    points: Any = None,
    costs: Any = None,
    level: float | None = None,
    positive: Label | None = None,
    at: Mapping[Any, float] | None = None,
) -> Boundary:
    """Trace the curves on which a classifier's call changes.

    Under a mixture, the curve between classes a and b is where log(prior_a f_a(x)) =
    log(prior_b f_b(x)), and bounds on the densities prove that no island is missed. Anything else
    is searched from some 22,000 evenly spread points and from its training points. Both
    split only the squares near the boundary.

    Parameters
    ----------
    source
        A model, a fitted scikit-learn classifier or pipeline, or a function of an (n, 2) array.
        A function returns labels, booleans, a signed score, one probability, or a column a class.
    window
        `((left, right), (bottom, top))`. By default, around the model and the `points`.
    tolerance
        How far any part of a polyline may be from the boundary, as a share of the window's side.
    points
        Training points, as `X` or `(X, y)`. The search starts from them too, and with labels the
        plot shows them.
    costs
        Trace the calls of least expected cost. A matrix with a row for each true class and a
        column for each call, or `{(true, called): cost}`.
    level, positive
        Trace P(positive | x) = level. Of two classes, the second is positive by default. For a
        function that returns one number a row, `level` is the value to trace. A regression's
        predictions need it: 0.5 for a response of 0 and 1.
    at
        With more than two features, the slice: a value for each of the others, by name or by
        position from 0.

    Examples
    --------
    >>> edge = boundary(lambda X: (X**2).sum(axis=1) - 1, window=((-2, 2), (-2, 2)))
    >>> [curve.closed for curve in edge.curves]
    [True]
    >>> bool(abs(np.hypot(*edge.curves[0].points.T) - 1).max() < 4e-5)
    True
    """
    if (tolerance := between("tolerance", tolerance, 0, 1)) < _FINEST:
        raise InputError(
            Argument("tolerance"), f" must be at least {_FINEST:g}, not {tolerance:g}."
        )
    classifier = as_classifier(source, costs, level, positive)
    at = {} if at is None else at
    if not isinstance(at, Mapping):
        raise InputError(Argument("at"), " must map features to values, such as {'x3': 0.5}.")
    features = classifier.features or default_names(2 + len(at))
    order, held = _slice(features, at)
    X, y = split_points(points)
    given = None if X is None else as_points(X, features)
    frame = _default_window(classifier, given, order[-2:]) if window is None else _window(window)
    _check_width(frame, classifier, order[-2:])
    plane = Plane(frame[:, 0], np.diag(frame[:, 1] - frame[:, 0]), order, held)
    seeds, notes = plane.seeds(given), []
    try:
        traced = trace(classifier, plane, tolerance, seeds, Effort())
    except TooIntricateError:
        if classifier.mixture is None:
            raise
        notes.append(_UNPROVED)
        traced = trace(replace(classifier, mixture=None), plane, tolerance, seeds, Effort())
    if classifier.answers and given is not None and y is not None:
        inside = (frame[:, 0] <= given[:, order[-2:]]) & (given[:, order[-2:]] <= frame[:, 1])
        classifier.answers.check_zero(given[inside.all(axis=1)], y[inside.all(axis=1)])
    arcs, names = traced.arcs, list(classifier.classes)
    classes = label_order(names) if classifier.answers and classifier.answers.are_labels else names
    rings = sorted(outlines(arcs).items(), key=lambda item: classes.index(names[item[0]]))

    def placed(spots: Any) -> Floats:
        return np.clip(plane.coordinates(spots), frame[:, 0], frame[:, 1])

    (left, right), (bottom, top) = frame.tolist()
    return Boundary(
        curves=tuple(
            Curve(placed(arc.spots), (names[arc.left], names[arc.right]), arc.closed)
            for arc in _in_order(arcs, [classes.index(name) for name in names])
        ),
        regions={names[code]: tuple(map(placed, own)) for code, own in rings},
        shares=dict.fromkeys(classes, 0.0) | {names[c]: sum(map(area, own)) for c, own in rings},
        classes=tuple(classes),
        features=(features[order[-2]], features[order[-1]]),
        columns=(int(order[-2]), int(order[-1])),
        at={features[index]: value for index, value in zip(order, held.tolist(), strict=False)},
        window=((left, right), (bottom, top)),
        tolerance=traced.tolerance,
        complete=traced.complete,
        notes=(*classifier.notes, *notes),
        points=None if given is None or y is None else (given[:, order[-2:]], y),
        strays=None if given is None or y is None else _strays(classifier, plane, given),
        sources=classifier.sources,
        mixture=source if classifier.mixture is source and costs is level is None else None,
    )


def _strays(classifier: Classifier, plane: Plane, given: Floats) -> Bools | None:
    """Which rows get another call once they are moved into the slice."""
    if not (len(plane.held) and 0 < len(given) <= _MOST_STRAYS):
        return None
    moved = given.copy()
    moved[:, plane.order[:-2]] = plane.held
    strays: Bools = classifier.decide(given) != classifier.decide(moved)
    return strays


def _in_order(arcs: Sequence[Arc], ranks: Sequence[int]) -> list[Arc]:
    """The arcs inside the window, the longest first, with the earlier class on the left."""
    inner = [
        arc if ranks[arc.left] < ranks[arc.right] else Arc(arc.spots[::-1], arc.right, arc.left)
        for arc in arcs
        if arc.right != OUTSIDE
    ]
    return sorted(inner, key=lambda arc: -steps(arc.spots).sum())


def _slice(features: Sequence[str], at: Mapping[Any, float]) -> tuple[Ints, Floats]:
    """The features' positions, the held ones first, and the values of those."""
    if len(features) < 2:
        raise InputError("A boundary needs two features. On one, use cutpoint.")
    positions = {key: index for index, name in enumerate(features) for key in (index, name)}
    if unknown := [key for key in at if key not in positions]:
        fault = f" names {listing(unknown)}, but the features are {listing(features)}."
        raise InputError(Argument("at"), fault)
    held = [positions[key] for key in at]
    free = [index for index in range(len(features)) if index not in held]
    if len(free) != 2 or len(set(held)) < len(held):
        raise InputError(
            f"Of the features {listing(features)}, just two must be free to draw, not {len(free)}. "
            "State the slice with ",
            Argument("at", {"feature": "value"}),
            ", once for each of the others.",
        )
    values = numbers(Argument("at"), list(at.values()))
    if values.ndim != 1:
        raise InputError(Argument("at"), " needs one number for each feature that it holds.")
    return np.array(held + free), values


def _window(window: ArrayLike) -> Floats:
    frame = numbers(Argument("window"), window)
    if frame.shape != (2, 2) or not all(0 < high - low < np.inf for low, high in frame.tolist()):
        shape = "((left, right), (bottom, top)), each from low to high"
        raise InputError(Argument("window"), f" must be {shape}, not {window!r}.")
    return frame


def _check_width(frame: Floats, classifier: Classifier, free: Ints) -> None:
    if classifier.mixture is None:
        return
    if (np.diff(frame) / _WIDEST > np.diff(classifier.mixture.extent()[free])).any():
        raise InputError(
            f"The window is over {_WIDEST:g} times as wide as the model, which rounding would "
            "shrink to a point. Give a smaller window."
        )


def _default_window(classifier: Classifier, given: Floats | None, free: Ints) -> Floats:
    if classifier.extent is not None:
        clues = [given, classifier.extent.T]
    else:
        clues = [classifier.landmarks if given is None else given]
    known = np.vstack([[np.nan] * 2, *(rows[:, free] for rows in clues if rows is not None)])
    low, high = np.fmin.reduce(known), np.fmax.reduce(known)
    if not (low < high).all():
        raise InputError(
            "Nothing shows where this classifier's data lie. Give window=((left, right), "
            "(bottom, top)), or its training points as points=X."
        )
    return np.column_stack([low - _MARGIN * (high - low), high + _MARGIN * (high - low)])
