"""Normal classes after a fitted power transformation."""

from dataclasses import dataclass

import numpy as np

from bayescut.core.blocks import blocks
from bayescut.core.types import Floats
from bayescut.engine.moments import class_moments
from bayescut.engine.tally import Batch, Tally
from bayescut.outcomes.binary.methods.base import Fitter
from bayescut.outcomes.binary.methods.fits import Fit
from bayescut.outcomes.binary.methods.normal import Normal, NormalFit

# The steepest transformation tried stretches one end of the data e^16 times as much as the other.
_STEEPEST = 16.0


@dataclass(frozen=True)
class _UnitRange:
    """log x for a positive feature and x for any other, laid onto [-1/2, 1/2]."""

    logged: bool
    centre: float
    span: float

    @classmethod
    def of(cls, tally: Tally) -> "_UnitRange":
        logged = bool(tally.values[0] > 0)
        low, high = tally.values[[0, -1]]
        if not logged:
            return cls(logged, low / 2 + high / 2, high - low)
        centre = np.sqrt(low) * np.sqrt(high)
        return cls(logged, centre, np.log(high / centre) - np.log(low / centre))

    def forward(self, x: Floats) -> Floats:
        return (np.log(x / self.centre) if self.logged else x - self.centre) / self.span

    def backward(self, u: Floats) -> Floats:
        return self.centre * np.exp(self.span * u) if self.logged else self.centre + self.span * u


def _bend(u: Floats, rates: Floats) -> Floats:
    """(exp(rate u) - 1) / rate for each rate. On u = log x that is Box and Cox's transformation."""
    bent: Floats = np.expm1(rates[:, None] * u) / rates[:, None]
    return bent


def _nonzero(rates: Floats) -> Floats:
    return np.where(rates == 0, 1e-100, rates)


@dataclass(frozen=True, eq=False)
class _BoxCoxFit(NormalFit):
    axis: _UnitRange
    rates: Floats

    def forward(self, x: Floats) -> Floats:
        return _bend(self.axis.forward(x), self.rates)

    def backward(self, transformed: Floats) -> Floats:
        rates = self.rates[:, None]
        return self.axis.backward(np.log1p(rates * transformed) / rates)

    def log_densities(self, x: Floats) -> Floats:
        stretch = self.rates[:, None] * self.axis.forward(x) - np.log(self.axis.span)
        logs: Floats = super().log_densities(x) + stretch - (np.log(x) if self.axis.logged else 0)
        return logs

    def details(self) -> dict[str, object]:
        family = "Box-Cox" if self.axis.logged else "Manly (exponential)"
        return {"transformation": family, "lambda": float(self.rates[0] / self.axis.span)}


@dataclass(frozen=True)
class BoxCox(Normal):
    """Normal classes on the scale (x^lambda - 1) / lambda, with one lambda by maximum likelihood.

    A feature with a value at or below zero gets Manly's (exp(lambda x) - 1) / lambda instead. So
    the cut follows a change of units, but not a change of origin.

    References
    ----------
    Fluss, Faraggi and Reiser (2005). Estimation of the Youden index and its associated cutoff
    point. Biometrical Journal 47, 458-472.

    Examples
    --------
    >>> import bayescut as bc
    >>> x, y = [1, 2, 4, 16, 32, 64], [0, 0, 0, 1, 1, 1]
    >>> round(bc.cutpoint(x, y, method="boxcox", n_resamples=0).cut, 4)
    8.0
    """

    name = "boxcox"
    description = "fitting a normal distribution to each class after a fitted transformation"
    assumption = "normal classes after transformation"

    def fitter(self, tally: Tally) -> Fitter:
        axis = _UnitRange.of(tally)
        u, ends = axis.forward(tally.values), tally.values[[0, -1]]

        def fit(batch: Batch) -> Fit:
            rates = np.linspace(-_STEEPEST, _STEEPEST, 65)
            best = _likeliest(batch, u, rates if len(u) < 10_000 else rates[::8])
            if len(batch) == 1:
                for reach in (0.1, 0.001) if len(u) < 10_000 else (2, 0.1, 0.001):
                    best = _likeliest(batch, u, best + np.linspace(-reach, reach, 5))
            best = _nonzero(best)
            return _BoxCoxFit(*class_moments(batch, _bend(u, best)), ends, axis, best)

        return fit


def _likeliest(batch: Batch, u: Floats, rates: Floats) -> Floats:
    """The peak of each resample's profile likelihood, by a parabola through evenly spaced rates."""
    sums = np.zeros((2, 2, len(batch), len(rates)))
    for code, counts in enumerate(batch.masses):
        held = np.flatnonzero(batch.tally.masses[code])
        middle = _bend(u[held[len(held) // 2], None], _nonzero(rates))
        for part in (held[block] for block in blocks(len(held))):
            bent = (_bend(u[part], _nonzero(rates)) - middle).T
            sums[:, code] += counts[:, part].astype(float) @ np.stack([bent, bent**2])
    sizes = batch.tally.sizes[:, None, None]
    squares = np.maximum(sums[1] - sums[0] ** 2 / sizes, sums[1] * 1e-12 + np.finfo(float).tiny)
    stretch = (batch.masses.sum(axis=0) @ u)[:, None] * rates
    profile = stretch - (sizes / 2 * np.log(squares)).sum(axis=0)
    peak = profile.argmax(axis=1).clip(1, len(rates) - 2)
    left, top, right = (profile[np.arange(len(batch)), peak + step] for step in (-1, 0, 1))
    curvature = np.maximum(2 * top - left - right, 1e-12)
    steps = np.clip((right - left) / curvature / 2, -1, 1)
    best: Floats = rates[peak] + (rates[1] - rates[0]) * steps
    return best
