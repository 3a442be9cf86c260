"""The report of a panel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bayescut.display.plots.panel import coefficients_height
from bayescut.display.report import calls
from bayescut.display.report.citing import Citations, exclusions, software
from bayescut.display.report.cutpoint import worth_sections
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.methods import settings_arguments
from bayescut.display.report.page import (
    Code,
    Gallery,
    Page,
    Prose,
    Section,
    rows_section,
)
from bayescut.display.text import cutpoint_wording, panel_wording, wording

if TYPE_CHECKING:
    from bayescut.analyses.panel.result import MarkerPanel

_CAPTIONS = {
    "roc": "The ROC curves on held-out rows, averaged over the folds. The dot is the rule.",
    "densities": "The score in each class. It was fitted to these rows, so this is optimistic.",
    "coefficients": "What one standard deviation of each term adds to the score.",
}
_TERMS = (
    "The coefficients are shrunk towards zero, and markers that go together share their weight, so "
    "they are no estimates of each marker's own effect. AUC alone is apparent, with higher values "
    "positive unless it says lower."
)


def panel_page(result: MarkerPanel) -> Page:
    headline, verdict = panel_wording.opening(result)
    return Page(
        kind="Panel report",
        subject=f"{len(result.members)} markers of {result.on_score.marker.outcome}",
        headline=headline,
        verdict=verdict,
        supported=result.separates,
        facts=list(_facts(result)),
        notes=list(panel_wording.cautions(result)),
        sections=list(_sections(result)),
    )


def _facts(result: MarkerPanel) -> Iterator[tuple[str, str, str]]:
    titles = {"sensitivity": "Sensitivity", "specificity": "Specificity", "auc": "AUC"}
    figures: dict[str, Any] = {title: result.metrics[name] for name, title in titles.items()}
    for title, own in (figures | {"Gain in AUC": result.gain}).items():
        interval = wording.level_and_span(result.on_score, own.interval)
        yield f"{title}, validated", wording.figure(own.validated), interval


def _sections(result: MarkerPanel) -> Iterator[Section]:
    own = result.on_score
    heights = {"roc": 4.6, "densities": 4.6, "coefficients": coefficients_height(result)}
    roc, densities, coefficients = (
        picture(result.plot(narrow_axes(heights[kind]), kind=kind).figure, kind, caption)
        for kind, caption in _CAPTIONS.items()
    )
    formula = [result.rule.definition, *panel_wording.terms_text(result.formula)]
    yield Section(
        "The score", [*formula, panel_wording.members_table(result), _TERMS, coefficients]
    )
    yield Section("Figures", [Gallery([roc, densities])])
    how = f"{own.performance.remark} {cutpoint_wording.settings_text(own)}"
    yield Section("Performance", [how, cutpoint_wording.metrics_table(own)])
    gain = f"{panel_wording.gain_text(result, 'The panel')} {panel_wording.choice_text(result)}"
    yield Section("Gain", [gain, panel_wording.gain_table(result)])
    counted = f"How the rule sorts the rows that made it: {wording.rule_text(own)}."
    title = "The 2\N{MULTIPLICATION SIGN}2 table"
    yield Section(title, [counted, cutpoint_wording.confusion_table(own)])
    worth = worth_sections(own)
    yield from worth.values()
    notes = [*own.study.weighting_text(), *panel_wording.reading_notes(result)]
    yield rows_section(result.rows, own.marker.source, notes)
    yield Section("Methods paragraph", [methods_text(result, worth), reproduction(result)])


def methods_text(result: MarkerPanel, shown: Iterable[Any] = ()) -> Prose:
    """`shown` are any further analyses of the score."""
    own = result.on_score
    named = replace(own.marker, feature=f"a score of {len(result.members)} markers")
    opening, *rows = replace(own.study, marker=named).methods()
    # The score's direction is the model's own, and no one specified it.
    cutting = [said for said in own.choice.methods if not said.text.startswith("Higher values")]
    return Citations().prose(
        [opening, *exclusions(own.rows), *rows, *panel_wording.fitting_methods(result), *cutting],
        [
            *own.performance.methods,
            *own.significance.methods,
            panel_wording.gain_methods(result),
            *(sentence for further in shown for sentence in further.methods()),
            software(result.settings.rng),
        ],
    )


def reproduction(result: MarkerPanel) -> Code:
    given = {name: calls.stated(name, value) for name, value in result.given.items()}
    columns = [given.pop("X"), given.pop("y")]
    marker = result.on_score.marker
    given["positive"] = None if marker.follow_up else marker.positive
    settings = settings_arguments(result.settings)
    return calls.call(
        "panel", columns, settings | given | {"base": list(result.settings.base) or None}
    )
