"""Resamples of scored rows, and the optimism of a contrast between groups that they show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy

from bayescut.core.types import Floats, Interval
from bayescut.engine.design import Design
from bayescut.engine.plans import CELLS, UnitDraws, Units
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.engine.scored.rows import tally_of
from bayescut.engine.scored.split import BETWEEN, HIGH, LOW, calls_of, region_sums
from bayescut.engine.tally import Batch

_RELATIVE_ERROR = 0.7  # the standard error of the optimism, as a fraction of it

# From the further amounts of the high and of the low group, each (amounts, rules): the effect.
Contrast: TypeAlias = Callable[[Floats, Floats], Floats]


class ByAmounts(UnitDraws):
    """Resamples of rows or whole clusters, reduced to the sums of their amounts in cells."""

    def __init__(
        self, sample: Sample, amounts: Sequence[Floats], around: tuple[float, ...], units: Units
    ) -> None:
        assert sample.design is not None
        super().__init__(units, sample.design)
        cells = sample.tally.coarsened(CELLS, around)
        self.tallies = [tally_of(sample, amounts, cells)]
        places = cells.cell_of(sample.values), units.holding(sample.design)
        shape = len(cells.values), sum(units.strata)
        self._sums = [scipy.sparse.csr_array((own, places), shape) for own in amounts]

    def draw(self, count: int) -> list[Batch]:
        multipliers = np.ascontiguousarray(self.multipliers(count).T)
        drawn = np.empty((len(self._sums), count, len(self.tallies[0].values)))
        for sums, out in zip(self._sums, drawn, strict=True):
            out[:] = (sums @ multipliers).T
        return [Batch(self.tallies[0], drawn)]


def score_optimism(contrasts: Sequence[Contrast], batch: Batch, rules: Rules) -> Floats:
    """The sum of each rule's effect on its own resample less that on all rows, and their number.

    The result is shaped (contrasts, 2, 2). The middle axis has the high group and any intermediate
    one, each against the low group, and the last has the sum and the count. A resample in which the
    effect is unknown does not count.
    """
    drawn, whole = (region_sums(own, rules) for own in (batch, batch.tally.as_batch()))
    calls, scores = calls_of(drawn, rules), np.empty((len(contrasts), 2, 2))
    for row, group in enumerate((HIGH, BETWEEN)):
        own, others = (
            [(sums[2:] * (calls == call)).sum(axis=2) for call in (group, LOW)]
            for sums in (drawn, whole)
        )
        has_group = (rules.n_cuts > 0) & (calls == group).any(axis=1)
        for contrast, out in zip(contrasts, scores, strict=True):
            with np.errstate(divide="ignore", invalid="ignore"):
                drops = (contrast(*own) - contrast(*others))[has_group]
            out[row] = drops[np.isfinite(drops)].sum(), np.isfinite(drops).sum()
    return scores


@dataclass(frozen=True)
class Optimism:
    """How much the search inflated the groups' effects: Efron's estimate, times a `factor`.

    That estimate (Efron and Tibshirani 1993) is the mean of what `score_optimism` adds up. It is
    right for a rule that moves smoothly with the rows, but too small where the choice rests on
    noise. A resample holds two equal parts of noise, the sample's and its own. Its search then
    gains sqrt(2) times what the sample's did, and the comparison with all the rows shows half of
    that. So the optimism of a search in pure noise is sqrt(2) times Efron's estimate.
    """

    efron: Mapping[int, float]  # by the group's call
    factor: float

    @classmethod
    def of(cls, scores: Floats, effect: float, factors: Interval) -> "Optimism":
        """From one contrast's (2, 2) part of `score_optimism`.

        For a method's `factors` (a, b), the factor is a + (b - a) q^2. Here q is the fraction of
        the high group's `effect` that noise could explain: sqrt(2) Efron's estimate / effect, or 1.
        """
        totals, counts = scores.T
        high, between = (totals / counts.clip(1)).tolist()
        of_noise, (least, most) = np.sqrt(2) * max(high, 0), factors
        share = of_noise / effect if effect > of_noise else 1
        return cls({HIGH: max(high, 0), BETWEEN: between}, float(least + (most - least) * share**2))

    def __call__(self, group: int) -> float:
        return self.factor * self.efron[group]


def validated_interval(
    estimate: float, interval: Interval, validated: float, confidence_level: float
) -> Interval:
    """An effect's usual interval, moved to its validated value, but still holding the estimate.

    The correction is itself uncertain, so z times its standard error is added in quadrature to the
    distance of each limit from the estimate.
    """
    margin = (
        scipy.special.ndtri((1 - confidence_level) / 2) * _RELATIVE_ERROR * (estimate - validated)
    )
    below, above = np.hypot(np.subtract(interval, estimate), margin).tolist()
    return min(validated - below, estimate), max(validated + above, estimate)


def critical_value(design: Design, confidence_level: float) -> float:
    """The normal quantile of an interval; Student's, where the variance comes from a design."""
    normal = -float(scipy.special.ndtri((1 - confidence_level) / 2))
    if design.is_simple:
        return normal
    return normal * design.widening(np.ones(len(design.rows), bool), confidence_level)
