"""Whether a feature tells anything about the rows' scores, and whether a third group adds to two.

The rows are those of a `sorted_design`, in ascending order of the feature.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.design import null_variances
from bayescut.engine.sample import Sample
from bayescut.engine.scored.maximal import NullTails
from bayescut.engine.scored.split import Split
from bayescut.engine.scored.standardised import (
    is_allowed,
    shares_below,
    standardised_sums,
    unit_scores,
)
from bayescut.engine.search import largest
from bayescut.engine.tally import thinned

# Where fewer rows than this carry the scores' variance, by (sum of a^2)^2 / (sum of a^4), their sum
# takes too few values for a smooth approximation, and random permutations are counted instead.
_FEW_INFLUENTIAL_ROWS = 20
_MOST_SHUFFLED_ROWS = 4000
SHUFFLES = 10_000


@dataclass(frozen=True, eq=False)
class SearchTest:
    """The test of the largest standardised sum of `scores`, over the gaps that `is_cut` marks.

    It is a permutation test, unless it `is_robust`. Each sum's variance is then at least what the
    rows or `clusters` on its two sides show, and the rows need not be exchangeable.
    """

    scores: Floats
    weights: Floats
    is_cut: Bools
    clusters: Ints | None
    split: Split
    is_robust: bool

    @classmethod
    def of(cls, sample: Sample, scores: Floats, split: Split, robust: bool = False) -> "SearchTest":
        design = sample.design
        assert design is not None
        clusters = design.clusters if design.is_clustered else None
        is_cut = sample.values[1:] != sample.values[:-1]
        return cls(scores, design.weights, is_cut, clusters, split, robust or not design.is_simple)

    @property
    def is_shuffled(self) -> bool:
        """Whether the p-value is counted from random permutations."""
        if self.is_robust or len(self.scores) > _MOST_SHUFFLED_ROWS:
            return False
        squares = unit_scores(self.scores) ** 2
        return bool(squares.sum() ** 2 < _FEW_INFLUENTIAL_ROWS * (squares @ squares))

    @cached_property
    def _searched(self) -> tuple[Floats, Floats, Bools]:
        """The `unit_scores`, the share below each gap between rows, and which gaps are searched."""
        shares = shares_below(self.weights)
        allowed = self.is_cut & is_allowed(shares, self.split.min_share)
        return unit_scores(self.scores, self.weights), shares, allowed

    def critical_value(self, level: float) -> float:
        """About the statistic whose p-value is `level`. NaN if robust, as each cut has its own."""
        scores, shares, allowed = self._searched
        if self.is_robust or not (allowed.any() and scores.any()):
            return np.nan
        shares = shares[allowed][thinned(int(allowed.sum()), 4096)]
        tails, grid = NullTails.of(scores, self.split.min_share), np.linspace(8, 0.5, 76)
        p = tails.p_values(grid, shares, np.ones(len(shares), bool), self.split.direction)
        return float(np.interp(np.log(level), np.log(p), grid))

    def p_value(self, tails: NullTails | None = None) -> float:
        """The p-value. Given `tails`, it is read from those, and no permutations are counted."""
        scores, shares, allowed = self._searched
        if not (allowed.any() and scores.any()):
            return 1.0
        statistics = standardised_sums(scores, shares, allowed)[allowed]
        if self.is_robust:
            variances = null_variances(scores, self.weights, self.clusters)[:-1][allowed]
            statistics *= np.sqrt((shares * (1 - shares))[allowed] / variances.clip(1e-300))
        best = np.array([largest(statistics, self.split.direction)])
        direction = self.split.direction
        known = tails or NullTails.of(scores, self.split.min_share)
        p = float(known.p_values(best, shares[allowed], allowed[allowed], direction)[0])
        if tails or not self.is_shuffled:
            return p
        reached = self._shuffled(np.sort(scores), shares, allowed, best[0])
        # Counting cannot go below one in all the shuffles. The approximation takes over there.
        return (reached + 1) / (SHUFFLES + 1) if reached else min(p, 1 / (SHUFFLES + 1))

    def shortfall(self) -> float:
        """How many times too small the approximate p-value is near 0.02 and 0.05; at least 1."""
        scores, shares, allowed = self._searched
        if not (self.is_shuffled and allowed.any() and scores.any()):
            return 1.0
        ratios = (
            self._shuffled(np.sort(scores), shares, allowed, self.critical_value(level)) / level
            for level in (0.05, 0.02)
        )
        return max(SHUFFLES, *ratios) / SHUFFLES

    def _shuffled(self, scores: Floats, shares: Floats, allowed: Bools, best: float) -> int:
        """How many shuffles reach the best statistic. Each serves backwards too, for symmetry."""
        rng, reached = np.random.default_rng(0), 0
        for some in blocks(SHUFFLES // 2, len(scores)):
            shuffled = rng.permuted(np.tile(scores, (some.stop - some.start, 1)), axis=1)
            sums = standardised_sums(np.vstack([shuffled, shuffled[:, ::-1]]), shares, allowed)
            reached += int(np.sum(largest(sums, self.split.direction) >= best * (1 - 1e-9)))
        return reached

    def third_group_p_value(self) -> float:
        """Of "the feature tells nothing more, once the rows are parted at the best single cut".

        Each of the two groups is searched for a further cut, and Bonferroni's correction is made
        for those that are large enough to hold one.
        """
        totals = unit_scores(self.scores, self.weights)
        starts = np.flatnonzero(np.append(True, self.is_cut))
        sums = (np.add.reduceat(own, starts)[None] for own in (totals, self.weights))
        [[gap]] = replace(self.split, n_cuts=1).picks(*sums).index
        if gap < 0:
            return 1.0
        ends = (0, starts[gap + 1]), (starts[gap + 1], len(totals))
        tests = [test for test in (self._within(*own) for own in ends) if test]
        return min([1.0, *(len(tests) * test.p_value() for test in tests)])

    def _within(self, start: int, stop: int) -> "SearchTest | None":
        rows, is_cut = slice(start, stop), self.is_cut[start : stop - 1]
        share = self.split.min_share * self.weights.sum() / self.weights[rows].sum()
        if not (is_cut & is_allowed(shares_below(self.weights[rows]), share)).any():
            return None
        clusters = None if self.clusters is None else self.clusters[rows]
        split = replace(self.split, min_share=share)
        return SearchTest(
            self.scores[rows], self.weights[rows], is_cut, clusters, split, self.is_robust
        )
