"""Models of the two classes' own distributions, as members of the default's average.

A logistic regression learns only from how the labels mix. Where both classes have one shape, on x
or on log x, that shape fixes the form of log(f1 / f0), and all the rows tell what it is.

The shapes are those of `LogF`. In a class, r u - c has one of them, for the marker u. The log
likelihood is concave in r and c.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.types import Floats
from bayescut.engine.averaging import TOLERANCE, Members, whitener
from bayescut.engine.grid import Grid
from bayescut.engine.newton import binomial, maximise_each
from bayescut.engine.rowwise import dot
from bayescut.outcomes.binary.methods.auto.log_f import LogF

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

_KINDS = [kind for kind, pairs in SHAPES.items() for _ in pairs]
_FAMILY = LogF(*np.array([pair for pairs in SHAPES.values() for pair in pairs]).T[..., None])
# (spreads, shapes): each model's share of its kind's prior weight.
_SHARES = np.outer(list(_SPREADS.values()), [1 / len(SHAPES[kind]) for kind in _KINDS])
# (spreads, 4, 4): of the prior of (r0, c0, r1, c1).
_PRECISION = np.array([np.outer([1, 0, -1, 0], [1, 0, -1, 0]) / own**2 for own in _SPREADS])
_PRECISION += np.diag(np.tile(_VAGUE, 2) ** -2.0)
_DESIGN, _COUNT = slice(1, 3), slice(3, 4)  # columns of `_ClassLikelihood._weights`


@dataclass(frozen=True, eq=False)
class _ClassLikelihood:
    """The (..., scales, nodes) marker `u`, and the (..., 2, nodes) `counts` of the classes.

    Coefficients are (..., scales, spreads, shapes, 4), and what they give at the nodes is
    (..., scales, spreads, 2, shapes, nodes). They may have one entry for both spreads.
    """

    u: Floats
    counts: Floats

    @cached_property
    def design(self) -> Floats:
        """(..., scales, 1, 1, 2, nodes): u and -1, the derivatives of r u - c."""
        return np.stack([self.u, np.full_like(self.u, -1)], axis=-2)[..., None, None, :, :]

    @cached_property
    def _weights(self) -> Floats:
        """(..., scales, 1, 2, nodes, 4): the counts times u^2, u, -1 and 1."""
        one = np.ones_like(self.u)
        powers = np.stack([self.u**2, self.u, -one, one], axis=-1)
        weights: Floats = self.counts[..., None, None, :, :, None] * powers[..., None, None, :, :]
        return weights

    @cached_property
    def _sums(self) -> Floats:
        """(..., scales, 1, 2, 1, 4): the same over all nodes."""
        sums: Floats = np.ones((1, self.u.shape[-1])) @ self._weights
        return sums

    def standardised(self, beta: Floats) -> Floats:
        """r u - c."""
        return _by_class(beta) @ self.design

    def objective(self, beta: Floats) -> tuple[Floats, Floats, Floats]:
        """The log posterior, its gradient and minus its Hessian.

        A row has z = mean + deviation (r u - c), and p = e^z / (1 + e^z). Its log likelihood is
        a z - (a + b) log(1 + e^z) + log r, and a constant. The first two derivatives of that by z
        are a - (a + b) p and -(a + b) p (1 - p).
        """
        family, own, weights, sums = _FAMILY, _by_class(beta), self._weights, self._sums
        a, both, deviation = family.a, family.a + family.b, family.deviation
        rates, sizes = own[..., :1], sums[..., _COUNT]
        of_z = own * deviation - family.mean * [0, 1]  # its coefficients in the design
        softplus, p, variance = binomial(of_z @ self.design)
        likelihood = a * (of_z @ sums[..., _DESIGN].mT) - both * (softplus @ weights[..., _COUNT])
        likelihood += sizes * (family.log_constant + _log_rates(rates))
        score = deviation * (a * sums[..., _DESIGN] - both * (p @ weights[..., _DESIGN]))
        score[..., :1] += sizes / rates
        curvature = deviation**2 * both * (variance @ weights)
        curvature[..., :1] += sizes / rates**2

        shrinkage = beta @ _PRECISION
        value = np.where(rates > 0, likelihood, -np.inf).sum(axis=-3)[..., 0]
        value = value - dot(shrinkage, beta) / 2
        information = np.broadcast_to(_PRECISION[:, None], (*shrinkage.shape, 4)).copy()
        for code, r in enumerate((0, 2)):
            by_rr, by_u, _, by_cc = np.moveaxis(curvature[..., code, :, :], -1, 0)
            information[..., r, r] += by_rr
            information[..., r, r + 1] = information[..., r + 1, r] = -by_u
            information[..., r + 1, r + 1] += by_cc
        return value, score.swapaxes(-2, -3).reshape(beta.shape) - shrinkage, information


def _by_class(beta: Floats) -> Floats:
    """(..., shapes, 4) coefficients as (..., 2, shapes, 2): r and c of each class."""
    return np.ascontiguousarray(beta.reshape(*beta.shape[:-1], 2, 2).swapaxes(-2, -3))


def _log_rates(rates: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(rates, np.finfo(float).tiny))
    return logs


def _listed(found: Floats, further: int = 0) -> Floats:
    """(..., scales, spreads, shapes) as (..., models), before so many `further` axes."""
    first = found.ndim - further - 3
    found = found.swapaxes(first, first + 2)
    return found.reshape(*found.shape[:first], -1, *found.shape[first + 3 :])


@dataclass(frozen=True, eq=False)
class ClassModels(Members):
    """The models of the classes, with the modes `beta` and the `information` there."""

    classes: _ClassLikelihood
    beta: Floats
    information: Floats
    log_odds: Floats
    probabilities: Floats

    @property
    def curves(self) -> Floats:
        return self.log_odds

    @property
    def means(self) -> Floats:
        return self.probabilities

    @cached_property
    def _moves(self) -> tuple[Floats, Floats]:
        """How far a further negative row, and a positive one, at each node moves the mode."""
        slopes = _FAMILY.slope(self.classes.standardised(self.beta))
        scores = slopes[..., None, :] * self.classes.design[..., None, :, :]
        scores[..., 0, :] += 1 / _by_class(self.beta)[..., :1]
        inverse = whitener(self.information)
        negative, positive = inverse[..., :2] @ scores[:, :, 0], inverse[..., 2:] @ scores[:, :, 1]
        return _listed(negative, 2), _listed(positive, 2)

    @cached_property
    def spread(self) -> Floats:
        negative, positive = self._moves
        return positive - negative

    @property
    def influence(self) -> Floats:
        return np.stack([self.spread, self._moves[0]], axis=2)


def class_counts(grid: Grid) -> Floats:
    """The negatives and the positives at each node, shaped (..., 2, nodes)."""
    return np.stack([grid.exposure - grid.totals, grid.totals], axis=-2).clip(min=0)


def fit_classes(grid: Grid) -> tuple[ClassModels, Floats]:
    """Fit every shape on each scale, with each spread.

    The other members model the labels alone. So a model's evidence is the likelihood of the labels,
    less Schwarz's penalty for two coefficients. That says nothing of how well it describes the
    marker, so each one's Anderson-Darling statistic is returned too.
    """
    counts, features = class_counts(grid), grid.nodes.shape[:-1]
    u, sizes = _scales(grid, counts), counts.sum(axis=-1)
    start = np.ones((*u.shape[:-1], 1, len(_KINDS), 4))
    start[..., 1::2] = (u @ counts.mT / sizes[..., None, :])[..., None, None, :]
    beta, _, information = maximise_each(
        lambda some: _ClassLikelihood(u[some], counts[some]).objective, features, start, TOLERANCE
    )
    classes, scales = _ClassLikelihood(u, counts), u.shape[-2]
    t = classes.standardised(beta)
    logs = _FAMILY.log_density(t) + _log_rates(_by_class(beta)[..., :1])
    prior_log_odds = np.log(sizes[..., 1] / sizes[..., 0])[..., None, None]
    curves = (_listed(logs[..., 1, :, :] - logs[..., 0, :, :], 1) + prior_log_odds).clip(-30, 30)
    cumulant, means, _ = binomial(curves)
    labels = curves @ grid.totals[..., None] - cumulant @ grid.exposure[..., None]
    evidence = labels[..., 0] - np.log(sizes.sum(axis=-1, keepdims=True))
    kinds = tuple(np.repeat(_KINDS, len(_SPREADS) * scales).tolist())
    shares = _listed(np.broadcast_to(_SHARES / scales, (scales, *_SHARES.shape)))
    members = ClassModels(kinds, shares, evidence, classes, beta, information, curves, means)
    misfit = _listed(_anderson_darling(counts, _FAMILY.distribution(t)))
    return members, misfit + _misfit_of_ties(grid.exposure, grid.tied)


def _scales(grid: Grid, counts: Floats) -> Floats:
    """x, and log x if it is positive, in pooled standard deviations: (..., scales, nodes)."""
    found = [grid.x, grid.log_x] if (grid.nodes[..., 0] > 0).all() else [grid.x]
    u, sizes = np.stack(found, axis=-2), counts.sum(axis=-1)[..., None, :]
    deviations = u[..., None, :] - (u @ counts.mT / sizes)[..., None]
    variance = (counts[..., None, :, :] * deviations**2).sum(axis=(-2, -1)) / sizes.sum(axis=-1)
    scaled: Floats = u / np.sqrt(variance + 1e-3)[..., None]
    return scaled


def _mid_ranks(counts: Floats) -> tuple[Floats, Floats]:
    """The observed distribution function F, and F (1 - F), kept from zero in the far tails."""
    below = (np.cumsum(counts, axis=-1) - counts / 2) / counts.sum(axis=-1, keepdims=True)
    return below, below * (1 - below) + 0.01


def _anderson_darling(counts: Floats, fitted: Floats) -> Floats:
    """The sum of the classes' statistics against each fitted F: (..., scales, spreads, shapes)."""
    below, variance = _mid_ranks(counts)
    squares = (fitted - below[..., None, None, :, None, :]) ** 2
    weights = (counts / variance)[..., None, None, :, :, None]
    statistics: Floats = (squares @ weights).sum(axis=-3)
    return statistics[..., 0]


def _misfit_of_ties(rows: Floats, tied: Floats) -> Floats:
    """No continuous curve can follow a jump of m in F: the mean squared miss is m^2 / 12."""
    misses = tied * (tied / rows.sum(axis=-1, keepdims=True)) ** 2 / 12 / _mid_ranks(rows)[1]
    total: Floats = misses.sum(axis=-1, keepdims=True)
    return total
