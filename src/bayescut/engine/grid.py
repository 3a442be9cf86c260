"""A marker reduced to a few dozen nodes, on which curves are fitted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import scipy
from numpy.polynomial.chebyshev import chebvander

from bayescut.core.blocks import blocks
from bayescut.core.types import Floats, Ints, Masses
from bayescut.engine.nodes import mid_quantiles, spanning
from bayescut.engine.rowwise import distinct_rows, interpolate, lengths_of, places_on, take_rows
from bayescut.engine.stack import Stack
from bayescut.engine.tally import Tally

_CAP = 30  # robust standard units


@dataclass(frozen=True, eq=False)
class Grid:
    """Ascending `nodes`, which are observed values, with their mid-rank `quantiles`.

    `totals` and `exposure` are the outcome's sums at each node: see `newton.Likelihood`. `tied` is
    the exposure of the rows that have the node's very value.

    Each array is (nodes,) for one marker, or (features, nodes) for several. The "..." in the shapes
    of whatever is fitted on a grid stands for that first axis. A feature with fewer nodes than
    another repeats its highest, so curves are fitted only to features that are `alike`.
    """

    nodes: Floats
    quantiles: Floats
    totals: Floats
    exposure: Floats
    tied: Floats

    @classmethod
    def of(cls, tally: Tally, totals: Masses, exposure: Masses, also: Ints | None = None) -> "Grid":
        """For sums at each of a tally's values. `also` are indices of values that must be nodes."""
        more = np.zeros((1, 0), np.int64) if also is None else also[None]
        return cls.of_stack(Stack.of([tally]), totals[None], exposure[None], more).first

    @classmethod
    def of_stack(cls, stack: Stack, totals: Masses, exposure: Masses, also: Ints) -> "Grid":
        """The same for several features, with a row for each in every argument."""
        index = _node_indices(stack, totals, exposure, also)
        nodes, quantiles = take_rows(stack.values, index), mid_quantiles(stack.masses, index)
        tied = take_rows(exposure, index).astype(float)
        binned_totals, binned_exposure = _binned_rows([totals, exposure], stack.values, nodes)
        return cls(nodes, quantiles, binned_totals, binned_exposure, tied)

    @property
    def first(self) -> "Grid":
        """The grid of the only feature of a stack."""
        return Grid(*(getattr(self, own.name)[0] for own in fields(self)))

    def alike(self, most: int) -> Iterator[tuple[Ints, "Grid"]]:
        """The features that can be fitted together, up to `most` at a time, with their grid.

        They have as many nodes, and their lowest values have the same sign.
        """
        lengths = lengths_of(self.nodes)
        kinds = 3 * lengths + np.sign(self.nodes[:, 0])
        for kind in np.unique(kinds):
            members = np.flatnonzero(kinds == kind)
            for which in np.array_split(members, math.ceil(len(members) / most)):
                width = lengths[which[0]]
                yield which, Grid(*(getattr(self, own.name)[which, :width] for own in fields(self)))

    @cached_property
    def mass(self) -> Floats:
        """The share of the quantiles that lies nearest to each node."""
        middles = self.quantiles[..., :-1] / 2 + self.quantiles[..., 1:] / 2
        return np.diff(middles, prepend=0, append=1)

    @cached_property
    def scores(self) -> Floats:
        """The normal score of each node, which no monotone transformation changes."""
        scores: Floats = scipy.special.ndtri(self.quantiles.clip(1e-15, 1 - 1e-15))
        return scores

    @cached_property
    def x(self) -> Floats:
        """The nodes in robust units."""
        return self._robust(self.nodes)

    @cached_property
    def log_x(self) -> Floats:
        """Their log in robust units, with a zero at half the next value; `x` if any is negative."""
        if (self.nodes[..., 0] < 0).any():
            return self.x
        positive = np.where(self.nodes > 0, self.nodes, self.nodes[..., 1:2])
        return self._robust(np.log(positive) - np.log(2) * (self.nodes == 0))

    def _robust(self, values: Floats) -> Floats:
        """Values at the nodes in units from their median, up to 30.

        The unit is half the range of the middle 68%: a standard deviation, for a normal marker.
        """
        exponent = np.frexp(np.abs(values).max(axis=-1, keepdims=True))[1]
        values = np.ldexp(values, -exponent)  # exact, and ends overflow
        marks = interpolate(self.quantiles, values, np.array([0.16, 0.5, 0.84]))
        unit = (marks[..., 2:] - marks[..., :1]) / 2
        unit[unit == 0] = 1
        capped: Floats = np.clip(values - marks[..., 1:2], -_CAP * unit, _CAP * unit)
        return capped / unit

    @cached_property
    def waves(self) -> Floats:
        """(..., terms, nodes): cos(pi k q), for k up to a third of the nodes."""
        # These are the Chebyshev polynomials of cos(pi q), which are quicker than a cosine each.
        waves = chebvander(np.cos(np.pi * self.quantiles), max(self.nodes.shape[-1] // 3, 2))
        return np.ascontiguousarray(waves[..., 1:].mT, float)

    def cosines(self) -> Floats:
        """The `waves`, the k-th of size 1 / k. With equal normal priors, a Brownian path."""
        sized: Floats = self.waves / np.arange(1.0, self.waves.shape[-2] + 1)[:, None]
        return sized

    def standard(self, curves: Floats) -> Floats:
        """(..., curves, nodes) with mean 0 and variance 1 over the quantiles. Flat stays flat."""
        mass = self.mass[..., None]
        centred = curves - curves @ mass
        scaled: Floats = centred / np.sqrt(centred**2 @ mass).clip(1e-6)
        return scaled


def _node_indices(stack: Stack, totals: Masses, exposure: Masses, also: Ints) -> Ints:
    """The values that span the quantiles, and more where single rows matter.

    These lie 1, 2, 4, ... values to either side of the peak of the outcome's running sum, so that
    a step there is placed to a single row, and likewise from the two ends, where a skewed marker's
    values are far apart.
    """
    index, last = spanning(stack.masses, stack.sizes, stack.lengths), stack.lengths[:, None] - 1
    mean = (stack.totals(totals) / stack.totals(exposure))[:, None]
    running = np.abs(np.cumsum(totals - exposure * mean, axis=1))
    # The sum ends at zero, but for rounding, and no gap follows the highest value.
    peak, counts = np.minimum(running.argmax(axis=1)[:, None], last - 1), lengths_of(index)[:, None]
    spacing = np.maximum((last + 1) // counts, 1)
    reach = 2 ** np.arange(int(spacing.max()).bit_length() + 1)
    # An index that is not wanted becomes 0, which is a node anyway.
    near = [(reach <= 2 * spacing) * own for own in (peak + reach, peak + 1 - reach)]
    bottom = (reach < index[:, 1:2] / 2) * reach
    top = (reach < (last - take_rows(index, counts - 2)) / 2) * (last - reach)
    ends = [(reach <= 2 * spacing) * own for own in (bottom, top)]
    return distinct_rows(np.hstack([index, *near, *ends, also]).clip(0, last))


def binned(sums: Masses, values: Floats, nodes: Floats) -> Floats:
    """Sums at `values`, along the last axis, each split between two nodes to keep its mean."""
    found = np.zeros((*sums.shape[:-1], len(nodes)))
    for some in blocks(len(values)):
        place = np.add(*places_on(nodes, values[some]))
        shares = np.maximum(1 - np.abs(place[:, None] - np.arange(len(nodes))), 0)
        found += sums[..., some].astype(float) @ shares
    return found


def _binned_rows(sums: list[Masses], values: Floats, nodes: Floats) -> Floats:
    """`binned`, for (features, values) sums where each feature has its own values and nodes."""
    found, starts = np.zeros((len(sums), nodes.size)), np.arange(0, nodes.size, nodes.shape[1])
    for some in blocks(values.shape[1]):
        left, part = places_on(nodes, values[:, some])
        left = (left + starts[:, None]).ravel()
        for total, own in zip(found, sums, strict=True):
            upper = own[:, some] * part
            total += np.bincount(left, (own[:, some] - upper).ravel(), nodes.size)
            total[1:] += np.bincount(left, upper.ravel(), nodes.size - 1)
    return found.reshape(-1, *nodes.shape)
