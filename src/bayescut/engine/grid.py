"""A marker reduced to a few dozen nodes, on which curves are fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from bayescut.core.blocks import blocks
from bayescut.core.types import Floats, Ints, Masses
from bayescut.engine.tally import Tally


@dataclass(frozen=True, eq=False)
class Grid:
    """Ascending `nodes`, which are observed values, with their mid-rank `quantiles`.

    `totals` and `exposure` are the outcome's sums at each node: see `newton.Likelihood`.
    """

    nodes: Floats
    quantiles: Floats
    totals: Floats
    exposure: Floats

    @classmethod
    def of(cls, tally: Tally, totals: Masses, exposure: Masses, also: Ints | None = None) -> "Grid":
        """For sums at each of a tally's values. `also` are indices of values that must be nodes.

        The tally's own nodes span its quantiles. More lie 1, 2, 4, ... values to either side of
        the peak of the outcome's running sum, so that a step there is placed to a single row, and
        likewise from the two ends, where a skewed marker's values are far apart.
        """
        index, size = tally.nodes, len(tally.values)
        peak = np.abs(np.cumsum(totals - exposure * (totals.sum() / exposure.sum()))[:-1]).argmax()
        reach = 2 ** np.arange(max(size // len(index), 1).bit_length() + 1)
        ends = reach[reach < index[1] / 2], size - 1 - reach[reach < (size - 1 - index[-2]) / 2]
        more = [peak + reach, peak + 1 - reach, *ends, index[:0] if also is None else also]
        index = np.unique(np.concatenate([index, *more]).clip(0, size - 1))
        nodes = tally.values[index]
        sums = (binned(own, tally.values, nodes) for own in (totals, exposure))
        return cls(nodes, tally.quantiles(index), *sums)

    @cached_property
    def mass(self) -> Floats:
        """The share of the quantiles that lies nearest to each node."""
        return np.diff(self.quantiles[:-1] / 2 + self.quantiles[1:] / 2, prepend=0, append=1)

    @cached_property
    def scores(self) -> Floats:
        """The normal score of each node, which no monotone transformation changes."""
        scores: Floats = scipy.special.ndtri(self.quantiles.clip(1e-15, 1 - 1e-15))
        return scores

    def robust(self, values: Floats, cap: float) -> Floats:
        """Values at the nodes in units from their median, up to `cap`.

        The unit is half the range of the middle 68%: a standard deviation, for a normal marker.
        """
        values = np.ldexp(values, -np.frexp(np.abs(values).max())[1])  # exact, and ends overflow
        low, middle, high = np.interp([0.16, 0.5, 0.84], self.quantiles, values)
        unit = float(high - low) / 2 or 1
        capped: Floats = np.clip(values - middle, -cap * unit, cap * unit)
        return capped / unit

    def cosines(self, decay: float = 1) -> Floats:
        """(terms, nodes) waves along the quantiles, the k-th of size k^-decay.

        With equal normal priors, a decay of 1 makes a Brownian path and 2 a smoothing spline.
        """
        orders = np.arange(1, max(len(self.nodes) // 3, 2) + 1)[:, None]
        waves: Floats = np.cos(np.pi * orders * self.quantiles) / orders**decay
        return waves

    def standard(self, curves: Floats) -> Floats:
        """Curves with mean 0 and variance 1 over the quantiles. One that is flat stays flat."""
        centred = curves - (curves @ self.mass)[..., None]
        scaled: Floats = centred / np.sqrt(centred**2 @ self.mass).clip(1e-6)[..., None]
        return scaled


def binned(sums: Masses, values: Floats, nodes: Floats) -> Floats:
    """Sums at `values`, along the last axis, each split between two nodes to keep its mean."""
    size, found = len(nodes), np.zeros((*sums.shape[:-1], len(nodes)))
    for part in blocks(len(values)):
        left = np.searchsorted(nodes[1:-1], values[part], "right")
        low, high = nodes[left], nodes[left + 1]
        above = np.fmin((values[part] - low) / (high - low), 1).clip(min=0)  # the upper node's part
        if sums.ndim > 1:
            shares = np.maximum(1 - np.abs((left + above)[:, None] - np.arange(size)), 0)
            found += sums[..., part].astype(float) @ shares
            continue
        upper = sums[part] * above
        found += np.bincount(left, sums[part] - upper, size) + np.bincount(left + 1, upper, size)
    return found
