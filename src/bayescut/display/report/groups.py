"""The report of a rule that sorts rows into groups, put together from its `RuleWording`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bayescut.core.state import off_screen
from bayescut.display.report import calls
from bayescut.display.report.figures import Picture, narrow_axes, picture
from bayescut.display.report.methods import (
    analysis_call,
    given_columns,
    paragraphs,
    settings_arguments,
)
from bayescut.display.report.page import Code, Gallery, Page, Prose, Section
from bayescut.display.report.sections import RESAMPLES, closing_sections, repeated_sections
from bayescut.display.text.rule_wording import RuleWording
from bayescut.io.covariates import COVARIATE

if TYPE_CHECKING:
    from bayescut.analyses.compare import Comparison


@off_screen()
def group_page(words: RuleWording[Any], comparison: Comparison[Any] | None = None) -> Page:
    """The report. Given a `comparison` that the result leads, it shows those methods."""
    result = words.result
    headline, verdict = words.opening()
    return Page(
        kind=words.report_titles[result.stated is not None],
        subject=words.subject,
        headline=headline,
        verdict=verdict,
        supported=words.is_supported,
        facts=list(words.facts()),
        notes=[*filter(None, [result.selection]), *words.findings(), *words.cautions()],
        sections=list(_sections(words, comparison)),
    )


def _sections(words: RuleWording[Any], comparison: Comparison[Any] | None) -> Iterator[Section]:
    result, captions = words.result, {"resamples": RESAMPLES, **words.captions}
    pictures = [
        _picture(result, kind, captions[kind]) for kind in words.plots() if kind in captions
    ]
    yield Section("Figures", [Gallery(pictures)])
    further = *filter(None, [words.groups_key()]), *words.further_tables()
    yield Section("The groups", [words.groups_table(), *further])
    if words.has_metrics:
        key = filter(None, [words.metrics_key()])
        yield Section("Performance", [words.settings_text(), words.metrics_table(), *key])
    results, skipped = (comparison.results, comparison.skipped) if comparison else result.beside()
    yield from repeated_sections(result, results, skipped)
    call = _reproduction(words, comparison) if result.marker.given else None
    yield from closing_sections(result, group_methods_text(words, results), call)


def _picture(result: Any, kind: str, caption: str) -> Picture:
    figure = result.plot(narrow_axes(), kind=kind).figure
    return picture(figure, kind, caption.format(feature=result.marker.feature))


def group_methods_text(words: RuleWording[Any], results: Mapping[str, Any]) -> Prose:
    """What was done, in the words of a paper. `results` are those by method that are shown."""
    result = words.result
    subgroups = result.subgroups.methods() if result.subgroups else ()
    ways = [words.method_description(own) for own in results.values() if own is not result]
    return paragraphs(result, (), [*words.further_methods(), *subgroups], ways)


def _reproduction(words: RuleWording[Any], comparison: Comparison[Any] | None) -> Code:
    result, (outcome, own_options) = words.result, words.call_parts()
    roles = [role for role in result.marker.given if role.startswith(COVARIATE)]
    names = {role: own.name for role, own in zip(roles, result.marker.covariates, strict=True)}
    given = given_columns(result, outcome, **names)
    columns, adjust = [given.pop("x"), given.pop("y")], [given.pop(role) for role in roles]
    options: dict[str, Any] = {"data": calls.data(result.marker.file)}
    options |= settings_arguments(result.settings) | {"criterion": None} | given | own_options
    is_named = all(isinstance(own, str | int) for own in adjust)
    by_name = dict(zip(names.values(), adjust, strict=True))
    options["adjust"] = (adjust if is_named else by_name) or None
    return analysis_call(result, comparison, columns, options)
