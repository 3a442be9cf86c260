"""A cutpoint in words and tables."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bayescut.core.summary import Summary, Table, p_text
from bayescut.core.types import Interval, Label
from bayescut.outcomes.binary.table import METRICS
from bayescut.rules.printing import class_text, is_bare, number_text, written

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult
    from bayescut.analyses.checks import ObservedOptimum
    from bayescut.analyses.result import Cutpoint
    from bayescut.outcomes.binary.floors import FloorCheck, OtherRule
    from bayescut.outcomes.binary.nearby import Nearby
    from bayescut.outcomes.binary.shape import ShapeCheck

MISFIT = "*"  # follows the name of a method whose shape the rows reject
_ROUNDING = 1e-9  # a figure this near to 0 or 1 is that, but for the error of arithmetic
_FEW_ROWS = 10
_FEW_CALLS = 5
_MOST_LISTED = 6
_FEW_RESAMPLES_A_TAIL = 5


def figure(value: float | None, places: int = 3) -> str:
    """A metric to about so many places, and to more where it would otherwise read as 0 or as 1.

    >>> figure(0.8302), figure(36.74), figure(0.9999), figure(0.000123), figure(0.997, places=2)
    ('0.830', '36.7', '0.9999', '0.00012', '0.997')
    """
    if value is None or math.isnan(value):
        return "-"
    size, unit = abs(value), 10.0**-places
    if size >= 2:
        places = 2 if size < 10 else 1 if size < 100 else 0
    elif _ROUNDING < size < unit:  # a PPV at a low prevalence keeps two digits
        places = 1 - math.floor(math.log10(size))
    elif _ROUNDING < 1 - size <= unit / 2:
        places = -math.floor(math.log10(1.5 * (1 - size)))
    return f"{value:z.{places}f}"


def percent(share: float) -> str:
    """A share in whole percent, or in as many more digits as tell it from none and from all."""
    rest = min(share, 1 - share)
    places = math.ceil(-math.log10(100 * rest)) + 1 if 0 < rest < 0.01 else 0
    return f"{share:.{places}%}"


def outcome_text(result: "RuleResult", label: Label) -> str:
    return class_text(result.marker.outcome, label)


def are_positive(result: "Cutpoint") -> str:
    """What is said of the positive rows: "are malignant", or "have died = 1"."""
    label = result.marker.positive
    if result.marker.follow_up:
        return f"have the {label}"
    return f"{'have' if is_bare(label) else 'are'} {outcome_text(result, label)}"


def rule_text(result: "RuleResult") -> str:
    return result.rule.naming(result.marker.outcome)


def classes_text(result: "Cutpoint") -> str:
    """What is separated from what."""
    labels = result.marker.positive, result.marker.negative
    return " from ".join(outcome_text(result, label) for label in labels)


def span(interval: Interval | None) -> str:
    return (
        "-" if interval is None or math.isnan(interval[0]) else " to ".join(map(figure, interval))
    )


def level_text(result: "RuleResult") -> str:
    return f"{100 * result.settings.confidence_level:g}% CI"


def value_text(
    result: "RuleResult", value: float, width: float = math.inf, decimals: int | None = None
) -> str:
    """A value of the feature that divides the rows as the exact one does.

    It has enough digits to resolve the feature's spread, or a stated `width`, but no more than
    any `decimals`.
    """
    if not math.isfinite(value):
        return figure(value)
    if grades := result.rule.grades:
        return grades[min(max(math.ceil(value), 1), len(grades)) - 1]
    if (limit := result.marker.upper_limit) is not None and value > limit:
        return f">{number_text(limit)}"
    spread = result.sample.spread
    if 0 < width < math.inf:
        spread = min(max(spread, width / 10), 5 * width)
    low, high = result.sample.gap(value)
    if value == math.ulp(0):  # the open end of a gap that starts at zero has no short rounding
        value = 10.0 ** math.floor(math.log10(max(min(high, spread) / 100, value)))
    return written(value, low, high, spread, decimals=decimals)


def interval_text(result: "RuleResult", index: int) -> str:
    """The interval of a cut, written as the cut is: no finer than the marker was recorded."""
    low, high = result.intervals[index]
    if math.isnan(low):
        return "-"
    if math.isinf(high - low):  # the rows cannot bound the cut
        ends = [
            value_text(result, end, 0, result.study.decimals)
            for end in (low, high)
            if math.isfinite(end)
        ]
        return f"{ends[0]} or {'more' if math.isinf(high) else 'less'}" if ends else "any value"
    ends = [value_text(result, end, high - low, result.study.decimals) for end in (low, high)]
    if result.rule.grades:
        return " to ".join(ends)
    cut = result.rule.printed[index]
    ordered = sorted([*ends, cut], key=lambda text: (float(text.lstrip(">")), text[0] == ">"))
    return f"{ordered[0]} to {ordered[-1]}"


def intervals_text(result: "RuleResult") -> str:
    return ", and ".join(interval_text(result, index) for index in range(len(result.cuts))) or "-"


def rule_with_interval(result: "RuleResult") -> str:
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


def other_rule_text(result: "Cutpoint", other: "OtherRule") -> str:
    figures = {"sensitivity": other.sensitivity, "specificity": other.specificity}
    figures |= {check.metric: check.value for check in other.floors}
    listed = ", ".join(f"{name} {figure(value)}" for name, value in figures.items())
    return f"{other.rule.naming(result.marker.outcome)} (on these rows: {listed})"


def floors_text(result: "Cutpoint") -> str:
    """How sure it is that the population meets the floor, and the rule to fall back on."""
    if not result.cuts:
        nearest = result.nearest and other_rule_text(result, result.nearest)
        return f"The nearest rule is {nearest}." if nearest else ""
    if not result.floors:
        return ""
    text = (
        f"These rows meet the floor. In the population the chance is {chances_text(result.floors)}."
    )
    sure = f"with {100 * result.settings.confidence_level:g}% confidence"
    if result.confident and result.confident.rule.printed != result.rule.printed:
        return f"{text} To meet the floor {sure}, use {other_rule_text(result, result.confident)}."
    if not result.nearest:
        return text
    text += f" No cut meets it {sure} on these rows."
    if (result.nearest.sensitivity, result.nearest.specificity) == (
        result.table.sensitivity,
        result.table.specificity,
    ):
        return f"{text} This rule comes nearest."
    return (
        f"{text} The nearest rule is {other_rule_text(result, result.nearest)}, whose chance is "
        f"{chances_text(result.nearest.floors)}."
    )


def expectation(result: "Cutpoint") -> str:
    """How well a searched rule does, in plain words; empty where that may be chance."""
    found = [result.metrics[name].validated for name in ("sensitivity", "specificity")]
    if not result.cuts or result.may_be_chance or found[0] is None or found[1] is None:
        return ""
    finds, clears = percent(found[0]), percent(found[1])
    does = f"find about {finds} of positives and clear {clears} of negatives"
    return f"On new rows the rule should {does}."


def opening(result: "Cutpoint") -> tuple[str, str]:
    """The headline and the sentence after it. The rule comes first only where it is supported."""
    rule = rule_with_interval(result)
    if result.stated is not None:
        is_supported = result.separates and result.table.youden > 0
        return (rule, evidence(result)) if is_supported else (evidence(result), f"{rule}.")
    if result.separates:
        lead = f"{verdict(result)} {expectation(result)}".strip()
        return rule if result.cuts else f"No cut. {result.reason}", lead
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
    """The share of positives on each side of each cut, and whether it bears the cut out."""
    if result.stated is not None:
        return ""
    sentences, calls = [], result.rule.calls
    for index, (cut, near) in enumerate(zip(result.rule.printed, result.nearby, strict=True)):
        text = f"Of the {near.rows:,} rows nearest to {cut.removeprefix('>')}, "
        text += f"{percent(near.share)} {are_positive(result)}"
        if not math.isnan(near.below + near.above):
            text += f" ({percent(near.below)} below the cut, {percent(near.above)} above)"
            if result.separates:  # in noise the shares always seem to bear out the chosen cut
                text += _nearby_verdict(near, is_rising=calls[index + 1] == 1)
        sentences.append(f"{text}.")
    return " ".join(sentences)


def _nearby_verdict(near: "Nearby", is_rising: bool) -> str:
    fewer, more = (near.below, near.above) if is_rising else (near.above, near.below)
    if fewer > more:
        return ": the reverse of the rule, so these rows do not confirm the cut's exact place"
    if near.expected is None:
        return ""
    target = percent(near.expected)
    if fewer <= near.expected <= more:
        return f", either side of the {target} that the criterion aims at"
    return f"; the criterion aims at {target}"


def observed_text(observed: "ObservedOptimum | None") -> str:
    """The best cut on the rows themselves, and why the method's own is another."""
    if observed is None:
        return ""
    if not observed.cuts:
        return "" if observed.sorts_alike else f"Observed optimum: no cut; ours {observed.reason}."
    asides = [f"pROC: {observed.cuts[0]:.15g}"] if observed.is_standard else []
    asides += [f"one of {observed.ties:,} that tie"] if observed.ties > 1 else []
    where = observed.rule.condition + (f" ({'; '.join(asides)})" if asides else "")
    index = f"{observed.index} {figure(observed.value)}"
    return f"Observed optimum: {where}, {index}; ours {observed.reason}."


def misfit_text(shape: "ShapeCheck | None") -> str:
    """The caution for a method whose shape the rows reject."""
    if not (shape and shape.is_rejected):
        return ""
    return (
        f"The method assumes {shape.assumption}, which these rows reject "
        f"({p_text(shape.p_value)}): its cut may be off by more than its interval shows."
    )


def marked(label: object, result: "RuleResult | None") -> str:
    """The name of a result's row in a table or a figure, marked if the method misfits."""
    return f"{label}{MISFIT}" if result and result.misfits else str(label)


def misfit_key(results: Iterable["Cutpoint"]) -> list[str]:
    """What the mark means, if any of the results has it."""
    text = (
        f"{MISFIT} The rows reject the shape that the method assumes, so its cut may be off by "
        "more than its interval shows."
    )
    return [text] if any(result.misfits for result in results) else []


def rules_table(title: str, results: Mapping[Any, "Cutpoint"]) -> Table:
    """Several results, a row each."""
    like = next(iter(results.values()))
    kind = "validated" if any(result.resamples for result in results.values()) else "apparent"
    shown = ("sensitivity", "specificity", "youden")
    return Table(
        [title, "Rows", f"{like.study.class_name(True)} if", level_text(like), "Sens.", "Spec.",
         f"Youden, {kind}"],
        [
            [
                marked(label, result),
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
            name = outcome_text(result, label)
            yield f"The class {name} {has} {round(size)} of the rows, so every figure is rough."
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
    yield from filter(None, [result.rule.caution, misfit_text(result.shape), *result.choice.notes])
    yield from ties_text(result, result.optima)
    if len(result.crossings) > len(result.cuts):
        places = _few([value_text(result, crossing) for crossing in result.crossings])
        yield f"The fitted curves cross at {places}; the rule keeps {len(result.cuts)} of these."
    if len(result.cuts) > 1:
        yield "The AUC ranks the rows one way only, so it understates a rule with several cuts."
    yield from doubts(result)
    yield from few_resamples_text(result)


def ties_text(result: "RuleResult", optima: Sequence[Interval]) -> Iterator[str]:
    if len(optima) > len(result.cuts):
        listed = optima[: _MOST_LISTED + 1]
        gaps = [" to ".join(value_text(result, end, b - a) for end in (a, b)) for a, b in listed]
        yield f"{len(optima):,} gaps tie for best: {_few(gaps)}."


def few_resamples_text(result: "RuleResult") -> Iterator[str]:
    found = result.resamples
    if found and found.count * (1 - result.settings.confidence_level) / 2 < _FEW_RESAMPLES_A_TAIL:
        yield f"{found.count:,} resamples are too few for a steady {level_text(result)}."


def account(result: "RuleResult", notes: Sequence[str]) -> str:
    """What became of every row, what the rows stand for, then some notes."""
    return " ".join([str(result.rows), *result.study.weighting_text(), *notes])


def settings_text(result: "Cutpoint") -> str:
    """The method, the criterion and the prevalence."""
    method = f"Method: {result.choice.method}." if result.stated is None else ""
    return " ".join(filter(None, [method, result.choice.remark, prevalence_text(result)]))


def summary(result: "Cutpoint") -> Summary:
    """What to do and how far to trust it, then the figures, and last how they were reached."""
    headline, lead = opening(result)
    misfit = misfit_text(result.shape)
    parts: list[str | Table] = [
        lead,
        *filter(None, [misfit, floors_text(result)]),
        confusion_table(result),
        metrics_table(result),
        *filter(None, [observed_text(result.observed)]),
        f"{settings_text(result)} {result.performance.remark} {nearby_text(result)}".strip(),
    ]
    for extra in filter(None, (result.grey_zone, result.subgroups, result.sweep)):
        parts += [extra.summary().headline, *extra.summary().parts]
    return Summary(headline, [*parts, account(result, [n for n in result.notes if n != misfit])])
