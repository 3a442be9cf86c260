"""How each class is spread along the feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bayescut.analyses.views.axis import MOST_ROWS, Axis, finite, inside
from bayescut.analyses.views.marker import BAR, score_step, score_values
from bayescut.core.types import Floats
from bayescut.engine.sample import ClassRows, Sample
from bayescut.outcomes.binary.methods.fits import DensityFit, Fit
from bayescut.outcomes.binary.methods.kde import Kde
from bayescut.outcomes.binary.methods.kernels import Kernels

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint

GRID = 400
_MASS_BAR = 0.02  # the width of each class's bar at a point mass, as a share of the view
_MOST_IN_A_RUG = 1_000
_MASS = 0.1  # the least share of a class that makes one value a point mass


@dataclass(frozen=True, eq=False)
class Densities:
    """Each class's distribution. Arrays over the two classes have the negatives first.

    Attributes
    ----------
    x, curves
        The (2, len(x)) densities: per tenfold step on a log axis, and per `step` for a score.
        They leave out what `shares` holds, unless they are the method's own.
    is_fitted
        Whether the curves are the method's own, and not kernel densities made for the picture.
    weights
        What the criterion multiplies each class by, so that the cut is where the curves cross.
        `curves`, and a score's `shares`, already carry them.
    values, shares
        The (2, len(values)) share of each class at each value of a score, or at each point mass.
    edges
        The (3, len(values)) left, shared and right edges of the two bars at each value.
    step
        For a score with few values, the room for the bars at each. Otherwise None.
    rugs
        Where the rows in view are drawn, unless they are too many to draw.
    """

    x: Floats
    curves: Floats
    is_fitted: bool
    weights: tuple[float, float]
    values: Floats
    shares: Floats
    edges: Floats
    step: float | None
    rugs: tuple[Floats, ...]


def shares_at(sample: Sample, values: Floats) -> Floats:
    """The share of each class at each of these finite values."""
    return (sample.shares_below(np.nextafter(values, np.inf)) - sample.shares_below(values))[:, 0]


def class_densities(
    result: "Cutpoint", fit: Fit | None, axis: Axis, cuts: Sequence[float]
) -> Densities:
    sample = result.sample
    weights = np.array(result.goal.weights if result.level else (1, 1))
    values, step = score_values(result.study, axis), None
    if values is None:
        values = _point_masses(result, axis)
    else:
        step = score_step(values, axis)
    shares = shares_at(sample, values)
    x = np.union1d(axis.grid(GRID), [*result.cuts, *values])
    if isinstance(fit, DensityFit):
        x = inside(x, *sample.range)
        curves = np.exp(fit.log_densities(x)[:, 0]) * (x * np.log(10) if axis.log else 1)
    elif step:
        x, curves = np.empty(0), np.empty((2, 0))
    else:
        # A mass at an end of the range, such as a heap of zeros or a limit, bounds the other rows.
        walls = np.intersect1d(values, sample.range)
        x = inside(x, *np.where(np.isin(sample.range, walls), sample.range, [-np.inf, np.inf]))
        curves = np.stack([_kernel_density(own, values, walls, axis, x) for own in sample.classes])
    rugs = (axis.row_places(inside(own.values, axis.low, axis.high)) for own in sample.classes)
    return Densities(
        x=x,
        curves=curves * weights[:, None] * (step or 1),
        is_fitted=isinstance(fit, DensityFit),
        weights=(float(weights[0]), float(weights[1])),
        values=values,
        shares=shares * weights[:, None] if step else shares,
        edges=_bar_edges(values, BAR * step if step else _MASS_BAR * axis.width, axis, cuts),
        step=step,
        rugs=tuple(rugs) if not step and len(sample.values) <= _MOST_IN_A_RUG else (),
    )


def _bar_edges(values: Floats, width: float, axis: Axis, cuts: Sequence[float]) -> Floats:
    """Two bars abreast at each value, narrowed to keep off a cut and off their neighbours."""
    at = axis.forward(axis.row_places(values))
    bounds = axis.forward(np.array([axis.low, *axis.cut_places(cuts), axis.high]))
    regions = np.searchsorted(cuts, values, "right")
    low, high = bounds[regions], bounds[regions + 1]
    gaps = np.diff([-np.inf, *at, np.inf])
    reach = np.clip(BAR * np.minimum(gaps[:-1], gaps[1:]), width / 4, width)
    clear = np.minimum(np.minimum(reach, high - low) / 4, axis.width / 250)
    left, right = np.maximum(at - reach, low + clear), np.minimum(at + reach, high - clear)
    return axis.backward(np.stack([left, left / 2 + right / 2, right]))


def _point_masses(result: "Cutpoint", axis: Axis) -> Floats:
    """Values at a detection limit, and those that hold far more of a class than its others do."""
    pooled = result.rows.below_limit, result.rows.above_limit
    found = [end for end, count in zip(result.sample.range, pooled, strict=True) if count]
    for rows in result.sample.classes:
        values, counts = np.unique(rows.ranked(MOST_ROWS), return_counts=True)
        usual = np.sort(counts)[-min(len(counts), 4)]  # so that at most three stand out
        found += values[
            (len(values) == 1) | ((counts >= _MASS * counts.sum()) & (counts >= 4 * usual))
        ].tolist()
    masses = np.unique(np.array(found, dtype=float))
    return masses[axis.holds(masses)]


def _kernel_density(own: ClassRows, masses: Floats, walls: Floats, axis: Axis, x: Floats) -> Floats:
    """The density of a class's rows that are finite and at no point mass.

    What would spill past one of the `walls` is reflected back.
    """
    rows = own.ranked(MOST_ROWS)
    spread = finite(rows)
    spread = axis.forward(spread[~np.isin(spread, masses)])
    if not len(spread):
        return np.zeros(len(x))
    at = axis.forward(x)
    # No narrower than the picture resolves, nor than the steps that the values were rounded to.
    bandwidth = axis.width / (GRID / 2 if spread[0] < spread[-1] else 30)
    if spread[0] < spread[-1]:
        gaps = np.diff(np.unique(spread))
        rounding = 0.7 * float(np.median(gaps)) if 2 * len(gaps) < len(spread) else 0
        bandwidth = max(bandwidth, rounding, Kde().kernels(ClassRows(spread)).bandwidth)
    mirrors = 2 * axis.forward(walls)[:, None] - at
    kernels = Kernels(spread, bandwidth).pooled
    density: Floats = np.sum([np.exp(kernels.log_density(own)) for own in (at, *mirrors)], axis=0)
    return density * len(spread) / len(rows)
