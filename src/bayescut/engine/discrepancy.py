"""An allowance for the amount by which the true curve differs from every model of an average.

With thousands of rows, the posterior settles on whichever rigid shape is least wrong, and its
intervals then shrink around a curve that is slightly off. So each fitted curve gets a faint
Brownian path added, fitted to what the curve leaves over. With few rows that path stays near zero.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.types import Floats
from bayescut.engine.averaging import Average, whitener


@dataclass(frozen=True, eq=False)
class Discrepancy:
    """The path's prior size is this `share` of the standard deviation of the fitted curve."""

    average: Average
    share: float

    @classmethod
    def likely(cls, average: Average) -> "Discrepancy":
        """For estimates. It grows with the rows, as their own noise then leaves less to smooth."""
        return cls(average, 0.1 * max(float(average.grid.exposure.sum()) / 1000, 1) ** 0.4)

    @classmethod
    def possible(cls, average: Average) -> "Discrepancy":
        """For intervals, which must hold in worse cases too."""
        return cls(average, max(cls.likely(average).share, 0.3))

    @cached_property
    def _spread(self) -> Floats:
        """The path's (terms, nodes) derivatives by coefficients whose posterior is standard."""
        average, grid = self.average, self.average.grid
        curves = np.concatenate([own.curves for own in average.groups])
        fitted = np.exp(np.concatenate(average.log_weights)) @ curves
        basis = (
            self.share * np.sqrt((fitted - fitted @ grid.mass) ** 2 @ grid.mass) * grid.cosines()
        )
        weights = grid.exposure * average.likelihood(fitted)[2]
        spread: Floats = whitener(np.eye(len(basis)) + basis * weights @ basis.T) @ basis
        return spread

    def fitted(
        self, curves: Floats, totals: Floats | float = 0, exposure: Floats | float = 0
    ) -> Floats:
        """Linear predictors with their paths, by one Newton step. A resample gives its changes."""
        grid, means = self.average.grid, self.average.likelihood(curves)[1]
        left_over = grid.totals + totals - (grid.exposure + exposure) * means
        corrected: Floats = curves + left_over @ self._spread.T @ self._spread
        return corrected

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, nodes) linear predictors from the posterior, each with a path from its own."""
        curves = self.fitted(rng.permutation(self.average.draws(count, rng)))
        drawn: Floats = curves + rng.standard_normal((count, len(self._spread))) @ self._spread
        return drawn
