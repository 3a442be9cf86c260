"""The performance of a cut that was not chosen from these rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from bayescut.analyses.binary.bands import Bands
from bayescut.analyses.binary.grey_zone import GreyZone, sides_of
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.kinds import STATED_OPTIONS, TWO_CLASSES, kind_of, own_options
from bayescut.analyses.settings import AssessSettings, Grouped
from bayescut.analyses.stated import on_marker, refuse_direction, stated_cuts
from bayescut.analyses.subgroups import with_stated_subgroups
from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.options import documented, option, sort_options
from bayescut.core.summary import Statement
from bayescut.core.types import Direction, Label
from bayescut.engine.records import Choice, Uncertainty
from bayescut.engine.rules import Rules
from bayescut.io.inputs import load_marker
from bayescut.io.kinds import SURVIVAL, OutcomeKind
from bayescut.io.ordered import Ordered
from bayescut.io.records import Marker
from bayescut.io.roles import RowOptions
from bayescut.io.survival import Survival
from bayescut.outcomes.binary.methods.base import Estimate
from bayescut.outcomes.binary.performance import stated_performance
from bayescut.outcomes.binary.significance import rule_significance
from bayescut.outcomes.binary.study import Study
from bayescut.outcomes.survival.study import LABELS
from bayescut.rules.rule import Rule


@dataclass(frozen=True, kw_only=True)
class BandOptions:
    """How stated cuts are read."""

    bands: bool = option(
        False, "Read the stated cuts as ordered bands, each with its likelihood ratio."
    )


@documented(RowOptions, AssessSettings, Grouped, BandOptions, *STATED_OPTIONS)
def assess(
    cut: float | str | Sequence[float | str] | Rule,
    x: Any,
    y: Any,
    *,
    data: Any = None,
    **options: Any,
) -> Any:
    """Measure the performance of a prespecified cut or a saved rule.

    For two classes the intervals are exact (Clopper-Pearson). The intervals and the p-value hold
    only if the cut was not chosen from these data.

    Parameters
    ----------
    cut
        One cut, several, or a `Rule`, which brings its own direction and positive class.
        If `positive` names the rule's other class, each patient is classified as before, and that
        class counts as positive in the metrics. On a grade, a cut is the lowest word above it.
    x, y, data
        As for `cutpoint`.
    {options}

    Returns
    -------
    Cutpoint
        With no direction stated, the side that does better on these data is positive. With `by`,
        the result's `subgroups` measure the same rule in each group. A rule with a grey zone gives
        a `GreyZone`, and `bands` gives `Bands`. The other outcomes give the same kinds of result as
        for `cutpoint`.

    Examples
    --------
    >>> found = assess(3, [1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], direction="higher")
    >>> found.confusion
    Confusion(tp=3, fp=1, fn=0, tn=2)
    """
    if isinstance(cut, Rule) and len(cut.classes) > 2:
        y = _ordered_for(cut, y)
    kind, options = kind_of(y), own_options(y, options)
    as_bands = options.pop("bands", False)
    if kind is not TWO_CLASSES:
        if as_bands:
            kind.refuse("bands")
        return with_stated_subgroups(kind.module.assess(cut, x, y, data, options))
    rows, settings, grouped = sort_options(options, RowOptions, AssessSettings, Grouped)
    refuse_direction(cut, settings.direction)
    if as_bands:
        _check_bands(cut, settings)
    columns = vars(rows) | vars(grouped) | settings.cost_columns
    is_timed = isinstance(y, Survival)
    if isinstance(cut, Rule):
        if not is_timed and rows.positive is None and str(cut.positive).startswith("event by "):
            raise InputError(
                f"The rule predicts the {cut.positive}. Give a follow-up, with ", SURVIVAL,
                " and ", Argument("horizon"), ". For two classes, give ", Argument("positive"), ".",
            )  # fmt: skip
        positive = cut.positive if rows.positive is None else rows.positive
        columns |= {"grades": cut.grades} | ({} if is_timed else {"positive": positive})
    marker = _marker(cut, x, y, data, columns)
    if isinstance(cut, Rule) and is_timed and cut.positive != marker.positive:
        note = f"The rule's call {cut.positive!r} was taken to predict the {marker.positive}."
        marker = replace(marker, notes=(*marker.notes, note))
    study, settings = Study.of(marker), settings.without_columns()
    if as_bands:
        return _bands(cut, settings, study)
    rule = cut if isinstance(cut, Rule) else _stated_rule(cut, settings.direction, study)
    if isinstance(cut, Rule) and _is_negative(marker.positive, cut):
        rule = replace(rule, low_is_positive=not rule.low_is_positive)  # the same calls as before
    elif isinstance(cut, Rule) and rows.positive is None:
        _check_codes(cut, marker)
    rule = _with_classes(rule, study)
    if rule.grey is None:
        return _assessed(rule, rule if isinstance(cut, Rule) else cut, settings, study)
    rule_out, rule_in = (_assessed(side, side, settings, study) for side in sides_of(rule))
    return GreyZone(rule, rule_out, rule_in)


def _ordered_for(rule: Rule, y: Any) -> Any:
    """The outcome for a rule of ordered classes. Plain labels are taken in the rule's order."""
    if not isinstance(y, OutcomeKind):
        return Ordered(y, rule.classes)
    if kind_of(y) is TWO_CLASSES:
        raise InputError(
            f"The rule predicts the ordered classes {listing(rule.classes)}, but this outcome has "
            "two. Give the rule's classes as ", Argument("order"), ", or state one of its cuts.",
        )  # fmt: skip
    return y


def _with_classes(rule: Rule, study: Study) -> Rule:
    """The rule on the study's marker, with the study's names for the two classes."""
    marker = study.marker
    return replace(on_marker(rule, study), positive=marker.positive, negative=marker.negative)


def _check_bands(cut: Any, settings: AssessSettings) -> None:
    if isinstance(cut, Rule):
        raise InputError("A rule has its own calls. For ", Argument("bands"), ", give its `.cuts`.")
    if settings.has_costs:
        raise InputError("Costs have no effect on ", Argument("bands"), ". Leave them out.")


def _bands(cut: Any, settings: AssessSettings, study: Study) -> Bands:
    """Every cut faces the same way: with no direction, that in which they do better together."""
    grades = study.marker.grades
    cuts = Rule(tuple(sorted(stated_cuts(cut, grades))), False, grades=grades).cuts
    negatives, positives = study.sample.shares_below(np.array(cuts)).sum(axis=(1, 2))
    is_lower = {"lower": True, "higher": False}.get(settings.direction, bool(positives > negatives))
    rules = [_with_classes(Rule((own,), is_lower, grades=grades), study) for own in cuts]
    stated = [rule.printed[0] if grades else _plainly(rule.cuts[0]) for rule in rules]
    return Bands(tuple(_assessed(*own, settings, study) for own in zip(rules, stated, strict=True)))


def _plainly(cut: float) -> float:
    """A whole number as one, for the call that reproduces a result."""
    return int(cut) if cut.is_integer() else cut


def _marker(cut: Any, x: Any, y: Any, data: Any, columns: Mapping[str, Any]) -> Marker:
    """The rows. Where they lack a rule's classes, the error says how those were made."""
    try:
        return load_marker(x, y, data=data, **columns)
    except InputError as error:
        if not (isinstance(cut, Rule) and columns["positive"] == cut.positive):
            raise
        if cut.positive == LABELS[1]:
            fix = " The rule makes risk groups: to validate it, give ", SURVIVAL, "."
            raise InputError(*error.args, *fix) from error
        classes = f"The rule's classes are {cut.negative!r} and {cut.positive!r}"
        if isinstance(y, Ordered):
            # Any fault that is not the rule's is raised again here.
            own = load_marker(x, y, data=data, **{**columns, "positive": None})
            raise InputError(
                f"{classes}, but these are {own.negative!r} and {own.positive!r}. Give ",
                Argument("order"), " as for the rule, or ", Argument("positive", own.positive), ".",
            ) from error  # fmt: skip
        if " or " in f"{cut.negative}|{cut.positive}":
            merge = f" {classes}: to merge labels likewise, give ", Argument("order"), "."
            raise InputError(*error.args, *merge) from error
        raise


def _assessed(rule: Rule, stated: Any, settings: AssessSettings, study: Study) -> Cutpoint:
    goal, notes = settings.goal(study), []
    prespecified = (
        f"The rule ({rule.naming(study.marker.outcome)}) was stated for the analysis: its cut-off "
        "was not chosen from these data, and so is prespecified in the terms of STARD."
    )
    methods = [Statement(prespecified, ("stard",))]
    if settings.direction == "auto" and not isinstance(stated, Rule):
        notes.append(
            "No direction was stated, so the side that does better on these rows is positive."
        )
        methods.append(Statement("Which side of the cut-off is positive was taken from the data."))
    remark = f"Costs: {study.costs_text(goal)}." if goal.has_costs else ""
    reason = None if rule.cuts else "The rule calls everyone one class."
    result = Cutpoint(
        rule=rule,
        study=study,
        settings=settings,
        goal=goal,
        estimate=Estimate(Rules.one(rule.cuts, rule.low_is_positive)),
        choice=Choice("stated", remark, reason, tuple(notes), tuple(methods)),
        uncertainty=Uncertainty.unknown(len(rule.cuts)),
        measure=partial(stated_performance, rule, study, goal),
        test=partial(rule_significance, rule, study, settings.confidence_level),
        stated=stated,
        reassess=partial(_assessed, rule, rule, settings),
    )
    return with_stated_subgroups(result)


def _is_negative(label: Label, rule: Rule) -> bool:
    """Whether a label is the rule's negative one, as a number or as text."""
    texts = [str(own).casefold() for own in (label, rule.negative, rule.positive)]
    return label == rule.negative or texts[0] == texts[1] != texts[2]


def _check_codes(rule: Rule, marker: Marker) -> None:
    """Raise if the classes are numbered otherwise than the rule's: 1 of 1/2 is seldom 1 of 0/1."""
    codes = rule.negative, marker.negative
    if all(isinstance(code, Real) for code in codes) and rule.negative != marker.negative:
        raise InputError(
            f"The rule's classes are {rule.negative} and {rule.positive}, but {marker.outcome!r} "
            f"has {marker.positive} and {marker.negative}. Say which is the positive one with ",
            Argument("positive"), ".",
        )  # fmt: skip


def _stated_rule(cut: Any, direction: Direction, study: Study) -> Rule:
    grades = study.marker.grades
    cuts = stated_cuts(cut, grades)
    if len(cuts) % 2 == 0 and direction != "auto":
        raise InputError(
            "With an even number of cuts both ends have one class, so ",
            Argument("direction"),
            " has no effect. Leave it out, or give a Rule. For ordered bands, give ",
            Argument("bands", True),
            ".",
        )
    rule = Rule(tuple(sorted(cuts)), direction == "lower", grades=grades)
    false_alarms, hits = study.sample.masses_between(rule.cuts) @ rule.calls / study.sample.sizes
    return (
        replace(rule, low_is_positive=True) if direction == "auto" and hits < false_alarms else rule
    )
