"""Tables of counts and intervals for a paper: by subgroup, by band and by cut."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bayescut.core.summary import Table
from bayescut.core.types import Interval
from bayescut.display.text import wording
from bayescut.outcomes.binary.performance import Confusion
from bayescut.outcomes.binary.table import METRICS
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult
    from bayescut.analyses.binary.bands import ValueBand
    from bayescut.analyses.binary.result import Cutpoint

BAND_RATIOS = (
    "The likelihood ratio of each band of values was the proportion of the positives in it divided "
    "by that of the negatives, with an interval from the exact limits of both."
)
FURTHER_TITLES = {"auc": "AUC", "cost": "Cost per row"}  # of metrics that the 2x2 table lacks
_CELLS = ("tp", "fn", "fp", "tn")
_AT_EACH_CUT = ("sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative")


def metric_title(name: str, result: "RuleResult | None" = None) -> str:
    """Any outcome but two classes has `words`, which name and write its metrics."""
    words = getattr(result, "words", None)
    titles: Mapping[str, str] = words.titles if words else METRICS
    return titles.get(name) or name.replace("_", " ").capitalize()


def with_interval(value: float | None, interval: Interval | None) -> str:
    """A figure as a paper gives it.

    >>> with_interval(0.8302, (0.7731, 0.875)), with_interval(2.5, None)
    ('0.830 (0.773 to 0.875)', '2.50')
    """
    if interval is None or math.isnan(interval[0]):
        return wording.figure(value)
    estimate, span = wording.figures_within([value], interval)
    return f"{estimate} ({span})"


def region_text(rule: Rule, index: int) -> str:
    """A region without the feature's name, which heads its column.

    >>> region_text(Rule((100, 126), False), 1)
    '>= 100 and < 126'
    """
    return " ".join(replace(rule, feature="").region(index).split()) or "any"


def positive_side(rule: Rule) -> str:
    """The positive region of a rule with one cut."""
    return region_text(rule, rule.calls.index(1))


def calling(like: "RuleResult") -> str:
    """The heading of a column of positive sides."""
    return f"{like.study.class_name(True)} if {like.marker.feature}"


def leading_metrics(result: "RuleResult") -> list[str]:
    """Every kind of result lists first the two metrics that say most of its rule."""
    return list(result.metrics)[:2]


def metric_cell(result: "RuleResult", name: str) -> str:
    """A metric with its interval: the validated figure, if there is one."""
    if not (metric := result.metrics.get(name)):
        return "-"
    value = metric.apparent if metric.validated is None else metric.validated
    if not (words := getattr(result, "words", None)):
        return with_interval(value, metric.interval)
    is_known = metric.interval and not math.isnan(metric.interval[0])
    return f"{words.number(name, value)}" + (
        f" ({words.span(name, metric.interval)})" if is_known else ""
    )


def groups_table(title: str, results: Mapping[Any, "RuleResult"]) -> Table:
    """Each group's counts and leading metrics, for any kind of outcome."""
    like = next(iter(results.values()))
    names, level = leading_metrics(like), wording.level_text(like)
    kind = ""
    if like.stated is None:
        kind = ", validated" if any(own.resamples for own in results.values()) else ", apparent"
    return Table(
        [title, *_counts(like), *(f"{metric_title(name, like)}{kind} ({level})" for name in names)],
        [
            [
                str(label),
                *(f"{count:,}" for count in _counts(result).values()),
                *(metric_cell(result, name) for name in names),
            ]
            for label, result in results.items()
        ],
    )


def bands_table(bands: Sequence["ValueBand"], like: "Cutpoint") -> Table:
    level, (negative, positive) = (
        wording.level_text(like),
        map(like.study.class_name, (False, True)),
    )
    titles = f"Likelihood ratio ({level})", f"Probability of {positive} ({level})"
    return Table(
        [like.marker.feature, positive, negative, *titles],
        [
            [
                band.region,
                f"{band.positives:,}",
                f"{band.negatives:,}",
                with_interval(band.likelihood_ratio, band.likelihood_ratio_interval),
                with_interval(band.probability, band.probability_interval),
            ]
            for band in bands
        ],
    )


def thresholds_table(rules: Sequence[Rule], columns: Mapping[str, Any], like: "Cutpoint") -> Table:
    """Rules of one cut each, with their rows of the table of cuts."""
    return Table(
        [calling(like), *map(str.upper, _CELLS), *(METRICS[name] for name in _AT_EACH_CUT)],
        [
            [
                positive_side(rule),
                *(f"{columns[name][row]:,}" for name in _CELLS),
                *(
                    with_interval(
                        columns[name][row],
                        (columns[f"{name}_low"][row], columns[f"{name}_high"][row]),
                    )
                    for name in _AT_EACH_CUT
                ),
            ]
            for row, rule in enumerate(rules)
        ],
    )


def _counts(result: "RuleResult") -> dict[str, int]:
    cells = getattr(result, "confusion", None)
    if isinstance(cells, Confusion):
        return {name.upper(): getattr(cells, name) for name in _CELLS}
    events = getattr(result.study, "events", None)
    return {"Rows": result.study.observations} | ({} if events is None else {"Events": events})
