"""One risk group's Kaplan-Meier curve, median and restricted mean, with their intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.types import Floats, Interval, Ints
from bayescut.engine.tally import thinned
from bayescut.outcomes.survival.kaplan_meier import LifeTable, RiskSets, median_time

_FEW_AT_RISK = 10
_ROBUST_TIMES = 48  # the robust variance is found at so many times, and interpolated between


@dataclass(frozen=True)
class RiskGroup:
    """One region of the marker, and the survival of the patients in it.

    These figures are apparent: where the cut was chosen from these patients, they make the groups
    look further apart than they are.

    Attributes
    ----------
    label, condition
        The group's name, such as "high risk", and its region, such as "nodes >= 4".
    rows, events
        The number of patients, and how many of them had the event.
    median, median_interval
        The median time to the event, with its confidence interval. Each is NaN where the
        Kaplan-Meier curve, or that side of its confidence band, does not fall to a half.
    restricted_mean, restricted_mean_interval
        The mean time free of the event up to `mean_until`, with its confidence interval.
    """

    label: str
    condition: str
    rows: int
    events: int
    median: float
    median_interval: Interval
    restricted_mean: float
    restricted_mean_interval: Interval


@dataclass(frozen=True, eq=False)
class SurvivalCurve:
    """The Kaplan-Meier estimate of some rows, with intervals of `critical_value` standard errors.

    `clusters` is None for independent rows of equal weight, whose variance is Greenwood's.
    """

    sets: RiskSets
    weights: Floats
    clusters: Ints | None
    critical_value: float

    @cached_property
    def table(self) -> LifeTable:
        return self.sets.table(self.weights)

    @cached_property
    def _per_survivor(self) -> Floats:
        """One over the weight that survives each death time, or zero where none does."""
        survivors = self.table.at_risk - self.table.deaths
        inverse: Floats = 1 / np.where(survivors > 1e-9 * self.table.deaths, survivors, np.inf)
        return inverse

    def _variance(self, factors: Floats) -> float:
        """The variance of sum_t a(t) log(1 - d(t) / Y(t)), for the (times,) `factors` a.

        Greenwood's is sum_t a^2 d / (Y (Y - d)). With weights or clusters it is the infinitesimal
        jackknife's, in which row i has the influence w_i sum_t a (dN_i - Y_i d / Y) / (Y - d).
        """
        sets, slopes = self.sets, factors * self._per_survivor
        if self.clusters is None:
            return float(slopes @ (factors * self.table.hazard))
        at_death = sets.died * np.append(0, slopes)[sets.last]
        by_row = self.weights * (at_death - sets.while_at_risk(slopes * self.table.hazard))
        influences = np.bincount(self.clusters, by_row)
        return float(influences @ influences)

    @cached_property
    def band(self) -> Floats:
        """The pointwise limits at each death time, from the scale log(-log S): (2, times).

        They are S ^ exp(+-z se / -log S), where se is the standard error of log S.
        """
        survival, variance = self.table.survival, np.cumsum(self.table.hazard * self._per_survivor)
        if self.clusters is not None and variance.any():
            steps = np.arange(len(variance))
            known = thinned(len(steps), _ROBUST_TIMES)
            robust = np.array([self._variance(1.0 * (steps <= at)) for at in known])
            variance *= np.interp(steps, known, robust / variance[known].clip(1e-300))
        inside = np.where(survival > 1e-9, survival, np.nan)
        spread = (self.critical_value * np.sqrt(variance) / -np.log(inside)).clip(max=50)
        limits: Floats = inside ** np.exp([spread, -spread])
        return limits

    def median(self) -> tuple[float, Interval]:
        """The time at which the curve falls to a half, and those at which its band does."""
        curves = self.table.survival, *self.band
        median, low, high = (median_time(self.sets.times, curve) for curve in curves)
        return median, (float(np.fmin(low, median)), high)

    def restricted_mean(self, until: float) -> tuple[float, Interval]:
        """The area under the curve from zero to a time, with its Wald interval.

        Its `_variance` has for a(t) the area that remains from t to that time.
        """
        times = self.sets.times.clip(max=until)
        areas = self.table.survival * np.diff(times, append=until)
        mean = float(np.min(times, initial=until) + areas.sum())
        margin = self.critical_value * self._variance(np.cumsum(areas[::-1])[::-1]) ** 0.5
        # With no death yet the variance is zero, which would give an interval of no width.
        return mean, (max(mean - margin, 0), min(mean + margin, until)) if margin else (np.nan,) * 2

    def group(self, label: str, condition: str, until: float) -> RiskGroup:
        counts = len(self.weights), int(self.sets.died.sum())
        return RiskGroup(label, condition, *counts, *self.median(), *self.restricted_mean(until))

    @property
    def has_few_at_risk_early(self) -> bool:
        """Whether a death came before most rows had entered, with very few of them at risk."""
        if self.sets.first is None or not len(self.sets.times):
            return False
        rows = self.sets.at_risk(np.ones(len(self.weights)))
        return bool((rows[: rows.argmax()] < min(_FEW_AT_RISK, rows.max() / 2)).any())
