"""Sorted rows with a score each, reduced to what a search or a fitted curve needs.

An outcome gives each row a score, such as the log-rank score, and any further amounts that its
effect is computed from. A tally of them has one row of `masses` for each: first the weight, then
the weighted score, then the others. All are sums, so a resample only multiplies and adds them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.design import Design
from bayescut.engine.grid import Grid
from bayescut.engine.sample import Sample
from bayescut.engine.scored.standardised import unit_scores
from bayescut.engine.tally import Tally
from bayescut.io.weighting import Weighting

_NEAR = 8  # further nodes on each side of a gap


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """The `scores` of a sample that has a design.

    `variances` are those of each row's score about its mean at that value of the feature. Without
    them, the feature is taken to explain little, so that the scores' own variance will do.
    """

    sample: Sample
    scores: Floats
    variances: Floats | None = None

    @property
    def weights(self) -> Floats:
        assert self.sample.design is not None
        return self.sample.design.weights

    @cached_property
    def amounts(self) -> list[Floats]:
        return [self.weights, unit_scores(self.scores, self.weights)]

    @cached_property
    def tally(self) -> Tally:
        return tally_of(self.sample, self.amounts)

    @cached_property
    def size(self) -> float:
        """How many independent rows of equal weight these stand for."""
        return effective_size(self.sample, self.amounts[1])

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The mean of the scores, and what a unit of a curve on the `grid` is in their units."""
        mean = float(np.average(self.scores, weights=self.weights))
        centred = self.weights * (self.scores - mean)
        scale = np.abs(centred).sum() / (np.abs(self.amounts[1]).sum() or 1)
        return mean, float(scale * self.unit)

    @property
    def unit(self) -> float:
        """What a unit of a curve on the `grid` is in `unit_scores`, for each unit of weight."""
        return float(self.weights.sum() ** -0.5)

    @property
    def explained(self) -> float:
        """The share of the scores' variance that is not noise, as far as the `variances` say."""
        if self.variances is None or not (whole := np.var(self.scores)):
            return 0.0
        return max(float(1 - self.variances.mean() / whole), 0.0)

    @cached_property
    def _precision(self) -> Floats:
        """At each of the tally's values, the scores' whole variance over that of their noise."""
        if self.variances is None:
            return np.ones(len(self.tally.values))
        ratios = self.weights * (np.var(self.scores) or 1) / self.variances
        precision: Floats = tally_of(self.sample, [ratios]).masses[0] / self.tally.masses[0]
        return precision

    def evidence(self, values: Floats) -> Floats:
        """The (2, values) factors that turn weights and `unit_scores` into a grid's sums.

        The grid then has `size` rows whose scores have a variance of one, each counted by its
        precision.
        """
        units = np.array([[1], [1 / self.unit]]) * (self.size / self.weights.sum())
        factors: Floats = units * np.interp(values, self.tally.values, self._precision)
        return factors

    def grid(self, observed: Ints) -> Grid:
        """Its nodes lie closer together around the `observed` best gaps, where a step would be."""
        tally = self.tally
        rows = tally.masses[0] * (self.size / tally.masses[0].sum())
        reach = np.rint(np.linspace(1, np.sqrt(len(rows) / 10), _NEAR) ** 2).astype(np.int64)
        near = np.add.outer(observed, np.append(reach, 1 - reach)).ravel()
        exposure, totals = tally.masses * self.evidence(tally.values)
        return Grid.of(Tally(tally.values, rows[None]), totals, exposure, near)


def sorted_design(
    values: Floats, outcome: Sequence[Floats], strata: Bools, weighting: Weighting
) -> Design:
    """The rows in ascending order of the feature, each as often as it counts.

    The `outcome` has the columns that tell rows apart. Clusters are numbered along the feature from
    the end at which the first of those is lowest, so that mirroring it changes no resample. The
    weights add up to Kish's effective size.
    """
    ranks = np.unique(values, return_inverse=True)[1].astype(float)
    first = outcome[0] - np.average(outcome[0], weights=weighting.counts)
    falls = ranks @ (first if weighting.counts is None else first * weighting.counts) < 0
    design = Design.of(-ranks if falls else ranks, strata, weighting, *outcome)
    order = np.argsort(ranks[design.rows], kind="stable")
    weights = design.weights[order] * design.weights.sum() / (design.weights @ design.weights)
    return Design(design.rows[order], design.codes[order], weights, design.clusters[order])


def one_class(values: Floats, design: Design) -> Sample:
    """The feature on a design's rows, for its gaps and its spread."""
    masses = None if design.is_simple else design.weights
    return Sample(values[design.rows], (0, len(design.rows)), masses, design)


def effective_size(sample: Sample, scores: Floats) -> float:
    """How many independent rows of equal weight would tell as much of a trend in `unit_scores`.

    That is Kish's size over the design effect of the sum of score times centred rank: its variance
    from the clusters' totals over that from single rows. It is at least the effective clusters.
    """
    design = sample.design
    assert design is not None
    size = float(design.weights.sum())
    if not design.is_clustered:
        return size
    ranks = sum(np.searchsorted(sample.values, sample.values, side) for side in ("left", "right"))
    products = scores * (ranks - np.average(ranks, weights=design.weights))
    totals = np.bincount(design.clusters, products - design.weights * products.sum() / size)
    inflation = max(float(totals @ totals / (products @ products or 1)), 1)
    return max(size / inflation, design.effective_clusters(np.ones(len(scores), bool)))


def tally_of(sample: Sample, amounts: Sequence[Floats], cells: Tally | None = None) -> Tally:
    """The sums of each of the rows' amounts at each distinct value, or in each of some `cells`."""
    cells = cells or sample.tally
    lows = cells.values if cells.lows is None else cells.lows
    starts = np.append(0, np.searchsorted(sample.values, lows[1:]))
    sums = [np.add.reduceat(own, starts) for own in amounts]
    return Tally(cells.values, np.stack(sums), cells.lows)
