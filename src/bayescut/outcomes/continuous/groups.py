"""The difference between the groups that a rule makes of a measured outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Floats, Interval, Ints
from bayescut.engine.moments import mid_ranks
from bayescut.engine.records import Performance, Significance
from bayescut.engine.scored.means import Mean, equality_p_value
from bayescut.engine.scored.optimism import Contrast, Optimism
from bayescut.engine.scored.split import BETWEEN, HIGH, LOW
from bayescut.engine.scored.study import group_performance, validation_methods
from bayescut.outcomes.continuous.study import MeasuredStudy


@dataclass(frozen=True)
class MeanGroup:
    """One region of the marker, and the outcome of the subjects in it.

    These figures are apparent: where the cut was chosen from these subjects, they make the groups
    look further apart than they are.

    Attributes
    ----------
    label, condition
        The group's name, and its region, such as "dose >= 4".
    rows
        The number of subjects.
    mean, mean_interval
        The mean outcome, with its confidence interval.
    standard_deviation, median
        Of the outcome. Like the mean, they allow for any sampling weights.
    """

    label: str
    condition: str
    rows: int
    mean: float
    mean_interval: Interval
    standard_deviation: float
    median: float


def _difference(amount: int, high: Floats, low: Floats) -> Floats:
    """Of two groups' means of one of their `MeanGrouping.amounts`."""
    difference: Floats = high[amount] / high[0] - low[amount] / low[0]
    return difference


@dataclass(frozen=True, eq=False)
class MeanGrouping:
    """The `Groups` of a measured outcome."""

    study: MeasuredStudy
    calls: Ints

    def mean(self, call: int, values: Floats | None = None) -> Mean:
        """Of the outcome, or of other values of the rows, in one group."""
        values, rows = self.study.ordered.values if values is None else values, self.calls == call
        return Mean.of(values[rows], rows, self.study.design)

    @cached_property
    def difference(self) -> Mean:
        return self.mean(HIGH) - self.mean(LOW)

    @cached_property
    def concordance(self) -> Mean:
        """P(high > low) + P(high = low) / 2, for the outcomes of a row from each group.

        This is the area under an ROC curve, and its variance is that of DeLong et al. (1988): the
        sum of the variances of the two groups' mean placement values. A row's placement value is
        the fraction of the other group below it.
        """
        values, design = self.study.ordered.values, self.study.design
        high, low = self.calls == HIGH, self.calls == LOW
        if not (high.any() and low.any()):
            return self.difference
        over, under = (
            Mean.of(mid_ranks(values[own], values[other], design.weights[other]), own, design, True)
            for own, other in ((high, low), (low, high))
        )
        return replace(over - under, value=over.value)

    def amounts(self, method: str) -> Sequence[Floats]:
        """The weights, and the weighted outcome and ranks. Centring keeps the sums' digits."""
        weights, values = self.study.design.weights, self.study.ordered.values
        return weights, weights * (values - np.median(values)), weights * self.study.ranks

    @property
    def contrasts(self) -> Sequence[tuple[Contrast, float]]:
        """For two groups, the concordance is a half plus the difference in their mean ranks."""
        effects = self.difference.value, self.concordance.value - 0.5
        return [(partial(_difference, at), own) for at, own in enumerate(effects, start=1)]

    def performance(
        self, optimisms: Sequence[Optimism], stated: bool, confidence_level: float
    ) -> Performance:
        def optimism(contrast: int, call: int = HIGH) -> float | None:
            return optimisms[contrast](call) if optimisms else 0.0 if stated else None

        level, methods = confidence_level, []
        metrics = {"difference": self.difference.metric(optimism(0), level)}
        if (self.calls == BETWEEN).any():
            between = self.mean(BETWEEN) - self.mean(LOW)
            metrics["intermediate_difference"] = between.metric(optimism(0, BETWEEN), level)
        metrics["concordance"] = self.concordance.metric(optimism(1), level, (0, 1))
        if np.isnan(self.difference.value):
            return Performance(metrics, {"apparent": "Estimate"}, "", ())
        variance = "Welch's variance" if self.study.design.is_simple else "a robust variance"
        methods.append(
            Statement(
                f"The groups were compared by the difference in their means, with {variance}, and "
                "by the concordance, which is the probability that an observation of the high "
                "group exceeds one of the low group.",
            )
        )
        if optimisms:
            others = "The concordance was corrected in the same way, by the mean ranks."
            methods += validation_methods("difference", "difference", optimisms[0], others, level)
        return group_performance(metrics, methods, bool(optimisms), stated)

    def significance(self, confidence_level: float) -> Significance:
        study, present = self.study, np.unique(self.calls).tolist()
        means = [self.mean(call, study.ranks if study.by_ranks else None) for call in present]
        is_welch = study.design.is_simple and len(present) == 2
        name = "Welch's test" if is_welch else "a robust Wald test"
        name += " of the ranks" if study.by_ranks else ""
        text = Statement(f"The groups were compared by {name}.")
        return Significance.of(equality_p_value(means), confidence_level, "the rule", name, text)

    def group(self, label: str, condition: str, rows: slice, level: float) -> MeanGroup:
        design, members = self.study.design, np.zeros(len(self.calls), bool)
        members[rows] = True
        values, weights = self.study.ordered.values[rows], design.weights[rows]
        mean = Mean.of(values, members, design)
        spread = np.sqrt(np.cov(values, aweights=weights)) if len(values) > 1 else np.nan
        order = np.argsort(values)
        reached = np.cumsum(weights[order]) / weights.sum()
        middle = values[order[reached.searchsorted([0.5 - 1e-10, 0.5 + 1e-10])]].mean()
        figures = mean.value, mean.interval(level), float(spread), float(middle)
        return MeanGroup(label, condition, len(values), *figures)
