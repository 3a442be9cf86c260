"""A marker's axis, with room for the bars of a score and for rows past a detection limit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayescut.analyses.views.axis import MOST_ROWS, Axis, Pool, Scale, feature_axis, inside
from bayescut.core.errors import InputError
from bayescut.core.types import Floats
from bayescut.engine.feature import SortedFeature
from bayescut.rules.printing import number_text
from bayescut.rules.rule import Rule

BAR = 0.4  # the width of each class's bar at a score, as a share of the step between scores
_MOST_BARS = 30
_FINE = 300  # recorded steps in a marker's spread, past which half a step cannot be seen
_POOL_GAP = 0.035  # how far past its limit a pool is drawn, as a share of the view


def marker_axis(study: SortedFeature, rules: Sequence[Rule], scale: Scale = "auto") -> Axis:
    """A view of the rows, and of every cut of these rules."""
    if grades := study.marker.grades:
        if scale == "log":
            raise InputError("Grades have no log scale. Leave the scale out.")
        return Axis(0.5, len(grades) + 0.5, grades=grades, decimals=0)
    decimals = _decimals(study, rules)
    cuts = Axis(0, 1, decimals=decimals).cut_places([cut for rule in rules for cut in rule.cuts])
    axis = feature_axis(study.sample, cuts.tolist(), scale)
    if scale == "auto" and axis.log and score_values(study, axis) is not None:
        axis = feature_axis(study.sample, cuts.tolist(), "linear")
    axis, values = replace(axis, decimals=decimals), score_values(study, axis)
    step = 0.0 if values is None else score_step(values, axis)
    axis = replace(axis, pools=_pools(study, axis, step))
    if values is not None and len(values) > 1 and not axis.log:
        first, last = axis.row_places(values[[0, -1]])
        view = Axis.around([first - BAR * step, last + BAR * step, *cuts], False)
        axis = replace(axis, low=view.low, high=view.high)
    for pool in axis.pools:
        low, high = axis.beside(pool.place, max(step / 2, _POOL_GAP * axis.width))
        axis = replace(axis, low=min(low, axis.low), high=max(high, axis.high))
    return axis.counting(*study.sample.unweighted.classes)


def _decimals(study: SortedFeature, rules: Sequence[Rule]) -> int | None:
    """The places that cuts are rounded up to, where that rounding could be seen in a plot."""
    if (decimals := study.decimals) is None:
        return None
    # A stated cut of 2.2, or a limit of 60.5, is not midway between whole numbers.
    written = [float(cut.lstrip(">")) for rule in rules for cut in rule.printed]
    if any(round(at, decimals) != at for at in (*written, study.marker.upper_limit or 0)):
        return None
    # A log axis magnifies the steps around a small cut.
    size = min([study.sample.spread, *(written if study.sample.range[0] > 0 else ())])
    return decimals if decimals == 0 or size * 10**decimals < _FINE else None


def score_values(study: SortedFeature, axis: Axis) -> Floats | None:
    """The values in view, if they are so few and so tied that each deserves its own bar."""
    classes = study.sample.unweighted.classes
    rows = np.concatenate([inside(own.ranked(MOST_ROWS), axis.low, axis.high) for own in classes])
    values, counts = np.unique(rows, return_counts=True)
    # Most values must repeat: one heap of zeros does not make a score of the others.
    is_tied = 2 * np.sum(counts > 1) >= len(values) or (study.is_whole and len(values) <= 12)
    return values if is_tied and len(values) <= _MOST_BARS else None


def score_step(values: Floats, axis: Axis) -> float:
    """The least distance between two scores, within what a picture can show."""
    gaps = np.diff(axis.forward(values))
    gaps = gaps[values[1:] > np.nextafter(values[:-1], np.inf)]  # a pool adjoins its limit
    return float(gaps.min(initial=axis.width / 4).clip(min=axis.width / 60))


def _pools(study: SortedFeature, axis: Axis, step: float) -> tuple[Pool, ...]:
    """The pools in view, each clear of its limit and of a cut at that limit."""
    marker, found, gap = study.marker, [], max(step / 2, _POOL_GAP * axis.width)
    if step > 1.5 * axis.unit:
        gap = max(gap, step)
    lowest, highest = study.sample.range
    if (limit := marker.lower_limit) is not None and axis.low <= lowest < limit:
        place = axis.beside(min(limit, *axis.cut_places([limit])), gap)[0]
        found.append(Pool(lowest, place, f"<{number_text(limit)}"))
    if (limit := marker.upper_limit) is not None and limit < highest <= axis.high:
        place = axis.beside(max(limit, *axis.cut_places([highest])), gap)[1]
        found.append(Pool(highest, place, f">{number_text(limit)}"))
    return tuple(found)
