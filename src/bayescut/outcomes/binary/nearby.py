"""A check that needs no model: the share of positives among the rows next to a cut."""

from dataclasses import dataclass

import numpy as np
import scipy

from bayescut.engine.sample import Sample
from bayescut.outcomes.binary.table import ratio


@dataclass(frozen=True)
class Nearby:
    """The `rows` from `low` to `high`, and the `share` of them that are positive.

    `below` and `above` are that share on each side of the cut, NaN for a side with no row.
    `expected` is the share at the criterion's true cut, where the criterion implies one. Of a
    heavily tied feature it says only that the two sides should lie on either side of it.
    """

    low: float
    high: float
    rows: int
    share: float
    below: float
    above: float
    expected: float | None

    def sides_differ(self, level: float) -> bool:
        """Whether Pearson's chi-squared test tells `below` from `above`, at this level.

        It takes the rows as independent and of equal weight.
        """
        # For a 2x2 table, these are the variance between the two sides and the whole variance.
        between = (self.share - self.below) * (self.above - self.share)
        whole = self.share * (1 - self.share)
        return bool(self.rows * between > whole * scipy.special.chdtri(1, level))

    def is_off_target(self, level: float) -> bool:
        """Whether the score test tells `share` from `expected`, with the rows taken likewise."""
        if self.expected is None:
            return False
        variance = self.expected * (1 - self.expected) / self.rows
        return bool((self.share - self.expected) ** 2 > variance * scipy.special.chdtri(1, level))


def nearby(sample: Sample, cut: float, level: float | None) -> Nearby:
    """About sqrt(n) rows on each side of a cut, with all that tie with them.

    `level` is the value of log(f1 / f0) at the criterion's true cut, if it implies one.
    """
    rows = sample.unweighted
    reach, under, over = round(sum(rows.sizes) ** 0.5), [], []
    for own in rows.classes:
        at = int(own.below(np.array(cut)))
        under.append(own.at_ranks(np.arange(max(at - reach, 0), at)))
        over.append(own.at_ranks(np.arange(at, min(at + reach, own.size))))
    near = np.append(np.sort(np.concatenate(under))[-reach:], np.sort(np.concatenate(over))[:reach])
    low, high = float(near[0]), float(near[-1])
    edges = np.array([low, cut, np.nextafter(high, np.inf) if high < np.inf else np.nan])
    masses = np.diff(sample.shares_below(edges)[:, 0]) * sample.class_shares[:, None]
    below, above = ratio(masses[1], masses.sum(axis=0)).tolist()
    expected = None
    if level is not None:
        expected = float(scipy.special.expit(level + scipy.special.logit(sample.class_shares[1])))
    count, share = (
        int(np.diff(rows.masses_below(edges)).sum()),
        float(masses[1].sum() / masses.sum()),
    )
    return Nearby(low, high, count, share, below, above, expected)
