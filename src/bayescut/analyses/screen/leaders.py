"""The best few features: their rules, and their classes' histograms."""

from dataclasses import dataclass

import numpy as np

from bayescut.analyses.views.axis import Axis
from bayescut.analyses.views.marker import marker_axis
from bayescut.core.types import Floats
from bayescut.outcomes.binary.study import Study
from bayescut.rules.rule import Rule

LEADERS = 12
_FEW_VALUES = 24


@dataclass(frozen=True, eq=False)
class Leader:
    """A feature's rule, and the `shares` of its negatives and positives between `edges`.

    `axis` is the view, and counts the rows that lie beyond it.
    """

    rule: Rule
    axis: Axis
    edges: Floats
    shares: Floats


def leader(study: Study, rule: Rule) -> Leader:
    axis = marker_axis(study, [rule])
    edges = _edges(axis, axis.cut_places(rule.cuts), sum(study.sample.sizes))
    return Leader(rule, axis, edges, np.diff(study.sample.shares_below(axis.cuts_at(edges))[:, 0]))


def _edges(axis: Axis, cuts: Floats, rows: float) -> Floats:
    """A bin for each of a few recorded values, or else even bins. No bin reaches across a cut."""
    bins = int(np.clip(round(1.5 * rows**0.5), 8, 32))
    step, origin = axis.width / bins, axis.forward(np.append(cuts, axis.low))[0]
    if (unit := axis.unit) and not axis.log:
        step = unit if axis.width < _FEW_VALUES * unit else unit * np.ceil(step / unit)
        [origin] = axis.cut_places([origin])
    low, high = axis.forward(np.array([axis.low, axis.high]))
    even = (origin + step * np.r_[-bins - _FEW_VALUES : bins + _FEW_VALUES]).clip(low, high)
    is_near = np.abs(even[:, None] - axis.forward(cuts)) < step / 4
    is_end = (even == low) | (even == high)
    return np.union1d(axis.backward(even[is_end | ~is_near.any(axis=1)]), cuts)
