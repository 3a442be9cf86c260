"""The hazard as a function of the marker: in slices of the rows, and as an average of curves.

Given the baseline hazard, Cox's model is a Poisson regression of each row's death on the deaths
expected of it. The baseline here is Breslow's, from a model with one ratio for each slice.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from bayescut.core.types import Floats, Ints
from bayescut.engine.grid import Grid
from bayescut.engine.scored.average import averaged, for_plotting, posterior_band
from bayescut.engine.scored.catalogue import PRIOR
from bayescut.engine.scored.rows import effective_size, tally_of
from bayescut.engine.scored.slices import slice_medians
from bayescut.engine.scored.standardised import unit_scores
from bayescut.engine.tally import Tally
from bayescut.outcomes.survival.study import SurvivalStudy

_MOST_SLICES, _DEATHS_A_SLICE = 16, 20


def poisson(log_rate: Floats) -> tuple[Floats, Floats, Floats]:
    """The total is the number of deaths, and the exposure the number expected at the baseline."""
    rate = np.exp(log_rate.clip(max=300))
    return rate, rate, rate


@dataclass(frozen=True, eq=False)
class HazardCurve:
    """Ratios are to the hazard of an average row, whose log hazard is the mean over the slices."""

    study: SurvivalStudy

    @cached_property
    def _slices(self) -> Ints:
        """The slice of each row. They hold about equal weights, and tied rows stay together."""
        tally = self.study.sample.tally
        count = np.clip(self.study.events // _DEATHS_A_SLICE, 5, _MOST_SLICES)
        masses, slices = tally.masses[0], np.arange(len(tally.values))
        if len(masses) > count:
            places = (np.cumsum(masses) - masses / 2) / masses.sum()
            slices = np.unique((places * count).astype(int), return_inverse=True)[1]
        return slices[tally.cell_of(self.study.sample.values)]

    @cached_property
    def _amounts(self) -> tuple[Floats, Floats, Floats]:
        """Each row's weight, death and expected deaths, scaled to the rows' effective size."""
        study, slices = self.study, self._slices
        sets, weights = study.sets, study.design.weights
        size = effective_size(study.sample, unit_scores(study.scores, weights))
        weights = weights * size / weights.sum()
        deaths, by_time = np.bincount(slices, weights * sets.died), sets.deaths(weights)
        ratios, shares = np.ones(len(deaths)), np.bincount(slices, weights) / weights.sum()
        for _ in range(30):  # the baseline and the ratios in turn, each given the other
            risks = sets.at_risk(weights * ratios[slices]).clip(by_time * ratios.min())
            expected = weights * sets.while_at_risk(by_time / risks).clip(0)
            # A slice with no deaths counts as having half of one, so that its log is finite.
            by_slice = np.bincount(slices, expected) + 1e-9
            logs = np.log(np.where(deaths > 0, deaths, 0.5) / by_slice)
            logs = np.where(deaths > 0, logs, np.minimum(logs, logs[deaths > 0].min()))
            before, ratios = ratios, np.exp(logs - logs @ shares)
            if np.abs(np.log(ratios / before)).max() < 1e-3:
                break
        return weights, weights * sets.died, expected

    def observed(self, confidence_level: float) -> tuple[Floats, Floats, Floats, Floats]:
        """Each slice's median value, its ratio, and that ratio's exact Poisson limits."""
        deaths, expected = (np.bincount(self._slices, own) for own in self._amounts[1:])
        tail, is_seen = (1 - confidence_level) / 2, expected > 0
        low = np.nan_to_num(scipy.special.gammaincinv(deaths, tail))
        high = scipy.special.gammaincinv(deaths + 1, 1 - tail)
        ratio, low, high = np.stack([deaths, low, high])[:, is_seen] / expected[is_seen]
        return slice_medians(self.study.sample.values, self._slices)[is_seen], ratio, low, high

    def fitted(self, confidence_level: float) -> tuple[Floats, Floats, Floats, Floats]:
        """Values of the marker, with the ratio's posterior geometric mean and its limits."""
        tally = tally_of(self.study.sample, self._amounts)
        rows, deaths, expected = tally.masses
        grid = Grid.of(Tally(tally.values, rows[None]), deaths, expected)
        middle, low, high = np.exp(
            posterior_band(averaged(grid, poisson, for_plotting(PRIOR)), confidence_level)
        )
        return grid.nodes, middle, low, high
