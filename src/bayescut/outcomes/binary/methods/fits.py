"""Fitted class distributions, for each resample of a batch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import scipy

from bayescut.core.blocks import blocks
from bayescut.core.types import Floats, Ints
from bayescut.engine.rowwise import interpolate
from bayescut.engine.tally import Batch, step_shares

# A log ratio has no units. One this near its level has no sign but that of rounding.
FLAT = 1e-12


class Fit(ABC):
    """Two fitted distributions, f0 of the negatives and f1 of the positives."""

    is_smooth: ClassVar[bool] = True  # as against living on the observed values

    @abstractmethod
    def log_ratio(self, x: Floats) -> Floats:
        """log(f1 / f0), shaped (resamples, len(x))."""

    @abstractmethod
    def shares_below(self, cuts: Floats) -> Floats:
        """The share of each class below cuts that are common, or given a resample a row.

        It is shaped (2, resamples, cuts), and is 1 where a cut is NaN.
        """

    @abstractmethod
    def crossings(self, level: float) -> Floats:
        """Where the log ratio crosses a level inside the data's range, filled out with NaN."""

    def details(self) -> Mapping[str, object]:
        """What the first fit chose, such as bandwidths."""
        return {}


class DensityFit(Fit):
    """A fit of each class's density."""

    @abstractmethod
    def log_densities(self, x: Floats) -> Floats:
        """log f0 and log f1, shaped (2, resamples, len(x))."""

    def log_ratio(self, x: Floats) -> Floats:
        negative, positive = self.log_densities(x)
        ratio: Floats = positive - negative
        return ratio


def by_class(pair: Floats) -> dict[str, float]:
    return {"negative": float(pair[0]), "positive": float(pair[1])}


def sign_changes(grid: Floats, curves: Floats) -> Floats:
    """Where each piecewise linear curve changes sign, filled out with NaN.

    The grid is common, or has a row for each curve. A curve that rests on zero between its two
    signs changes in the middle of that stretch.
    """
    rows, columns = np.divmod(np.flatnonzero(np.abs(curves) > FLAT), grid.shape[-1])
    heights = curves[rows, columns]
    at = np.flatnonzero(((heights[1:] > 0) != (heights[:-1] > 0)) & (rows[1:] == rows[:-1]))
    rows, left, right = rows[at], columns[at], columns[at + 1]
    grid = np.broadcast_to(grid, curves.shape)
    low, high = grid[rows, left], grid[rows, right]
    part = heights[at] / (heights[at] - heights[at + 1])
    middle = grid[rows, left + 1] / 2 + grid[rows, right - 1] / 2
    roots = np.where(right == left + 1, low * (1 - part) + high * part, middle)
    return in_rows(roots.clip(np.nextafter(low, np.inf), high), rows, len(curves))


def in_rows(values: Floats, rows: Ints, count: int) -> Floats:
    """Values put in their ascending `rows`, of which there are `count`, filled out with NaN."""
    counts = np.bincount(rows, minlength=count)
    packed = np.full((count, max(counts.max(), 1)), np.nan)
    packed[np.arange(packed.shape[1]) < counts[:, None]] = values
    return packed


def finite_logit(shares: Floats) -> Floats:
    """The log odds, kept finite at shares of 0 and 1."""
    log_odds: Floats = scipy.special.logit(shares.clip(1e-15, 1 - 1e-15))
    return log_odds


@dataclass(frozen=True, eq=False)
class Posterior(Fit):
    """A fit of P(positive | x), as `log_odds` on a grid, at the sample's prevalence.

    The class distributions live on the observed values: each row is shared between the classes
    in proportion to its fitted probability.
    """

    batch: Batch
    grid: Floats
    log_odds: Floats
    chosen: Mapping[str, object] = field(default_factory=dict)

    is_smooth = False

    @property
    def values(self) -> Floats:
        return self.batch.tally.values

    @property
    def prior_log_odds(self) -> Any:
        negatives, positives = self.batch.tally.sizes
        return float(np.log(positives / negatives))

    def log_odds_at(self, x: Floats) -> Floats:
        return interpolate(self.grid, self.log_odds, x)

    def log_ratio(self, x: Floats) -> Floats:
        ratio: Floats = self.log_odds_at(x) - self.prior_log_odds
        return ratio

    def crossings(self, level: float) -> Floats:
        return sign_changes(self.grid, self.log_odds - (self.prior_log_odds + level))

    @cached_property
    def _below(self) -> Floats:
        values, counts = self.values, self.batch.masses
        mass = np.empty(counts.shape)
        for part in blocks(values.shape[-1]):
            rows = counts[0, :, part] + counts[1, :, part]
            mass[1, :, part] = rows * scipy.special.expit(self.log_odds_at(values[..., part]))
            mass[0, :, part] = rows - mass[1, :, part]
        np.cumsum(mass, axis=2, out=mass)
        mass /= np.maximum(mass[..., -1:], np.finfo(float).tiny)
        return mass

    def shares_below(self, cuts: Floats) -> Floats:
        return step_shares(self.batch.tally.values, self._below, cuts)

    def details(self) -> Mapping[str, object]:
        return self.chosen
