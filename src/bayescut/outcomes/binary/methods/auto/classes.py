"""Models of the two classes' own distributions, as members of the default's average.

A logistic regression learns only from how the labels mix. Where both classes have one shape, on x
or on log x, that shape fixes the form of log(f1 / f0), and all the rows tell what it is.

The shapes are those of log F, where z has the log density a z - (a + b) log(1 + e^z) - log B(a, b).
In a class, r u - c is z standardised, for the marker u. The log likelihood is concave in r and c.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import scipy

from bayescut.core.types import Floats
from bayescut.engine.averaging import TOLERANCE, Members, whitener
from bayescut.engine.grid import Grid
from bayescut.engine.newton import binomial, maximise

_LARGE = 200  # as a or b, it gives the limiting shape but for the far tails
# The (a, b) of each kind. On log x these are the log-normal, about the log-Laplace, the Weibull
# and Frechet, and the gamma and inverse gamma distributions.
SHAPES: dict[str, list[tuple[float, float]]] = {
    "normal classes": [(_LARGE, _LARGE)],
    "heavy-tailed classes": [(0.3, 0.3)],
    "extreme-value classes": [(1, _LARGE), (_LARGE, 1)],
    "log-gamma classes": [(2.5, _LARGE), (_LARGE, 2.5)],
}
# One spread for both classes, or a spread each: the prior standard deviation of r1 - r0, where r is
# near 1, and the share of the prior weight.
_SPREADS = {0.003: 1 / 3, 0.3: 2 / 3}
_VAGUE = (100, 5)  # the prior standard deviations of r, which a point mass leaves unbounded, and c
_CAP = 30  # robust standard units


@dataclass(frozen=True, eq=False)
class _LogF:
    """(models, 1, 1) `a` and `b`, the (models, 1, nodes) marker `u`, and the (2, nodes) `counts`.

    The coefficients are (r0, c0, r1, c1), with these (models, 4, 4) prior `precision` matrices.
    """

    a: Floats
    b: Floats
    u: Floats
    counts: Floats
    precision: Floats

    @cached_property
    def _moments(self) -> tuple[Floats, Floats, Floats]:
        """The mean and standard deviation of z, and the log of the density's constant."""
        special = scipy.special
        deviation = np.sqrt(special.zeta(2, self.a) + special.zeta(2, self.b))
        mean = special.digamma(self.a) - special.digamma(self.b)
        return mean, deviation, np.log(deviation) - special.betaln(self.a, self.b)

    @cached_property
    def _powers(self) -> Floats:
        """(models, nodes, 3): u^2, -u and 1, the products of the derivatives of r u - c."""
        u = self.u[:, 0]
        return np.stack([u * u, -u, np.ones_like(u)], axis=2)

    def z(self, beta: Floats) -> Floats:
        mean, deviation, _ = self._moments
        return mean + deviation * (beta[:, ::2, None] * self.u - beta[:, 1::2, None])

    def log_densities(self, beta: Floats) -> tuple[Floats, Floats, Floats]:
        """Shaped (models, 2, nodes); with the first and minus the second derivative by r u - c."""
        (_, deviation, constant), z, both = self._moments, self.z(beta), self.a + self.b
        softplus, share, variance = binomial(z)
        log_rate = np.log(np.maximum(beta[:, ::2, None], np.finfo(float).tiny))
        logs = self.a * z - both * softplus + (constant + log_rate)
        return logs, deviation * (self.a - both * share), deviation**2 * both * variance

    def objective(self, beta: Floats) -> tuple[Floats, Floats, Floats]:
        logs, slopes, bends = self.log_densities(beta)
        sizes, rates = self.counts.sum(axis=1), beta[:, ::2]
        penalty = (self.precision @ beta[..., None])[..., 0]
        gradient = -((slopes * self.counts) @ self._powers[..., 1:]).reshape(-1, 4) - penalty
        gradient[:, ::2] += sizes / rates
        sums, information = (bends * self.counts) @ self._powers, self.precision.copy()
        sums[..., 0] += sizes / rates**2
        information[:, :2, :2] += sums[:, 0, [[0, 1], [1, 2]]]
        information[:, 2:, 2:] += sums[:, 1, [[0, 1], [1, 2]]]
        value = (logs * self.counts).sum(axis=(1, 2)) - (penalty * beta).sum(axis=1) / 2
        return np.where(rates.min(axis=1) > 0, value, -np.inf), gradient, information


def fit_classes(grid: Grid, tied: Floats) -> tuple[Members, Floats]:
    """Fit every shape on each scale, with each spread. `tied` is the mass at each node's value.

    The other members model the labels alone. So a model's evidence is the likelihood of the labels,
    less Schwarz's penalty for two coefficients. That says nothing of how well it describes the
    marker, so each one's Anderson-Darling statistic is returned too.
    """
    counts = np.stack([grid.exposure - grid.totals, grid.totals]).clip(min=0)
    scales, sizes = _scales(grid, counts), counts.sum(axis=1)
    listed = [
        (kind, share / len(pairs) / len(scales), *pair, spread, scale)
        for kind, pairs in SHAPES.items()
        for pair in pairs
        for (spread, share), scale in product(_SPREADS.items(), scales)
    ]
    kinds, shares, a, b, spread, u = map(np.array, zip(*listed, strict=True))
    difference = np.outer([1, 0, -1, 0], [1, 0, -1, 0]) / spread[:, None, None] ** 2
    precision = difference + np.diag(np.tile(_VAGUE, 2) ** -2.0)
    models = _LogF(a[:, None, None], b[:, None, None], u[:, None], counts, precision)
    start = np.insert(u @ counts.T / sizes, [0, 1], 1, axis=1)
    beta, _, information = maximise(models.objective, start, TOLERANCE)

    logs, slopes, _ = models.log_densities(beta)
    curves = (logs[:, 1] - logs[:, 0] + np.log(sizes[1] / sizes[0])).clip(-30, 30)
    evidence = curves @ grid.totals - binomial(curves)[0] @ grid.exposure - np.log(sizes.sum())
    inverse = whitener(information)[0]
    scores = np.stack([slopes * models.u + 1 / beta[:, ::2, None], -slopes], axis=2)
    negative, positive = inverse[..., :2] @ scores[:, 0], inverse[..., 2:] @ scores[:, 1]
    influence = np.stack([positive - negative, negative], axis=2)
    members = Members(
        tuple(kinds.tolist()), shares, evidence, curves, positive - negative, influence
    )

    fitted = scipy.special.betainc(models.a, models.b, scipy.special.expit(models.z(beta)))
    misfit = _anderson_darling(counts, fitted).sum(axis=1) + _misfit_of_ties(grid.exposure, tied)
    return members, misfit


def _scales(grid: Grid, counts: Floats) -> list[Floats]:
    """x, and log x if it is positive, in pooled standard deviations."""
    found = []
    for values in (grid.nodes, np.log(grid.nodes)) if grid.nodes[0] > 0 else (grid.nodes,):
        u = grid.robust(values, _CAP)
        deviations = u - (counts @ u / counts.sum(axis=1))[:, None]
        found.append(u / np.sqrt(np.sum(counts * deviations**2) / counts.sum() + 1e-3))
    return found


def _mid_ranks(counts: Floats) -> tuple[Floats, Floats]:
    """The observed distribution function F, and F (1 - F), kept from zero in the far tails."""
    below = (np.cumsum(counts, axis=-1) - counts / 2) / counts.sum(axis=-1, keepdims=True)
    return below, below * (1 - below) + 0.01


def _anderson_darling(counts: Floats, fitted: Floats) -> Floats:
    """The statistic of each class against each model's distribution function: (models, 2)."""
    below, variance = _mid_ranks(counts)
    statistics: Floats = ((fitted - below) ** 2 / variance * counts).sum(axis=2)
    return statistics


def _misfit_of_ties(rows: Floats, tied: Floats) -> float:
    """No continuous curve can follow a jump of m in F: the mean squared miss is m^2 / 12."""
    return float(np.sum(tied * (tied / rows.sum()) ** 2 / 12 / _mid_ranks(rows)[1]))
