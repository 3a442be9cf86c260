"""The exact optimum over every gap between distinct values."""

from dataclasses import dataclass

import numpy as np

from bayescut.core.types import Bools, Floats, Ints, Masses
from bayescut.engine.bootstrap import Resampler
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.engine.search import ROUNDING, Picks
from bayescut.engine.tally import Batch, Tally
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.base import Estimate, Method
from bayescut.outcomes.binary.search import Search, cuts_allowed
from bayescut.rules.printing import midpoint

_MANY_ROWS = 30_000
_FIRST_BLOCKS, _BRANCHES = 256, 8  # of the branch and bound; no result depends on them


@dataclass(frozen=True)
class Empirical(Method):
    """The gap between two observed values where the criterion is best; the cut is its midpoint.

    Gaps that tie are all listed in `optima`. The one with the highest Youden index is chosen; of
    those the middle one, and of two middle ones the more sensitive.

    Two cuts by a criterion other than "youden", "bayes" or "accuracy" are the best of the pairs
    that no other beats on both sensitivity and specificity. Past 1,500 distinct values that search
    narrows in on a pair, and may miss the very best.

    >>> import bayescut as bc
    >>> result = bc.cutpoint(range(8), [0, 0, 1, 1, 0, 0, 1, 1], method="empirical", n_resamples=0)
    >>> result.cut, result.optima
    (1.5, ((1.0, 2.0), (5.0, 6.0)))
    """

    name = "empirical"
    description = "searching every gap between the observed values"
    cites = ("fluss",)

    def estimate(self, sample: Sample, goal: Goal, rng: int) -> Estimate:
        tally = _contenders(sample, goal) or sample.tally
        batch, values = tally.as_batch(), tally.values
        picks = _best_gaps(batch, goal, with_ties=True)
        tied = np.flatnonzero(picks.tied[0])
        ends = np.stack([values[tied], values[tied + 1]], axis=1)
        ends[ends == values[0]], ends[ends == values[-1]] = sample.range  # these may be infinite
        rules = sample.settled(_midpoints(picks, batch))
        return Estimate(rules, optima=tuple(map(tuple, ends.tolist())))

    def resampler(self, tally: Tally, goal: Goal, estimate: Estimate, rng: int) -> Resampler:
        def replicate(batch: Batch) -> tuple[Rules, Floats]:
            rules = empirical_rules(batch, goal)
            return rules, rules.matching(estimate.rules)

        return replicate


def empirical_rules(batch: Batch, goal: Goal) -> Rules:
    """The exact optimum of each resample."""
    return _midpoints(_best_gaps(batch, goal), batch)


def _contenders(sample: Sample, goal: Goal) -> Tally | None:
    """A small tally with the one best cut of a large sample, for a weighted sum as criterion.

    It is found by branch and bound. The rows are divided into blocks, and those blocks that could
    hold the best cut are divided ever more finely, down to single values.
    """
    is_large = len(sample.values) >= _MANY_ROWS and sample.masses is None
    if not (is_large and goal.weights and np.isfinite(sample.range).all()):
        return None
    starts = sample.marks(_FIRST_BLOCKS)  # the lowest value of each block
    is_open = np.ones(len(starts), bool)
    while True:
        below = sample.masses_below(np.append(starts, np.inf))
        # Youden's index decides on a second cut.
        is_open &= np.any([_may_hold_best(below, w) for w in {goal.weights, (0.5, 0.5)}], axis=0)
        inner = [
            _dividing_values(rows.values, starts[is_open], ends[is_open])
            for rows, ends in zip(sample.classes, below[:, 1:], strict=True)
        ]
        if not any(map(len, inner)):
            break
        kept = starts[is_open | np.append(True, is_open[:-1])]  # closed neighbours are pooled
        finer = np.unique(np.concatenate([kept, *inner]))
        starts, is_open = finer, is_open[starts.searchsorted(finer, "right") - 1]
    tally = Tally(starts, np.diff(below))
    return tally if cuts_allowed(tally.as_batch().below, goal)[0] == 1 else None


def _may_hold_best(below: Masses, weights: tuple[float, float]) -> Bools:
    """Which blocks may hold the best cut in either direction, given the (2, edges) rows below each.

    A cut gains w0 F0 - w1 F1, or the reverse. No cut inside a block gains more than it would with
    the block's rows of one class all below it and those of the other all above.
    """
    weighted = below / below[:, -1:] * np.array(weights)[:, None]
    gained, lost = weighted, weighted[::-1]
    best = (gained - lost)[:, 1:-1].max(axis=1, keepdims=True)
    return np.asarray((gained[:, 1:] - lost[:, :-1] >= best - 2 * ROUNDING).any(axis=0))


def _dividing_values(values: Floats, starts: Floats, ends: Ints) -> Floats:
    """Evenly spread values of a class in each block, from above its first value to a row `ends`."""
    firsts = values.searchsorted(starts, "right")
    firsts, lengths = (own[ends > firsts, None] for own in (firsts, ends - firsts))
    return values[firsts + lengths * np.arange(_BRANCHES) // _BRANCHES].ravel()


def _best_gaps(batch: Batch, goal: Goal, with_ties: bool = False) -> Picks:
    """A resample lacks some values, so each of its gaps is known by the value at its lower end."""
    usable = batch.present.copy()
    highest = usable.shape[1] - 1 - usable[:, ::-1].argmax(axis=1)
    usable[np.arange(len(batch)), highest] = False
    return Search(batch.below, usable, goal).best(cuts_allowed(batch.below, goal), with_ties)


def _midpoints(picks: Picks, batch: Batch) -> Rules:
    values = batch.tally.values
    present = np.flatnonzero(batch.present)
    row_starts = np.arange(len(batch))[:, None] * len(values)
    following = np.searchsorted(present, row_starts + picks.index, "right")
    above = present[following.clip(max=len(present) - 1)] % len(values)
    return picks.rules(batch.tally.snapped(midpoint(values[picks.index], values[above])))
