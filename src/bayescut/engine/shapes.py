"""The shapes that an outcome's linear predictor may have along the marker, and their priors.

Each shape comes with its mirror image, so that the direction of the marker does not matter.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bayescut.core.types import Floats
from bayescut.engine.grid import Grid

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

    `terms` is (models, terms, nodes). Coefficients have normal priors with mean 0 and these
    standard `deviations`. The `offset` is (models, nodes).
    """

    kind: str
    terms: Floats
    deviations: Floats
    shares: Floats
    offset: Floats | float = 0.0

    @classmethod
    def of(
        cls,
        kind: str,
        terms: Floats,
        deviations: list[float] | Floats,
        shares: Floats | None = None,
        offset: Floats | float = 0.0,
    ) -> "Shape":
        """With an intercept added, whose prior is vague, and by default equal shares."""
        with_intercept = np.concatenate([np.ones((len(terms), 1, terms.shape[2])), terms], axis=1)
        shares = np.full(len(terms), 1 / len(terms)) if shares is None else shares
        return cls(kind, with_intercept, np.append(10.0, deviations), shares, offset)


def shapes(grid: Grid, prior: Prior) -> list[Shape]:
    """Those of the kinds that the prior names."""
    x, log = grid.robust(grid.nodes, _CAP), _log_scale(grid)
    found = [*_lines(grid, x, log, prior.effect), *_paths(grid, x, prior.effect)]
    found += _steps(grid, log, prior.effect)
    return [shape for shape in found if shape.kind in prior.weights]


def _log_scale(grid: Grid) -> Floats:
    """log x in robust units, with a zero at half the next value; x if any value is negative."""
    values = grid.nodes
    if values[0] >= 0:
        values = np.log(np.where(values > 0, values, values[1])) - np.log(2) * (values == 0)
    return grid.robust(values, _CAP)


def _lines(grid: Grid, x: Floats, log: Floats, effect: float) -> Iterator[Shape]:
    """Lines that level off suit heavy tails, and bent ones a subtype that the marker misses."""
    kinds = {
        "straight line": [log, x],
        "levelling line": [np.tanh(x), x / (2 + x**2)],
        "bent line": [np.logaddexp(0, 3 * (side * log - 0.4)) for side in (1, -1)],
    }
    for kind, curves in kinds.items():
        yield Shape.of(kind, grid.standard(np.array(curves))[:, None], [effect])


def _paths(grid: Grid, x: Floats, effect: float) -> Iterator[Shape]:
    """A line plus cosines of the quantiles, which can follow any curve.

    The more slowly the cosines shrink, the rougher it is: heaps at round values make ripples.
    """
    kinds = {
        "smooth curve": (grid.standard(x), grid.cosines(2)),
        "humps": (grid.scores, 1.2 * grid.cosines(1)),
        "ripples": (grid.scores, 0.25 * grid.cosines(0.4)),
    }
    for kind, (line, waves) in kinds.items():
        yield Shape.of(kind, np.vstack([line, waves])[None], [effect] * (1 + len(waves)))


def gaps(grid: Grid) -> tuple[Floats, Floats]:
    """For each gap between nodes: which nodes lie above it, and its share of the quantiles.

    A step is as likely beforehand at any quantile, so it favours the two sides of a heap.
    """
    widths = np.diff(grid.quantiles)
    return np.triu(np.ones((len(widths), len(grid.nodes))), 1), widths / widths.sum()


def _steps(grid: Grid, log: Floats, effect: float) -> Iterator[Shape]:
    above, shares = gaps(grid)
    yield Shape.of("step", above[:, None] - 0.5, [1.5 * effect], shares)
    terms = np.stack([above - 0.5, np.broadcast_to(grid.standard(log), above.shape)], axis=1)
    yield Shape.of("step on a line", terms, [effect / 2, effect / 2], shares)
