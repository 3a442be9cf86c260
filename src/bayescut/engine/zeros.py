"""Where smooth curves cross zero, for the curves of several features at once.

Each feature is sampled at its own number of places. So that they fit in one flat array, a point is
the complex number feature + x i. NumPy sorts and searches these by the real part and then by the
imaginary part: by feature, and then by x.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayescut.core.types import Bools, Floats, Ints

FeaturePoints: TypeAlias = NDArray[np.complex128]


def points_at(features: Ints | Floats, x: Floats) -> FeaturePoints:
    """The flat array of the points of these features at these x, which broadcast together."""
    points = np.empty(np.broadcast_shapes(features.shape, x.shape), complex)
    points.real, points.imag = features, x
    return points.ravel()


def distinct(points: FeaturePoints) -> FeaturePoints:
    """Each point once, in order. The stable sort is fastest on runs that are in order already."""
    points = np.sort(points, kind="stable")
    return np.append(points[:1], points[1:][points[1:] != points[:-1]])


def eighths(low: FeaturePoints, high: FeaturePoints) -> FeaturePoints:
    """The points that divide each stretch of one feature into eight."""
    return points_at(low.real[:, None], np.linspace(low.imag, high.imag, 9, axis=1)[:, 1:-1])


def resolved(
    curve: Callable[[FeaturePoints], Floats],
    grid: FeaturePoints,
    heights: Floats,
    within: float,
    flat: float,
) -> tuple[FeaturePoints, Floats]:
    """Sample a curve more closely where it is `within` this of zero, and bends enough to cross.

    A bend of less than `flat` is taken to be rounding.
    """
    for _ in range(7):
        at = np.flatnonzero((grid.real[:-2] == grid.real[2:]) & (np.abs(heights[1:-1]) < within))
        x, y = (np.stack([own[at], own[at + 1], own[at + 2]]) for own in (grid.imag, heights))
        steps, rises = np.diff(x, axis=0), np.diff(y, axis=0)
        # Between points that nearly coincide a slope is all rounding.
        sides = (steps / steps.max(axis=0)).clip(1e-3)
        # The parabola through three points strays from their chords by a quarter of this at most.
        bend = np.abs(rises[1] / sides[1] - rises[0] / sides[0]) / sides.sum(axis=0)
        dips = at[np.abs(y[1]) < 2 * bend - flat]
        if not len(dips):
            break
        extra = distinct(eighths(grid[dips], grid[dips + 2]))
        places = grid.searchsorted(extra)
        places, extra = (own[grid[places] != extra] for own in (places, extra))
        grid, heights = np.insert(grid, places, extra), np.insert(heights, places, curve(extra))
    return grid, heights


@dataclass(frozen=True, eq=False)
class Brackets:
    """Stretches from `low` to `high` where a feature's curve `rises` through zero, or falls."""

    features: Ints
    low: Floats
    high: Floats
    rises: Bools
    guess: Floats

    @classmethod
    def of(cls, grid: FeaturePoints, heights: Floats) -> "Brackets":
        """Each change of sign among heights that are not zero, with the zero of its chord."""
        above, x = heights > 0, grid.imag
        at = np.flatnonzero((above[1:] != above[:-1]) & (grid.real[1:] == grid.real[:-1]))
        part = heights[at] / (heights[at] - heights[at + 1])
        guess = x[at] * (1 - part) + x[at + 1] * part
        return cls(grid.real[at].astype(np.intp), x[at], x[at + 1], above[at + 1], guess)

    def roots(
        self,
        curve: Callable[[FeaturePoints], tuple[Floats, Floats]],
        units: Floats,
        last_step: float,
    ) -> Floats:
        """The zeros, by Newton's method on a curve that gives its heights and its slopes.

        Slopes are for one of the feature's `units`, and a root is found with a step of at most
        `last_step` of them, whose square is about its error. A step that would leave the bracket,
        or is not half of the one before, gives way to bisection.
        """
        roots, going = self.guess.copy(), np.arange(len(self.guess))
        low, high, before = self.low, self.high, np.full(len(roots), np.inf)
        while len(going):
            x, unit = roots[going], units[self.features[going]]
            heights, slopes = curve(points_at(self.features[going], x))
            is_past = (heights > 0) == self.rises[going]
            low, high = np.where(is_past, low, x), np.where(is_past, x, high)
            with np.errstate(all="ignore"):  # a curve may be flat, or too steep for a float
                newton = x - heights / slopes * unit
                is_safe = (low <= newton) & (newton <= high) & (np.abs(newton - x) <= before / 2)
                is_safe &= np.isfinite(slopes)
            roots[going] = np.where(is_safe, newton, low / 2 + high / 2)
            step = np.abs(roots[going] - x)
            goes_on = step > unit * np.where(is_safe, last_step, last_step**2)
            going, low, high, before = going[goes_on], low[goes_on], high[goes_on], step[goes_on]
        return roots
