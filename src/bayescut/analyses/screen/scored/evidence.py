"""The p-values of many features' largest statistics, which allow for the search."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.analyses.screen.scored.statistics import Chunk, RowScores
from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Direction, Floats
from bayescut.engine.scored.maximal import NullTails
from bayescut.engine.scored.significance import SearchTest
from bayescut.engine.scored.split import Split
from bayescut.engine.scored.standardised import is_allowed
from bayescut.engine.search import largest

GRID = np.linspace(0, 6, 49)  # of statistics, between which log p + z^2 / 2 is nearly straight
_NEARLY_ALL, _FEW_CUTS = 0.9, 32
_FAR_FROM_SMALL = 0.1


def interpolated(statistics: Floats, logs: Floats, grid: Floats = GRID) -> Floats:
    """The log p-values of some statistics, from the `logs` of those on a grid."""
    return np.minimum(np.interp(statistics, grid, logs + grid**2 / 2) - statistics**2 / 2, 0)


@dataclass(frozen=True, eq=False)
class Null:
    """The distribution of the largest statistic, if a feature tells nothing about the `rows`.

    With few rows or events the `tails` are a little too thin, so p-values get a `factor`.
    """

    tails: NullTails
    rows: int
    min_share: float
    direction: Direction
    factor: float = 1

    @cached_property
    def _shares(self) -> Floats:
        shares = np.arange(1, self.rows) / self.rows
        return shares[is_allowed(shares, self.min_share)]

    def untied(self, statistics: Floats) -> Floats:
        """The log p-values of a feature with no ties. Ties leave fewer cuts, and so lower them."""
        shares, allowed = self._shares, np.ones(len(self._shares), bool)
        parts = (statistics[some] for some in blocks(len(statistics), self.rows))
        p: Floats = np.hstack(
            [self.tails.p_values(z, shares, allowed, self.direction) for z in parts]
        )
        logs: Floats = np.log((self.factor * p).clip(max=1))
        return logs

    @cached_property
    def on_grid(self) -> Floats:
        return self.untied(GRID)

    def is_tied(self, chunk: Chunk) -> Bools:
        """Which features have lost enough cuts for it to move a p-value by over a few percent."""
        tied: Bools = chunk.n_cuts < _NEARLY_ALL * len(self._shares)
        return tied

    def own(self, chunk: Chunk, statistics: Floats, tails: NullTails | None = None) -> Floats:
        """Each feature's p-value, from its own cuts. These are moved to the front, if few."""
        counts = chunk.n_cuts
        allowed = np.arange(counts.max(initial=0)) < counts[:, None]
        shares = np.full(allowed.shape, 0.5)
        shares[allowed] = np.broadcast_to(chunk.shares, chunk.allowed.shape)[chunk.allowed]
        p = (tails or self.tails).p_values(statistics, shares, allowed, self.direction)
        return (self.factor * p).clip(max=1)

    def curves(self, chunk: Chunk, grid: Floats, untied: Floats) -> Floats:
        """Each feature's log p-value at a grid of statistics, given those of an `untied` one."""
        logs, tied = np.tile(untied, (len(chunk.order), 1)), self.is_tied(chunk)
        if tied.any():
            own = chunk.subset(tied)
            logs[tied] = np.log([self.own(own, np.full(tied.sum(), z)) for z in grid]).T
        return logs


@dataclass(frozen=True, eq=False)
class Testing:
    """The test of each feature. Unless it `is_thorough`, a large p-value is found more roughly."""

    null: Null
    is_thorough: bool
    checks: Null  # of the nuisance scores

    @classmethod
    def of(
        cls, scores: RowScores, min_share: float, direction: Direction, is_thorough: bool
    ) -> "Testing":
        rows = len(scores.weights)
        tails = NullTails.of(scores.of_test, min_share) if scores.of_test.any() else None
        split, is_cut = Split(1, min_share, direction), np.ones(rows - 1, bool)
        untied = SearchTest(scores.of_test, scores.weights, is_cut, None, split, scores.is_robust)
        null = Null(tails or NullTails.normal(), rows, min_share, direction, untied.shortfall())
        return cls(null, is_thorough, Null(NullTails.normal(), rows, min_share, "auto"))

    def p_values(self, chunk: Chunk, tested: Floats) -> Floats:
        """`tested` holds each feature's largest statistic by the cohort's test."""
        scores, best = chunk.scores, tested.copy()
        p = self._read(self.null, chunk, best, _FAR_FROM_SMALL)
        close = (p < _FAR_FROM_SMALL) | self.is_thorough
        if not scores.is_robust and close.any():
            close[close] = self._varies_unevenly(chunk.subset(close))
            if close.any():
                own = chunk.subset(close)
                best[close] = largest(own.robust(own.scores.of_test), self.null.direction)
                p[close] = self.null.own(own, best[close])
        if scores.weights.ndim == 2:
            self._with_own_tails(chunk, best, p)
        return p

    def _read(self, null: Null, chunk: Chunk, best: Floats, matters_below: float) -> Floats:
        """P-values. An untied feature's stands in where it is near, or too large to matter."""
        if self.is_thorough:
            return null.own(chunk, best)
        p = np.exp(interpolated(best, null.on_grid))
        few = chunk.n_cuts <= _FEW_CUTS
        for own in (few, ~few & ((null.is_tied(chunk) & (p < matters_below)) | (best > GRID[-1]))):
            if own.any():
                p[own] = null.own(chunk.subset(own), best[own])
        return p

    def _varies_unevenly(self, chunk: Chunk) -> Bools:
        """Whether the nuisance scores depend on each feature, so that its test has to be robust."""
        if (nuisance := chunk.scores.of_nuisance) is None:
            return np.zeros(len(chunk.order), bool)
        best, level = (
            largest(chunk.statistics(nuisance), "auto"),
            chunk.scores.scorer.nuisance_level,
        )
        return self._read(self.checks, chunk, best, 10 * level) < level

    def _with_own_tails(self, chunk: Chunk, best: Floats, p: Floats) -> None:
        """Fewer rows have other tails. That tells at small p, and at any if many are missing."""
        scores, present = chunk.scores.of_test, chunk.scores.weights > 0
        missing = 1 - present.mean(axis=1)
        tells = (p < missing / 10) | (missing > 0.5) | self.is_thorough
        for at in np.flatnonzero(tells & (best > 0)):
            tails = NullTails.of(scores[at, present[at]], chunk.min_share)
            [p[at]] = self.null.own(chunk.subset(np.arange(len(p)) == at), best[[at]], tails)
