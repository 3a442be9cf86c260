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
from bayescut.io.weighting import arrays_at

FeatureValues: TypeAlias = NDArray[np.floating[Any]]  # (rows, features), in either precision

_TILE_ROWS, _TILE_CELLS = 128, 4096
_SCALE = 2.0**-512  # a power of two, so it changes only the exponent
_MISSING = 0.5  # above every scaled value
_MAGNITUDE, _LEAST_NORMAL = (1 << 63) - 1, 1 << 52  # as the bits of a float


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

    `keys` are the sorted values, or if `is_encoded` what `_encode` made of them.
    """

    is_positive: Bools
    keys: Floats
    is_cut: Bools
    rows: Ints
    is_encoded: bool = False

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
        return arrays_at(self, features)

    def values_at(self, places: Ints) -> Floats:
        """The sorted values at (..., features) places."""
        keys: Floats = self.keys[np.arange(len(self.keys)), places]
        return _decoded(keys) if self.is_encoded else keys


def sort_classes(values: FeatureValues, is_positive: Bools) -> SortedClasses:
    """For rows that differ only in their class, so that their order is not needed.

    Sorting numbers is more than twice as fast as finding their order. So each value becomes a key
    whose last bit is free, and its row's class is carried through the sort in that bit.
    """
    keys, last_bits = _transposed(values), is_positive.astype(np.int64)
    rows, (classes, is_cut) = np.empty(len(keys), np.int64), np.empty((2, *keys.shape), bool)
    for some in blocks(len(keys), len(values)):
        if (counts := _encode(keys[some])) is None:
            order, ordered, is_cut = sort_features(values)
            return SortedClasses.of(is_positive[order], ordered, is_cut)
        bits, rows[some] = keys[some].view(np.int64), counts
        bits |= last_bits
        keys[some].sort()
        classes[some] = (bits.astype(np.uint8) & 1).view(bool)
        bits &= ~1
        is_cut[some] = cut_places(keys[some])
    is_cut[np.arange(len(keys)), rows - 1] = False  # only missing values can follow
    return SortedClasses(classes, keys, is_cut, rows, is_encoded=True)


def _encode(features: Floats) -> Ints | None:
    """Overwrite the values with floats that compare alike, and whose last bit is zero.

    A float is a sign bit and 63 bits that, read as an integer, rise with its magnitude. For a
    magnitude up to `_MISSING` that integer can be doubled, and scaling brings the values under it
    without rounding. Returns how many values each feature has, or None if the scaling fails: a
    value is infinite, or it is not zero and its magnitude is outside about 1e-154 to 1e153.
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
    if top >= _MISSING or features.min() <= -_MISSING:
        return None
    features += 0.0  # which turns -0.0 into 0.0
    bits = features.view(np.int64)
    bits += bits & _MAGNITUDE
    bits += _LEAST_NORMAL  # a processor may be set to take smaller floats for zero
    return rows


def _decoded(keys: Floats) -> Floats:
    """The values that `_encode` turned into these keys."""
    magnitudes = ((np.abs(keys).view(np.int64) - _LEAST_NORMAL) >> 1).view(float)
    return np.where(magnitudes == _MISSING, np.nan, np.copysign(magnitudes, keys) / _SCALE)


def _transposed(values: FeatureValues) -> Floats:
    """A copy with a feature in each row. Taking a few rows at a time keeps them in the cache."""
    features, width = np.empty(values.T.shape), values.shape[1]
    for some in blocks(len(values), width, max(_TILE_ROWS * width, _TILE_CELLS)):
        features[:, some] = values[some].T
    return features


def cut_places(ordered: Floats) -> Bools:
    """`is_cut` for sorted values, shaped (features, rows)."""
    is_cut = np.empty(ordered.shape, bool)
    np.less(ordered.ravel()[:-1], ordered.ravel()[1:], is_cut.ravel()[:-1])
    is_cut[:, -1] = False
    return is_cut
