"""The steps of a search for ordered cuts, each of which gives a record."""

from dataclasses import replace
from functools import partial

import numpy as np

from bayescut.analyses.binary.estimation import resampling_methods
from bayescut.analyses.settings import Settings
from bayescut.core.errors import InputError
from bayescut.core.summary import Statement
from bayescut.core.types import Floats
from bayescut.engine.bootstrap import bootstrap, rank_interval
from bayescut.engine.plans import plan_for
from bayescut.engine.records import Choice, Uncertainty
from bayescut.engine.rules import Rules
from bayescut.engine.search import beats
from bayescut.engine.tally import Batch
from bayescut.outcomes.ordered.methods import ORDERED_METHODS, ObservedCuts
from bayescut.outcomes.ordered.performance import score_ordered
from bayescut.outcomes.ordered.search import Losses
from bayescut.outcomes.ordered.study import OrderedStudy


def search_of(study: OrderedStudy, losses: Losses, method: str) -> ObservedCuts:
    lowest, highest = study.sample.range
    if lowest == highest:
        raise InputError(
            f"{study.marker.feature} is constant, so it has no cuts: every row has the value "
            f"{lowest:g}. Choose another marker."
        )
    return ORDERED_METHODS[method](study.sample.tally, losses)


def ordered_choice(found: ObservedCuts, method: str, has_costs: bool) -> Choice:
    losses, notes = found.losses, []
    aim = remark = "the sum of the classes' correct rates"
    if has_costs:
        shares, costs = losses.texts.values()
        remark = f"the expected cost, at the prevalences {shares}"
        aim = f"{remark}, and with these costs of each call for each true class in turn: {costs}"
    side = "The direction was taken from the data."
    if losses.direction != "auto":
        side = f"{losses.direction.capitalize()} values were specified as more severe."
    if not all(losses.open_ends):
        unbounded = replace(found, losses=replace(losses, open_ends=(True, True)))
        if beats(unbounded.picks.score, found.picks.score)[0]:
            notes.append(
                "It would be better still never to call the class at one end, but no cut can be "
                "stated past the last grade or a detection limit. Merge it with its neighbour."
            )
    methods = (
        f"We sought the ordered cut-offs that would {'minimise' if has_costs else 'maximise'} "
        f"{aim}, by {found.description}.",
        side,
    )
    status = Statement(
        "The cut-offs were not prespecified: they were chosen from these data, and so are "
        "exploratory in the terms of STARD until they are tested in an independent sample.",
        ("stard",),
    )
    said = (*map(Statement, methods), status)
    return Choice(method, f"Criterion: {remark}.", None, tuple(notes), said)


def ordered_uncertainty(
    study: OrderedStudy, found: ObservedCuts, settings: Settings
) -> Uncertainty:
    """Repeat the search on resamples, and read the cuts' intervals from them or the posterior."""
    estimate, seed, level = found.estimate, settings.rng, settings.confidence_level
    cuts = estimate.first_cuts
    if not settings.n_resamples:
        return Uncertainty.unknown(len(cuts))

    def replicate(batch: Batch) -> tuple[Rules, Floats]:
        rules = found.resampled(batch)
        return rules, rules.matching(estimate)

    plan = plan_for([study.sample], cuts, seed, study.units, found.cells)
    score = partial(score_ordered, bool(estimate.low_is_positive[0]))
    resamples = bootstrap(plan, replicate, score, estimate, settings.n_resamples, seed)
    cells = plan.tallies[0]
    if (draws := found.posterior_cuts(cells)) is not None:
        resamples = resamples.with_posterior(draws)
    # A draw that never calls the class at an end leaves the interval open there.
    is_past = resamples.draws <= cells.values[0], resamples.draws > cells.values[-1]
    resamples = replace(resamples, draws=np.select(is_past, [-np.inf, np.inf], resamples.draws))
    intervals = []
    for own, cut in zip(resamples.draws.T, cuts, strict=True):
        low, high = rank_interval(study.sample, own, cut, level)
        intervals.append((min(low, cut), max(high, cut)))
    methods = resampling_methods(found.repetition, found.draws, plan, settings)
    return Uncertainty(tuple(intervals), resamples, methods)
