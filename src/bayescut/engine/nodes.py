"""A few dozen of a marker's values that span its quantiles, for each of several features.

A row of indices is ascending, and is filled out with its last.
"""

import numpy as np

from bayescut.core.types import Floats, Ints, Masses
from bayescut.engine.rowwise import distinct_rows, search_rows, take_rows


def spanning(masses: Masses, sizes: Masses, lengths: Ints) -> Ints:
    """The indices of 40 values, or 10 n^(1/5) if that is more, that span every class alike.

    `masses` is (classes, features, values), and `sizes` are its sums over the `lengths` values.
    """
    counts = 2 * np.rint(np.maximum(20, 5 * sizes.sum(axis=0) ** 0.2))[:, None]
    places, last = np.arange(int(counts.max())), lengths[:, None] - 1
    reached = np.cumsum(sum(map(np.divide, masses, sizes[..., None])), axis=1) / len(sizes)
    even = places * (1 / (counts - 1))
    # Closer together in the tails, where a rare class or a high cost puts the cut.
    index = search_rows(reached, (even + np.sin(even * np.pi / 2) ** 2) / 2)
    index = np.where(last < counts, places, np.where(places < counts - 1, index, last))
    return distinct_rows(np.minimum(index, last))


def mid_quantiles(masses: Masses, index: Ints) -> Floats:
    """The mid-rank quantiles of some values, with every class weighing alike."""
    reached = np.cumsum(masses, axis=-1, dtype=masses.dtype)
    before = np.where(index > 0, take_rows(reached, np.maximum(index - 1, 0)), 0.0)
    quantiles: Floats = ((before + take_rows(reached, index)) / reached[..., -1:]).mean(axis=0) / 2
    return quantiles
