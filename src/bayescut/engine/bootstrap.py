"""A statistic repeated on a plan's resamples, and the intervals of its cuts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.progress import track
from bayescut.core.types import Floats, Interval
from bayescut.engine.plans import Plan
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Batch

# From a batch: each resample's rule, and the (resamples, cuts) values that intervals are read from.
Resampler: TypeAlias = Callable[[Batch], tuple[Rules, Floats]]


@dataclass(frozen=True, eq=False)
class Resamples:
    """What the resamples gave.

    Attributes
    ----------
    count, seed
        How many were drawn, and from what seed.
    cuts
        (count, cuts of the result): each resample's cut that faces the same way, or NaN.
    draws
        The values that intervals and differences are read from. A fitted method's are its `cuts`,
        corrected for the grid that resamples are fitted on. Those of "auto" are 1,000 draws from
        the cut's posterior, infinite where it lies beyond the rows.
    no_cut, other_shape
        How many gave no cut, and how many gave another direction or number of cuts.
    scores
        For each tally of the plan, the sum of what the outcome measured on the resamples' rules.
    figures
        (count, figures): what was measured on each resample by itself, if anything was.
    """

    count: int
    seed: int
    cuts: Floats
    draws: Floats
    no_cut: int
    other_shape: int
    scores: Floats
    figures: Floats | None = None

    def with_posterior(self, draws: Floats) -> "Resamples":
        """With these `draws`, shuffled so that two results' draws can be paired at random."""
        return replace(self, draws=np.random.default_rng(self.seed).permutation(draws))


def bootstrap(
    plan: Plan,
    replicate: Resampler,
    score: Callable[[Batch, Rules], Floats],
    estimate: Rules,
    count: int,
    seed: int,
    measure: Callable[[Batch, Rules], Floats] | None = None,
) -> Resamples:
    """Repeat an estimate on the plan's last tally, and score its rules on every one.

    Resamples are drawn a block at a time, so that memory does not grow with their number.
    `measure` gives the figures of each resample on the first tally, for paired differences.
    """
    rules, draws, scores, figures = [], [], [], []
    parts = list(blocks(count, max(len(plan.tallies[-1].values), IN_CACHE // 256)))
    for part in track(parts, len(parts), "Resampling"):
        batches = plan.draw(part.stop - part.start)
        found, values = replicate(batches[-1])
        rules.append(found)
        draws.append(values)
        scores.append([score(batch, found) for batch in batches])
        if measure:
            figures.append(measure(batches[0], found))
    n_cuts = np.concatenate([block.n_cuts for block in rules])
    differs = ~np.concatenate([block.has_shape_of(estimate) for block in rules])
    return Resamples(
        count=count,
        seed=seed,
        cuts=np.concatenate([block.matching(estimate) for block in rules]),
        draws=np.concatenate(draws),
        no_cut=int(np.sum(n_cuts == 0)),
        other_shape=int(np.sum(differs & (n_cuts > 0))),
        scores=np.sum(scores, axis=0),
        figures=np.concatenate(figures) if figures else None,
    )


def percentile_interval(draws: Floats, estimate: float, confidence_level: float) -> Interval:
    """The percentile interval of the draws that are not NaN, stretched to hold the estimate."""
    found = draws[~np.isnan(draws)]
    if not len(found):
        return np.nan, np.nan
    tail = (1 - confidence_level) / 2
    # Taking the k-th of B draws as the quantile k / (B + 1) keeps the level with few resamples.
    with np.errstate(invalid="ignore"):  # next to an infinite draw the limit is open
        limits = np.quantile(found, [tail, 1 - tail], method="weibull")
    low, high = np.where(np.isnan(limits), [-np.inf, np.inf], limits)
    return min(float(low), estimate), max(float(high), estimate)


def rank_interval(sample: Sample, draws: Floats, cut: float, confidence_level: float) -> Interval:
    """A cut's interval from its draws, with both end gaps whole: ranks cannot tell where in one.

    It ends at the lowest and highest values, unless infinite draws leave it open.
    """
    low, high = percentile_interval(draws, cut, confidence_level)
    lowest, highest = sample.tally.values[[0, -1]].tolist()
    if np.isfinite(low):
        low = float(np.nextafter(max(sample.gap(low)[0], lowest), np.inf))
    return low, min(sample.gap(high)[1], highest) if np.isfinite(high) else high
