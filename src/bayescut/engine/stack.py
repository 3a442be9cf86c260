"""The tallies of several features, for fitting them all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.types import Floats, Ints, Masses
from bayescut.engine.rowwise import search_rows, stacked, take_rows
from bayescut.engine.tally import Batch, Tally
from bayescut.rules.printing import midpoint


@dataclass(frozen=True, eq=False)
class Stack:
    """(features, values) `values`, with their (classes, features, values) `masses`.

    A feature with fewer values than another repeats its highest, with no mass.
    """

    values: Floats
    masses: Masses
    lengths: Ints

    @classmethod
    def of(cls, tallies: Sequence[Tally]) -> "Stack":
        values, masses = [own.values for own in tallies], [own.masses for own in tallies]
        lengths = np.array([len(own) for own in values])
        return cls(stacked(values, repeat_last=True), stacked(masses), lengths)

    @classmethod
    def of_sorted(cls, values: Floats, codes: Ints, classes: int) -> "Stack":
        """Count (features, rows) ascending values by their class `codes`. Missing ones are last."""
        features, rows = values.shape
        is_present, cells = ~np.isnan(values), np.zeros(values.shape, np.int64)
        np.cumsum(values[:, 1:] > values[:, :-1], axis=1, out=cells[:, 1:])
        places = (cells + rows * np.arange(features)[:, None])[is_present]
        masses = np.bincount(places + codes[is_present] * values.size, None, classes * values.size)
        distinct = np.repeat(np.nanmax(values, axis=1), rows)
        distinct[places] = values[is_present]
        return cls(distinct.reshape(-1, rows), masses.reshape(classes, -1, rows), cells[:, -1] + 1)

    def of_features(self, which: Ints) -> "Stack":
        return Stack(self.values[which], self.masses[:, which], self.lengths[which])

    def totals(self, amounts: Masses) -> Masses:
        """The sums of (..., features, values) amounts, rounded just as for each feature alone."""
        if amounts.dtype.kind == "i":
            return np.asarray(amounts.sum(axis=-1))
        own = [amounts[..., row, :length].sum(axis=-1) for row, length in enumerate(self.lengths)]
        return np.stack(own, axis=-1)

    @cached_property
    def sizes(self) -> Masses:
        """The mass of each class, shaped (classes, features)."""
        return self.totals(self.masses)

    @cached_property
    def ranked(self) -> Batch:
        """With its values replaced by 0, 1, 2, ..., a feature is searched as a resample is."""
        return Batch(Tally(np.arange(float(self.values.shape[1])), self.masses[:, 0]), self.masses)

    def in_ranks(self, cuts: Floats) -> Floats:
        """A row of cuts for each feature, as those that divide the `ranked` rows alike."""
        return np.where(np.isnan(cuts), np.nan, search_rows(self.values, cuts) - 0.5)

    def in_values(self, cuts: Floats) -> Floats:
        """Cuts of the `ranked` rows, each put in the middle of its gap between values."""
        low = np.nan_to_num(cuts).astype(np.int64)
        middles = midpoint(take_rows(self.values, low), take_rows(self.values, low + 1))
        return np.where(np.isnan(cuts), np.nan, middles)
