"""Logistic regression of the outcome on the feature."""

from dataclasses import dataclass

import numpy as np

from bayescut.core.types import Floats
from bayescut.engine.newton import Models
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Batch, Tally, thinned
from bayescut.outcomes.binary.methods.base import CurveMethod, Fitter
from bayescut.outcomes.binary.methods.fits import Fit, Posterior
from bayescut.outcomes.binary.shape import (
    FARTHEST,
    ShapeCheck,
    linear_terms,
    linearity,
    middle_half,
)

# Separated classes have no finite fit. So slight a prior gives them one, with its cut near the
# middle of their gap, and moves no other fit by more than rounding.
_PRECISION = 1e-9
_MOST_VALUES = 2**20  # more are pooled, which bounds the memory


@dataclass(frozen=True)
class Logistic(CurveMethod):
    """logit P(positive | x) = a + b x, by maximum likelihood.

    >>> import bayescut as bc
    >>> x, y = [1, 2, 3, 4, 5, 6], [0, 0, 1, 0, 1, 1]
    >>> round(bc.cutpoint(x, y, method="logistic", n_resamples=0).cut, 6)
    3.5
    """

    name = "logistic"
    description = "logistic regression of the outcome on the marker"
    departure = "comes from a fitted logistic curve"
    uses_values = True

    def fit(self, sample: Sample) -> Fit:
        self.require_finite(sample)
        return super().fit(sample)

    def check_shape(self, fit: Fit, sample: Sample) -> ShapeCheck | None:
        return linearity(sample.tally)

    def fitter(self, tally: Tally) -> Fitter:
        centre, unit = middle_half(tally.values)
        grid = tally.values[thinned(len(tally.values), 512)]

        def solve(batch: Batch, start: Floats, cap: float = FARTHEST) -> Floats:
            terms = linear_terms(batch.tally.values, centre, unit, cap)
            model = Models(terms[None], np.full((1, 2), _PRECISION))
            positives, rows = batch.masses[1].astype(float), batch.masses.sum(axis=0, dtype=float)
            return model.solve(start, positives, rows, 1e-10 if len(batch) == 1 else 1e-3)[0]

        # From a flat start an outlier makes Newton's steps so short that they seem converged.
        start = solve(tally.coarsened(4096).as_batch(), np.zeros((1, 1, 2)), cap=10)
        start = solve(tally.coarsened(_MOST_VALUES).as_batch(), start)

        def fit(batch: Batch) -> Fit:
            is_sample = len(batch) == 1 and np.array_equal(batch.masses[:, 0], tally.masses)
            [beta] = start if is_sample else solve(batch, start)
            slope = float(beta[0, 1] / unit)
            details = {"intercept": float(beta[0, 0] - slope * centre), "slope": slope}
            return Posterior(batch, grid, beta @ linear_terms(grid, centre, unit), details)

        return fit
