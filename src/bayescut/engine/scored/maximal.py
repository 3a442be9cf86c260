"""The p-value of the largest standardised sum of scores, which allows for the search over cuts.

If the marker tells nothing, the scores are in random order. The chance that some cut reaches the
statistic b is then built from two parts.

1. The chance that one given cut reaches b. Scores are often skewed, as log-rank scores are, and the
   normal tail is then far too small. So this is the saddlepoint approximation for a sample drawn
   without replacement (Skovgaard's, in the r* form).
2. The share of such cuts that start a run of them, since neighbours reach b together. For two
   statistics with the correlation exp(-d) it is x^2 v(x) / 2, with x = b sqrt(2 d) and Siegmund's
   overshoot function v. Ties leave fewer cuts, further apart, and so are allowed for.

The sum over the cuts of their product is the expected number of runs.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from bayescut.core.types import Bools, Direction, Floats

_SMALLEST = float(np.finfo(float).tiny)
_BINS = 48  # of scores with like values, which stand for the rows
_NODE_SPACING = 0.55  # of the log odds of a cut's share
_TILTS = np.geomspace(0.2, 60, 28)  # a normal statistic would be tilted to these means
_MOST_AT_ONCE = 256
# The theory is for large b. With this added to b^2 it matches permutations up to p = 0.5 too.
_SMALL_STATISTICS = 1.5


@dataclass(frozen=True, eq=False)
class NullTails:
    """The upper tail of the statistic of a group drawn at random, for groups of several sizes.

    The group's share has the log odds `nodes`. Each of the (nodes, tilts) `statistics` is exceeded
    as often as a standard normal variable exceeds its entry in `deviates`.
    """

    nodes: Floats
    statistics: Floats
    deviates: Floats

    @classmethod
    def of(cls, scores: Floats, min_share: float) -> "NullTails":
        """From the rows' `unit_scores`, for groups of at least `min_share` of the rows."""
        reach = max(-scipy.special.logit(max(min_share, 1 / len(scores))), _NODE_SPACING)
        nodes = np.linspace(-reach, reach, 2 * round(reach / _NODE_SPACING) + 1)
        return cls(nodes, *_saddlepoints(*_binned(scores), scipy.special.expit(nodes)[:, None]))

    @classmethod
    def normal(cls) -> "NullTails":
        """The tails of very many rows."""
        return cls(np.array([-1.0, 1.0]), *np.tile([0.0, 1.0], (2, 2, 1)))

    def p_values(
        self, statistics: Floats, shares: Floats, allowed: Bools, direction: Direction
    ) -> Floats:
        """The p-value of each feature's largest statistic.

        `shares` and `allowed` give the share of rows below each gap, and whether it was searched.
        They are shaped (features, gaps), or (gaps,) where all features have the same ties.
        """
        if shares.ndim == allowed.ndim == 1 and len(statistics) > _MOST_AT_ONCE:
            grid = np.linspace(0, np.sqrt(statistics.max()), _MOST_AT_ONCE) ** 2
            logs = np.log(self.p_values(grid, shares, allowed, direction))
            return np.exp(np.interp(statistics, grid, logs))
        if not shares.shape[-1]:
            return np.ones(len(statistics))
        log_odds = scipy.special.logit(np.where(allowed, shares, 0.5))
        tails = self._tails(statistics, np.atleast_2d(log_odds), direction) * allowed
        runs = (tails * _share_of_runs(statistics[:, None], log_odds, allowed)).sum(axis=1)
        # Runs come about as a Poisson process does, except that one cut can hold only one.
        single = tails.max(axis=1).clip(max=1)
        others = (runs - single).clip(0) / (1 - single).clip(_SMALLEST**0.5)
        p = single - (1 - single) * np.expm1(-others)
        return np.where((statistics > 0) & allowed.any(axis=-1), p.clip(_SMALLEST, 1), 1.0)

    def _tails(self, statistics: Floats, log_odds: Floats, direction: Direction) -> Floats:
        """The chance that each (features, gaps) cut reaches its feature's statistic."""
        # Past the table, which ends near the largest sum there can be, a normal tail is ample.
        deviates = np.column_stack([
            np.interp(statistics, known, own) + (statistics - known[-1]).clip(0)
            for known, own in zip(self.statistics, self.deviates, strict=True)
        ])  # fmt: skip
        place = np.interp(log_odds, self.nodes, np.arange(len(self.nodes)))
        node = place.astype(int).clip(max=len(self.nodes) - 2)
        tails = np.zeros(1)
        # The group with the high scores lies below the cut, or else above it.
        for side, own in (("lower", deviates), ("higher", deviates[:, ::-1])):
            if direction in ("auto", side):
                low, high = (np.take_along_axis(own, node + k, axis=1) for k in (0, 1))
                tails = tails + scipy.special.ndtr((low - high) * (place - node) - low)
        return tails


def _share_of_runs(statistic: Floats, log_odds: Floats, allowed: Bools) -> Floats:
    """Of the times that a cut reaches the statistic, the fraction in which it starts a run.

    That is x^2 v(x) / 2, with the overshoot function approximated by
    v(x) = (2 / x) (Phi(x / 2) - 1 / 2) / (x / 2 Phi(x / 2) + phi(x / 2)). Two cuts' statistics have
    the correlation exp(-d), where 2 d is the distance between the log odds of their fractions.
    Runs are counted from either end and averaged, so that a mirrored marker has the same p-value.
    """
    shares = np.zeros(1)
    for step in (1, -1):
        reached = np.where(allowed, step * log_odds, -np.inf)[..., ::step]
        before = np.maximum.accumulate(reached, axis=-1)
        before = np.concatenate([np.full_like(before[..., :1], -1e6), before[..., :-1]], axis=-1)
        apart = (step * log_odds - before[..., ::step].clip(-1e6)).clip(0)  # this is 2 d
        half = np.sqrt(apart * (statistic**2 + _SMALL_STATISTICS)) / 2
        below, density = scipy.special.ndtr(half), np.exp(-(half**2) / 2) / np.sqrt(2 * np.pi)
        shares = shares + half * (below - 0.5) / (half * below + density)
    return shares


def _binned(scores: Floats) -> tuple[Floats, Floats]:
    """The means of narrow bins of the scores, with the same variance, and the rows in each."""
    low, width = scores.min(), np.ptp(scores) or 1.0
    bins = np.rint((scores - low) / width * _BINS).astype(int)
    rows, sums = np.bincount(bins), np.bincount(bins, scores)
    means, rows = sums[rows > 0] / rows[rows > 0], rows[rows > 0]
    return means * np.sqrt(scores @ scores / (rows @ means**2)), rows.astype(float)


def _saddlepoints(scores: Floats, rows: Floats, share: Floats) -> tuple[Floats, Floats]:
    """The statistic and its normal deviate r* under each tilt, each (groups, 1 + tilts).

    `scores` and `rows` are shaped (bins,), and each group's fraction F of the n rows, `share`, is
    (groups, 1). Under the tilt s, a row with the score a is in the group with the probability
    p = expit(s a + t), where t keeps the group's expected size. Then r* = r + log(u / r) / r, with

        r^2 = 2 sum of (p log(p / F) + (1 - p) log((1 - p) / (1 - F))),
        u = s sqrt(det(K) / (n F (1 - F))),

    where K is the covariance matrix of the group's size and its sum of scores under the tilt.
    """
    spread, total = np.sqrt(share * (1 - share)), rows.sum()
    tilt = _TILTS / spread
    exponents = tilt[..., None] * scores
    chance = _chances(exponents, rows, share)
    variance = chance * (1 - chance) * rows
    size, mixed = variance.sum(axis=-1), variance @ scores
    information = (size * (variance @ scores**2) - mixed**2).clip(_SMALLEST)
    entropy = scipy.special.rel_entr
    divergence = entropy(chance, share[..., None]) + entropy(1 - chance, 1 - share[..., None])
    root = np.sqrt(2 * divergence @ rows)
    wald = tilt * np.sqrt(information / total) / spread
    statistics, deviates = chance @ (rows * scores) / spread, root + np.log(wald / root) / root
    # Near the largest sum there can be, the approximation turns back. The tail cannot.
    rising = np.maximum.accumulate(np.stack([statistics, deviates]), axis=-1)
    start = np.stack([np.zeros_like(share), rising[1, :, :1] - rising[0, :, :1]])
    statistics, deviates = np.concatenate([start, rising], axis=-1)
    return statistics, deviates


def _chances(exponents: Floats, rows: Floats, share: Floats) -> Floats:
    """expit(exponents + t), with the t that gives the rows a mean chance of `share`.

    Newton's method finds it, and bisection takes over where a step would leave the bracket.
    """
    centre, rows = scipy.special.logit(share), rows / rows.sum()
    low, high = centre - exponents.max(axis=-1), centre - exponents.min(axis=-1)
    edge = np.searchsorted(np.cumsum(rows), 1 - share[:, 0]).clip(max=len(rows) - 1)
    shift = centre - exponents[np.arange(len(edge)), :, edge]
    for _ in range(60):
        chance: Floats = scipy.special.expit(exponents + shift[..., None])
        excess = chance @ rows - share
        if (np.abs(excess) < 1e-9 * share).all():
            break
        low, high = np.where(excess < 0, shift, low), np.where(excess > 0, shift, high)
        step = shift - excess / ((chance * (1 - chance)) @ rows).clip(_SMALLEST**0.5)
        shift = np.where((low <= step) & (step <= high), step, low / 2 + high / 2)
    return chance
