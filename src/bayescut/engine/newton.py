"""Penalised regression by Newton's method, for several models and many resamples at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from bayescut.core.types import Floats

# From the linear predictor eta: the cumulant b(eta), the mean b'(eta) and the variance b''(eta).
# A point's log likelihood is total * eta - exposure * b(eta), as in any generalised linear model.
Likelihood: TypeAlias = Callable[[Floats], tuple[Floats, Floats, Floats]]
# From (..., terms) coefficients: the log posterior, its gradient, and minus its Hessian.
Objective: TypeAlias = Callable[[Floats], tuple[Floats, Floats, Floats]]


def binomial(log_odds: Floats) -> tuple[Floats, Floats, Floats]:
    """The total is the number of positives, and the exposure the number of rows."""
    odds = np.exp(-np.abs(log_odds))  # of the rarer class, so that nothing overflows
    commoner = 1 / (1 + odds)
    rarer = odds * commoner
    cumulant = np.maximum(log_odds, 0) - np.log(commoner)
    return cumulant, np.where(log_odds > 0, commoner, rarer), commoner * rarer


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
    beta, (value, gradient, information) = start, objective(start)
    for _ in range(100):
        step = np.linalg.solve(information, gradient[..., None])[..., 0]
        promised = (gradient * step).sum(axis=-1) / 2
        if promised.max() < tolerance:
            return beta + step, value + promised, information
        for _ in range(40):
            reached, gradient, information = objective(beta + step)
            worse = (reached < value - 1e-11 * np.abs(value)) & (promised > tolerance)
            if not worse.any():
                break
            step[worse] /= 2
        beta, value = beta + step, reached
    return beta, value, information


@dataclass(frozen=True, eq=False)
class Models:
    """Generalised linear models of equal size on common points.

    `basis` is (models, terms, points), and `precision` the (models, terms) inverse variances of
    independent normal priors. The `offset` of the linear predictor is (models, 1, points).
    """

    basis: Floats
    precision: Floats
    likelihood: Likelihood = binomial
    offset: Floats | float = 0.0

    @cached_property
    def _products(self) -> Floats:
        models, terms, points = self.basis.shape
        products = self.basis[:, :, None] * self.basis[:, None]
        return np.ascontiguousarray(products.reshape(models, terms**2, points).mT)

    def solve(
        self, start: Floats, totals: Floats, exposure: Floats, tolerance: float
    ) -> tuple[Floats, Floats, Floats]:
        """`maximise` the log posterior, for (resamples, points) totals and exposure.

        Coefficients are (models, resamples, terms). The start may have one row for all resamples.
        """
        precision = self.precision[:, None]
        prior = precision[..., None] * np.eye(precision.shape[2])

        def objective(beta: Floats) -> tuple[Floats, Floats, Floats]:
            eta = beta @ self.basis + self.offset
            cumulant, mean, variance = self.likelihood(eta)
            fit = (totals * eta - exposure * cumulant).sum(axis=2)
            gradient = (totals - exposure * mean) @ self.basis.mT - precision * beta
            information = ((exposure * variance) @ self._products).reshape(*gradient.shape, -1)
            return fit - (precision * beta**2).sum(axis=2) / 2, gradient, information + prior

        return maximise(objective, start, tolerance)
