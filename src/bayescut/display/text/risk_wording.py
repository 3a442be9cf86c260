"""Risk groups in words and tables."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from bayescut.core.summary import Statement, Table, p_text
from bayescut.core.types import Interval
from bayescut.display.text import wording
from bayescut.display.text.group_wording import GroupWording, Terms
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.engine.scored.split import HIGH, LOW
from bayescut.outcomes.survival.study import LABELS, SurvivalStudy

if TYPE_CHECKING:
    from bayescut.analyses.risk_groups.result import RiskGroups
    from bayescut.outcomes.survival.curves import RiskGroup

_FEW_EVENTS = 10
_FEW_IN_A_GROUP = _EVENTS_A_TERM = 5


def ratio(value: float | None) -> str:
    """A hazard ratio in two places, or two digits if it is small.

    >>> ratio(2.2333), ratio(0.0412), ratio(31.26), ratio(5120.0), ratio(None)
    ('2.23', '0.041', '31.3', '5,120', '-')
    """
    if value is None or math.isnan(value):
        return "-"
    if value < 0.1 or value >= 1e6:
        return f"{value:.2g}"
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def duration(time: float) -> str:
    """A time in about three digits, and whole past that.

    >>> duration(1140.0), duration(12.345), duration(math.nan)
    ('1,140', '12.3', 'not reached')
    """
    if math.isnan(time):
        return "not reached"
    return f"{time:,.0f}" if 100 <= time < 1e9 else f"{time:.3g}"


class RiskWording(GroupWording["RiskGroups"]):
    titles: ClassVar = {
        "hazard_ratio": "Hazard ratio",
        "intermediate_hazard_ratio": "Hazard ratio, intermediate",
        "adjusted_hazard_ratio": "Hazard ratio, adjusted",
        "concordance": "Concordance",
    }
    captions: ClassVar = {
        "survival": "Kaplan-Meier curves, with pointwise bands and the rows still at risk.",
        "hazard": "The hazard along {feature}, over that of an average row. A threshold shows as a "
        "step. Where the hazard changes steadily, a cut is only a convenience, and {feature} "
        "itself tells more.",
        "statistic": "The log-rank statistic at each cut. Where it is flat, many do about as well.",
    }
    report_titles = "Risk groups report", "Report on stated risk groups"
    heading, own_plots = "High risk if", ("survival", "hazard")

    @classmethod
    def terms(cls, study: Any) -> Terms:
        return Terms(
            criterion="the log-rank statistic",
            aim="the standardised log-rank statistic",
            scores="log-rank scores",
            higher="higher risk",
            statistic="log-rank",
        )

    @property
    def subject(self) -> str:
        result = self.result
        return f"{result.marker.feature} as a marker of the time until {result.study.event_name}"

    def number(self, name: str, value: float | None) -> str:
        return wording.figure(value) if name == "concordance" else ratio(value)

    def claim(self) -> str:
        return f"predicts the time until {self.result.study.event_name}"

    def side(self, direction: str) -> str:
        return f"with {direction} values at high risk"

    def reversal(self) -> str:
        is_reversed = self.result.metrics["hazard_ratio"].apparent < 1
        return "The rule's high-risk group has the lower risk" if is_reversed else ""

    def expectation(self) -> str:
        result, limits = self.result, self.limits("hazard_ratio")
        if (validated := result.metrics["hazard_ratio"].validated) is None or not limits:
            return ""
        if result.may_be_chance:
            return (
                f"But this rule's groups may not differ: their hazard ratio could be 1 ({limits})."
            )
        times = f"{ratio(validated)} times the hazard of the low-risk group ({limits})"
        if result.stated is not None:
            return f"The high-risk group has {times}."
        return f"On new rows, expect the high-risk group to have {times}."

    def groups_table(self) -> Table:
        result, groups = self.result, self.result.groups
        level, until = f"  {wording.level_text(result)}", duration(result.mean_until)

        def span(interval: Interval) -> str:
            return "-" if math.isnan(interval[0]) else " to ".join(map(duration, interval))

        return self.table_of_groups([
            ["Events", *(f"{own.events:,}" for own in groups)],
            [f"Median {result.study.time_name}", *(duration(own.median) for own in groups)],
            [level, *(span(own.median_interval) for own in groups)],
            [f"Mean up to {until}", *(duration(own.restricted_mean) for own in groups)],
            [level, *(span(own.restricted_mean_interval) for own in groups)],
        ])  # fmt: skip

    def groups_key(self) -> str:
        key = (
            "The median is the time by which half have had the event. The mean is the restricted "
            "mean: the time free of the event, on average, up to the stated time."
        )
        if self.result.study.ordered.competing.any():
            key += " Both are as if no competing event could happen, so they are not real times."
        return key

    def metrics_key(self) -> str:
        key = (
            "The hazard ratio is the high-risk group's rate of events over the low-risk group's. "
            "The concordance is the chance that, of two rows, the one with the earlier event is in "
            "the higher-risk group, with a half for two in the same group."
        )
        test = self.result.proportionality
        checked = f" No evidence against proportional hazards ({p_text(test.p_value)})."
        return key + checked if test.p_value >= 0 and not test.is_rejected else key

    def counts(self) -> dict[str, int]:
        return super().counts() | {"Events": self.result.study.events}

    def rows_detail(self) -> str:
        return f"{self.result.study.events:,} with the event"

    def findings(self) -> Iterator[str]:
        yield from super().findings()
        yield from _proportionality_text(self.result)

    def doubts(self) -> Iterator[str]:
        yield from _doubts(self.result)
        yield from self.instability()

    def cautions(self) -> Iterator[str]:
        yield from super().cautions()
        yield from self.spread_caution("the hazard")

    def settings(self) -> list[str]:
        result = self.result
        apparent = "The medians and means are apparent." if result.search and result.cuts else ""
        return [_adjustment_text(result), *super().settings(), apparent]

    def further_methods(self) -> Iterator[Statement]:
        yield from self.result.proportionality.methods()
        yield Statement(
            "Survival was estimated by the Kaplan-Meier method, with pointwise intervals on the "
            f"log-log scale, and the mean was restricted to {duration(self.result.mean_until)}."
        )

    def call_parts(self) -> tuple[Any, dict[str, Any]]:
        outcome, options = super().call_parts()
        return outcome, options | {"mean_until": self.result.options.mean_until}


def _adjustment_text(result: "RiskGroups") -> str:
    """What the adjusted ratio is adjusted for, and on which rows."""
    if not (covariates := result.marker.covariates) or not result.cuts:
        return ""
    text = f"Adjusted for {', '.join(map(str, covariates))}"
    if lacking := result.study.observations - int(result.grouping.complete.sum()):
        text += f", without the {lacking:,} rows that lack a covariate"
    if result.grouping.adjusted.fit is None:
        cause = "too few rows are left, or the covariates determine the groups"
        return f"{text}, the ratio cannot be estimated: {cause}."
    events = int(result.study.ordered.event[result.grouping.complete].sum())
    if events < _EVENTS_A_TERM * (terms := 1 + sum(own.terms for own in covariates)):
        return f"{text}: with {events} events for {terms} terms, that ratio may be much inflated."
    return f"{text}."


def _proportionality_text(result: "RiskGroups") -> Iterator[str]:
    if (test := result.proportionality).is_rejected and test.time is not None:
        between = " and then ".join(map(ratio, test.intermediate or ()))
        between = between and f" The intermediate group's is {between}."
        yield (
            f"The hazards are not proportional ({p_text(test.p_value)}): the apparent ratio is "
            f"{ratio(test.early)} up to {result.study.time_name} {duration(test.time)}, and "
            f"{ratio(test.late)} after it.{between} The hazard ratio is an average over the "
            "follow-up, so compare the curves and the restricted means too."
        )


def _name(group: "RiskGroup") -> str:
    return f"{group.label.replace(' ', '-')} group"


def _doubts(result: "RiskGroups") -> Iterator[str]:
    grouping = result.grouping
    if not result.cuts:
        return
    if (events := result.study.events) < _FEW_EVENTS:
        yield f"With only {events} {'event' if events == 1 else 'events'}, every figure is rough."
    if absent := [LABELS[call] for call in (LOW, HIGH) if call not in grouping.present]:
        yield f"There is no hazard ratio: the rule calls no row {' or '.join(absent)}."
    elif grouping.high.fit is None:
        yield "There is no hazard ratio: the high and the low-risk group are never both at risk."
    elif grouping.high.is_penalised:
        empty = [f"{_name(own)} has no events" for own in result.groups if not own.events]
        cause = empty[0] if empty else "groups' events do not overlap in time"
        yield (
            f"The {cause}, so these rows alone put no bound on the hazard ratio. It is held finite "
            "by adding about half an event: rely on the end of its interval that is nearer to 1."
        )
    elif events >= _FEW_EVENTS:
        for own in (own for own in result.groups if own.events < _FEW_IN_A_GROUP):
            yield f"The {_name(own)} has only {own.events} of the events, so its figures are rough."
    if any(curve.has_few_at_risk_early for curve in result.curves):
        yield (
            "Few rows had entered by a group's first events, so its whole curve, median and mean "
            "are unreliable, though the hazard ratio is not. To start the clock later, raise every "
            "earlier entry to that time, and leave out the rows that had left by then."
        )


def screen_terms(study: SurvivalStudy, descriptions: Mapping[str, str]) -> ScreenTerms:
    terms = RiskWording.terms(study)
    events = f"{study.events:,} rows had the event ({study.event_name})"
    return ScreenTerms(
        finding=("separate", "high risk from low risk"),
        statistic=terms.statistic,
        heading="high risk if",
        titles={"hazard_ratio": "hazard ratio"},
        number=ratio,
        remark=f"The time is {study.time_name}, and {events}.",
        observations=f", of which {events.replace(' rows', '', 1)}, timed by {study.time_name}",
        aim=f"the cut-off that would maximise {terms.aim}",
        side=terms.side,
        descriptions=descriptions,
        scores=terms.scores,
        robust="where censoring depended on the feature",
        validation=Statement(
            "The validated hazard ratio is that of Cox regression on the held-out calls, and its "
            "interval was widened as calibrated by simulation.",
            ("cox",),
        ),
        caption="Kaplan-Meier curves of each feature's groups. A title says when the risk is high. "
        "The curves lie further apart than they would on new rows.",
        y_label="Cause-specific survival" if study.follow_up.competing.any() else "Event-free",
        x_label=study.time_name,
        is_share=True,
    )
