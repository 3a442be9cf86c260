"""What `cutpoint` and `assess` do with an outcome that has a score for each row."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from bayescut.analyses.scored.options import GroupOptions
from bayescut.analyses.scored.result import ScoredResult, calls_of_rows
from bayescut.analyses.scored.search import labelled
from bayescut.analyses.settings import AssessSettings, Further, Grouped, Settings
from bayescut.analyses.stated import on_marker, refuse_direction, stated_cuts
from bayescut.analyses.subgroups import with_subgroups
from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.options import sort_options
from bayescut.core.summary import Statement
from bayescut.core.types import Direction
from bayescut.engine.records import Choice, Uncertainty
from bayescut.engine.rules import Rules
from bayescut.engine.scored.study import ScoredStudy
from bayescut.io.covariates import covariate_roles
from bayescut.io.inputs import load_scored
from bayescut.io.roles import RowOptions
from bayescut.rules.rule import Rule

Found = TypeVar("Found", bound=ScoredResult)


def search_scored(kind: type[Found], x: Any, y: Any, data: Any, given: Mapping[str, Any]) -> Found:
    shared = RowOptions, Settings, Further, GroupOptions
    rows, settings, further, sizes, *options = sort_options(given, *shared, *kind.options_types)
    if sizes.split(settings).n_cuts > kind.most_cuts:  # refused before any file is read
        name = Argument("n_groups" if sizes.n_groups else "max_cuts")
        raise InputError("With this outcome a rule has one cut at most. Leave out ", name, ".")
    study = _study(kind, x, y, data, options, by=further.by, **vars(rows))
    return with_subgroups(kind.sought(study, settings, sizes, *options), settings)


def assess_scored(
    kind: type[Found], cut: Any, x: Any, y: Any, data: Any, given: Mapping[str, Any]
) -> Found:
    shared = RowOptions, AssessSettings, Grouped
    rows, settings, grouped, *options = sort_options(given, *shared, *kind.options_types)
    refuse_direction(cut, settings.direction)
    grades = cut.grades if isinstance(cut, Rule) else None
    study = _study(kind, x, y, data, options, grades=grades, by=grouped.by, **vars(rows))
    if isinstance(cut, Rule):
        rule = _renamed(cut, study)
    else:
        rule = _stated(cut, settings.direction, study, kind.most_cuts)
    if rule.grey is not None and kind.most_cuts < 2:
        raise InputError(f"The rule ({cut}) must give each row one of two labels, not a third.")
    return _assessed(kind, cut, on_marker(rule, study), settings, next(iter(options), None), study)


def _assessed(
    kind: type[Found],
    cut: Any,
    rule: Rule,
    settings: AssessSettings,
    options: Any,
    study: ScoredStudy[Any],
) -> Found:
    stated = f"The rule ({rule}) was stated for the analysis: in the terms of REMARK, its cut-offs"
    methods, notes = [Statement(f"{stated} were not derived from these data.", ("remark",))], []
    if isinstance(cut, Rule) and cut.positive not in study.labels:
        notes.append(f"The rule's call {cut.positive!r} was taken to mean {rule.positive}.")
    elif not isinstance(cut, Rule) and settings.direction == "auto":
        higher = kind.wording_type.terms(study).higher
        ranked = f"ranked by their {higher.partition(' ')[2]} in these rows"
        notes.append(f"No direction was stated, so the groups are {ranked}.")
        methods.append(Statement(f"Which values have the {higher} was taken from the data."))
    grouping = tested = kind.groups_type(study, calls_of_rows(study, rule))
    if len(rule.cuts) > 1 and not isinstance(cut, Rule):
        # Where the rows ranked the regions, pooling two of them must not save a degree of freedom.
        tested = kind.groups_type(study, np.searchsorted(rule.cuts, study.sample.values, "right"))
    reason = None if rule.cuts else "The rule has one group."
    return kind(
        rule=rule,
        study=study,
        settings=settings,
        choice=Choice("stated", "", reason, tuple(notes), tuple(methods)),
        uncertainty=Uncertainty.unknown(len(rule.cuts)),
        measure=partial(grouping.performance, (), True),
        test=partial(tested.significance, settings.confidence_level),
        stated=cut,
        reassess=partial(_assessed, kind, rule, rule, settings, options),
        grouping=grouping,
        options=options,
    )


def _study(
    kind: type[ScoredResult], x: Any, y: Any, data: Any, options: list[Any], **columns: Any
) -> ScoredStudy[Any]:
    for own in options:
        columns |= covariate_roles(getattr(own, "adjust", None))
    return kind.study_type.of(*load_scored(x, y, data=data, **columns))


def _renamed(rule: Rule, study: ScoredStudy[Any]) -> Rule:
    """A rule's positive class is taken for the high group, and its grey zone for the third."""
    low, high, _ = study.labels
    if rule.classes:
        raise InputError(
            f"The rule predicts the ordered classes {listing(rule.classes)}. To measure its groups "
            "by this outcome, state one or two of its cuts as numbers."
        )
    if rule.positive == low or (rule.negative == high and rule.positive != high):
        rule = replace(rule, low_is_positive=not rule.low_is_positive)
    return _with_labels(rule, study)


def _with_labels(rule: Rule, study: ScoredStudy[Any]) -> Rule:
    low, high, between = study.labels
    named = replace(rule, positive=high, negative=low)
    return named if rule.grey is None else replace(named, grey_label=between)


def _stated(cut: Any, direction: Direction, study: ScoredStudy[Any], most: int) -> Rule:
    """With a direction, three groups are in order. Without one, the rows rank the groups."""
    grades = study.marker.grades
    cuts = tuple(sorted(stated_cuts(cut, grades)))
    if len(cuts) > most:
        groups, allowed = ("three", "two cuts") if most == 2 else ("two", "one cut")
        raise InputError(f"There can be at most {groups} groups. State {allowed}, not {len(cuts)}.")
    rule = Rule(cuts, direction == "lower", grades=grades, grey=1 if len(cuts) == 2 else None)
    if direction != "auto":
        return _with_labels(rule, study)
    rows = study.smoothed
    falls = bool(rows.amounts[1][study.sample.values < cuts[0]].sum() > 0)
    return replace(labelled(rows.tally, Rules.one(cuts, falls), study.labels), grades=grades)
