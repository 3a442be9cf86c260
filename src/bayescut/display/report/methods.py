"""The methods paragraph of a cutpoint, and the call that reproduces it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from bayescut.core.summary import Statement
from bayescut.display.report import calls
from bayescut.display.report.citing import Citations, exclusions, software
from bayescut.display.report.commands import command
from bayescut.display.report.page import Code, Prose
from bayescut.io.kinds import gathered
from bayescut.io.roles import COSTS
from bayescut.outcomes.binary.criteria import CRITERIA
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import METHODS

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.analyses.compare import Comparison
    from bayescut.io.records import Marker

# Written out even at their defaults, which a later version might change.
_ALWAYS_STATED = ("method", "criterion", "n_resamples", "rng")


def methods_text(
    result: Cutpoint, others: Mapping[str, Cutpoint] | None = None, shown: Iterable[Any] = ()
) -> Prose:
    """What was done, in the words of a paper: the sentences of each record, in order.

    `others` are the results by method that are shown beside this one, and `shown` any further
    analyses of it.
    """
    extras = (*shown, result.grey_zone, result.subgroups, result.sweep)
    further = [sentence for own in extras if own for sentence in own.methods()]
    beside = [own for own in (others or {}).values() if own is not result]
    ways = [vars(own.settings)["method"].described() for own in beside]
    shape = result.shape.methods if result.shape else ()
    return paragraphs(result, shape, [*_floor_chances(result), *further], ways)


def paragraphs(
    result: RuleResult,
    checks: Iterable[Statement],
    further: Iterable[str | Statement],
    other_methods: Sequence[str],
) -> Prose:
    """The rows and the choice of the rule with any `checks`, then every later step."""
    opening, *rows = result.study.methods()
    records = (result.uncertainty, result.performance, result.significance)
    ways = "; ".join(f"by {way}" for way in other_methods)
    return Citations().prose(
        [opening, *exclusions(result.rows), *rows, *result.choice.methods, *checks],
        [
            *(sentence for record in records for sentence in record.methods),
            *further,
            *([f"For comparison, the analysis was repeated {ways}."] if ways else []),
            software(getattr(result.settings, "rng", None)),
        ],
    )


def _floor_chances(result: Cutpoint) -> Iterator[str]:
    if result.floors and result.cuts:
        yield (
            "The probability that the rule meets each such bound in the population was read from "
            "the confidence limits of the proportions behind it."
        )


def reproduction(
    result: Cutpoint, comparison: Comparison[Cutpoint] | None = None, **further: Any
) -> Code:
    """The call that gives this result again, or the comparison that it leads."""
    kind = result.marker.kind
    given = given_columns(result, kind)
    columns = [given.pop("x"), given.pop("y")]
    options = data_arguments(result.marker) | settings_arguments(result.settings)
    options |= {
        role: own for role, own in given.items() if role not in COSTS or result.goal.has_costs
    }
    options["grey_zone"] = result.grey_zone and result.grey_zone.wanted
    code = analysis_call(result, comparison, columns, options | further)
    if not (sweep := result.sweep):
        return code
    ratios, prevalences = sweep.cost_ratios, sweep.prevalences
    flags = {"sweep": True, "sweep_ratios": ratios, "sweep_prevalences": prevalences}
    swept = f"sweep = bc.sweep(result, cost_ratios={ratios}, prevalences={prevalences})"
    return Code(f"{code.text}\n{swept}", command("cutpoint", columns, options | flags))


def data_arguments(marker: Marker) -> dict[str, Any]:
    """The file and the positive label, for two classes. An outcome in time has its own event."""
    positive = None if marker.follow_up else marker.positive
    return {"data": calls.data(marker.file), "positive": positive}


def given_columns(result: RuleResult, kind: Any, **names: str) -> dict[str, Any]:
    """Each role's column as a call gives it. `kind` is the outcome, if it is an object."""
    marker = result.marker
    known = {"x": marker.feature, "y": marker.outcome, **marker.weighting.names, "by": marker.by}
    known |= names | (kind.columns if kind else {})
    variables = {role: re.sub(r"\W", "_", role) for role in marker.given} | {"by": "group"}
    given = {
        role: calls.column(own, known[role], marker.file, variables[role])
        for role, own in marker.given.items()
    }
    return gathered(kind, given)


def analysis_call(
    result: RuleResult,
    comparison: Comparison[Any] | None,
    columns: Sequence[Any],
    options: dict[str, Any],
) -> Code:
    """The call of `assess`, `compare` or `cutpoint`, whichever gave the result."""
    if result.stated is not None:
        return calls.call("assess", [result.stated, *columns], options)
    if comparison:
        methods = [_by_name(vars(own.settings)["method"]) for own in comparison.results.values()]
        return calls.call("compare", columns, options | {"method": None, "methods": methods})
    return calls.call("cutpoint", columns, options)


def settings_arguments(settings: Any) -> dict[str, Any]:
    """The options that a reproducing call has to give."""
    values = {field: getattr(settings, field.name) for field in fields(settings)}
    return {
        field.name: _by_name(value)
        for field, value in values.items()
        if field.name in _ALWAYS_STATED or value != field.default
    }


def _by_name(value: Any) -> Any:
    """A method or a criterion as its name, where that says it all."""
    name = getattr(value, "name", None)
    known = METHODS if isinstance(value, Method) else CRITERIA
    return name if isinstance(name, str) and known.get(name) == value else value
