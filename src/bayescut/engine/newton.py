"""Penalised regression by Newton's method, for several models and many resamples at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from bayescut.core.types import Bools, Floats

# From the linear predictor eta: the cumulant b(eta), the mean b'(eta) and the variance b''(eta).
# A point's log likelihood is total * eta - exposure * b(eta), as in any generalised linear model.
Likelihood: TypeAlias = Callable[[Floats], tuple[Floats, Floats, Floats]]
# From (..., terms) coefficients: the log posterior, its gradient, and minus its Hessian.
Objective: TypeAlias = Callable[[Floats], tuple[Floats, Floats, Floats]]

_SURE = 700.0  # log odds past which the odds would overflow


def binomial(log_odds: Floats) -> tuple[Floats, Floats, Floats]:
    """The total is the number of positives, and the exposure the number of rows."""
    # Most of a fit's time is spent here, so arrays are used again.
    odds = np.minimum(log_odds, _SURE)
    total = 1 + np.exp(odds, out=odds)
    cumulant, mean = np.log(total), np.divide(odds, total, out=odds)
    return np.maximum(cumulant, log_odds, out=cumulant), mean, np.divide(mean, total, out=total)


def gaussian(mean: Floats) -> tuple[Floats, Floats, Floats]:
    """The total is the sum of scores of unit variance, and the exposure the number of rows."""
    return mean**2 / 2, mean, np.ones_like(mean)


def maximise(
    objective: Objective, start: Floats, tolerance: float
) -> tuple[Floats, Floats, Floats]:
    """The modes of concave objectives, their values there, and the information.

    Newton's method stops with a step that adds less than `tolerance` to any of them. A step that
    overshoots is halved.
    """

    def as_one_feature(beta: Floats) -> tuple[Floats, Floats, Floats]:
        value, gradient, information = objective(beta[0])
        return value[None], gradient[None], information[None]

    return maximise_each(lambda _: as_one_feature, (), start, tolerance)


def maximise_each(
    objective_of: Callable[[Bools], Objective],
    features: tuple[int, ...],
    start: Floats,
    tolerance: float,
) -> tuple[Floats, Floats, Floats]:
    """`maximise` for each feature. Each stops when it would alone, and so has the same result.

    `features` is the shape of the first axis, or () where one marker has none. `objective_of` gives
    the objective of the features in a mask. Indexing by that mask leaves one first axis either way.
    """
    going = np.ones(features, bool)
    beta, objective = start[going], objective_of(going)
    value, gradient, information = objective(beta)
    found = [np.empty(features + own.shape[1:]) for own in (gradient, value, information)]
    for steps_left in reversed(range(100)):
        step = _solved(information, gradient)
        promised = _sum(gradient * step) / 2
        stops = ~_any_each(promised >= tolerance) | (steps_left == 0)
        if stops.any():
            for whole, own in zip(found, (beta + step, value + promised, information), strict=True):
                whole[_among(going, stops)] = own[stops]
            if stops.all():
                break
            beta, step, value, promised = (own[~stops] for own in (beta, step, value, promised))
            objective = objective_of(going := _among(going, ~stops))
        least = np.where(promised > tolerance, value - 1e-11 * np.abs(value), -np.inf)
        value, gradient, information = objective(beta + step)
        for _ in range(40):
            if not (worse := value < least).any():
                break
            step[worse] /= 2
            again = _any_each(worse)
            retried = objective_of(_among(going, again))((beta + step)[again])
            value[again], gradient[again], information[again] = retried
        beta = beta + step
    return found[0], found[1], found[2]


def _sum(terms: Floats) -> Floats:
    """Along the last axis. Where that is short, this is several times as fast as `sum`."""
    total: Floats = terms @ np.ones(terms.shape[-1])
    return total


def _any_each(flags: Bools) -> Bools:
    """For each feature, whether any of its flags is set."""
    return np.asarray(flags.reshape(len(flags), -1).any(axis=1))


def _among(mask: Bools, chosen: Bools) -> Bools:
    """The mask of those that are `chosen` among the features in a mask."""
    narrower = mask.copy()
    narrower[mask] = chosen
    return narrower


def _solved(information: Floats, gradient: Floats) -> Floats:
    """Newton's step. For two coefficients it is written out, which is ten times as fast."""
    if gradient.shape[-1] != 2:
        return np.asarray(np.linalg.solve(information, gradient[..., None])[..., 0], float)
    ratio = information[..., 0, 1] / information[..., 0, 0]
    step = np.empty_like(gradient)
    step[..., 1] = (gradient[..., 1] - ratio * gradient[..., 0]) / (
        information[..., 1, 1] - ratio * information[..., 0, 1]
    )
    step[..., 0] = gradient[..., 0] / information[..., 0, 0] - ratio * step[..., 1]
    return step


@dataclass(frozen=True, eq=False)
class Models:
    """Generalised linear models of equal size on common points.

    `basis` is (..., models, terms, points), and `precision` the (models, terms) inverse variances
    of independent normal priors. Coefficients are (..., models, resamples, terms), and the linear
    predictor, to which the `offset` is added, is (..., models, resamples, points).
    """

    basis: Floats
    precision: Floats
    likelihood: Likelihood = binomial
    offset: Floats | float = 0.0

    @cached_property
    def _products(self) -> Floats:
        """Of each pair of terms, shaped (..., models, points, pairs)."""
        products = self.basis[..., None, :] * self.basis[..., None, :, :]
        *models, terms, points = self.basis.shape
        return np.ascontiguousarray(products.reshape(*models, terms**2, points).mT)

    def log_posterior(self, totals: Floats, exposure: Floats) -> Objective:
        """For totals and exposure that are (resamples, points), or shaped as the predictor is."""
        precision, terms = self.precision[:, None], self.precision.shape[1]

        def objective(beta: Floats) -> tuple[Floats, Floats, Floats]:
            eta, shrinkage = beta @ self.basis + self.offset, precision * beta
            cumulant, mean, variance = self.likelihood(eta)
            value = _sum(totals * eta - exposure * cumulant) - _sum(shrinkage * beta) / 2
            gradient = (totals - exposure * mean) @ self.basis.mT - shrinkage
            weights = exposure * variance
            if weights.shape[-2] == 1:  # the products pay only where resamples share them
                information = (self.basis * weights) @ self.basis.mT
            else:
                information = weights @ self._products
            information = information.reshape(*gradient.shape[:-1], terms**2)
            information[..., :: terms + 1] += precision  # the diagonal
            return value, gradient, information.reshape(*gradient.shape, terms)

        return objective

    def solve(
        self, start: Floats, totals: Floats, exposure: Floats, tolerance: float
    ) -> tuple[Floats, Floats, Floats]:
        """`maximise` the log posterior. The start may have one row for all resamples."""
        return maximise(self.log_posterior(totals, exposure), start, tolerance)
