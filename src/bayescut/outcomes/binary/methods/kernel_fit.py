"""The kernel densities of two classes, and every crossing of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from bayescut.core.types import Bools, Floats
from bayescut.engine.zeros import Brackets, FeaturePoints, distinct, eighths, points_at, resolved
from bayescut.outcomes.binary.methods.fits import FLAT, DensityFit, by_class, in_rows
from bayescut.outcomes.binary.methods.kernels import Kernels, KernelSums

_SINGLE_ROUNDING = 1e-5  # of a log ratio whose kernels are summed in single precision


@dataclass(frozen=True, eq=False)
class _LogRatio:
    """log(f1 / f0), less a level."""

    negative: KernelSums
    positive: KernelSums
    level: float = 0

    @classmethod
    def of(cls, pairs: Sequence[Sequence[Kernels]], level: float = 0) -> "_LogRatio":
        negative, positive = map(KernelSums.of, zip(*pairs, strict=True))
        return cls(negative, positive, level)

    @property
    def blur(self) -> float:
        return max(self.negative.blur, self.positive.blur)

    @property
    def classes(self) -> tuple[KernelSums, KernelSums]:
        return self.negative, self.positive

    @cached_property
    def units(self) -> Floats:
        """The smaller bandwidth of each feature."""
        units: Floats = np.minimum(self.negative.bandwidths, self.positive.bandwidths)
        return units

    def heights(self, points: FeaturePoints, precision: type = float) -> Floats:
        negative, positive = (own.log_density(points, precision) for own in self.classes)
        return positive - negative - self.level

    @property
    def margin(self) -> float:
        """Among the rows, the exact curve may cross zero unseen where this one is so near it."""
        return max(0.3 * self.blur**2, 30 * _SINGLE_ROUNDING)

    @np.errstate(over="ignore")
    def is_in_doubt(self, points: FeaturePoints, heights: Floats) -> Bools:
        """Whether the exact curve could be on the other side of zero.

        At t bandwidths, a cell of width w errs by up to (t w)^2 / 8 (Hoeffding's lemma). The
        `margin` has t of about 1.5, and more is added far from the rows.
        """
        far = sum((own.nearest(points) * own.blur) ** 2 / 8 for own in self.classes if own.blur)
        doubtful: Bools = np.abs(heights) < self.margin + far
        return doubtful

    @np.errstate(invalid="ignore")  # both slopes may be infinite
    def with_slopes(self, points: FeaturePoints) -> tuple[Floats, Floats]:
        """The heights, and the slopes for one of the `units`."""
        features, found = points.real.astype(np.intp), []
        for own in self.classes:
            logs, slopes = own.log_density_and_slope(points)
            found.append((logs, slopes * (self.units / own.bandwidths)[features]))
        heights, slopes = np.subtract(found[1], found[0])
        return heights - self.level, slopes


@dataclass(frozen=True, eq=False)
class KernelFit(DensityFit):
    """The kernels of the negatives and of the positives, for each feature."""

    pairs: Sequence[Sequence[Kernels]]

    @cached_property
    def _pooled(self) -> _LogRatio:
        return _LogRatio.of([[own.pooled for own in pair] for pair in self.pairs])

    @cached_property
    def _ends(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each feature."""
        lowest = [min(own.centres[0] for own in pair) for pair in self.pairs]
        highest = [max(own.centres[-1] for own in pair) for pair in self.pairs]
        return np.array(lowest), np.array(highest)

    def log_densities(self, x: Floats) -> Floats:
        points = points_at(np.arange(len(self.pairs))[:, None], x)
        logs = [own.log_density(points) for own in self._pooled.classes]
        return np.reshape(logs, (2, len(self.pairs), len(x)))

    def shares_below(self, cuts: Floats) -> Floats:
        cuts = np.minimum(cuts, self._ends[1][:, None])
        shares, is_cut = np.ones((2, *cuts.shape)), ~np.isnan(cuts)
        points = points_at(np.nonzero(is_cut)[0], cuts[is_cut])
        shares[:, is_cut] = [own.share_below(points) for own in self._pooled.classes]
        return shares

    def details(self) -> dict[str, object]:
        return {"bandwidths": by_class(np.array([own.bandwidth for own in self.pairs[0]]))}

    def crossings(self, level: float) -> Floats:
        """Coarse densities find where the ratio is near the level, and finer ones settle it."""
        pooled, grid = replace(self._pooled, level=level), self._grid()
        stages = [pooled, _LogRatio.of(self.pairs, level)] if pooled.blur else [pooled]
        before = _LogRatio.of([[own.coarse for own in pair] for pair in self.pairs], level)
        rough = partial(before.heights, precision=np.float32)
        grid, heights = resolved(rough, grid, rough(grid), np.inf, _SINGLE_ROUNDING)
        for stage in stages:
            if (doubtful := before.is_in_doubt(grid, heights)).any():
                heights[doubtful] = stage.heights(grid[doubtful])
            grid, heights = resolved(stage.heights, grid, heights, before.margin, 1e3 * FLAT)
            before = stage
        signed = np.abs(heights) > FLAT
        brackets = Brackets.of(grid[signed], heights[signed])
        for stage in stages:
            # After pooling, an exact step reads every row, and one is enough from so near.
            last_step = 1e-4 if pooled.blur else 1e-6
            roots = brackets.roots(stage.with_slopes, stage.units, last_step)
            brackets = replace(brackets, guess=roots)
        low, high = (end[brackets.features] for end in self._ends)
        inside = brackets.guess.clip(np.nextafter(low, high), high)
        return in_rows(inside, brackets.features, len(self.pairs))

    def _grid(self) -> FeaturePoints:
        """Both classes' landmarks inside the range, and more in any wide gap between them."""
        (low, high), classes = self._ends, self._pooled.classes
        ends = [points_at(np.arange(len(end)), end) for end in (low, high)]
        marks = np.concatenate([own.landmarks() for own in classes])
        features = marks.real.astype(np.intp)
        is_inside = (low[features] < marks.imag) & (marks.imag < high[features])
        grid = distinct(np.concatenate([marks[is_inside], *ends]))
        features, widest = grid.real.astype(np.intp), np.maximum(*(k.bandwidths for k in classes))
        is_wide = np.diff(grid.imag) > widest[features[1:]]
        wide = np.flatnonzero(is_wide & (features[1:] == features[:-1]))
        return distinct(np.append(grid, eighths(grid[wide], grid[wide + 1])))
