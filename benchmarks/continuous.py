"""A measured outcome beside the truth: regret, coverage, levels, and step or trend."""

from collections import Counter
from dataclasses import replace

import numpy as np

import bayescut as bc
from benchmarks.measure import covers, print_table
from benchmarks.responses import NOISES, STRONG, TUNED, UNSEEN, Measured, flat

ROWS = (100, 300, 1000)
RESAMPLES = 200
USUAL = dict(list(TUNED.items())[:6])


def _cut(x, y, ranks=False, **options):
    return bc.cutpoint(x, bc.Continuous(y, ranks=ranks), **options)


def _regrets(population, rows, samples, seed):
    """The mean regret of auto, and of the observed optimum."""
    rng, cuts = np.random.default_rng([1, seed, rows]), []
    for _ in range(samples):
        own = population.sample(rows, rng)
        cuts.append([_cut(*own, method=m, n_resamples=0).cut for m in ("auto", "empirical")])
    return population.regret(np.array(cuts)).mean(axis=0)


def regret(title, populations, samples):
    ratios = {
        name: [float(np.divide(*_regrets(own, rows, samples, seed)[::-1])) for rows in ROWS]
        for seed, (name, own) in enumerate(populations.items())
    }
    logs = np.log(list(ratios.values()))
    overall = f"geometric mean: {np.exp(logs.mean()):.2f}", *np.exp(logs.mean(axis=0)).tolist()
    rows = [*((name, *own) for name, own in ratios.items()), overall]
    print_table(
        f"The observed optimum's regret over auto's, {title}", ["mean", *map(str, ROWS)], rows
    )


def outliers(samples):
    def row(noise):
        shapes = (replace(own, noise=noise) for own in USUAL.values())
        found = [_regrets(own, 300, samples, seed) for seed, own in enumerate(shapes)]
        return noise, *(f"{own:.1%}" for own in np.mean(found, axis=0))

    print_table(
        "Regret at 300 rows, on the usual shapes", ["noise", "auto", "empirical"], map(row, NOISES)
    )


def _judged(population, found):
    (low, high), (under, over) = found.intervals[0], population.best_gap
    metric, truth = found.metrics["difference"], population.difference(found.rule)
    errors = metric.apparent - truth, metric.validated - truth
    return low <= over and high > under, *errors, covers(metric.interval, truth)


def uncertainty(method, samples):
    families = {"noise": [Measured(flat)] * 4, "usual shapes": USUAL.values()}
    if method == "auto":
        families |= {"other shapes": UNSEEN.values(), "strong effects": STRONG.values()}
        families |= {
            f"usual shapes, noise: {noise}": [replace(own, noise=noise) for own in USUAL.values()]
            for noise in ("t(3)", "skewed, spread that grows")
        }
    table, options = [], {"method": method, "n_resamples": RESAMPLES}
    for seed, (name, populations) in enumerate(families.items()):
        rng = np.random.default_rng([2, seed])
        figures = [
            _judged(own, _cut(*own.sample(rows, rng), **options))
            for own in populations
            for rows in ROWS * samples
        ]
        cut, apparent, validated, covered = np.mean(figures, axis=0)
        cut = "-" if name == "noise" else f"{cut:.1%}"
        table.append(
            (name, len(figures), cut, f"{apparent:z.3f}", f"{validated:z.3f}", f"{covered:.1%}")
        )
    header = [
        "mean",
        "samples",
        "cut covered",
        "apparent bias",
        "validated bias",
        "difference covered",
    ]
    print_table(f"{method}, at 100, 300 and 1,000 rows", header, table)


def _paired(rng):
    patient = np.arange(300) // 2
    x, y = (0.8 * rng.normal(size=150)[patient] + 0.6 * rng.normal(size=300) for _ in range(2))
    return {"x": x, "y": y, "cluster": patient}


def _noise(name, rows=200, **options):
    return lambda rng: (
        dict(zip("xy", Measured(flat, noise=name).sample(rows, rng), strict=True)) | options
    )


NULLS = {name: _noise(name) for name in NOISES} | {
    "30 rows": _noise("normal", 30),
    "ranks": _noise("skewed", ranks=True),
    "80% zeros": lambda rng: {
        "x": rng.normal(size=200),
        "y": (rng.normal(size=200) - 0.84).clip(0),
    },
    "two rows a patient": _paired,
    "weights": lambda rng: _noise("normal")(rng) | {"weights": rng.lognormal(0, 0.7, 200)},
}


def levels(samples):
    def row(seed, name):
        rng, options = np.random.default_rng([3, seed]), {"method": "empirical", "n_resamples": 0}
        p = np.array([_cut(**NULLS[name](rng), **options).p_value for _ in range(samples)])
        return name, f"{np.mean(p <= 0.05):.1%}", f"{np.mean(p <= 0.01):.1%}"

    rows = (row(*own) for own in enumerate(NULLS))
    print_table("Level, where the mean is constant", ["noise", "p <= 0.05", "p <= 0.01"], rows)


def steps(samples):
    names = "step of 0.8", "linear, 0.5 z", "hinge", "sigmoid, skewed marker"
    populations = {name: TUNED[name] for name in names} | STRONG

    def verdicts(population, rows):
        rng, options = np.random.default_rng([4, rows]), {"method": "empirical", "n_resamples": 0}
        said = Counter(
            _cut(*population.sample(rows, rng), **options).step.verdict for _ in range(samples)
        )
        return " / ".join(f"{said[own] / samples:.0%}" for own in ("step", "unclear", "trend"))

    rows = ((name, *(verdicts(own, n) for n in ROWS)) for name, own in populations.items())
    print_table("The verdict: step / unclear / trend", ["mean", *map(str, ROWS)], rows)


def run(quick):
    scale = 6 if quick else 1
    regret("on the usual shapes", USUAL, 60 // scale)
    regret("on other shapes", UNSEEN, 36 // scale)
    regret("with strong effects", STRONG, 36 // scale)
    outliers(24 // scale)
    uncertainty("auto", 12 // scale)
    uncertainty("empirical", 6 // scale)
    levels(600 // scale)
    steps(30 // scale)
