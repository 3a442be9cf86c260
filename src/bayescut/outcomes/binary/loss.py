"""How much of the best Youden index a cut loses by being estimated, in simulated studies."""

from dataclasses import dataclass

import numpy as np
import scipy

from bayescut.core.blocks import blocks
from bayescut.core.types import Floats
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Tally
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.base import JointMethod, Method
from bayescut.outcomes.binary.methods.fits import Fit
from bayescut.outcomes.binary.power import binormal_distance

_VALUES = 4000  # that stand for a continuous marker
_AT_ONCE = 100  # studies that are held in memory together
_KNOTS = 33  # the quantiles of a pilot that its smooth distribution passes through


@dataclass(frozen=True, eq=False)
class Population:
    """The share of each class at each value, in a `tally`, with `higher` or lower ones positive."""

    tally: Tally
    higher: bool = True

    @classmethod
    def binormal(cls, auc: float) -> "Population":
        distance = binormal_distance(auc)
        values = np.linspace(-4.5, distance + 4.5, _VALUES)
        return cls.of(values, np.exp(-((values - np.c_[[0, distance]]) ** 2) / 2), True)

    @classmethod
    def smoothed(cls, sample: Sample, fit: Fit, higher: bool) -> "Population":
        """A pilot's values, shared between the classes by its fitted curve.

        The rows themselves would not do: their own noise would make a sharp best cut. Heaps stay,
        and a score keeps its values.
        """
        tally = sample.tally
        values, shares = tally.values, (tally.masses / tally.sizes[:, None]).mean(axis=0)
        if len(values) > _KNOTS:
            knots = np.linspace(0, 1, _KNOTS)
            ranked = values[np.cumsum(shares).searchsorted(knots).clip(max=len(values) - 1)]
            quantiles = scipy.interpolate.PchipInterpolator(knots, ranked)
            even = quantiles((np.arange(_VALUES) + 0.5) / _VALUES)
            values, shares = np.unique(even, return_counts=True)
        log_ratio = fit.log_ratio(values)[0]
        return cls.of(values, shares * scipy.special.expit([-log_ratio, log_ratio]), higher)

    @classmethod
    def of(cls, values: Floats, masses: Floats, higher: bool) -> "Population":
        return cls(Tally(values, masses / masses.sum(axis=1, keepdims=True)), higher)

    @property
    def best(self) -> float:
        """The Youden index of the best cut."""
        negative, positive = self.tally.as_batch().below[:, 0]
        return float(np.max(negative - positive if self.higher else positive - negative))

    def losses(
        self, cases: int, controls: int, method: Method, count: int, rng: np.random.Generator
    ) -> Floats:
        """What the cut of each of `count` studies loses, with the direction known."""
        goal = Goal(controls, cases, direction="higher" if self.higher else "lower", max_cuts=1)
        youden = np.zeros(count)  # which is right for a study with one value, and so no cut
        for some in blocks(count, cells=_AT_ONCE):
            drawn = (self._drawn(cases, controls, rng) for _ in range(some.start, some.stop))
            studies = {i: own for i, own in enumerate(drawn, some.start) if np.ptp(own.range)}
            if studies:
                found = map(self._youden, _estimates(method, studies, goal))
                youden[list(studies)] = np.concatenate(list(found))
        return (self.best - youden).clip(0)

    def _drawn(self, cases: int, controls: int, rng: np.random.Generator) -> Sample:
        drawn = rng.multinomial([controls, cases], self.tally.masses)
        codes, places = np.nonzero(drawn)
        counts = Weighting(counts=drawn[codes, places].astype(np.int32))
        return Sample.of(self.tally.values[places], codes, counts)

    def _youden(self, rules: Rules) -> Floats:
        """The true index of each rule."""
        sensitivity, specificity = rules.performance(self.tally.as_batch().shares_below(rules.cuts))
        return sensitivity + specificity - 1


def _estimates(method: Method, studies: dict[int, Sample], goal: Goal) -> list[Rules]:
    """The studies' rules in order, fitted at once if the method can. Their numbers are seeds."""
    if not isinstance(method, JointMethod):
        return [method.estimate(sample, goal, seed).rules for seed, sample in studies.items()]
    samples = list(studies.values())
    for sample in samples:
        method.check(sample)
    [fit] = method.fit_each(samples, [list(range(len(samples)))])
    return [method.decide_each(fit, samples, goal)[0]]
