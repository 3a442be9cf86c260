"""What a rule for treating gains, and the treatment's effect on each side of its cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Floats, Interval, Ints
from bayescut.engine.records import Metric, Performance, Significance
from bayescut.engine.scored.means import Mean, equality_p_value
from bayescut.engine.scored.optimism import Contrast, Optimism
from bayescut.engine.scored.split import HIGH
from bayescut.engine.scored.study import group_performance, validation_methods
from bayescut.outcomes.benefit.study import TrialStudy
from bayescut.outcomes.binary.intervals import two_sided_z, wilson

_NOTHING = Metric(0.0, 0.0, (0.0, 0.0))


@dataclass(frozen=True)
class TrialGroup:
    """One region of the marker, and how the patients of each arm did in it.

    Attributes
    ----------
    label, condition
        "treat" or "do not treat", and the region, such as "eosinophils >= 300".
    rows, treated_rows, control_rows
        The number of patients: in all, and in each arm.
    treated_mean, control_mean
        Each arm's apparent proportion with the good result, or its mean of a continuous outcome in
        that outcome's own units and sign.
    """

    label: str
    condition: str
    rows: int
    treated_rows: int
    control_rows: int
    treated_mean: float
    control_mean: float


@dataclass(frozen=True, eq=False)
class Allocation:
    """The `Groups` of a trial: the rule treats the rows that it calls `HIGH`.

    With the share F treated, the effects d1 among those and d0 among the others, and the margin c,
    the rule gains F (d1 - c) over treating no one, and (1 - F) (c - d0) over treating everyone.
    """

    study: TrialStudy
    calls: Ints

    @cached_property
    def effects(self) -> tuple[Mean, Mean]:
        """Among the rows that the rule does not treat, and among those that it does."""
        return self.study.effect(self.calls != HIGH), self.study.effect(self.calls == HIGH)

    @property
    def winsorised_effects(self) -> list[float]:
        """The same, with outliers moved to a fence."""
        sides = self.calls != HIGH, self.calls == HIGH
        return [self.study.effect(rows, winsorised=True).value for rows in sides]

    @cached_property
    def overall(self) -> Mean:
        return self.study.effect(np.ones(len(self.calls), bool))

    @cached_property
    def share(self) -> Mean:
        everyone = np.ones(len(self.calls), bool)
        return Mean.of(1.0 * (self.calls == HIGH), everyone, self.study.design)

    @cached_property
    def gains(self) -> tuple[Mean, Mean]:
        """Over treating everyone, and over treating no one."""
        (untreated, treated), margin = self.effects, self.study.margin
        spared = untreated.scaled(-1, margin) * self.share.scaled(-1, 1)
        return spared, treated.scaled(1, -margin) * self.share

    @property
    def lacks_follow_up(self) -> bool:
        """Whether the last row of an arm on one side was censored before the horizon."""
        trial = self.study.ordered
        if trial.follow_up is None:
            return False
        cells = 2 * self.calls + trial.is_treated
        parts = (trial.follow_up.of_rows(cells == own) for own in np.unique(cells))
        return any(own.unknown[own.time == own.time.max()].any() for own in parts)

    def amounts(self, method: str) -> Sequence[Floats]:
        """The weight in each arm, then the weighted results. Centring keeps the sums' digits.

        They are the results that the method searched. The optimism is shared between both sides of
        the cut, so an outlier's full size would otherwise spoil the side that does not hold it.
        """
        study = self.study
        results = study.contrasting.results if method == "empirical" else study.winsorised
        arms = [study.design.weights * (study.ordered.is_treated == own) for own in (False, True)]
        return *arms, *(own * (results - np.median(results)) for own in arms)

    @property
    def contrasts(self) -> Sequence[tuple[Contrast, float]]:
        """Both gains have the same optimism. The lesser is what a cut adds to the better arm."""
        return [(self._mean_gain, float(np.min([own.value for own in self.gains])))]

    def _mean_gain(self, high: Floats, low: Floats) -> Floats:
        """The mean of the two gains, (F (d1 - c) + (1 - F) (c - d0)) / 2, from the `amounts`."""
        sizes = [own[0] + own[1] for own in (high, low)]
        over, under = (own[3] / own[1] - own[2] / own[0] - self.study.margin for own in (high, low))
        gain: Floats = (sizes[0] * over - sizes[1] * under) / (sizes[0] + sizes[1]) / 2
        return gain

    def performance(
        self, optimisms: Sequence[Optimism], stated: bool, confidence_level: float
    ) -> Performance:
        """A rule that gives all rows one arm has the trial's own figures, with no correction."""
        level, share, is_one_arm = confidence_level, self.share.value, np.ptp(self.calls) == 0
        optimism = optimisms[0](HIGH) if optimisms else 0.0 if stated or is_one_arm else None
        # The gains are F (d1 - c) and (1 - F) (c - d0), so these are the optimisms of d1 and d0.
        of_treated = optimism and optimism / share
        of_untreated = optimism and optimism / (share - 1)
        limits = (-1, 1) if self.study.ordered.is_share else (-np.inf, np.inf)
        (untreated, treated), (over_all, over_none) = self.effects, self.gains
        metrics = {
            "gain_over_all": _NOTHING if share == 1 else over_all.metric(optimism, level),
            "gain_over_none": _NOTHING if share == 0 else over_none.metric(optimism, level),
            "effect_treated": treated.metric(of_treated, level, limits),
            "effect_untreated": untreated.metric(of_untreated, level, limits),
            "effect_overall": self.overall.metric(0, level, limits),
            "share_treated": Metric(share, share, self._share_interval(level)),
        }
        methods = [self._estimation()]
        if is_one_arm and not stated:
            remark = "No cut was chosen, so the figures are those of the trial as a whole."
            return Performance(metrics, {"apparent": "Estimate"}, remark, tuple(methods))
        if optimisms:
            others = "The effect on each side was corrected by the same gain, over its share."
            methods += validation_methods("gain", "gain", optimisms[0], others, level)
        return group_performance(metrics, methods, bool(optimisms), stated)

    def _share_interval(self, confidence_level: float) -> Interval:
        share, design = self.share.value, self.study.design
        if share in (0, 1):
            return share, share
        rows: float = len(self.calls)
        if not design.is_simple:
            everyone = np.ones(len(self.calls), bool)
            rows = design.effective_rows(self.calls == HIGH, everyone, confidence_level)
        z = two_sided_z(confidence_level)
        return float(wilson(share, rows, -z)), float(wilson(share, rows, z))

    def _estimation(self) -> Statement:
        study = self.study
        means = "Kaplan-Meier estimates" if study.ordered.follow_up else "means"
        if study.ordered.follow_up and study.ordered.follow_up.competing.any():
            means = "Aalen-Johansen estimates"
        variance = "a jackknife variance" if study.ordered.follow_up else "Welch's variance"
        variance = variance if study.design.is_simple else "a robust variance"
        return Statement(
            f"The effect on each side is the difference between the arms' {means}, with "
            f"{variance}. The gain over treating everyone, or no one, is the share of observations "
            "whose arm the rule would change, times their effect's distance from the margin."
        )

    def significance(self, confidence_level: float) -> Significance:
        name = "a test of interaction"
        text = Statement("The effects on the two sides were compared by a Wald test.")
        p = equality_p_value(self.effects)
        return Significance.of(p, confidence_level, "the rule", name, text)

    def group(self, label: str, condition: str, rows: slice) -> TrialGroup:
        study, members = self.study, np.zeros(len(self.calls), bool)
        members[rows] = True
        sizes = [int(np.sum(study.ordered.is_treated[rows] == own)) for own in (True, False)]
        sign = study.responses.sign
        treated, control = (sign * study.arm_mean(members, own).value for own in (True, False))
        return TrialGroup(label, condition, sum(sizes), sizes[0], sizes[1], treated, control)
