"""Increasing maps of each feature that take out its units, its skew and its heavy tails."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayescut.boundaries.models.arrays import entry
from bayescut.boundaries.models.summaries import shared_quantiles
from bayescut.boundaries.models.training import Training, resolution
from bayescut.core.types import Floats

_STRAIGHT = 1e9  # a width, in standard deviations, over which asinh does not bend
_FAR = 1e5  # standard deviations, past which a value is as far as any other
_LEAST_GAIN = 3.0  # a feature is transformed only if the log-likelihood rises by more than this
_SEARCHED_ROWS = 500
_QUANTILES = (0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1)
_GAPS = np.array([0.01, 0.03, 0.1, 0.3, 1])
_WIDTHS = np.array([0.01, 0.03, 0.1, 0.3, 0.6, 1, 2])


@dataclass(frozen=True, eq=False)
class Warp:
    """z = gain * (asinh((x - origin) / width) - shift), for each feature: Johnson's S_U family.

    An origin at the end of the data makes this a logarithm, one in the middle pulls in both tails,
    and a great width leaves it straight. It is defined for every x, as a logarithm is not.
    """

    origin: Floats
    width: Floats
    shift: Floats
    gain: Floats

    @classmethod
    def straight(cls, training: Training) -> "Warp":
        """The linear map, to units of the spread within classes."""
        ones = np.ones(len(training.features))
        gain = _STRAIGHT * ones * training.varies  # a constant feature stays at zero
        return cls(training.centre, _STRAIGHT * training.pooled_spread, 0 * ones, gain)

    @classmethod
    def bent(cls, training: Training) -> "Warp | None":
        """The transformation that makes the classes most nearly Gaussian. None if it is linear."""
        origin, width, shift, gain = map(np.copy, vars(cls.straight(training)).values())
        pilot = training.capped(_SEARCHED_ROWS)
        bends = {j: _best_bend(pilot, j) for j in np.flatnonzero(pilot.varies).tolist()}
        for j, bend in bends.items():
            if bend:
                origin[j], width[j] = pilot.centre[j] + pilot.spread[j] * bend[0], bend[1]
                width[j] *= pilot.spread[j]
                column = np.arcsinh((training.values[:, [j]] - origin[j]) / width[j])
                bent = replace(training, values=column)
                shift[j], gain[j] = bent.centre[0], 1 / bent.pooled_spread[0]
        return cls(origin, width, shift, gain) if any(bends.values()) else None

    def __call__(self, points: Floats) -> Floats:
        bent = np.arcsinh((points - self.origin) / self.width)
        return np.asarray(np.clip(self.gain * (bent - self.shift), -_FAR, _FAR))

    def inverse(self, warped: Floats) -> Floats:
        bent = np.divide(warped, self.gain, out=np.zeros_like(warped), where=self.gain > 0)
        return self.origin + self.width * np.sinh(bent + self.shift)

    def apply(self, training: Training) -> Training:
        return replace(training, values=self(training.values))

    def log_slope(self, points: Floats) -> Floats:
        """The log of the Jacobian at each point, which makes densities of z and x comparable."""
        live = self.gain > 0
        slopes = self.gain / np.hypot(points - self.origin, self.width)
        return np.asarray(np.log(slopes[:, live]).sum(axis=1))

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], d: int) -> "Warp":
        names = ("origin", "width", "shift", "gain")
        return cls(*(entry(saved, name, d, positive=name == "width") for name in names))


def _best_bend(training: Training, feature: int) -> tuple[float, float] | None:
    """The origin and width, in standard units, under which a Gaussian a class is most likely."""
    x = training.standard[:, feature]
    quantiles = shared_quantiles(x, _QUANTILES)  # the origin is saved, so it is no row's value
    scale = quantiles[5] - quantiles[3] or 1.0
    origins = np.concatenate(
        [quantiles, quantiles[0] - scale * _GAPS, quantiles[-1] + scale * _GAPS]
    )
    # On tied values the likelihood is unbounded, unless the width is at least their step.
    widths = np.maximum(scale * _WIDTHS, resolution(x[:, None]))
    origin, width = (grid.ravel() for grid in np.meshgrid(origins, widths))
    origin, width = np.append(0, origin), np.append(_STRAIGHT, width)
    offsets = (x - origin[:, None]) / width[:, None]
    bent = np.arcsinh(offsets) * width[:, None]
    likelihood = -0.5 * np.log1p(offsets**2).sum(axis=1)
    usual = bent.var(axis=1) / len(x)  # keeps a class with one value from having no variance
    for own in training.members:
        likelihood -= len(own) / 2 * np.log(bent[:, own].var(axis=1) + usual / len(own))
    gains = (likelihood - likelihood[0]).round(6)
    best = gains.argmax()
    return (origin[best], width[best]) if gains[best] > _LEAST_GAIN else None
