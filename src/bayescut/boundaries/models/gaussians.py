"""Weighted Gaussian components, and their log densities summed by group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from bayescut.boundaries.models.products import PAIRS_UP_TO, RowProducts, quadratic_forms
from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.types import Floats, Ints

_FAR = 1e6
_HUGE = 1e300
_MANY_TERMS, _MANY_POINTS = 40, 200  # from which a first pass in single precision pays
_CLEAR = 1e-3  # a relative lead that its rounding cannot overturn


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Terms `exp(log_peak - |whitener (x - mean)|^2 / 2)`, sorted by their group's code.

    Every group from 0 to the last has a term.
    """

    means: Floats
    whiteners: Floats  # inverse Cholesky factors, lower triangular
    log_peaks: Floats
    codes: Ints

    @classmethod
    def of(cls, means: Floats, covariances: Floats, masses: Floats, codes: Ints) -> "Gaussians":
        """The terms `mass * N(x; mean, covariance)`, less those of no mass."""
        kept = np.flatnonzero(masses > 0)
        kept = kept[np.argsort(codes[kept], kind="stable")]
        sds, correlations = standardise(covariances[kept])
        whiteners = np.tril(np.linalg.inv(np.linalg.cholesky(correlations))) / sds[:, None, :]
        log_scale = np.log(np.diagonal(whiteners, axis1=1, axis2=2) / np.sqrt(2 * np.pi))
        return cls(means[kept], whiteners, np.log(masses[kept]) + log_scale.sum(1), codes[kept])

    @cached_property
    def groups(self) -> list[slice]:
        """The rows of each group."""
        starts = np.searchsorted(self.codes, np.arange(self.codes[-1] + 2)).tolist()
        return [slice(start, stop) for start, stop in pairwise(starts)]

    def whitened(self, points: Floats) -> list[Floats]:
        """Each coordinate of `whitener (x - mean)`, as (terms, n)."""
        # Subtracting first keeps every digit where the means are far from zero.
        offsets = [column - mean[:, None] for column, mean in zip(points.T, self.means.T)]  # noqa: B905
        for row in reversed(range(len(offsets))):
            offsets[row] *= self.whiteners[:, row, row, None]
            for column in np.flatnonzero(self._is_coupled[row]):
                offsets[row] += self.whiteners[:, row, column, None] * offsets[column]
        return offsets

    def log_terms(self, points: Floats) -> Floats:
        """The log of each term at each point, as (terms, n)."""
        total, *others = (np.square(z, out=z) for z in self.whitened(points))
        for square in others:
            total += square
        total *= -0.5
        total += self.log_peaks[:, None]
        return total

    def safe_log_terms(self, points: Floats) -> Floats:
        """`log_terms`, raised where all are below `-_FAR` so that their differences are kept."""
        with np.errstate(over="ignore", invalid="ignore"):
            terms = self.log_terms(np.asfortranarray(points))
            if (is_far := ~(terms.max(axis=0) > -_FAR)).any():
                terms[:, is_far] = self._far_terms(points[is_far], terms[:, is_far].argmax(axis=0))
        return terms

    def log_sums(self, points: Floats) -> Floats:
        """The log of each group's sum at each point, as (n, groups).

        Where even the largest is below `-_FAR` it is raised to that, and the differences are kept.
        """
        sums = np.empty((len(self.groups), len(points)))
        for block in self.blocks(len(points)):
            terms = self.safe_log_terms(points[block])
            for row, group in zip(sums, self.groups, strict=True):
                row[block] = log_sum(np.maximum(terms[group], -_HUGE))
        return sums.T

    def largest(self, points: Floats) -> Ints:
        """The group with the largest of the `log_sums` at each point, found several times faster.

        The terms are first summed in single precision. Only close calls are then made exactly.
        """
        if len(points) < _MANY_POINTS or self._forms is None or len(self.groups) < 2:
            return np.asarray(self.log_sums(points).argmax(axis=1))
        centre, unit, forms = self._forms
        sums = np.empty((len(self.groups), len(points)))
        with np.errstate(over="ignore"):
            standard = np.clip((points - centre) / unit, -_FAR, _FAR)
        for block in blocks(len(points), len(forms), 4 * IN_CACHE):
            terms = RowProducts(standard[block]).quadratic(forms).astype(np.float32)
            np.exp(np.maximum(terms, -80, out=terms), out=terms)
            for row, group in zip(sums, self.groups, strict=True):
                row[block] = np.ones(len(terms[group]), np.float32) @ terms[group]
        second, first = np.sort(sums, axis=0)[-2:]
        is_close = first - second < _CLEAR * first + len(forms) * (1e-7 * first + np.exp(-79))
        calls = sums.argmax(axis=0)
        calls[is_close] = self.log_sums(points[is_close]).argmax(axis=1)
        return np.asarray(calls)

    @cached_property
    def _forms(self) -> tuple[Floats, Floats, Floats] | None:
        """A centre, a unit, and each log term as a quadratic form. None if that would not pay."""
        if len(self.means) < _MANY_TERMS or self.means.shape[1] > PAIRS_UP_TO:
            return None
        centre, unit = np.median(self.means, axis=0), 1 / np.abs(self.whiteners).max(axis=(0, 1))
        means, whiteners = (self.means - centre) / unit, self.whiteners * unit
        # Expanding the square loses digits where a term lies or reaches very far from the centre.
        reach = np.abs(means).max() + 20 * np.abs(np.linalg.inv(whiteners)).max()
        if reach > _FAR / 100:
            return None
        forms = quadratic_forms(means, whiteners.mT @ whiteners) / -2
        forms[:, 0, 0] += self.log_peaks - self.log_peaks.max()
        return centre, unit, forms

    def _far_terms(self, points: Floats, nearest: Ints) -> Floats:
        """Far away, rounding swamps the difference of two squares. Take it as (a - b)(a + b)."""
        terms = np.empty((len(self.means), len(points)))
        for own in np.unique(nearest):
            offsets, whitener = (points[nearest == own] - self.means[own]).T, self.whiteners[own]
            apart = (self.whiteners - whitener) @ offsets
            apart += self.whiteners @ (self.means[own] - self.means)[:, :, None]
            squares = (apart * (apart + 2 * whitener @ offsets)).sum(axis=1)
            terms[:, nearest == own] = self.log_peaks[:, None] - squares / 2
        terms = np.nan_to_num(terms, nan=-_HUGE, posinf=_HUGE, neginf=-_HUGE)
        return np.asarray(terms - terms.max(axis=0) - _FAR)

    def blocks(self, points: int) -> Iterator[slice]:
        """Runs of at least 32 points, for which one group's temporary arrays stay in the cache."""
        terms = 2 * len(self.codes) // min(len(self.groups), 32)
        return blocks(points, min(4 * terms, IN_CACHE // 32))

    def share_components(self) -> bool:
        """Whether two terms differ in nothing but their weight."""
        shapes = np.column_stack([self.means, self.whiteners.reshape(len(self.means), -1)])
        return len({shape.tobytes() for shape in shapes}) < len(shapes)

    def on_plane(self, leading: Floats, origin: Floats, basis: Floats) -> "Gaussians":
        """The terms as functions of u, for x = (leading, origin + basis u) and a lower basis."""
        held = len(leading)
        # Not einsum: with no feature held, it reads unset memory and can give NaN for zero.
        z = (self.whiteners[:, :, :held] * (leading - self.means[:, :held])[:, None]).sum(axis=2)
        whiteners = self.whiteners[:, held:, held:]
        means = self.means[:, held:] - np.linalg.solve(whiteners, z[:, held:, None])[:, :, 0]
        means = (means - origin) @ np.tril(np.linalg.inv(basis)).T
        log_peaks = self.log_peaks - np.square(z[:, :held]).sum(axis=1) / 2
        return Gaussians(means, whiteners @ basis, log_peaks, self.codes)

    @cached_property
    def _is_coupled(self) -> Floats:
        return np.asarray(np.tril(np.abs(self.whiteners).max(axis=0), -1))


def exp(logs: Floats) -> Floats:
    """exp(max(logs, -700)), for logs less their largest. Underflow would be many times slower."""
    floored = np.maximum(logs, -700.0)
    return np.asarray(np.exp(floored, out=floored))


def log_sum(terms: Floats) -> Floats:
    """log(sum(exp(terms))) down the first axis. SciPy's `logsumexp` is several times slower."""
    top = terms.max(axis=0)
    return np.asarray(top + np.log(exp(terms - top).sum(axis=0)))


def normalised(log_scores: Floats) -> Floats:
    """Each row's log scores as log probabilities."""
    return log_scores - log_sum(log_scores.T)[:, None]


def standardise(covariances: Floats) -> tuple[Floats, Floats]:
    """Standard deviations and correlations, so that no later step depends on the units."""
    sds = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
    return sds, covariances / sds[:, :, None] / sds[:, None, :]
