"""The report of a cutpoint."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bayescut.core.progress import track
from bayescut.display.plots.cutpoint import kinds_of
from bayescut.display.report.figures import Picture, narrow_axes, picture
from bayescut.display.report.methods import methods_text, reproduction
from bayescut.display.report.page import (
    Gallery,
    Note,
    Page,
    Part,
    Section,
)
from bayescut.display.report.sections import RESAMPLES, closing_sections, repeated_sections
from bayescut.display.report.sliders import sliders
from bayescut.display.text import accuracy_tables, cutpoint_wording, floor_wording, wording

if TYPE_CHECKING:
    from bayescut.analyses.binary.calibration import Calibration
    from bayescut.analyses.binary.decision import DecisionCurve
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.analyses.compare import Comparison

_CAPTIONS = {
    "densities": "How {feature} is distributed in each class.",
    "roc": "The ROC curve: sensitivity and specificity at every single cut. The dot is the rule.",
    "precision-recall": (
        "The precision-recall curve: at every single cut, the proportion of positive calls that "
        "are right against the proportion of positives found. The dot is the rule."
    ),
    "probability": "The proportion of rows that {positive}, along {feature}.",
    "resamples": RESAMPLES,
    "criterion": "The criterion at each cut. Where the curve is flat, many cuts do about as well.",
    "grey-zone": "The rule-out and the rule-in cut, and the grey zone between them.",
    "decision": "The decision curve. At your own threshold, the highest line does the most good.",
    "calibration": "Observed against predicted probability, in groups of held-out rows.",
}
_TITLES = {"decision": "Is it worth using?", "calibration": "Calibration"}
_SWEEP = "The cut with the least expected cost, at each cost ratio and prevalence."
_GALLERY = ("densities", "precision-recall", "roc", "probability", "resamples", "criterion")


def cutpoint_page(result: Cutpoint, comparison: Comparison[Cutpoint] | None = None) -> Page:
    """Given a `comparison` that the result leads, it shows those methods."""
    summary = result.summary()
    return Page(
        kind="Cutpoint report" if result.stated is None else "Report on a stated cut",
        subject=wording.subject_text(result),
        headline=summary.headline,
        verdict=str(summary.parts[0]),
        supported=result.separates and result.table.youden > 0 and not result.may_be_chance,
        facts=list(facts_of(result)),
        notes=[
            *filter(None, [result.selection, floor_wording.floors_text(result)]),
            *cutpoint_wording.cautions(result),
        ],
        aside=wording.observed_text(result.observed),
        sections=list(_sections(result, comparison)),
    )


def facts_of(result: Cutpoint) -> Iterator[tuple[str, str, str]]:
    for name in (
        "sensitivity",
        "ppv" if cutpoint_wording.is_rare(result) else "specificity",
        "auc",
    ):
        metric, title = result.metrics[name], cutpoint_wording.metric_title(result, name)
        columns = result.performance.columns
        kind = (
            "validated" if "validated" in columns and metric.validated is not None else "apparent"
        )
        figure, interval = wording.figures_within([getattr(metric, kind)], metric.interval)
        yield (
            f"{title}, {columns[kind].lower()}" if result.stated is None else title,
            figure,
            "" if interval == "-" else f"{wording.level_text(result)} {interval}",
        )
    yield "Rows used", f"{result.study.observations:,}", cutpoint_wording.class_sizes_text(result)


def _sections(result: Cutpoint, comparison: Comparison[Cutpoint] | None) -> Iterator[Section]:
    lowest, highest = result.sample.range
    is_rare = cutpoint_wording.is_rare(result)  # the ROC curve then hides the false alarms
    shown = [kind for kind in kinds_of(result) if is_rare or kind != "precision-recall"]
    most = 1 if lowest == highest else 6 if is_rare else 4
    kinds = [kind for kind in _GALLERY if kind in shown][:most]
    pictures = [_picture(result, kind) for kind in track(kinds, len(kinds), "Figures")]
    yield Section("Figures", [Gallery(pictures)])
    rows = "of known class" if result.marker.follow_up else "used"
    counted = f"How the rule sorts the rows {rows}: {wording.rule_text(result)}."
    nearby = cutpoint_wording.nearby_text(result)
    title = "The 2\N{MULTIPLICATION SIGN}2 table"
    yield Section(title, [counted, cutpoint_wording.confusion_table(result), nearby])
    yield Section("Performance", _performance(result))
    worth = worth_sections(result)
    yield from worth.values()
    results, skipped = (comparison.results, comparison.skipped) if comparison else result.beside()
    yield from repeated_sections(result, results, skipped)
    if result.grey_zone:
        yield Section("Grey zone", [result.grey_zone.summary(), _picture(result, "grey-zone")])
    if result.sweep:
        drawing = picture(result.sweep.plot(narrow_axes()).figure, "sweep", _SWEEP)
        yield Section("Costs and prevalence", [result.sweep.summary(), drawing])
    yield from other_cuts(result)
    warning = (
        "Move the cut, or say how common the condition is and how costly a miss. These figures "
        "are apparent: a cut picked here will do less well on new rows."
    )
    yield Section("Try other cuts", [warning, sliders(result)])
    call = reproduction(result, comparison) if result.marker.given else None
    yield from closing_sections(result, methods_text(result, results, worth), call)


def worth_sections(result: Cutpoint) -> dict[DecisionCurve | Calibration, Section]:
    """The decision curve and the calibration where there are any, each with its section."""
    found: dict[str, DecisionCurve | Calibration] = {}
    if result.cuts or result.can_hold_out:
        found["decision"] = result.decision_curve()
    if result.can_hold_out:
        found["calibration"] = result.calibration()
    return {
        own: Section(
            _TITLES[kind],
            [own.summary(), picture(own.plot(narrow_axes()).figure, kind, _CAPTIONS[kind])],
        )
        for kind, own in found.items()
    }


def other_cuts(result: Cutpoint) -> Iterator[Section]:
    """The table of cuts, at a few that span the marker."""
    rules = result.views.round_rules()
    columns = result.views.thresholds([rule.cuts[0] for rule in rules])
    key = (
        "Each cut as a rule by itself, with its true and false positives and negatives. In "
        f"brackets is the {wording.level_text(result)}, a score interval that does not allow for "
        f"picking a cut from this table. {cutpoint_wording.prevalence_text(result)} The table of "
        "all cuts is a separate file: the download “Every cut” in the app, the option --table of "
        "the command, or result.thresholds() in Python."
    )
    if rules:
        yield Section("Other cuts", [key, accuracy_tables.thresholds_table(rules, columns, result)])


def _picture(result: Cutpoint, kind: str) -> Picture:
    caption = _CAPTIONS[kind].format(
        feature=result.marker.feature, positive=cutpoint_wording.are_positive(result)
    )
    return picture(result.plot(narrow_axes(), kind=kind).figure, kind, caption)


def _performance(result: Cutpoint) -> list[Part]:
    key = (
        f"{cutpoint_wording.settings_text(result)} Sensitivity is the proportion of positives that "
        "the rule finds, and specificity the proportion of negatives that it clears. The Youden "
        "index is their sum minus 1. PPV and NPV are the chances that a positive and a negative "
        "result are right, LR+ and LR- their likelihood ratios, and AUC the area under the ROC "
        "curve."
    )
    remark = result.performance.remark
    if result.stated is not None:
        return [cutpoint_wording.metrics_table(result), key, Note(remark)]
    meaning = "Apparent figures are measured on the rows that chose the rule."
    return [f"{meaning} {remark}", cutpoint_wording.metrics_table(result), key]
