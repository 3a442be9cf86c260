"""Sorting many features at once, which takes most of a screen's time.

Features come in shaped (rows, features), and every result is shaped (features, rows). Missing
values sort last. `is_cut` says whether a cut can follow each sorted row: the next value is higher.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Floats, Ints

FeatureValues: TypeAlias = NDArray[np.floating[Any]]  # (rows, features), in either precision

_TILE_ROWS, _TILE_CELLS = 128, 4096
_SCALE = 2.0**-512  # a power of two, so it changes only the exponent
_MISSING = 1.0  # above every scaled value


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

    `keys` are the sorted values, or the integers that `_even_keys` made of them.
    """

    is_positive: Bools
    keys: Floats | Ints
    is_cut: Bools
    rows: Ints

    @classmethod
    def of(cls, is_positive: Bools, ordered: Floats, is_cut: Bools) -> "SortedClasses":
        """From what `sort_features` gives, with the classes in its order."""
        return cls(is_positive, ordered, is_cut, np.count_nonzero(~np.isnan(ordered), axis=1))

    @property
    def positives(self) -> Ints:
        """How many of each feature's `rows` are positive."""
        first, fewest = self.is_positive[0], self.rows.min()
        is_missing = np.arange(fewest, len(first)) >= self.rows[:, None]
        missing: Ints = np.count_nonzero(self.is_positive[:, fewest:] & is_missing, axis=1)
        return np.count_nonzero(first) - missing

    def part(self, features: slice) -> "SortedClasses":
        return SortedClasses(*(array[features] for array in vars(self).values()))

    def values_at(self, places: Ints) -> Floats:
        """The sorted values at (..., features) places."""
        keys: Any = self.keys[np.arange(len(self.keys)), places]
        values: Floats = _decoded(keys) if keys.dtype.kind == "i" else keys
        return values


def sort_classes(values: FeatureValues, is_positive: Bools) -> SortedClasses:
    """For rows that differ only in their class, so that their order is not needed.

    Sorting integers is more than twice as fast as finding an order. So each value becomes an even
    integer, and its row's class is carried through the sort in the last bit.
    """
    features, last_bits = _transposed(values), is_positive.astype(np.int64)
    keys, rows = features.view(np.int64), np.empty(len(features), np.int64)
    classes, is_cut = np.empty((2, *keys.shape), bool)
    for some in blocks(len(keys), len(values)):
        if (counts := _even_keys(features[some])) is None:
            order, ordered, is_cut = sort_features(values)
            return SortedClasses.of(is_positive[order], ordered, is_cut)
        own, rows[some] = keys[some], counts
        own |= last_bits
        own.sort()
        classes[some] = (own.astype(np.uint8) & 1).view(bool)
        own &= ~1
        is_cut[some] = cut_places(own)
    is_cut[np.arange(len(keys)), rows - 1] = False  # only missing values can follow
    return SortedClasses(classes, keys, is_cut, rows)


def _even_keys(features: Floats) -> Ints | None:
    """Overwrite the values with even integers that compare alike. Count each feature's values.

    A float is a sign bit and 63 bits that, read as an integer, rise with its magnitude. Under 2,
    the first of those 63 is zero, so the integer can be doubled and then given the sign. Scaling
    brings the values under 1 without rounding, and a missing value becomes 1. That is impossible,
    and None is returned, if a value is infinite or its magnitude is outside 1e-154 to 1e154.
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
        features[is_missing] = _MISSING
    if top >= 1 or features.min() <= -1:
        return None
    keys = features.view(np.int64)
    signs = keys >> 63  # 0 or -1
    keys <<= 1
    keys ^= signs  # with the next line, this negates the keys of negative values
    keys -= signs
    return rows


def _decoded(keys: Ints) -> Floats:
    """The values that `_even_keys` gave these keys."""
    scaled = np.copysign((np.abs(keys) >> 1).view(float), keys)
    return np.where(scaled == _MISSING, np.nan, scaled / _SCALE)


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
