"""Confidence limits for any metric of a 2x2 table.

Every metric is monotone in sensitivity and specificity, two independent proportions. Its limits
are its extremes over the pairs whose z-scores satisfy z1^2 + z2^2 <= z^2. With score limits that
is Wilson's interval for a proportion. For the others it inverts Pearson's chi-squared test, and is
barely wider than Mee's interval for Youden's index, Koopman's for a likelihood ratio and
Cornfield's for the odds ratio. Empty cells need no correction.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import scipy

from bayescut.core.types import Numeric
from bayescut.outcomes.binary.table import TwoByTwo

# The limit of a share of `rows`, `z` standard errors above it (below, where z is negative).
Limit: TypeAlias = Callable[[Numeric, Numeric, Numeric], Numeric]


def two_sided_z(confidence_level: float) -> float:
    return -float(scipy.special.ndtri((1 - confidence_level) / 2))


def wilson(share: Numeric, rows: Numeric, z: Numeric) -> Numeric:
    """Wilson's score limit: (n p + z^2 / 2 + z sqrt(n p (1 - p) + z^2 / 4)) / (n + z^2)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = z * np.sqrt(rows * share * (1 - share) + z**2 / 4)
        limit = (rows * share + z**2 / 2 + spread) / (rows + z**2)
    return np.clip(np.where(z < 0, np.fmin(limit, share), np.fmax(limit, share)), 0, 1)


def clopper_pearson(share: Numeric, rows: Numeric, z: Numeric) -> Numeric:
    """The exact limit of a proportion, with h hits in n rows.

    It is the quantile at Phi(z) of Beta(h + 1, n - h) above, and of Beta(h, n - h + 1) below.
    """
    hits = share * rows
    limit = scipy.special.betaincinv(hits + (z > 0), rows - hits + (z < 0), scipy.special.ndtr(z))
    limit = np.where(np.isnan(limit), share, limit)  # no hits, or no misses
    return np.where(z == 0, share, limit)


def score_limit(share: Numeric, rows: Numeric, z: Numeric) -> Numeric:
    """Wilson's limit, but the exact one towards an end that only one to three rows keep it from.

    Wilson's covers too seldom there: with one miss in 40 it stops short of a true share of 0.996.
    """
    beyond = rows * np.where(z > 0, 1 - share, share)
    limit, is_near = np.array(wilson(share, rows, z)), (beyond > 0) & (beyond < 3.5)
    if is_near.any():
        near = (own[is_near] for own in np.broadcast_arrays(share, rows, z))
        limit[is_near] = clopper_pearson(*near)
    return limit[()]


def metric_limit(table: TwoByTwo, metric: str, z: float, limit: Limit = wilson) -> Numeric:
    """The limit of a metric, `z` standard errors above its estimate (below, if z is negative)."""
    if (rows := table.rows_behind(metric)) is not None:
        return limit(np.clip(getattr(table, metric), 0, 1), rows, z)
    arc = confidence_arc(table, -z if metric == "lr_negative" else z, limit)
    return (np.fmax if z > 0 else np.fmin).reduce(getattr(arc, metric), axis=-1)


def metric_intervals(
    table: TwoByTwo, metrics: Iterable[str], z: float, limit: Limit
) -> dict[str, tuple[Numeric, Numeric]]:
    """Both limits of several metrics. They are NaN where a metric is."""
    return {
        name: (
            np.minimum(metric_limit(table, name, -z, limit), getattr(table, name)),
            np.maximum(metric_limit(table, name, z, limit), getattr(table, name)),
        )
        for name in metrics
    }


def confidence_arc(table: TwoByTwo, z: float, limit: Limit) -> TwoByTwo:
    """The pairs that lie `z` standard errors above the table's own, along a new last axis.

    At an angle a from 0 to pi / 2, sensitivity is at its limit for z sin(a), and specificity at
    its limit for z cos(a).
    """
    if (z, limit) in table.arcs:
        return table.arcs[z, limit]
    # 17 points fall short of a limit by 0.1% of its reach at most: enough for searching many cuts.
    angles = np.linspace(0, np.pi / 2, 257 if np.size(table.sensitivity) <= 2 else 17)
    steps = np.sin(angles) * z
    positives, negatives = (
        np.asarray(table.rows_behind(name))[..., None] for name in ("sensitivity", "specificity")
    )
    table.arcs[z, limit] = replace(
        table,
        sensitivity=limit(np.asarray(table.sensitivity)[..., None], positives, steps),
        specificity=limit(np.asarray(table.specificity)[..., None], negatives, steps[::-1]),
    )
    return table.arcs[z, limit]


def chance_at_least(
    table: TwoByTwo, metric: str, floor: float, validated: float | None = None
) -> Numeric:
    """The confidence at which the metric's exact lower limit is `floor`.

    For h hits in n rows that is P(Beta(h, n + 1 - h) >= floor). Where the cut lies just under the
    h-th highest positive, the rule's true sensitivity has this very distribution. Its mean is
    lowered to the `validated` figure where that is smaller. Any other metric combines two such
    distributions, of sensitivity and of specificity, and is shifted to its validated figure.
    """

    def shape(name: str, most: float | None = None) -> tuple[Numeric, Numeric]:
        share, rows = getattr(table, name), table.rows_behind(name)
        hits = np.fmin(share * rows, np.nan if most is None else most * (rows + 1))
        return np.fmax(hits, np.finfo(float).tiny), rows + 1 - hits

    if table.rows_behind(metric) is not None:
        return np.nan_to_num(scipy.special.betaincc(*shape(metric, validated), floor))
    quantiles = (np.arange(200) + 0.5) / 200
    pairs = replace(
        table,
        sensitivity=scipy.special.betaincinv(*shape("sensitivity"), quantiles)[:, None],
        specificity=scipy.special.betaincinv(*shape("specificity"), quantiles),
    )
    with np.errstate(invalid="ignore"):  # a likelihood ratio may be infinite both times
        fall = 0 if validated is None else getattr(table, metric) - validated
    optimism = np.nan_to_num(fall, posinf=0)
    return np.mean(getattr(pairs, metric) - optimism >= floor)
