"""How well a rule does: on the rows that chose it, on new rows, and within what limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Bools
from bayescut.engine.bootstrap import Resamples
from bayescut.engine.design import Design
from bayescut.engine.records import Metric, Performance
from bayescut.engine.sample import Sample
from bayescut.outcomes.binary.auc import auc_metric
from bayescut.outcomes.binary.floors import budget_rows, named_metrics
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.intervals import (
    Limit,
    clopper_pearson,
    score_limit,
    two_sided_z,
)
from bayescut.outcomes.binary.measures import Metrics, measure_of
from bayescut.outcomes.binary.optimism import corrected_table
from bayescut.outcomes.binary.study import Study
from bayescut.outcomes.binary.table import METRICS, TwoByTwo
from bayescut.rules.rule import Rule

_ALLOWANCE_FOR_LEAD = ", with an allowance for any lead of the sample's own rule over those rules"


@dataclass(frozen=True)
class Confusion:
    """The rows in each cell of the 2x2 table, by their counts but not their weights."""

    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, rule: Rule, sample: Sample) -> "Confusion":
        rows = sample.unweighted
        fp, tp = (rows.masses_between(rule.cuts) @ rule.calls).tolist()
        return cls(tp, fp, rows.sizes[1] - tp, rows.sizes[0] - fp)


def rule_table(rule: Rule, sample: Sample, goal: Goal, confidence_level: float) -> TwoByTwo:
    """A rule's table on a sample. With weights or clusters, each proportion has effective rows."""
    calls = np.array([rule.calls, np.subtract(1, rule.calls)])
    (fp, tn), (tp, fn) = sample.masses_between(rule.cuts) @ calls.T
    table = goal.of_sizes(*sample.sizes).table(tp / (tp + fn), tn / (tn + fp))
    if sample.design is None or sample.is_simple:
        return table
    effective = effective_rows(sample.design, rule.is_positive(sample.values), confidence_level)
    return replace(table, effective_rows=effective)


def effective_rows(
    design: Design, called: Bools, confidence_level: float, names: Iterable[str] = ()
) -> dict[str, float]:
    """The effective rows behind each proportion, or the named ones, where these rows are called."""
    ill = design.codes == 1
    among = {"sensitivity": ill, "specificity": ~ill, "ppv": called, "npv": ~called}
    among |= dict.fromkeys(["accuracy", "alerts", "prevalence"], ill | ~ill)
    hits = {"alerts": called, "prevalence": ill}
    return {
        name: design.effective_rows(hits.get(name, ill == called), among[name], confidence_level)
        for name in names or among
    }


def searched_performance(
    rule: Rule, study: Study, goal: Goal, resamples: Resamples | None, confidence_level: float
) -> Performance:
    """The figures of a rule that these rows chose."""
    tables: list[list[TwoByTwo]] = []
    for index, sample in enumerate(dict.fromkeys([study.sample, study.deciding(goal)])):
        tables.append([apparent := rule_table(rule, sample, goal, confidence_level)])
        if resamples and rule.cuts:
            untied = min(len(sample.tally.values) / sum(sample.unweighted.sizes), 1)
            tables[-1].append(corrected_table(apparent, resamples.scores[index], goal, untied))
        elif resamples:
            tables[-1].append(apparent)
    optimism = resamples.scores[0, -1] / resamples.count if resamples else None
    metrics, methods = _metrics(rule, study, goal, tables, optimism, confidence_level, score_limit)
    if not resamples:
        remark = "No resamples were drawn, so the figures are only apparent, and optimistic."
        said = Statement(
            "No resamples were drawn, so performance is apparent, which is optimistic."
        )
        return Performance(metrics, {"apparent": "Apparent"}, remark, (said, *methods))
    other = "another direction or number of cuts" if rule.cuts else "a cut"
    counts = ((resamples.no_cut, "no cut"), (resamples.other_shape, other))
    gave = " and ".join(f"{count:,} gave {what}" for count, what in counts if count)
    remark = (
        f"Validated figures are what to expect of this rule on new rows, from {resamples.count:,} "
        f"resamples (seed {resamples.seed}){', of which ' + gave if gave else ''}."
    )
    columns = {"apparent": "Apparent", "validated": "Validated"}
    return Performance(metrics, columns, remark, (*_validation(rule, goal), *methods))


def stated_performance(
    rule: Rule, study: Study, goal: Goal, confidence_level: float
) -> Performance:
    """The figures of a rule that these rows did not choose: apparent and validated are one."""
    samples = study.sample, study.deciding(goal)
    tables = [[rule_table(rule, own, goal, confidence_level)] * 2 for own in dict.fromkeys(samples)]
    metrics, methods = _metrics(rule, study, goal, tables, None, confidence_level, clopper_pearson)
    sizes = "" if study.sample.is_simple else " at the effective sample sizes"
    remark = (
        f"The intervals rest on exact binomial limits{sizes} (the AUC's is DeLong's). They hold "
        "only if the cut was not chosen from these rows."
    )
    exact = Statement(
        f"The {100 * confidence_level:g}% confidence intervals of proportions are exact; those of "
        "other measures derive from the exact limits of sensitivity and specificity.",
        ("clopper",),
    )
    return Performance(metrics, {"apparent": "Estimate"}, remark, (exact, *methods))


def _validation(rule: Rule, goal: Goal) -> Iterator[Statement]:
    if rule.cuts:
        lead = "" if goal.criterion.floors else _ALLOWANCE_FOR_LEAD
        yield Statement(
            "Apparent performance was measured on the whole sample. Validated sensitivity and "
            "specificity are the apparent ones less their optimism, estimated from how each "
            "resample's rule did on the observations it drew, on all and on those it left out"
            f"{lead}."
        )
        yield Statement(
            "The interval of each measure spans the score intervals around the apparent and the "
            "validated estimate, with the exact limit for a proportion near 0 or 1.",
            ("wilson", "clopper"),
        )


def _metrics(
    rule: Rule,
    study: Study,
    goal: Goal,
    tables: list[list[TwoByTwo]],
    auc_optimism: float | None,
    confidence_level: float,
    limit: Limit,
) -> tuple[Metrics, list[Statement]]:
    """`tables` holds the apparent table and any validated one, last for the rows by their costs."""
    z = two_sided_z(confidence_level)
    rows = budget_rows(goal.criterion) or study.observations
    find = partial(_metric, _stacked(tables[0]), z=z, limit=limit, rows=rows)
    metrics = {
        name: find(name) for name in dict.fromkeys([*METRICS, *named_metrics(goal.criterion)])
    }
    if goal.has_costs:
        metrics["cost"] = _cost(tables[-1], goal, z, limit, _variance_of_costs(rule, study, goal))
    higher = {"higher": True, "lower": False}.get(rule.direction or goal.direction)
    metrics["auc"], auc = auc_metric(study.sample, higher, auc_optimism, confidence_level)
    whose = "a stated" if goal.prevalence else "the sample's"
    prevalence = Statement(
        f"Measures that depend on prevalence, such as predictive values, assume {whose} "
        f"prevalence of {100 * tables[0][0].prevalence:.3g}%."
    )
    if study.sample.is_simple:
        return Metrics(metrics, find), [auc, prevalence]
    text = (
        "Each proportion's limits used its effective sample size, after Korn and Graubard (1998)."
    )
    return Metrics(metrics, find), [Statement(text), auc, prevalence]


def _stacked(tables: list[TwoByTwo]) -> TwoByTwo:
    """The apparent table and any validated one, as one table of arrays."""
    sensitivity, specificity = np.array([[own.sensitivity, own.specificity] for own in tables]).T
    return replace(tables[0], sensitivity=sensitivity, specificity=specificity)


def _metric(tables: TwoByTwo, name: str, z: float, limit: Limit, rows: int = 1) -> Metric:
    """A metric of `_stacked` tables, with an interval that spans the intervals around each.

    The truth is near the validated figure where the choice of cut made the apparent one optimistic,
    and near the apparent one where it happened not to.
    """
    measure = measure_of(name, rows)
    estimates = np.asarray(measure.of(tables)).tolist()
    if len(estimates) == 1:
        return Metric(estimates[0])
    low = np.fmin.reduce([*measure.limit(tables, -z, limit), *estimates])
    high = np.fmax.reduce([*measure.limit(tables, z, limit), *estimates])
    interval = (np.nan, np.nan) if np.isnan(estimates[0]) else (float(low), float(high))
    return Metric(estimates[0], estimates[1], interval)


def _cost(tables: list[TwoByTwo], goal: Goal, z: float, limit: Limit, variance: float) -> Metric:
    """The expected cost of a row: the error rate where each class counts by its cost, rescaled."""
    weight, all_wrong = goal.class_costs[1], float(goal.value(goal.table(0, 0)))
    found = _metric(replace(_stacked(tables), stated_prevalence=weight), "accuracy", z, limit)
    if found.validated is None or found.interval is None:
        return Metric(all_wrong * (1 - found.apparent))
    accuracies = found.apparent, found.validated, *found.interval
    apparent, validated, high, low = (all_wrong * (1 - accuracy) for accuracy in accuracies)
    below, above = np.hypot([apparent - low, high - apparent], z * np.sqrt(variance)).tolist()
    return Metric(apparent, validated, (max(apparent - below, 0), apparent + above))


def _variance_of_costs(rule: Rule, study: Study, goal: Goal) -> float:
    """What it adds to the expected cost's variance that each class's mean cost is estimated too."""
    costs, design = study.marker.weighting.costs, study.sample.design
    if costs is None or design is None:
        return 0.0
    codes, prevalence = design.codes, goal.table(0, 0).prevalence
    weights = design.weights / np.bincount(codes, design.weights)[codes]
    relative = costs[design.rows] / study.mean_costs[codes]
    is_wrong = rule.is_positive(study.sample.values) != codes
    rate = np.bincount(codes, weights * relative * is_wrong)[codes]
    weights *= np.array([(1 - prevalence) * goal.cost_fp, prevalence * goal.cost_fn])[codes]
    estimated, known = (
        design.variance(weights * scores, codes >= 0)
        for scores in (relative * is_wrong - rate, relative * (is_wrong - rate))
    )
    return max(estimated - known, 0)
