"""The Bayes error of many distributions beside its closed form, and risk to an accuracy."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import stats
from scipy.special import ndtr
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import bayescut as bc
from benchmarks.measure import print_table, timed


def crossing_once(low, high, cut):
    """The error of calling the second of two equally likely classes above a cut."""
    return (low.sf(cut) + high.cdf(cut)) / 2


def own(distribution):
    """A distribution as a user's density and sampler, so that nothing else of it is known."""
    return lambda x: distribution.pdf(x), lambda n, rng: distribution.rvs(n, random_state=rng)


def disc(centre):
    def sampler(n, rng):
        z = np.sqrt(rng.random(n)) * np.exp(2j * np.pi * rng.random(n))
        return np.column_stack([z.real + centre, z.imag])

    return lambda X: (np.hypot(X[:, 0] - centre, X[:, 1]) <= 1) / np.pi, sampler


def student(d, freedom, apart):
    return stats.multivariate_t(np.full(d, apart / np.sqrt(d)), df=freedom)


class Ramp(stats.rv_continuous):
    """A density with no formula for its quantiles."""

    def _pdf(self, x):
        return 2 * x


STEPS = stats.rv_histogram(([1, 0, 6, 1], [0, 1, 2, 2.001, 4]), density=False)
SPIKE = [(0.999, stats.norm()), (0.001, stats.uniform(0.5, 1e-9))]
U, T = stats.uniform, stats.t

# Each case: its two classes, and their Bayes error at equal priors.
CASES: dict[str, tuple[object, object, float]] = {
    "t(3), 2 apart": (T(3), T(3, 2), T(3).sf(1)),
    "t(0.5), 2 apart": (T(0.5), T(0.5, 2), T(0.5).sf(1)),
    "Cauchy, scales 1 and 9": (stats.cauchy(), stats.cauchy(0, 9), 2 * np.arctan(1 / 3) / np.pi),
    "Pareto, shapes 1 and 2": (stats.pareto(1), stats.pareto(2), 3 / 8),
    "uniforms that overlap": (U(0, 2), U(1.5, 1), 1 / 8),
    "uniforms with a gap": (U(0, 1), U(2, 1), 0),
    "exponentials, 1 apart": (stats.expon(), stats.expon(1), np.exp(-1) / 2),
    "two poles: beta(0.5, 0.5) and uniform": (
        stats.beta(0.5, 0.5),
        U(),
        (1 - np.sqrt(1 - 4 / np.pi**2) + 2 * np.arcsin(np.sqrt(1 - 4 / np.pi**2)) / np.pi) / 2,
    ),
    "a histogram with a hole and a spike": (STEPS, U(0, 4), (1 / 8 + 0.001 / 4 + 1 / 8) / 2),
    "a spike 1e-9 wide": (SPIKE, stats.norm(), 0.999 / 2),
    "Poisson, means 2 and 5": (
        stats.poisson(2),
        stats.poisson(5),
        crossing_once(stats.poisson(2), stats.poisson(5), 3),
    ),
    "Zipf, powers 3 and 2": (
        stats.zipf(3),
        stats.zipf(2),
        crossing_once(stats.zipf(3), stats.zipf(2), 1),
    ),
    "a subclass with a density alone": (Ramp(a=0, b=1), U(), 3 / 8),
    "own densities: Cauchy": (own(stats.cauchy()), own(stats.cauchy(2)), 1 / 4),
    "own densities: jumps": (own(stats.expon()), own(stats.expon(1)), np.exp(-1) / 2),
    "own densities: a pole": (own(stats.powerlaw(0.5)), own(U()), 3 / 8),
    "2 features: squares": ([U(), U()], [U(0.3, 1), U(0.4, 1)], 0.7 * 0.6 / 2),
    "2 features: Cauchy": (student(2, 1, 0), student(2, 1, 2), 1 / 4),
    "2 features: exponentials": ([stats.expon()] * 2, [stats.expon(0.5)] * 2, np.exp(-1) / 2),
    "2 features: a count and a normal": (
        [stats.bernoulli(0.3), stats.norm()],
        [stats.bernoulli(0.7), stats.norm(1)],
        0.7 * ndtr(-0.5 - np.log(7 / 3)) + 0.3 * ndtr(-0.5 + np.log(7 / 3)),
    ),
    "2 features: Dirichlet": (stats.dirichlet([2, 1, 1]), stats.dirichlet([1, 2, 1]), 1 / 4),
    "2 features: own discs": (disc(0), disc(1), 1 / 3 - np.sqrt(3) / 4 / np.pi),
    "5 features: t(3)": (student(5, 3, 0), student(5, 3, 2), T(3).sf(1)),
    "10 features: cubes": ([U()] * 10, [U(0.1, 1)] * 10, 0.9**10 / 2),
}


def closed_form_rows(seeds: int) -> Iterator[tuple]:
    for name, (first, second, truth) in CASES.items():
        model = bc.Distributions({"a": first, "b": second})
        found, seconds = timed(lambda model=model: bc.bayes_error(model))
        held = "-"
        if len(model.features) > 1:
            rough = [bc.bayes_error(model, accuracy=2e-3, rng=seed) for seed in range(seeds)]
            held = f"{sum(abs(own.value - truth) <= own.error for own in rough)} of {seeds}"
        yield name, float(abs(found.value - truth)), found.error, seconds, held


def refusal_rows(trials: int) -> Iterator[tuple]:
    """How often a normal density is refused beside its sampler, each time with other points."""
    faults = {"none": (0, 1), "mean off by 0.1 SD": (0.1, 1), "total off by 2%": (0, 1.02)}
    for d in (1, 2, 10):
        refused = dict.fromkeys(faults, 0)
        for (name, (shift, total)), trial in product(faults.items(), range(trials)):

            def density(X, shift=shift, total=total, d=d):
                squares = ((X - shift * np.eye(d)[0]) ** 2).sum(axis=1)
                return total * np.exp(-squares / 2) / (2 * np.pi) ** (d / 2)

            def sampler(n, rng, trial=trial, d=d):
                return np.random.default_rng([trial, rng.integers(2**32)]).normal(size=(n, d))

            try:
                bc.Distributions({"a": (density, sampler), "b": [stats.norm()] * d})
            except bc.InputError:
                refused[name] += 1
        yield d, *(f"{count} of {trials}" for count in refused.values())


def accuracy_rows() -> Iterator[tuple]:
    model = bc.esl_mixture(rng=1)
    X, y = model.sample(100, rng=0)
    for name, classifier in {
        "RBF SVC": SVC().fit(X, y),
        "15-NN": KNeighborsClassifier(15).fit(X, y),
        "random forest": RandomForestClassifier(random_state=0).fit(X, y),
        "auto": bc.fit(X, y),
    }.items():
        exact, slow = timed(lambda own=classifier: bc.risk(own, model))
        row = [name, exact.error]
        for accuracy in (5e-3, 1e-3):
            rough, quick = timed(lambda c=classifier, a=accuracy: bc.risk(c, model, accuracy=a))
            row += [abs(rough.value - exact.value), slow / quick]
        yield tuple(row)


def run(quick: bool) -> None:
    header = ("classes", "actual error", "stated error", "seconds", "held at accuracy=2e-3")
    print_table("Bayes errors beside closed forms", header, closed_form_rows(10 if quick else 100))
    header = ("features", "sound", "mean off by 0.1 SD", "total off by 2%")
    print_table("Densities refused beside their samplers", header, refusal_rows(3 if quick else 10))
    header = ("", "default's error", "at 5e-3: off by", "times faster", "at 1e-3: off by", "faster")
    print_table("Risk to an accuracy", header, accuracy_rows())
