"""Means of groups of rows, and differences of them, with variances that allow for the design.

Each figure carries what every row adds to its error. Those parts are summed within clusters, and
the clusters are taken as independent. For independent rows of equal weight, the interval and the
test of a difference of two means are Welch's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from bayescut.core.types import Bools, Floats, Interval
from bayescut.engine.design import Design
from bayescut.engine.records import Metric
from bayescut.engine.scored.optimism import validated_interval


@dataclass(frozen=True, eq=False)
class Mean:
    """A `value`, each cluster's part of its error, and its variance's degrees of `freedom`.

    `spare` is a further variance, which no row shows.
    """

    value: float
    parts: Floats
    freedom: float
    spare: float = 0.0

    @classmethod
    def of(cls, values: Floats, rows: Bools, design: Design, is_share: bool = False) -> "Mean":
        """The weighted mean of the `values`, of which there is one for each of some `rows`.

        A share near 0 or 1 shows too little variance. It gets about as much more as adding a hit
        and a miss would give it, which is the adjustment of Agresti and Caffo.
        """
        size = int(design.clusters.max()) + 1
        if not rows.any():
            return cls(np.nan, np.full(size, np.nan), np.nan)
        weights, clusters = design.weights[rows], design.effective_clusters(rows)
        value = float(np.average(values, weights=weights))
        parts = np.bincount(design.clusters[rows], weights * (values - value) / weights.sum(), size)
        freedom = clusters - 1 if clusters > 1 + 1e-9 else np.nan
        spare = ((1 - 2 * value) / (clusters + 2)) ** 2 if is_share else 0.0
        return cls(value, parts * np.sqrt(clusters / freedom), freedom, spare)

    @cached_property
    def variance(self) -> float:
        return float(self.parts @ self.parts) + self.spare

    def __sub__(self, other: "Mean") -> "Mean":
        """The degrees of freedom are Satterthwaite's."""
        total = self.variance + other.variance
        inverse = (
            sum((own.variance / total) ** 2 / own.freedom for own in (self, other)) if total else 0
        )
        freedom = 1 / inverse if inverse else self.freedom + other.freedom
        return Mean(
            self.value - other.value, self.parts - other.parts, freedom, self.spare + other.spare
        )

    def __mul__(self, other: "Mean") -> "Mean":
        """By the delta method, for an `other` that is much the surer of the two."""
        parts = self.parts * other.value + other.parts * self.value
        return Mean(self.value * other.value, parts, self.freedom, self.spare * other.value**2)

    def scaled(self, factor: float, shift: float = 0) -> "Mean":
        value, spare = factor * self.value + shift, factor**2 * self.spare
        return replace(self, value=value, parts=factor * self.parts, spare=spare)

    def interval(self, confidence_level: float) -> Interval:
        quantile = scipy.special.stdtrit(self.freedom, (1 + confidence_level) / 2)
        margin = float(quantile * np.sqrt(self.variance))
        return self.value - margin, self.value + margin

    def metric(
        self,
        optimism: float | None,
        confidence_level: float,
        limits: Interval = (-np.inf, np.inf),
    ) -> Metric:
        """With no `optimism` there is only the apparent figure. It is 0 for a stated rule."""
        if optimism is None or np.isnan(self.value):
            return Metric(self.value)
        validated = float(np.clip(self.value - optimism, *limits))
        if np.isnan(self.variance):
            return Metric(self.value, validated)
        interval = self.interval(confidence_level)
        low, high = validated_interval(self.value, interval, validated, confidence_level)
        return Metric(self.value, validated, (max(low, limits[0]), min(high, limits[1])))


def equality_p_value(means: Sequence[Mean]) -> float:
    """Of "these means are all equal", by Wald's statistic and an F distribution."""
    differences = [own - means[0] for own in means[1:]]
    values = np.array([own.value for own in differences])
    if not values.any() or np.isnan([own.variance for own in differences]).any():
        return 1.0
    parts = np.array([own.parts for own in differences])
    covariance = parts @ parts.T + np.diag([own.spare for own in differences])
    covariance += 1e-24 * (values @ values) * np.eye(len(values))  # groups may have no noise
    statistic = values @ np.linalg.lstsq(covariance, values, rcond=1e-30)[0] / len(values)
    p = scipy.special.fdtrc(len(values), min(own.freedom for own in differences), statistic)
    return max(float(p), float(np.finfo(float).tiny))
