"""What a search of the scores looks for, and which group each region of a rule is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayescut.core.types import Direction, Floats, Ints
from bayescut.engine.rules import Rules
from bayescut.engine.scored.standardised import best_cut, best_pair
from bayescut.engine.search import NO_CUT, Picks
from bayescut.engine.tally import Batch, Tally

LOW, HIGH, BETWEEN = 0, 1, 2  # a region's group, numbered as in `Rule.calls`
_PAIRS_OF_ONE, _PAIRS_OF_MANY = 1024, 40  # the gaps whose every pair is tried
_CHANCE = 3  # standard errors between two groups: more than 2, as their cuts were sought


@dataclass(frozen=True)
class Split:
    """What is sought: so many cuts, with at least `min_share` of the weight in each group."""

    n_cuts: int
    min_share: float
    direction: Direction

    def picks(self, totals: Floats, weights: Floats) -> Picks:
        """The best gaps for each (searches, values) row of the scores' totals."""
        if totals.shape[1] <= self.n_cuts:
            none, searches = np.zeros((len(totals), 0), bool), np.zeros(len(totals))
            return Picks(np.full((len(totals), self.n_cuts), NO_CUT), searches > 0, searches, none)
        if self.n_cuts == 1:
            return best_cut(totals, weights, self.min_share, self.direction)
        grid = _PAIRS_OF_ONE if len(totals) == 1 else _PAIRS_OF_MANY
        return best_pair(totals, weights, self.min_share, self.direction, grid)

    def shrunk(self, means: Floats, weights: Floats, size: float) -> Floats:
        """The fitted (searches, values) means of `size` rows, as this search uses them."""
        return means

    def bounding(self, estimate: Rules) -> Self:
        """The search to make in the resamples or draws that an estimate's interval comes from."""
        return self

    def places(self, rules: Rules) -> Floats:
        """The (rules, cuts) values whose percentiles are the interval, from `bounding`'s rules."""
        return rules.cuts


def rules_of(picks: Picks, tally: Tally) -> Rules:
    """The rules that cut at the picked gaps of a tally."""
    return picks.rules(np.append(tally.gaps, np.nan)[picks.index])


def region_sums(batch: Batch, rules: Rules) -> Floats:
    """The sum of each amount in each region of each rule: (amounts, rules, regions)."""
    regions = sum(batch.tally.values >= cuts[:, None] for cuts in rules.cuts.T)
    members = np.equal(regions, np.arange(rules.cuts.shape[1] + 1)[:, None, None]).astype(float)
    sums: Floats = batch.masses.transpose(1, 0, 2) @ members.transpose(1, 2, 0)
    return sums.transpose(1, 0, 2)


def calls_of(sums: Floats, rules: Rules) -> Ints:
    """Whether each region is `LOW`, `HIGH` or `BETWEEN`, from `region_sums`: (rules, regions).

    Three groups are ranked by their mean `unit_scores`. But where the means form a U, the outer two
    are one group if they differ by less than half as much as the nearer differs from the middle.
    They are also one if they are within three standard errors, and nearer each other than to it.
    """
    if rules.cuts.shape[1] == 1:
        return np.where(rules.low_is_positive[:, None], [HIGH, LOW], [LOW, HIGH])
    means = sums[1] / np.where(sums[0] > 0, sums[0], 1)
    ranked = np.array([LOW, BETWEEN, HIGH])[means.argsort(axis=1).argsort(axis=1)]
    first, middle, last = means.T[..., None]
    apart, depth = np.abs(first - last), np.minimum(np.abs(first - middle), np.abs(last - middle))
    weights = sums[0].clip(1e-9)
    error = np.sqrt((1 / weights[:, 0] + 1 / weights[:, 2]) / weights.sum(axis=1))[:, None]
    is_u = apart < np.clip(_CHANCE * error, depth / 2, depth)
    return np.where(is_u, np.where(first > middle, [HIGH, LOW, HIGH], [LOW, HIGH, LOW]), ranked)
