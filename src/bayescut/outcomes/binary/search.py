"""The best rule under a criterion of the 2x2 table, for each resample of a batch.

All the search sees of a method is `below`: the distribution functions F0 and F1 of the classes at
each candidate cut, shaped (2, resamples, candidates). If higher values are positive, a cut's
specificity is F0 and its sensitivity is 1 - F1.
"""

from dataclasses import dataclass, replace

import numpy as np

from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.search import (
    NO_CUT,
    ROUNDING,
    Chains,
    Picks,
    beats,
    better_side,
    largest,
    middle,
    reaches,
    running_best,
    sides,
    turning_points,
)
from bayescut.engine.tally import run_starts
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.table import TwoByTwo

# A second cut is clearly supported when it adds this much to Youden's index, in units of
# sqrt(1/n0 + 1/n1). Chance does so about 2 exp(-8 c^2) of the time, and less under a shift.
_SECOND_CUT = 0.9
# Chance gives an index of twice that about once in 300 samples.
_CLEAR_DIRECTION = 2 * _SECOND_CUT
# How many candidates are paired in a round of the search for two cuts, and how many times smaller
# the step between them is in the next round.
_PAIRED_IN_ESTIMATE, _PAIRED_IN_RESAMPLES = (1500, 100), (32, 4)


def cuts_allowed(observed: Floats, goal: Goal) -> Ints:
    """How many cuts each resample may have, from the observed share of each class below cuts."""
    if goal.max_cuts != "auto" or goal.direction != "auto":
        return np.full(observed.shape[1], 1 if goal.max_cuts == "auto" else goal.max_cuts)
    # The best two cuts reach the sum of the best index in each direction.
    youden = observed[0] - observed[1]
    gain = np.minimum(largest(youden, "higher"), largest(youden, "lower"))
    return np.where(gain > _SECOND_CUT * np.sqrt(1 / goal.negatives + 1 / goal.positives), 2, 1)


@dataclass(frozen=True, eq=False)
class Search:
    """Candidates under a goal.

    `usable` marks those that may be chosen; each of the others must repeat a usable candidate's
    shares, or have a whole class or none of it below. Floors are held against `observed`.
    """

    below: Floats
    usable: Bools
    goal: Goal
    observed: Floats | None = None

    @property
    def _observed(self) -> Floats:
        return self.below if self.observed is None else self.observed

    def best(self, allowed: Ints, with_ties: bool = False) -> Picks:
        """The best rule with at most `allowed` cuts. A cut is kept only if it raises the score.

        Ask for it `with_ties` where every candidate that ties is to be marked.
        """
        if self.goal.weights:
            return self._by_weighted_sum(self.goal.weights, allowed, with_ties)
        picks = self._no_cut()
        for n_cuts in range(1, int(allowed.max()) + 1):
            found = [
                self._single(side) if n_cuts == 1 else self._pairs(side, allowed > 1)
                for side in sides(self.goal.direction, n_cuts)
            ]
            best = better_side(found, self._merit)
            picks = picks.replaced((allowed >= n_cuts) & beats(best.score, picks.score), best)
        return picks

    def _no_cut(self) -> Picks:
        """Calling everyone one class."""
        positive, score = self.goal.without_a_cut()
        size = len(self.usable)
        return Picks(
            np.full((size, 1), NO_CUT),
            np.full(size, positive),
            np.full(size, score),
            np.zeros_like(self.usable),
        )

    def _by_weighted_sum(
        self, weights: tuple[float, float], allowed: Ints, with_ties: bool
    ) -> Picks:
        """Any number of cuts for the criterion w0 specificity + w1 sensitivity.

        A rule scores the weight of its top region's class, and each cut adds w0 F0 - w1 F1 if the
        positives lie above it, or else loses that. F is a class's proportion below the cut.
        """
        sums = np.einsum("c,cbv->bv", [weights[0], -weights[1]], self.below)
        most, usable, none = int(allowed.max()), self.usable, self._no_cut()
        if most > 1:
            places = turning_points(sums, usable)
            sums, usable = np.take_along_axis(sums, places, axis=1), places != NO_CUT
        tried = sides(self.goal.direction if most == 1 else "auto")
        chains = [Chains.of_sums(sums, usable, most, side) for side in tried]
        lengths, scores = np.zeros(len(allowed), int), np.tile(none.score, (len(tried), 1))
        for n_cuts in range(1, most + 1):
            found = np.array([self._chain_score(chain, n_cuts, weights) for chain in chains])
            wins = (allowed >= n_cuts) & beats(found.max(axis=0), scores.max(axis=0))
            scores[:, wins], lengths[wins] = found[:, wins], n_cuts
        contends = ~beats(scores.max(axis=0), scores)  # a side that loses need not be traced
        picks = [
            replace(chain.picks(lengths * is_traced, with_ties), score=score)
            for chain, is_traced, score in zip(chains, contends, scores, strict=True)
            if is_traced.any()
        ]
        if most > 1:
            picks = [own.among_all(places, self.usable.shape[1]) for own in picks]
        return none.replaced(lengths > 0, better_side(picks, self._merit))

    def _chain_score(self, chain: Chains, n_cuts: int, weights: tuple[float, float]) -> Floats:
        """The score of each best chain of a length; minus infinity if it faces the wrong way."""
        is_allowed = (not chain.rising[0]) in sides(self.goal.direction, n_cuts)
        top = weights[chain.rising[n_cuts - 1]] if is_allowed else -np.inf
        return np.asarray(chain.best[n_cuts - 1] + top)

    def _score(self, low_side: Floats, observed: Floats, low_is_positive: bool) -> Floats:
        """The criterion, given the proportion of each class in the regions like the lowest."""

        def table(shares: Floats) -> TwoByTwo:
            negatives, positives = shares
            rates = (positives, 1 - negatives) if low_is_positive else (1 - positives, negatives)
            return self.goal.table(*rates)

        fitted = table(low_side)
        seen = table(observed) if self.goal.criterion.floors else None
        if self.goal.direction != "auto":
            return np.asarray(self.goal.score(fitted, seen or fitted))
        # Some criteria score a rule and its opposite alike: keep the one that beats chance.
        score, is_better = np.full(low_side.shape[1:], -np.inf), fitted.youden > ROUNDING
        if np.any(is_better):
            fitted = fitted.at(is_better)
            score[is_better] = self.goal.score(fitted, seen.at(is_better) if seen else fitted)
        return score

    def _single(self, low_is_positive: bool) -> Picks:
        """One cut for any criterion."""
        score: Floats = np.empty(self.usable.shape)
        for part in blocks(score.shape[1], 2 * len(score)):
            below, observed = self.below[..., part], self._observed[..., part]
            score[:, part] = self._score(below, observed, low_is_positive)
        score[~self.usable] = -np.inf
        if self.goal.criterion.floors and self.goal.direction == "auto":
            score[self._points_away(low_is_positive)] = -np.inf
        best = score.max(axis=1)
        tied = reaches(score, best) & (score > -np.inf)
        # Of the tied candidates, those with the highest Youden index.
        score.fill(-np.inf)
        score[tied] = (self.below[0][tied] - self.below[1][tied]) * (-1 if low_is_positive else 1)
        index = middle(reaches(score) & tied, not low_is_positive)
        return Picks(index[:, None], np.full(len(score), low_is_positive), best, tied)

    def _points_away(self, low_is_positive: bool) -> Bools:
        """Whether the rows clearly have the other direction, and only that.

        Where no sensible cut meets a floor, one that sets a single row at the far end apart may.
        """
        youden = (self._observed[0] - self._observed[1]) * (-1 if low_is_positive else 1)
        youden /= np.sqrt(1 / self.goal.negatives + 1 / self.goal.positives)
        away: Bools = (youden.max(axis=1) < _SECOND_CUT) & (youden.min(axis=1) < -_CLEAR_DIRECTION)
        return away

    def _pairs(self, low_is_positive: bool, wanted: Bools) -> Picks:
        """Two cuts for any criterion, in the `wanted` searches.

        All pairs are tried of a few evenly spread candidates, then of those around each cut of the
        best pair, at ever smaller steps.
        """
        index, score = np.zeros((len(wanted), 2), dtype=int), np.full(len(wanted), -np.inf)
        tied = np.zeros_like(self.usable)
        rows = np.flatnonzero(wanted & self.usable.any(axis=1))
        if not len(rows):
            return Picks(index, np.full(len(wanted), low_is_positive), score, tied)
        most, shrinkage = _PAIRED_IN_ESTIMATE if len(wanted) == 1 else _PAIRED_IN_RESAMPLES
        # Candidates are counted by their rank among the usable ones: each is (rows, candidates).
        by_rank = np.argsort(~self.usable[rows], axis=1, kind="stable")
        last = self.usable[rows].sum(axis=1, keepdims=True) - 1
        ranks = np.rint(np.linspace(0, 1, np.clip(last.max() + 1, 2, most)) * last).astype(int)
        step, offsets = last / (most - 1), np.arange(-most // 4, most // 4 + 1)
        while True:
            tried = np.take_along_axis(by_rank, ranks, axis=1)
            pair, score[rows], is_tied = self._best_pairs(rows, tried, low_is_positive)
            if step.max() <= 1:
                break
            step = np.maximum(step / shrinkage, 1)
            centres = np.take_along_axis(ranks, pair, axis=1)
            near = centres[..., None] + np.rint(offsets * step)[:, None]
            ranks = np.sort(near.reshape(len(rows), -1).clip(0, last).astype(int))
        index[rows] = np.take_along_axis(tried, pair, axis=1)
        tied[rows[np.nonzero(is_tied)[0]], tried[is_tied]] = True
        return Picks(index, np.full(len(wanted), low_is_positive), score, tied)

    def _best_pairs(
        self, rows: Ints, tried: Ints, low_is_positive: bool
    ) -> tuple[Ints, Floats, Bools]:
        """Each row's best pair of columns of `tried`, its score, and the columns in a pair as good.

        Of pairs that tie, it is the first with the highest Youden index.
        """
        first, second = np.triu_indices(tried.shape[1], 1)
        shares = self.below[:, rows[:, None], tried].copy()  # with each class contiguous
        row, pair = _undominated(shares, first, second, low_is_positive)
        low, high = (row * tried.shape[1] + own[pair] for own in (first, second))  # flat indices
        outside = observed = _outside(shares.reshape(2, -1), low, high)
        if self.observed is not None:
            observed = _outside(self.observed[:, rows[:, None], tried].reshape(2, -1), low, high)
        score = self._score(outside, observed, low_is_positive)
        best = np.maximum.reduceat(score, np.flatnonzero(run_starts(row)))
        ties = np.flatnonzero(reaches(score[:, None], best[row])[:, 0] & (score > -np.inf))
        youden = (outside[0, ties] - outside[1, ties]) * (-1 if low_is_positive else 1)
        ranked = ties[np.lexsort([pair[ties], -youden, row[ties]])]
        winners, chosen = ranked[run_starts(row[ranked])], np.zeros(len(rows), int)
        chosen[row[winners]] = pair[winners]
        is_tied = np.zeros(tried.shape, bool)
        is_tied.put([low[ties], high[ties]], True)
        return np.column_stack([first[chosen], second[chosen]]), best, is_tied

    def _merit(self, picks: Picks) -> Floats:
        """Of two sides that score alike, the one with the higher index, then sensitivity, wins."""
        below = np.take_along_axis(self.below, picks.index[None], axis=2)
        below[:, picks.index == NO_CUT] = 1
        sensitivity, specificity = picks.rules(below[0]).performance(below)
        return sensitivity + specificity + sensitivity * 1e-9


def _outside(below: Floats, low: Ints, high: Ints) -> Floats:
    """The proportion of each class that lies outside each pair of candidates."""
    return 1 - (below.take(high, axis=-1) - below.take(low, axis=-1))


def _undominated(
    below: Floats, first: Ints, second: Ints, low_is_positive: bool
) -> tuple[Ints, Ints]:
    """The (row, pair) of each pair of cuts that no other beats on both sensitivity and specificity.

    Among so many pairs, some others would meet an equality by luck. `below` is (2, rows,
    candidates), and `first` and `second` index the candidates.
    """
    found = []
    for part in blocks(below.shape[1], 4 * len(first)):
        outside = _outside(below[:, part], first, second)
        right, wrong = outside[::-1] if low_is_positive else outside  # in the outer regions
        order = np.argsort(wrong.round(12) - right * 1e-13)  # fewest wrong, then most right
        order += np.arange(len(order))[:, None] * len(first)
        ordered = right.take(order)
        found.append(order[ordered >= running_best(ordered) - ROUNDING] + part.start * len(first))
    return np.divmod(np.concatenate(found), len(first))
