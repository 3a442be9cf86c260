"""The exact Youden cut and the AUC of many features at once.

The excess of a cut is its Youden index times the rows of both classes: see `binary.permutation`.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.sorting import (
    FeatureValues,
    SortedClasses,
    sort_classes,
    sort_features,
)
from bayescut.core.blocks import IN_CACHE, IN_MEMORY, blocks
from bayescut.core.types import Bools, Direction, Floats, Ints, Masses
from bayescut.engine.search import Picks, best_cuts, better_side, running_sums, sides
from bayescut.io.numbers import widen
from bayescut.outcomes.binary.significance import weighted_p_values, youden_scores

Scan: TypeAlias = NDArray[np.void]  # a record for each feature
FIGURES = ["youden", "sensitivity", "specificity", "criterion"]
_OF_CLASSES = ("excess", *FIGURES, "auc")


def scan(
    values: FeatureValues,
    cohort: Cohort,
    direction: Direction,
    n_cuts: int = 1,
    tested: bool = False,
) -> tuple[Scan, Bools]:
    """Find the best gap of each column, leaving out its NaNs, and where cuts can lie.

    A record has room for `n_cuts`, each in a gap from `low` to `high`. Its `auc` takes higher
    values to be positive. It lacks the cut, and for a simple cohort the p-value, unless that is
    to be `tested` as any other is.
    """
    found, is_cut = new_records(values.shape[1], n_cuts), np.empty(values.T.shape, bool)
    if tested or cohort.has_design:
        for some in blocks(len(found), len(values), 2 * IN_CACHE):
            is_cut[some] = _scan_in_order(found[some], values[:, some], cohort, direction, tested)
    else:
        for some in blocks(len(found), len(values), IN_MEMORY):
            is_cut[some] = _scan_by_class(found[some], values[:, some], cohort, direction)
    widen_gaps(found, values)
    for name in ("low", "high", "sensitivity", "specificity"):
        found[name][found["excess"] == 0] = np.nan
    found["strength"] = strengths(found["rows"], found["positives"], found["excess"])
    found["is_lacking"] = (found["positives"] == 0) | (found["positives"] == found["rows"])
    return found, is_cut


def widen_gaps(found: Scan, values: FeatureValues) -> None:
    """`widen` the ends of each gap. The search used only the order, which widening keeps."""
    for name in ("low", "high"):
        found[name] = widen(found[name].astype(values.dtype))


def rule_parts(record: np.void) -> tuple[tuple[float, ...], bool]:
    """A feature's cuts, and whether its lowest region is positive."""
    return tuple(record["cut"][~np.isnan(record["cut"])].tolist()), bool(record["low_is_positive"])


def is_usable(found: Scan) -> Bools:
    """Which features vary, and are not lacking. One that is skipped otherwise is given no rows."""
    usable: Bools = (found["rows"] > 0) & ~found["is_lacking"] & ~found["is_constant"]
    return usable


def new_records(count: int, n_cuts: int = 1, figures: Sequence[str] = _OF_CLASSES) -> Scan:
    """Empty records, with these figures and the fields that every screen has.

    `strength` orders features whose p-values are equal. A feature `is_lacking` if the rows that
    have a value are all of one class, or have no event.
    """
    fields: list[Any] = [(name, np.int64) for name in ("rows", "positives")]
    fields += [(name, float) for name in (*figures, "strength", "median", "p_value")]
    fields += [(name, float, n_cuts) for name in ("low", "high", "cut")]
    fields += [(name, bool) for name in ("low_is_positive", "is_constant", "is_lacking")]
    found = np.zeros(count, np.dtype(fields, align=True))
    found[["low", "high", "cut"]] = np.nan
    return found


def sizes_of(found: Scan) -> Ints:
    """The rows, the positives and the excess, shaped (3, features)."""
    return np.array([found["rows"], found["positives"], found["excess"]], np.int64)


def strengths(rows: Ints, positives: Ints, excess: Masses) -> Floats:
    """The scaled Kolmogorov-Smirnov statistic J sqrt(m n / (m + n)), for classes of m and n."""
    scaled: Floats = excess / np.sqrt(np.maximum(1.0 * rows * positives * (rows - positives), 1))
    return scaled


def _scan_by_class(
    found: Scan, values: FeatureValues, cohort: Cohort, direction: Direction
) -> Bools:
    """Fill the records where rows differ only in their class, and return where cuts can lie."""
    features = sort_classes(values, cohort.is_positive)
    for some in blocks(len(found), len(values), 8 * IN_CACHE):
        _fill(found[some], features.part(some), direction)
    return features.is_cut


def _scan_in_order(
    found: Scan, values: FeatureValues, cohort: Cohort, direction: Direction, tested: bool
) -> Bools:
    """The same, where each row's weight or cluster has to follow it through the sort."""
    order, ordered, is_cut = sort_features(values)
    weights, is_positive, clusters = cohort.in_order(order, ordered)
    with np.errstate(divide="ignore", invalid="ignore"):  # a feature may lack a class
        if tested or not cohort.is_simple:
            found["p_value"] = weighted_p_values(weights, is_positive, clusters, is_cut, direction)
        scores = youden_scores(weights, is_positive) if cohort.is_weighted else None
    _fill(found, SortedClasses.of(is_positive, ordered, is_cut), direction, scores)
    return is_cut


@np.errstate(divide="ignore", invalid="ignore")  # a feature may lack a class
def _fill(
    found: Scan, features: SortedClasses, direction: Direction, scores: Masses | None = None
) -> None:
    """Fill the records of a few features. Weighted rows bring their `youden_scores`."""
    is_cut, each = features.is_cut, np.arange(len(found))
    found["rows"], found["positives"] = features.rows, features.positives
    # The mass of each class, each row's score, and the mass of all rows up to each.
    m, n, last = found["positives"], found["rows"] - found["positives"], found["rows"] - 1
    if scores is None:
        scores = _whole_scores(features.is_positive, m, n)
        reached: Masses = np.arange(1, is_cut.shape[1] + 1, dtype=scores.dtype)
    else:
        m, n, reached = np.ones_like(m), np.ones_like(n), running_sums(np.abs(scores))
    excess, reached = running_sums(scores, out=scores), np.broadcast_to(reached, is_cut.shape)
    excess *= is_cut

    def sensitivity(picks: Picks) -> Any:
        at = each, picks.index[:, 0]
        below = (reached[at] * m - excess[at]) / (m + n)
        return np.where(picks.low_is_positive, below, m - below).clip(0, m) / m

    both = [best_cuts(excess, is_cut, 1, side) for side in sides(direction)]
    best = better_side(both, sensitivity)
    gap, found["sensitivity"] = best.index[:, 0], sensitivity(best)
    below = (reached[each, gap] * n + excess[each, gap]) / (m + n)
    found["specificity"] = np.where(best.low_is_positive, n - below, below).clip(0, n) / n
    found["youden"], found["excess"] = best.score / (m * n), best.score
    if excess.dtype.kind == "f":  # rounded, so that equal indexes compare equal
        found["youden"] = found["youden"].round(12)
        found["excess"] = found["youden"] * found["positives"] * (last + 1 - found["positives"])
    found["low_is_positive"] = best.low_is_positive & (found["excess"] > 0)
    found["auc"] = 0.5 + _area(excess, reached, is_cut, last) / (1.0 * m * n * (m + n))
    places = np.array([gap, gap + 1, found["rows"] // 2, np.zeros_like(last), last])
    low, high, found["median"], least, most = features.values_at(places)
    found["low"][:, 0], found["high"][:, 0], found["is_constant"] = low, high, least == most


def _whole_scores(is_positive: Bools, m: Ints, n: Ints) -> Masses:
    """For features with m positives and n negatives: m for a negative, and -n for a positive."""
    whole: Any = np.int32 if is_positive.shape[1] ** 2 < 2**31 else np.int64
    scores: Masses = is_positive.astype(whole)
    scores *= -(m + n).astype(whole)[:, None]
    scores += m.astype(whole)[:, None]
    return scores


def _area(excess: Masses, reached: Masses, is_cut: Bools, last: Ints) -> Any:
    """The area under the excess against the mass `reached`, drawn straight across equal values.

    The AUC is a half plus the mean of the Youden index over the pooled rows, so it is a half plus
    this area over m n (m + n). The trapezoid rule counts a tied pair as half, as the AUC does.
    """
    if excess.dtype.kind == "i" and np.count_nonzero(is_cut) == last.clip(0).sum():  # no ties
        return excess.sum(axis=1, dtype=float)
    is_corner = is_cut.copy()
    is_corner[np.arange(len(last)), last] = True  # there the excess is zero
    corners = np.flatnonzero(is_corner)
    starts = np.searchsorted(corners, np.arange(0, is_cut.size, is_cut.shape[1]))
    masses = reached.take(corners)
    widths = np.roll(masses, -1) - np.roll(masses, 1)
    widths[starts] = masses.take(starts + 1, mode="clip")
    return np.add.reduceat(np.multiply(excess.take(corners), widths, dtype=float), starts) / 2
