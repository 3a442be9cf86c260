"""The report of risk groups."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bayescut.core.output import check_target
from bayescut.core.state import off_screen
from bayescut.core.summary import Statement, p_text
from bayescut.core.types import FilePath
from bayescut.display import risk_wording, wording
from bayescut.display.plots.risk_groups import risk_kinds
from bayescut.display.report import calls
from bayescut.display.report.figures import Picture, narrow_axes, picture
from bayescut.display.report.methods import (
    analysis_call,
    given_columns,
    paragraphs,
    settings_arguments,
)
from bayescut.display.report.page import REPORT_SUFFIXES, Code, Gallery, Page, Part, Prose, Section
from bayescut.display.report.sections import RESAMPLES, closing_sections, repeated_sections
from bayescut.io.covariates import COVARIATE

if TYPE_CHECKING:
    from bayescut.analyses.compare import Comparison
    from bayescut.analyses.risk_groups.result import RiskGroups

_CAPTIONS = {
    "survival": "Kaplan-Meier curves, with pointwise bands and the rows still at risk.",
    "hazard": "The hazard along {feature}, over that of an average row. A threshold shows as a "
    "step. Where the hazard changes steadily, a cut is only a convenience, and {feature} itself "
    "tells more.",
    "statistic": "The log-rank statistic at each cut. Where it is flat, many do about as well.",
    "resamples": RESAMPLES,
}
_KEY = (
    "The hazard ratio is the high-risk group's rate of events over the low-risk group's. The "
    "concordance is the chance that, of two rows, the one with the earlier event is in the "
    "higher-risk group, with a half for two in the same group."
)


@off_screen()
def write_risk_report(
    result: RiskGroups, path: FilePath, comparison: Comparison[RiskGroups] | None = None
) -> None:
    """Write the report. Given a `comparison` that the result leads, it shows those methods."""
    inputs = [result.marker.source]
    check_target(path, REPORT_SUFFIXES, inputs)
    headline, verdict = risk_wording.opening(result)
    is_sound = bool(result.cuts) and not (result.may_be_chance or risk_wording.is_reversed(result))
    Page(
        kind="Risk groups report" if result.stated is None else "Report on stated risk groups",
        subject=f"{result.marker.feature} as a marker of the time until {result.study.event_name}",
        headline=headline,
        verdict=verdict,
        supported=result.separates and is_sound,
        facts=list(_facts(result)),
        notes=[
            *filter(None, [result.selection]),
            *risk_wording.findings(result),
            *risk_wording.cautions(result),
        ],
        sections=list(_sections(result, comparison)),
    ).write(path, inputs)


def _facts(result: RiskGroups) -> Iterator[tuple[str, str, str]]:
    kind = risk_wording.headline_kind(result)
    for name, metric in result.metrics.items() if result.cuts else ():
        if name != "intermediate_hazard_ratio":
            interval = (
                f"{wording.level_text(result)} {risk_wording.metric_span(name, metric.interval)}"
            )
            yield (
                risk_wording.TITLES[name] + (f", {kind}" if result.stated is None else ""),
                risk_wording.metric_text(name, getattr(metric, kind)),
                interval if metric.interval else "",
            )
    yield "Rows used", f"{result.study.observations:,}", f"{result.study.events:,} with the event"


def _sections(result: RiskGroups, comparison: Comparison[RiskGroups] | None) -> Iterator[Section]:
    kinds = [kind for kind in risk_kinds(result) if kind in _CAPTIONS]
    yield Section("Figures", [Gallery([_picture(result, kind) for kind in kinds])])
    meaning = (
        "The median is the time by which half have had the event. The mean is the restricted mean: "
        "the time free of the event, on average, up to the stated time."
    )
    if result.study.ordered.competing.any():
        meaning += " Both are as if no competing event could happen, so they are not real times."
    yield Section("The groups", [risk_wording.groups_table(result), meaning])
    if result.cuts:
        table, test = risk_wording.metrics_table(result), result.proportionality
        checked = f"No evidence against proportional hazards ({p_text(test.p_value)})."
        is_kept = test.p_value >= 0 and not test.is_rejected
        parts: list[Part] = [
            risk_wording.settings_text(result),
            table,
            f"{_KEY} {checked}" if is_kept else _KEY,
        ]
        yield Section("Performance", parts)
    results, skipped = (comparison.results, comparison.skipped) if comparison else result.beside()
    yield from repeated_sections(result, results, skipped)
    call = _reproduction(result, comparison) if result.marker.given else None
    yield from closing_sections(result, risk_methods_text(result, results), call)


def _picture(result: RiskGroups, kind: str) -> Picture:
    caption = _CAPTIONS[kind].format(feature=result.marker.feature)
    return picture(result.plot(narrow_axes(), kind=kind).figure, kind, caption)


def risk_methods_text(result: RiskGroups, results: Mapping[str, RiskGroups]) -> Prose:
    """What was done, in the words of a paper. `results` are those by method that are shown."""
    curves = Statement(
        "Survival was estimated by the Kaplan-Meier method, with pointwise intervals on the "
        f"log-log scale, and the mean was restricted to {risk_wording.duration(result.mean_until)}."
    )
    subgroups = result.subgroups.methods() if result.subgroups else ()
    others = [own.search for own in results.values() if own is not result]
    ways = [search.method.description for search in others if search]
    return paragraphs(result, (), [*result.proportionality.methods(), curves, *subgroups], ways)


def _reproduction(result: RiskGroups, comparison: Comparison[RiskGroups] | None) -> Code:
    roles = [role for role in result.marker.given if role.startswith(COVARIATE)]
    names = {role: own.name for role, own in zip(roles, result.marker.covariates, strict=True)}
    given = given_columns(result, result.study.follow_up.given, **names)
    columns, adjust = [given.pop("x"), given.pop("y")], [given.pop(role) for role in roles]
    options: dict[str, Any] = {"data": calls.data(result.marker.file)}
    options |= settings_arguments(result.settings) | {"criterion": None} | given
    options |= settings_arguments(result.sizes) if result.sizes else {}
    is_named = all(isinstance(own, str | int) for own in adjust)
    options["adjust"] = (
        adjust if is_named else dict(zip(names.values(), adjust, strict=True))
    ) or None
    options["mean_until"] = result.options.mean_until
    return analysis_call(result, comparison, columns, options)
