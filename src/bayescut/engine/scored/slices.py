"""Slices of the rows along a feature, and what they show of a score's outliers and variance.

The rows are in ascending order of the feature, and `slices` numbers each one's slice from zero.
"""

import numpy as np
import scipy

from bayescut.core.types import Floats, Ints

_ROWS_A_SLICE, _MOST_SLICES = 25, 21
_ROWS_A_RUN = 5
_WIDENED_PAST = 500  # rows
_STEEPEST = 9  # the largest ratio of a slice's variance to the typical one


def slices_of(values: Floats, count: int | None = None) -> Ints:
    """Slices with about as many rows each. Their number is odd, so that mirroring keeps them.

    Tied rows stay together. By default a slice has some 25 rows, or more in a large sample.
    """
    count = min(len(values) // _ROWS_A_SLICE, _MOST_SLICES) if count is None else count
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    sizes = np.diff(starts, append=len(values))
    places = np.rint(
        (2 * starts + sizes - len(values)) * ((max(count, 1) - 1) | 1) / (2 * len(values))
    )
    return np.repeat(np.append(0, np.cumsum(np.diff(places) > 0)), sizes)


def slice_medians(values: Floats, slices: Ints) -> Floats:
    """The feature's value at the middle row of each slice."""
    sizes = np.bincount(slices)
    return values.take(np.cumsum(sizes) - 1 - sizes // 2)


def winsorised(scores: Floats, slices: Ints | None, multiple: float) -> Floats:
    """The scores, with those beyond their `fences` moved to the fence."""
    moved: Floats = scores.clip(*fences(scores, slices, multiple))
    return moved


def fences(scores: Floats, slices: Ints | None, multiple: float) -> tuple[Floats, Floats]:
    """Tukey's lower and upper fence for each row.

    A slice's fences lie a `multiple` of its interquartile range outside its quartiles, and a row
    has the widest fences of its own slice and the two beside it. So a trend, a step, or a spread
    that grows with the feature is left alone, and only a row far from its neighbours is moved. Past
    500 rows the multiple grows as their fourth root, so that a skewed score keeps its mean in the
    limit.
    """
    slices = np.zeros(len(scores), np.int64) if slices is None else slices
    parts = np.split(scores, np.flatnonzero(np.diff(slices)) + 1)
    first, median, third = np.transpose([np.quantile(own, [0.25, 0.5, 0.75]) for own in parts])
    # Where most scores are tied, as zeros may be, the others say what an ordinary distance is.
    distances = np.abs(scores - median[slices])
    typical = 2 * np.median(distances[distances > 0]) if distances.any() else 0
    multiple *= max(len(scores) / _WIDENED_PAST, 1) ** 0.25
    margin = multiple * np.maximum(third - first, typical)
    low, high = -_with_neighbours(margin - first), _with_neighbours(third + margin)
    return low[slices], high[slices]


def _with_neighbours(limits: Floats) -> Floats:
    padded = np.pad(limits, 1, "edge")
    widest: Floats = np.max([padded[:-2], limits, padded[2:]], axis=0)
    return widest


def local_variances(scores: Floats, values: Floats) -> Floats:
    """The variance of each row's score about its mean at that row's value of the feature.

    Squares are taken within runs of a few rows, which a trend or a step hardly adds to, and pooled
    by slice. The log variance is a line in the slices' normal scores, whose slope is shrunk by the
    share of its square that chance would give.
    """
    slices, runs = slices_of(values), slices_of(values, len(values) // _ROWS_A_RUN)
    rows, sizes = np.bincount(slices), np.bincount(runs)
    squares = np.bincount(slices, (scores - (np.bincount(runs, scores) / sizes)[runs]) ** 2)
    freedom, whole = np.bincount(slices, 1 - 1 / sizes[runs]), float(np.var(scores))
    if freedom.sum() < _ROWS_A_SLICE / 2 or not whole:
        return np.full(len(scores), whole or 1.0)
    pooled = max(squares.sum() / freedom.sum(), 1e-4 * whole)  # a step may have no noise at all
    shape = np.ones(len(rows))
    if np.count_nonzero(freedom) > 1:
        z = scipy.special.ndtri((np.cumsum(rows) - rows / 2) / len(scores))
        z -= np.average(z, weights=freedom)
        logs = np.log((squares / freedom.clip(0.5) / pooled).clip(1 / _STEEPEST**2))
        slope, error = (freedom * z) @ logs / (freedom @ z**2), 3 / (freedom @ z**2)
        shape = np.exp(z * slope**3 / (slope**2 + 2 * error)).clip(1 / _STEEPEST, _STEEPEST)
    variances: Floats = shape * max((squares / shape).sum() / freedom.sum(), pooled / _STEEPEST)
    return variances[slices]
