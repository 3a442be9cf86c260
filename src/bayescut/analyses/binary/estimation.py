"""The steps of a search for a cut, each of which gives a record."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from bayescut.analyses.settings import Settings
from bayescut.core.summary import Statement
from bayescut.core.types import Interval
from bayescut.engine.bootstrap import Resamples, bootstrap, percentile_interval, rank_interval
from bayescut.engine.plans import Plan, plan_for
from bayescut.engine.records import Choice, Uncertainty
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.outcomes.binary.criteria import CRITERIA
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.base import Estimate, Method
from bayescut.outcomes.binary.optimism import own_rates, score_resamples
from bayescut.outcomes.binary.performance import Confusion, rule_table
from bayescut.outcomes.binary.study import Study
from bayescut.outcomes.binary.titles import floors_title, title
from bayescut.rules.rule import Rule


def estimate_of(study: Study, goal: Goal, settings: Settings) -> Estimate:
    """The estimate alone. A constant feature has no gap, and so no cut by any method."""
    sample = study.deciding(goal)
    if sample.range[0] == sample.range[1]:
        return Estimate(Rules.one((), goal.without_a_cut()[0]))
    estimate = settings.method.estimate(sample, goal, settings.rng)
    floors = [floor for floor in goal.criterion.floors if floor.confidence]
    if sample.is_simple or not floors or not estimate.rules.first_cuts:
        return estimate
    table = rule_table(study.rule(estimate.rules), sample, goal, settings.confidence_level)
    if all(floor.met(table) for floor in floors) or goal.negatives + goal.positives < 1:
        return estimate
    # The search took each class's effective size, but this rule's own is smaller: assume less.
    fewer = replace(goal, negatives=0.9 * goal.negatives, positives=0.9 * goal.positives)
    return estimate_of(study, fewer, settings)


def choice_of(study: Study, goal: Goal, method: Method, estimate: Estimate) -> Choice:
    """How a method's estimate was reached."""
    marker, criterion, notes = study.marker, goal.criterion, estimate.notes
    limits = marker.rows.below_limit or marker.rows.above_limit
    if limits and method.uses_values:
        notes += (
            "This method takes values past a detection limit as equal to the limit. "
            "The method 'empirical' uses only their rank.",
        )
    costs = f", {study.costs_text(goal)}" if goal.has_costs else ""
    floors = " and ".join(map(str, criterion.floors))
    aim = title(criterion).removeprefix("the ") + (f" with {floors}" if floors else "")
    return Choice(
        method=method.name,
        remark=f"Criterion: {aim}{costs}.",
        reason=None if estimate.rules.first_cuts else _reason(study, goal, estimate),
        notes=notes,
        methods=tuple(_search_methods(study, goal, method, estimate)),
    )


def uncertainty_of(
    rule: Rule, study: Study, goal: Goal, settings: Settings, estimate: Estimate
) -> Uncertainty:
    """Repeat the estimate on resamples, and read the cuts' intervals from them."""
    deciding, method, seed = study.deciding(goal), settings.method, settings.rng
    if not settings.n_resamples or deciding.range[0] == deciding.range[1]:
        return Uncertainty.unknown(len(rule.cuts))
    samples = list(dict.fromkeys([study.sample, deciding]))
    plan = plan_for(samples, rule.cuts, seed, study.units, method.cells(goal))
    replicate = method.resampler(plan.tallies[-1], goal, estimate, seed)
    score = partial(score_resamples, estimate.rules)
    paired = own_rates if study.units else None  # others share these resamples, to compare them
    found = bootstrap(plan, replicate, score, estimate.rules, settings.n_resamples, seed, paired)
    draws = method.posterior_cuts(plan.tallies[-1], goal, estimate) if rule.cuts else None
    if draws is None:
        intervals = tuple(_intervals(rule, deciding, found, settings))
    else:
        found, pairs = found.with_posterior(draws), zip(draws.T, rule.cuts, strict=True)
        intervals = tuple(rank_interval(deciding, *own, settings.confidence_level) for own in pairs)
    methods = resampling_methods(method.repetition, method.draws, plan, settings)
    return Uncertainty(intervals, found, methods if rule.cuts else methods[:1])


def resampling_methods(
    repetition: str, draws: str, plan: Plan, settings: Settings
) -> tuple[Statement, Statement]:
    """What was repeated on the resamples, and what a cut's interval was read from."""
    pooled = "" if plan.tallies[-1].lows is None else ", with neighbouring values pooled"
    repeated = f"{repetition} on {settings.n_resamples:,} bootstrap resamples"
    interval = f"The {100 * settings.confidence_level:g}% confidence interval"
    return (
        Statement(f"{repeated} {plan.description}{pooled}.", ("bootstrap",)),
        Statement(f"{interval} was read from the percentiles of {draws}."),
    )


def _intervals(
    rule: Rule, sample: Sample, found: Resamples, settings: Settings
) -> Iterator[Interval]:
    cells, values = Confusion.of(rule, sample), sample.tally.values
    for cut, draws in zip(rule.cuts, found.draws.T, strict=True):
        low, high = percentile_interval(draws, cut, settings.confidence_level)
        under, over = sample.gap(cut)
        by_rank_alone = not settings.method.uses_values and under < low and high <= over
        if low == high or by_rank_alone or cells.fp + cells.fn == 0:
            # The resamples agree only because the rows say nothing of what lies inside this gap.
            low, high = min(low, np.nextafter(under, np.inf)), max(high, over)
        low, high = np.clip([low, high], np.nextafter(values[0], np.inf), values[-1]).tolist()
        yield low, high


def _reason(study: Study, goal: Goal, estimate: Estimate) -> str:
    marker, (lowest, highest) = study.marker, study.sample.range
    if lowest == highest:
        return f"{marker.feature} is constant: every row has the value {lowest:g}."
    everyone = study.class_name(bool(estimate.rules.low_is_positive[0]))
    side = "" if goal.direction == "auto" else f" with {goal.direction} values positive"
    if floors := " and ".join(map(str, goal.criterion.floors)):
        noun = goal.criterion.noun
        if goal.without_a_cut()[1] > -np.inf:
            return (
                f"Calling everyone {everyone} meets the {noun} ({floors}), "
                f"and no cut{side} that meets it does better."
            )
        return (
            f"No cut{side} meets the {noun} ({floors}). "
            f"The figures are those of calling everyone {everyone}."
        )
    if goal.level is not None and estimate.fit and not estimate.crossings:
        return (
            "The fitted curves never cross inside the data's range, "
            f"so it is best to call everyone {everyone}."
        )
    name = goal.criterion.name
    nouns = {"sensitivity": "floor", "specificity": "floor", "fpr": "ceiling", "fnr": "ceiling"}
    hint = f" Put a {nouns[name]} on {name} instead." if name in nouns else ""
    return f"By {title(goal.criterion)}, no cut{side} beats calling everyone {everyone}.{hint}"


def _search_methods(
    study: Study, goal: Goal, method: Method, estimate: Estimate
) -> Iterator[Statement]:
    criterion = goal.criterion
    aim = f"{'maximise' if criterion.maximize else 'minimise'} {title(criterion)}"
    aim += floors_title(criterion)
    cites: tuple[str, ...] = ()
    if criterion == CRITERIA["youden"]:
        aim, cites = f"{aim} (sensitivity + specificity - 1)", ("youden", *method.cites)
    elif goal.has_costs:
        aim = f"minimise the expected cost, with {study.costs_text(goal)}"
        aim += f",{floors_title(criterion)}" if criterion.floors else ""
    yield Statement(f"We sought the cut-off that would {aim}, by {method.described()}.", cites)
    if method.uses_values and (study.marker.rows.below_limit or study.marker.rows.above_limit):
        yield Statement("The method took values past a detection limit as the limit's value.")
    yield from method.further_steps(goal, estimate)
    yield Statement(_shape(goal))
    status = "No cut-off was prespecified, and none could be chosen from these data; the search was"
    until = ""
    if estimate.rules.first_cuts:
        status = "The cut-off was not prespecified: it was chosen from these data, and so is"
        until = " until it is tested in an independent sample"
    yield Statement(f"{status} exploratory in the terms of STARD{until}.", ("stard",))


def _shape(goal: Goal) -> str:
    side = "The direction was taken from the data"
    if goal.direction != "auto":
        side = f"{goal.direction.capitalize()} values were specified as positive"
    if (goal.direction, goal.max_cuts) == ("auto", "auto"):
        return f"{side}, and a second cut-off was allowed only if the data clearly supported one."
    most = goal.max_cuts
    allowed = "one cut-off was" if most in (1, "auto") else f"up to {most} cut-offs were"
    return f"{side}, and {allowed} allowed."
