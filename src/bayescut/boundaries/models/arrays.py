"""Checks of the arrays that a model takes: numbers, saved entries, points, labels and costs."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.types import Floats, Ints, Label
from bayescut.io.inputs import column_values
from bayescut.io.numbers import widen
from bayescut.io.tables import is_table, open_table


def numbers(what: str | Argument, value: Any) -> Floats:
    """An argument as an array of finite floats."""
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO":
            raise TypeError
        array = widen(array)
    except (TypeError, ValueError, OverflowError):
        raise InputError(what, " must hold only numbers, in rows of one length.") from None
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0, 0]
        raise InputError(what, f" must be finite, but row {place + 1} is missing or infinite.")
    return array


def entry(
    saved: Mapping[str, Any], name: str, *shape: int | None, positive: bool = False
) -> Floats:
    """An array of finite numbers with this shape, in which `None` stands for any length."""
    array = numbers(name, saved[name])
    if not array.size and len(shape) > 1:  # JSON keeps no width for a table of no rows
        array = array.reshape([length or 0 for length in shape])
    if array.ndim != len(shape) or any(
        wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
    ):
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise InputError(f"{name} must have the shape ({wanted}), not {array.shape}.")
    if positive and (array <= 0).any():
        raise InputError(f"{name} must be above zero, not {array.min():g}.")
    return array


def default_names(count: int) -> tuple[str, ...]:
    """What features are called when nobody named them."""
    return tuple(f"x{number}" for number in range(1, count + 1))


def as_points(X: Any, features: Sequence[str]) -> Floats:
    """Points as an (n, d) array. A frame's columns are found by name."""
    if is_table(X):
        X = _from_table(X, features)
    points = numbers("X", X)
    if points.ndim < 2:
        points = points.reshape(-1, 1) if len(features) == 1 else points.reshape(1, -1)
    if points.ndim != 2 or points.shape[1] != len(features):
        raise InputError(
            f"X needs a row a point and {len(features)} column(s), {listing(features)}, "
            f"but its shape is {np.shape(X)}."
        )
    return points


def _from_table(X: Any, features: Sequence[str]) -> Floats:
    table = open_table(X, features)
    # Features that nobody named are taken in order.
    is_unnamed = tuple(features) == default_names(len(table.names))
    in_order = is_unnamed and not all(map(table.has, features))
    columns = table.columns(range(len(features)) if in_order else list(map(table.index, features)))
    cells = map(column_values, columns)
    return np.column_stack([np.where(c.low == c.high, c.values, np.nan) for c in cells])


def split_points(points: Any) -> tuple[Any, NDArray[Any] | None]:
    """The points and labels of `X` or of a pair `(X, y)`."""
    is_pair = isinstance(points, tuple | list) and len(points) == 2
    if is_pair and (is_table(points[0]) or np.ndim(points[0]) == 2):
        X, y = points[0], np.asarray(points[1])
        rows = len(next(iter(X.values())) if isinstance(X, Mapping) else X)
        if y.shape != (rows,):
            raise InputError(f"points has {rows:,} rows, but its labels have the shape {y.shape}.")
        return X, y
    return points, None


def plotted_points(
    points: Any, own: Any, classes: Iterable[Label]
) -> tuple[Any, Ints | None, list[Label]]:
    """What a plot draws: `points`, or with None a result's `own`, or with False none.

    Returns them, the code of each one's label, and `classes` followed by any other labels.
    """
    X, y = split_points(own if points is None else None if points is False else points)
    labels = [] if y is None else y.tolist()
    classes = list(dict.fromkeys([*classes, *label_order(labels)]))
    return X, None if y is None else label_codes(labels, classes), classes


def label_order(labels: Iterable[Label]) -> list[Label]:
    """The distinct labels, sorted: numbers, then text."""
    return sorted(set(labels), key=lambda x: (0, x, "") if isinstance(x, Real) else (1, 0, str(x)))


def label_array(classes: Sequence[Label]) -> NDArray[Any]:
    """Classes as an array to index with codes. Labels of mixed types keep their types."""
    return np.array(classes, dtype=object if len(set(map(type, classes))) > 1 else None)


def label_codes(labels: Iterable[Label], classes: Sequence[Label]) -> Ints:
    """The index in `classes` of each label."""
    index = {label: code for code, label in enumerate(classes)}
    return np.array([index[label] for label in labels], dtype=np.int64)


def cost_matrix(costs: Any, classes: Sequence[Label]) -> Floats:
    """Costs as a matrix with a row for each true class and a column for each decision.

    A mapping `{(true, called): cost}` changes those entries of the plain 0-1 costs.
    """
    if isinstance(costs, Mapping):
        table = (1 - np.eye(len(classes))).tolist()
        for pair, cost in costs.items():
            if not (isinstance(pair, tuple) and len(pair) == 2 and set(pair) <= set(classes)):
                raise InputError(
                    f"costs has the key {pair!r}. Each key must be a pair (true class, class "
                    f"called) from {listing(classes)}."
                )
            table[classes.index(pair[0])][classes.index(pair[1])] = cost
        costs = table
    matrix = numbers("costs", costs)
    if matrix.shape != (len(classes),) * 2:
        raise InputError(
            f"costs needs a row (the truth) and a column (the call) for each of "
            f"{listing(classes)}, but its shape is {matrix.shape}."
        )
    if (matrix < 0).any():
        raise InputError(f"costs cannot be below zero, but one is {matrix.min():g}.")
    if len(np.unique(matrix, axis=1).T) < len(classes):
        raise InputError("Two columns of costs are equal, so nothing decides between those calls.")
    return matrix
