"""Exact Gaussian kernel densities, for one feature or for several at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from bayescut.core.blocks import IN_CACHE, IN_MEMORY, blocks
from bayescut.core.types import Floats, Ints, Masses
from bayescut.engine.rowwise import dot, stacked
from bayescut.engine.tally import run_starts
from bayescut.engine.zeros import FeaturePoints, points_at

_POOL_ABOVE = 2048  # rows
_FAINTEST = -80  # the log of a kernel that adds nothing, and is spared a slow underflow
_FEW = 512  # so few centres are all added up, which is faster than finding the near ones


@dataclass(frozen=True, eq=False)
class Kernels:
    """A kernel density on ascending `centres`, each of which stands for `weights` rows, or one.

    Rows that were pooled into one centre lay within a `blur` of each other, in bandwidths.
    """

    centres: Floats
    bandwidth: float
    weights: Masses | None = None
    blur: float = 0

    @property
    def pooled(self) -> "Kernels":
        """Nearly the same density, from the means of narrow cells, which is fast."""
        return self if len(self.centres) <= _POOL_ABOVE else self._in_narrow_cells

    @property
    def coarse(self) -> "Kernels":
        """Roughly the same density, which is faster still."""
        return self.pooled if len(self.pooled.centres) <= _FEW else self.pooled._in_cells(1 / 4)

    @cached_property
    def _in_narrow_cells(self) -> "Kernels":
        return self._in_cells(1 / 32)

    def _in_cells(self, share: float) -> "Kernels":
        """With a centre for each cell that is this share of a bandwidth wide."""
        centres, width = self.centres, self.bandwidth * share
        middle = centres[len(centres) // 2]
        low, high = np.rint((centres[[0, -1]] - middle) / width)
        if high - low < len(centres) / 16:
            edges = middle + width * np.arange(low + 0.5, high)
            starts = np.searchsorted(centres, edges).clip(max=len(centres) - 1)
            starts = starts[run_starts(starts)]
        else:  # long tails leave most cells empty
            cell = np.rint((centres - middle) / width)
            starts = np.flatnonzero(cell[1:] != cell[:-1]) + 1
        starts = np.append(0, starts[starts > 0])
        if self.weights is None:
            weights, sums = np.diff(starts, append=len(centres)), np.add.reduceat(centres, starts)
        else:
            weights, sums = np.add.reduceat([self.weights, self.weights * centres], starts, axis=1)
        lowest, highest = centres[starts], centres[np.append(starts[1:], 0) - 1]
        # Rounding must not move a mean out of its cell, nor off a run of tied rows.
        means = (sums / weights).clip(lowest, highest)
        blur = self.blur + (0 if np.array_equal(lowest, highest) else share)
        return Kernels(means, self.bandwidth, weights, blur)

    def log_density(self, x: Floats) -> Floats:
        """The log of the density, which does not underflow. It is fastest for ascending `x`."""
        return KernelSums.of([self]).log_density(points_at(np.zeros(1), x))


@dataclass(frozen=True, eq=False)
class KernelSums:
    """The `Kernels` of several features: (features, centres) `centres` and `weights`.

    A feature with fewer centres than another repeats its highest, with no weight.
    """

    centres: Floats
    bandwidths: Floats
    weights: Floats | None
    blur: float

    @classmethod
    def of(cls, each: Sequence[Kernels]) -> "KernelSums":
        centres = stacked([own.centres for own in each], repeat_last=True)
        bandwidths, blur = np.array([own.bandwidth for own in each]), max(k.blur for k in each)
        if all(own.weights is None and len(own.centres) == centres.shape[1] for own in each):
            return cls(centres, bandwidths, None, blur)
        weights = [np.ones(len(k.centres)) if k.weights is None else k.weights for k in each]
        return cls(centres, bandwidths, stacked(weights).astype(float, copy=False), blur)

    @cached_property
    def _rows(self) -> Floats:
        features, width = self.centres.shape
        return np.full(features, float(width)) if self.weights is None else self.weights.sum(axis=1)

    @cached_property
    def _as_points(self) -> FeaturePoints:
        return points_at(np.arange(len(self.centres))[:, None], self.centres)

    def _count_below(self, features: Ints, x: Floats) -> Ints:
        """How many of its feature's centres lie below each x."""
        if len(self.centres) == 1:  # a single marker may have too many to copy
            return np.searchsorted(self.centres[0], x)
        starts = features * self.centres.shape[1]
        counts: Ints = self._as_points.searchsorted(points_at(features, x)) - starts
        return counts

    def nearest(self, points: FeaturePoints) -> Floats:
        """The distance from each point to the nearest centre, in bandwidths."""
        features, x = points.real.astype(np.intp), points.imag
        right = self._count_below(features, x)
        around = np.stack([right - 1, right]).clip(0, self.centres.shape[1] - 1)
        sides = self.centres[features, around]
        with np.errstate(over="ignore"):
            distances: Floats = np.abs(x - sides).min(axis=0) / self.bandwidths[features]
        return distances

    @cached_property
    def _reach(self) -> Floats:
        """Together, centres this many bandwidths away add less than e^-26 of what one at 0 does."""
        own = self.weights
        lightest = 1 if own is None else own.min(axis=1, where=own > 0, initial=np.inf)
        reach: Floats = np.sqrt(2 * (26 + np.log(self._rows / lightest)))
        return reach

    def _pieces(self, points: FeaturePoints) -> Iterator[tuple[slice, slice]]:
        """Blocks of the points, each with the centres that matter to it, piece by piece."""
        width = self.centres.shape[1]
        if width <= _FEW:
            yield from ((block, slice(0, width)) for block in blocks(len(points), width))
            return
        features, x = points.real.astype(np.intp), points.imag
        reach = np.hypot(self.nearest(points), self._reach[features]) * self.bandwidths[features]
        # One more on each side, lest rounding lose the nearest.
        first = (self._count_below(features, x - reach) - 1).clip(min=0)
        last = (self._count_below(features, x + reach) + 1).clip(max=width)
        # Few points share a block, so that few centres are far from all of them.
        for block in blocks(len(x), max(4 * width, IN_MEMORY // 64), IN_MEMORY):
            low, high = first[block].min(), last[block].max()
            for part in blocks(high - low, block.stop - block.start, IN_CACHE):
                yield block, slice(low + part.start, low + part.stop)

    def _terms(self, points: FeaturePoints, near: slice) -> tuple[Floats, Floats]:
        """(x - centre) / bandwidth, shaped (points, centres), and the weights to sum them with."""
        features = points.real.astype(np.intp)
        own = features if len(self.centres) > 1 else 0  # one row need not be copied for each point
        distances = points.imag[:, None] - self.centres[own, near]
        distances /= self.bandwidths[own, None]
        if self.weights is None:
            return distances, np.ones(distances.shape[1])
        return distances, self.weights[own, near]

    def log_density(self, points: FeaturePoints, precision: type = float) -> Floats:
        """The log of the density, which does not underflow. It is fastest for ascending points.

        In single `precision` the kernels' heights take a quarter of the time, and err by 1e-6.
        """
        return self._summed(points, precision, with_slope=False)[0]

    def log_density_and_slope(self, points: FeaturePoints) -> tuple[Floats, Floats]:
        """The slope of the log density is for one bandwidth."""
        return self._summed(points, float, with_slope=True)

    @np.errstate(over="ignore", invalid="ignore")  # at a point absurdly far from every centre
    def _summed(
        self, points: FeaturePoints, precision: type, with_slope: bool
    ) -> tuple[Floats, Floats]:
        sums, moments = np.zeros((2, len(points)))
        # Each kernel is taken as a multiple of the nearest one, whose squared distance this is.
        least = np.minimum(self.nearest(points) ** 2, 1e300)
        for block, near in self._pieces(points):
            distances, weights = self._terms(points[block], near)
            squares = np.square(distances, out=None if with_slope else distances)
            squares -= least[block, None]
            terms: Floats = squares.astype(precision, copy=False)
            terms *= -0.5
            terms.clip(_FAINTEST, 0, out=terms)
            np.exp(terms, out=terms)
            sums[block] += dot(terms, weights.astype(precision, copy=False))
            if with_slope:
                moments[block] += dot(np.multiply(terms, distances, out=terms), weights)
        log_scale = np.log(self._rows * self.bandwidths * np.sqrt(2 * np.pi))
        return np.log(sums) - least / 2 - log_scale[points.real.astype(np.intp)], -moments / sums

    @np.errstate(over="ignore")
    def share_below(self, points: FeaturePoints) -> Floats:
        features = points.real.astype(np.intp)
        passed, sums = np.full(len(points), self.centres.shape[1]), np.zeros(len(points))
        for block, near in self._pieces(points):
            passed[block] = np.minimum(passed[block], near.start)
            distances, weights = self._terms(points[block], near)
            sums[block] += dot(scipy.special.ndtr(distances), weights)
        # The centres that were passed over as too far below count in full.
        if self.weights is not None:
            passed = (np.cumsum(self.weights, axis=1) - self.weights)[features, passed]
        shares: Floats = (passed + sums) / self._rows[features]
        return shares

    def landmarks(self) -> FeaturePoints:
        """Points that resolve the log density: a lattice near rows, and its kink in each gap."""
        centres, bandwidths = self.centres, self.bandwidths[:, None]
        counts = centres.shape[1] if self.weights is None else (self.weights > 0).sum(axis=1)
        middles = centres[np.arange(len(centres)), counts // 2][:, None]
        cells = np.rint((centres - middles) / bandwidths)
        before = np.hstack([np.full_like(middles, -np.inf), cells[:, :-1]])
        features, at = np.nonzero(cells > before)
        # Half bandwidths out to three from each occupied cell, less those of the cell before.
        steps = cells[features, at, None] + np.arange(-3, 3.1, 0.5)
        lattice = points_at(features[:, None], middles[features] + steps * bandwidths[features])
        lattice = lattice[(steps > before[features, at, None] + 3).ravel()]
        features, at = np.nonzero(np.diff(centres) > bandwidths)
        kinks = points_at(features, centres[features, at] / 2 + centres[features, at + 1] / 2)
        return np.append(lattice, kinks)
