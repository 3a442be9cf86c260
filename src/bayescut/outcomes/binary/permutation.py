"""The p-value of the best cut, allowing for the search over cuts.

Sort the N rows, m of them positive. If i of the lowest t are positive, the cut after them has the
Youden index (t m - i N) / (m (N - m)). Its numerator, the *excess*, is a whole number, so equal
indexes compare exactly. The largest index is the two-sample Kolmogorov-Smirnov statistic. Where x
tells nothing about y, every order of the labels is as likely, and ties only remove cuts.

The functions of many features take one entry, or one row, for each. `is_cut[f, t - 1]` says that
a cut can follow the lowest t rows of feature f.
"""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy
from numpy.typing import NDArray

from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Direction, Floats, Ints, Masses
from bayescut.engine.design import FEW_CUTS, kolmogorov, kuiper
from bayescut.engine.sample import Sample
from bayescut.engine.search import largest

EXACT_ROWS = 1024  # the most for which a float holds the number of orders
_TERMS = 8  # of a hypergeometric tail that are summed one by one
_SMALLEST = float(np.finfo(float).tiny)
_SIGNS = {"auto": (1, -1), "higher": (1,), "lower": (-1,)}


@dataclass(frozen=True, eq=False)
class YoudenTest:
    """The test of one feature, which has so many `rows` and `positives`.

    `extremes` are the least and the largest excess. `cuts` holds each t that a cut can follow, or
    past `EXACT_ROWS` rows those on either side of the middle, which are all that the bounds need.

    >>> YoudenTest.of(Sample.of(np.arange(6.0), np.arange(6) >= 3)).one_cut("auto")
    0.1
    """

    rows: int
    positives: int
    extremes: Ints
    cuts: Ints

    @classmethod
    def of(cls, sample: Sample) -> "YoudenTest":
        """The excess is largest just below a positive, and least just above one."""
        (n0, n1), lowest, highest = sample.sizes, 0, 0
        for before, after, below, up_to in sample.roc_steps.parts():
            highest = max(highest, (below * n1 - before * n0).max())
            lowest = min(lowest, (up_to * n1 - after * n0).min())
        cuts = _middle_cuts(sample, EXACT_ROWS if n0 + n1 <= EXACT_ROWS else FEW_CUTS + 2)
        return cls(n0 + n1, n1, np.array([lowest, highest]), cuts)

    def one_cut(self, direction: Direction) -> float:
        """The chance of so large a Youden index at the best cut, if the labels were shuffled.

        It is exact, with ties too, up to `EXACT_ROWS` rows. Past that, see `bounded_p_values`.
        The directions "higher" and "lower" give one-sided tests.
        """
        return self._chance_of(int(largest(self.extremes, direction)), direction)

    def two_cuts(self, beside: Direction | None = None) -> float:
        """That of the best rule with two cuts, by Kuiper's limit, which is conservative.

        One of the two cuts must bring half of the excess, which tells more where ties are heavy.
        That bound is never below `one_cut("auto")`, and so is skipped `beside` that test.
        """
        excess, negatives = int(np.ptp(self.extremes)), self.rows - self.positives
        limit = max(float(kuiper(excess**2 / (self.rows * self.positives * negatives))), _SMALLEST)
        return limit if beside == "auto" else min(limit, self._chance_of((excess + 1) // 2, "auto"))

    def _chance_of(self, excess: int, direction: Direction) -> float:
        if excess == 0:
            return 1.0
        sizes = np.array([self.rows]), np.array([self.positives]), np.array([excess])
        if self.rows > EXACT_ROWS:
            return float(bounded_p_values(*sizes, self.cuts[None], direction)[0])
        is_cut = np.zeros((1, self.rows), bool)
        is_cut[0, self.cuts - 1] = True
        return float(exact_p_values(*sizes, is_cut, direction)[0])


def _middle_cuts(sample: Sample, reach: int) -> Ints:
    """The rows below each of a class's `reach` distinct values on either side of the median."""
    negatives, positives = sample.classes

    def rows_below(values: Floats) -> Masses:
        return negatives.below(values) + positives.below(values)

    near = []
    for values in (negatives.distinct.values, positives.distinct.values):
        middle = bisect(values, sum(sample.sizes) / 2, key=rows_below) if len(values) > reach else 0
        near.append(values[max(middle - reach, 0) : middle + reach])
    cuts = rows_below(np.union1d(*near)).astype(np.int64)
    return cuts[cuts > 0]


def exact_p_values(
    rows: Ints, positives: Ints, excess: Ints, is_cut: Bools | None, direction: Direction
) -> Floats:
    """Count the orders of the labels that reach a positive `excess`. `is_cut=None`: no ties.

    An order is a path through the cells (t, i). Let R(t, i) count the paths to a cell that have
    reached the excess on their way. Inside the band of `_band_edges` it obeys Pascal's rule,
    R(t, i) = R(t - 1, i) + R(t - 1, i - 1). On its edges it counts all the paths, t choose i. The
    p-value is R(N, m) over N choose m. Nothing is subtracted, so tiny p-values keep their digits
    (Viehmann 2021, arXiv:2102.08037).

    R(t, i) of feature f is kept at (i + 1) * features + f, so that one addition takes every feature
    a step. The work grows with the largest excess: pass features of like excess together.
    """
    width, steps = len(rows), int(rows.max())
    pascal = _pascal(1 << (steps - 1).bit_length())
    old, new = np.zeros((2, (steps + 3) * width))
    ends = {t: np.flatnonzero(rows == t) for t in set(rows.tolist())}
    highest, reached = int(positives.max()) + 2, np.empty(width)
    for step, edges in _band_edges(rows, positives, excess, is_cut, direction):
        starts = (edges[:, 0].min(axis=1) + 1) * width
        stops = np.maximum(starts, np.minimum(edges[:, 1].max(axis=1), highest) * width)
        paths = pascal.take(edges + pascal.shape[1] * step[:, None, None]).reshape(len(step), -1)
        cells = (edges * width + np.arange(width, dtype=np.int32)).astype(np.intp)
        for t, low, high, cell, count in zip(
            step.tolist(),
            starts.tolist(),
            stops.tolist(),
            cells.reshape(paths.shape),
            paths,
            strict=True,
        ):
            np.add(old[low:high], old[low - width : high - width], new[low:high])
            new[cell] = count
            if t in ends:
                reached[ends[t]] = new[(positives[ends[t]] + 1) * width + ends[t]]
            old, new = new, old
    return np.minimum(reached / pascal[rows, positives + 1], 1.0)


def _band_edges(
    rows: Ints, positives: Ints, excess: Ints, is_cut: Bools | None, direction: Direction
) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32]]]:
    """Yield blocks of steps t, with the two edges of the band that paths stay in at each.

    A path at (t, i) reaches the excess c where t m - i N >= c, and on the other side where
    i N - t m >= c. The floor is the largest i of the first kind, and the ceiling the least of the
    second. Between cuts, each stays that of the last cut. Edges are given as i + 1, which is the
    column of `_pascal`, and are shaped (steps, 2, features).
    """
    step = np.arange(1, rows.max() + 1, dtype=np.int32)
    last_cut = step[:, None]
    if is_cut is not None:
        last_cut = np.maximum.accumulate(is_cut[:, : len(step)] * step.astype(np.int16), axis=1).T
    # A side that is not tested gets an excess that no path reaches. Single precision is enough,
    # because the half keeps each quotient 1 / (2 N) from a whole number.
    wanted = [excess if sign in _SIGNS[direction] else rows * len(step) + 1 for sign in (1, -1)]
    offset = ((rows + 0.5 - np.array(wanted)) / rows).astype(np.float32)
    slope = (np.array([positives, rows - positives]) / rows).astype(np.float32)
    for some in blocks(len(step), 4 * len(rows)):
        lines = np.ascontiguousarray(last_cut[some, None], np.float32) * slope
        lines += offset
        edges = np.maximum(lines.astype(np.int32), 0)
        np.subtract(step[some, None] + 2, edges[:, 1], edges[:, 1])
        yield step[some], edges


@cache
def _pascal(size: int) -> Floats:
    """`table[t, i + 1]` is t choose i."""
    table = np.zeros((size + 1, size + 3))
    table[0, 1] = 1
    for t in range(size):
        np.add(table[t, 1:], table[t, :-1], table[t + 1, 1:])
    return table


def bounded_p_values(
    rows: Ints, positives: Ints, excess: Ints, cuts: Ints, direction: Direction
) -> Floats:
    """The least of three bounds on the p-value, for any number of rows.

    `cuts` is (features, cuts), and holds each t that a cut can follow, filled out with 0.

    Kolmogorov's limit is exact for many distinct values, and conservative with ties or a rare
    class. The sum of the chances of each cut suits few values. Doob's inequality suits a feature
    that has one value in most rows, as counts have zero.
    """
    n, m, c = rows.astype(float), positives.astype(float), excess.astype(float)
    # The limit itself is a little low for small classes of equal size. With n + 2 for n, and from
    # 0.95 rounded up to 1, it is above the exact value at every size compared.
    scaled = c * c / ((n + 2) * m * (n - m))
    limit = np.where((scaled > 0.27) | (direction != "auto"), kolmogorov(scaled, direction), 1.0)
    is_low = 2 * cuts <= rows[:, None]
    low = np.where(is_low, cuts, 0).max(axis=1, initial=0)
    high = np.where(is_low, 0, rows[:, None] - cuts).max(axis=1, initial=0)
    is_few = np.count_nonzero(cuts, axis=1) <= FEW_CUTS
    feature, place = np.nonzero(cuts * is_few[:, None])
    # (signs, features): the class that is scarce below the cut, for each side that is tested
    scarce = np.array([m if sign == 1 else n - m for sign in _SIGNS[direction]])
    by_end = _doob(n, np.array([scarce, n - scarce]), c, np.array([[low], [high]])).sum(axis=(0, 1))
    by_cut = np.where(is_few, 0.0, 1.0)
    t, size = cuts[feature, place], rows[feature]
    for count in scarce.astype(np.int64)[:, feature] if len(feature) else ():
        tails = _lower_tail(size, count, t, (t * count - excess[feature]) // size)
        by_cut += np.bincount(feature, tails, len(rows))
    least: Floats = np.minimum(limit, np.minimum(by_cut, by_end))
    return least.clip(_SMALLEST, 1.0)


def _doob(n: Floats, m: Floats, excess: Floats, last: Ints) -> Floats:
    """Bound the chance that a class of m falls short by `excess` within the first `last` rows.

    The excess at t, divided by n - t, is a martingale. By Doob's inequality the chance is thus at
    most Chernoff's bound on a shortfall of s = excess (n - last) / n^2 rows at t = last. For d
    draws with the chance p, that bound is exp(-d KL(p - s / d, p)), where KL is the divergence of
    Kullback and Leibler. It holds without replacement too (Hoeffding 1963). What is drawn may be
    the `last` rows or the places of either class, and the least of the three bounds is taken.
    """
    share = np.maximum(last, 1) / n
    shortfall = excess * (1 - share) / n
    exponent = np.zeros(m.shape)
    for draws, chance in ((share * n, m / n), (m, share), (n - m, 1 - share)):
        seen = np.clip(chance - shortfall / draws, _SMALLEST, 1.0)
        rest = np.maximum(1 - seen, _SMALLEST)
        divergence = seen * np.log(seen / chance) + rest * np.log(rest / (1 - chance))
        exponent = np.maximum(exponent, draws * divergence)
    return np.where(last * m >= excess, np.exp(-exponent), 0.0)


def _lower_tail(n: Ints, m: Ints, t: Ints, most: Ints) -> Floats:
    """Bound the chance that at most `most` of a class of m lie in the first t of n rows.

    It is a hypergeometric tail. `cells` is the 2x2 table of its largest term, and each next term
    has one row less in the first and last cells, and one more in the other two.
    """
    least = np.maximum(t + m - n, 0)
    i = np.maximum(most, least)
    cells = np.array([i, m - i, t - i, n - m - t + i], float)
    log_gamma = scipy.special.gammaln
    margins = log_gamma(np.array([m, n - m, t, n - t]) + 1).sum(axis=0)
    term = np.exp(margins - log_gamma(n + 1) - log_gamma(cells + 1).sum(axis=0))
    # Each term is a smaller fraction of the one before, so a geometric series lies above the rest.
    total = np.zeros(len(n))
    for k in range(_TERMS):
        ratio = (cells[0] - k) * (cells[3] - k) / ((cells[1] + k + 1) * (cells[2] + k + 1))
        total += term
        term = term * ratio
    return np.where(most >= least, total + term / (1 - np.where(term > 0, ratio, 0)), 0.0)
