"""Populations with a known hazard along a marker: some to tune on, and others to report on.

Each has a standard normal z. The marker and the log hazard are functions of it, the log hazard is
centred, times are exponential, and censoring is uniform from 0 to `follow_up`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaincinv, ndtr, ndtri

_POINTS = 4000
_Z = ndtri((np.arange(_POINTS) + 0.5) / _POINTS)


def _same(z):
    return z


def _two_modes(z):
    return z + np.tanh(3 * z - 1)


@dataclass(frozen=True)
class Population:
    """`log_hazard` is given z, and the `marker` must not fall as z rises."""

    log_hazard: Callable
    marker: Callable = _same
    follow_up: float = 3.0

    def sample(self, rows, rng):
        """The marker, the time and whether it is the event's."""
        z = rng.normal(size=rows)
        event = rng.exponential(size=rows) / np.exp(self.log_hazard(z) - self._centre)
        censored = rng.uniform(0, self.follow_up, rows)
        return self.marker(z), np.minimum(event, censored), event <= censored

    @cached_property
    def _centre(self):
        return np.mean(self.log_hazard(_Z))

    @cached_property
    def values(self):
        return self.marker(_Z)

    @cached_property
    def _running(self):
        """The rows at risk and the deaths in each step of time, summed up to each value of z."""
        edges = self.follow_up * np.linspace(0, 1, 151) ** 2
        times, hazard = edges[1:] / 2 + edges[:-1] / 2, np.exp(self.log_hazard(_Z) - self._centre)
        at_risk = np.exp(-hazard[:, None] * times) * (1 - times / self.follow_up)
        both = np.stack([at_risk, at_risk * hazard[:, None] * np.diff(edges)])
        return np.pad(np.cumsum(both, axis=1), [(0, 0), (1, 0), (0, 0)]) / _POINTS

    @cached_property
    def scores_below(self):
        """The sum of the log-rank scores below each value of z."""
        at_risk, deaths = self._running
        return (deaths - at_risk * deaths[-1] / at_risk[-1]).sum(axis=1)

    @cached_property
    def _statistics(self):
        """The standardised log-rank statistic, above zero where high values have more risk."""
        share = np.arange(_POINTS + 1) / _POINTS
        return -self.scores_below / np.sqrt((share * (1 - share)).clip(1e-9))

    @cached_property
    def _best(self):
        cuts = np.flatnonzero(np.diff(self.values) > 0) + 1
        cuts = cuts[(cuts >= _POINTS // 10) & (cuts <= _POINTS - _POINTS // 10)]
        return cuts[np.abs(self._statistics[cuts]).argmax()]

    @property
    def best_gap(self):
        """Any cut above the first of these, and up to the second, is the best."""
        return self.values[self._best - 1], self.values[self._best]

    def regret(self, cuts):
        """The share of the best statistic that cuts lose."""
        found = np.abs(self._statistics[np.searchsorted(self.values, cuts)])
        return (1 - found / abs(self._statistics[self._best])).clip(0)

    def _groups(self, rule):
        """The rows at risk and the deaths by time, in the low, high and intermediate groups."""
        ends = [0, *np.searchsorted(self.values, rule.cuts), _POINTS]
        regions = np.diff(self._running[:, ends], axis=1)
        return np.equal.outer(range(len(rule.labels)), rule.calls) @ regions

    def log_hazard_ratios(self, rule):
        """What Cox's model of a rule's groups gives in the limit, against the low-risk one."""
        at_risk, deaths = self._groups(rule)
        ratios = np.ones(len(deaths))
        for _ in range(200):
            ratios = deaths.sum(axis=1) / (at_risk @ (deaths.sum(axis=0) / (ratios @ at_risk)))
        return np.log(ratios[1:] / ratios[0])

    def concordance(self, rule):
        at_risk, deaths = self._groups(rule)
        ranks, pairs = np.array([0, 2, 1][: len(deaths)]), deaths @ at_risk.T
        return 0.5 + (np.sign(ranks[:, None] - ranks) * pairs).sum() / pairs.sum() / 2


NOISE = Population(lambda z: 0 * z)

# These and `tuning_population` chose the prior of "auto". The first six are the usual designs.
TUNED = {
    "linear, 0.5 z": Population(lambda z: 0.5 * z),
    "linear, 0.25 z": Population(lambda z: 0.25 * z),
    "log-normal marker, 0.6 z": Population(lambda z: 0.6 * z, np.exp),
    "step of 0.8": Population(lambda z: 0.8 * (z >= 0.4)),
    "hinge": Population(lambda z: 0.9 * np.maximum(z - 0.2, 0)),
    "sigmoid, skewed marker": Population(
        lambda z: 0.6 * np.tanh(1.5 * (z + 0.4)), lambda z: np.exp(0.7 * z)
    ),
    "saturating, Hill's curve": Population(lambda z: 2 / (1 + np.exp(-z) / 2), np.exp),
    "J shape": Population(lambda z: 0.45 * z + 0.15 * z**2),
    "two unequal steps": Population(lambda z: 0.35 * (z >= -0.7) + 0.7 * (z >= 0.6)),
    "protective, heavy tails": Population(lambda z: -0.45 * z, lambda z: np.sinh(1.2 * z)),
    "40% zeros": Population(
        lambda z: 0.55 * np.maximum(z, -0.25) + 0.2 * (z > -0.25), lambda z: np.exp(z) * (z > -0.25)
    ),
    "score of 0 to 12, 15% events": Population(
        lambda z: 0.6 * z, lambda z: np.rint(6 + 2.5 * z).clip(0, 12), follow_up=0.3
    ),
}

# These had no part in any choice.
UNSEEN = {
    "protective step at the first quartile": Population(lambda z: -0.7 * (z >= -0.67), ndtr),
    "plateau, little censoring": Population(lambda z: 0.7 * np.minimum(z, 0.3), follow_up=10),
    "root of a gamma marker": Population(
        lambda z: np.sqrt(gammaincinv(2, ndtr(z))), lambda z: gammaincinv(2, ndtr(z))
    ),
    "hump above the median": Population(lambda z: 1.3 * np.exp(-((z - 1) ** 2) / 2)),
    "linear in a marker with two modes": Population(lambda z: 0.25 * _two_modes(z), _two_modes),
    "four equal steps": Population(lambda z: 0.35 * np.searchsorted([-1, -0.3, 0.3, 1], z)),
    "25% under a detection limit": Population(
        lambda z: 0.55 * z, lambda z: np.exp(np.maximum(z, -0.67)), follow_up=1
    ),
    "risk in the top sixth": Population(lambda z: 1.5 * ndtr(2 * (z - 1)), lambda z: 50 + 10 * z),
}


def tuning_population(rng):
    """One of ten kinds of hazard, on one of four kinds of marker, with random parameters."""
    u, sign = rng.uniform, rng.choice([-1, 1])
    at, width, skew, size = u(-0.8, 0.8), u(0.7, 3), u(0.4, 1.1), u(0.22, 0.6)
    other, lower = u(-1, 1), u(0.2, 0.8)
    marker = [_same, _same, lambda z: np.exp(skew * z), ndtr][rng.integers(4)]
    kinds = {
        "line": _same,
        "line in the marker": lambda z: marker(z.clip(-2.5, 2.5)),
        "step": lambda z: 1.0 * (z >= at),
        "step on a line": lambda z: (z >= at) + lower * z / 2,
        "two steps": lambda z: (z >= at) + lower * (z >= other),
        "curve": lambda z: z + sign * lower * z**2 / 2,
        "hinge": lambda z: np.maximum(sign * z - at + 0.1, 0),
        "sigmoid": lambda z: np.tanh(width * (z - at)),
        "ramp": lambda z: np.clip(z - at, -1 / width, 1 / width),
        "wave": lambda z: z + 0.3 * np.sin(width * z + 4 * at),
    }
    name = rng.choice(list(kinds))
    shape, scale = kinds[name], rng.choice([-1, 1]) * size / np.std(kinds[name](_Z))
    return name, Population(lambda z: scale * shape(z), marker, rng.choice([1.0, 3.0, 8.0]))
