"""What is read from the corners of the ROC curve, against sums over every row."""

import numpy as np
import pytest
from scipy import stats

from bayescut.engine.sample import Sample
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.auc import delong
from bayescut.outcomes.binary.permutation import YoudenTest, bounded_p_values

SHAPES = {
    "continuous": np.positive,
    "mirrored, with some ties": lambda x: -x.round(4),
    "a score": np.rint,
    "mostly zero": lambda x: x.clip(1) - 1,
    "infinite": lambda x: np.where(abs(x) > 2, x * np.inf, x),
}


def rows(shape, shift, size=50_000):
    """Enough positives to fill more than one block."""
    rng = np.random.default_rng(0)
    y = rng.random(size) < 0.45
    return SHAPES[shape](rng.normal(shift * y)), y


@pytest.mark.parametrize("shift", [0.02, 7])
@pytest.mark.parametrize("shape", SHAPES)
def test_delong_equals_the_placements_of_every_row(shape, shift):
    x, y = rows(shape, shift)
    ranks = stats.rankdata(x)
    placements = [(ranks[own] - stats.rankdata(x[own])) / np.sum(~own) for own in (~y, y)]
    expected = placements[1].mean(), np.hypot(*map(stats.sem, placements))
    assert delong(Sample.of(x, y)) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("direction", ["auto", "higher", "lower"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_p_value_equals_that_from_every_cut(shape, direction):
    x, y = rows(shape, 0.02)
    below, caught = (np.searchsorted(np.sort(own), np.unique(x)) for own in (x, x[y]))
    excess = below * y.sum() - caught * len(x)
    excess = {"auto": abs(excess), "higher": excess, "lower": -excess}[direction].max()
    sizes = np.array([[len(x)], [y.sum()], [excess]])
    expected = bounded_p_values(*sizes, below[None], direction)[0] if excess else 1
    assert YoudenTest.of(Sample.of(x, y)).one_cut(direction) == pytest.approx(expected, 1e-12)


def test_counts_are_repeated_rows():
    x, y = rows("mirrored, with some ties", 0.1, 900)
    counts = np.arange(900, dtype=np.int32) % 5 + 1
    counted = Sample.of(x, y, Weighting(counts))
    repeated = Sample.of(x.repeat(counts), y.repeat(counts))
    assert delong(counted) == pytest.approx(delong(repeated), rel=1e-12)
    assert YoudenTest.of(counted).two_cuts() == YoudenTest.of(repeated).two_cuts() < 1
