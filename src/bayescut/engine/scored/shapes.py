"""Further shapes for the mean of a score, which bend, level off or jump at any of several places.

Most have a single term beside the intercept, so each costs little evidence and many can be tried.
They are functions of the normal scores z, and so of the marker's ranks alone.
"""

from collections.abc import Iterator

import numpy as np

from bayescut.engine.grid import Grid
from bayescut.engine.shapes import Prior, Shape, gaps
from bayescut.engine.tally import thinned

TWO_STEPS = "two steps"
_KNOTS = np.linspace(-1, 1, 7)[:, None]
_BENDS = np.array([-0.4, -0.25, -0.12, 0.12, 0.25, 0.4])[:, None]
_PLACES = 32  # of each of two free steps


def placed_shapes(grid: Grid, prior: Prior) -> Iterator[Shape]:
    """Those of the kinds that the prior names. A step is as likely beforehand at any quantile."""
    z, (steps, widths) = grid.scores, gaps(grid)
    kinds = {
        "line in the ranks": [z],
        "curve": [z + _BENDS * z**2],
        "hinge": [np.maximum(side * z - _KNOTS, 0) for side in (1, -1)],
        "sigmoid": [np.tanh(slope * (z - _KNOTS)) for slope in (0.8, 1.6, 4)],
        "stairs": [steps + 0.55 * (z > knot) for knot in (-0.9, -0.3, 0.3, 0.9)],
    }
    for kind, curves in kinds.items():
        if kind in prior.weights:
            terms = grid.standard(np.vstack(curves))
            shares = np.resize(widths if kind == "stairs" else 1.0, len(terms))
            yield Shape.of(kind, terms[:, None], [prior.effect], shares / shares.sum())
    if "constant" in prior.weights:
        yield Shape.of("constant", np.empty((1, 0, len(z))), [])
    if "wavering line" in prior.weights:  # with a faint Brownian path added
        terms = np.vstack([z, 0.22 * grid.cosines()])
        yield Shape.of("wavering line", terms[None], [prior.effect] * len(terms))
    if TWO_STEPS in prior.weights:
        places = thinned(len(widths), _PLACES)
        pairs = np.array(np.triu_indices(len(places), 1)).T
        shares = np.add.reduceat(widths, places)[pairs].prod(axis=1)
        yield Shape.of(
            TWO_STEPS, steps[places[pairs]] - 0.5, [2 * prior.effect] * 2, shares / shares.sum()
        )
