"""Inverse probability of censoring weights, their effect on variances, and pseudo-values.

A row censored before the horizon has no known class. Every other row is weighted by the inverse of
its chance of being under observation when its class became known, which is at its event or at the
horizon (Blanche, Dartigues and Jacqmin-Gadda 2013). That chance is estimated as Y(t) / S(t-), where
Y is the weight at risk and S the Kaplan-Meier curve of the time until the class is known. Up to a
constant this is the Kaplan-Meier curve of the censoring times, and it allows for delayed entry too.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.design import Design
from bayescut.engine.tally import thinned
from bayescut.io.survival import FollowUp
from bayescut.outcomes.survival.kaplan_meier import LifeTable, RiskSets, totals

# Past so many rows, resamples refit the weights on about so many distinct times.
_MOST_UNPOOLED, _POOLED_TIMES = 4096, 64


@dataclass(frozen=True, eq=False)
class Observation:
    """The `time` at which each row's class became `known`, or it was censored, and its `entry`."""

    time: Floats
    known: Bools
    entry: Floats | None

    @classmethod
    def of(cls, follow_up: FollowUp) -> "Observation":
        """Rows that are event-free at the horizon become known just after its last events."""
        horizon = follow_up.horizon or np.inf
        ended = np.where(follow_up.censored, follow_up.unknown, follow_up.time <= horizon)
        time = np.where(ended, follow_up.time, np.nextafter(horizon, np.inf))
        return cls(time, ~follow_up.unknown, follow_up.entry)

    @cached_property
    def sets(self) -> RiskSets:
        return RiskSets.of(self.time, self.known, self.entry)

    def factors(self, weights: Floats) -> Floats:
        """S(t-) / Y(t) for each row under (..., rows) weights, and zero if its class is unknown."""
        table = self.sets.table(weights)
        before = table.survival_at(table.times, just_before=True)
        shares = before / np.where(table.at_risk > 0, table.at_risk, np.inf)
        factors: Floats = shares.take(self.sets.last - 1, axis=-1) * self.known
        return factors

    def pooled(self) -> tuple["Observation", Ints]:
        """The distinct histories, and each row's. A large study's neighbouring times are pooled."""
        times = np.unique(self.time if self.entry is None else np.append(self.time, self.entry))
        if len(self.time) > _MOST_UNPOOLED:
            times = np.union1d(times[thinned(len(times), _POOLED_TIMES)], times[-2:])
        keys = 2 * times.searchsorted(self.time) + self.known
        if self.entry is not None:
            keys += 2 * len(times) * (times.searchsorted(self.entry, "right") - 1)
        keys, histories = np.unique(keys, return_inverse=True)
        entry, time = times[np.array(np.divmod(keys // 2, len(times)))]
        return Observation(time, keys % 2 == 1, None if self.entry is None else entry), histories


@dataclass(frozen=True, eq=False)
class CensoringWeights:
    """The `Refit` of censoring weights. The `observation` is of the rows of `everyone`."""

    everyone: Design
    observation: Observation
    description = "censoring weights"

    @cached_property
    def _pooled(self) -> tuple[Observation, Ints]:
        return self.observation.pooled()

    @property
    def histories(self) -> Ints:
        return self._pooled[1]

    def factors(self, weights: Floats) -> Floats:
        return self._pooled[0].factors(weights)

    @cached_property
    def _table(self) -> LifeTable:
        return self.observation.sets.table(self.everyone.weights)

    def influence(self, scores: Floats) -> Floats:
        """The derivative of the sum of the scores by each row's log weight.

        A row enlarges Y(t) while it is at risk, which lowers the factors at those times. It also
        moves each step of S, and with it the factors at all later times.
        """
        sets, table = self.observation.sets, self._table
        at = totals(scores, sets.last, len(sets.times) + 1)[1:]
        survivors = table.at_risk - table.deaths
        later = (at.sum() - np.cumsum(at)) / np.where(table.hazard < 1, survivors, np.inf)
        change = sets.while_at_risk(table.hazard * later - at / table.at_risk)
        change -= sets.died * later.take(sets.last - 1)
        influence: Floats = scores + self.everyone.weights * change
        return influence


def pseudo_values(follow_up: FollowUp, weights: Floats) -> Floats:
    """A value for each row that stands for its event by the horizon (1 or 0), known or not.

    These are pseudo-values by the infinitesimal jackknife: F + (sum of w) dF / dw_i, where F is the
    Aalen-Johansen estimate of the risk. So their weighted mean is F, and their spread gives its
    variance. Without censoring each is the row's own event.
    """
    if not (follow_up.unknown.any() and follow_up.cases.any()):
        return follow_up.cases.astype(float)
    observation, rows = Observation.of(follow_up), np.arange(len(weights))
    parts = weights * observation.factors(weights) * follow_up.cases
    independent = Design(rows=rows, codes=np.zeros_like(rows), weights=weights, clusters=rows)
    influence = CensoringWeights(independent, observation).influence(parts)
    values: Floats = parts.sum() + influence * weights.sum() / weights
    return values
