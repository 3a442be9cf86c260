"""Gaussian naive Bayes: a normal distribution for each class."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import scipy

from bayescut.core.types import Floats
from bayescut.engine.moments import class_moments
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Tally
from bayescut.outcomes.binary.methods.base import CurveMethod, Fitter
from bayescut.outcomes.binary.methods.fits import FLAT, DensityFit, Fit, by_class
from bayescut.outcomes.binary.shape import ShapeCheck, equal_rows, normality


@dataclass(frozen=True, eq=False)
class NormalFit(DensityFit):
    """Normal classes on the scale that `forward` leads to; the moments are (2, resamples)."""

    means: Floats
    deviations: Floats
    ends: Floats

    def forward(self, x: Floats) -> Floats:
        return np.atleast_2d(x)

    def backward(self, transformed: Floats) -> Floats:
        return transformed

    def _scores(self, x: Floats) -> Floats:
        scores = (self.forward(x) - self.means[..., None]) / self.deviations[..., None]
        return scores.clip(-1e150, 1e150)

    def log_densities(self, x: Floats) -> Floats:
        scale = np.sqrt(2 * np.pi) * self.deviations[..., None]
        logs: Floats = -(self._scores(x) ** 2) / 2 - np.log(scale)
        return logs

    def shares_below(self, cuts: Floats) -> Floats:
        shares: Floats = np.fmin(scipy.special.ndtr(self._scores(cuts)), 1)
        return shares

    def crossings(self, level: float) -> Floats:
        """The roots of a u^2 + b u + c, with u in standard units of the narrower class."""
        narrow = self.deviations.argmin(axis=0)
        order = np.stack([narrow, 1 - narrow])
        (mean, other_mean), (unit, other_unit) = (
            np.take_along_axis(moment, order, axis=0) for moment in (self.means, self.deviations)
        )
        r = np.where(unit / other_unit > 1 - FLAT, 1, unit / other_unit)
        d = (other_mean - mean) / other_unit
        d = np.where(np.abs(d) < FLAT, 0, d)
        offset = np.log(r) - np.where(narrow == 0, level, -level)
        a, b, c = (1 - r) * (1 + r) / 2, r * d, offset - d**2 / 2
        discriminant = d**2 - 4 * a * offset
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            # This form subtracts no near-equal numbers as the variances meet, and `a` vanishes.
            q = -(b + np.copysign(np.sqrt(np.where(discriminant > 0, discriminant, np.nan)), b)) / 2
            roots = self.backward((mean + unit * np.stack([c / q, q / a])).T)
        inside = (roots > self.ends[0]) & (roots <= self.ends[1])
        return np.sort(np.where(inside, roots, np.nan), axis=1)

    def details(self) -> dict[str, object]:
        return {
            "means": by_class(self.means[:, 0]),
            "standard_deviations": by_class(self.deviations[:, 0]),
        }


@dataclass(frozen=True)
class Normal(CurveMethod):
    """A normal distribution for each class, with its own mean and variance (with n - 1).

    The cuts solve the quadratic log N(x; m1, s1) - log N(x; m0, s0) = level in closed form.

    >>> import bayescut as bc
    >>> x, y = [1, 2, 3, 4, 7, 8, 9, 10], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> round(bc.cutpoint(x, y, method="normal", n_resamples=0).cut, 9)
    5.5
    """

    name = "normal"
    description = "fitting a normal distribution to each class (Gaussian naive Bayes)"
    departure = "comes from fitted normal curves"
    assumption = "normal classes"
    cites = ("fluss",)
    uses_values = True

    def fit(self, sample: Sample) -> Fit:
        self.require_spread(sample)
        return super().fit(sample)

    def check_shape(self, fit: Fit, sample: Sample) -> ShapeCheck | None:
        forward = cast(NormalFit, fit).forward
        return normality([forward(equal_rows(rows))[0] for rows in sample.classes], self.assumption)

    def fitter(self, tally: Tally) -> Fitter:
        return lambda batch: NormalFit(*class_moments(batch, tally.values), tally.values[[0, -1]])
