"""Ordered classes beside the truth: regret, coverage and the test's level.

No constant was tuned for ordered classes: `auto` has the prior of two classes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

import bayescut as bc
from benchmarks.measure import covers, print_table
from benchmarks.scenarios import Mix

SIZES = (30, 100, 300)  # of the first class
METHODS = ("auto", "empirical")


@dataclass(frozen=True)
class Stages:
    """A distribution for each class, and the classes' sizes beside the first one's."""

    classes: tuple
    sizes: tuple = ()

    def draw(self, rows, rng):
        counts = [round(rows * own) for own in self.sizes or [1] * len(self.classes)]
        x = [own.rvs(size=n, random_state=rng) for own, n in zip(self.classes, counts, strict=True)]
        return np.concatenate(x), bc.Ordered(np.repeat(range(len(x)), counts), range(len(x)))

    def rates(self, cuts, falls=False):
        """The true share of each (class, call)."""
        rates = np.diff([own.cdf(np.array(cuts)) for own in self.classes], prepend=0, append=1)
        return rates[:, ::-1] if falls else rates

    @cached_property
    def _grid(self):
        x, _ = self.draw(20_000, np.random.default_rng(0))
        return np.quantile(x, np.linspace(0, 1, 20_001))

    @cached_property
    def cuts(self):
        """In every scenario each pair's own best cut lies above the one before."""
        below = np.array([own.cdf(self._grid) for own in self.classes])
        cuts = self._grid[np.argmax(below[:-1] - below[1:], axis=1)]
        assert (np.diff(cuts) > 0).all()
        return cuts

    @cached_property
    def volume(self):
        ordered = np.ones(len(self._grid) + 1)
        for own in self.classes:
            steps = np.diff(own.cdf(self._grid), prepend=0, append=1)
            reached = np.cumsum(ordered * steps)
            ordered = reached - ordered * steps / 2
        return reached[-1]

    def regret(self, cuts):
        return np.trace(self.rates(self.cuts) - self.rates(cuts))


def _normal(*means, deviations=None):
    return tuple(map(stats.norm, means, deviations or [1] * len(means)))


SMOOTH = {
    "normal": Stages(_normal(0, 1.3, 2.6)),
    "normal, weak": Stages(_normal(0, 0.7, 1.4)),
    "normal, widening": Stages(_normal(0, 1.6, 4.2, deviations=(1, 1.4, 2))),
    "normal, a rare last class": Stages(_normal(0, 1.2, 3), (1, 0.6, 0.3)),
    "log-normal": Stages(
        tuple(stats.lognorm(s, scale=np.exp(m)) for m, s in [(0, 0.6), (0.9, 0.7), (2, 0.8)])
    ),
    "gamma": Stages(tuple(stats.gamma(2, scale=scale) for scale in (1, 2.5, 6))),
    "t(3)": Stages(tuple(stats.t(3, loc) for loc in (0, 1.7, 3.4))),
    "beta": Stages((stats.beta(2, 7), stats.beta(4, 4), stats.beta(7, 2))),
    "Weibull": Stages(
        tuple(stats.weibull_min(k, scale=s) for k, s in [(1.5, 1), (2, 2), (3, 3.5)])
    ),
    "a subtype that is missed": Stages(
        (stats.norm(), stats.norm(1.5), Mix((0.25, stats.norm(1)), (0.75, stats.norm(4))))
    ),
    "five normal classes": Stages(_normal(0, 1.2, 2.6, 3.7, 5.3)),
}
EDGES = {
    "uniform, with hard edges": Stages(
        tuple(stats.uniform(a, w) for a, w in [(0, 2), (1, 2.5), (2.5, 3)])
    )
}
NOISE = Stages(_normal(0, 0, 0))


def regret(samples):
    table = {}
    for seed, (name, stages) in enumerate((SMOOTH | EDGES).items()):
        for rows in SIZES:
            rng, lost = np.random.default_rng([1, seed, rows]), []
            for _ in range(samples):
                own, options = stages.draw(rows, rng), {"n_resamples": 0, "direction": "higher"}
                found = (bc.cutpoint(*own, method=method, **options) for method in METHODS)
                lost.append([stages.regret(result.cuts) for result in found])
            auto, observed = np.mean(lost, axis=0)
            table.setdefault(name, []).append(float(observed / auto))
    logs = np.log([table[name] for name in SMOOTH])
    table[f"smooth, geometric mean: {np.exp(logs.mean()):.2f}"] = np.exp(logs.mean(axis=0)).tolist()
    rows = [(name, *own) for name, own in table.items()]
    print_table("Regret of empirical over auto's", ["classes", *map(str, SIZES)], rows)


def _judged(stages, found):
    """Coverage of the cuts, the rates, their mean and the volume; then the mean's two biases."""
    falls, metrics = found.rule.low_is_positive, list(found.metrics.values())
    correct = np.diagonal(stages.rates(found.cuts, falls))
    (mean, volume), rates = metrics[:2], metrics[-len(correct) :]
    cuts = np.nan if stages is NOISE else np.mean(list(map(covers, found.intervals, stages.cuts)))
    return (
        cuts,
        np.mean([covers(own.interval, truth) for own, truth in zip(rates, correct, strict=True)]),
        covers(mean.interval, correct.mean()),
        covers(volume.interval, stages.volume),
        mean.apparent - correct.mean(),
        mean.validated - correct.mean(),
    )


def uncertainty(method, samples):
    def cells(means):
        return [f"{own:.1%}" for own in means[:4]] + [f"{own:+.3f}" for own in means[4:]]

    def rows_of_table():
        every = []
        for seed, (name, stages) in enumerate((SMOOTH | EDGES | {"noise": NOISE}).items()):
            rng = np.random.default_rng([2, seed])
            drawn = (stages.draw(rows, rng) for rows in SIZES for _ in range(samples))
            found = (bc.cutpoint(*own, method=method, n_resamples=200) for own in drawn)
            every.append(np.mean([_judged(stages, own) for own in found], axis=0))
            yield name, *cells(every[-1])
        yield "all", *cells(np.nanmean(every, axis=0))

    header = ["cuts", "correct rates", "their mean", "volume", "apparent bias", "validated bias"]
    print_table(f"Coverage by {method}, over all sizes", ["classes", *header], rows_of_table())


def _noise(rng, design):
    y = rng.choice(3, 150, p=(0.9, 0.06, 0.04) if design == "rare classes" else None)
    y[:6], x, options = [0, 1, 2, 0, 1, 2], rng.normal(size=150), {}
    if design == "a tied score":
        x = rng.poisson(0.5, 150)
    elif design == "weights":
        options = {"weights": rng.lognormal(size=150)}
    elif design == "clusters":
        patient = np.arange(150) // 3
        x, options = x + 2 * rng.normal(size=50)[patient], {"cluster": patient}
        y = rng.permutation(np.arange(50) % 3)[patient]
    return bc.cutpoint(x, bc.Ordered(y, [0, 1, 2]), method="empirical", n_resamples=0, **options)


def level(samples):
    rng, designs = (
        np.random.default_rng(3),
        ["plain", "rare classes", "a tied score", "weights", "clusters"],
    )
    rows = (
        (own, f"{np.mean([_noise(rng, own).separates for _ in range(samples)]):.1%}")
        for own in designs
    )
    print_table("False alarms at 5%, on 150 rows of noise", ["rows", "share"], rows)


def run(quick):
    regret(15 if quick else 100)
    for method in METHODS:
        uncertainty(method, 4 if quick else 30)
    level(200 if quick else 2000)
