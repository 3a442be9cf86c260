"""How far apart a rule's risk groups are: hazard ratios, the concordance, and their validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.design import Design
from bayescut.engine.records import Metric, is_significant
from bayescut.engine.scored.optimism import critical_value, validated_interval
from bayescut.engine.scored.split import BETWEEN, HIGH, LOW
from bayescut.io.records import Covariate
from bayescut.outcomes.survival.concordance import concordance
from bayescut.outcomes.survival.cox import CoxFit, PartialLikelihood
from bayescut.outcomes.survival.curves import SurvivalCurve
from bayescut.outcomes.survival.kaplan_meier import RiskSets
from bayescut.outcomes.survival.study import SurvivalStudy

UNKNOWN = Metric(np.nan)
_PRIOR_DEATHS = 0.2  # added to both amounts of a group, which keeps the log of its rate finite


def log_rate_ratio(high: Floats, low: Floats) -> Floats:
    """log((O_high / E_high) / (O_low / E_low)), from two groups' `Grouping.amounts`.

    O is a group's deaths, and E the deaths expected of it at the baseline hazard. On the sample
    this is close to Cox's log hazard ratio, and in a resample it moves as that does, with no refit.
    """
    rates = [
        (deaths + _PRIOR_DEATHS) / (expected + _PRIOR_DEATHS) for deaths, expected in (high, low)
    ]
    ratio: Floats = np.log(rates[0] / rates[1])
    return ratio


@dataclass(frozen=True)
class Proportionality:
    """The test of proportional hazards: that the hazard ratios are the same at all times.

    Attributes
    ----------
    p_value, is_rejected
        The p-value, which is NaN if no test could be made, and whether it is significant.
    time
        The time by which half of the events had happened. This and the attributes below are None
        unless proportional hazards are rejected.
    early, late
        The apparent hazard ratio of the high-risk group up to `time`, and after it.
    intermediate
        The same two ratios of any intermediate group.
    """

    p_value: float
    is_rejected: bool = False
    time: float | None = None
    early: float | None = None
    late: float | None = None
    intermediate: tuple[float, float] | None = None

    def methods(self) -> Iterator[Statement]:
        if not np.isnan(self.p_value):
            text = "Proportional hazards were checked by the score test on Schoenfeld's residuals."
            yield Statement(text, ("proportional",))


@dataclass(frozen=True, eq=False)
class HazardRatio:
    """A Cox `fit` whose first term is one group against the low-risk one, with its rows' design."""

    fit: CoxFit | None
    design: Design

    @property
    def log_ratio(self) -> float:
        return float(self.fit.beta[0]) if self.fit else np.nan

    @property
    def is_penalised(self) -> bool:
        return bool(self.fit and self.fit.model.penalty)

    def metric(self, optimism: float | None, confidence_level: float, stated: bool) -> Metric:
        """Of a searched rule with no `optimism` there is only the apparent ratio."""
        if self.fit is None:
            return UNKNOWN
        estimate = validated = self.log_ratio
        if optimism is None and not stated:
            return Metric(float(np.exp(estimate)))
        interval = self.fit.interval(self.design, confidence_level)
        if optimism is not None:
            validated = estimate - optimism
            interval = validated_interval(estimate, interval, validated, confidence_level)
        apparent, expected, low, high = np.exp(
            np.clip([estimate, validated, *interval], -700, 700)
        ).tolist()
        return Metric(apparent, expected, (low, high))


@dataclass(frozen=True, eq=False)
class Grouping:
    """A study's rows, each with a rule's call: `LOW`, `HIGH` or `BETWEEN`."""

    study: SurvivalStudy
    calls: Ints

    @cached_property
    def present(self) -> list[int]:
        """The calls that some row gets."""
        calls: list[int] = np.flatnonzero(np.bincount(self.calls)).tolist()
        return calls

    def _ratio(
        self, group: int, sets: RiskSets, rows: Bools | slice = slice(None), *terms: Floats
    ) -> HazardRatio:
        design, calls = self.study.design, self.calls[rows]
        arrays = (
            (name, getattr(design, name)) for name in ("rows", "codes", "weights", "clusters")
        )
        design = Design(**{name: own[rows] for name, own in arrays})
        if not ((calls == LOW).any() and (calls == group).any()):
            return HazardRatio(None, design)
        others = [call for call in self.present if call not in (LOW, group)]
        covariates = np.array([*(calls == call for call in (group, *others)), *terms], float)
        return HazardRatio(PartialLikelihood(sets, covariates, design.weights).fit(), design)

    @cached_property
    def high(self) -> HazardRatio:
        return self._ratio(HIGH, self.study.sets)

    @cached_property
    def between(self) -> HazardRatio:
        return self._ratio(BETWEEN, self.study.sets)

    @cached_property
    def complete(self) -> Bools:
        """The rows that have every covariate."""
        missing = [np.isnan(own.values) for own in self.study.marker.covariates]
        complete: Bools = ~np.any(missing, axis=0)[self.study.design.rows]
        return complete

    @cached_property
    def adjusted(self) -> HazardRatio:
        study, rows = self.study, self.complete
        terms = _terms(study.marker.covariates, study.design.rows[rows]) if rows.any() else ()
        return self._ratio(HIGH, study.sets_of(rows), rows, *terms)

    def amounts(self, method: str) -> Sequence[Floats]:
        """Each row's weighted death, and the deaths expected of it at the baseline hazard."""
        study, fit = self.study, self.high.fit
        died, weights = study.sets.died, study.design.weights
        expected = (fit.exposure() if fit else died - study.scores).clip(0) * weights
        return died * weights, expected * (weights @ died) / expected.sum()

    def concordance(self, ratio: Metric, confidence_level: float, stated: bool) -> Metric:
        """Harrell's C, validated in step with the hazard `ratio`.

        Under proportional hazards, a pair from two groups is concordant with the chance
        r / (1 + r). So C less a half is in proportion to (r - 1) / (r + 1).
        """
        study = self.study
        estimate, error = concordance(study.sets, np.array([0, 2, 1])[self.calls], study.design)
        if ratio.validated is None or np.isnan(estimate):
            return Metric(estimate)
        margin = critical_value(study.design, confidence_level) * error
        validated, interval = estimate, (estimate - margin, estimate + margin)
        if not stated:
            before, after = np.tanh(np.log([ratio.apparent, ratio.validated]) / 2)
            shares = np.bincount(self.calls, study.design.weights) / study.design.weights.sum()
            # Half the proportion of pairs that span two groups is the slope at a ratio of 1.
            at_one = (1 - shares @ shares) / 2
            slope = np.clip((estimate - 0.5) / before, at_one / 2, 0.5) if before else at_one
            validated = float(np.clip(estimate - slope * (before - after), 0, 1))
            interval = validated_interval(estimate, interval, validated, confidence_level)
        if not error > 0:  # as with a single pair, whose interval would have no width
            return Metric(estimate, validated)
        return Metric(estimate, validated, (max(interval[0], 0.0), min(interval[1], 1.0)))

    def proportionality(self, confidence_level: float) -> Proportionality:
        study, fit = self.study, self.high.fit
        p = fit.trend_test(study.design) if fit else np.nan
        if not is_significant(p, confidence_level):
            return Proportionality(p)
        sets = study.sets
        deaths = np.cumsum(sets.deaths(study.design.weights))
        middle = min(int(np.searchsorted(deaths, deaths[-1] / 2)), len(deaths) - 2) + 1
        periods = sets.during(0, middle), sets.during(middle, len(deaths))

        def ratios(group: int) -> tuple[float, float]:
            early, late = (float(np.exp(self._ratio(group, own).log_ratio)) for own in periods)
            return early, late

        between = ratios(BETWEEN) if BETWEEN in self.present else None
        return Proportionality(p, True, float(sets.times[middle - 1]), *ratios(HIGH), between)

    def curve(self, rows: slice, confidence_level: float) -> SurvivalCurve:
        """The Kaplan-Meier curve of one region's rows."""
        design = self.study.design
        clusters = None if design.is_simple else design.clusters[rows]
        z = critical_value(design, confidence_level)
        return SurvivalCurve(self.study.sets_of(rows), design.weights[rows], clusters, z)


def _terms(covariates: Sequence[Covariate], rows: Ints) -> Iterator[Floats]:
    """A standardised term for each number, and an indicator for each category but the commonest."""
    for covariate in covariates:
        values = covariate.values[rows]
        if covariate.is_categorical:
            codes, counts = np.unique(values, return_counts=True)
            yield from (1.0 * (values == code) for code in np.delete(codes, counts.argmax()))
        elif np.ptp(values) > 0:
            values = (values - values.min()) / np.ptp(values)
            yield (values - values.mean()) / values.std()
