"""The summary of a cutpoint between two classes."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bayescut.core.summary import Summary, Table, p_text
from bayescut.display.text.accuracy_tables import FURTHER_TITLES
from bayescut.display.text.floor_wording import floors_text, saturation_text
from bayescut.display.text.wording import (
    FEW_ROWS,
    account,
    few_resamples_text,
    figure,
    figures_within,
    intervals_text,
    is_unstable,
    level_and_span,
    level_text,
    listing,
    marked,
    misfit_text,
    observed_text,
    outcome_text,
    percent,
    rule_with_interval,
    ties_text,
    value_text,
)
from bayescut.outcomes.binary.floors import budget_rows
from bayescut.outcomes.binary.measures import measure_of
from bayescut.rules.printing import is_bare

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.outcomes.binary.nearby import Nearby

_FEW_CALLS = 5
_RARE = 0.02  # at a lower prevalence, a specificity of 98% still gives mostly false alarms
_ALSO_CALLED = {"sensitivity": "recall", "ppv": "precision"}


def is_rare(result: "Cutpoint") -> bool:
    """Whether positives are so few that precision and recall tell more than specificity."""
    return result.table.prevalence < _RARE


def are_positive(result: "Cutpoint") -> str:
    """What is said of the positive rows: "are malignant", or "have died = 1"."""
    label = result.marker.positive
    if result.marker.follow_up:
        return f"have the {label}"
    return f"{'have' if is_bare(label) else 'are'} {outcome_text(result, label)}"


def classes_text(result: "Cutpoint") -> str:
    """What is separated from what."""
    labels = result.marker.positive, result.marker.negative
    return " from ".join(outcome_text(result, label) for label in labels)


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
    interval = level_and_span(result, result.metrics["youden"].interval)
    return (
        f"{evidence(result)} But this rule may do no better than chance: its own Youden index "
        f"could be 0 ({interval})."
    )


def expectation(result: "Cutpoint") -> str:
    """How well a searched rule does, in plain words; empty where that may be chance."""
    names = ("alert_rate", "ppv") if is_rare(result) else ("specificity",)
    found = [result.metrics[name].validated for name in ("sensitivity", *names)]
    shares = [percent(share) for share in found if share is not None and not math.isnan(share)]
    if not result.cuts or result.may_be_chance or len(shares) < len(found):
        return ""
    does = "find about {} of positives and clear {} of negatives"
    if is_rare(result):
        does = "find about {} of positives by flagging {} of rows, of which {} are positive"
    return f"On new rows the rule should {does.format(*shares)}."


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


def class_sizes_text(result: "Cutpoint") -> str:
    sizes = result.study.sizes
    censored = result.study.observations - sizes.positives - sizes.negatives
    text = f"{sizes.positives:,} positive, {sizes.negatives:,} negative"
    return f"{text}, {censored:,} censored" if censored else text


def confusion_table(result: "Cutpoint") -> Table:
    cells, positive, negative = result.confusion, result.marker.positive, result.marker.negative
    return Table(
        [result.marker.outcome, f"called {positive}", f"called {negative}"],
        [
            [str(positive), f"{cells.tp:,}", f"{cells.fn:,}"],
            [str(negative), f"{cells.fp:,}", f"{cells.tn:,}"],
        ],
    )


def metric_title(result: "Cutpoint", name: str) -> str:
    """A metric's name in print. For a rare event, or if the user did, it gives the other name."""
    if title := FURTHER_TITLES.get(name):
        return title
    criterion, other = result.goal.criterion, _ALSO_CALLED.get(name)
    title = measure_of(name, budget_rows(criterion) or result.study.observations).title
    is_named = any(floor.metric == other for floor in criterion.floors)
    return f"{title} ({other})" if other and (is_named or is_rare(result)) else title


def metrics_table(result: "Cutpoint") -> Table:
    columns, rows = result.performance.columns, []
    for name, metric in result.metrics.items():
        estimates = [getattr(metric, kind) for kind in columns]
        cells = figures_within(estimates, metric.interval)
        if name == "alerts":
            ends = " to ".join(f"{end:,.0f}" for end in metric.interval or ())
            cells = [*("-" if own is None else f"{own:,.0f}" for own in estimates), ends or "-"]
        rows.append([metric_title(result, name), *cells])
    return Table(["", *columns.values(), level_text(result)], rows)


def nearby_text(result: "Cutpoint") -> str:
    """The share of positives on each side of each cut, and whether it bears the cut out."""
    if result.stated is not None:
        return ""
    sentences, calls, level = [], result.rule.calls, 1 - result.settings.confidence_level
    for index, (cut, near) in enumerate(zip(result.rule.printed, result.nearby, strict=True)):
        text = f"Of the {near.rows:,} rows nearest to {cut.removeprefix('>')}, "
        text += f"{percent(near.share)} {are_positive(result)}"
        if not math.isnan(near.below + near.above):
            text += f" ({percent(near.below)} below the cut, {percent(near.above)} above)"
            if result.separates:  # in noise the shares always seem to bear out the chosen cut
                text += _nearby_verdict(near, calls[index + 1] == 1, level)
        sentences.append(f"{text}.")
    return " ".join(sentences)


def _nearby_verdict(near: "Nearby", is_rising: bool, level: float) -> str:
    """Even at a sound cut, chance often reverses so few rows, so a doubt needs a test."""
    fewer, more = (near.below, near.above) if is_rising else (near.above, near.below)
    if fewer > more:
        if near.sides_differ(level):
            return ": the reverse of the rule, so these rows do not confirm the cut's exact place"
        return ": the reverse of the rule, but by no more than chance can explain"
    if near.expected is None:
        return ""
    target = percent(near.expected)
    if fewer <= near.expected <= more:
        return f", either side of the {target} that the criterion aims at"
    if near.is_off_target(level):
        return f"; the criterion aims at {target}, so another cut nearby may do better"
    return f"; the criterion aims at {target}, and chance can explain the difference"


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


def doubts(result: "Cutpoint") -> Iterator[str]:
    """Why the result may be less sure than it looks."""
    goal, marker, sizes = result.goal, result.marker, result.study.sizes
    for size, label in zip(sizes.effective, (marker.negative, marker.positive), strict=True):
        if round(size) < FEW_ROWS:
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
    if result.cuts and is_unstable(result):
        yield (
            "The rule's shape is unstable. A cut's interval comes only from the resamples that "
            "had such a cut, so it understates the doubt."
        )


def cautions(result: "Cutpoint") -> Iterator[str]:
    """What else the method found, then the doubts."""
    yield from filter(None, [result.rule.caution, misfit_text(result.shape), *result.choice.notes])
    yield from filter(None, [saturation_text(result)])
    yield from ties_text(result, result.optima)
    if len(result.crossings) > len(result.cuts):
        places = listing([value_text(result, crossing) for crossing in result.crossings])
        yield f"The fitted curves cross at {places}; the rule keeps {len(result.cuts)} of these."
    if len(result.cuts) > 1:
        yield "The AUC ranks the rows one way only, so it understates a rule with several cuts."
    yield from doubts(result)
    yield from few_resamples_text(result)


def settings_text(result: "Cutpoint") -> str:
    """The method, the criterion and the prevalence."""
    method = f"Method: {result.choice.method}." if result.stated is None else ""
    return " ".join(filter(None, [method, result.choice.remark, prevalence_text(result)]))


def summary(result: "Cutpoint") -> Summary:
    """What to do and how far to trust it, then the figures, and last how they were reached."""
    headline, lead = opening(result)
    if result.grey_zone:
        rule = result.grey_zone.rule.naming(result.marker.outcome)
        lead += f" The grey-zone analysis below has a rule of its own: {rule}."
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
