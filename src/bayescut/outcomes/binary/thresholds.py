"""The 2x2 table and its metrics at many single cuts at once."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.core.blocks import blocks
from bayescut.core.types import Floats
from bayescut.engine.design import Design
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Tally, symmetric_ranks
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.intervals import metric_intervals, score_limit, two_sided_z
from bayescut.outcomes.binary.performance import effective_rows

_PROPORTIONS = ("sensitivity", "specificity", "ppv", "npv")
_METRICS = (*_PROPORTIONS, "lr_positive", "lr_negative", "youden")
# One cut's effective rows take a pass over all the rows. So they are found at no more cuts than
# keep the rows passed over to about this many, within these bounds, and interpolated between them.
_ROWS_PASSED, _FEWEST_CUTS, _MOST_CUTS = 2_000_000, 24, 256
_FEW_CUTS = 15
_QUANTILES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def threshold_columns(
    sample: Sample, goal: Goal, cuts: Floats, is_higher: bool, confidence_level: float
) -> dict[str, NDArray[Any]]:
    """For ascending cuts with rows on both sides: the counts, then each metric with its limits."""
    rows, z = sample.unweighted, two_sided_z(confidence_level)
    (fp, tp), (tn, fn) = _sides(rows, cuts, is_higher)
    (alarms, hits), (cleared, misses) = _sides(sample, cuts, is_higher)
    goal = goal.of_sizes(*sample.sizes)
    effective: dict[str, Floats] = {}
    if sample.design and not sample.is_simple:
        behind = dict(zip(_PROPORTIONS, (tp + fn, tn + fp, tp + fp, tn + fn), strict=True))
        shares = _efficiencies(sample, sample.design, cuts, is_higher, behind, confidence_level)
        effective = {name: shares[name] * behind[name] for name in behind}
    names = [name + end for name in _METRICS for end in ("", "_low", "_high")]
    figures = {name: np.empty(len(cuts)) for name in names}
    sensitivity, specificity = hits / (hits + misses), cleared / (cleared + alarms)
    for part in blocks(len(cuts), cells_each=17):
        table = goal.table(sensitivity[part], specificity[part])
        if effective:
            table = replace(table, effective_rows={k: own[part] for k, own in effective.items()})
        for name, (low, high) in metric_intervals(table, _METRICS, z, score_limit).items():
            figures[name][part] = getattr(table, name)
            figures[f"{name}_low"][part], figures[f"{name}_high"][part] = low, high
    return {"tp": tp, "fn": fn, "fp": fp, "tn": tn} | figures


def round_cuts(tally: Tally, decimals: int | None) -> Floats:
    """Every cut of a score. Otherwise round numbers near quantiles, with both classes alike."""
    values = tally.values
    if len(values) <= _FEW_CUTS + 1:
        return values[1:]
    reached = np.cumsum((tally.masses / tally.sizes[:, None]).mean(axis=0))
    cuts = np.unique(values[(reached.searchsorted(_QUANTILES) + 1).clip(max=len(values) - 1)])
    # Each is rounded to a power of ten that is less than the distance to its nearer neighbour.
    gaps = np.diff(cuts, prepend=values[0], append=np.inf)
    places = np.ceil(-np.log10(np.minimum(gaps[:-1], gaps[1:])))
    places = np.fmin(places, np.nan if decimals is None else decimals).astype(int).tolist()
    rounded = np.array(list(map(round, cuts.tolist(), places)), float)
    cuts = np.where((rounded > values[0]) & (rounded <= values[-1]), rounded, cuts)
    distinct: Floats = cuts[np.unique(values.searchsorted(cuts), return_index=True)[1]]
    return distinct


def _sides(sample: Sample, cuts: Floats, is_higher: bool) -> tuple[Any, Any]:
    """The (classes, cuts) masses that are called positive, then those called negative."""
    below = sample.masses_below(cuts)
    above = np.c_[sample.sizes] - below
    return (above, below) if is_higher else (below, above)


def _efficiencies(
    sample: Sample,
    design: Design,
    cuts: Floats,
    is_higher: bool,
    behind: dict[str, Any],
    confidence_level: float,
) -> dict[str, Floats]:
    """At each cut, the effective rows of each proportion as a share of the rows `behind` it."""
    most = int(np.clip(_ROWS_PASSED // len(sample.values), _FEWEST_CUTS, _MOST_CUTS))
    nodes = every = np.arange(len(cuts))
    if len(cuts) > most:  # closer at the ends, where a predictive value rests on few rows
        ends = np.geomspace(1 / len(cuts), 0.5, most // 4)
        nodes = symmetric_ranks(np.append(ends, np.linspace(0, 0.5, most // 4)), len(cuts) - 1)
    found = [
        effective_rows(design, (sample.values >= cut) == is_higher, confidence_level, behind)
        for cut in cuts[nodes]
    ]
    return {
        name: np.interp(every, nodes, np.divide([own[name] for own in found], rows[nodes]))
        if len(cuts)
        else np.empty(0)
        for name, rows in behind.items()
    }
