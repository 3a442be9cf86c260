"""The standardised sum of the rows' scores at every cut of many features.

The scores and the tests are those of one marker's analysis. Features with no missing value share
one set of scores, and each of the others has scores of its own rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.sorting import FeatureValues, sort_features
from bayescut.analyses.screenable import Screenable
from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.design import null_variances
from bayescut.engine.scored.standardised import is_allowed, shares_below, unit_scores
from bayescut.engine.scored.study import RowScorer
from bayescut.engine.search import running_sums


@dataclass(frozen=True, eq=False)
class RowScores:
    """The `unit_scores` of a cohort under `weights`, shaped (rows,) or (features, rows).

    A row with no weight has a missing value.
    """

    kind: Screenable
    cohort: Cohort
    scorer: RowScorer[Any]
    weights: Floats

    @classmethod
    def of(cls, kind: Screenable, cohort: Cohort) -> "RowScores":
        return cls(kind, cohort, kind.scorer(cohort.responses, cohort.weights), cohort.weights)

    @property
    def is_robust(self) -> bool:
        """Whether the rows are not exchangeable, whatever the feature."""
        return not (self.cohort.is_simple and self.scorer.is_exchangeable)

    def without(self, rows: Bools) -> "RowScores":
        return replace(self, weights=self.weights * ~rows)

    def unit(self, scores: Floats) -> Floats:
        """The variance's correction n / (n - 1) counts only the rows that have a value."""
        total, own = self.weights.shape[-1], np.count_nonzero(self.weights, -1, keepdims=True)
        correction = (1 - 1 / own.clip(1)) * total / max(total - 1, 1)
        weights = self.weights if own.all() else self.weights + (own == 0)  # a fold took them all
        scaled: Floats = unit_scores(scores, weights) * np.sqrt(correction)
        return scaled

    @cached_property
    def of_test(self) -> Floats:
        return self.unit(self.scorer.tested(self.weights))

    @cached_property
    def of_search(self) -> Floats:
        observed = self.scorer.observed(self.weights)
        return self.of_test if observed is None else self.unit(observed)

    @cached_property
    def of_nuisance(self) -> Floats | None:
        nuisance = self.scorer.nuisance(self.weights)
        return None if nuisance is None else self.unit(nuisance)


@dataclass(frozen=True, eq=False)
class Chunk:
    """A few features, sorted. `order` is (features, rows), and `is_cut` (features, gaps)."""

    scores: RowScores
    order: Ints
    is_cut: Bools
    min_share: float

    def along(self, amounts: Floats) -> Floats:
        """The rows' amounts in each feature's order."""
        if amounts.ndim == 1:
            return amounts.take(self.order)
        return np.take_along_axis(amounts, self.order, axis=1)

    def subset(self, features: Bools) -> "Chunk":
        scores = self.scores
        if scores.weights.ndim == 2:
            scores = replace(scores, weights=scores.weights[features])
        return Chunk(scores, self.order[features], self.is_cut[features], self.min_share)

    @cached_property
    def weights(self) -> Floats:
        """In each feature's order; one row for all features, where the weights are alike."""
        weights = self.scores.weights
        is_even = weights.ndim == 1 and self.scores.cohort.weighting.weights is None
        return weights if is_even else self.along(weights)

    @cached_property
    def shares(self) -> Floats:
        return shares_below(self.weights)

    @cached_property
    def n_cuts(self) -> Ints:
        allowed = self._is_inner if self.is_cut.all() else self.allowed
        return np.broadcast_to(np.count_nonzero(allowed, axis=-1), len(self.order))

    @cached_property
    def _is_inner(self) -> Bools:
        return is_allowed(self.shares, self.min_share)

    @cached_property
    def allowed(self) -> Bools:
        return self.is_cut & self._is_inner

    def statistics(self, scores: Floats) -> Floats:
        """Of each gap: above zero where high values have the higher scores, zero if not allowed."""
        statistics = self.along(scores)
        running_sums(statistics, out=statistics)
        statistics *= self._factors
        return statistics[:, :-1]

    @cached_property
    def _factors(self) -> Floats:
        """What makes `standardised_sums` of the running sums of scores that add up to zero."""
        allowed = self._is_inner if self.is_cut.all() else self.allowed
        factors = np.zeros((*allowed.shape[:-1], self.order.shape[1]))
        spread = np.sqrt(np.where(self._is_inner, self.shares * (1 - self.shares), 1))
        np.multiply(allowed, -1 / spread, out=factors[..., :-1])
        return factors

    def robust(self, scores: Floats) -> Floats:
        """The statistics, each with at least the variance that the rows or clusters show."""
        clusters = self.scores.cohort.weighting.clusters
        weights = np.broadcast_to(self.weights, self.order.shape)
        variances = null_variances(
            self.along(scores), weights, None if clusters is None else clusters[self.order]
        )
        ratios = self.shares * (1 - self.shares) / variances[:, :-1].clip(1e-300)
        statistics: Floats = self.statistics(scores) * np.sqrt(ratios.clip(0))
        return statistics

    def tested(self, scores: Floats) -> Floats:
        """The statistics that the cohort's test uses."""
        return self.robust(scores) if self.scores.is_robust else self.statistics(scores)


def chunks(
    values: FeatureValues, shared: RowScores, min_share: float
) -> Iterator[tuple[Ints, Chunk, Floats]]:
    """The columns that have values, a few at a time: their places, sorted, and values."""
    for some in blocks(values.shape[1], len(values), 2 * IN_CACHE):
        order, ordered, is_cut = sort_features(values[:, some])
        places, is_whole = np.arange(some.start, some.stop), ~np.isnan(ordered[:, -1])
        if is_whole.all():
            yield places, Chunk(shared, order, is_cut[:, :-1], min_share), ordered
            continue
        for own in (is_whole, ~is_whole & ~np.isnan(ordered[:, 0])):
            if own.any():
                weights = shared.weights * ~np.isnan(values[:, places[own]].T)
                scores = shared if own is is_whole else replace(shared, weights=weights)
                chunk = Chunk(scores, order[own], is_cut[own, :-1], min_share)
                yield places[own], chunk, ordered[own]
