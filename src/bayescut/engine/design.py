"""Sampling weights and clusters: how much the rows tell, and a test that allows for them.

Variances are those of survey statistics. An estimate is written as a sum of a score for each row,
the scores are added up within each cluster, and the clusters' totals are taken as independent.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import scipy

from bayescut.core.types import Bools, Direction, Floats, Ints
from bayescut.engine.search import largest, running_sums
from bayescut.io.weighting import Weighting

FEW_CUTS = 16  # with more, a sum over the cuts is no better than Kolmogorov's limit


class Refit(Protocol):
    """Factors of the weights that were estimated from `everyone`, as censoring weights are.

    `everyone` also has the rows whose factor is zero. Rows with one of the `histories`, which are
    numbered from zero, share a factor.
    """

    @property
    def everyone(self) -> "Design": ...

    @property
    def histories(self) -> Ints: ...

    @property
    def description(self) -> str: ...

    def factors(self, weights: Floats) -> Floats:
        """The factor of each history, from the (..., histories) total weights of its rows."""

    def influence(self, scores: Floats) -> Floats:
        """What each row adds to a sum of scores, both by its own and by moving the factors."""


@dataclass(frozen=True, eq=False)
class Design:
    """For each row of a sample: its place in the input, its class, its weight and its cluster.

    Clusters are numbered from zero. A row that was given none is a cluster by itself. Where part of
    the weights has to be `refit` in each resample, `places` are the rows' among its rows.
    """

    rows: Ints
    codes: Ints
    weights: Floats
    clusters: Ints
    refit: Refit | None = None
    places: Ints | None = None

    @classmethod
    def of(cls, values: Floats, codes: Any, weighting: Weighting, *others: Floats) -> "Design":
        """Rows by class, by value and by all else that is known of them, once for each count."""
        rows = np.repeat(
            np.arange(len(values)), 1 if weighting.counts is None else weighting.counts
        )
        given = (*others, weighting.costs, weighting.weights, values, codes)
        keys = np.stack([key[rows] for key in given if key is not None])
        order = _sorted_by(keys)
        rows, clusters, weights = rows[order], np.arange(len(rows)), np.ones(len(rows))
        if weighting.clusters is not None:
            clusters = canonical_clusters(weighting.clusters[rows], keys[:, order])
        if weighting.weights is not None:
            weights = weighting.weights[rows] / weighting.weights.max()
        return cls(rows, codes[rows].astype(np.int64), weights, clusters)

    @property
    def everyone(self) -> "Design":
        """The rows that are resampled: these, and any that only inform their weights."""
        return self.refit.everyone if self.refit else self

    @cached_property
    def n_clusters(self) -> int:
        return int(np.count_nonzero(np.bincount(self.clusters)))

    @property
    def is_clustered(self) -> bool:
        return self.n_clusters < len(self.rows)

    @cached_property
    def is_simple(self) -> bool:
        return not self.is_clustered and bool(np.all(self.weights == self.weights[0]))

    def reweighted(self, factors: Floats) -> tuple[Bools, "Design"]:
        """Which rows keep a weight when it is multiplied by these, and their design."""
        kept = factors > 0
        names = ("rows", "codes", "clusters", *(["places"] if self.refit else []))
        parts = {name: getattr(self, name)[kept] for name in names}
        return kept, replace(self, weights=(self.weights * factors / factors.max())[kept], **parts)

    def variance(self, scores: Floats, among: Bools) -> float:
        """The variance of a sum of (rows,) scores, centred at their mean `among` some rows.

        It is G / (G - 1) times the sum of the squared totals of the G clusters with such a row.
        """
        if self.refit and self.places is not None:
            padded = np.zeros(len(self.everyone.rows))
            padded[self.places] = scores
            scores = self.refit.influence(padded)
        totals, count = np.bincount(self.everyone.clusters, scores), self._clusters_with(among)
        return float(totals @ totals) * count / max(count - 1, 1)

    def _clusters_with(self, rows: Bools) -> int:
        return int(
            np.count_nonzero(np.bincount(self.clusters, rows) if self.is_clustered else rows)
        )

    def effective_clusters(self, among: Bools) -> float:
        """Kish's (sum W)^2 / sum W^2, for each cluster's total weight W `among` some rows."""
        weights = self.weights * among
        totals = np.bincount(self.clusters, weights) if self.is_clustered else weights
        return float(totals.sum() ** 2 / (totals @ totals))

    def effective_masses(self, values: Floats) -> Floats:
        """The weights, scaled so that each class adds up to its effective size.

        That is Kish's (sum w)^2 / sum w^2, over the factor by which clusters inflate the variance
        of the class's mean rank. It is never below the effective number of clusters.
        """
        masses = np.empty(len(values))
        for code in range(self.codes[-1] + 1):
            own = self.codes == code
            weights = self.weights[own] / self.weights[own].sum()
            reached, rows = np.append(0, np.cumsum(weights)), values[own]
            ranks = reached[rows.searchsorted(rows)] + reached[rows.searchsorted(rows, "right")]
            scores = weights * (ranks - 1)
            totals = np.bincount(self.clusters[own], scores)
            inflation = max(totals @ totals / (scores @ scores or 1), 1)
            size = max(1 / (weights @ weights) / inflation, self.effective_clusters(own))
            masses[own] = weights * size
        return masses

    def effective_rows(self, hits: Bools, among: Bools, confidence_level: float) -> float:
        """How many independent rows would give the share of `hits` among some rows as surely.

        It is p (1 - p) / variance, lowered for the variance's few degrees of freedom, and at most
        the number of rows, as in Korn and Graubard's interval. Few clusters with a hit, or with a
        miss, say little of that variance: one cluster's worth of its worst case is averaged in.
        """
        if not among.any():
            return 0.0
        weights, clusters = self.weights * among, self.effective_clusters(among)
        weights /= weights.sum()
        share, rest = float(weights @ hits), float(weights @ ~hits)
        seen = min(self._clusters_with(among & hits), self._clusters_with(among & ~hits))
        inverse = seen and self.variance(weights * (hits - share), among) / (share * rest)
        rows = min((seen + 1) / (seen * inverse + 1 / clusters), int(np.count_nonzero(among)))
        return float(rows / self.widening(among, confidence_level) ** 2)

    def widening(self, among: Bools, confidence_level: float) -> float:
        """Student's quantile over the normal one, for a variance from these rows' clusters."""
        tail, freedom = (1 - confidence_level) / 2, max(self.effective_clusters(among) - 1, 1)
        return float(scipy.special.stdtrit(freedom, tail) / scipy.special.ndtri(tail))


def _sorted_by(keys: Floats) -> Ints:
    """`np.lexsort` of keys that end with the values and the classes, faster if no values tie."""
    order = np.argsort(keys[-2])
    values = keys[-2, order]
    if not (values[1:] > values[:-1]).all():
        return np.lexsort(keys)
    codes = keys[-1, order].astype(np.min_scalar_type(int(keys[-1].max())))  # which sorts fastest
    return order[np.argsort(codes, kind="stable")]


def canonical_clusters(clusters: Ints, keys: Floats) -> Ints:
    """Number the clusters by what they hold, so that their names and order change no resample.

    The rows are sorted by their (keys, rows) `keys`, and a cluster is known by its rows' ranks.
    """
    ranks = np.cumsum(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)), dtype=float)
    clusters = np.unique(clusters, return_inverse=True)[1]
    sums = [np.bincount(clusters, ranks**power) for power in (0.5, 2, 1, 0)]
    numbers: Ints = np.argsort(np.lexsort(sums))[clusters]
    return numbers


def score_test(
    scores: Floats,
    masses: Floats,
    clusters: Ints | None,
    is_cut: Bools,
    direction: Direction,
    two_cuts: bool = False,
) -> Floats:
    """The p-value of the largest running sum of scores that add up to zero.

    Arrays are shaped (..., rows), with the rows in the order of the feature, and `is_cut` marks
    those that a cut can follow. If the feature tells nothing, the running sum is about a Brownian
    bridge, scaled here to its largest variance. Clusters only make it smoother, so Kolmogorov's
    limit (Kuiper's, for the best two cuts) is conservative. With few cuts, the sum of each one's
    normal tail may be smaller.
    """
    variances = null_variances(scores, masses, clusters) * is_cut
    sums, sides = running_sums(scores) * is_cut, 1 + (direction == "auto")
    reach = np.asarray(np.ptp(sums, axis=-1) if two_cuts else largest(sums, direction))
    with np.errstate(divide="ignore", invalid="ignore"):
        squared = np.nan_to_num(reach**2 / (4 * variances.max(axis=-1)), posinf=0)
    p = kuiper(squared) if two_cuts else kolmogorov(squared, direction)
    if not two_cuts and (few := np.asarray(is_cut.sum(axis=-1) <= FEW_CUTS)).any():
        with np.errstate(divide="ignore", invalid="ignore"):
            tails = scipy.special.ndtr(-reach[few][:, None] / np.sqrt(variances[few].clip(0)))
        p = np.array(p)
        p[few] = np.minimum(p[few], sides * np.nansum(tails, axis=-1))
    return np.where(squared > 0, p.clip(np.finfo(float).tiny, 1), 1.0)


def kolmogorov(squared: Floats, direction: Direction) -> Floats:
    """P(max of a Brownian bridge >= x) = exp(-2 x^2), for x^2 = `squared`.

    With no direction it is that of the absolute value: 2 sum_k (-1)^(k - 1) exp(-2 k^2 x^2).
    """
    if direction != "auto":
        return np.exp(-2 * squared)
    return np.asarray(scipy.special.kolmogorov(np.sqrt(squared)))


def kuiper(squared: Any) -> Floats:
    """P(range of a Brownian bridge >= x) = 2 sum_k (4 k^2 x^2 - 1) exp(-2 k^2 x^2).

    `squared` is x^2. Up to x = 1, where the probability is over 0.8, it is taken as 1.
    """
    terms = np.multiply.outer(squared, np.arange(1, 9) ** 2)
    return np.where(squared > 1, ((8 * terms - 2) * np.exp(-2 * terms)).sum(axis=-1), 1.0)


def null_variances(scores: Floats, masses: Floats, clusters: Ints | None) -> Floats:
    """The variance of each running sum, if the feature tells nothing.

    A rare class may by chance have no row beyond a cut, and then shows too little variance there.
    So it is at least that of rows which each lie below the cut with the chance F, the pooled
    distribution of `masses`, and which covary within a cluster as all the rows do.
    """
    pooled = running_sums(masses / masses.sum(axis=-1, keepdims=True))
    order = None if clusters is None else np.argsort(clusters, axis=-1, kind="stable")
    seen, by_cluster = _running_variances(scores, pooled, clusters, order)
    each, by_row = pooled * (1 - pooled), (scores**2).sum(axis=-1, keepdims=True)
    expected = each * by_row
    if clusters is not None:
        together, whole = _running_variances(masses, pooled, clusters, order)
        apart = (masses**2).sum(axis=-1, keepdims=True)
        covariance = (together - each * apart) / np.maximum(whole - apart, 1e-12 * apart + 1e-300)
        expected += np.minimum(covariance.clip(0), each) * (by_cluster - by_row)
    variances: Floats = np.maximum(seen, expected)
    return variances


def _running_variances(scores: Floats, pooled: Floats, clusters: Ints | None, order: Any) -> Any:
    """The variance that the clusters show in each running sum, and the sum of S squared.

    Cluster g adds A(t) - S F(t) to the sum up to t, where A(t) is the sum of its scores so far, S
    that of all its scores, and F is `pooled`. The squares are expanded into three running sums.
    `order` puts each cluster's rows together, and keeps their order.
    """
    before, totals = np.zeros(1), scores
    if clusters is not None:
        sizes = np.bincount(clusters.reshape(-1, clusters.shape[-1])[0])  # alike for all features
        running = np.insert(running_sums(np.take_along_axis(scores, order, -1)), 0, 0, axis=-1)
        ends = np.repeat(np.cumsum(sizes), sizes)
        at_start = running[..., ends - np.repeat(sizes, sizes)]
        before, totals = np.empty((2, *scores.shape))
        np.put_along_axis(before, order, running[..., :-1] - at_start, -1)
        np.put_along_axis(totals, order, running[..., ends] - at_start, -1)
    squares, products = running_sums(scores * (2 * before + scores)), running_sums(scores * totals)
    total = products[..., -1:]
    return squares - 2 * pooled * products + pooled**2 * total, total
