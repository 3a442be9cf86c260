"""Whole and partial areas under ROC curves on the same rows, and the differences between them.

An area is, to the first order, the sum of the two classes' means of a value for each row. For the
whole area those are the placements of DeLong, DeLong and Clarke-Pearson (1988). The variance of a
difference is read from the differences of these values, row by row.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from bayescut.core.types import Bools, Floats, Interval
from bayescut.engine.design import Design
from bayescut.engine.records import Metric
from bayescut.engine.sample import Sample
from bayescut.engine.search import ROUNDING
from bayescut.outcomes.binary.auc import unseen_share
from bayescut.outcomes.binary.intervals import two_sided_z
from bayescut.outcomes.binary.study import Study


@dataclass(frozen=True)
class PairedDifference:
    """A measure of one marker less that of another, on the same rows.

    Attributes
    ----------
    estimate, standard_error
        On the rows used.
    interval, p_value
        Two-sided. They and the standard error are NaN where the rows cannot give them.
    adjusted_p_value
        Holm's, over all the pairs that were compared on this measure.
    validated
        For a measure of two chosen rules, the difference to expect on new rows. Otherwise None.
    """

    estimate: float
    standard_error: float
    interval: Interval
    p_value: float
    adjusted_p_value: float
    validated: float | None = None

    @classmethod
    def of(
        cls,
        estimate: float,
        error: float,
        freedom: float,
        confidence_level: float,
        validated: float | None = None,
        most: float = 1,
    ) -> "PairedDifference":
        """Student's interval and test of a difference that lies between -`most` and `most`.

        With a `validated` estimate, the interval spans those around both, and the p-value is the
        level at which it just reaches zero.
        """
        low, high = sorted([estimate, estimate if validated is None else validated])
        reach = -error * scipy.special.stdtrit(freedom, (1 - confidence_level) / 2)
        p = 2 * float(scipy.special.stdtr(freedom, -max(low, -high, 0) / error))
        ends = np.clip([low - reach, high + reach], -most, most).tolist()
        return cls(estimate, error, (ends[0], ends[1]), p, p, validated)

    def reversed(self) -> "PairedDifference":
        """The second marker's measure less the first's."""
        low, high = self.interval
        validated = None if self.validated is None else -self.validated
        return replace(self, estimate=-self.estimate, interval=(-high, -low), validated=validated)


@dataclass(frozen=True)
class Region:
    """The part of an ROC curve where a `metric`, sensitivity or specificity, is `at_least` this."""

    metric: str = "specificity"
    at_least: float = 0

    @property
    def width(self) -> float:
        """The area of a perfect marker."""
        return 1 - self.at_least


WHOLE = Region()


@dataclass(frozen=True, eq=False)
class Area:
    """An area's `value`, and each input row's `influence` on it, centred within the row's class."""

    value: float
    influence: Floats

    @classmethod
    def of(cls, study: Study, higher: bool = True, region: Region = WHOLE) -> "Area":
        """The area under a study's curve, on which `higher` or else lower values are positive."""
        tally, marker = study.sample.tally, study.marker
        # A floor on sensitivity is one on specificity, with the classes and the sides exchanged.
        is_plain = region.metric == "specificity"
        view = np.s_[:: 1 if is_plain else -1, :: -1 if higher == is_plain else 1]
        value, influence = _area((tally.masses / tally.sizes[:, None])[view], region.width)
        cells = marker.is_positive.astype(np.intp), tally.cell_of(marker.values)
        return cls(value, influence[view][cells])


def _area(shares: Floats, width: float) -> tuple[float, Floats]:
    """The area up to a false-positive rate of `width`, and its derivative by each of the shares.

    `shares` is (classes, values), from the most positive value on. Each value is a straight piece
    of the curve, of which the part `inside` lies before `width`.
    """
    across, up = shares
    room = width - (np.cumsum(across) - across)
    # A vertical piece on the very edge counts as half inside, whichever way the sums were rounded.
    vertical = np.where(np.abs(room) < ROUNDING, 0.5, room > 0)
    inside = np.divide(room, across, out=vertical, where=across > 0).clip(0, 1)
    of_positives = inside * (room - inside * across / 2)
    of_negatives = np.cumsum(up * inside) - up * inside**2 / 2
    area = float(up @ of_positives)
    influence = np.stack([of_negatives - across @ of_negatives, of_positives - area])
    return min(round(area, 14), width), influence


def standard_error(study: Study, influence: Floats) -> float:
    """Of an area, or of a difference of areas, with this `influence`. NaN for a class of one row.

    It allows for the study's counts, weights and clusters, and for estimated censoring weights.
    """
    sample, marker = study.sample, study.marker
    sizes, design = np.array(sample.sizes, float), sample.design
    rows, counts = (design.rows, None) if design else (slice(None), marker.weighting.counts)
    influence = influence[rows]
    # It comes from running sums, whose rounding grows with the rows and must not pass for variance.
    if np.abs(influence).max() < len(influence) * np.finfo(float).eps:
        influence = np.zeros(len(influence))
    if design and sample.masses is not None:
        scores = influence * sample.masses / sizes[design.codes]
        return float(np.sqrt(design.variance(scores, _rarer(design))))
    if sizes.min() < 2:
        return np.nan
    squares = influence**2 * (1 if counts is None else counts)
    return float(
        np.sqrt(np.bincount(marker.is_positive[rows], squares) @ (1 / sizes / (sizes - 1)))
    )


def degrees_of_freedom(sample: Sample) -> float:
    """Of a variance between weighted rows or clusters. Plain rows get DeLong's normal limit."""
    if sample.design is None or sample.is_simple:
        return np.inf
    return max(sample.design.effective_clusters(_rarer(sample.design)) - 1, 1)


def _rarer(design: Design) -> Bools:
    """The rows of the class with fewer effective clusters, which is the same for every marker."""
    rows: Bools = min(design.codes == 0, design.codes == 1, key=design.effective_clusters)
    return rows


def area_difference(
    study: Study, first: Area, second: Area, confidence_level: float, region: Region = WHOLE
) -> PairedDifference:
    """DeLong's test and interval. The `study` is that of either marker.

    Rows that all differ alike, as where both markers separate the classes, show no variance. The
    interval then reaches as far as a binomial bound over disjoint pairs.
    """
    error = standard_error(study, first.influence - second.influence)
    if error < ROUNDING:
        error = _unseen(study.sample, region, confidence_level) / two_sided_z(confidence_level)
    freedom = degrees_of_freedom(study.sample)
    difference = first.value - second.value
    return PairedDifference.of(difference, error, freedom, confidence_level, most=region.width)


def partial_metric(study: Study, area: Area, region: Region, confidence_level: float) -> Metric:
    """A partial area, with an interval on the logit scale of its share of the most possible."""
    error, share = standard_error(study, area.influence), area.value / region.width
    if error < ROUNDING or not ROUNDING < share < 1 - ROUNDING:
        ends = area.value + _unseen(study.sample, region, confidence_level) * np.array([-1, 1])
    else:
        tails = (1 + confidence_level * np.array([-1, 1])) / 2
        reach = error * scipy.special.stdtrit(degrees_of_freedom(study.sample), tails)
        logits = scipy.special.logit(share) + reach / (area.value * (1 - share))
        ends = region.width * scipy.special.expit(logits)
    low, high = ends.clip(0, region.width).tolist()
    return Metric(area.value, None, (low, high))


def _unseen(sample: Sample, region: Region, confidence_level: float) -> float:
    return min(unseen_share(sample, confidence_level), region.width)
