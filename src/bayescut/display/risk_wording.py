"""Risk groups in words and tables."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bayescut.core.summary import Summary, Table, p_text
from bayescut.core.types import Interval
from bayescut.display import wording
from bayescut.engine.scored import HIGH, LOW
from bayescut.outcomes.survival.study import LABELS
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.risk_groups.result import RiskGroups
    from bayescut.outcomes.survival.groups import RiskGroup

TITLES = {
    "hazard_ratio": "Hazard ratio",
    "intermediate_hazard_ratio": "Hazard ratio, intermediate",
    "adjusted_hazard_ratio": "Hazard ratio, adjusted",
    "concordance": "Concordance",
}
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


def metric_text(name: str, value: float | None) -> str:
    return wording.figure(value) if name == "concordance" else ratio(value)


def metric_span(name: str, interval: Interval | None) -> str:
    return " to ".join(metric_text(name, end) for end in interval) if interval else "-"


def headline_kind(result: "RiskGroups") -> str:
    """Which figure of a metric is the one to quote."""
    return "validated" if "validated" in result.performance.columns else "apparent"


def ratio_text(result: "RiskGroups") -> str:
    """The hazard ratio to quote, with its interval."""
    metric, kind = result.metrics["hazard_ratio"], headline_kind(result)
    text = f"{'' if result.stated is not None else f'{kind} '}hazard ratio"
    text += ", high over low," if len(result.grouping.present) > 2 else ""
    text += f" {ratio(getattr(metric, kind))}"
    if not metric.interval:
        return text
    return f"{text} ({wording.level_text(result)} {metric_span('', metric.interval)})"


def is_reversed(result: "RiskGroups") -> bool:
    return result.metrics["hazard_ratio"].apparent < 1


def evidence(result: "RiskGroups") -> str:
    """Whether the marker, or a stated rule, tells risk groups apart, as a sentence."""
    test = result.significance
    claim = f"{test.subject} predicts the time until {result.study.event_name}"
    how = f"({p_text(test.p_value)}, {test.remark})."
    if not test.is_significant:
        direction = result.settings.direction if result.stated is None else "auto"
        side = "" if direction == "auto" else f" with {direction} values at high risk"
        return f"No evidence that {claim}{side} {how}"
    if result.stated is None:
        return f"{claim} {how}"
    if is_reversed(result):
        return f"The rule's high-risk group has the lower risk: check its direction {how}"
    return f"On these rows {claim} {how}"


def _expectation(result: "RiskGroups") -> str:
    metric = result.metrics["hazard_ratio"]
    if metric.validated is None or not metric.interval:
        return ""
    interval = f"{wording.level_text(result)} {metric_span('', metric.interval)}"
    if result.may_be_chance:
        return f"But this rule's groups may not differ: their hazard ratio could be 1 ({interval})."
    times = f"{ratio(metric.validated)} times the hazard of the low-risk group ({interval})"
    if result.stated is not None:
        return f"The high-risk group has {times}."
    return f"On new rows, expect the high-risk group to have {times}."


def opening(result: "RiskGroups") -> tuple[str, str]:
    """The headline and the sentence after it. The rule comes first only where it is supported."""
    rule, found = wording.rule_with_interval(result), evidence(result)
    if not result.cuts:
        return f"No cut. {result.reason}", found
    if result.separates and not (result.stated is not None and is_reversed(result)):
        return rule, f"{found} {_expectation(result)}".strip()
    if result.stated is not None:
        return found, f"{rule}."
    return f"{found} Do not rely on the cut.", f"The best rule for these rows: {rule}."


def groups_table(result: "RiskGroups") -> Table:
    """A column for each group, so that long conditions and intervals fit."""
    level, groups = wording.level_text(result), result.groups

    def span(interval: Interval) -> str:
        return "-" if math.isnan(interval[0]) else " to ".join(map(duration, interval))

    rows = {
        "Rows": [f"{own.rows:,}" for own in groups],
        "Events": [f"{own.events:,}" for own in groups],
        f"Median {result.study.time_name}": [duration(own.median) for own in groups],
        f"  {level}": [span(own.median_interval) for own in groups],
        f"Mean up to {duration(result.mean_until)}": [duration(g.restricted_mean) for g in groups],
        f"  {level} ": [span(own.restricted_mean_interval) for own in groups],
    }
    ranges = [[result.marker.feature, *_ranges(result)]] if result.cuts else []
    body = [[name.rstrip(), *cells] for name, cells in rows.items()]
    return Table(["", *(own.label for own in groups)], [*ranges, *body])


def _ranges(result: "RiskGroups") -> list[str]:
    """Each group's condition, without the marker's name."""
    return [own.condition.replace(f"{result.rule.feature} ", "") for own in result.groups]


def metrics_table(result: "RiskGroups") -> Table:
    columns = result.performance.columns
    return Table(
        ["", *columns.values(), wording.level_text(result)],
        [
            [
                TITLES[name],
                *(metric_text(name, getattr(metric, kind)) for kind in columns),
                metric_span(name, metric.interval),
            ]
            for name, metric in result.metrics.items()
        ],
    )


def _conditions(rule: Rule) -> str:
    low = "" if rule.grey is None else f"; low if {rule.when(rule.negative)}"
    return f"{rule.condition}{low}" or "no cut"


def rules_table(title: str, results: Mapping[Any, "RiskGroups"]) -> Table:
    """Several results, a row each."""
    like = next(iter(results.values()))
    kind = "validated" if any(result.resamples for result in results.values()) else "apparent"
    level = wording.level_text(like)
    return Table(
        [title, "Rows", "Events", "High risk if", level, f"Hazard ratio, {kind}", level],
        [
            [
                str(label),
                f"{result.study.observations:,}",
                f"{result.study.events:,}",
                _conditions(result.rule),
                wording.intervals_text(result),
                ratio(getattr(result.metrics["hazard_ratio"], kind)),
                metric_span("", result.metrics["hazard_ratio"].interval),
            ]
            for label, result in results.items()
        ],
    )


def adjustment_text(result: "RiskGroups") -> str:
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


def findings(result: "RiskGroups") -> Iterator[str]:
    """What the tests of a third group and of proportional hazards found."""
    yield from _third_group_text(result)
    yield from _proportionality_text(result)


def _third_group_text(result: "RiskGroups") -> Iterator[str]:
    if (third := result.third_group) and result.cuts:
        p = f"({p_text(third.p_value)}, {third.remark})"
        if third.is_significant and len(result.cuts) == 2:
            chance = ", but with no evidence for the marker as a whole that may be chance"
            yield f"Three groups do better than two {p}{'' if result.separates else chance}."
        elif len(result.cuts) == 2:
            yield f"No evidence that three groups do better than two {p}."
        elif third.is_significant or (result.sizes and result.sizes.n_groups):
            yield "No two cuts make three groups that are large enough and in the order asked for."
        else:
            yield f"There are two groups, as there is no evidence that three do better {p}."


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


def doubts(result: "RiskGroups") -> Iterator[str]:
    """Why the result may be less sure than it looks."""
    grouping, found = result.grouping, result.resamples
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
    if any(curve.starts_thin for curve in result.curves):
        yield (
            "Few rows had entered by a group's first events, so its whole curve, median and mean "
            "are unreliable, though the hazard ratio is not. To start the clock later, raise every "
            "earlier entry to that time, and leave out the rows that had left by then."
        )
    if found and result.separates and found.no_cut + found.other_shape > found.count / 10:
        yield "The rule's direction is unstable: over a tenth of the resamples did not share it."


def cautions(result: "RiskGroups") -> Iterator[str]:
    """What else the method found, then the doubts."""
    yield from filter(None, [result.rule.caution, *result.choice.notes])
    yield from wording.ties_text(result, result.optima)
    yield from doubts(result)
    if result.subgroups and result.subgroups.p_value <= 1 - result.settings.confidence_level:
        yield (
            f"The best cut follows the spread of {result.marker.feature} in each subgroup, so cuts "
            "can differ even where its effect on the hazard is the same. To see whether one cut "
            "serves all, assess it in each subgroup."
        )
    yield from wording.few_resamples_text(result)


def settings_text(result: "RiskGroups") -> str:
    """The method and the criterion, then what the figures are."""
    method = f"Method: {result.choice.method}." if result.stated is None else ""
    flattered = "The medians and means are apparent." if result.search and result.cuts else ""
    parts = method, result.choice.remark, result.performance.remark, flattered
    return " ".join(filter(None, [adjustment_text(result), *parts]))


def summary(result: "RiskGroups") -> Summary:
    """What to do and how far to trust it, then the figures, and last how they were reached."""
    headline, lead = opening(result)
    parts: list[str | Table] = [lead, *findings(result), groups_table(result)]
    parts += [metrics_table(result)] if result.cuts else []
    parts += filter(None, [settings_text(result)])
    if result.subgroups:
        parts += [result.subgroups.summary().headline, *result.subgroups.summary().parts]
    notes = [*cautions(result), *result.marker.notes]
    return Summary(headline, [*parts, wording.account(result, notes)])
