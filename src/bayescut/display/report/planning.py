"""The report of a planned study."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bayescut.core.options import flag
from bayescut.core.types import FilePath
from bayescut.display.report import calls
from bayescut.display.report.citing import Citations, software
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.methods import data_arguments, given_columns
from bayescut.display.report.page import (
    Code,
    Gallery,
    Page,
    Section,
    rows_section,
    write_report,
)
from bayescut.display.text import planning_wording
from bayescut.outcomes.binary.methods.catalogue import METHODS

if TYPE_CHECKING:
    from bayescut.analyses.planning.result import SampleSize


def write_plan_report(plan: SampleSize, path: FilePath) -> None:
    write_report(lambda: _page(plan), path, plan.pilot.marker.source if plan.pilot else None)


def _page(plan: SampleSize) -> Page:
    sizes = {"Cases": plan.cases, "Controls": plan.controls, "In all": plan.total}
    return Page(
        kind="Sample size",
        subject=f"a study of {plan.pilot.marker.feature if plan.pilot else 'a marker'}",
        headline=planning_wording.headline(plan),
        verdict=planning_wording.recruitment(plan),
        facts=[(name, f"{size:,}", "") for name, size in sizes.items()],
        notes=plan.notes,
        sections=list(_sections(plan)),
    )


def _sections(plan: SampleSize) -> Iterator[Section]:
    caption = "What smaller and larger studies would achieve."
    if plan.aim.loss:
        caption += " Each size is simulated anew, half as often as in the search, and so is rough."
    drawing = Gallery([picture(plan.plot(narrow_axes()).figure, "sizes", caption)])
    yield Section("Other sizes", [drawing, planning_wording.alternatives_table(plan)])
    if pilot := plan.pilot:
        notes = [*pilot.study.weighting_text(), *pilot.marker.notes]
        yield replace(
            rows_section(pilot.rows, pilot.marker.source, notes), title="The pilot's rows"
        )
    sentences = [
        *planning_wording.assumptions(plan),
        planning_wording.headline(plan),
        planning_wording.calculation(plan),
        software(plan.aim.rng),
    ]
    yield Section("Methods paragraph", [Citations().prose(sentences), _reproduction(plan)])


def _reproduction(plan: SampleSize) -> Code:
    options: dict[str, Any] = plan.arguments
    method, pilot = plan.aim.method, plan.pilot
    is_plain = method is None or METHODS.get(method.name) == method
    if method and is_plain:
        options["method"] = method.name
    if pilot is None:
        words = [word for name, value in options.items() for word in (flag(name), str(value))]
        shell = shlex.join(["bayescut", "sample-size", *words]) if is_plain else ""
        return replace(calls.call("sample_size", [], options), shell=shell)
    if not plan.has_read_pilot:
        return calls.call("sample_size", [calls.Variable("pilot", "the pilot's result")], options)
    given = given_columns(pilot, pilot.marker.kind)
    columns = [given.pop("x"), given.pop("y")]
    code = calls.call("sample_size", columns, data_arguments(pilot.marker) | given | options)
    return code if is_plain else replace(code, shell="")
