"""Risk sets and the Kaplan-Meier estimate, for many sets of row weights at once.

Weights are shaped (..., rows), as for a batch of resamples, and curves (..., death times). A row is
at risk at the times t with entry < t <= time. A "death" is whatever event the curve is of. Here and
in the rest of this folder, Y(t) is the weight at risk at t and d(t) the weight that dies then. For
one row they are Y_i(t) and dN_i(t), which are 1 or 0.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayescut.core.types import Bools, Floats, Ints


def totals(weights: Floats, index: Ints, size: int) -> Floats:
    """The sum of the (..., rows) weights at each `index` below `size`, shaped (..., size)."""
    shape = np.broadcast_shapes(weights.shape, index.shape)
    starts = np.arange(np.prod(shape[:-1], dtype=int)).reshape(*shape[:-1], 1) * size
    places, masses = (np.broadcast_to(own, shape).ravel() for own in (index + starts, weights))
    sums: Any = np.bincount(places, masses, starts.size * size)
    return np.asarray(sums.reshape(*shape[:-1], size), float)


@dataclass(frozen=True, eq=False)
class RiskSets:
    """The ascending distinct death `times`. Row i is at risk at `times[first[i]:last[i]]`.

    `first` is None where every row is at risk from the start.
    """

    times: Floats
    died: Bools
    last: Ints
    first: Ints | None = None

    @classmethod
    def of(
        cls, time: Floats, died: Bools, entry: Floats | None = None, early: Bools | None = None
    ) -> "RiskSets":
        """A row that is censored at a death time is still at risk then, unless marked `early`.

        The curve of the censoring times needs that mark: where an event and a censoring are tied,
        the event came first, so its row was no longer at risk of being censored.
        """
        times = np.unique(time[died])
        last = np.searchsorted(times, time, "right")
        if early is not None:
            last = np.where(early & ~died, np.searchsorted(times, time), last)
        if entry is None:
            return cls(times, died, last)
        # A row that dies at its entry is at risk at that moment, as is one that dies at time zero.
        return cls(times, died, last, np.searchsorted(times, entry, "right").clip(max=last - died))

    def during(self, start: int, stop: int) -> "RiskSets":
        """The risk sets at `times[start:stop]` alone."""
        first = np.zeros_like(self.last) if self.first is None else self.first
        died = self.died & (start < self.last) & (self.last <= stop)
        last, first = (own.clip(start, stop) - start for own in (self.last, first))
        return RiskSets(self.times[start:stop], died, last, first)

    def deaths(self, weights: Floats) -> Floats:
        """The weight that dies at each time."""
        return totals(weights * self.died, self.last, len(self.times) + 1)[..., 1:]

    def at_risk(self, weights: Floats) -> Floats:
        """The weight at risk just before each time. Any other amount a row may be summed too."""
        leaving = totals(weights, self.last, len(self.times) + 1)
        if self.first is not None:
            leaving -= totals(weights, self.first, len(self.times) + 1)
        return np.cumsum(leaving[..., :0:-1], axis=-1)[..., ::-1]

    def while_at_risk(self, steps: Floats) -> Floats:
        """For each row, the sum of the (..., times) steps over the times at which it is at risk."""
        reached = np.zeros((*steps.shape[:-1], len(self.times) + 1))
        np.cumsum(steps, axis=-1, out=reached[..., 1:])
        sums = reached.take(self.last, axis=-1)
        return sums if self.first is None else sums - reached.take(self.first, axis=-1)

    def table(self, weights: Floats) -> "LifeTable":
        deaths = self.deaths(weights)
        return LifeTable(self.times, np.maximum(self.at_risk(weights), deaths), deaths)


@dataclass(frozen=True, eq=False)
class LifeTable:
    """The weight `at_risk` and the `deaths` at each of the `times`, shaped (..., times)."""

    times: Floats
    at_risk: Floats
    deaths: Floats

    @cached_property
    def hazard(self) -> Floats:
        """d(t) / Y(t), the step of the Nelson-Aalen estimate at each time."""
        hazard: Floats = self.deaths / np.where(self.deaths > 0, self.at_risk, 1)
        return hazard

    @cached_property
    def survival(self) -> Floats:
        """The Kaplan-Meier estimate S(t), the product of 1 - d(s) / Y(s) over the times s <= t."""
        return np.cumprod(1 - self.hazard, axis=-1, dtype=float)

    def survival_at(self, when: Any, *, just_before: bool = False) -> Floats:
        """The Kaplan-Meier estimate at any times, shaped (..., *when.shape)."""
        passed = np.searchsorted(self.times, when, "left" if just_before else "right")
        start = np.ones((*self.deaths.shape[:-1], 1))
        survival: Floats = np.concatenate([start, self.survival], axis=-1).take(passed, axis=-1)
        return survival


def median_time(times: Floats, survival: Floats) -> float:
    """The first of the `times` at which a curve is at most a half; NaN if there is none.

    Where it stays at exactly a half until a later death, the middle of that stretch, as in R.
    """
    reached, passed = (times[survival < 0.5 * (1 + slack)] for slack in (1e-9, -1e-9))
    if not len(reached):
        return np.nan
    return float(reached[0] / 2 + (passed if len(passed) else reached)[0] / 2)


def median_follow_up(time: Floats, censored: Bools, weights: Floats) -> float:
    """The median of the reverse Kaplan-Meier curve, whose "deaths" are the censorings."""
    sets = RiskSets.of(time, censored, early=~censored)
    return median_time(sets.times, sets.table(weights).survival)
