"""The reports of stated cuts that make more than two calls: ordered bands, and a grey zone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bayescut.core.summary import Statement, Summary, Table
from bayescut.display.report.citing import Citations, exclusions, software
from bayescut.display.report.cutpoint import facts_of, other_cuts
from bayescut.display.report.figures import picture
from bayescut.display.report.methods import reproduction
from bayescut.display.report.page import Code, Page, Section
from bayescut.display.report.sections import closing_sections, narrow_forest_axes
from bayescut.display.text.accuracy_tables import BAND_RATIOS
from bayescut.display.text.wording import subject_text

if TYPE_CHECKING:
    from bayescut.analyses.binary.bands import Bands
    from bayescut.analyses.binary.grey_zone import GreyZone
    from bayescut.analyses.binary.result import Cutpoint

_CAPTION = "How far a value in each band multiplies the odds of the positive class."


def bands_page(found: Bands) -> Page:
    like, summary = found.first, found.summary()
    stated = replace(like, stated=[own.stated for own in found.each_cut])
    call = reproduction(stated, bands=True) if like.marker.given else None
    parts = [part for part in summary.parts[:-1] if part != found.remark]
    methods = [*found.methods(), *like.choice.methods[1:]]
    opening = Summary(summary.headline, [found.remark, *parts])
    return _page("Report on ordered bands", found, like, opening, found.notes, methods, call)


def grey_zone_page(zone: GreyZone) -> Page:
    like, summary = zone.rule_out, zone.summary()
    call = reproduction(replace(like, stated=zone.rule)) if like.marker.given else None
    stated = (
        f"The rule ({zone.rule.naming(like.marker.outcome)}) was stated for the analysis: its "
        "cut-offs were not chosen from these data, and so are prespecified in the terms of STARD."
    )
    methods = [Statement(stated, ("stard",)), Statement(BAND_RATIOS)]
    opening, notes = replace(summary, parts=summary.parts[:-1]), like.study.doubts
    return _page("Report on a grey zone", zone, like, opening, notes, methods, call)


def _page(
    kind: str,
    found: Bands | GreyZone,
    like: Cutpoint,
    summary: Summary,
    notes: Sequence[str],
    methods: Iterable[Statement],
    call: Code | None,
) -> Page:
    """The `summary` opens with its verdict, and has no account of the rows."""
    verdict, *parts = summary.parts
    assert not isinstance(verdict, Table)
    figure = found.plot(narrow_forest_axes(len(found.bands))).figure
    opening, *rows = like.study.methods()
    groups = like.subgroups.methods() if like.subgroups else ()
    prose = Citations().prose(
        [opening, *exclusions(like.rows), *rows, *methods],
        [*like.performance.methods, *groups, software()],
    )
    return Page(
        kind=kind,
        subject=subject_text(like),
        headline=summary.headline,
        verdict=verdict,
        facts=list(facts_of(like))[2:],  # the others are of one cut alone
        notes=notes,
        sections=[
            Section("Bands", [*parts, picture(figure, "bands", _CAPTION)]),
            *other_cuts(like),
            *closing_sections(like, prose, call),
        ],
    )
