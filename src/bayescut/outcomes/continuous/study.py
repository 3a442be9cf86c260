"""A marker beside a measured outcome, sorted, and the scores that its cuts are sought in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Floats
from bayescut.engine.moments import mid_ranks
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.slices import local_variances, slices_of, winsorised
from bayescut.engine.scored.study import RowScorer, ScoredStudy
from bayescut.io.continuous import Measurements

# Tukey's fences, in interquartile ranges. Curves are fitted to the outcome winsorised at the inner.
INNER_FENCE = 1.5
# A row beyond the outer ones is an outlier. The test winsorises only such rows: nearer fences would
# lower the mean of a skewed outcome most where its spread is largest.
OUTER_FENCE = 4.0


class MeanScorer(RowScorer[Measurements]):
    """A row's score is its outcome or its mid-rank. For the test, outliers are moved to a fence."""

    # Unequal variances inflate a permutation test well before they are plain to see.
    nuisance_level = 0.1

    @cached_property
    def ranks(self) -> Floats:
        return mid_ranks(self.responses.values, self.responses.values, self.weights)

    @cached_property
    def _winsorised(self) -> Floats:
        own = self.responses
        return self.ranks if own.given.ranks else winsorised(own.values, None, OUTER_FENCE)

    def tested(self, weights: Floats) -> Floats:
        return self._winsorised

    def observed(self, weights: Floats) -> Floats | None:
        own = self.responses
        is_same = own.given.ranks or np.array_equal(own.values, self._winsorised)
        return None if is_same else own.values

    def nuisance(self, weights: Floats) -> Floats:
        """How far each score lies from their mean."""
        return np.abs(self._winsorised - np.average(self._winsorised, weights=self.weights))


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasuredStudy(ScoredStudy[Measurements]):
    """A marker beside a continuous outcome."""

    scorer_type = MeanScorer

    @staticmethod
    def keys(responses: Measurements) -> tuple[Sequence[Floats], Bools]:
        return [responses.values], np.ones(len(responses.values), bool)

    @property
    def labels(self) -> tuple[str, str, str]:
        high, low = self.responses.classes
        return low, high, f"intermediate {self.marker.outcome}"

    @property
    def by_ranks(self) -> bool:
        return bool(self.responses.given.ranks)

    @property
    def ranks(self) -> Floats:
        assert isinstance(self.scorer, MeanScorer)
        return self.scorer.ranks

    def winsorised(self, fence: float) -> Floats:
        """The outcome, with each value that is far from those of its neighbours moved nearer."""
        return winsorised(self.ordered.values, slices_of(self.sample.values), fence)

    @cached_property
    def without_outliers(self) -> Floats:
        return self.winsorised(OUTER_FENCE)

    def _with_variances(self, scores: Floats) -> ScoredRows:
        variances = local_variances(scores, self.sample.values)
        return ScoredRows(self.sample, scores, variances)

    @cached_property
    def smoothed_values(self) -> ScoredRows:
        """The outcome in its own units, with outliers moved."""
        return self._with_variances(self.winsorised(INNER_FENCE))

    @cached_property
    def smoothed(self) -> ScoredRows:
        return self._with_variances(self.ranks) if self.by_ranks else self.smoothed_values

    def methods(self) -> tuple[Statement, ...]:
        opening = (
            f"We assessed {self.marker.feature} as a marker of the continuous outcome "
            f"{self.marker.outcome} in {self.observations:,} observations."
        )
        return tuple(map(Statement, (opening, *self.weighting_text(), *self.limits_text())))
