"""A cutpoint in words and tables."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bayescut.core.summary import Summary, Table, p_text
from bayescut.core.types import Interval, Label
from bayescut.outcomes.binary.table import METRICS
from bayescut.rules.printing import written

if TYPE_CHECKING:
    from bayescut.analyses.result import Cutpoint
    from bayescut.outcomes.binary.floors import FloorCheck, OtherRule

_FEW_ROWS = 10
_FEW_CALLS = 5
_MOST_LISTED = 6
_FEW_RESAMPLES_A_TAIL = 5


def figure(value: float | None) -> str:
    """A metric in about three digits."""
    if value is None or math.isnan(value):
        return "-"
    size = abs(value)
    places = 3 if size < 2 else 2 if size < 10 else 1 if size < 100 else 0
    if 1e-6 <= size < 1e-3:  # a PPV at a low prevalence keeps two digits
        places = 7 if size < 1e-5 else 6 if size < 1e-4 else 5
    return f"{value:z.{places}f}"


def percent(share: float) -> str:
    """A share in whole percent, or in as many more digits as tell it from none and from all."""
    rest = min(share, 1 - share)
    places = math.ceil(-math.log10(100 * rest)) + 1 if 0 < rest < 0.01 else 0
    return f"{share:.{places}%}"


def is_bare(label: Label) -> bool:
    """Whether a label, such as 1 or yes, names no class unless the outcome is named too."""
    return bool(re.fullmatch(r"[-+]?[\d.]+|true|false|yes|no", str(label), re.IGNORECASE))


def outcome_text(result: "Cutpoint", label: Label) -> str:
    return f"{result.marker.outcome} = {label}" if is_bare(label) else str(label)


def are_positive(result: "Cutpoint") -> str:
    """What is said of the positive rows: "are malignant", or "have died = 1"."""
    label = result.marker.positive
    return f"{'have' if is_bare(label) else 'are'} {outcome_text(result, label)}"


def rule_text(result: "Cutpoint") -> str:
    marker = result.marker
    return f"{marker.outcome} = {result.rule}" if is_bare(marker.positive) else str(result.rule)


def classes_text(result: "Cutpoint") -> str:
    """What is separated from what."""
    labels = result.marker.positive, result.marker.negative
    return " from ".join(outcome_text(result, label) for label in labels)


def span(interval: Interval | None) -> str:
    return (
        "-" if interval is None or math.isnan(interval[0]) else " to ".join(map(figure, interval))
    )


def level_text(result: "Cutpoint") -> str:
    return f"{100 * result.settings.confidence_level:g}% CI"


def value_text(result: "Cutpoint", value: float, width: float = math.inf) -> str:
    """A value of the feature that divides the rows as the exact one does.

    It has enough digits to resolve the feature's spread, or a stated `width`.
    """
    if not math.isfinite(value):
        return figure(value)
    if grades := result.rule.grades:
        return grades[min(max(math.ceil(value), 1), len(grades)) - 1]
    spread = result.sample.spread
    if 0 < width < math.inf:
        spread = min(max(spread, width / 10), 5 * width)
    low, high = result.sample.gap(value)
    if value == math.ulp(0):  # the open end of a gap that starts at zero has no short rounding
        value = 10.0 ** math.floor(math.log10(max(min(high, spread) / 100, value)))
    return written(value, low, high, spread)


def interval_text(result: "Cutpoint", index: int) -> str:
    """The interval of a cut, written as the cut is: for a score, in whole numbers."""
    low, high = result.intervals[index]
    if math.isnan(low):
        return "-"
    if result.study.is_whole and not result.rule.grades:
        return f"{math.ceil(low)} to {math.ceil(high)}"
    ends = [value_text(result, end, high - low) for end in (low, high)]
    if result.rule.grades:
        return " to ".join(ends)
    cut = result.rule.printed[index]
    if cut.startswith(">"):  # the cut just past an upper detection limit
        return f"{cut if float(ends[0]) > float(cut[1:]) else ends[0]} to {cut}"
    return f"{min(ends[0], cut, key=float)} to {max(ends[1], cut, key=float)}"


def intervals_text(result: "Cutpoint") -> str:
    return ", and ".join(interval_text(result, index) for index in range(len(result.cuts))) or "-"


def rule_with_interval(result: "Cutpoint") -> str:
    if not (result.resamples and result.cuts):
        return rule_text(result)
    cuts = "cut" if len(result.cuts) == 1 else "cuts"
    return f"{rule_text(result)} ({level_text(result)} of the {cuts}: {intervals_text(result)})"


def evidence(result: "Cutpoint") -> str:
    """Whether the marker, or a stated rule, separates the classes, as a sentence."""
    test = result.significance
    claim = f"{test.subject} separates {classes_text(result)}"
    how = f"({p_text(test.p_value)}, {test.remark})."
    if not test.is_significant:
        is_sided = result.goal.direction != "auto" and result.stated is None
        side = f" with {result.goal.direction} values positive" if is_sided else ""
        return f"No evidence that {claim}{side} ({p_text(test.p_value)})."
    if result.stated is None:
        return f"{claim} {how}"
    if result.table.youden < 0:
        return f"The rule does worse than chance: check its direction and labels {how}"
    return f"On these rows {claim} {how}"


def verdict(result: "Cutpoint") -> str:
    """The evidence on the marker, and any doubt that remains about this rule."""
    if not result.may_be_chance:
        return evidence(result)
    interval = f"{level_text(result)} {span(result.metrics['youden'].interval)}"
    return (
        f"{evidence(result)} But this rule may do no better than chance: its own Youden index "
        f"could be 0 ({interval})."
    )


def chances_text(checks: Sequence["FloorCheck"]) -> str:
    def odds(chance: float) -> str:
        return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else percent(chance)

    return " and ".join(f"{odds(c.chance)} that {c.metric} >= {c.at_least:g}" for c in checks)


def other_rule_text(other: "OtherRule") -> str:
    figures = {"sensitivity": other.sensitivity, "specificity": other.specificity}
    figures |= {check.metric: check.value for check in other.floors}
    listed = ", ".join(f"{name} {figure(value)}" for name, value in figures.items())
    return f"{other.rule} (on these rows: {listed})"


def floors_text(result: "Cutpoint") -> str:
    """How sure it is that the population meets the floor, and the rule to fall back on."""
    if not result.cuts:
        return f"The nearest rule is {other_rule_text(result.nearest)}." if result.nearest else ""
    if not result.floors:
        return ""
    text = (
        f"These rows meet the floor. In the population the chance is {chances_text(result.floors)}."
    )
    sure = f"with {100 * result.settings.confidence_level:g}% confidence"
    if result.confident and result.confident.rule.printed != result.rule.printed:
        return f"{text} To meet the floor {sure}, use {other_rule_text(result.confident)}."
    if not result.nearest:
        return text
    text += f" No cut meets it {sure} on these rows."
    if (result.nearest.sensitivity, result.nearest.specificity) == (
        result.table.sensitivity,
        result.table.specificity,
    ):
        return f"{text} This rule comes nearest."
    return (
        f"{text} The nearest rule is {other_rule_text(result.nearest)}, whose chance is "
        f"{chances_text(result.nearest.floors)}."
    )


def opening(result: "Cutpoint") -> tuple[str, str]:
    """The headline and the sentence after it. The rule comes first only where it is supported."""
    rule = rule_with_interval(result)
    if result.stated is not None:
        is_supported = result.separates and result.table.youden > 0
        return (rule, evidence(result)) if is_supported else (evidence(result), f"{rule}.")
    if result.separates:
        return rule if result.cuts else f"No cut. {result.reason}", verdict(result)
    if result.cuts:
        lead = f"The best rule for these rows: {rule}."
        return f"{evidence(result)} Do not rely on the cut.", lead
    return f"{evidence(result)} There is no cut.", str(result.reason)


def prevalence_text(result: "Cutpoint") -> str:
    if result.goal.prevalence:
        return f"Prevalence: {result.goal.prevalence:g}, as stated."
    return f"Prevalence: {result.table.prevalence:.3g}, the sample's."


def confusion_table(result: "Cutpoint") -> Table:
    cells, positive, negative = result.confusion, result.marker.positive, result.marker.negative
    return Table(
        [result.marker.outcome, f"called {positive}", f"called {negative}"],
        [
            [str(positive), f"{cells.tp:,}", f"{cells.fn:,}"],
            [str(negative), f"{cells.fp:,}", f"{cells.tn:,}"],
        ],
    )


def metrics_table(result: "Cutpoint") -> Table:
    columns, titles = result.performance.columns, METRICS | {"cost": "Cost a row", "auc": "AUC"}
    return Table(
        ["", *columns.values(), level_text(result)],
        [
            [
                titles[name],
                *(figure(getattr(metric, kind)) for kind in columns),
                span(metric.interval),
            ]
            for name, metric in result.metrics.items()
        ],
    )


def nearby_text(result: "Cutpoint") -> str:
    if result.stated is not None:
        return ""
    sentences, positive = [], are_positive(result)
    for cut, near in zip(result.rule.printed, result.nearby, strict=True):
        text = f"Of the {near.rows:,} rows nearest to {cut}, {percent(near.share)} {positive}"
        if not math.isnan(near.below + near.above):
            text += f" ({percent(near.below)} below the cut, {percent(near.above)} above)"
        if near.expected is not None:
            text += f"; at the true cut the share passes {percent(near.expected)}"
        sentences.append(f"{text}.")
    return " ".join(sentences)


def rules_table(title: str, results: Mapping[Any, "Cutpoint"]) -> Table:
    """Several results, a row each."""
    like = next(iter(results.values()))
    kind = "validated" if any(result.resamples for result in results.values()) else "apparent"
    shown = ("sensitivity", "specificity", "youden")
    return Table(
        [title, "Rows", f"{like.marker.positive} if", level_text(like), "Sens.", "Spec.",
         f"Youden, {kind}"],
        [
            [
                str(label),
                f"{result.rows.used:,}",
                result.rule.condition or "no cut",
                intervals_text(result),
                *(figure(getattr(result.metrics[name], kind)) for name in shown),
            ]
            for label, result in results.items()
        ],
    )  # fmt: skip


def _few(items: Sequence[str]) -> str:
    return ", ".join(items[:_MOST_LISTED]) + (" and others" if len(items) > _MOST_LISTED else "")


def doubts(result: "Cutpoint") -> Iterator[str]:
    """Why the result may be less sure than it looks."""
    goal, found, marker, sizes = result.goal, result.resamples, result.marker, result.study.sizes
    for size, label in zip(sizes.effective, (marker.negative, marker.positive), strict=True):
        if round(size) < _FEW_ROWS:
            has = "has only" if result.sample.is_simple else "tells only as much as"
            yield f"The class {label} {has} {round(size)} of the rows, so every figure is rough."
    yield from result.study.doubts
    cells = result.confusion
    fewer = min(cells.tp + cells.fp, cells.fn + cells.tn)
    if result.cuts and fewer < min(_FEW_CALLS, sizes.positives / 2, sizes.negatives / 2):
        yield f"The rule sets only {fewer} of the rows apart from the others."
    if result.cuts and round(result.table.youden, 12) <= 0:
        yield "On these rows the rule does no better than chance."
    auc = result.metrics["auc"].interval
    if goal.direction != "auto" and len(result.cuts) < 2 and auc and auc[1] < 0.5:
        yield (
            f"In these rows {goal.direction} values go with "
            f"{outcome_text(result, marker.negative)}: check the direction and the positive class."
        )
    if found and result.cuts and found.no_cut + found.other_shape > found.count / 10:
        yield (
            "The rule's shape is unstable. A cut's interval comes only from the resamples that "
            "had such a cut, so it understates the doubt."
        )


def cautions(result: "Cutpoint") -> Iterator[str]:
    """What else the method found, then the doubts."""
    found = result.resamples
    yield from filter(None, [result.rule.caution, *result.choice.notes])
    if len(result.optima) > len(result.cuts):
        listed = result.optima[: _MOST_LISTED + 1]
        gaps = [" to ".join(value_text(result, end, b - a) for end in (a, b)) for a, b in listed]
        yield f"{len(result.optima):,} gaps tie for best: {_few(gaps)}."
    if len(result.crossings) > len(result.cuts):
        places = _few([value_text(result, crossing) for crossing in result.crossings])
        yield f"The fitted curves cross at {places}; the rule keeps {len(result.cuts)} of these."
    if len(result.cuts) > 1:
        yield "The AUC ranks the rows one way only, so it understates a rule with several cuts."
    yield from doubts(result)
    if found and found.count * (1 - result.settings.confidence_level) / 2 < _FEW_RESAMPLES_A_TAIL:
        yield f"{found.count:,} resamples are too few for a steady {level_text(result)}."


def account(result: "Cutpoint", notes: Sequence[str]) -> str:
    """What became of every row, what the rows stand for, then some notes."""
    return " ".join([str(result.rows), *result.study.weighting_text(), *notes])


def summary(result: "Cutpoint") -> Summary:
    headline, lead = opening(result)
    method = f"Method: {result.choice.method}." if result.stated is None else ""
    parts: list[str | Table] = [
        " ".join(filter(None, [lead, method, result.choice.remark, prevalence_text(result)])),
        *filter(None, [floors_text(result)]),
        confusion_table(result),
        metrics_table(result),
        f"{result.performance.remark} {nearby_text(result)}".strip(),
    ]
    for extra in filter(None, (result.grey_zone, result.subgroups)):
        parts += [extra.summary().headline, *extra.summary().parts]
    return Summary(headline, [*parts, account(result, result.notes)])
