"""The crossings of kernel densities, against plain sums of kernels on a fine grid."""

import numpy as np
import pytest
from scipy import optimize, special

from bayescut.engine.sample import Sample
from bayescut.outcomes.binary.methods.kde import Kde


def plain_crossings(classes, bandwidths, level, grid):
    def height(x):
        negative, positive = (
            special.logsumexp(-(((np.c_[x] - own) / h) ** 2) / 2, axis=1) - np.log(len(own) * h)
            for own, h in zip(classes, bandwidths, strict=True)
        )
        return positive - negative - level

    changes = np.flatnonzero(np.diff(height(grid) > 0))
    return [optimize.brentq(lambda x: height([x])[0], *grid[at : at + 2]) for at in changes]


@pytest.mark.parametrize("rows", [200, 900, 2500], ids=["single", "coarse", "pooled"])
@pytest.mark.parametrize(("gap", "level"), [(0, 0), (0, 0.1), (60, 0)])
def test_every_crossing_is_found_and_exact(rows, gap, level):
    classes = np.random.default_rng(rows).random((2, rows)) + np.array([[0], [gap]])
    sample = Sample.of(classes.ravel(), np.arange(2 * rows) >= rows)
    fit = Kde().fit(sample)
    bandwidths = list(fit.details()["bandwidths"].values())
    expected = plain_crossings(classes, bandwidths, level, np.linspace(*sample.range, 400))
    [found] = fit.crossings(level)
    assert found[~np.isnan(found)] == pytest.approx(expected, abs=1e-7 * min(bandwidths))
    assert expected or level
