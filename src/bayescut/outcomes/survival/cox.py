"""Cox's regression, with Efron's method for ties, weights, clusters and delayed entry.

Covariates are shaped (terms, rows). The formulas are those of Therneau and Grambsch (2000).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from bayescut.core.types import Floats, Interval, Ints
from bayescut.engine.design import Design
from bayescut.engine.scored.optimism import critical_value
from bayescut.outcomes.survival.kaplan_meier import RiskSets, totals

# A coefficient whose information falls to this fraction of its start is heading for infinity.
_VANISHED = 1e-6
_ROUNDING = 1e-11
_FEW_DEATHS = 10  # a robust variance from fewer in a group is too often too small


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    """The model's data. The weights add up to the rows' effective size.

    With `penalty`, each coefficient b has the log-F(1, 1) prior of Greenland and Mansournia (2015),
    whose log density is -log(exp(b / 2) + exp(-b / 2)). Where a group has no deaths, that is like
    giving it half of one, and it keeps the estimate finite.
    """

    sets: RiskSets
    covariates: Floats
    weights: Floats
    penalty: bool = False

    @cached_property
    def efron(self) -> tuple[Ints, Floats, Floats]:
        """For each death: the index of its time, the mean weight of the deaths then, and j / d.

        In Efron's method, the j-th of d tied deaths (from j = 0) meets a risk set that has lost the
        fraction j / d of each of them.
        """
        tied = self.sets.deaths(np.ones(len(self.weights))).astype(np.int64)
        at = np.repeat(np.arange(len(tied)), tied)
        fraction = (np.arange(len(at)) - (np.cumsum(tied) - tied)[at]) / tied[at]
        return at, (self.sets.deaths(self.weights) / tied)[at], fraction

    def at(self, beta: Floats) -> "CoxFit":
        """The log partial likelihood at the (terms,) coefficients `beta`.

        With r_i = exp(beta . x_i), let R be the sum of w_i r_i over a death's risk set and D that
        over the deaths tied with it. Each death adds w_i log r_i - (mean weight) log(R - D j / d).
        """
        predictor = beta @ self.covariates
        predictor -= predictor.max()
        at, weight, fraction = self.efron
        risks = np.exp(predictor.clip(-600))
        amounts = np.vstack([np.ones(len(risks)), self.covariates]) * (risks * self.weights)
        dying = self.sets.deaths(amounts)
        sums = self.sets.at_risk(amounts)
        sums[0] = np.maximum(sums[0], dying[0])  # rows that enter late are subtracted, and round
        sums = sums[:, at] - fraction * dying[:, at]
        value = (self.weights * self.sets.died) @ predictor - weight @ np.log(sums[0])
        if self.penalty:
            value -= np.logaddexp(beta / 2, -beta / 2).sum()
        return CoxFit(self, beta, float(value), risks, weight / sums[0], sums[1:] / sums[0])

    def fit(self) -> "CoxFit | None":
        """The maximum, with the penalty only if the first coefficient is otherwise infinite.

        None if the rows say nothing of that coefficient, as when its group is never at risk.
        """
        if not self.sets.died.any():
            return None
        start = self.at(np.zeros(len(self.covariates)))
        if not start.first_information > _ROUNDING * (self.weights @ self.sets.died):
            return None
        fit = start.maximised()
        is_finite = fit.first_information > _VANISHED * start.first_information
        return fit if is_finite else replace(self, penalty=True).at(start.beta).maximised()


@dataclass(frozen=True, eq=False)
class CoxFit:
    """The log partial likelihood's `value` at `beta`.

    Each row has its relative `risks`. Each death has its step of the baseline `hazard`, and the
    (terms, deaths) `means` of the covariates over its risk set.
    """

    model: PartialLikelihood
    beta: Floats
    value: float
    risks: Floats
    hazard: Floats
    means: Floats

    def maximised(self, free: slice = slice(None)) -> "CoxFit":
        """Newton's method on the `free` coefficients, with steps halved where they overshoot."""
        fit = self
        for _ in range(100):
            step = np.zeros(len(fit.beta))
            step[free] = np.linalg.lstsq(fit.information[free, free], fit.score[free])[0]
            if not step @ fit.score > 1e-13:
                break
            step /= max(np.abs(step).max() / (3 + np.abs(fit.beta).max()), 1)
            for _ in range(30):
                trial = fit.model.at(fit.beta + step)
                if trial.value >= fit.value - 1e-12 * abs(fit.value):
                    break
                step /= 2
            fit = trial
        return fit

    def exposure(self, factors: Floats | float = 1.0) -> Floats:
        """The baseline hazard that each row lived through, each death's step times its factor."""
        sets, (at, _, fraction) = self.model.sets, self.model.efron
        steps, size = self.hazard * factors, len(sets.times)
        spared = totals(steps * fraction, at + 1, size + 1).take(sets.last, axis=-1) * sets.died
        exposure: Floats = sets.while_at_risk(totals(steps, at, size)) - spared
        return exposure

    def weighted_score(self, by_time: Floats) -> Floats:
        """The sum of Schoenfeld's residuals, each times the factor of its time."""
        model, (at, weight, _) = self.model, self.model.efron
        dying = model.weights * model.sets.died * np.append(0, by_time)[model.sets.last]
        score: Floats = model.covariates @ dying - self.means @ (weight * by_time[at])
        return score

    def weighted_information(self, by_time: Floats) -> Floats:
        """The sum of the covariates' variance over each death's risk set, times that factor."""
        x, (at, weight, _) = self.model.covariates, self.model.efron
        expected = self.model.weights * self.risks * self.exposure(by_time[at])
        of_means = (self.means * weight * by_time[at]) @ self.means.T
        information: Floats = (x * expected) @ x.T - of_means
        return information

    @cached_property
    def score(self) -> Floats:
        score = self.weighted_score(np.ones(len(self.model.sets.times)))
        return score - np.tanh(self.beta / 2) / 2 if self.model.penalty else score

    @cached_property
    def information(self) -> Floats:
        information = self.weighted_information(np.ones(len(self.model.sets.times)))
        if self.model.penalty:
            information += np.diag(1 - np.tanh(self.beta / 2) ** 2) / 4
        return information

    @cached_property
    def _first_row(self) -> Floats:
        """The first row of the inverse information, times `first_information`."""
        others = np.linalg.lstsq(self.information[1:, 1:], self.information[1:, 0])[0]
        return np.append(1, -others)

    @property
    def first_information(self) -> float:
        """The inverse variance of the first coefficient, which is zero where it is unknown."""
        return float(self._first_row @ self.information[0])

    def residuals(self) -> Floats:
        """The (terms, rows) weighted score residuals, whose sum over the rows is the score."""
        model, (at, _, _) = self.model, self.model.efron
        sets, x = model.sets, model.covariates
        means = totals(self.means / np.bincount(at)[at], at + 1, len(sets.times) + 1)
        expected = self.risks * (x * self.exposure() - self.exposure(self.means))
        residuals: Floats = model.weights * (sets.died * (x - means[:, sets.last]) - expected)
        return residuals

    def inflation(self, design: Design) -> float:
        """The first coefficient's robust (sandwich) variance over its model-based one.

        The robust variance is I^-1 (sum of U_g U_g') I^-1, for the information I and each cluster's
        total U_g of the score `residuals`.
        """
        if design.is_simple:
            return 1.0
        influences = np.bincount(design.clusters, self._first_row @ self.residuals())
        ratio = float(influences @ influences / self.first_information)
        first, died = self.model.covariates[0], self.model.sets.died
        fewest = min(np.count_nonzero(died & (first == end)) for end in (first.min(), first.max()))
        return ratio if fewest >= _FEW_DEATHS else max(ratio, 1.0)

    def interval(self, design: Design, confidence_level: float) -> Interval:
        """Of the first coefficient: Wald's, or under the penalty the profile likelihood's."""
        deviate = critical_value(design, confidence_level) * np.sqrt(self.inflation(design))
        if self.model.penalty:
            return self._profile_limit(-deviate), self._profile_limit(deviate)
        estimate, margin = self.beta[0], deviate / np.sqrt(self.first_information)
        return float(estimate - margin), float(estimate + margin)

    def _profile_limit(self, deviate: float) -> float:
        """Where the profile falls by deviate^2 / 2. It is concave, so Newton's method converges."""
        beta = self.beta.copy()
        beta[0] += deviate / np.sqrt(self.first_information)
        for _ in range(50):
            fit = self.model.at(beta).maximised(slice(1, None))
            shortfall, beta = fit.value - self.value + deviate**2 / 2, fit.beta.copy()
            if abs(shortfall) < 1e-7:
                break
            beta[0] -= shortfall / fit.score[0]
        return float(beta[0])

    def trend_test(self, design: Design) -> float:
        """The p-value of the score test of proportional hazards (Grambsch and Therneau 1994).

        The coefficients are beta + theta g(t), where g is one less the pooled Kaplan-Meier estimate
        just before t, and theta = 0 is tested, as by R's `cox.zph`. With the `weighted_score` U and
        the `weighted_information` I, the statistic is U(g)' (I(g^2) - I(g) I(1)^-1 I(g))^-1 U(g).
        It is NaN where the rows say nothing of theta.
        """
        table = self.model.sets.table(self.model.weights)
        transformed = 1 - table.survival_at(table.times, just_before=True)
        if self.model.penalty or len(transformed) < 3:
            return np.nan
        transformed -= transformed.mean()
        score, mixed = self.weighted_score(transformed), self.weighted_information(transformed)
        whole = self.weighted_information(transformed**2)
        variance = whole - mixed @ np.linalg.lstsq(self.information, mixed)[0]
        if np.linalg.eigvalsh(variance)[0] <= _VANISHED * np.trace(whole):
            return np.nan
        # The design is taken to inflate the variance of the change as it does that of the ratio.
        statistic = score @ np.linalg.solve(variance, score) / max(self.inflation(design), 1)
        return float(scipy.special.chdtrc(len(score), statistic))
