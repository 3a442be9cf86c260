"""Means of groups of rows, and differences of them, with variances that allow for the design.

Variances are by linearisation, as in survey statistics. Each estimate carries the influence of each
cluster on it, and the clusters are taken as independent. For independent rows of equal weight, the
interval and the test of a difference of two means are Welch's.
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
    """An estimate whose variance is the sum of its squared `influences`, plus `extra_variance`.

    `influences` is shaped (clusters,), and `freedom` is the variance's degrees of freedom.
    """

    value: float
    influences: Floats
    freedom: float
    extra_variance: float = 0.0

    @classmethod
    def of(cls, values: Floats, rows: Bools, design: Design, is_share: bool = False) -> "Mean":
        """The weighted mean m of the `values`, of which there is one for each of some `rows`.

        A cluster's influence is its sum of w (y - m) / (sum of w), times sqrt(n / (n - 1)) for n
        effective clusters. A proportion near 0 or 1 shows too little variance, so it gets an extra
        ((1 - 2 m) / (n + 2))^2. That is about what adding one success and one failure would give,
        which is the adjustment of Agresti and Caffo.
        """
        size = int(design.clusters.max()) + 1
        if not rows.any():
            return cls(np.nan, np.full(size, np.nan), np.nan)
        weights, clusters = design.weights[rows], design.effective_clusters(rows)
        value = float(np.average(values, weights=weights))
        by_row = weights * (values - value) / weights.sum()
        influences = np.bincount(design.clusters[rows], by_row, size)
        freedom = clusters - 1 if clusters > 1 + 1e-9 else np.nan
        extra_variance = ((1 - 2 * value) / (clusters + 2)) ** 2 if is_share else 0.0
        return cls(value, influences * np.sqrt(clusters / freedom), freedom, extra_variance)

    @cached_property
    def variance(self) -> float:
        return float(self.influences @ self.influences) + self.extra_variance

    def __sub__(self, other: "Mean") -> "Mean":
        """The degrees of freedom are Satterthwaite's: (v1 + v2)^2 / (v1^2 / f1 + v2^2 / f2)."""
        total = self.variance + other.variance
        inverse = (
            sum((own.variance / total) ** 2 / own.freedom for own in (self, other)) if total else 0
        )
        freedom = 1 / inverse if inverse else self.freedom + other.freedom
        return Mean(
            self.value - other.value,
            self.influences - other.influences,
            freedom,
            self.extra_variance + other.extra_variance,
        )

    def __mul__(self, other: "Mean") -> "Mean":
        """By the delta method. `other` must be far more precise: its freedom is not counted."""
        influences = self.influences * other.value + other.influences * self.value
        return Mean(
            self.value * other.value, influences, self.freedom, self.extra_variance * other.value**2
        )

    def scaled(self, factor: float, shift: float = 0) -> "Mean":
        value, extra_variance = factor * self.value + shift, factor**2 * self.extra_variance
        return replace(
            self, value=value, influences=factor * self.influences, extra_variance=extra_variance
        )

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
    """The p-value of "these k means are all equal", by Wald's test.

    For the k - 1 differences d from the first mean and their covariance V, d' V^-1 d / (k - 1) is
    referred to an F distribution, with the least of the differences' degrees of freedom.
    """
    differences = [own - means[0] for own in means[1:]]
    values = np.array([own.value for own in differences])
    if not values.any() or np.isnan([own.variance for own in differences]).any():
        return 1.0
    influences = np.array([own.influences for own in differences])
    covariance = influences @ influences.T + np.diag([own.extra_variance for own in differences])
    covariance += 1e-24 * (values @ values) * np.eye(len(values))  # groups may have no noise
    statistic = values @ np.linalg.lstsq(covariance, values, rcond=1e-30)[0] / len(values)
    p = scipy.special.fdtrc(len(values), min(own.freedom for own in differences), statistic)
    return max(float(p), float(np.finfo(float).tiny))
