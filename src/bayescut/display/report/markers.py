"""The report of a comparison of markers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from bayescut.core.summary import Statement
from bayescut.core.types import FilePath
from bayescut.display.report import calls
from bayescut.display.report.citing import Citations, exclusions, software
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.methods import data_arguments, given_columns, settings_arguments
from bayescut.display.report.page import (
    Code,
    Gallery,
    Page,
    Part,
    Prose,
    Section,
    rows_section,
    write_report,
)
from bayescut.display.text import cutpoint_wording, marker_wording, wording
from bayescut.display.text.cutpoint_wording import class_sizes_text
from bayescut.io.markers import MARKER
from bayescut.outcomes.survival import horizon

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.analyses.markers.result import MarkerComparison

_CAPTIONS = {
    "roc": "The ROC curves, with each marker's rule as a dot. Bands that overlap do not show that "
    "two markers are alike: the paired differences are the test.",
    "differences": "Paired differences. An interval that crosses the dotted line allows for none.",
}


def write_markers_report(found: MarkerComparison, path: FilePath) -> None:
    write_report(lambda: _page(found), path, found.first.marker.source)


def _page(found: MarkerComparison) -> Page:
    first, names = found.first, wording.joined(list(found.results))
    aucs = [own["auc"] for own in found.differences.values()]
    return Page(
        kind="Comparison of markers",
        subject=f"{names} as markers of {first.marker.outcome}",
        headline=marker_wording.headline(found),
        verdict="Every marker was measured on the same rows, so the comparisons are paired. An "
        "interval shows how large a difference the rows still allow.",
        supported=any(marker_wording.differs(found, auc) for auc in aucs) or None,
        facts=list(_facts(found)),
        notes=list(marker_wording.cautions(found)),
        sections=list(_sections(found)),
    )


def _facts(found: MarkerComparison) -> Iterator[tuple[str, str, str]]:
    first, aucs = found.first, {name: own["auc"] for name, own in found.metrics.items()}
    for name, auc in aucs.items() if len(aucs) <= 3 else ():
        interval = wording.level_and_span(first, auc.interval)
        yield f"AUC of {name}", wording.figure(auc.apparent), interval
    yield "Rows used", f"{first.study.observations:,}", class_sizes_text(first)


def _sections(found: MarkerComparison) -> Iterator[Section]:
    pictures = [
        picture(found.plot(narrow_axes(height), kind=kind).figure, kind, _CAPTIONS[kind])
        for kind, height in (("roc", 5), ("differences", 3.4))
    ]
    yield Section("Figures", [Gallery(pictures)])
    areas: list[Part] = [marker_wording.areas_table(found), marker_wording.region_text(found)]
    yield Section("Areas under the curves", areas)
    kind = "validated: what to expect on new rows" if found.first.resamples else "apparent"
    key = f"The figures of the rules are {kind}. {cutpoint_wording.settings_text(found.first)}"
    yield Section("The cuts", [*marker_wording.rule_tables(found), key])
    tables = marker_wording.difference_tables(found)
    yield Section("Paired differences", [*tables, marker_wording.differences_text(found)])
    notes = [*marker_wording.weighting_text(found), *marker_wording.reading_notes(found)]
    yield rows_section(found.rows, found.first.marker.source, notes)
    yield Section("Methods paragraph", [markers_methods_text(found), _reproduction(found)])


def markers_methods_text(found: MarkerComparison) -> Prose:
    """What was done, in the words of a paper."""
    first, marker = found.first, found.first.marker

    def of_each(record: Callable[[Cutpoint], Iterable[Statement]]) -> Iterator[Statement]:
        owners = marker_wording.owners({name: record(own) for name, own in found.results.items()})
        for said, names in owners.items():
            yield replace(said, text=marker_wording.attributed(found, said.text, names))

    opening = (
        f"We compared {wording.joined(list(found.results))} as markers of {marker.outcome} "
        f"in the same {first.study.observations:,} observations ({class_sizes_text(first)}), with "
        f"{first.study.class_name(True)} as the positive class."
    )
    rows = [
        *exclusions(found.rows),
        *marker_wording.weighting_text(found),
        *marker_wording.limits_text(found),
        *(horizon.methods(marker.follow_up, marker.weighting) if marker.follow_up else ()),
    ]
    band = "The band of each ROC curve is pointwise, and inverts a score test."
    return Citations().prose(
        [opening, *rows, "Each marker was cut as follows.", *of_each(lambda r: r.choice.methods)],
        [
            *of_each(lambda own: own.uncertainty.methods),
            *of_each(lambda own: own.performance.methods),
            *of_each(lambda own: own.significance.methods),
        ],
        [*found.methods(), band, software(vars(first.settings)["rng"])],
    )


def _reproduction(found: MarkerComparison) -> Code:
    first, marker = found.first, replace(found.first.marker, given=found.given)
    roles = [role for role in found.given if role.startswith(MARKER)]
    whole = replace(first, study=replace(first.study, marker=marker))
    given = given_columns(whole, marker.kind, **dict(zip(roles, found.results, strict=True)))
    columns = {name: given.pop(role) for role, name in zip(roles, found.results, strict=True)}
    arguments = [list(columns.values()) if marker.file else columns, given.pop("y")]
    options = data_arguments(marker)
    options |= settings_arguments(first.settings) | given | vars(found.options)
    return calls.call("compare_markers", arguments, options)
