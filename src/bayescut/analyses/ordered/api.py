"""`cutpoint` and `assess` for ordered classes."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from bayescut.analyses.ordered.options import OrderedOptions
from bayescut.analyses.ordered.result import OrderedCuts
from bayescut.analyses.ordered.screening import ScreenedStages
from bayescut.analyses.settings import AssessSettings, Further, Grouped, Settings
from bayescut.analyses.stated import on_marker, refuse_direction, stated_cuts
from bayescut.analyses.subgroups import with_subgroups
from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.options import sort_options
from bayescut.core.summary import Statement
from bayescut.core.types import Direction
from bayescut.engine.records import Choice, Uncertainty
from bayescut.io.inputs import load_scored
from bayescut.io.labels import label_key
from bayescut.io.ordered import Ordered
from bayescut.io.roles import RowOptions
from bayescut.outcomes.ordered.performance import CallRates
from bayescut.outcomes.ordered.significance import trend_significance
from bayescut.outcomes.ordered.study import OrderedStudy
from bayescut.rules.rule import Rule

screening = ScreenedStages()


def search(x: Any, y: Ordered, data: Any, given: Mapping[str, Any]) -> OrderedCuts:
    kinds = RowOptions, Settings, Further, OrderedOptions
    rows, settings, further, options = sort_options(given, *kinds)
    study = OrderedStudy.of(*load_scored(x, y, data=data, by=further.by, **vars(rows)))
    return with_subgroups(OrderedCuts.sought(study, settings, options), settings)


def assess(cut: Any, x: Any, y: Ordered, data: Any, given: Mapping[str, Any]) -> OrderedCuts:
    kinds = RowOptions, AssessSettings, Grouped, OrderedOptions
    rows, settings, grouped, options = sort_options(given, *kinds)
    refuse_direction(cut, settings.direction)
    grades = cut.grades if isinstance(cut, Rule) else None
    read = load_scored(x, y, data=data, by=grouped.by, grades=grades, **vars(rows))
    study = OrderedStudy.of(*read)
    rule = (
        _checked(cut, study) if isinstance(cut, Rule) else _stated(cut, settings.direction, study)
    )
    return _assessed(on_marker(rule, study), cut, settings, options, study)


def _assessed(
    rule: Rule, stated: Any, settings: AssessSettings, options: OrderedOptions, study: OrderedStudy
) -> OrderedCuts:
    said = (
        f"The rule ({rule.naming(study.marker.outcome)}) was stated for the analysis: its cut-offs "
        "were not chosen from these data, and so are prespecified in the terms of STARD."
    )
    methods, notes = [Statement(said, ("stard",))], []
    if settings.direction == "auto" and not isinstance(stated, Rule):
        notes.append("No direction was stated, so it is the one that does better on these rows.")
        methods.append(Statement("The direction was taken from the data."))
    rates = CallRates(rule, study, options.losses(study, settings.direction), is_stated=True)
    cuts = np.array(rule.cuts)
    return OrderedCuts(
        rule=rule,
        study=study,
        settings=settings,
        choice=Choice("stated", "", None, tuple(notes), tuple(methods)),
        uncertainty=Uncertainty.unknown(len(cuts)),
        measure=partial(rates.performance, options.has_costs),
        test=partial(trend_significance, study, "auto", settings.confidence_level, cuts),
        stated=stated,
        reassess=partial(_assessed, rule, stated, settings, options),
        rates=rates,
        options=options,
    )


def _checked(rule: Rule, study: OrderedStudy) -> Rule:
    """A rule is measured against its own classes, however they are spelled."""
    if list(map(label_key, rule.classes)) != list(map(label_key, study.classes)):
        raise InputError(
            f"The rule's classes are {listing(rule.labels)}, but the outcome's are "
            f"{listing(study.classes)}. Give the rule's as ", Argument("order"), ", or state the "
            "cuts themselves.",
        )  # fmt: skip
    return rule


def _stated(cut: Any, direction: Direction, study: OrderedStudy) -> Rule:
    grades, wanted = study.marker.grades, len(study.classes) - 1
    cuts = sorted(stated_cuts(cut, grades))
    if len(cuts) != wanted:
        raise InputError(f"{wanted + 1} classes need {wanted} cuts, not {len(cuts)}.")
    shares = study.sample.masses_between(cuts) / np.reshape(study.sample.sizes, (-1, 1))
    falls = np.trace(shares[::-1]) > np.trace(shares)
    falls = bool(falls) if direction == "auto" else direction == "lower"
    return Rule.ordered(cuts, study.classes, falls, grades=grades)
