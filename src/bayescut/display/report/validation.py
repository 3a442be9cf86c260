"""The report of an external validation: that of a stated rule, with its development added."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from bayescut.core.summary import Summary, Table
from bayescut.display.plots.validation import drawn_metrics
from bayescut.display.report import calls
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.page import Page, Part, Prose, Section
from bayescut.display.text import panel_wording, validation_wording
from bayescut.rules.printing import number_text

if TYPE_CHECKING:
    from bayescut.analyses.applied import Applied
    from bayescut.analyses.replication import Replication

_CAPTION = "The rule where it was developed, and on these rows."


def validation_page(applied: Applied, found: Replication) -> Page:
    page: Page = applied.validation.page()
    *sections, methods = page.sections
    prose = next(part for part in methods.parts if isinstance(part, Prose))
    prose = replace(prose, paragraphs=[*prose.paragraphs, " ".join(_methods(applied, found))])
    repeated = [validation_wording.SAME_ROWS] if found.repeats_rows else []
    return replace(
        page,
        kind="Validation report",
        supported=False if repeated else page.supported,
        notes=list(dict.fromkeys([*repeated, *applied.notes, *page.notes])),
        sections=[
            *_opening(applied, found),
            *sections,
            replace(methods, parts=[prose, _call(applied)]),
        ],
    )


def _opening(applied: Applied, found: Replication) -> Iterator[Section]:
    summary: Summary = found.summary()
    parts: list[Part] = list(summary.parts or [summary.headline])
    if found.development:
        ax = found.plot(narrow_axes(1.5 + 0.45 * max(len(drawn_metrics(found)), 3)))
        parts.append(picture(ax.figure, "development", _CAPTION))
    yield Section("Development beside validation", parts)
    if panel := applied.panel:
        rows = [[str(own), number_text(own.coefficient)] for own in panel.formula.printed.terms]
        meanings = panel_wording.terms_text(panel.formula)
        yield Section(
            "The score", [panel.definition, *meanings, Table(["Term", "Coefficient"], rows)]
        )


def _methods(applied: Applied, found: Replication) -> Iterator[str]:
    if applied.panel:
        yield "The score was computed by a formula that had been fixed beforehand."
    yield "The rule was applied unchanged."
    if any(own.interval for own in found.changes.values()):
        yield (
            "Each change from its development has an interval that combines the limits of the two "
            "studies, taken as independent, by adding their distances in squares."
        )


def _call(applied: Applied) -> Part:
    given = {name: calls.stated(name, value) for name, value in applied.arguments.items()}
    return calls.call("apply", [given.pop("saved"), given.pop("data")], given)
