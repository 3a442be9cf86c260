"""`boundary`: from a classifier and a window to curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayescut.boundaries.models.arrays import (
    as_points,
    default_names,
    numbers,
    split_points,
)
from bayescut.boundaries.tracing.arcs import Arc, area, outlines, steps
from bayescut.boundaries.tracing.classifiers import Classifier, as_classifier
from bayescut.boundaries.tracing.curves import Boundary, Curve
from bayescut.boundaries.tracing.line import LineBoundary, line_boundary
from bayescut.boundaries.tracing.matching import named_like, own_labels
from bayescut.boundaries.tracing.plane import Plane, Trace, trace
from bayescut.boundaries.tracing.probed import Effort
from bayescut.boundaries.tracing.quadtree import OUTSIDE, TooIntricateError
from bayescut.boundaries.tracing.views import View, choose_view
from bayescut.boundaries.tracing.window import check_width, checked_window, default_window
from bayescut.core.errors import Argument, InputError, between
from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.io.tables import is_table, open_table

_TOLERANCE, _FINEST = 1e-5, 1e-9
_MOST_STRAYS = 5_000  # rows: a plot of more shows no single one, and asking about each takes time
_UNPROVED = "Its classes are too nearly equal, or its regions too thin, for bounds to prove more."
_NOWHERE = "Nothing is called where no class has any density."


def boundary(
    source: Any,
    window: ArrayLike | Boundary | None = None,
    *,
    tolerance: float | None = None,
    points: Any = None,
    costs: Any = None,
    level: float | None = None,
    positive: Label | None = None,
    at: Mapping[Any, float] | None = None,
    margins: bool = False,
) -> Boundary | Any:
    """Find the decision boundary of a classifier: the curves on which its prediction changes.

    Under a Gaussian mixture, the curve between classes a and b is where prior_a f_a(x) =
    prior_b f_b(x), and bounds on the densities prove that no region is missed. The boundary of
    scikit-learn's tree, forest and boosting classifiers is read exactly from their thresholds.
    Any other is sought from about 22,000 evenly spread points and from the training points.

    Parameters
    ----------
    source
        The classifier. It may be a model of this package; a fitted scikit-learn classifier,
        regressor on 0 and 1, clusterer or outlier detector; or a function of an (n, features)
        array. A function returns labels, booleans, a signed score, one probability, or a column
        for each class.
    window
        The part of the plane to search, as `((left, right), (bottom, top))`, or on one feature as
        `(low, high)`. By default it surrounds the model and the `points`. Give another boundary to
        use its window and its plane.
    tolerance
        How far any part of a curve may be from the true boundary, as a proportion of the window's
        side. The default is 1e-5.
    points
        The training points, as `X` or `(X, y)`. The search starts from them too, and with labels
        the plot shows them. Those of a clusterer or an outlier detector need no labels.
    costs
        Trace the rule of least expected cost. Give a matrix with a row for each true class and a
        column for each predicted class, or `{(true, predicted): cost}`.
    level, positive
        Trace the curves where P(positive | x) = level. Of two classes, the second is positive by
        default. For a regressor, or a function that returns one number for each row, `level` is
        the value to trace. So it is for a decision function, if it is not between 0 and 1.
    at
        With more than two features, the values at which to hold the others, by name or by
        position from 0. What is left open is chosen to show the classes, and the notes say how.
    margins
        Also trace where a two-class decision function is -1 and 1, as an SVM's margins are.

    Returns
    -------
    Boundary or LineBoundary
        The `curves` and the `regions` of the classes, or on one feature the `cuts`. Either can be
        printed and plotted.

    Examples
    --------
    The function below is zero on the unit circle, so its boundary is one closed curve.

    >>> edge = boundary(lambda X: (X**2).sum(axis=1) - 1, window=((-2, 2), (-2, 2)))
    >>> [curve.closed for curve in edge.curves]
    [True]
    >>> bool(abs(np.hypot(*edge.curves[0].points.T) - 1).max() < 4e-5)
    True
    """
    classifier = as_classifier(source, costs, level, positive)
    at = {} if at is None else at
    if not isinstance(at, Mapping):
        raise InputError(Argument("at"), " must map features to values, such as {'x3': 0.5}.")
    X, y = split_points(points)
    features = classifier.features or default_names(_count_features(X, at, window))
    given = None if X is None else as_points(X, features)
    classifier = named_like(classifier, given, y, level)
    y = own_labels(classifier, given) if y is None else y
    is_own = classifier.truth is source and costs is level is None
    if len(features) == 1:
        if at or margins or tolerance is not None:
            raise InputError("On one feature, at, margins and tolerance have no effect.")
        return _on_line(classifier, features[0], window, given, y, is_own)
    tolerance = _TOLERANCE if tolerance is None else tolerance
    if (tolerance := between("tolerance", tolerance, 0, 1)) < _FINEST:
        raise InputError(
            Argument("tolerance"), f" must be at least {_FINEST:g}, not {tolerance:g}."
        )
    if margins and (classifier.margin is None or classifier.kind != "classifier"):
        raise InputError(Argument("margins"), " needs a decision_function between two classes.")
    if isinstance(window, Boundary):
        view, window, notes = _same_view(window, features, at), window.window, list[str]()
    else:
        view, notes = choose_view(classifier, features, at, given, keeps_axes=window is not None)
    edge = _in_view(classifier, features, view, window, tolerance, (given, y), margins)
    return replace(edge, notes=(*edge.notes, *notes), mixture=source if is_own else None)


def _count_features(X: Any, at: Mapping[Any, float], window: Any) -> int:
    """How many features a function takes."""
    if is_table(X):
        names = open_table(X).names
        numbered = takewhile(names.__contains__, default_names(len(names)))
        return len([*numbered]) or len(names)  # beside x1, x2, ... a column is no feature
    if np.ndim(X) == 2:
        return int(np.shape(X)[1])
    if isinstance(window, Boundary):
        return window.view.size
    is_pair = isinstance(window, Sequence | np.ndarray) and len(window) == 2
    is_span = is_pair and not any(map(np.ndim, window))
    return 1 if is_span else 2 + len(at)


def _same_view(other: Boundary, features: Sequence[str], at: Mapping[Any, float]) -> View:
    if at or other.view.size != len(features):
        raise InputError("Another boundary's view needs the same features, and no slice in at.")
    theirs, ours = [*other.at, *other.features], [features[j] for j in other.view.order]
    if other.projection:
        theirs, ours = list(other.projection.features), list(features)
    if set(theirs) == set(ours) and theirs != ours:
        raise InputError("Another boundary's view needs the features in the same order.")
    return other.view


def _on_line(
    classifier: Classifier, feature: str, window: Any, given: Floats | None, y: Any, is_own: bool
) -> LineBoundary:
    if window is None:
        span = default_window(classifier, given, np.arange(1))[0]
    elif (span := numbers(Argument("window"), window).ravel()).shape != (2,) or span[0] >= span[1]:
        raise InputError(Argument("window"), f" must be (low, high), not {window!r}.")
    found = line_boundary(classifier, feature, span, given, whole_line=window is None)
    if classifier.answers and given is not None and y is not None:
        classifier.answers.check_zero(given, y)
    labelled = None if given is None or y is None else (given, y)
    return replace(found, points=labelled, is_bayes=is_own)


def _in_view(
    whole: Classifier,
    features: Sequence[str],
    view: View,
    window: Any,
    tolerance: float,
    points: tuple[Floats | None, Any],
    margins: bool,
) -> Boundary:
    (given, y), (classifier, order, held) = points, view.restrict(whole)
    rows = view.places(given) if view.projection and given is not None else given
    frame = (
        default_window(classifier, rows, order[-2:]) if window is None else checked_window(window)
    )
    check_width(frame, classifier, order[-2:])
    plane = Plane(frame[:, 0], np.diag(frame[:, 1] - frame[:, 0]), order, held)
    traced, notes = _traced(classifier, plane, tolerance, rows)
    labelled = None if given is None or y is None else (view.places(given), y)
    if whole.answers and given is not None and labelled:
        inside = ((frame[:, 0] <= labelled[0]) & (labelled[0] <= frame[:, 1])).all(axis=1)
        whole.answers.check_zero(given[inside], y[inside])
    names, classes = whole.names, whole.ordered_classes
    rings = {code: own for code, own in outlines(traced.arcs).items() if code < len(names)}
    rings = dict(sorted(rings.items(), key=lambda item: classes.index(names[item[0]])))

    def placed(spots: Any) -> Floats:
        return np.clip(plane.coordinates(spots), frame[:, 0], frame[:, 1])

    def curves(arcs: Sequence[Arc], names: Sequence[Label], ranks: Sequence[int]) -> Any:
        arcs = _in_order([arc for arc in arcs if max(arc[1:]) < len(names)], ranks)
        return tuple(
            Curve(placed(a.spots), (names[a.left], names[a.right]), a.closed) for a in arcs
        )

    lanes = _traced(_by_margins(classifier), plane, tolerance, rows)[0].arcs if margins else []
    (left, right), (bottom, top) = frame.tolist()
    return Boundary(
        curves=curves(traced.arcs, names, [classes.index(name) for name in names]),
        regions={names[code]: tuple(map(placed, own)) for code, own in rings.items()},
        shares=dict.fromkeys(classes, 0.0)
        | {names[c]: sum(map(area, r)) for c, r in rings.items()},
        classes=tuple(classes),
        features=view.axes(features),
        columns=view.columns,
        at={features[index]: value for index, value in zip(order, held.tolist(), strict=False)},
        window=((left, right), (bottom, top)),
        tolerance=max(tolerance, traced.tolerance),
        complete=traced.complete,
        notes=(*whole.notes, *notes),
        points=labelled,
        strays=_strays(whole, view, given) if labelled and given is not None else None,
        sources=whole.sources,
        projection=view.projection,
        margins=curves(lanes, [names[0], "margin", names[-1]], range(3)) if names else (),
    )


def _traced(
    classifier: Classifier, plane: Plane, tolerance: float, rows: Floats | None
) -> tuple[Trace, list[str]]:
    seeds, nowhere = plane.seeds(rows), len(classifier.classes)
    if classifier.is_possible:
        traced = trace(_confined(classifier, plane), plane, tolerance, seeds, Effort())
        return traced, [_NOWHERE] if any(nowhere in arc[1:] for arc in traced.arcs) else []
    try:
        return trace(classifier, plane, tolerance, seeds, Effort()), []
    except TooIntricateError:
        if classifier.mixture is None:
            raise
    return trace(replace(classifier, mixture=None), plane, tolerance, seeds, Effort()), [_UNPROVED]


def _confined(classifier: Classifier, plane: Plane) -> Classifier:
    """The classifier with one more code, for the places where no class has any density."""
    is_possible, step = classifier.is_possible, np.zeros(len(plane.order))
    assert is_possible is not None
    # A line of no area, as between two open supports, gets the call of a point just beside it.
    step[plane.order[-2:]] = plane.basis @ [1, 0.618] * max(_FINEST / 100, plane.resolution / 4)

    def call(points: Floats) -> Ints:
        calls, waiting = np.full(len(points), len(classifier.classes)), np.arange(len(points))
        for shift in (0, step, -step):
            inside = is_possible(points[waiting] + shift)
            calls[waiting[inside]] = classifier.decide(points[waiting[inside]] + shift)
            if not len(waiting := waiting[~inside]):
                break
        return calls

    return replace(classifier, call=call)


def _by_margins(classifier: Classifier) -> Classifier:
    margin = classifier.margin
    assert margin is not None
    return classifier.deciding(lambda points: np.searchsorted([-1, 1], margin(points)), margin)


def _strays(classifier: Classifier, view: View, given: Floats) -> Bools | None:
    """Which rows get another call once they are moved into the plane that is drawn."""
    if not (view.size > 2 and 0 < len(given) <= _MOST_STRAYS):
        return None
    strays: Bools = classifier.decide(given) != classifier.decide(view.rows_at(view.places(given)))
    return strays


def _in_order(arcs: Sequence[Arc], ranks: Sequence[int]) -> list[Arc]:
    """The arcs inside the window, the longest first, with the earlier class on the left."""
    inner = [
        arc if ranks[arc.left] < ranks[arc.right] else Arc(arc.spots[::-1], arc.right, arc.left)
        for arc in arcs
        if arc.right != OUTSIDE
    ]
    return sorted(inner, key=lambda arc: -steps(arc.spots).sum())
