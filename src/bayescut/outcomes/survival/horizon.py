"""Two classes from a follow-up, "event by the horizon" or not: the sample and its checks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import scipy

from bayescut.core.errors import Argument, InputError
from bayescut.core.summary import Statement, p_text
from bayescut.core.types import Floats
from bayescut.engine.design import Design
from bayescut.engine.moments import mid_ranks
from bayescut.engine.sample import Sample
from bayescut.io.records import Marker
from bayescut.io.survival import FollowUp
from bayescut.io.weighting import Weighting
from bayescut.outcomes.survival.censoring import CensoringWeights, Observation
from bayescut.outcomes.survival.kaplan_meier import RiskSets, median_follow_up
from bayescut.outcomes.survival.logrank import logrank_scores

UNKNOWN = 2  # the class of a row that was censored before the horizon
_DEPENDENCE_LEVEL = 0.01
_FEW_OBSERVED = 0.1


def check(weighting: Weighting, follow_up: FollowUp) -> None:
    """Raise if these rows cannot be analysed at their horizon."""
    follow_up.check()
    known = ~follow_up.unknown
    weighting.of_rows(known).check(follow_up.cases[known], is_weighted=follow_up.is_hidden)
    if follow_up.entry is not None:
        _check_reach(Observation.of(follow_up))


def weighted_sample(marker: Marker, follow_up: FollowUp) -> Sample:
    """The rows of known class, each with its censoring weight."""
    known, weighting = ~follow_up.unknown, marker.weighting
    if not follow_up.is_hidden:
        return Sample.of(marker.values, marker.is_positive, weighting)
    codes = np.where(known, marker.is_positive, UNKNOWN)
    keys = [own for own in (follow_up.entry, follow_up.time) if own is not None]
    everyone = Design.of(marker.values, codes, weighting, *keys)
    observation = Observation.of(follow_up.of_rows(everyone.rows))
    factors = observation.factors(everyone.weights)
    refit = CensoringWeights(everyone, observation)
    _, design = replace(everyone, refit=refit, places=np.arange(len(factors))).reweighted(factors)
    sample = Sample.weighted(marker.values[design.rows], design)
    return replace(sample, unclassed=np.unique(marker.values[~known]))


def _check_reach(observation: Observation) -> None:
    """With delayed entry, the few rows at risk early on may all have had their event."""
    lost = observation.known & (observation.factors(np.ones(len(observation.time))) == 0)
    if lost.any():
        time = observation.time[observation.known & ~lost].max()
        raise InputError(
            f"Every row under observation at the time {time:g} had an event then, so the estimated "
            "survival is zero before the others enter. Start the follow-up later: leave out the "
            "rows that end by then, or raise the earliest times in ", Argument("entry"), ".",
        )  # fmt: skip


def account(marker: Marker, follow_up: FollowUp, risk: float) -> Iterator[str]:
    """What became of the rows by the horizon, and how the figures allow for it."""
    horizon = follow_up.horizon or np.inf
    competing = follow_up.competing & (follow_up.time <= horizon)
    kinds = follow_up.cases, competing, follow_up.unknown, np.ones_like(competing)
    cases, others, unknown, total = map(marker.weighting.count, kinds)
    given = follow_up.given
    labels = " or ".join(map(str, given.competing))
    yield (
        f"By {given.time} = {horizon:g}, {cases:,} had the event ({given.status} = {given.event}), "
        + (f"{others:,} had a competing event ({labels}) and are negative, " if labels else "")
        + f"{total - cases - others - unknown:,} were event-free and {unknown:,} had been censored."
    )
    if unknown:
        yield (
            "Rows censored by then are in no count of positives or negatives, but set the "
            "censoring weights, by which all other figures are weighted."
        )
    if follow_up.entry is not None:
        first = follow_up.entry.min()
        start = f", and figures hold for those event-free at {first:g}" if first else ""
        yield f"The weights allow for delayed entry ({given.entry}){start}."
    if follow_up.is_hidden:
        yield (
            f"The estimated risk by then is {100 * risk:.3g}%. This assumes that "
            f"{_observing(follow_up)} unrelated to {marker.feature} and to the prognosis."
        )


def methods(follow_up: FollowUp, weighting: Weighting) -> Iterator[Statement]:
    amounts = (own for own in (weighting.counts, weighting.weights) if own is not None)
    weights = reduce(np.multiply, amounts, np.ones(len(follow_up.time)))
    median = median_follow_up(follow_up.time, follow_up.censored, weights)
    if follow_up.entry is None and not np.isnan(median):
        text = f"The median follow-up, which REMARK asks for, was {median:,.4g}"
        yield Statement(f"{text} (reverse Kaplan-Meier method).", ("remark",))
    if follow_up.is_hidden:
        yield Statement(
            "Sensitivity is cumulative and specificity dynamic, with weights that are the inverse "
            "of the Kaplan-Meier probability of being under observation. Variances allow for the "
            "estimation of these weights.",
            ("blanche",),
        )


def _observing(follow_up: FollowUp) -> str:
    return "censoring is" if follow_up.entry is None else "entry and censoring are"


def doubts(marker: Marker, sample: Sample) -> Iterator[str]:
    """What these rows say against the censoring weights."""
    refit = sample.design and sample.design.refit
    if not isinstance(refit, CensoringWeights):
        return
    everyone, observation = refit.everyone, refit.observation
    values = marker.values[everyone.rows]
    ranks = mid_ranks(values, values, everyone.weights) - 0.5
    for noun, scores in _observation_scores(observation, everyone.weights):
        if (p := _association(everyone, ranks * scores)) < _DEPENDENCE_LEVEL:
            yield (
                f"{noun} depends on {marker.feature} in these rows ({p_text(p)}), which the "
                "weights assume it does not. The cut and its figures may be biased."
            )
    observed = 1 / (everyone.weights.sum() * observation.factors(everyone.weights).max())
    if observation.entry is None and observed < _FEW_OBSERVED:
        yield (
            f"Only {observed:.1%} of the rows would have been followed to the horizon, so a few "
            "carry much of the weight. An earlier horizon gives surer figures."
        )


def _observation_scores(own: Observation, weights: Floats) -> Iterator[tuple[str, Floats]]:
    """Log-rank scores of the censoring times, and of the entry times looking back from the end."""
    if not own.known.all():
        sets = RiskSets.of(own.time, ~own.known, own.entry, early=own.known)
        yield "Censoring", logrank_scores(sets, weights)
    if own.entry is not None:
        sets = RiskSets.of(-own.entry, np.ones(len(weights), bool), -own.time)
        yield "Entry", logrank_scores(sets, weights)


def _association(design: Design, products: Floats) -> float:
    """The two-sided p-value of a weighted sum whose terms have a mean of zero under the null."""
    sums = np.bincount(design.clusters, design.weights * products)
    return 2 * float(scipy.special.ndtr(-abs(sums.sum()) / np.sqrt(sums @ sums + 1e-20)))
