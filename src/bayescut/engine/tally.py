"""Distinct values with the mass of each class at each, for a sample and for its resamples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.types import Bools, Floats, Ints, Masses
from bayescut.engine.nodes import mid_quantiles, spanning
from bayescut.rules.printing import midpoint

_HAIR = 1e-7  # of a gap between two values


def run_starts(ascending: Floats | Ints) -> Bools:
    """Which values differ from the one before them."""
    is_new = np.ones(len(ascending), bool)
    np.not_equal(ascending[1:], ascending[:-1], out=is_new[1:])
    return is_new


def symmetric_ranks(shares: Floats, last: int) -> Ints:
    """The ranks at these shares from either end, so that a mirrored feature gets mirrored ranks."""
    ranks = np.rint(shares[shares <= 0.5] * last).astype(np.int64)
    ranks = np.sort(np.concatenate([ranks, last - ranks]))
    return ranks[run_starts(ranks)]  # np.unique hashes integers, which is many times slower


def thinned(size: int, most: int) -> Ints:
    """About `most` evenly spread indices below `size`, the first and last among them."""
    if size <= most:
        return np.arange(size)
    return symmetric_ranks(np.linspace(0, 0.5, most // 2), size - 1)


@dataclass(frozen=True, eq=False)
class Tally:
    """Ascending finite `values`, and the (classes, values) `masses` at each.

    Masses are whole numbers where they count independent rows, and floats otherwise. Where values
    were pooled into cells, `lows` holds the lowest value of each cell.
    """

    values: Floats
    masses: Masses
    lows: Floats | None = None

    @property
    def is_counted(self) -> bool:
        return self.masses.dtype.kind == "i"

    @cached_property
    def sizes(self) -> Masses:
        """The mass of each class."""
        sizes: Masses = self.masses.sum(axis=1)
        return sizes

    @cached_property
    def gaps(self) -> Floats:
        """The cut in each gap between neighbouring values."""
        return midpoint(self.values[:-1], self.values[1:])

    @cached_property
    def nodes(self) -> Ints:
        """The indices of some 40 values that span every class alike."""
        lengths = np.array([len(self.values)])
        index: Ints = spanning(self.masses[:, None], self.sizes[:, None], lengths)[0]
        return index

    def quantiles(self, index: Ints) -> Floats:
        """The mid-rank quantiles of some values, with every class weighing alike."""
        return mid_quantiles(self.masses, index)

    def position(self, cuts: Floats) -> Floats:
        """Where cuts lie, counted in nodes.

        Cuts are averaged and shifted on this scale, which a monotone transformation of the feature
        hardly changes. On the feature's own, a cut of 1e-6 would swamp one of 1e-11.
        """
        index = self.nodes
        return np.interp(cuts, self.values[index], np.arange(len(index)))

    def moved(self, cuts: Floats, steps: Floats) -> Floats:
        """The cuts, moved by these differences of `position`, but not below the lowest value."""
        nodes = self.values[self.nodes]
        places = np.interp(self.position(cuts) + steps, np.arange(len(nodes)), nodes)
        return np.where(steps == 0, cuts, places.clip(np.nextafter(nodes[0], np.inf)))

    def snapped(self, cuts: Floats) -> Floats:
        """The cuts, with any that only rounding puts above a value moved down onto it.

        A resample that lacks 0.2 is cut halfway from 0.1 to 0.3. The marker's units must not decide
        on which side the rows at 0.2 then fall.
        """
        at = self.values.searchsorted(cuts).clip(1, len(self.values) - 1)
        low, high = self.values[at - 1], self.values[at]
        return np.where((cuts > low) & (cuts < low + (_HAIR * high - _HAIR * low)), low, cuts)

    def cell_of(self, values: Floats) -> Ints:
        """The index of the value or cell at which each of the sample's values is tallied."""
        lows = self.values if self.lows is None else self.lows
        return np.searchsorted(lows[1:], values, "right")

    def as_batch(self) -> "Batch":
        return Batch(self, self.masses[:, None])

    def coarsened(self, cells: int, around: tuple[float, ...] = ()) -> "Tally":
        """Pool neighbouring values into about `cells` cells, each at its median.

        Cells are small at each class's ends, where single rows move a variance or an extreme cut,
        and `around` the given cuts, where resampled cuts fall.
        """
        size, dtype = len(self.values), self.masses.dtype
        if size <= cells:
            return self
        ranks = np.cumsum(self.masses, axis=1, dtype=dtype)
        if not self.is_counted:  # so that an average value has a mass of one, as a row has
            ranks *= size / self.sizes.sum()
        pooled = ranks.sum(axis=0, dtype=dtype)
        starts = [np.array([0, size]), _cell_starts(pooled, cells // 3, cells // 24)]
        starts += [_cell_starts(own, cells // 24, cells // 48) for own in ranks]
        # The best observed cut converges at the cube root of n, and so varies over n^(2/3) rows.
        reach = np.rint(np.linspace(0, 1, cells // 6) ** 1.5 * size ** (2 / 3)).astype(int)
        for at in np.searchsorted(self.values, around):
            starts += [at + reach, at - reach]
        first = np.unique(np.concatenate(starts).clip(0, size))[:-1]
        # A cell's median lies between the values on either side of its middle rank.
        ends = np.concatenate([[0], pooled[np.append(first[1:], size) - 1]], dtype=float)
        half = ends[:-1] / 2 + ends[1:] / 2
        low, high = self.values[
            [pooled.searchsorted(half), pooled[:-1].searchsorted(half, "right")],
        ]
        masses = np.add.reduceat(self.masses, first, axis=1, dtype=dtype)
        return Tally(low / 2 + high / 2, masses, self.values[first])


def _cell_starts(ranks: Masses, even: int, at_each_end: int) -> Ints:
    """Where cells start so as to divide these cumulative masses evenly, and finely at the ends."""
    rows = max(round(float(ranks[-1])), 1)
    shares = [np.linspace(0, 0.5, even // 2 + 1), np.geomspace(1 / rows, 1 / even, at_each_end)]
    wanted = symmetric_ranks(np.concatenate(shares), rows).astype(ranks.dtype)
    # Inside a run of tied rows these two are its ends, so that a common value is a cell alone.
    reached = np.where(wanted > 0, np.searchsorted(ranks, wanted, "left") + 1, 0)
    return np.concatenate([reached, np.searchsorted(ranks, wanted, "right")])


@dataclass(frozen=True, eq=False)
class Batch:
    """Resamples of a tally: `masses` is (classes, resamples, values), with the tally's sizes.

    `left_out` is shaped alike, and holds the masses of the rows that each resample did not draw.
    """

    tally: Tally
    masses: Masses
    left_out: Masses | None = None

    def __len__(self) -> int:
        return int(self.masses.shape[1])

    @cached_property
    def below(self) -> Floats:
        """Each class's empirical distribution function at the values, shaped as `masses`."""
        running = np.cumsum(self.masses, axis=2, dtype=self.masses.dtype)
        shares: Floats = running / running[..., -1:].astype(float)
        return shares

    @cached_property
    def present(self) -> Bools:
        """Which values each resample holds."""
        present: Bools = sum(self.masses[1:], self.masses[0]) > 0
        return present

    def shares_below(self, cuts: Floats) -> Floats:
        """The share of each class below cuts that are common, or given a resample a row."""
        return step_shares(self.tally.values, self.below, cuts)


def step_shares(values: Floats, below: Floats, cuts: Floats) -> Floats:
    """P(x < cut), from (classes, resamples, values) distribution functions. It is 1 at NaN."""
    index = np.searchsorted(values, np.atleast_2d(cuts))[None] - 1
    return np.where(index < 0, 0.0, np.take_along_axis(below, index, axis=2))
