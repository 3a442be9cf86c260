"""The groups of a measured outcome in words and tables."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar

from bayescut.core.summary import Statement, Table
from bayescut.display.text import wording
from bayescut.display.text.group_wording import SWAYED, GroupWording, Terms, amount, scale_of
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.outcomes.continuous.study import INNER_FENCE, MeasuredStudy

if TYPE_CHECKING:
    from bayescut.analyses.continuous.result import MeanGroups  # noqa: F401


class MeanWording(GroupWording["MeanGroups"]):
    titles: ClassVar = {
        "difference": "Difference in means",
        "intermediate_difference": "Difference, intermediate",
        "concordance": "Concordance",
    }
    captions: ClassVar = {
        "means": "The outcome along {feature}. A threshold shows as a step. Where the outcome "
        "changes steadily, a cut is only a convenience, and {feature} itself tells more.",
        "statistic": "How far apart the two sides of each cut are. Where it is flat, many cuts do "
        "about as well.",
    }
    report_titles = "Continuous outcome report", "Report on a stated cut of a continuous outcome"
    heading, own_plots = "High if", ("means",)

    @classmethod
    def terms(cls, study: MeasuredStudy) -> Terms:
        means = "mean ranks" if study.by_ranks else "means"
        return Terms(
            criterion=f"the standardised difference in {means}",
            aim=f"the standardised difference between the groups' {means}",
            scores=means,
            higher="higher outcome",
            statistic="rank-sum" if study.by_ranks else "two-sample",
            scoring=partial(_scoring, study),
        )

    @cached_property
    def _scale(self) -> float:
        return scale_of(self.result.study.smoothed_values.scores)

    def number(self, name: str, value: float | None) -> str:
        return wording.figure(value) if name == "concordance" else amount(value, self._scale)

    def claim(self) -> str:
        return f"predicts {self.result.marker.outcome}"

    def side(self, direction: str) -> str:
        return f"with {direction} values having more of it"

    def reversal(self) -> str:
        """Outliers may turn the means round while the ranks are as the rule says."""
        result = self.result
        name, none = ("difference", 0.0)
        if result.study.by_ranks or result.stated is None:
            name, none = "concordance", 0.5
        is_reversed = result.metrics[name].apparent < none
        return "The rule's high group has the lower outcome" if is_reversed else ""

    def expectation(self) -> str:
        result, metric = self.result, self.result.metrics["difference"]
        if metric.validated is None or not metric.interval:
            return ""
        limits, name = self.limits("difference"), result.marker.outcome
        if result.may_be_chance:
            return f"But this rule's groups may not differ: their difference could be 0 ({limits})."
        if metric.interval[0] <= 0 and not (result.stated is not None and metric.apparent > 0):
            return (
                f"The groups' concordance is {self.figure_text('concordance')}, but their means do "
                f"not bear that out: the difference is {self.figure_text('difference')}."
            )
        higher = f"{self.number('difference', metric.validated)} higher than the low group's"
        if result.stated is not None:
            return f"The high group's mean {name} is {higher} ({limits})."
        return f"On new rows, expect the high group's mean {name} to be {higher} ({limits})."

    def groups_table(self) -> Table:
        groups, number = self.result.groups, partial(self.number, "difference")
        spans = (None if math.isnan(g.mean_interval[0]) else g.mean_interval for g in groups)
        return self.table_of_groups([
            ["Mean", *(number(own.mean) for own in groups)],
            [f"  {wording.level_text(self.result)}", *(self.span("difference", s) for s in spans)],
            ["Standard deviation", *(number(own.standard_deviation) for own in groups)],
            ["Median", *(number(own.median) for own in groups)],
        ])  # fmt: skip

    def metrics_key(self) -> str:
        return (
            "The difference is the high group's mean less the low group's. The concordance is the "
            "chance that a row of the high group has a higher outcome than one of the low group, "
            "with a half for a tie. Outliers hardly move it."
        )

    @property
    def _has_shape(self) -> bool:
        """Whether to compare a step with a trend: only for one cut, on a marker that matters."""
        result = self.result
        return result.separates and len(result.cuts) == 1 and result.step is not None

    def findings(self) -> Iterator[str]:
        yield from super().findings()
        if not (self._has_shape and (step := self.result.step)):
            return
        odds = f"(chance of a step: {wording.chance_text(step.probability)})"
        feature = self.result.marker.feature
        yield {
            "step": f"A step fits better than a smooth trend {odds}.",
            "trend": f"A smooth trend fits better than a step {odds}. So the cut is a convenience "
            f"and no threshold, and {feature} itself tells more.",
            "unclear": f"These rows cannot tell a step from a smooth trend {odds}.",
        }[step.verdict]

    def doubts(self) -> Iterator[str]:
        result = self.result
        if not result.cuts:
            return
        if math.isnan(difference := result.metrics["difference"].apparent):
            yield "There is no difference: the rule calls no row high, or none low."
        elif (fewest := min(own.rows for own in result.groups)) < wording.FEW_ROWS:
            yield f"A group has only {fewest} of the rows, so its figures are rough."
        far = result.outliers
        if abs(far.difference - difference) > SWAYED * abs(far.difference):
            rows = "row lies" if far.rows == 1 else "rows lie"
            is_led = result.choice.method == "empirical" and not result.study.by_ranks
            led = " They may have led the cut too: the method auto resists them." if is_led else ""
            yield (
                f"In {result.marker.outcome}, {far.rows:,} {rows} far from the others. With such "
                "values moved nearer, the difference in means would be "
                f"{self.number('difference', far.difference)}. Check them, or quote the ranks' "
                f"concordance.{led}"
            )
        yield from self.instability()

    def cautions(self) -> Iterator[str]:
        yield from super().cautions()
        yield from self.spread_caution(self.result.marker.outcome)

    def settings(self) -> list[str]:
        is_searched = self.result.search and self.result.cuts
        return [
            *super().settings(),
            "The groups' own figures are apparent." if is_searched else "",
        ]

    def further_methods(self) -> Iterator[Statement]:
        if self._has_shape:
            yield Statement(
                "A step was compared with a smooth trend by the posterior probabilities of two "
                "families of curves, which were equally likely beforehand.",
                ("averaging",),
            )


def _scoring(study: MeasuredStudy, method: str) -> Iterator[str]:
    if study.by_ranks:
        return
    if study.scorer.observed(study.design.weights) is not None:
        yield "For the test, far outliers were moved to a fence."
    if method == "auto" and (moved := int((study.smoothed.scores != study.ordered.values).sum())):
        yield (
            f"For the search, the outcomes of {moved:,} of the observations were moved to the "
            "fences of their neighbours along the marker. All means are of the recorded values."
        )


def screen_terms(study: MeasuredStudy, descriptions: Mapping[str, str]) -> ScreenTerms:
    name, terms = study.marker.outcome, MeanWording.terms(study)
    is_moved = study.scorer.observed(study.design.weights) is not None
    moved = "far outliers moved to a fence"
    return ScreenTerms(
        finding=("predict", name),
        statistic=terms.statistic,
        heading="high if",
        titles={"difference": "difference in means"},
        number=partial(amount, scale=scale_of(study.winsorised(INNER_FENCE))),
        remark=f"It has {moved}. The difference in means is of the recorded values, so they may "
        f"sway it or turn it round: check the extreme values of {name}."
        if is_moved
        else "",
        observations=f" of the continuous outcome {name}"
        + (f", and tested them with {moved}" if is_moved else ""),
        aim=f"the cut-off that would maximise {terms.aim}",
        side=terms.side,
        descriptions=descriptions,
        scores="outcome",
        robust="where the outcome's spread depended on the feature",
        validation=Statement(
            "The validated difference is that between the means of the held-out calls, and its "
            "interval was widened, as folds share their observations."
        ),
        caption="The mean outcome in slices of each feature, with outliers moved nearer. A title "
        "says when the outcome is high.",
        y_label="Mean outcome",
    )
