"""The shapes that an outcome's linear predictor may have along the marker, and their priors.

Each shape comes with its mirror image, so that the direction of the marker does not matter.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bayescut.core.types import Floats, Ints
from bayescut.engine.grid import Grid
from bayescut.engine.rowwise import take_rows

INTERCEPT = 10.0  # its prior standard deviation, which is vague
_CAP = 8  # robust standard units: no outlier has more leverage than this


@dataclass(frozen=True)
class Prior:
    """Every constant of an average.

    Attributes
    ----------
    weights
        The prior weight of each kind of model. A kind that is not named is not fitted.
    power
        Of the marginal likelihood, in a model's weight. Below 1, it allows that no model is true.
    effect
        The prior standard deviation of a standardised term's coefficient.
    """

    weights: Mapping[str, float]
    power: float
    effect: float


@dataclass(frozen=True, eq=False)
class Shape:
    """Models of one `kind`, with their `shares` of its prior weight.

    `terms` is (..., models, terms, nodes), and `shares` is (..., models). Coefficients have normal
    priors with mean 0 and these standard `deviations`.
    """

    kind: str
    terms: Floats
    deviations: Floats
    shares: Floats

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kind of each model."""
        return (self.kind,) * int(self.shares.shape[-1])

    @classmethod
    def of(
        cls, kind: str, terms: Floats, deviations: list[float], shares: Floats | None = None
    ) -> "Shape":
        """With an intercept added, and by default equal shares."""
        intercept = np.ones((*terms.shape[:-2], 1, terms.shape[-1]))
        shares = np.full(terms.shape[:-2], 1 / terms.shape[-3]) if shares is None else shares
        with_intercept = np.concatenate([intercept, terms], axis=-2)
        return cls(kind, with_intercept, np.array([INTERCEPT, *deviations]), shares)


@dataclass(frozen=True, eq=False)
class Steps(Shape):
    """Models that are flat within a few regions, and so are fitted to the regions' sums alone.

    `terms` is (terms, regions), alike in all models. `bounds` is (..., models, regions + 1): the
    first node of each region, then the number of nodes. The linear predictor has the (..., models,
    regions) `offset` added.
    """

    bounds: Ints
    offset: Floats

    def pooled(self, sums: Floats) -> Floats:
        """(..., nodes) sums as (..., models, regions)."""
        below = np.concatenate([np.zeros_like(sums[..., :1]), np.cumsum(sums, axis=-1)], axis=-1)
        reached = take_rows(below, self.bounds.reshape(*sums.shape[:-1], -1))
        return np.diff(reached.reshape(self.bounds.shape))

    def at_nodes(self, values: Floats) -> Floats:
        """(..., models, regions) values as (..., models, nodes)."""
        widths = np.broadcast_to(np.diff(self.bounds), values.shape)
        return np.repeat(values, widths.ravel()).reshape(*values.shape[:-1], -1)


def shapes(grid: Grid, prior: Prior) -> list[Shape]:
    """Those of the kinds that the prior names."""
    x, log = grid.x.clip(-_CAP, _CAP), grid.log_x.clip(-_CAP, _CAP)
    found = [*_lines(grid, x, log, prior.effect), *_paths(grid, x, prior.effect)]
    found.append(_steps(grid, prior.effect))
    if "step on a line" in prior.weights:  # by far the largest to build
        found.append(_steps_on_a_line(grid, log, prior.effect))
    return [shape for shape in found if shape.kind in prior.weights]


def _lines(grid: Grid, x: Floats, log: Floats, effect: float) -> Iterator[Shape]:
    """Lines that level off suit heavy tails, and bent ones a subtype that the marker misses."""
    kinds = {
        "straight line": [log, x],
        "levelling line": [np.tanh(x), x / (2 + x**2)],
        "bent line": [np.log(1 + np.exp(3 * (side * log - 0.4))) for side in (1, -1)],
    }
    for kind, curves in kinds.items():
        yield Shape.of(kind, grid.standard(np.stack(curves, axis=-2))[..., None, :], [effect])


def _paths(grid: Grid, x: Floats, effect: float) -> Iterator[Shape]:
    """A line plus cosines of the quantiles, which can follow any curve.

    The more slowly the cosines' priors shrink with their order k, the rougher it is: as 1 / k^2
    they make a smoothing spline, and as 1 / k a Brownian path. Heaps at round values make ripples.
    """
    k, z = np.arange(1, grid.waves.shape[-2] + 1), grid.scores[..., None, :]
    kinds = {
        "smooth curve": (grid.standard(x[..., None, :]), 1 / k**2),
        "humps": (z, 1.2 / k),
        "ripples": (z, 0.25 / k**0.4),
    }
    for kind, (line, sizes) in kinds.items():
        terms = np.concatenate([line, grid.waves], axis=-2)[..., None, :, :]
        yield Shape.of(kind, terms, [effect, *(effect * sizes)])


def gaps(grid: Grid) -> tuple[Floats, Floats]:
    """For each gap between nodes: which nodes lie above it, and its share of the quantiles.

    A step is as likely beforehand at any quantile, so it favours the two sides of a heap.
    """
    widths, size = np.diff(grid.quantiles), grid.nodes.shape[-1]
    return np.triu(np.ones((size - 1, size)), 1), widths / widths.sum(axis=-1, keepdims=True)


def _steps(grid: Grid, effect: float) -> Steps:
    shares, size = gaps(grid)[1], grid.nodes.shape[-1]
    bounds = np.stack(np.broadcast_arrays(0, np.arange(1, size), size), axis=-1)
    terms, deviations = np.array([[1, 1], [-0.5, 0.5]]), np.array([INTERCEPT, 1.5 * effect])
    bounds, offset = np.broadcast_to(bounds, (*shares.shape, 3)), np.zeros((*shares.shape, 2))
    return Steps("step", terms, deviations, shares, bounds, offset)


def _steps_on_a_line(grid: Grid, log: Floats, effect: float) -> Shape:
    above, shares = gaps(grid)
    terms = np.stack(np.broadcast_arrays(above - 0.5, grid.standard(log[..., None, :])), axis=-2)
    return Shape.of("step on a line", terms, [effect / 2, effect / 2], shares)
