"""A Gaussian mixture by the EM algorithm, started from k-means.

A search fits dozens of small mixtures, and each fold repeats it. Here a step is two products of
matrices, which makes that several times quicker than scikit-learn's general code.
"""

import math
from typing import NamedTuple

import numpy as np

from bayescut.boundaries.models.products import RowProducts, outer, quadratic_forms
from bayescut.boundaries.models.training import Components, resolution
from bayescut.core.types import Floats

_MOST_STEPS = 100
_K_MEANS_STEPS = 10
_K_MEANS_ROWS = 1000
_SETTLED = 1e-3  # the gain in log-likelihood, for each row, at which EM stops


class EmFit(NamedTuple):
    """A mixture, and its BIC: parameters * log(rows) - 2 * log-likelihood."""

    components: Components
    bic: float


class Em:
    """Fits mixtures to the rows `x`, which must be free of units."""

    def __init__(self, x: Floats) -> None:
        self.rows = RowProducts(x)
        # No component may be narrower than the step to which the values were rounded.
        self.floor = max(1e-4, (resolution(x) ** 2).mean() / 12) * np.eye(x.shape[1])

    def fit(self, size: int, tied: bool) -> EmFit:
        """`size` components, which share one covariance if `tied`."""
        shares, last = self._k_means(size), -np.inf
        d, n = self.rows.u[1:].shape
        for _ in range(_MOST_STEPS):
            components = self._maximise(shares, tied)
            shares, log_likelihood = self._expect(components)
            if log_likelihood - last < _SETTLED * n:
                break
            last = log_likelihood
        parameters = size * (d + 1) - 1 + (1 if tied else size) * d * (d + 1) // 2
        return EmFit(components, parameters * math.log(n) - 2 * log_likelihood)

    def _maximise(self, shares: Floats, tied: bool) -> Components:
        moments = self.rows.moments(shares)
        counts = moments[:, 0, 0] + 1e-12  # a component may lose every row
        means = moments[:, 0, 1:] / counts[:, None]
        covariances = moments[:, 1:, 1:] / counts[:, None, None] - outer(means)
        if tied:
            covariances[:] = np.average(covariances, axis=0, weights=counts)
        return counts / counts.sum(), means, covariances + self.floor

    def _expect(self, components: Components) -> tuple[Floats, float]:
        """Each component's share of each row, as (components, rows), and the log-likelihood."""
        weights, means, covariances = components
        forms = quadratic_forms(means, np.asarray(np.linalg.inv(covariances), float)) / -2
        forms[:, 0, 0] += np.log(weights) - np.linalg.slogdet(2 * np.pi * covariances)[1] / 2
        terms = self.rows.quadratic(forms)
        top = terms.max(axis=0)
        terms -= top
        np.exp(np.maximum(terms, -60, out=terms), out=terms)
        totals = terms.sum(axis=0)
        terms /= totals
        return terms, float((top + np.log(totals)).sum())

    def _k_means(self, size: int) -> Floats:
        """Which cluster each row is in, as (clusters, rows) of 0 and 1."""
        centres = self._seeds(size)
        some = np.ascontiguousarray(self.rows.u[:, :: self.rows.u.shape[1] // _K_MEANS_ROWS + 1])
        for _ in range(_K_MEANS_STEPS):
            sums, last = _nearest(centres, some) @ some.T, centres
            centres = np.where(sums[:, :1], sums[:, 1:] / np.maximum(sums[:, :1], 1), last)
            if ((centres - last) ** 2).sum() < 1e-3:
                break
        return _nearest(centres, self.rows.u)

    def _seeds(self, size: int) -> Floats:
        """Greedy k-means++: of a few rows, drawn by their squared distance, keep the best."""
        x, random = self.rows.u[1:], np.random.default_rng(0)
        lengths, gaps, seeds = (x**2).sum(axis=0), np.full(x.shape[1], 1e100), []
        for uniform in random.random((size, 2 + int(math.log(size)))):
            cumulative = gaps.cumsum()
            picks = cumulative.searchsorted(uniform * cumulative[-1])
            squares = lengths[picks, None] - 2 * x[:, picks].T @ x + lengths
            trials = np.minimum(np.abs(squares), gaps)
            best = trials.sum(axis=1).argmin()
            gaps = trials[best]
            seeds.append(picks[best])
        return np.asarray(x[:, seeds].T)


def _nearest(centres: Floats, u: Floats) -> Floats:
    """1 for the centre nearest to each column (1, x) of `u`, and 0 for the others."""
    # The small offsets break ties between centres that are equally near.
    sizes = (centres**2).sum(axis=1) + 1e-6 * np.arange(len(centres))
    distances = np.column_stack([sizes, -2 * centres]) @ u
    return np.asarray(distances == distances.min(axis=0), dtype=float)
