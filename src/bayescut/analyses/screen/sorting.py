"""Sorting many features at once, which takes most of a screen's time.

Features come in shaped (rows, features), and every result is shaped (features, rows). Missing
values sort last. `is_cut` says whether a cut can follow each sorted row: the next value is higher.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Floats, Ints

FeatureValues: TypeAlias = NDArray[np.floating[Any]]  # (rows, features), in either precision

_TILE_ROWS, _TILE_CELLS = 128, 4096
_SCALE = 2.0**-512  # a power of two, so it changes only the exponent


def sort_features(values: FeatureValues) -> tuple[Ints, Floats, Bools]:
    """The order of the rows, their values in that order, and `is_cut`."""
    keys = features = _transposed(values)
    if np.isnan(features.max()) and not (features == np.inf).any():
        keys = np.fmin(features, np.inf)  # NumPy's fast sort does not take NaN
    order, starts = np.argsort(keys), np.arange(0, features.size, len(values))[:, None]
    ordered = features.take(np.add(order, starts, out=order))
    order -= starts
    return order, ordered, cut_places(ordered)


@dataclass(frozen=True, eq=False)
class SortedClasses:
    """The rows' classes along sorted features, each with so many `rows` that have a value.

    `values_at(places)` gives the sorted values at (..., features) places that are not missing.
    """

    is_positive: Bools
    is_cut: Bools
    rows: Ints
    values_at: Callable[[Ints], Floats]

    @classmethod
    def of(cls, is_positive: Bools, ordered: Floats, is_cut: Bools) -> "SortedClasses":
        """From what `sort_features` gives, with the classes in its order."""
        rows = np.count_nonzero(~np.isnan(ordered), axis=1)
        return cls(is_positive, is_cut, rows, partial(_picked, ordered))


def sort_classes(values: FeatureValues, is_positive: Bools) -> SortedClasses:
    """For rows that differ only in their class, so that their order is not needed.

    Sorting integers is more than twice as fast as finding an order. So each value becomes an even
    integer, and its row's class is carried through the sort in the last bit.
    """
    encoded = _even_keys(_transposed(values))
    if encoded is None:
        order, ordered, is_cut = sort_features(values)
        return SortedClasses.of(is_positive[order], ordered, is_cut)
    keys, rows = encoded
    keys |= is_positive.astype(np.int64)
    keys.sort()
    classes = (keys.astype(np.uint8) & 1).view(bool)
    keys &= ~1
    is_cut = cut_places(keys)
    is_cut[np.arange(len(keys)), rows - 1] = False  # only missing values can follow
    return SortedClasses(classes, is_cut, rows, lambda places: _decoded(_picked(keys, places)))


def _even_keys(features: Floats) -> tuple[Ints, Ints] | None:
    """Even integers that compare as the values do, and how many values each feature has.

    A float is a sign bit and 63 bits that, read as an integer, rise with its magnitude. Under 2,
    the first of those 63 is zero, so the integer can be doubled and then given the sign. Scaling
    brings the values under 1 without rounding, and a missing value becomes 1. That is impossible,
    and None is returned, if a value is infinite or its magnitude is outside 1e-154 to 1e154.
    `features` is overwritten.
    """
    try:
        with np.errstate(under="raise"):
            features *= _SCALE
    except FloatingPointError:
        return None
    rows, top = np.full(len(features), features.shape[1]), features.max()
    if np.isnan(top):
        is_missing, top = np.isnan(features), np.fmax.reduce(features, axis=None)
        rows -= np.count_nonzero(is_missing, axis=1)
        features[is_missing] = 1
    if top >= 1 or features.min() <= -1:
        return None
    keys = features.view(np.int64)
    signs = keys >> 63  # 0 or -1
    keys <<= 1
    keys ^= signs  # with the next line, this negates the keys of negative values
    keys -= signs
    return keys, rows


def _decoded(keys: Ints) -> Floats:
    """The values that `_even_keys` gave these keys."""
    values: Floats = np.copysign((np.abs(keys) >> 1).view(float), keys) / _SCALE
    return values


def _transposed(values: FeatureValues) -> Floats:
    """A copy with a feature in each row. Taking a few rows at a time keeps them in the cache."""
    features, width = np.empty(values.T.shape), values.shape[1]
    for some in blocks(len(values), width, max(_TILE_ROWS * width, _TILE_CELLS)):
        features[:, some] = values[some].T
    return features


def cut_places(ordered: Floats | Ints) -> Bools:
    """`is_cut` for sorted values, shaped (features, rows)."""
    is_cut = np.empty(ordered.shape, bool)
    np.less(ordered.ravel()[:-1], ordered.ravel()[1:], is_cut.ravel()[:-1])
    is_cut[:, -1] = False
    return is_cut


def _picked(ordered: NDArray[Any], places: Ints) -> NDArray[Any]:
    return ordered[np.arange(len(ordered)), places]
