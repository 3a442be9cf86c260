"""The search for the cuts that part the rows' scores best, with a least size for each group.

A cut with the share F of the weight below it, and the sum U of the centred scores above it, has the
statistic U / sqrt(F (1 - F)). Its square is the sum of squares between the two groups, and for
`unit_scores` it is a standard normal deviate if the marker tells nothing. This is the maximally
selected rank statistic of Lausen and Schumacher (1992).

`totals` and `weights` are sums at each ascending value, or of single rows, along the last axis.
"""

import numpy as np

from bayescut.core.blocks import IN_MEMORY, blocks
from bayescut.core.types import Bools, Direction, Floats, Ints
from bayescut.engine.search import NO_CUT, ROUNDING, Picks, beats, largest, middle, reaches
from bayescut.engine.tally import thinned

_SLACK = 1 - 1e-9  # so that a group of exactly the least share is not lost to rounding


def unit_scores(scores: Floats, weights: Floats | None = None) -> Floats:
    """w (a - mean of a) for the (..., rows) scores a, scaled to a sum of squares of (n - 1) / n.

    For equal weights, the sum over a random fraction F of the n rows then has the variance
    F (1 - F). Scores that are all alike give zeros.
    """
    weights = np.ones(scores.shape[-1]) if weights is None else weights
    mean = (weights * scores).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)
    centred, rows = weights * (scores - mean), scores.shape[-1]
    size = np.sqrt((centred**2).sum(axis=-1, keepdims=True) * rows / max(rows - 1, 1))
    # Scores that are all alike leave only rounding, which must not be scaled up.
    varies = size > 100 * ROUNDING * np.abs(weights * scores).max(axis=-1, keepdims=True)
    scaled: Floats = centred / np.where(varies, size, np.inf)
    return scaled


def shares_below(weights: Floats) -> Floats:
    """F, the fraction of the weight below each gap: (..., values - 1)."""
    reached = np.cumsum(weights, axis=-1)
    shares: Floats = reached[..., :-1] / reached[..., -1:]
    return shares


def is_allowed(shares: Floats, min_share: float) -> Bools:
    """Which cuts leave at least `min_share` on each side."""
    return (shares >= min_share * _SLACK) & (shares <= 1 - min_share * _SLACK)


def _sums_above(totals: Floats, shares: Floats) -> Floats:
    """U at each gap: the sum above it less (1 - F) times the total, which a resample moves."""
    reached = np.cumsum(totals, axis=-1)
    sums: Floats = shares * reached[..., -1:] - reached[..., :-1]
    return sums


def standardised_sums(totals: Floats, shares: Floats, allowed: Bools) -> Floats:
    """The statistic of each gap: above zero where high values score more, zero if not `allowed`."""
    spread = np.sqrt(np.where(allowed, shares * (1 - shares), np.inf))
    statistics: Floats = _sums_above(totals, shares) / spread
    return statistics


def best_cut(totals: Floats, weights: Floats, min_share: float, direction: Direction) -> Picks:
    """The best gap of each (searches, values) row. The side with the higher scores is positive."""
    shares = shares_below(weights)
    return best_gap(standardised_sums(totals, shares, is_allowed(shares, min_share)), direction)


def best_gap(statistics: Floats, direction: Direction) -> Picks:
    """The gap with the largest of each row's `standardised_sums`."""
    high, low = (
        largest(statistics, side) * (direction in ("auto", side)) for side in ("higher", "lower")
    )
    low_is_positive = beats(low, high) | (direction == "lower")
    best = np.where(low_is_positive, low, high)
    signed = statistics * np.where(low_is_positive, -1.0, 1.0)[:, None]
    tied = reaches(signed, best)
    tied[best <= ROUNDING] = False
    index = np.where(best > ROUNDING, middle(tied, ~low_is_positive), NO_CUT)
    if direction == "auto":  # where both sides do equally well, the best gaps of both are tied
        both = ~beats(high, low) & (best > ROUNDING) & ~low_is_positive
        if both.any():
            tied[both] |= reaches(-signed[both], low[both])
    return Picks(index[:, None], low_is_positive, best, tied)


def best_pair(
    totals: Floats, weights: Floats, min_share: float, direction: Direction, grid: int
) -> Picks:
    """The two gaps with the largest sum of squares between their three groups.

    Every pair of `grid` gaps is tried, and then each cut in turn is moved among all gaps. With a
    `direction` the groups' mean scores must rise, or fall, in order. The lowest group is positive
    if it scores more than the middle one.
    """
    shares = shares_below(weights)
    shares, sums = np.broadcast_arrays(shares, _sums_above(totals, shares))
    searches, gaps = np.arange(len(sums))[:, None], np.arange(sums.shape[1])[None]

    def gain(low: Ints, high: Ints, own: Ints = searches) -> Floats:
        first, second = (shares[own, low], sums[own, low]), (shares[own, high], sums[own, high])
        return _between(*first, *second, min_share, direction)

    coarse = thinned(gaps.size, grid)
    lows, highs = coarse[np.array(np.triu_indices(len(coarse)))]
    parts = blocks(len(sums), len(lows), IN_MEMORY // 8)
    best = np.concatenate([gain(lows, highs, searches[some]).argmax(axis=1) for some in parts])
    low, high = lows[best, None], highs[best, None]
    for _ in range(3):
        low = middle(reaches(gain(gaps, high)), True)[:, None]
        high = middle(reaches(gain(low, gaps)), False)[:, None]
    score = gain(low, high)[:, 0]
    index = np.where(score[:, None] > ROUNDING, np.hstack([low, high]), NO_CUT)
    falls = (
        sums[searches, low] * shares[searches, high] < sums[searches, high] * shares[searches, low]
    )
    return Picks(index, falls[:, 0], np.sqrt(score), np.zeros(sums.shape, bool))


def _between(
    f1: Floats, u1: Floats, f2: Floats, u2: Floats, min_share: float, direction: Direction
) -> Floats:
    """The sum of squares between three groups, from F and U at each cut. Zero if not allowed."""
    sizes, totals = (f1, f2 - f1, 1 - f2), (-u1, u1 - u2, u2)
    least = min_share * _SLACK
    allowed = (sizes[0] >= least) & (sizes[1] >= least) & (sizes[2] >= least)
    low, mid, high = (u / np.maximum(f, least) for f, u in zip(sizes, totals, strict=True))
    if direction != "auto":
        sign = 1 if direction == "higher" else -1
        allowed &= (sign * (mid - low) > 0) & (sign * (high - mid) > 0)
    squares: Floats = (low * totals[0] + mid * totals[1] + high * totals[2]) * allowed
    return squares
