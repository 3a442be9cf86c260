"""A panel's validated figures, with intervals that allow for the folds' shared training rows.

Held-out values are not independent (Bates, Hastie and Tibshirani 2024): a row moves the score that
judges another, and the other that which judges it. For a linear score this adds to the variance in
proportion to the share of the score that is noise, and so doubles it where the markers tell
nothing. That share is also the relative overfitting, 1 - validated / apparent, on the scale of a
standardised difference. It is taken at an upper limit, since lucky noise validates well.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy

from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.panel.folds import GAIN, PANEL, RIVAL, FoldedRows, rates
from bayescut.core.summary import Statement, plain
from bayescut.core.types import Floats, Interval
from bayescut.engine.records import Metric, Performance, Significance
from bayescut.engine.search import ROUNDING
from bayescut.outcomes.binary.auc import unseen_share
from bayescut.outcomes.binary.floors import budget_rows, named_metrics
from bayescut.outcomes.binary.intervals import score_limit, two_sided_z
from bayescut.outcomes.binary.measures import Metrics, measure_of
from bayescut.outcomes.binary.paired import degrees_of_freedom
from bayescut.outcomes.binary.table import METRICS, TwoByTwo
from bayescut.rules.formula import Formula

# What pure noise adds to a variance of one. It is more than a linear score's 1, since choosing
# among markers adds more. The benchmark `panel_accuracy` has the simulations that set it.
MOST_ADDED = 1.5
_ERRORS_OF_LUCK = 3
# In standard errors: a lead of under the first is luck, and of over the second real.
_CLEAR_LEAD = 2, 4


@dataclass(frozen=True)
class Gain:
    """How much higher the panel's AUC is than that of its rival.

    Attributes
    ----------
    formula, is_base
        The rival's score: of the base markers, or else of the best single one, with its sign.
    apparent, validated, interval
        Of the difference, as in a `Metric`. The interval is around the validated figure.
    auc
        The rival's own.
    chosen
        The share of folds in which the rival was these same markers.
    """

    formula: Formula
    is_base: bool
    apparent: float
    validated: float
    interval: Interval
    auc: Metric
    chosen: float

    @property
    def over(self) -> tuple[str, ...]:
        """The rival's markers."""
        return self.formula.markers

    def to_dict(self) -> dict[str, Any]:
        return dict(plain({"over": self.over, **vars(self), "formula": str(self.formula)}))


@dataclass(frozen=True, eq=False)
class Judged:
    """What the folds say of the cutpoint `own` of a score, beside the `apparent` AUCs of both.

    `lead` is how many standard errors the best single marker is ahead of the next, and is infinite
    for base markers, which were not chosen.
    """

    own: Cutpoint
    held: FoldedRows
    apparent: tuple[float, float]
    lead: float

    @cached_property
    def _noise(self) -> list[float]:
        """For the panel and its rival, how much of the score may be noise."""
        shares = []
        for which in (PANEL, RIVAL):
            value, error = self.held.area(which)
            ends = np.clip([value - _ERRORS_OF_LUCK * error, self.apparent[which]], 0.5, 1 - 1e-9)
            least, most = scipy.special.ndtri(ends).tolist()
            shares.append(max(1 - least / most, 0) if min(least, most) > 0 else 1)
        return shares

    @property
    def _luck(self) -> float:
        """How far the rival may owe its place to luck. Folds hide that where all choose it."""
        return float(np.interp(self.lead, _CLEAR_LEAD, [1, 0]))

    def inflation(self, which: int) -> float:
        """The variance of a held-out figure, over that for a score that was fixed."""
        panel, rival = self._noise[PANEL], max(self._noise[RIVAL], self._luck)
        return 1 + MOST_ADDED * (panel, rival, max(panel, rival))[which]

    @cached_property
    def _freedom(self) -> float:
        return degrees_of_freedom(self.own.sample)

    def _area(self, which: int) -> tuple[float, float]:
        by_deal = 0 if which == PANEL else self._luck * self._noise[RIVAL]
        value, error = self.held.area(which, by_deal)
        return value, error * self.inflation(which) ** 0.5

    def _quantile(self, level: float) -> float:
        return -float(scipy.special.stdtrit(self._freedom, (1 - level) / 2))

    def auc(self, which: int, level: float) -> Metric:
        """With limits on the logit scale. Folds can fall below chance, which is no evidence."""
        (value, error), sides = self._area(which), np.array([-1, 1])
        limits = value + sides * unseen_share(self.own.sample, level)
        if error > ROUNDING and 0 < value < 1:
            reach = self._quantile(level) * error / (value * (1 - value))
            limits = scipy.special.expit(scipy.special.logit(value) + sides * reach)
        low, high = limits.clip([0, 0.5], 1).tolist()
        return Metric(self.apparent[which], value, (low, high))

    def gain(self, rival: Formula, is_base: bool, chosen: float) -> Gain:
        level, (value, error) = self.own.settings.confidence_level, self._area(GAIN)
        reach = (
            self._quantile(level) * error
            if error > ROUNDING
            else unseen_share(self.own.sample, level)
        )
        interval = max(value - reach, -1), min(value + reach, 1)
        apparent = self.apparent[PANEL] - self.apparent[RIVAL]
        return Gain(rival, is_base, apparent, value, interval, self.auc(RIVAL, level), chosen)

    def significance(self) -> Significance:
        """The level at which the AUC's interval reaches down to a half."""
        value, error = self._area(PANEL)
        if value <= 0.5:
            p = 1.0
        elif error > ROUNDING and value < 1:
            t = scipy.special.logit(value) * value * (1 - value) / error
            p = 2 * float(scipy.special.stdtr(self._freedom, -t))
        else:
            p = 2 * (1.5 - value) ** min(self.own.sample.sizes)
        said = Statement("The p-value is the level at which the AUC's interval reaches 0.5.")
        level = self.own.settings.confidence_level
        return Significance.of(min(p, 1), level, "the panel", "by its validated AUC", said)

    @cached_property
    def _rates(self) -> tuple[Floats, Floats]:
        """The specificity and sensitivity of the held-out calls, and those of the printed rule.

        The folds' cuts may lie elsewhere on the ROC curve than the printed one. So that rule keeps
        its own two rates, each less the folds' optimism, moved until their sum is the held-out one.
        """
        held, table = self.held, self.own.table
        seen = rates((held.called == held.design.codes).mean(axis=0), held.design)
        own = (np.array([table.specificity, table.sensitivity]) - held.trained + seen).clip(0, 1)
        total, room = seen.sum(), np.sqrt(own * (1 - own))
        if not self.own.cuts:
            return seen, np.array([table.specificity, table.sensitivity], float)
        first = own[0] + (total - own.sum()) * (room[0] / room.sum() if room.any() else 0.5)
        first = np.clip(first, max(total - 1, 0), min(total, 1))
        return seen, np.array([first, total - first]).clip(0, 1)

    def table(self, level: float) -> TwoByTwo:
        """The validated table. Each proportion has as many effective rows as its variance says."""
        design, called = self.held.design, self.held.called
        ill, (specificity, sensitivity) = design.codes == 1, self._rates[1]
        table = replace(self.own.table, sensitivity=sensitivity, specificity=specificity)
        among = {"sensitivity": ill, "specificity": ~ill, "ppv": called[0], "npv": ~called[0]}
        among["accuracy"] = np.ones_like(ill)
        rows = {name: table.rows_behind(name) or 0 for name in among}
        if not design.is_simple:
            rows = {k: design.effective_rows(called[0] == ill, v, level) for k, v in among.items()}
        rows |= dict.fromkeys(["alerts", "prevalence"], min(sum(self.own.sample.sizes), table.rows))
        inflation = self.inflation(PANEL)
        return replace(table, effective_rows={k: float(n) / inflation for k, n in rows.items()})

    def metric(self, held: TwoByTwo, z: float, name: str) -> Metric:
        own = self.own
        measure = measure_of(name, budget_rows(own.goal.criterion) or own.study.observations)
        apparent, value = float(measure.of(own.table)), float(measure.of(held))
        low, high = (float(measure.limit(held, side * z, score_limit)) for side in (-1, 1))
        is_known = not np.isnan(value)
        return Metric(apparent, value, (min(low, value), max(high, value)) if is_known else None)

    def cost(self, level: float) -> Metric:
        """The mean cost of the held-out errors, with each class at the goal's prevalence."""
        design, goal, study = self.held.design, self.own.goal, self.own.study
        codes, costs = design.codes, study.marker.weighting.costs
        losses = (self.held.called != codes).mean(axis=0) * np.take(
            [goal.cost_fp, goal.cost_fn], codes
        )
        if costs is not None:
            losses *= costs[design.rows] / study.mean_costs[codes]
        weights = design.weights / np.bincount(codes, design.weights)[codes]
        means, prevalence = np.bincount(codes, weights * losses), self.own.table.prevalence
        shares = np.array([1 - prevalence, prevalence])
        centres = means[codes] if goal.prevalence else shares @ means
        moved = np.subtract(*self._rates) * [goal.cost_fp, goal.cost_fn]
        value = max(float(shares @ (means + moved)), 0)
        variance = design.variance(shares[codes] * weights * (losses - centres), codes >= 0)
        spread = np.sqrt(variance * self.inflation(PANEL)) * self._quantile(level)
        most = unseen_share(self.own.sample, level) * float(shares @ [goal.cost_fp, goal.cost_fn])
        interval = (
            (value * np.exp(np.array([-1, 1]) * spread / value)).tolist() if value else (0, most)
        )
        return Metric(self.own.metrics["cost"].apparent, value, (interval[0], interval[1]))

    def performance(self, level: float) -> Performance:
        find = partial(self.metric, self.table(level), two_sided_z(level))
        listed = {name: find(name) for name in (*METRICS, *named_metrics(self.own.goal.criterion))}
        listed |= {"cost": self.cost(level)} if self.own.goal.has_costs else {}
        listed["auc"] = self.auc(PANEL, level)
        remark = (
            f"Validated figures are what to expect on new rows, from {self._folds} in which every "
            "step was repeated. The intervals are around them."
        )
        columns = {"apparent": "Apparent", "validated": "Validated"}
        return Performance(Metrics(listed, find), columns, remark, tuple(self._methods(level)))

    @property
    def _folds(self) -> str:
        held = self.held
        repeats = f"{held.n_repeats} rounds of " if held.n_repeats > 1 else ""
        return f"{repeats}{held.n_folds}-fold cross-validation"

    def _methods(self, level: float) -> Iterator[Statement]:
        design = self.held.design
        apart = " and from different clusters" if design.is_clustered else ""
        whole = ", with clusters kept whole" if design.is_clustered else ""
        yield Statement(
            f"Performance was validated by {self._folds}{whole}, in which the choice of markers, "
            "the penalty, the coefficients and the cut-off were found without the held-out rows.",
            ("selection",),
        )
        if design.refit:
            yield Statement("The censoring weights were estimated once, from all rows.")
        yield Statement(
            "The area under the ROC curve (AUC) was taken over the pairs of observations within "
            f"each fold{apart}, with DeLong's variance and limits on the logit scale.",
            ("delong",),
        )
        yield Statement(
            "Validated sensitivity and specificity are the rule's own less the folds' optimism, "
            "and add up to the held-out ones. They and other measures have score intervals.",
            ("wilson",),
        )
        yield Statement(
            f"As folds share their training rows, the variances behind the {100 * level:g}% "
            f"confidence intervals were multiplied by {self.inflation(PANEL):.2f}, a factor that "
            "grows with the overfitting and was calibrated by simulation.",
            ("bates",),
        )
        whose = "a stated" if self.own.goal.prevalence else "the sample's"
        yield Statement(
            f"Measures that depend on prevalence, such as predictive values, assume {whose} "
            f"prevalence of {100 * self.own.table.prevalence:.3g}%."
        )
