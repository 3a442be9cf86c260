"""A user's density and sampler, and the test that they describe one distribution."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from bayescut.boundaries.models.gaussians import Gaussians
from bayescut.boundaries.models.laws.base import HUGE, Law
from bayescut.core.errors import InputError
from bayescut.core.types import Floats, Ints

_PILOT, _TESTED = 2**13, 2**16
_CELLS = 16
_STANDARD_ERRORS = 6.5  # one comparison in 1e10 passes this by chance


class Sampled(Law):
    """`density(x)` takes the points that `sampler(n, rng)` returns: (n,) or (n, features)."""

    def __init__(
        self,
        name: str,
        density: Callable[[Floats], Any],
        sampler: Callable[[int, np.random.Generator], Any],
        is_log: bool = False,
    ) -> None:
        self.name, self._density, self._sampler, self._is_log = name, density, sampler, is_log
        first, again, other = (self._ask(_PILOT, np.random.default_rng(s)) for s in (0, 0, 1))
        if len(first) != _PILOT or first.ndim > 2 or not first.size:
            raise InputError(
                f"The sampler must return a row a point: asked for {_PILOT:,}, it returned the "
                f"shape {first.shape}."
            )
        self._row = first.shape[1:]
        self.discrete = (False,) * first[0].size
        self.pilot = first.reshape(_PILOT, -1)
        # Several equal points, or equal samples, would make the error of an integral seem small.
        if min(len(np.unique(column)) for column in self.pilot.T) < _PILOT // 2:
            raise InputError(
                "The sampler repeats its values, which no density allows. For a discrete feature, "
                "use a discrete SciPy distribution."
            )
        if not np.array_equal(first, again) or np.array_equal(first, other):
            raise InputError(
                "The sampler must take all its random numbers from the generator that it is "
                "given, as in lambda n, rng: rng.normal(size=n)."
            )
        self._check_agreement()

    def _ask(self, count: int, random: np.random.Generator) -> Floats:
        points = _as_floats(self._sampler(count, random), "sampler")
        if not np.isfinite(points).all():
            raise InputError("The sampler returned NaN or infinity. Every point must be finite.")
        return points

    def from_cube(self, cube: Floats, random: np.random.Generator) -> Floats:
        points = self._ask(len(cube), random) if len(cube) else cube
        if points.size != cube.size:
            raise InputError(
                f"Asked for {len(cube):,} points, the sampler returned the shape {points.shape}."
            )
        return random.permutation(points.reshape(cube.shape))  # it may return them in order

    def log_density(self, points: Floats) -> Floats:
        if not len(points):
            return np.empty(0)
        given = points.reshape(-1, *self._row)
        with np.errstate(all="ignore"):
            values = _as_floats(self._density(given.copy()), "density")
            if values.shape not in {(len(points),), (len(points), 1)}:
                raise InputError(
                    f"The density must return one number a point: given the shape {given.shape}, "
                    f"it returned the shape {values.shape}."
                )
            values = values.ravel()
            if not self._is_log and (negative := np.flatnonzero(values < 0)).size:
                raise InputError(
                    f"The density is negative, {values[negative[0]]:.3g}, at "
                    f"{_place(points[negative[0]])}. Return the density itself, not its "
                    "logarithm, and 0 outside its support."
                )
            logs = values if self._is_log else np.log(values)
        # Outside the support, formulas such as exp(-x) * (x > 0) and sqrt(x) give NaN.
        return np.where(np.isnan(logs), -np.inf, np.minimum(logs, HUGE))

    def _check_agreement(self) -> None:
        """Compare the density f with the sampler through a Gaussian mixture q like their points.

        For any region, the mean of q / (f + q) over it under the sampler equals that of
        f / (f + q) under q, if the sampler draws from f. Both are means of numbers from 0 to 1,
        so their standard errors hold for any tails and any number of features.
        """
        random = np.random.default_rng(2)
        bridge = _bridge(self.pilot)
        samples = self.draw(_TESTED, random), _draw(bridge, random)
        logs = [self.log_density(points) for points in samples]
        if (is_void := logs[0] == -np.inf).mean() > 1e-4:
            raise InputError(
                f"The density disagrees with its sampler: it is 0 or NaN at {is_void.mean():.2%} "
                f"of the sampler's points, such as {_place(samples[0][is_void][0])}."
            )
        odds = [own - bridge.log_sums(x)[:, 0] for own, x in zip(logs, samples, strict=True)]
        regions = [_regions(self.pilot, bridge, points) for points in samples]
        if not (place := _disagreement(odds, regions, samples[0])):
            return
        scale = _log_integral(odds)
        if np.isfinite(scale) and not _disagreement([o - scale for o in odds], regions, samples[0]):
            raise InputError(
                f"The density disagrees with its sampler: it integrates to about "
                f"{np.exp(scale):.4g} where the sampler draws, not to 1. Divide it by its "
                "integral, and return 0 outside its support."
            )
        raise InputError(
            f"The density disagrees with its sampler, most clearly near {place}. Check that both "
            "have the same parameters, and that the density is 0 outside its support."
        )


def _as_floats(answer: Any, what: str) -> Floats:
    try:
        return np.atleast_1d(np.asarray(answer, dtype=np.float64))
    except (TypeError, ValueError):
        raise InputError(f"The {what} must return an array of numbers.") from None


def _place(point: Floats) -> str:
    return f"({', '.join(f'{x:.4g}' for x in point)})"


def _bridge(pilot: Floats) -> Gaussians:
    """A Gaussian for each cell of the points, which are halved along their widest feature."""
    low, high = np.quantile(pilot, [0.25, 0.75], axis=0)
    cells = [pilot]
    while len(cells) < _CELLS and len(cells[0]) > 40 * pilot.shape[1]:
        widest = [
            (np.ptp(np.quantile(c, [0.1, 0.9], axis=0), axis=0) / (high - low)) for c in cells
        ]
        ordered = [c[np.argsort(c[:, w.argmax()])] for c, w in zip(cells, widest, strict=True)]
        cells = [half for own in ordered for half in np.array_split(own, 2)]
    # Clipping keeps a heavy tail from spreading its cell's Gaussian too thin.
    cells = [np.clip(own, *np.quantile(own, [0.02, 0.98], axis=0)) for own in cells]
    means = np.array([own.mean(axis=0) for own in cells])
    spreads = np.array([np.atleast_2d(np.cov(own.T)) for own in cells])
    spreads *= 1.3 * (1 + 1e-9 * np.eye(pilot.shape[1]))
    count = len(cells)
    return Gaussians.of(means, spreads, np.full(count, 1 / count), np.zeros(count, int))


def _draw(bridge: Gaussians, random: np.random.Generator) -> Floats:
    count, d = bridge.means.shape
    noise = random.standard_normal((count, _TESTED // count, d))
    return np.concatenate(bridge.means[:, None] + noise @ np.linalg.inv(bridge.whiteners).mT)


def _regions(pilot: Floats, bridge: Gaussians, points: Floats) -> list[Ints]:
    """Each point's region in several partitions: none, the cells, and each feature's ranges."""
    partitions = [np.zeros(len(points), np.int64), bridge.log_terms(points).argmax(axis=0)]
    for shares in ([0.5], [0.15, 0.85], [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]):
        partitions += map(np.searchsorted, np.quantile(pilot, shares, axis=0).T, points.T)
    return partitions


def _shares(odds: list[Floats]) -> tuple[Floats, Floats]:
    """q / (f + q) at the sampler's points and f / (f + q) at the bridge's, from log(f / q)."""
    return scipy.special.expit(-odds[0]), scipy.special.expit(odds[1])


def _disagreement(odds: list[Floats], regions: list[list[Ints]], points: Floats) -> str:
    """A place in the region where the two sums differ most, if that is more than chance."""
    (ours, theirs), worst, place = _shares(odds), _STANDARD_ERRORS, ""
    for one, other in zip(*regions, strict=True):
        count = max(one.max(), other.max()) + 1
        sums = np.array([np.bincount(one, ours, count), np.bincount(other, theirs, count)])
        squares = np.bincount(one, ours**2, count) + np.bincount(other, theirs**2, count)
        # The 1 guards a region that has few points.
        variances = squares - (sums**2).sum(axis=0) / _TESTED + 1
        scores = np.abs(sums[0] - sums[1]) / np.sqrt(variances)
        if scores.max() > worst:
            inside = points[one == scores.argmax()]
            worst, place = scores.max(), _place(np.median(inside if len(inside) else points, 0))
    return place


def _log_integral(odds: list[Floats]) -> float:
    """The log of the density's integral, if it is the sampler's density but for a factor."""
    scale = float(np.median(odds[0]))
    with np.errstate(all="ignore"):
        for _ in range(5):
            ours, theirs = _shares([own - scale for own in odds])
            scale += np.log(theirs.sum() / ours.sum())
    return scale
