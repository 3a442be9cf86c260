"""Pairs of class distributions whose best cut is known, with higher values positive."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

import bayescut as bc

SIZES = ((30, 30), (150, 50), (500, 500))


class Mix:
    """A mixture of (weight, distribution) pairs."""

    def __init__(self, *parts: tuple[float, Any]) -> None:
        self.weights, self.parts = zip(*parts, strict=True)

    def cdf(self, x):
        return sum(w * part.cdf(x) for w, part in zip(self.weights, self.parts, strict=True))

    def rvs(self, size, random_state):
        drawn = np.array([part.rvs(size=size, random_state=random_state) for part in self.parts])
        return drawn[random_state.choice(len(drawn), size, p=self.weights), np.arange(size)]


@dataclass(frozen=True)
class Scenario:
    """Two distributions, the `step` that values are rounded to, and what is best.

    `options` go to `bc.cutpoint`, and `merit` is that criterion of sensitivity and specificity,
    written out here so that the truth owes nothing to the library.
    """

    negative: Any
    positive: Any
    step: float = 0
    options: dict[str, Any] = field(default_factory=dict)
    merit: Callable[[Any, Any], Any] = lambda se, sp: se + sp - 1

    def draw(self, negatives: int, positives: int, rng: np.random.Generator):
        pairs = (self.negative, negatives), (self.positive, positives)
        x = np.concatenate([own.rvs(size=size, random_state=rng) for own, size in pairs])
        return np.rint(x / self.step) * self.step if self.step else x, np.arange(
            len(x)
        ) >= negatives

    def effective(self, cut):
        """Cuts between the same two rounded values are one rule: the point halfway."""
        return (np.ceil(cut / self.step - 1e-9) - 0.5) * self.step if self.step else cut

    def rates(self, cut):
        """The true sensitivity and specificity of `x >= cut`."""
        at = np.nextafter(self.effective(cut), -np.inf)
        return 1 - self.positive.cdf(at), self.negative.cdf(at)

    def value(self, cut):
        return self.merit(*self.rates(cut))

    def rule_rates(self, rule: bc.Rule):
        """The true sensitivity and specificity of any rule."""
        se, sp = self.rates(np.array(rule.cuts))
        se, sp = np.r_[1, se, 0], np.r_[0, sp, 1]
        positive = slice(int(not rule.low_is_positive), None, 2)
        return -np.diff(se)[positive].sum(), 1 - np.diff(sp)[positive].sum()

    @cached_property
    def cut(self) -> float:
        x, _ = self.draw(2000, 2000, np.random.default_rng(0))
        grid = np.quantile(x, np.linspace(0.002, 0.998, 499))
        for _ in range(3):
            at = int(np.argmax(self.value(grid)))
            best, grid = grid[at], np.linspace(grid[max(at - 2, 0)], grid[min(at + 2, 498)], 499)
        return float(self.effective(best))


def _lognormal(mean: float, deviation: float, shift: float = 0):
    return stats.lognorm(deviation, shift, np.exp(mean))


N = stats.norm
REFERENCE = {
    "normal": Scenario(N(), N(1.35)),
    "normal-weak": Scenario(N(), N(0.6)),
    "normal-unequal": Scenario(N(), N(2, 1.8)),
    "lognormal": Scenario(_lognormal(0, 0.8), _lognormal(1.3, 1)),
    "gamma": Scenario(stats.gamma(2), stats.gamma(2, scale=3)),
    "heavy-tails": Scenario(stats.t(3), stats.t(3, 1.8)),
    "two-subtypes": Scenario(N(), Mix((0.4, N(0.3)), (0.6, N(3)))),
    "triangular": Scenario(stats.triang(0), stats.triang(1)),
}

_FAR = N(0, 30)
_UNDETECTED = stats.randint(0, 1)
FURTHER = {
    "weibull": Scenario(stats.weibull_min(1.5), stats.weibull_min(2.5, scale=1.9)),
    "beta": Scenario(stats.beta(2, 5), stats.beta(4, 3)),
    "cauchy": Scenario(stats.cauchy(), stats.cauchy(2.5)),
    "outliers": Scenario(Mix((0.95, N()), (0.05, _FAR)), Mix((0.95, N(1.5)), (0.05, _FAR))),
    "narrow-positives": Scenario(N(0, 2), N(2, 0.8)),
    "strong": Scenario(N(100, 10), N(135, 14)),
    "two-kinds-of-negative": Scenario(Mix((0.7, N()), (0.3, N(4))), N(3, 1.1)),
    "three-humps": Scenario(
        Mix((0.8, N(0, 0.6)), (0.2, N(3, 0.5))), Mix((0.5, N(1.6, 0.5)), (0.5, N(4.5, 0.7)))
    ),
    "sharp-edge": Scenario(stats.expon(), stats.expon(0.7)),
    "threshold": Scenario(
        Mix((0.8, stats.uniform(0, 1)), (0.2, stats.uniform(1, 1))),
        Mix((0.25, stats.uniform(0, 1)), (0.75, stats.uniform(1, 1))),
    ),
    "zero-inflated": Scenario(
        Mix((0.5, _UNDETECTED), (0.5, _lognormal(0, 1))),
        Mix((0.15, _UNDETECTED), (0.85, _lognormal(1.4, 1))),
    ),
    "point-mass": Scenario(  # the best cut is just above zero
        Mix((0.7, _UNDETECTED), (0.3, _lognormal(0, 1))),
        Mix((0.2, _UNDETECTED), (0.8, _lognormal(0.25, 1))),
    ),
    "rounded": Scenario(N(), N(1.2, 1.3), step=0.25),
    "whole-scores": Scenario(stats.nbinom(3, 0.5), stats.nbinom(5, 0.38), step=1),
    "costs": Scenario(
        _lognormal(0, 0.6),
        _lognormal(1, 0.7),
        options={"criterion": "bayes", "prevalence": 0.4, "cost_fn": 4},
        merit=lambda se, sp: -(0.4 * 4 * (1 - se) + 0.6 * (1 - sp)),
    ),
    "rare-disease": Scenario(
        N(),
        N(2),
        options={"criterion": "bayes", "prevalence": 0.15},
        merit=lambda se, sp: 0.15 * se + 0.85 * sp,
    ),
    "f1": Scenario(
        stats.gamma(3),
        stats.gamma(7),
        options={"criterion": "f1", "prevalence": 0.3},
        merit=lambda se, sp: 0.6 * se / (0.3 * se + 0.7 * (1 - sp) + 0.3),
    ),
    "roc-corner": Scenario(
        stats.logistic(),
        stats.logistic(2.5, 1.5),
        options={"criterion": "roc_corner"},
        merit=lambda se, sp: -np.hypot(1 - se, 1 - sp),
    ),
}
