"""The log F distributions, standardised.

z has the log density a z - (a + b) log(1 + e^z) - log B(a, b), so that e^z / (1 + e^z) has the
beta distribution. The variable here is t, which is z less its mean, over its standard deviation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from bayescut.core.types import Floats
from bayescut.engine.newton import binomial

# The distribution function is tabulated out to this t, with so many knots to a unit of t.
_REACH, _KNOTS = 20, 32


@dataclass(frozen=True, eq=False)
class LogF:
    """Several shapes: `a` and `b` are (shapes, 1), and t is (..., shapes, points)."""

    a: Floats
    b: Floats

    @cached_property
    def mean(self) -> Floats:
        """Of z."""
        mean: Floats = scipy.special.digamma(self.a) - scipy.special.digamma(self.b)
        return mean

    @cached_property
    def deviation(self) -> Floats:
        """Of z. Its variance is the sum of the trigamma function at a and at b."""
        deviation: Floats = np.sqrt(scipy.special.zeta(2, self.a) + scipy.special.zeta(2, self.b))
        return deviation

    @cached_property
    def log_constant(self) -> Floats:
        """Of the density of t."""
        constant: Floats = np.log(self.deviation) - scipy.special.betaln(self.a, self.b)
        return constant

    def log_density(self, t: Floats) -> Floats:
        z = self.mean + self.deviation * t
        return self.a * z - (self.a + self.b) * binomial(z)[0] + self.log_constant

    def slope(self, t: Floats) -> Floats:
        """Of the log density."""
        logistic = binomial(self.mean + self.deviation * t)[1]
        return self.deviation * (self.a - (self.a + self.b) * logistic)

    def distribution(self, t: Floats) -> Floats:
        """The distribution function, to 1e-7, by cubic Hermite interpolation in a table.

        The incomplete beta function itself would take longer than all the rest of a fit.
        """
        place = (t.clip(-_REACH, _REACH - 1 / _KNOTS) + _REACH) * _KNOTS
        piece = place.astype(np.intp)
        place -= piece
        piece += np.arange(len(self.a))[:, None] * (2 * _REACH * _KNOTS)
        found: Floats = self._cubics[0].take(piece)
        for coefficients in self._cubics[1:]:  # Horner's rule
            found *= place
            found += coefficients.take(piece)
        return found

    @cached_property
    def _cubics(self) -> Floats:
        """(4, shapes, pieces) coefficients, the highest first, that match F and f at each knot."""
        t = np.arange(-_REACH * _KNOTS, _REACH * _KNOTS + 1) / _KNOTS
        z = self.mean + self.deviation * t
        # Each tail from its own side, where e^z / (1 + e^z) is not rounded to 1.
        a, b = np.where(z < 0, [self.a, self.b], [self.b, self.a])
        tail = scipy.special.betainc(a, b, scipy.special.expit(-np.abs(z)))
        heights, slopes = np.where(z < 0, tail, 1 - tail), np.exp(self.log_density(t)) / _KNOTS
        rise, first, last = np.diff(heights), slopes[:, :-1], slopes[:, 1:]
        cubic, square = first + last - 2 * rise, 3 * rise - 2 * first - last
        return np.stack([cubic, square, first, heights[:, :-1]])
