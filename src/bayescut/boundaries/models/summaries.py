"""Summaries that stand in for single rows, so that a saved model holds nobody's values."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from bayescut.core.types import Floats

FEWEST_ROWS = 5  # that any saved place is the mean of
_SYNTHETIC_POINTS = 600
_SCATTER = 1.5  # times the spread within groups, so that the synthetic points reach past the rows
_LEAST_SCATTER = 0.1  # for groups of equal rows


def shared_quantiles(column: Floats, levels: ArrayLike) -> Floats:
    """Quantiles that are each the mean of `FEWEST_ROWS` neighbouring values, or of one more."""
    ordered, size = np.sort(column), min(FEWEST_ROWS, len(column))
    starts = np.multiply(levels, len(column) - size)
    ends = np.array([np.floor(starts), np.ceil(starts)], dtype=np.int64)
    runs = ordered[ends[..., None] + np.arange(size)]
    # Measured from the least of them, equal values have exactly that value as their mean.
    least = runs[0, ..., :1]
    return np.asarray(least[..., 0] + (runs - least).mean(axis=(0, -1)))


def synthetic_points(x: Floats) -> Floats:
    """Made-up points that lie where the rows of `x` do. The values must be free of units.

    They are drawn around the means of groups of near rows, with the covariance pooled within the
    groups. Extreme values are first pulled in, as one of them would show through its group's mean.
    """
    ordered, extreme = np.sort(x, axis=0), min(FEWEST_ROWS - 1, len(x) // 4)
    groups = list(_groups(np.clip(x, ordered[extreme], ordered[-1 - extreme])))
    means = np.array([rows.mean(axis=0) for rows in groups])
    residuals = np.vstack([rows - mean for rows, mean in zip(groups, means, strict=True)])
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(x))
    root = axes * np.sqrt(_SCATTER**2 * variances + _LEAST_SCATTER**2) @ axes.T
    noise = np.random.default_rng(0).standard_normal((_SYNTHETIC_POINTS, x.shape[1]))
    return np.asarray(
        means[np.arange(_SYNTHETIC_POINTS) % len(means)] + noise @ root * x.any(axis=0)
    )


def _groups(x: Floats) -> Iterator[Floats]:
    """Halve the rows along their widest feature, while each half keeps `FEWEST_ROWS`."""
    if len(x) < 2 * FEWEST_ROWS:
        yield x
        return
    # Rounded, so that a change of units cannot tip a tie between features.
    order = np.argsort(x[:, x.var(axis=0).round(6).argmax()], kind="stable")
    for half in np.array_split(x[order], 2):
        yield from _groups(half)
