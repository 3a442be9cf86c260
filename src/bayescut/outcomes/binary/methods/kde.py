"""Where the kernel densities of the two classes cross."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import scipy

from bayescut.core.errors import between, choose
from bayescut.core.options import documented, option
from bayescut.core.types import Floats
from bayescut.engine.bandwidths import nrd0, sheather_jones
from bayescut.engine.moments import class_moments, quantile
from bayescut.engine.rowwise import dot, interpolate
from bayescut.engine.sample import ClassRows, Sample
from bayescut.engine.tally import Batch, Tally, thinned
from bayescut.outcomes.binary.methods.base import Fitter, JointMethod
from bayescut.outcomes.binary.methods.fits import Fit, sign_changes
from bayescut.outcomes.binary.methods.kernel_fit import KernelFit
from bayescut.outcomes.binary.methods.kernels import Kernels

# Resamples whose bandwidths differ by less than this share of them use one matrix of kernels.
_BANDWIDTH_STEP = 0.04
_SETTLED = _BANDWIDTH_STEP / 40  # so a change this small ends the search for one
_GRID = 160


@documented()
@dataclass(frozen=True)
class Kde(JointMethod):
    """A Gaussian kernel density for each class. With `criterion="bayes"`, kernel naive Bayes.

    Each density is sum_i phi((x - x_i) / h) / (n h). Crossings are roots of the exact log ratio.

    Parameters
    ----------
    {options}

    Examples
    --------
    >>> import bayescut as bc
    >>> x, y = [1, 2, 3, 4, 7, 8, 9, 10], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> round(bc.cutpoint(x, y, method=bc.Kde(bandwidth=1.5), n_resamples=0).cut, 6)
    5.5
    """

    bandwidth: Literal["nrd0", "sj"] | float = option(
        "nrd0",
        "For kde: nrd0 (Silverman's rule, R's default) or sj (Sheather and Jones), for each class "
        "by itself; or one number for both, in the marker's units.",
    )

    name = "kde"
    description = "estimating each class's density with Gaussian kernels"
    cites = ("fluss",)
    uses_values = True

    def __post_init__(self) -> None:
        if isinstance(self.bandwidth, str):
            choose("bandwidth (or give a number)", self.bandwidth, {"nrd0": 0, "sj": 0})
        else:
            between("bandwidth", self.bandwidth)

    def described(self) -> str:
        rules = {"nrd0": "Silverman's rule", "sj": "the method of Sheather and Jones"}
        if isinstance(self.bandwidth, str):
            return f"{self.description}, with bandwidths by {rules[self.bandwidth]}"
        return f"{self.description} of bandwidth {self.bandwidth:g}"

    def kernels(self, rows: ClassRows) -> Kernels:
        """The density of one class, whose values are not all alike."""
        values, masses = rows.values, rows.masses
        if not isinstance(self.bandwidth, str):
            return Kernels(values, float(self.bandwidth), masses)
        deviation, iqr = _deviation(rows), _quantile(rows, 0.75) - _quantile(rows, 0.25)
        if self.bandwidth == "nrd0":
            return Kernels(values, float(nrd0(deviation, iqr, rows.size)), masses)
        counts = np.broadcast_to(1 if masses is None else masses, (1, len(values)))
        [bandwidth] = sheather_jones(values, counts, np.array([deviation]), np.array([iqr]))
        return Kernels(values, float(bandwidth), masses)

    def check(self, sample: Sample) -> None:
        (self.require_spread if isinstance(self.bandwidth, str) else self.require_finite)(sample)

    def fit(self, sample: Sample) -> Fit:
        self.check(sample)
        return next(self.fit_each([sample], [[0]]))

    def fit_each(self, samples: Sequence[Sample], groups: Iterable[list[int]]) -> Iterator[Fit]:
        for group in groups:
            yield KernelFit([[self.kernels(rows) for rows in samples[at].classes] for at in group])

    def _resampled_bandwidths(self, batch: Batch) -> Floats:
        if not isinstance(self.bandwidth, str):
            return np.full((2, len(batch)), float(self.bandwidth))
        _, deviations = class_moments(batch, batch.tally.values)
        for code, own in enumerate(batch.tally.masses > 0):
            values, counts = batch.tally.values[own], batch.masses[code][:, own]
            iqr = quantile(values, counts, 0.75) - quantile(values, counts, 0.25)
            if self.bandwidth == "nrd0":
                deviations[code] = nrd0(deviations[code], iqr, float(batch.tally.sizes[code]))
            else:
                deviations[code] = sheather_jones(values, counts, deviations[code], iqr, _SETTLED)
        return deviations

    def fitter(self, tally: Tally) -> Fitter:
        grid, held = _grid(tally.values), tally.masses > 0
        own = self._resampled_bandwidths(tally.as_batch())

        @cache
        def kernels(code: int, step: int) -> tuple[Floats, Floats]:
            """Each row's kernel and its integral on the grid, and the log of the kernels' scale."""
            bandwidth = own[code, 0] * np.exp(step * _BANDWIDTH_STEP)
            with np.errstate(over="ignore"):  # a resample may have next to no spread
                z = ((grid - tally.values[held[code], None]) / bandwidth).clip(-1e150, 1e150)
            least = (z**2).min(axis=0)
            heights = np.exp(np.maximum((least - z**2) / 2, -600))
            below, is_near = np.where(z > 0, 1, scipy.special.ndtr(-9)), np.abs(z) < 9
            below[is_near] = scipy.special.ndtr(z[is_near])
            matrix = np.hstack([heights, below])
            return matrix / tally.sizes[code], -least / 2 - np.log(bandwidth)

        def fit(batch: Batch) -> Fit:
            steps = np.rint(np.log(self._resampled_bandwidths(batch) / own) / _BANDWIDTH_STEP)
            logs, below = np.empty((2, 2, len(batch), len(grid)))
            for code in range(2):
                counts = batch.masses[code][:, held[code]].astype(float)
                for step in np.unique(steps[code]):
                    rows = steps[code] == step
                    matrix, log_scale = kernels(code, int(step))
                    density, below[code, rows] = np.hsplit(counts[rows] @ matrix, 2)
                    logs[code, rows] = np.log(density) + log_scale
            return _GridFit(grid, logs[1] - logs[0], below)

        return fit


def _deviation(rows: ClassRows) -> float:
    """The standard deviation, with n - 1."""
    values, size = rows.values, rows.size
    middle, span = values[len(values) // 2], values[-1] - values[0]
    # Squares must not overflow, vanish or cancel. Most features are safe as they stand.
    is_safe = 1e-100 < span < 1e100 and abs(middle) < span
    scaled, unit = (values, 1.0) if is_safe else ((values - middle) / span, span)
    weighted = scaled if rows.masses is None else scaled * rows.masses
    squares = dot(weighted, scaled) - weighted.sum() ** 2 / size
    return float(unit * math.sqrt(squares / (size - 1)))


def _quantile(rows: ClassRows, share: float) -> float:
    """The quantile that R and NumPy give by default."""
    rank, part = divmod(share * (round(rows.size) - 1), 1)
    low, high = rows.at_ranks(np.array([rank, rank + 1], np.int64)).tolist()
    return float(low + part * (high - low))


def _grid(values: Floats) -> Floats:
    """Points that follow the rows, and that also cross any wide gap between them."""
    marks = values[thinned(len(values), _GRID)]
    inside = np.linspace(marks[:-1], marks[1:], _GRID // len(marks) + 1, endpoint=False)
    return np.unique(np.concatenate([inside.ravel(), np.linspace(marks[0], marks[-1], 32)]))


@dataclass(frozen=True, eq=False)
class _GridFit(Fit):
    """The densities of resamples, known on a grid."""

    grid: Floats
    log_ratios: Floats
    below: Floats

    def log_ratio(self, x: Floats) -> Floats:
        return interpolate(self.grid, self.log_ratios, x)

    def shares_below(self, cuts: Floats) -> Floats:
        return np.where(np.isnan(cuts), 1.0, interpolate(self.grid, self.below, cuts))

    def crossings(self, level: float) -> Floats:
        return sign_changes(self.grid, self.log_ratios - level)
