"""The methods paragraph of a cutpoint, and the call that reproduces it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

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
    from bayescut.analyses.compare import Comparison
    from bayescut.analyses.result import Cutpoint

# Written out even at their defaults, which a later version might change.
_ALWAYS_STATED = ("method", "criterion", "n_resamples", "rng")


def methods_text(result: Cutpoint, others: Mapping[str, Cutpoint] | None = None) -> Prose:
    """What was done, in the words of a paper: the sentences of each record, in order.

    `others` are the results by method that are shown beside this one.
    """
    opening, *rows = result.study.methods()
    records = (result.uncertainty, result.performance, result.significance)
    shape = result.shape.methods if result.shape else ()
    further = [own.methods() for own in (result.grey_zone, result.subgroups, result.sweep) if own]
    return Citations().prose(
        [opening, *exclusions(result.rows), *rows, *result.choice.methods, *shape],
        [
            *(sentence for record in records for sentence in record.methods),
            *_floor_chances(result),
            *(sentence for sentences in further for sentence in sentences),
            *_compared([own for own in (others or {}).values() if own is not result]),
            software(getattr(result.settings, "rng", None)),
        ],
    )


def _floor_chances(result: Cutpoint) -> Iterator[str]:
    if result.floors and result.cuts:
        yield (
            "The probability that the rule meets each minimum in the population was read from beta "
            "distributions of the proportions behind it."
        )


def _compared(others: Sequence[Cutpoint]) -> Iterator[str]:
    if ways := [f"by {vars(own.settings)['method'].described()}" for own in others]:
        yield f"For comparison, the analysis was repeated {'; '.join(ways)}."


def reproduction(result: Cutpoint, comparison: Comparison[Cutpoint] | None = None) -> Code:
    """The call that gives this result again, or the comparison that it leads."""
    marker, file = result.marker, result.marker.file
    names = {"x": marker.feature, "y": marker.outcome, **marker.weighting.names, "by": marker.by}
    kind = marker.follow_up and marker.follow_up.given
    names |= kind.columns if kind else {}
    given = {
        role: calls.column(own, names[role], file, "group" if role == "by" else role)
        for role, own in marker.given.items()
        if role not in COSTS or result.goal.has_costs
    }
    given = gathered(kind, given)
    columns = [given.pop("x"), given.pop("y")]
    options: dict[str, Any] = {"data": calls.data(file)}
    options["positive"] = None if kind else marker.positive
    options |= settings_arguments(result.settings) | given
    options["grey_zone"] = result.grey_zone and result.grey_zone.wanted
    if result.stated is not None:
        return calls.call("assess", [result.stated, *columns], options)
    if comparison:
        methods = [_by_name(vars(own.settings)["method"]) for own in comparison.results.values()]
        return calls.call("compare", columns, options | {"method": None, "methods": methods})
    code = calls.call("cutpoint", columns, options)
    if not (sweep := result.sweep):
        return code
    ratios, prevalences = sweep.cost_ratios, sweep.prevalences
    flags = {"sweep": True, "sweep_ratios": ratios, "sweep_prevalences": prevalences}
    swept = f"sweep = bc.sweep(result, cost_ratios={ratios}, prevalences={prevalences})"
    return Code(f"{code.text}\n{swept}", command("cutpoint", columns, options | flags))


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
