"""The mean of the empirical cuts of many resamples."""

from dataclasses import dataclass

import numpy as np

from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.errors import whole_number
from bayescut.core.limits import MAX_RESAMPLES
from bayescut.core.options import option
from bayescut.core.types import Floats
from bayescut.engine.bootstrap import Resampler
from bayescut.engine.plans import CELLS, resample
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Batch, Tally
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.base import Estimate, Method
from bayescut.outcomes.binary.methods.empirical import empirical_rules

# Bags for each resample of the interval. So few widen it by about 3%.
_INNER_BAGS = 16


@dataclass(frozen=True)
class Bagged(Method):
    """The mean of the empirical cuts of stratified resamples (bags).

    The sample's own optimum sets the number of cuts and their direction, and each bag's cuts that
    face the same way are averaged. Where the mean misses a floor, the optimum itself is kept.

    >>> import bayescut as bc
    >>> x, y = range(20), [0] * 9 + [1, 0] + [1] * 9
    >>> 9 < bc.cutpoint(x, y, method=bc.Bagged(bags=500), n_resamples=0).cut < 10
    True
    """

    bags: int = option(200, "For bagged: how many resamples are averaged.")

    name = "bagged"
    description = "averaging the best observed cut over bootstrap resamples (bagging)"
    departure = "averages the optima of many resamples"

    def __post_init__(self) -> None:
        whole_number("bags", self.bags, 1, MAX_RESAMPLES)

    def described(self) -> str:
        return f"{self.description}, with {self.bags:,} resamples in the average"

    def estimate(self, sample: Sample, goal: Goal, rng: int) -> Estimate:
        whole = sample.tally.as_batch()
        own = empirical_rules(whole, goal)
        pooled = sample.tally.coarsened(CELLS, own.first_cuts).as_batch()
        rules = _averaged(own, pooled, goal, self.bags, np.random.default_rng([rng, 1]))
        return Estimate(_within_floors(rules, own, whole, goal), details={"bags": self.bags})

    def resampler(self, tally: Tally, goal: Goal, estimate: Estimate, rng: int) -> Resampler:
        generator = np.random.default_rng([rng, 2])

        def replicate(batch: Batch) -> tuple[Rules, Floats]:
            own = empirical_rules(batch, goal)
            rules = _averaged(own, batch, goal, min(self.bags, _INNER_BAGS), generator)
            rules = _within_floors(rules, own, batch, goal)
            return rules, rules.matching(estimate.rules)

        return replicate


def _averaged(own: Rules, batch: Batch, goal: Goal, bags: int, rng: np.random.Generator) -> Rules:
    offsets, found = np.zeros((2, *own.cuts.shape))
    for part in blocks(bags, len(batch) * IN_CACHE // 256):  # 256 resamples at a time
        times = part.stop - part.start
        repeated = Rules(own.cuts.repeat(times, axis=0), own.low_is_positive.repeat(times))
        cuts = empirical_rules(resample(batch, times, rng), goal).nearest(repeated)
        moves = (cuts - repeated.cuts).reshape(len(batch), times, -1)
        offsets += np.nansum(moves, axis=1)
        found += np.sum(~np.isnan(moves), axis=1)
    cuts = batch.tally.snapped(own.cuts + offsets / np.maximum(found, 1))
    crossed = np.asarray((np.diff(cuts, axis=1) <= 0).any(axis=1))
    return Rules(cuts, own.low_is_positive).replaced(crossed, own)


def _within_floors(rules: Rules, own: Rules, batch: Batch, goal: Goal) -> Rules:
    for floor in goal.criterion.floors:
        table = goal.table(*rules.performance(batch.shares_below(rules.cuts)))
        rules = rules.replaced(~floor.met(table), own)
    return rules
