"""The search for the cut beyond which the mean score exceeds a level.

A rule gains the sum, over the rows that it calls high, of each one's score less the level. That sum
is not standardised, so its best cut is where the mean score crosses the level. Calling every row
high, or none, competes with the cuts.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from bayescut.core.types import Bools, Direction, Floats
from bayescut.engine.rules import Rules
from bayescut.engine.scored.split import Split
from bayescut.engine.scored.standardised import is_allowed, shares_below, unit_scores
from bayescut.engine.search import NO_CUT, Picks, beats, middle, reaches

_ANY_ROWS = 1e-12
# The prior of the mean score less the level, in standard deviations of a score. These are set by
# `benchmarks/benefit_tuning.py`.
_NEAR, _FAR, _ODDS_OF_NEAR = 0.07, 0.3, 4


@dataclass(frozen=True)
class Crossing(Split):
    """One cut, or none. The `level` is in the units of `unit_scores`, for each unit of weight."""

    level: float = 0.0

    def picks(self, totals: Floats, weights: Floats) -> Picks:
        allowed = is_allowed(shares_below(weights), self.min_share)
        return best_crossing(totals - self.level * weights, allowed, self.direction)

    def shrunk(self, means: Floats, weights: Floats, size: float) -> Floats:
        """The (searches, values) fitted means, with each curve's height shrunk towards the level.

        With few rows, a fitted curve is flatter than the truth. If its height were not shrunk as
        well, its crossing would be pushed outwards, or off the end.
        """
        total = weights.sum(axis=-1, keepdims=True)
        excess = (means * weights).sum(axis=-1, keepdims=True) / total - self.level
        moved: Floats = means - excess * (1 - kept_share(excess * np.sqrt(total * size), size))
        return moved

    def bounding(self, estimate: Rules) -> Self:
        """The interval is of the crossing itself: no least group size, and the estimate's side."""
        side: Direction = "lower" if estimate.low_is_positive[0] else "higher"
        return replace(self, min_share=_ANY_ROWS, direction=side)

    def places(self, rules: Rules) -> Floats:
        """A rule with no cut has its crossing beyond the rows, at one end or the other."""
        is_under = rules.low_is_positive == (self.direction == "higher")
        return np.where(
            np.isnan(rules.cuts), np.where(is_under, -np.inf, np.inf)[:, None], rules.cuts
        )


def kept_share(z: Floats, size: Floats | float, near: float = _NEAR) -> Floats:
    """The posterior mean of the scores' excess over the level, as a fraction of the observed one.

    The observed excess is `z` standard errors, from `size` rows. Its prior is a mixture of two
    normal distributions about zero. One whose variance is v, in squared standard errors, keeps the
    fraction v / (1 + v), and has a posterior weight in proportion to its prior weight times the
    N(0, 1 + v) density at z. So a clear excess is left almost whole.
    """
    variances = np.array([scale**2 * size * np.ones_like(z) for scale in (near, _FAR)])
    log_narrow, log_wide = -(z**2 / (1 + variances) + np.log1p(variances)) / 2
    chance = scipy.special.expit(log_narrow - log_wide + np.log(_ODDS_OF_NEAR))
    narrow, wide = variances / (1 + variances)
    share: Floats = chance * narrow + (1 - chance) * wide
    return share


def unit_level(scores: Floats, weights: Floats, level: float) -> Floats:
    """A level of the (..., rows) scores, as `Crossing` takes it: (..., 1)."""
    total: Floats = weights.sum(axis=-1, keepdims=True)
    mean = (weights * scores).sum(axis=-1, keepdims=True) / total
    before, after = (
        np.abs(own).sum(axis=-1, keepdims=True)
        for own in (weights * (scores - mean), unit_scores(scores, weights))
    )
    # Scores that are all alike have no units, and only the side of the level matters.
    scaled = (level - mean) * after / np.where(after > 0, before, 1)
    found: Floats = np.where(after > 0, scaled, np.sign(level - mean) / total)
    return found


def best_crossing(gains: Floats, allowed: Bools, direction: Direction) -> Picks:
    """The best gap for each (searches, values) row of gains, if any beats having no cut.

    With no cut, the lowest region is the only one, and is positive if calling all rows gains.
    """
    reached = np.cumsum(gains, axis=-1)
    size = np.abs(gains).sum(axis=-1, keepdims=True)
    reached /= np.where(size > 0, size, 1)  # so that rounding is relative
    below, whole = reached[:, :-1], reached[:, -1]
    sums = below if direction == "lower" else whole[:, None] - below
    sums, is_low = np.where(allowed, sums, -np.inf), np.full(len(sums), direction == "lower")
    if direction == "auto":
        low = np.where(allowed, below, -np.inf)
        is_low = beats(low.max(axis=1, initial=-1), sums.max(axis=1, initial=-1))
        sums[is_low] = low[is_low]
    best = sums.max(axis=1, initial=-1)
    has_cut = beats(best, whole.clip(0))
    tied = reaches(sums, best) & has_cut[:, None]
    index = (
        np.where(has_cut, middle(tied, ~is_low), NO_CUT)
        if tied.size
        else np.full(len(best), NO_CUT)
    )
    side = np.where(has_cut, is_low, beats(whole, np.zeros(1)))
    return Picks(index[:, None], side, np.maximum(best, whole.clip(0)), tied)
