"""The sections that the report of a rule on one feature has, whatever the outcome."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from bayescut.display.plots.side_by_side import draw_comparison, draw_subgroups
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.page import Code, Note, Part, Prose, Section, rows_section

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult

RESAMPLES = (
    "The cut in each bootstrap resample. Some methods take the interval from adjusted cuts or from "
    "posterior draws, which an outline then shows. The wider the spread, the less sure the cut is."
)
_PART_OF_ANOTHER = "This result is part of a larger analysis, whose call reproduces it."


def repeated_sections(
    result: RuleResult, results: Mapping[str, RuleResult], skipped: Mapping[str, str]
) -> Iterator[Section]:
    """The same search by other methods, and in subgroups."""
    if results:
        yield Section("Methods side by side", list(_side_by_side(result, results, skipped)))
    if groups := result.subgroups:
        parts: list[Part] = [groups.summary()]
        if groups.results:
            ax = draw_subgroups(groups, narrow_forest_axes(len(result.marker.group_labels)), result)
            shown = "The cut" if result.stated is None else "How the rule does"
            parts.append(picture(ax.figure, "subgroups", f"{shown} in each subgroup."))
        yield Section("Subgroups", parts)


def closing_sections(result: RuleResult, methods: Prose, call: Code | None) -> Iterator[Section]:
    """The account of rows, then the methods paragraph with the call, if there is one."""
    notes = [*result.study.weighting_text(), *result.marker.notes]
    yield rows_section(result.rows, result.marker.source, notes)
    yield Section("Methods paragraph", [methods, call or _PART_OF_ANOTHER])


def narrow_forest_axes(rows: int) -> Axes:
    """Axes for so many named rows, each with an estimate and its interval."""
    return narrow_axes(1.3 + 0.32 * max(rows, 3))


def _side_by_side(
    result: RuleResult, results: Mapping[str, RuleResult], skipped: Mapping[str, str]
) -> Iterator[Part]:
    yield (
        f"The same rows and criterion by each method. This report rests on the first, "
        f"{next(iter(results))}. The others show how far the answer depends on that choice; "
        "picking the best row afterwards would make its figures optimistic."
    )
    yield from (Note(p) if isinstance(p, str) else p for p in result.tabulated("Method", results))
    yield from (f"{name} was not run. {reason}" for name, reason in skipped.items())
    if any(found.cuts for found in results.values()):
        ax = draw_comparison(results, skipped, narrow_forest_axes(len(results) + len(skipped)))
        yield picture(ax.figure, "methods", "The cut by each method.")
